"""Every constructor parameter's meaning and allowed values, stated once."""

from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from lflc_weka.errors import LflcError
from lflc_weka.features import FeatureMap
from lflc_weka.learners.thresholds import is_threshold


class Allowed(NamedTuple):
    text: str
    accepts: Callable[[Any], bool]


def _is(value: Any, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


def _whole(least: int) -> Allowed:
    return Allowed(f"a whole number from {least}", lambda value: _is(value, Integral) and least <= value < 2**32)


def _one_of(*choices: str) -> Allowed:
    return Allowed(" or ".join(choices), lambda value: isinstance(value, str) and value in choices)


def _optional(allowed: Allowed) -> Allowed:
    return Allowed(f"{allowed.text}, or None", lambda value: value is None or allowed.accepts(value))


def _is_indices(value: Any) -> bool:
    return isinstance(value, list | tuple | np.ndarray) and all(_is(i, Integral) and i >= 0 for i in value)


_FRACTION = Allowed("a number above 0, up to 1", lambda value: _is(value, Real) and 0 < value <= 1)
_POSITIVE = Allowed("a number above 0", lambda value: _is(value, Real) and 0 < value < np.inf)
_NOT_NEGATIVE = Allowed("a number from 0", lambda value: _is(value, Real) and 0 <= value < np.inf)
_FLAG = Allowed("true or false", lambda value: isinstance(value, bool | np.bool_))
_INDICES = Allowed("a list of label indices", _is_indices)
_GROUPS = Allowed(
    "a list of lists of indices",
    lambda value: isinstance(value, list | tuple | np.ndarray) and all(_is_indices(g) and len(g) for g in value),
)
_BASE = Allowed(
    "smo, native, a Weka command line or a scikit-learn classifier",
    lambda value: (isinstance(value, str) and bool(value.strip())) or hasattr(value, "fit"),
)
_SEED = Allowed(_whole(0).text, lambda value: isinstance(value, np.random.RandomState) or _whole(0).accepts(value))

PARAMETERS: dict[str, tuple[str, Allowed]] = {
    "scale": ("Divide each feature by its training range; none is the papers' setting", _one_of("range", "none")),
    "top_features": ("Keep this share of the features, by document frequency", _optional(_FRACTION)),
    "nominal": ("Each nominal feature's columns; a loaded data set supplies them", _optional(_GROUPS)),
    "threshold": (
        "Replaces the learner's own decision rule",
        _optional(Allowed("a number from 0 to 1, top:K, pcut1 or per-label", is_threshold)),
    ),
    "random_state": ("The seed", _optional(_SEED)),
    "n_jobs": (
        "Threads; -1 is every core",
        _optional(Allowed("a whole number other than 0", lambda value: _is(value, Integral) and value != 0)),
    ),
    "base": ("The binary classifier", _BASE),
    "C": ("The SVM's cost of a margin error, for smo and native", _POSITIVE),
    "feature_map": (
        "What each label's classifier sees",
        _optional(Allowed("a FeatureMap", lambda value: isinstance(value, FeatureMap))),
    ),
    "ratio": ("r: clusters on each side, as a share of the smaller side's rows", _FRACTION),
    "max_centres": ("A cap on the centres of one label", _optional(_whole(2))),
    "n_trees": ("t: how many rootings of the correlation tree are averaged", _whole(1)),
    "ancestors": ("What the earlier labels' columns hold in training", _one_of("predicted", "observed")),
    "correlation": ("The tree's edge weights", _one_of("signed", "absolute")),
    "n_related": ("Related labels whose distances are added", _whole(0)),
    "dependence": ("thr: the share of the squared singular values to keep", _FRACTION),
    "n_neighbours": ("Nearest neighbours", _whole(1)),
    "own_neighbour": ("Let a training row be its own neighbour", _FLAG),
    "hard": ("Score with 0/1 predictions, as the papers' BR does", _FLAG),
    "order": ("The chain's order; by default the labels' own", _optional(_INDICES)),
    "max_label_sets": ("Refuse data with more distinct label sets", _whole(2)),
    "subset_size": ("k: labels in each subset", _whole(1)),
    "n_subsets": ("Subsets to draw; by default twice the labels", _optional(_whole(1))),
    "subsets": ("Use these subsets instead of drawing them", _optional(_GROUPS)),
    "smoothing": ("Laplace smoothing", _POSITIVE),
    "alpha": ("The weight of the label correlation term", _NOT_NEGATIVE),
    "beta": ("The weight of the L1 penalty", _NOT_NEGATIVE),
    "gamma": ("The ridge penalty of the starting point", _POSITIVE),
    "distance": ("The distances that the kernels are built on", _one_of("both", "euclidean", "cosine")),
    "kernel": ("The widths of the Gaussian kernels", _one_of("both", "wide", "narrow")),
    "label_stage": ("Let each label learn from the others' probabilities", _FLAG),
    "row_stage": ("Let a row's labels compete", _FLAG),
    "block_rows": ("More training rows are split into blocks, whose models are averaged", _whole(2)),
    "max_iter": ("Proximal steps", _whole(0)),
}


def check_parameters(values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        if name in PARAMETERS and not (allowed := PARAMETERS[name][1]).accepts(value):
            raise LflcError(f"{name} must be {allowed.text}, not {value!r}")
