"""Parameters as plain data, by which a stored result is known to be current."""

import hashlib
import pickle
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np

from lflc_weka import user_code
from lflc_weka.errors import LflcError


def as_data(value: Any, is_ours: bool = True) -> Any:
    """JSON that differs whenever the value does. Code stands as its name and a digest of its source.

    To our own parameters 1 and 1.0 are the same. To others they may not be, as with a forest's ``max_features``.
    """
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float):
        return _float_as_data(value, is_ours)
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, list | tuple):
        return [as_data(item, is_ours) for item in value]
    if isinstance(value, set | frozenset):
        return sorted((as_data(item, is_ours) for item in value), key=repr)
    if isinstance(value, dict):
        return {str(key): as_data(item, is_ours) for key, item in value.items()}
    if isinstance(value, type | FunctionType):
        return {"code": user_code.name_of(value), "source": user_code.fingerprint(value)}
    if isinstance(value, partial):
        return as_data({"function": value.func, "arguments": value.args, "keywords": value.keywords}, False)
    if hasattr(value, "get_params"):
        parameters = {name: item for name, item in value.get_params(deep=False).items() if name != "n_jobs"}
        return as_data(type(value)) | {"parameters": as_data(parameters, user_code.is_ours(type(value)))}
    return as_data(type(value)) | {"state": _state_digest(value)}


def _float_as_data(value: float, is_ours: bool) -> Any:
    if not np.isfinite(value):
        return repr(value)
    if not value.is_integer():
        return value
    # As a text, since Python takes 1.0 and 1 for equal.
    return int(value) if is_ours else repr(value)


def _state_digest(value: Any) -> str:
    try:
        return hashlib.sha256(pickle.dumps(value)).hexdigest()[:16]
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        name = type(value).__name__
        raise LflcError(f"A {name} must pickle or have get_params, so that its results can be told apart") from error
