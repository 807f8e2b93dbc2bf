"""Our measures as the ``scoring`` of scikit-learn's searches."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from lflc_weka.data.row_index import check_row_order
from lflc_weka.errors import LflcError
from lflc_weka.evaluation.conventions import check_convention
from lflc_weka.evaluation.measures import measure
from lflc_weka.evaluation.registry import Measure, choose_measures
from lflc_weka.learners.core.foreign import estimator_prediction
from lflc_weka.model import Model
lazy from lflc_weka.learners.core.inputs import labels_for


@dataclass(frozen=True)
class _Scorer:
    name: str
    chosen: Measure
    convention: str

    def __call__(self, estimator: Any, X: Any, y: Any) -> float:
        check_row_order({"X": X, "y": y})
        scores, probabilities, labels = estimator_prediction(estimator, X)
        truth = _in_the_models_order(estimator, y, len(scores))
        names = {self.name: self.chosen}
        measured = measure(truth, scores, labels, probabilities=probabilities, names=names, convention=self.convention)
        value = measured.overall[self.name]
        return -value if self.chosen.lower_is_better else value


def _in_the_models_order(estimator: Any, y: Any, row_count: int) -> Any:
    """Our estimators also take tags, and labels by name, and their model knows which column each one has."""
    last_step = estimator[-1] if hasattr(estimator, "steps") else estimator
    model = getattr(last_step, "model_", None)
    if not isinstance(model, Model):
        return y
    relevant, known = labels_for(model, y, row_count)
    return relevant if known is None else np.where(known, relevant, np.nan)


def scorer(name: str | Callable[..., float], convention: str = "paper") -> Callable[[Any, Any, Any], float]:
    """A ``scoring`` argument for scikit-learn, for any multi-label estimator.

    Parameters
    ----------
    name : str or function
        A measure's name, or a function ``f(truth, scores, predicted)``. A loss is negated, so that greater is always
        better.
    convention : {"paper", "mulan", "meka"}, default="paper"
        Whose rules apply to ties and to rows with no label.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> X, Y = [[0], [1]], [[1, 0], [0, 1]]
    >>> scorer("average_precision")(DecisionTreeClassifier().fit(X, Y), X, Y)
    1.0
    """
    check_convention(convention)
    chosen = choose_measures(name)
    if len(chosen) != 1:
        raise LflcError(f"A scorer has one measure, but {name!r} names {len(chosen)}")
    return _Scorer(*chosen.popitem(), convention)
