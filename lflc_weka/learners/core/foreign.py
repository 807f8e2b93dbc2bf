"""How we call estimators of other people's code. Their classes have imported scikit-learn, if they need it."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from scipy.special import expit
lazy from sklearn.base import clone

from lflc_weka import user_code
from lflc_weka.errors import LflcError
from lflc_weka.numerics.matrices import Array, Matrix, to_dense
from lflc_weka.prediction import CERTAIN, Prediction


def unfitted_copy(estimator: Any) -> Any:
    if not hasattr(estimator, "get_params"):
        return copy.deepcopy(estimator)
    return clone(estimator)


def parameters_of(estimator: Any) -> dict[str, Any]:
    return estimator.get_params() if hasattr(estimator, "get_params") else {}


def seeded_copy(estimator: Any, seed: int) -> Any:
    """An unfitted copy, in which every ``random_state`` that was None is the seed."""
    fresh = unfitted_copy(estimator)
    for name, value in parameters_of(fresh).items():
        if name.rpartition("__")[2] == "random_state" and value is None:
            fresh.set_params(**{name: seed})
    return fresh


def needs_dense(estimator: Any) -> bool:
    return not (hasattr(estimator, "__sklearn_tags__") and estimator.__sklearn_tags__().input_tags.sparse)


@contextmanager
def users_errors(owner: Any) -> Iterator[None]:
    """Report a failure in other people's code by its cause and its line. Python users get the original too."""
    try:
        yield
    except LflcError, MemoryError:
        raise
    except Exception as error:
        raise LflcError(f"{type(owner).__name__} failed with {user_code.explain(error)}") from error


def estimator_prediction(estimator: Any, X: Matrix) -> Prediction:
    """The scores, probabilities and labels of any fitted estimator, from whichever methods it has.

    A regressor's predictions are its scores, and a label is predicted from 0.5.
    """
    if hasattr(estimator, "predict_all"):
        return estimator.predict_all(X)
    probabilities = _response(estimator, "predict_proba", X)
    scores = _response(estimator, "decision_function", X)
    predicted = _response(estimator, "predict", X)
    is_regressor = predicted is not None and not np.isin(predicted, (-1, 0, 1)).all()
    if probabilities is None and scores is not None:
        probabilities = expit(scores)
    if probabilities is None:
        if predicted is None:
            raise LflcError(f"{type(estimator).__name__} has no predict, predict_proba or decision_function")
        scores = predicted
        probabilities = predicted
    if scores is None:
        scores = probabilities
    labels = probabilities >= 0.5 if predicted is None else predicted >= 0.5 if is_regressor else predicted == 1
    return Prediction(np.clip(scores, -CERTAIN, CERTAIN), np.clip(probabilities, 0, 1), labels)


def _response(estimator: Any, method: str, X: Matrix) -> Array | None:
    """What the method gives, as an (n, q) array, or None if the estimator lacks it."""
    if not hasattr(estimator, method):
        return None
    response = getattr(estimator, method)(X)
    if isinstance(response, list) and np.ndim(response[0]) == 2:
        # A forest gives each label's classes apart, and a label that was constant has only one.
        classes = getattr(estimator, "classes_", None)
        if not isinstance(classes, list):
            classes = [np.arange(part.shape[1]) for part in response]
        response = np.column_stack([part @ (np.asarray(own) == 1) for part, own in zip(response, classes)])
    values = np.asarray(to_dense(response), dtype=float)
    if values.ndim not in (1, 2) or len(values) != np.shape(X)[0] or np.isnan(values).any():
        raise LflcError(f"{method} of {type(estimator).__name__} must give a row of numbers for each row, without NaN")
    return values.reshape(len(values), -1)
