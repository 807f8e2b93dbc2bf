"""The measures: their names here, in MULAN and in MEKA, and which way is better."""

from typing import NamedTuple

from lflc_weka.errors import LflcError, suggestion

CONVENTIONS = ("paper", "mulan", "meka")


class Measure(NamedTuple):
    mulan: str
    lower_is_better: bool = False
    meka: str = ""


MEASURES = {
    "hamming_loss": Measure("Hamming Loss", True, "Hamming loss"),
    "subset_accuracy": Measure("Subset Accuracy", meka="Exact match"),
    "example_precision": Measure("Example-Based Precision"),
    "example_recall": Measure("Example-Based Recall"),
    "example_f1": Measure("Example-Based F Measure", meka="F1 (macro averaged by example)"),
    "example_accuracy": Measure("Example-Based Accuracy", meka="Accuracy"),
    "example_specificity": Measure("Example-Based Specificity"),
    "micro_precision": Measure("Micro-averaged Precision"),
    "micro_recall": Measure("Micro-averaged Recall"),
    "micro_f1": Measure("Micro-averaged F-Measure", meka="F1 (micro averaged)"),
    "micro_specificity": Measure("Micro-averaged Specificity"),
    "macro_precision": Measure("Macro-averaged Precision"),
    "macro_recall": Measure("Macro-averaged Recall"),
    "macro_f1": Measure("Macro-averaged F-Measure", meka="F1 (macro averaged by label)"),
    "macro_specificity": Measure("Macro-averaged Specificity"),
    "average_precision": Measure("Average Precision", meka="Avg precision"),
    "coverage": Measure("Coverage", True),
    "one_error": Measure("OneError", True, "One error"),
    "is_error": Measure("IsError", True),
    "error_set_size": Measure("ErrorSetSize", True),
    "ranking_loss": Measure("Ranking Loss", True, "Rank loss"),
    "mean_average_precision": Measure("Mean Average Precision"),
    "geometric_mean_average_precision": Measure("Geometric Mean Average Precision"),
    "mean_average_interpolated_precision": Measure("Mean Average Interpolated Precision"),
    "geometric_mean_average_interpolated_precision": Measure("Geometric Mean Average Interpolated Precision"),
    "micro_auc": Measure("Micro-averaged AUC"),
    "macro_auc": Measure("Macro-averaged AUC", meka="AUROC (macro averaged)"),
    "log_loss": Measure("Logarithmic Loss", True),
}

PAPER_MEASURES = ("hamming_loss", "ranking_loss", "one_error", "coverage", "average_precision", "macro_auc")


def title(name: str) -> str:
    return (
        name.replace("one_error", "one-error").replace("_", " ").capitalize().replace("auc", "AUC").replace("f1", "F1")
    )


def heading(name: str) -> str:
    return f"{title(name)} {'↓' if MEASURES[name].lower_is_better else '↑'}"


def check_measure(name: str) -> str:
    if name not in MEASURES:
        raise LflcError(f"There is no measure {name!r}{suggestion(name, MEASURES)}. Choose from {', '.join(MEASURES)}")
    return name


def choose_measures(text: str) -> list[str]:
    """Read ``paper``, ``all``, or names between commas."""
    if text in ("paper", "all"):
        return list(PAPER_MEASURES if text == "paper" else MEASURES)
    return list(dict.fromkeys(check_measure(name.strip()) for name in text.split(",")))
