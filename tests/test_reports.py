"""Reports of real experiments, their files, and result files to and from Weka and MEKA."""

import csv
import shutil
from html.parser import HTMLParser

import numpy as np
import pytest
from helpers import lflc, lflc_json, refusal, run, shared, write_toy

from lflc_weka import __version__, load_dataset
from lflc_weka.bridge.jvm import java_class
from lflc_weka.reports.comparison import Comparison, Criterion
from lflc_weka.reports.report import report
from lflc_weka.reports.result_files import read_results

NAMES = ["a_b & <c> 100% 数据", "=1+1"]
HAMMING_LOSS = Criterion("hamming_loss", lower_is_better=True)
AVERAGE_PRECISION = Criterion("average_precision", lower_is_better=False)

pytestmark = pytest.mark.filterwarnings("ignore:No installed font")


@pytest.fixture(scope="module")
def experiment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    files = [write_toy(folder / f"{name}.arff", 120, seed) for seed, name in enumerate(NAMES)]
    learners = ["-a", "br", "-a", "lift ratio=0.1,0.3", "-a", "llsf"]
    lflc("experiment", *files, *learners, "--repeats", 6, "-o", folder / "out")
    lflc("report", folder / "out", "--measures", "hamming_loss,macro_auc")
    return folder / "out"


def test_wekas_own_tester_gives_our_verdicts_and_p_values(experiment):
    rows = java_class("weka.core.converters.ConverterUtils$DataSource").read(str(experiment / "results.arff"))
    comparison = Comparison(read_results(experiment))
    tester = java_class("weka.experiment.PairedCorrectedTTester")()
    columns = java_class("weka.core.Range")
    tester.setInstances(rows)
    # So lax a level that this small experiment has wins or losses as well as ties.
    tester.setSignificanceLevel(0.4)
    tester.setDatasetKeyColumns(columns("1"))
    tester.setRunColumn(1)
    tester.setFoldColumn(2)
    tester.setResultsetKeyColumns(columns("4,5,6"))
    assert tester.getNumResultsets() == 4
    outcomes = set()
    for criterion, better in ((HAMMING_LOSS, -1), (AVERAGE_PRECISION, 1)):
        for dataset in NAMES:
            row = next(row for row in rows if row.stringValue(0) == dataset)
            for index, rival in enumerate(comparison.learners[1:], 1):
                wekas = tester.calculateStatistics(row, 0, index, rows.attribute(criterion.name.capitalize()).index())
                ours = comparison.paired(dataset, "br", rival, criterion, 0.4)
                assert ours.p_value == pytest.approx(wekas.differencesProbability, rel=1e-6)
                assert ours.outcome == ["tie", "win", "loss"][better * wekas.differencesSignificance]
                outcomes.add(ours.outcome)
    assert len(outcomes) > 1


def test_names_stay_text(experiment):
    html = (experiment / "report.html").read_text("utf-8")
    texts = []
    page = HTMLParser()
    page.handle_data = texts.append
    page.feed(html)
    assert all(f"{name} (6 splits)" in texts for name in NAMES) and "<c>" not in html
    assert html.count("<img") == html.count('src="data:image/png') == 5 and "http" not in "".join(texts)
    assert r"a\_b \& \textless{}c\textgreater{} 100\%" in (experiment / "report.tex").read_text("utf-8")
    with open(experiment / "results.csv") as stream:
        assert {row["Key_Dataset"] for row in csv.DictReader(stream)} == {NAMES[0], "'=1+1"}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_report_compiles_and_so_does_each_table_in_a_bare_paper(experiment):
    names = [path.stem for path in experiment.glob("tables/*.tex")]
    assert {"results-hamming_loss", "wilcoxon", "bayesian", "datasets"} <= set(names)
    body = "".join(f"\\input{{tables/{name}}}\\ref{{tab:{name}}}\\clearpage\n" for name in names)
    (experiment / "paper.tex").write_text(
        f"\\documentclass{{article}}\\usepackage{{booktabs,graphicx}}\\begin{{document}}{body}\\end{{document}}"
    )
    for document in ("report", "paper", "paper"):
        done = run("pdflatex", "-halt-on-error", "-interaction=nonstopmode", document, cwd=experiment, errors="replace")
        assert "Overfull" not in done.stdout
    assert "undefined" not in done.stdout


@pytest.mark.parametrize("name", ["results.arff", "results.csv"])
def test_our_result_files_read_back(experiment, name):
    fields = ["dataset", "learner", "parameters", "run", "fold", "train_size", "protocol", "seed", "split_checksum"]
    for ours, read in zip(read_results(experiment), read_results(experiment / name), strict=True):
        assert [getattr(read, field) for field in fields] == [getattr(ours, field) for field in fields]
        assert read.measures == pytest.approx(ours.measures, nan_ok=True)


def test_the_report_opens_with_the_setup(experiment, tmp_path):
    printed = lflc("report", experiment, "-a", "llsf", "-o", tmp_path).stdout
    opening = printed.split("== Results ==")[0]
    assert "Protocol: 50/50, 6 splits. Seed: 1. Convention: paper." in opening
    assert f"lflc-weka {__version__}" in opening and f"numpy {np.__version__}" in opening
    Y = load_dataset(experiment.with_name("=1+1.arff")).Y
    statistics = ["=1+1", "120", "5", "4", f"{Y.sum(axis=1).mean():.3f}", f"{Y.mean():.3f}"]
    assert statistics in [line.split()[:6] for line in opening.splitlines()]


def test_new_measures_and_thresholds_give_what_training_anew_gives(experiment, tmp_path):
    (tmp_path / "own.py").write_text(
        "def misses(truth, scores, predicted):\n    return (truth != predicted).mean()\nmisses.lower_is_better = True\n"
    )
    measures = "hamming_loss,precision_at_2,macro_f1"
    data = experiment.with_name("=1+1.arff")
    options = ["-a", "llsf", "--threshold", "top:1"]
    anew = lflc_json("evaluate", data, *options, "--repeats", 6, "--measures", measures, "--per-label")
    made = report(
        experiment,
        output=tmp_path,
        learners="llsf",
        datasets="=1+1",
        threshold="top:1",
        measures=f"{measures},{tmp_path / 'own.py'}:misses",
        per_label=True,
    )
    for name, figures in anew["measures"].items():
        assert made.tables[f"results-{name}"].rows[0][1] == f"{figures['mean']:.3f} ± {figures['std']:.3f} (1)"
    assert made.tables["results-misses"].rows == made.tables["results-hamming_loss"].rows
    assert made.tables["results-misses"].caption.startswith("Misses ↓")
    by_label = [[label, f"{figures['mean']:.3f}"] for label, figures in anew["per_label"]["macro_f1"].items()]
    assert made.tables["labels-macro_f1-_1_1"].rows == by_label


def test_the_command_takes_a_number_as_the_threshold(experiment, tmp_path):
    options = ["-a", "br", "--measures", "micro_recall", "--threshold", 0, "-o", tmp_path]
    assert "1.000 ± 0.000 (1)" in lflc("report", experiment, *options).stdout


def test_folders_and_result_files_with_other_seeds_get_no_paired_test(experiment, tmp_path):
    data = experiment.with_name("=1+1.arff")
    for seed in (1, 2):
        folder = tmp_path / str(seed)
        lflc("experiment", data, "-a", "mlknn", "--repeats", 3, "--seed", seed, "-o", folder)
        for name in ("", "results.csv"):
            selection = ["-d", "=1+1", "-a", "br", "-a", "mlknn", "-o", tmp_path]
            printed = lflc("report", experiment / name, folder / name, *selection).stdout
            assert ("Paired tests" in printed) == (seed == 1)


def test_a_new_report_removes_only_the_earlier_ones_leftovers(experiment, tmp_path):
    lflc("report", experiment, "--measures", "coverage", "-a", "br", "-a", "llsf", "-o", tmp_path)
    (tmp_path / "figures" / "mine.png").write_text("my figure")
    (tmp_path / "tables" / "friedman.tex").write_text("my own version")
    lflc("report", experiment, "--measures", "one_error", "-a", "br", "-o", tmp_path)
    assert [path.name for path in tmp_path.glob("figures/*")] == ["mine.png"]
    assert [path.name for path in tmp_path.glob("tables/results-*")] == ["results-one_error.tex"]
    assert (tmp_path / "tables" / "friedman.tex").read_text() == "my own version"


@pytest.mark.parametrize(
    "name",
    ["weka/results.arff", "weka/results.csv", "meka/experiment.keyvaluepairs.txt", "meka/experiment.tabseparated.tsv"],
)
def test_java_result_files_give_the_p_values_that_weka_recorded(name):
    comparison = Comparison(read_results(shared(f"golden/{name}")))
    found = [comparison.paired("Music", *comparison.learners, HAMMING_LOSS, 0.05, fix) for fix in (True, False)]
    assert [paired.p_value for paired in found] == pytest.approx(
        [0.009720667255858283, 0.0004591723108326752], rel=1e-3
    )


def test_java_runs_and_ours_stand_in_one_table_if_the_protocol_is_the_same(experiment, tmp_path):
    meka = shared("golden/meka/experiment.tabseparated.tsv")
    folds = max(result.fold for result in read_results(meka))
    data = experiment.with_name("=1+1.arff")
    lflc("experiment", data, "-a", "llsf", "--folds", folds, "-o", tmp_path / "folds")
    made = report(tmp_path / "folds", meka, rename={"Music": "=1+1"})
    assert made.tables["results-hamming_loss"].header[1:3] == ["LLSF", "MEKA BR"]
    assert "different conventions" in str(made) and "corrected-t-test" not in made.tables

    apart = report(experiment, meka, learners=["llsf", "MEKA BR"], measures="hamming_loss", output=tmp_path)
    assert apart.tables[f"results-hamming_loss-{folds}-fold"].header == ["Data set", "MEKA BR"]
    assert "averages" in refusal("report", shared("golden/meka/experiment.aggregated.tsv"))


def test_a_users_own_report_is_kept(experiment, tmp_path):
    (tmp_path / "report.md").write_text("my notes")
    assert "will not be overwritten" in refusal("report", experiment, "-o", tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["my notes"]
