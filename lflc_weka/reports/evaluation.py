"""The outcome of `lflc evaluate` in each of its formats."""

import json
import sys
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

import numpy as np

from lflc_weka.data.writers import write_csv_rows
from lflc_weka.evaluation.measure_names import MEASURES, heading, title
from lflc_weka.evaluation.measures import mean_and_std
from lflc_weka.evaluation.trial import Trial
from lflc_weka.experiments.store import json_ready
from lflc_weka.reports.document import Table, with_spread
from lflc_weka.reports.terminal import print_table, printable

Summary = dict[str, Any]


def summarise(trials: Sequence[Trial], labels: Sequence[str], convention: str, per_label: bool) -> Summary:
    def figures(values: Any) -> dict[str, Any]:
        return dict(zip(("mean", "std"), mean_and_std(values, convention)), values=list(map(float, values)))

    first = trials[0].measured
    summary: Summary = {"convention": convention}
    summary["measures"] = {name: figures([trial.measured.overall[name] for trial in trials]) for name in first.overall}
    if per_label:
        columns = {name: np.array([trial.measured.per_label[name] for trial in trials]).T for name in first.per_label}
        summary["per_label"] = {name: dict(zip(labels, map(figures, values))) for name, values in columns.items()}
    if trials[0].tuned:
        summary["tuned"] = [trial.tuned for trial in trials]
    return summary | {
        "fit_seconds": [t.fit_seconds for t in trials],
        "predict_seconds": [t.predict_seconds for t in trials],
    }


def print_summary(summary: Summary, form: str) -> None:
    {"table": _print_tables, "json": _print_json, "csv": _print_csv, "mulan": _print_mulan}[form](summary)


def _print_json(summary: Summary) -> None:
    print(json.dumps(json_ready(summary), indent=2))


def _print_tables(summary: Summary) -> None:
    def cell(figures: dict[str, float]) -> str:
        return with_spread(figures["mean"], figures["std"])

    caption = f"{summary['learner']} on {summary['dataset']}, {summary['protocol']}"
    caption += f", {summary['convention']} convention" * (summary["convention"] != "paper")
    print_table(
        Table(caption, ["Measure", "Mean ± std"], [[heading(n), cell(f)] for n, f in summary["measures"].items()])
    )
    if per_label := summary.get("per_label"):
        labels = next(iter(per_label.values()))
        print()
        print_table(
            Table(
                "", ["Label", *map(title, per_label)], [[k, *(cell(v[k]) for v in per_label.values())] for k in labels]
            )
        )
    if tuned := summary.get("tuned"):
        print()
        rows = [[str(split), *map(str, chosen.values())] for split, chosen in enumerate(tuned, 1)]
        print_table(Table("Tuned values", ["Split", *tuned[0]], rows))


def _print_csv(summary: Summary) -> None:
    found = [(name, "", figures) for name, figures in summary["measures"].items()]
    found += [(name, *item) for name, labels in summary.get("per_label", {}).items() for item in labels.items()]
    splits = [f"split_{number}" for number in range(1, len(summary["fit_seconds"]) + 1)]
    rows = [[name, label, f["mean"], f["std"], *f["values"]] for name, label, f in found]
    write_csv_rows(sys.stdout, [["measure", "label", "mean", "std", *splits], *rows])


def _print_mulan(summary: Summary) -> None:
    """As MULAN's ``toString``, which has an undefined value spoil the mean."""

    def cell(figures: dict[str, Any]) -> str:
        values = np.array(figures["values"])
        return "±".join(map(_java_decimals, [values.mean(), values.std()][: 1 + (len(values) > 1)]))

    for name, figures in summary["measures"].items():
        print(f"{MEASURES[name].mulan}: {cell(figures)}")
        if labels := summary["per_label"].get(name):
            print("".join(f"{printable(label)}: {cell(values)} " for label, values in labels.items()))


def _java_decimals(value: float) -> str:
    """Java rounds a half up, and Python to even."""
    return "NaN" if np.isnan(value) else str(Decimal(repr(float(value))).quantize(Decimal("0.0001"), ROUND_HALF_UP))
