"""The outcome of a cross-check as a table."""

from lflc_weka.evaluation.measures import mean_and_std
from lflc_weka.experiments.agreement import Check
from lflc_weka.reports.document import TextTable, number

_TEXT_COLUMNS = ["Ours / Java", "Verdict", "Figure"]
_NUMBER_COLUMNS = ["Ours", "Java", "Rows", "Explained", "Unexplained", "Largest", "Tolerance"]


def crosscheck_table(checks: list[Check], data_name: str, folds: int) -> TextTable:
    caption = f"{data_name}, {folds} folds: rows that differ, and the largest unexplained difference"
    return TextTable(caption, _TEXT_COLUMNS + _NUMBER_COLUMNS, [_row(check) for check in checks], len(_TEXT_COLUMNS))


def _row(check: Check) -> list[str]:
    means = [number(mean_and_std(figures)[0], 4) for figures in (check.ours, check.java)]
    counts = [str(count) for count in (check.compared, check.explained, check.unexplained)]
    return [check.name, check.verdict, check.figure, *means, *counts, f"{check.largest:.1e}", f"{check.tolerance:.0e}"]
