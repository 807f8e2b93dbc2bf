"""Parameters as plain data that reads well in a table, and is the same in every process."""

import inspect
from typing import Any

import numpy as np


def shown_value(value: Any) -> Any:
    """Numbers, texts and lists stay. An object becomes a text such as ``SVC(C=2)``."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, list | tuple):
        return [shown_value(item) for item in value]
    if isinstance(value, dict):
        return {str(key): shown_value(item) for key, item in value.items()}
    if hasattr(value, "__name__"):
        return value.__name__
    arguments = ",".join(f"{name}={item}" for name, item in changed_parameters(value).items())
    return f"{type(value).__name__}({arguments})"


def changed_parameters(estimator: Any) -> dict[str, Any]:
    """The constructor's arguments that are not at their defaults."""
    try:
        signature = inspect.signature(type(estimator))
    except ValueError:
        return {}
    changed = {}
    for name, parameter in signature.parameters.items():
        if hasattr(estimator, name):
            value = shown_value(getattr(estimator, name))
            # As texts, since NaN is a common default and does not equal itself.
            if repr(value) != repr(shown_value(parameter.default)):
                changed[name] = value
    return changed
