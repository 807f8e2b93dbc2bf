"""Bring a scikit-learn object that an earlier scikit-learn pickled up to the installed one's parameters."""

import inspect
from typing import Any


def add_new_parameters(value: Any) -> None:
    """Give each parameter that the object lacks its default, or it could not be shown, cloned or fitted again."""
    if isinstance(value, list | tuple):
        for item in value:
            add_new_parameters(item)
        return
    if not type(value).__module__.startswith("sklearn.") or not hasattr(value, "get_params"):
        return
    for name, parameter in inspect.signature(type(value)).parameters.items():
        if not hasattr(value, name) and parameter.default is not parameter.empty:
            setattr(value, name, parameter.default)
    for part in vars(value).values():
        add_new_parameters(part)
