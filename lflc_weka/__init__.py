"""Multi-label learning with label-specific features."""

from importlib import import_module
from typing import Any

from lflc_weka.learners.registry import ADAPTERS, PLACES, class_at
from lflc_weka.version import __version__ as __version__

_HOMES = {
    "Dataset": "data.dataset",
    "load_dataset": "data.loading",
    "describe": "data.statistics",
    "predict_file": "reports.predictions",
    "Model": "model",
    "load": "learners.core.estimator",
    "save": "learners.core.estimator",
    "measure": "evaluation.measures",
    "scorer": "evaluation.scorer",
    "Splitter": "evaluation.splits",
    "explain_row": "reports.reasons",
    "experiment": "experiments.api",
    "LearnerGrid": "experiments.grid",
    "read_experiment": "experiments.store",
    "Results": "experiments.results",
    "Result": "experiments.results",
    "measure_model": "evaluation.measures",
    "report": "reports.report",
    "Report": "reports.render",
    "reproduce": "reports.reproduction",
    "ranks": "evaluation.significance",
    "paired_t_test": "evaluation.significance",
    "bayesian_t_test": "evaluation.significance",
    "friedman_test": "evaluation.significance",
    "wilcoxon_test": "evaluation.significance",
    "holm": "evaluation.significance",
    "bayesian_signed_rank_test": "evaluation.significance",
    "LflcError": "errors",
}
_LEARNERS = {place.partition(":")[2]: place for place in (PLACES | ADAPTERS).values()}

__all__ = [*_LEARNERS, *_HOMES]


def __getattr__(name: str) -> Any:
    # Imported on first use: scikit-learn alone takes many times as long to load as `lflc --help` may.
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    if name in _LEARNERS:
        return import_module(f"{__name__}.learners.core.estimator").estimator_class(class_at(_LEARNERS[name]))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
