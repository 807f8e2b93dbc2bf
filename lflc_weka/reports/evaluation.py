"""The outcome of `lflc evaluate` and `lflc score` in each of their formats."""

import json
import sys
from collections.abc import Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

import numpy as np

from lflc_weka.data.dataset import Dataset
from lflc_weka.data.writers import write_csv_rows
from lflc_weka.evaluation.assignments import value_text
from lflc_weka.evaluation.measures import Measured, mean_and_std
from lflc_weka.evaluation.registry import Measure, heading, title
from lflc_weka.evaluation.trial import Evaluation
from lflc_weka.experiments.json_files import json_ready
from lflc_weka.reports.document import TextTable, with_spread
from lflc_weka.reports.terminal import print_table, printable

NAMED_LABELS = 5
FALLBACKS = {"ridge": "are scored by ridge regression", "prior": "get their share of the training rows as their score"}

Summary = dict[str, Any]
"""What ``--format json`` prints. The other formats show parts of it."""

Figures = dict[str, Any]
"""A measure's ``mean`` and ``std``, and its ``values`` on each split."""


def evaluation_summary(evaluation: Evaluation, per_label: bool) -> Summary:
    trials = evaluation.trials
    labels = evaluation.data.label_names
    summary: Summary = {
        "dataset": evaluation.data.name,
        "learner": evaluation.recipe.name or str(evaluation.recipe),
        "protocol": str(evaluation.protocol),
        "seed": evaluation.protocol.seed,
    }
    summary |= _measures_summary([trial.measured for trial in trials], labels, evaluation.convention, per_label)
    if evaluation.recipe.tune:
        summary["tuned"] = [trial.tuned for trial in trials]
        summary["tune_seconds"] = [trial.tune_seconds for trial in trials]
    summary["fit_seconds"] = [trial.fit_seconds for trial in trials]
    summary["predict_seconds"] = [trial.predict_seconds for trial in trials]
    summary["test_rows_with_twin"] = evaluation.test_rows_with_twin
    summary["fallbacks"] = [{labels[label]: kind for label, kind in trial.fallbacks.items()} for trial in trials]
    return summary


def score_summary(model_name: str, data: Dataset, measured: Measured, convention: str, per_label: bool) -> Summary:
    summary = {"dataset": data.name, "learner": model_name, "protocol": f"{data.Y.shape[0]:,} rows"}
    return summary | _measures_summary([measured], data.label_names, convention, per_label)


def _measures_summary(splits: Sequence[Measured], labels: Sequence[str], convention: str, per_label: bool) -> Summary:
    overall = {name: _figures([split.overall[name] for split in splits], convention) for name in splits[0].overall}
    summary: Summary = {"convention": convention, "measures": overall}
    if per_label:
        summary["per_label"] = {}
        for name in splits[0].per_label:
            by_label = np.array([split.per_label[name] for split in splits]).T.tolist()
            summary["per_label"][name] = {label: _figures(own, convention) for label, own in zip(labels, by_label)}
    return summary


def _figures(values: list[float], convention: str) -> Figures:
    mean, std = mean_and_std(values, convention)
    return {"mean": mean, "std": std, "values": values}


def evaluation_notes(evaluation: Evaluation) -> list[str]:
    """What a reader of the figures should know."""
    notes = fallback_notes([trial.fallbacks for trial in evaluation.trials], evaluation.data.label_names)
    twins = evaluation.test_rows_with_twin
    if any(twins):
        test_rows = [len(split.test) for split in evaluation.splits]
        count = f"{np.mean(twins):,.{0 if min(twins) == max(twins) else 1}f} of {np.mean(test_rows):,.0f} test rows"
        where = " in the average split" if len(twins) > 1 else ""
        notes.append(f"{count}{where} have a twin in training: a duplicate of their features.")
    return notes


def fallback_notes(models: Sequence[Mapping[int, str]], label_names: Sequence[str]) -> list[str]:
    """Count and name the labels whose SVM learned nothing, given each model's ``fallbacks``."""
    notes = []
    for kind, consequence in FALLBACKS.items():
        labels = sorted({label for fallbacks in models for label in fallbacks if fallbacks[label] == kind})
        if not labels:
            continue
        names = ", ".join(label_names[label] for label in labels[:NAMED_LABELS])
        if len(labels) > NAMED_LABELS:
            names += f" and {len(labels) - NAMED_LABELS:,} more"
        where = " in at least one split" if len(models) > 1 else ""
        count = f"{len(labels):,} of {len(label_names):,} labels"
        notes.append(printable(f"The SVM learned nothing for {count}{where}, which {consequence}: {names}."))
    return notes


def print_summary(summary: Summary, measures: Mapping[str, Measure], form: str) -> None:
    if form == "json":
        print(json.dumps(json_ready(summary), indent=2))
    elif form == "csv":
        _print_csv(summary)
    elif form == "mulan":
        _print_mulan(summary, measures)
    else:
        _print_tables(summary, measures)


def _print_tables(summary: Summary, measures: Mapping[str, Measure]) -> None:
    caption = f"{summary['learner']} on {summary['dataset']}, {summary['protocol']}"
    if summary["convention"] != "paper":
        caption += f", {summary['convention']} convention"
    rows = [[heading(name, measures[name]), _with_spread(figures)] for name, figures in summary["measures"].items()]
    print_table(TextTable(caption, ["Measure", "Mean ± std" if _split_count(summary) > 1 else "Value"], rows))
    if "per_label" in summary:
        print()
        print_table(_label_table(summary["per_label"]))
    if "tuned" in summary:
        print()
        print_table(_tuned_table(summary["tuned"]))


def _split_count(summary: Summary) -> int:
    return len(next(iter(summary["measures"].values()))["values"])


def _with_spread(figures: Figures) -> str:
    return with_spread(figures["mean"], figures["std"])


def _label_table(per_label: dict[str, dict[str, Figures]]) -> TextTable:
    labels = next(iter(per_label.values()))
    rows = [[label, *(_with_spread(by_label[label]) for by_label in per_label.values())] for label in labels]
    return TextTable("", ["Label", *map(title, per_label)], rows)


def _tuned_table(tuned: list[dict[str, Any]]) -> TextTable:
    rows = [[str(split), *map(value_text, chosen.values())] for split, chosen in enumerate(tuned, 1)]
    return TextTable("Tuned values", ["Split", *tuned[0]], rows)


def _print_csv(summary: Summary) -> None:
    splits = [f"split_{number}" for number in range(1, _split_count(summary) + 1)]
    rows = [["measure", "label", "mean", "std", *splits]]
    for name, figures in summary["measures"].items():
        rows.append(_csv_row(name, "", figures))
    for name, by_label in summary.get("per_label", {}).items():
        rows += [_csv_row(name, label, figures) for label, figures in by_label.items()]
    write_csv_rows(sys.stdout, rows)


def _csv_row(name: str, label: str, figures: Figures) -> list[Any]:
    return [name, label, figures["mean"], figures["std"], *figures["values"]]


def _print_mulan(summary: Summary, measures: Mapping[str, Measure]) -> None:
    """As MULAN's ``toString``."""
    for name, figures in summary["measures"].items():
        print(f"{measures[name].mulan or title(name)}: {_as_mulan_prints(figures)}")
        by_label = summary["per_label"].get(name)
        if by_label:
            print("".join(f"{printable(label)}: {_as_mulan_prints(own)} " for label, own in by_label.items()))


def _as_mulan_prints(figures: Figures) -> str:
    """There an undefined value spoils the mean."""
    values = np.array(figures["values"])
    mean = _java_decimals(values.mean())
    return f"{mean}±{_java_decimals(values.std())}" if len(values) > 1 else mean


def _java_decimals(value: float) -> str:
    """Java rounds a half up, and Python to even."""
    if np.isnan(value):
        return "NaN"
    return str(Decimal(repr(float(value))).quantize(Decimal("0.0001"), ROUND_HALF_UP))
