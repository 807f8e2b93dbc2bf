"""`lflc reproduce`: finding the papers' data, and setting our figures beside theirs."""

import numpy as np
import pytest
from helpers import lflc, problem, refusal, shared, write_toy
from scipy.io import savemat

from lflc_weka.evaluation.protocol import EvaluationProtocol
from lflc_weka.evaluation.registry import PAPER_MEASURES, find_measure
from lflc_weka.experiments.paper_data import find_data
from lflc_weka.experiments.paper_runs import Contestant
from lflc_weka.experiments.published import PAPERS, Published, best_published, published, published_tests
from lflc_weka.experiments.results import Result
from lflc_weka.reports.comparison import Comparison, Criterion, tally, total
from lflc_weka.reports.reproduction import reproduce
from lflc_weka.reports.result_files import read_results
from lflc_weka.reports.versus_papers import paper_sections
from lflc_weka.reports.versus_papers.rerun import Rerun

PUBLIC = ["cal500", "languagelog", "enron", "scene", "yeast", "slashdot", "corel5k", "bibtex", "corel16k001"]


def headlines(contestants, figure):
    """Those of a rerun on the public data sets in which ``figure(dataset, algorithm, measure)`` is our mean."""
    results = []
    for dataset in PUBLIC:
        for algorithm in map(str, contestants):
            measures = {name: figure(dataset, algorithm, name) for name in PAPER_MEASURES}
            results.append(Result(dataset, algorithm, "", 1, 1, 5, 5, measures))
    criteria = [Criterion(name, find_measure(name).lower_is_better) for name in PAPER_MEASURES]
    rerun = Rerun("lflc", Comparison(results), criteria, contestants, [], [], EvaluationProtocol(), None)
    return " ".join(paper_sections(rerun)[0].notes)


def test_verdicts():
    narrow = Published(0.5, 0.001)
    assert [narrow.verdict("average_precision", ours) for ours in (0.48, 0.495, 0.52)] == ["worse", "match", "better"]
    assert [Published(0.1, std).verdict("hamming_loss", 0.105) for std in (0.001, 0.003)] == ["worse", "match"]


def test_pairwise_outcomes_are_counted_for_the_paper_and_for_us():
    def swapped(dataset, algorithm, measure):
        figure = published("lflc", dataset, "liftace" if algorithm == "lflc" else "lflc", measure)
        return figure.mean + 0.0004 if figure else 0.5

    text = headlines([Contestant("lflc", True), Contestant("liftace", True)], swapped)
    assert "in 28 cells on 6 data sets" in text
    assert "the published wins/ties/losses are 20/3/5, and ours are 5/3/20" in text


def test_the_best_published_figures_are_named_with_their_scope():
    def level_but_for_one(dataset, algorithm, measure):
        return best_published(dataset, measure).mean + 0.002 * ((dataset, measure) == ("enron", "coverage"))

    assert best_published("enron", "coverage").mean == 0.229
    assert best_published("enron", "macro_auc").mean == 0.700
    text = headlines([Contestant("mine", False)], level_but_for_one)
    assert "mine equals or beats the best published figure in 53 of 54 cells" in text
    assert "two papers only" in text and "26 with the 2014 LIFT variants paper alone" in text


def test_the_second_papers_tables_of_tests_agree_with_its_means():
    paper = PAPERS["lift-variants"]
    for pairs in published_tests("lift-variants").values():
        for pair, by_measure in pairs.items():
            for measure, outcomes in by_measure.items():
                means = [
                    [published("lift-variants", data, one, measure).mean for data in paper.datasets] for one in pair
                ]
                gains = np.subtract(*means) * (-1 if find_measure(measure).lower_is_better else 1)
                assert outcomes.total() == 12
                assert outcomes["win"] <= (gains >= 0).sum() and outcomes["loss"] <= (gains <= 0).sum()


def test_the_most_faithful_file_is_found(tmp_path):
    (tmp_path / "below").mkdir()
    names = ["rcv1subset1-binary.mat", "below/RCV1subset1.mat", "rcv1subset1.arff.gz"]
    (tmp_path / "rcv1subset1.xml").touch()
    for name in names:
        (tmp_path / name).touch()
        assert find_data("rcv1subset1", tmp_path) == tmp_path / name


def test_a_matlab_file_of_5000_terms_is_cut_and_both_tables_of_tests_are_shown(tmp_path):
    X, Y = problem(40, 5000, 3)
    savemat(tmp_path / "eurlex-sm.mat", {"data": X > 1, "target": 2 * Y.T - 1})
    write_toy(tmp_path / "yeast.arff")
    algorithms = ["lift-insdif", "br", "lift"]
    done = reproduce("lift-variants", tmp_path / "out", data_dir=tmp_path, algorithms=algorithms, repeats=2)
    cut = {result.dataset for result in done.results if result.parameters.get("top_features") == 0.02}
    assert cut == {"eurlex-sm"}
    opening = " ".join(done.summary[0].notes)
    assert "eurlex-sm is cut to its most frequent 100 features" in opening
    assert "Of 36 cells" in opening and "36 of these cells use stand-in data (yeast, eurlex-sm)" in opening
    assert "Missing data sets: enron, image, scene" in opening

    theirs, ours = done.report.tables["table-4b"].rows
    assert " ".join(theirs) == "LIFT LIFT-INSDIF published 10/0/2 10/0/2 9/3/0 7/2/3 12/0/0 11/0/1 59/5/8"
    # The data set that is cut and the one that is not both count for the same learner.
    assert sum(map(int, ours[-1].split("/"))) == 12
    assert done.report.tables["table-4a"].rows[2][-1] == tally(
        total(published_tests("lift-variants")["4a"]["br", "lift"].values())
    )


def test_the_sensitivity_study_goes_through_the_published_setting(tmp_path):
    data = write_toy(tmp_path / "mine.arff")
    options = ["-d", data, "-a", "lflc", "--repeats", 1, "-o", tmp_path / "out"]
    printed = lflc("reproduce", "lflc", *options, "--sensitivity").stdout
    coverage = {result.options: result.measures["coverage"] for result in read_results(tmp_path / "out")}
    by_ratio, by_trees = (line.split()[3:] for line in printed.splitlines() if line.startswith("Coverage"))
    assert float(by_ratio[2]) == pytest.approx(coverage["scale=none"], abs=5e-4)
    assert float(by_ratio[4]) == pytest.approx(coverage["ratio=0.3 scale=none"], abs=5e-4)
    assert float(by_trees[1]) == pytest.approx(coverage["scale=none"], abs=5e-4)
    assert "mine is not in this paper" in printed

    again = lflc("reproduce", "lflc", *options)
    assert "Sensitivity" not in again.stdout and "ratio=0.3" not in again.stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["lflc", "-d", "yeest"], "did you mean 'yeast'"),
        (["lflc", "-a", "lifd"], "did you mean 'lift'"),
        (["lflc", "-a", "llsf", "--base", "native"], "None of these learners takes a base learner"),
        (["lift-variants", "--sensitivity"], "belongs to the paper lflc"),
        (["lflc"], "None of the paper's data sets"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(tmp_path, options, message):
    assert message in refusal("reproduce", *options, "--data-dir", tmp_path, "-o", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_lift_matches_its_published_row_on_scene(tmp_path):
    options = ["--data-dir", shared("data"), "-d", "scene", "-a", "lift", "-o", tmp_path]
    printed = lflc("reproduce", "lift-variants", *options).stdout
    assert "/ 0.875 match" in printed and "worse in 0. None of these cells uses stand-in data" in printed
