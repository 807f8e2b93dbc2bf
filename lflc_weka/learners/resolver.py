"""Turn whatever a user names as a learner into one."""

import inspect
from collections.abc import Mapping
from typing import Any

from lflc_weka import user_code
from lflc_weka.errors import LflcError
from lflc_weka.learners.core.foreign import unfitted_copy
from lflc_weka.learners.core.learner import PREDICTING_METHODS, Learner
from lflc_weka.learners.registry import ADAPTERS, class_at, learner_class

JAVA_PREFIXES = ("meka.", "mulan:")


def resolve(spec: Any, parameters: Mapping[str, Any] | None = None) -> Learner:
    """An unfitted learner whose parameters have been checked.

    Parameters
    ----------
    spec : str, class or object
        A name from ``lflc algorithms``, ``module:Class``, ``file.py:Class``, ``mulan:NAME`` or a MEKA command line;
        or one of our learners, or any scikit-learn estimator.
    parameters : dict, optional
        A value of the form ``module:Name`` or ``file.py:Name``, as for ``base`` and ``feature_map``, is imported.

    Examples
    --------
    >>> resolve("lift", {"ratio": 0.2, "scale": None})
    LIFT(ratio=0.2, scale='none')
    >>> resolve("sklearn.linear_model:Ridge", {"alpha": 3}).estimator
    Ridge(alpha=3)
    """
    learner = _unconfigured(spec)
    learner.configure({name: _imported(name, value) for name, value in (parameters or {}).items()})
    learner.check()
    return learner


def _unconfigured(spec: Any) -> Learner:
    if isinstance(spec, str):
        if spec.startswith(JAVA_PREFIXES) and not spec.startswith("meka.py:"):
            return class_at(ADAPTERS["java"])().set_params(command=spec)
        if not user_code.is_reference(spec):
            return learner_class(spec.lower())()
        spec = user_code.find(spec)
    method = _instance(spec)
    if isinstance(method, Learner) and not method.overridden(["fit", *PREDICTING_METHODS]):
        return method.copy_unfitted()
    if not hasattr(method, "fit"):
        hint = "; a feature map is given as feature_map" if hasattr(method, "transform") else ""
        raise LflcError(f"{type(method).__name__} is not a learner, since it has no fit method{hint}")
    if not any(hasattr(method, name) for name in PREDICTING_METHODS):
        hint = "; give a feature map as feature_map to label-specific or lflc" if hasattr(method, "transform") else ""
        raise LflcError(f"{type(method).__name__} has no predict, predict_proba or decision_function{hint}")
    adapter = class_at(ADAPTERS["outside"])().set_params(estimator=unfitted_copy(method))
    # A subclass of one of ours scales for itself.
    return adapter.set_params(scale="none") if isinstance(method, Learner) else adapter


def _instance(found: Any) -> Any:
    """An object as it is, or what a class or a function makes without arguments."""
    if not (inspect.isclass(found) or inspect.isfunction(found)):
        return found
    try:
        return found()
    except Exception as error:
        raise LflcError(f"{found.__name__}() failed with {user_code.explain(error)}") from error


def _imported(name: str, value: Any) -> Any:
    """Other parameters than these two keep a text such as ``a:b``, unless it names a Python file."""
    if not isinstance(value, str) or not user_code.is_reference(value):
        return value
    if name in ("base", "feature_map") or ".py:" in value:
        found = user_code.find(value)
        return unfitted_copy(_instance(found)) if name in ("base", "feature_map") or inspect.isclass(found) else found
    return value
