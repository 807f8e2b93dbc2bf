"""What a report makes of results that are made up here, so that every figure in it is known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from lflc_weka import LflcError
from lflc_weka.experiments.results import Result
from lflc_weka.reports import drawing
from lflc_weka.reports.document import Best, TextTable
from lflc_weka.reports.rank_diagrams import cliques
from lflc_weka.reports.report import report

NOISE = np.array([0.002, -0.001, 0.0, -0.002, 0.001])


def runs(learner, mean, dataset="d", noise=NOISE, seed=1, protocol="50/50", **fields):
    """Five results whose coverage has this mean."""
    options = " ".join(f"{name}={value}" for name, value in fields.get("parameters", {}).items())
    fields |= {"seed": seed, "protocol": protocol}
    return [
        Result(dataset, learner, options, run, 1, 50, 50, {"coverage": value}, split_checksum=f"{seed} {run}", **fields)
        for run, value in enumerate(mean + noise, 1)
    ]


def grid(means, learners="abc"):
    """A row of means for each data set."""
    return [
        result
        for row, own in enumerate(means)
        for learner, mean in zip(learners, own)
        for result in runs(learner, mean, f"d{row}")
    ]


def pictures(made):
    return {picture.name: picture for section in made.sections for picture in section.pictures}


def test_the_table_of_a_measure_has_ranks_bold_and_marks():
    results = runs("a", 0.2) + runs("b", 0.3, noise=-NOISE) + runs("c", 0.1) + runs("d", 0.201, noise=-NOISE)
    table = report(results).tables["results-coverage"]
    assert table.header == ["Data set", "a", "b", "c", "d"]
    assert table.rows == [["d", "0.200 ± 0.002 (2)", "0.300 ± 0.002 (4) •", "0.100 ± 0.002 (1) ◦", "0.201 ± 0.002 (3)"]]
    assert [isinstance(entry, Best) for entry in table.rows[0]] == [False, False, False, True, False]
    assert table.footer[1] == ["Win/tie/loss", "", "1/0/0", "0/0/1", "0/1/0"]


def test_tables_and_friedmans_test_rank_alike_and_near_values_are_parted():
    tables = report(grid([[0.20004, 0.20001, 0.3], [0.5, 0.5, 0.4]])).tables
    first, second = tables["results-coverage"].rows
    assert first[1:3] == ["0.20004 ± 0.00158 (2)", "0.20001 ± 0.00158 (1) ◦"]
    assert second[1:3] == ["0.500 ± 0.002 (2.5)"] * 2
    assert tables["results-coverage"].footer[0] == ["Average rank", "2.25", "1.75", "2.00"]
    assert [row[1] for row in tables["average-ranks"].rows] == ["2.25", "1.75", "2.00"]
    assert [row[-1] for row in tables["dataset-d1"].rows] == ["2.50", "2.50", "1.00"]


def test_the_tests_over_data_sets_are_those_of_the_means():
    means = np.random.default_rng(1).random((8, 3)) * 0.1 + [0.2, 0.3, 0.22]
    made = report(grid(means))
    raw = [stats.wilcoxon(means[:, 0], means[:, rival]).pvalue for rival in (1, 2)]
    assert made.tables["wilcoxon"].rows == [["b", f"{2 * raw[0]:.4f}"], ["c", f"{raw[1]:.4f}"]]
    assert made.tables["friedman"].rows[0][3] == f"{stats.friedmanchisquare(*means.T).pvalue:.4f}"
    assert made.tables["bayesian"].rows[0] == ["b", "1.00 / 0.00 / 0.00"]
    assert report(grid(means), rope=0.5).tables["bayesian"].rows[0] == ["b", "0.00 / 1.00 / 0.00"]
    assert list(pictures(made)) == ["cd-coverage", "bonferroni-dunn-coverage"]


def test_the_order_and_repetition_of_results_change_nothing():
    results = grid(np.random.default_rng(2).random((4, 3)))
    shuffled = [results[place] for place in np.random.default_rng(3).permutation(len(results))]
    order = {"learners": list("abc"), "datasets": ["d0", "d1", "d2", "d3"], "control": "a"}
    assert str(report(shuffled, shuffled[:7], **order)) == str(report(results))


def test_only_results_on_the_same_rows_are_paired():
    made = report(runs("a", 0.2), runs("b", 0.3, seed=2))
    assert made.tables["results-coverage"].rows == [["d", "0.200 ± 0.002 (1)", "0.300 ± 0.002 (2)"]]
    assert not {"paired-t-test", "corrected-t-test", "bayesian"} & made.tables.keys()
    assert "Seed: 1, 2" in str(made)
    assert "Not all learners ran on the same splits" in str(made)

    renumbered = [replace(result, run=6 - result.run) for result in runs("b", 0.2)]
    assert report(runs("a", 0.2), renumbered).tables["corrected-t-test-p-values"].rows == [["b", "d", "tie 1.0000"]]


def test_protocols_are_kept_apart():
    made = report(runs("a", 0.2, protocol="5-fold"), runs("b", 0.3, protocol="10/90"))
    assert made.tables["results-coverage-5-fold"].header == ["Data set", "a"]
    assert made.tables["results-coverage-10_90"].header == ["Data set", "b"]


def test_one_learners_seeds_are_kept_apart():
    made = report(runs("a", 0.2) + runs("a", 0.4, seed=2) + runs("b", 0.3))
    assert made.tables["results-coverage-50_50_seed_1"].header == ["Data set", "a", "b"]
    assert made.tables["results-coverage-50_50_seed_2"].rows == [["d", "0.400 ± 0.002 (1)"]]


def test_other_data_under_the_same_name_is_kept_apart():
    results = runs("a", 0.2, data_checksum="x") + runs("b", 0.3, data_checksum="y")
    made = report(results + runs("c", 0.1, data_checksum="z", data_changed=True))
    assert [row[0] for row in made.tables["results-coverage"].rows] == ["d", "d (2)", "d (old data)"]
    assert "corrected-t-test" not in made.tables
    assert "has changed" in made.sections[0].notes[1]


def test_two_results_for_one_split_need_labels():
    with pytest.raises(LflcError, match="LABEL=SOURCE"):
        report(runs("a", 0.2), runs("a", 0.3))
    made = report({"old": runs("a", 0.2), "new": runs("a", 0.3)})
    assert made.tables["results-coverage"].header == ["Data set", "old a", "new a"]


def test_results_without_checksums_are_counted_once_and_paired_only_within_their_source():
    def unmarked(learner, mean):
        return [replace(result, split_checksum="", protocol="", seed=None) for result in runs(learner, mean)]

    assert "50/50, 5 splits" in str(report(unmarked("a", 0.2), unmarked("a", 0.2)))
    assert "paired-t-test" not in report(unmarked("a", 0.2), unmarked("b", 0.3)).tables
    assert "paired-t-test" in report(unmarked("a", 0.2) + unmarked("b", 0.3)).tables


def test_undefined_and_missing_values_get_no_rank(tmp_path):
    results = grid([[0.1, 0.2, np.nan], [0.3, 0.2], [0.3, 0.2, 0.1], [np.nan] * 3])
    table = report(results, output=tmp_path).tables["results-coverage"]
    assert [row[3] for row in table.rows] == ["undefined", "-", "0.100 ± 0.002 (1) ◦", "undefined"]
    assert table.footer[0] == ["Average rank", "3.00", "2.00", "1.00"]


def variants(dataset="d"):
    results = runs("br", 0.5, dataset, display_name="BR")
    for ratio in (0.1, 0.2, 0.4):
        results += runs("lift", ratio, dataset, display_name="LIFT", parameters={"scale": "none", "ratio": ratio})
    return results


def test_learners_and_data_sets_can_be_selected():
    results = variants("x") + variants("y") + variants("z")
    assert "3 variants of lift are ranked as rivals" in str(report(results))
    made = report(results, learners=["lift ratio=0.2", "BR"], datasets=["Z", "x"])
    assert made.tables["results-coverage"].header == ["Data set", "LIFT", "BR"]
    assert [row[0] for row in made.tables["results-coverage"].rows] == ["z", "x"]
    assert made.tables["average-ranks"].rows == [["LIFT", "1.00"], ["BR", "2.00"]]
    assert made.tables["wilcoxon"].rows[0][0] == "LIFT", "the control is still the first that was run"
    assert len(report(results, learners="lift").tables["learners"].rows) == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"learners": ["LIFY"]}, "No learner is called 'LIFY'"),
        ({"datasets": ["e"]}, "No data set is called 'e'"),
        ({"control": "lift"}, "does not name one learner"),
        ({"control": "br", "learners": ["lift"]}, "does not name one learner"),
        ({"rename": {"lifted": "x"}}, "did you mean 'lift'"),
        ({"threshold": 0.3, "measures": "coverage"}, "changes none of these measures"),
        ({"threshold": 0.3}, "no stored scores"),
        ({"per_label": True, "measures": "coverage"}, "value for each label"),
        ({"measures": "macro_f1"}, "no finished result with these measures"),
        ({"alpha": 5}, "alpha must be"),
        ({"rope": float("nan")}, "rope must be"),
    ],
)
def test_an_argument_that_cannot_apply_is_refused(arguments, message):
    with pytest.raises(LflcError, match=message):
        report(variants(), **arguments)


def test_renaming_reaches_tables_and_the_control():
    made = report(variants(), rename={"d": "Scene", "lift ratio=0.4": "Mine"}, control="Mine")
    assert made.tables["dataset-Scene"].to_frame().index.tolist() == ["BR", "LIFT ratio=0.1", "LIFT ratio=0.2", "Mine"]
    assert made.tables["corrected-t-test"].caption.startswith("Win/tie/loss of Mine")


def test_one_parameter_gives_a_curve():
    made = report(variants())
    assert made.tables["sensitivity-ratio-LIFT"].rows == [["Coverage ↓", "d", "0.100", "0.200", "0.400"]]
    line = pictures(made)["sensitivity-ratio-LIFT"].draw().axes[0].lines[0]
    assert np.allclose(line.get_xydata().astype(float), [[0.1, 0.1], [0.2, 0.2], [0.4, 0.4]])


def test_two_parameters_give_a_heat_map():
    results = [
        result
        for alpha in (0.2, 0.1)
        for beta in (1e-3, 2e-3, 3e-3)
        for result in runs("llsf", alpha + beta, parameters={"alpha": alpha, "beta": beta})
    ]
    (picture,) = pictures(report(results)).values()
    axes = picture.draw().axes[0]
    assert (axes.get_ylabel(), axes.get_xlabel()) == ("alpha", "beta")
    assert [text.get_text() for text in axes.texts] == ["0.101", "0.102", "0.103", "0.201", "0.202", "0.203"]


def test_training_fractions_give_a_learning_curve():
    results = runs("a", 0.2, protocol="50/50", train_fraction=0.5) + runs(
        "a", 0.4, protocol="10/90", train_fraction=0.1
    )
    results += runs("a", 0.9, protocol="30/70, 50% hidden", train_fraction=0.3)
    made = report(results)
    assert made.tables["learning-curve-d"].header[2:] == ["10%", "50%"]
    assert made.tables["learning-curve-d"].rows == [["Coverage ↓", "a", "0.400", "0.200"]]
    assert list(pictures(made)) == ["learning-curve-d"]


def test_times_leave_out_a_slow_start_and_tuning_and_tuned_values_are_counted():
    results = runs("a", 0.2, fit_seconds=0.22, predict_seconds=0.0031, tune_seconds=4.0, tune={"k": [5, 10]})
    results = [replace(result, tuned={"k": 5 if result.run == 2 else 10}) for result in results]
    results[0] = replace(results[0], fit_seconds=7.0)
    tables = report(results).tables
    seconds = [tables[f"seconds-{step}"].rows[0][1] for step in ("training", "tuning", "prediction")]
    assert seconds == ["0.22", "4.00", "0.0031"]
    assert tables["tuned-values"].rows == [["a", "k", "5, 10", "d", "10 (4), 5 (1)"]]


def test_bars_join_the_learners_within_the_critical_difference():
    assert cliques(np.array([1.0, 1.5, 2.2, 2.4, 5.0]), 1.0) == [(0, 1), (1, 3)]


def test_a_wide_table_is_cut_into_even_blocks():
    table = TextTable("", ["Name", *"abcde"], [["x", *["12345678"] * 5]], footer=[["sum", *"12345"]])
    blocks = table.column_blocks(46)
    assert [block.header for block in blocks] == [["Name", "a", "b", "c"], ["Name", "d", "e"]]
    assert blocks[1].footer == [["sum", "4", "5"]]


def chinese_figure():
    figure, axes = drawing.new_figure(2, 1)
    axes.set_title("数据")
    return figure


def test_a_figure_says_when_no_font_has_a_name(tmp_path, monkeypatch):
    monkeypatch.setattr(drawing.font_manager, "findSystemFonts", list)
    monkeypatch.setattr(drawing, "_fallback_fonts", drawing._fallback_fonts.__wrapped__)
    with pytest.warns(UserWarning, match="No installed font has the characters 据数"):
        drawing.save_figure(chinese_figure(), tmp_path / "figure.png")


def test_a_figure_falls_back_on_an_installed_font(tmp_path):
    families, missing = drawing._fallback_fonts(frozenset("数据"))
    if missing:
        pytest.skip("needs a Chinese font")
    pdf = drawing.save_figure(chinese_figure(), tmp_path / "figure.pdf")
    assert families[0].replace(" ", "").encode()[:8] in pdf
    assert b"LastResort" not in pdf
