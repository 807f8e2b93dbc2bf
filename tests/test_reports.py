"""Reports, and result files to and from Weka and MEKA."""

import csv
import shutil
from html.parser import HTMLParser

import numpy as np
import pytest
from helpers import lflc, refusal, run, shared, write_toy

from lflc_weka.bridge import stock
from lflc_weka.bridge.jvm import java_class
from lflc_weka.reports.comparison import Comparison
from lflc_weka.reports.plots import cliques
from lflc_weka.reports.result_files import read_results

NAMES = ["a_b & <c> 100%", "=1+1"]


@pytest.fixture(scope="module")
def experiment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    files = [write_toy(folder / f"{name}.arff", 120, seed) for seed, name in enumerate(NAMES)]
    lflc(
        "experiment", *files, "-a", "br", "-a", "lift ratio=0.1,0.3", "-a", "llsf", "--repeats", 6, "-o", folder / "out"
    )
    lflc("report", folder / "out")
    return folder / "out"


def test_wekas_own_tester_gives_our_verdicts_and_p_values(experiment):
    rows, comparison = stock.load(experiment / "results.arff").jobject, Comparison(read_results(experiment))
    tester, columns = java_class("weka.experiment.PairedCorrectedTTester")(), java_class("weka.core.Range")
    tester.setInstances(rows)
    tester.setDatasetKeyColumns(columns("1"))
    tester.setRunColumn(1)
    tester.setFoldColumn(2)
    tester.setResultsetKeyColumns(columns("4,5,6"))
    assert tester.getNumResultsets() == 4
    outcomes = set()
    for measure, better in (("hamming_loss", -1), ("average_precision", 1)):
        for dataset in NAMES:
            row = next(row for row in rows if row.stringValue(0) == dataset)
            for index, rival in enumerate(comparison.learners[1:], 1):
                wekas = tester.calculateStatistics(row, 0, index, rows.attribute(measure.capitalize()).index())
                ours = comparison.paired(dataset, "br", rival, measure, True, 0.05)
                assert ours.p_value == pytest.approx(wekas.differencesProbability, rel=1e-6)
                assert ours.outcome == ["tie", "win", "loss"][better * wekas.differencesSignificance]
                outcomes.add(ours.outcome)
    assert len(outcomes) > 1


def test_names_stay_text(experiment):
    texts, page = [], HTMLParser()
    page.handle_data = texts.append
    page.feed(html := (experiment / "report.html").read_text("utf-8"))
    assert all(f"{name} (6 splits)" in texts for name in NAMES) and "<c>" not in html
    assert html.count("<img") == html.count('src="data:image/png') == 7 and "http" not in "".join(texts)
    assert r"a\_b \& \textless{}c\textgreater{} 100\%" in (experiment / "report.tex").read_text("utf-8")
    with open(experiment / "results.csv") as stream:
        assert {row["Key_Dataset"] for row in csv.DictReader(stream)} == {NAMES[0], "'=1+1"}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(experiment):
    run("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "report.tex", cwd=experiment, errors="replace")
    assert (experiment / "report.pdf").stat().st_size > 10_000


@pytest.mark.parametrize("name", ["results.arff", "results.csv"])
def test_our_result_files_read_back(experiment, name):
    assert str(read_results(experiment / name)) == str(read_results(experiment)).replace("e=60,", "e=60.0,")


def test_the_table_has_each_mean_deviation_and_rank(experiment):
    values = {}
    for result in read_results(experiment):
        if result.dataset == NAMES[0]:
            values.setdefault(result.learner, []).append(result.measures["coverage"])
    printed = lflc("report", experiment, "--measures", "coverage").stdout
    for own in values.values():
        rank = 1 + sum(round(np.mean(other), 3) < round(np.mean(own), 3) for other in values.values())
        assert f"{np.mean(own):.3f} ± {np.std(own, ddof=1):.3f} ({rank})" in printed


@pytest.mark.parametrize(
    "name",
    ["weka/results.arff", "weka/results.csv", "meka/experiment.keyvaluepairs.txt", "meka/experiment.tabseparated.tsv"],
)
def test_java_result_files_give_the_p_values_that_weka_recorded(name):
    comparison = Comparison(read_results(shared(f"golden/{name}")))
    found = [comparison.paired("Music", *comparison.learners, "hamming_loss", fix, 0.05) for fix in (True, False)]
    assert [paired.p_value for paired in found] == pytest.approx(
        [0.009720667255858283, 0.0004591723108326752], rel=1e-3
    )


def test_java_runs_and_ours_stand_in_one_table(experiment, tmp_path):
    meka = shared("golden/meka/experiment.tabseparated.tsv")
    printed = lflc("report", experiment, meka, "--rename", f"Music={NAMES[0]}", "-o", tmp_path).stdout
    table = printed.split(f"{NAMES[0]} (6 splits)")[1].split("\n\n")[0]
    assert "MEKA BR" in table and "llsf" in table and "different conventions" in printed
    assert "averages" in refusal("report", shared("golden/meka/experiment.aggregated.tsv"))


def test_a_users_own_report_is_kept(experiment, tmp_path):
    (tmp_path / "report.md").write_text("my notes")
    assert "will not be overwritten" in refusal("report", experiment, "-o", tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["my notes"]


def test_bars_join_the_learners_within_the_critical_difference():
    assert cliques(np.array([1.0, 1.5, 2.2, 2.4, 5.0]), 1.0) == [(0, 1), (1, 3)]
