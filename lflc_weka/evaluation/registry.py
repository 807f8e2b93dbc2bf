"""Every measure, once: how it is computed, what it needs, which way is better, and its names in MULAN and MEKA."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, Literal, NamedTuple

from lflc_weka import user_code
from lflc_weka.errors import LflcError, excerpt, suggestion
from lflc_weka.evaluation import label_measures as columns
from lflc_weka.evaluation import row_measures as rows
from lflc_weka.evaluation import set_measures as sets
from lflc_weka.evaluation.answers import Answers
from lflc_weka.evaluation.user_measures import UserFunction
from lflc_weka.numerics.matrices import Array


class Measure(NamedTuple):
    """``compute`` gives a number, or an array with each label's value, which ``over_labels`` then averages.

    ``needs`` is the part of the prediction that it reads beside the scores, which are always there.
    """

    compute: Callable[[Answers], float | Array]
    needs: Literal["labels", "scores", "probabilities"]
    mulan: str = ""
    meka: str = ""
    lower_is_better: bool = False
    over_labels: Callable[[Array, str], float] | None = None


MeasureChoice = str | Callable[..., float] | Iterable[str | Callable[..., float]] | Mapping[str, Measure]
"""``paper``, ``all``, names between commas, a list of names and functions, or measures already chosen."""


def _example_based(ratio: sets.Ratio, mulan: str, meka: str = "") -> Measure:
    return Measure(partial(sets.example_based, ratio), "labels", mulan, meka)


def _micro(ratio: sets.Ratio, mulan: str, meka: str = "") -> Measure:
    return Measure(partial(sets.micro, ratio), "labels", mulan, meka)


def _macro(ratio: sets.Ratio, mulan: str) -> Measure:
    return Measure(partial(sets.macro, ratio), "labels", mulan, over_labels=columns.mean_of_defined)


# In the order in which MULAN prints them.
MEASURES = {
    "hamming_loss": Measure(
        partial(sets.micro, sets.error_rate), "labels", "Hamming Loss", "Hamming loss", lower_is_better=True
    ),
    "subset_accuracy": _example_based(sets.is_exact, "Subset Accuracy", "Exact match"),
    "example_precision": _example_based(sets.precision, "Example-Based Precision"),
    "example_recall": _example_based(sets.recall, "Example-Based Recall"),
    "example_f1": _example_based(sets.f1, "Example-Based F Measure", "F1 (macro averaged by example)"),
    "example_accuracy": _example_based(sets.accuracy, "Example-Based Accuracy", "Accuracy"),
    "example_specificity": _example_based(sets.specificity, "Example-Based Specificity"),
    "micro_precision": _micro(sets.precision, "Micro-averaged Precision"),
    "micro_recall": _micro(sets.recall, "Micro-averaged Recall"),
    "micro_f1": _micro(sets.f1, "Micro-averaged F-Measure", "F1 (micro averaged)"),
    "micro_specificity": _micro(sets.specificity, "Micro-averaged Specificity"),
    "macro_precision": _macro(sets.precision, "Macro-averaged Precision"),
    "macro_recall": _macro(sets.recall, "Macro-averaged Recall"),
    "macro_f1": Measure(
        sets.macro_f1,
        "labels",
        "Macro-averaged F-Measure",
        "F1 (macro averaged by label)",
        over_labels=columns.mean_of_defined,
    ),
    "macro_specificity": _macro(sets.specificity, "Macro-averaged Specificity"),
    "average_precision": Measure(rows.average_precision, "scores", "Average Precision", "Avg precision"),
    "coverage": Measure(rows.coverage, "scores", "Coverage", lower_is_better=True),
    "one_error": Measure(rows.one_error, "scores", "OneError", "One error", lower_is_better=True),
    "is_error": Measure(rows.is_error, "scores", "IsError", lower_is_better=True),
    "error_set_size": Measure(rows.error_set_size, "scores", "ErrorSetSize", lower_is_better=True),
    "ranking_loss": Measure(rows.ranking_loss, "scores", "Ranking Loss", "Rank loss", lower_is_better=True),
    "mean_average_precision": Measure(
        columns.label_precisions, "scores", "Mean Average Precision", over_labels=columns.mean_of_defined
    ),
    "geometric_mean_average_precision": Measure(
        columns.label_precisions, "scores", "Geometric Mean Average Precision", over_labels=columns.geometric_mean
    ),
    "mean_average_interpolated_precision": Measure(
        columns.interpolated_precisions,
        "scores",
        "Mean Average Interpolated Precision",
        over_labels=columns.mean_of_defined,
    ),
    "geometric_mean_average_interpolated_precision": Measure(
        columns.interpolated_precisions,
        "scores",
        "Geometric Mean Average Interpolated Precision",
        over_labels=columns.geometric_mean,
    ),
    "micro_auc": Measure(columns.micro_auc, "scores", "Micro-averaged AUC"),
    "macro_auc": Measure(
        columns.label_aucs, "scores", "Macro-averaged AUC", "AUROC (macro averaged)", over_labels=columns.macro_mean
    ),
    "log_loss": Measure(rows.log_loss, "probabilities", "Logarithmic Loss", lower_is_better=True),
}

MEASURES_AT_K = {"precision": rows.precision_at, "recall": rows.recall_at, "ndcg": rows.ndcg_at}
"""Each is named NAME_at_K, for any K."""

PAPER_MEASURES = ("hamming_loss", "ranking_loss", "one_error", "coverage", "average_precision", "macro_auc")

_AT_K = re.compile(r"(?P<family>\w+)_at_(?P<k>[1-9][0-9]{0,8})")
_SPELLINGS = {"auc": "AUC", "f1": "F1", "ndcg": "nDCG"}


def _registered(name: str) -> Measure | None:
    at_k = _AT_K.fullmatch(name)
    if at_k and at_k["family"] in MEASURES_AT_K:
        return Measure(partial(MEASURES_AT_K[at_k["family"]], int(at_k["k"])), "scores")
    return MEASURES.get(name)


def is_measure(name: str) -> bool:
    return _registered(name) is not None


def find_measure(name: str) -> Measure:
    found = _registered(name)
    if found is None:
        known = [*MEASURES, *(f"{family}_at_K" for family in MEASURES_AT_K)]
        raise LflcError(
            f"There is no measure {excerpt(name)}{suggestion(name, known)}. "
            f"Choose from {', '.join(known)} (K is a number from 1), or give FILE.py:FUNCTION"
        )
    return found


def choose_measures(choice: MeasureChoice) -> dict[str, Measure]:
    """The chosen measures by name. A user's function is named after itself.

    Examples
    --------
    >>> list(choose_measures("coverage,ndcg_at_3"))
    ['coverage', 'ndcg_at_3']
    """
    if isinstance(choice, Mapping):
        return dict(choice)
    if isinstance(choice, str):
        choice = [name.strip() for name in choice.split(",")]
    chosen: dict[str, Measure] = {}
    for item in [choice] if callable(choice) else choice:
        if callable(item) or ":" in item:
            _add_function(chosen, item)
        else:
            names = {"paper": PAPER_MEASURES, "all": MEASURES}.get(item, [item])
            chosen |= {name: find_measure(name) for name in names}
    return chosen


def require_per_label(measures: Mapping[str, Measure]) -> None:
    if not any(measure.over_labels for measure in measures.values()):
        raise LflcError("None of the chosen measures has a value for each label, as macro_f1 and macro_auc have")


def _add_function(chosen: dict[str, Measure], function: Any) -> None:
    if isinstance(function, str):
        function = user_code.find(function)
    name = getattr(function, "__name__", type(function).__name__)
    if name in chosen or is_measure(name):
        raise LflcError(f"There is already a measure called {name!r}; give the function another name")
    is_loss = bool(getattr(function, "lower_is_better", False))
    chosen[name] = Measure(UserFunction(name, function), "labels", lower_is_better=is_loss)


def measure_identity(measures: Mapping[str, Measure]) -> list[Any]:
    """Plain data that changes when the measures do, as when a user's function is edited."""
    return [
        [name, chosen.lower_is_better, chosen.compute.fingerprint() if isinstance(chosen.compute, UserFunction) else ""]
        for name, chosen in measures.items()
    ]


def title(name: str) -> str:
    """A measure's name as a table shows it.

    Examples
    --------
    >>> title("macro_auc"), title("ndcg_at_5")
    ('Macro AUC', 'nDCG at 5')
    """
    first, *others = name.replace("one_error", "one-error").split("_")
    words = [_SPELLINGS.get(first, first.capitalize()), *(_SPELLINGS.get(word, word) for word in others)]
    return " ".join(words)


def heading(name: str, measure: Measure | None = None) -> str:
    """The title with an arrow toward the better values. A user's measure must be given."""
    lower_is_better = (measure or find_measure(name)).lower_is_better
    return f"{title(name)} {'↓' if lower_is_better else '↑'}"
