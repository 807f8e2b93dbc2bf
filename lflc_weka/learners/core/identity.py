"""Parameters as plain data, by which a stored result is known to be current."""

import hashlib
import pickle
from types import FunctionType
from typing import Any

import numpy as np

from lflc_weka import user_code


def as_data(value: Any) -> Any:
    """JSON that differs whenever the value does. Code stands as its name and a digest of its source."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float):
        return int(value) if value.is_integer() else value if np.isfinite(value) else repr(value)
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, list | tuple):
        return [as_data(item) for item in value]
    if isinstance(value, dict):
        return {str(key): as_data(item) for key, item in value.items()}
    if isinstance(value, type | FunctionType):
        return {"code": user_code.name_of(value), "source": user_code.fingerprint(value)}
    if hasattr(value, "get_params"):
        parameters = {name: item for name, item in value.get_params(deep=False).items() if name != "n_jobs"}
        return as_data(type(value)) | {"parameters": as_data(parameters)}
    return as_data(type(value)) | {"state": hashlib.sha256(pickle.dumps(value)).hexdigest()[:16]}
