"""Values as a tree of JSON, with their arrays and pickles set aside."""

import io
import math
import pickle
from typing import Any

import numpy as np
from scipy import sparse

from lflc_weka import user_code
from lflc_weka.errors import LflcError
from lflc_weka.numerics.parameterised import Parameterised
from lflc_weka.state import KINDS


class TreeWriter:
    def __init__(self) -> None:
        self.arrays = io.BytesIO()
        self.pickles: list[bytes] = []
        self.kinds = {kind.cls: kind for kind in KINDS.values()}

    def entries(self) -> dict[str, bytes | memoryview]:
        """The container's entries that the trees written so far refer to."""
        entries: dict[str, bytes | memoryview] = {"arrays.bin": self.arrays.getbuffer()}
        for number, pickled in enumerate(self.pickles):
            entries[f"foreign/{number}.pickle"] = pickled
            for module, source in user_code.sources_named_in(pickled).items():
                entries[f"sources/{module}.py"] = source
        return entries

    def write_parameter(self, value: Any) -> Any:
        """One of our feature maps stands in a learner's parameters by its own, and not by what it has learned."""
        if isinstance(value, Parameterised) and type(value) in self.kinds:
            parameters = {name: self.write(item) for name, item in value.get_params(deep=False).items()}
            return {"unfitted": self.kinds[type(value)].name, "parameters": parameters}
        return self.write(value)

    def write(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": repr(value)}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if type(value) is list:
            return [self.write(item) for item in value]
        if type(value) is tuple:
            return {"tuple": [self.write(item) for item in value]}
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            return self._array(value)
        if sparse.issparse(value):
            rows = value.tocsr()
            return {"csr": self.write([rows.data, rows.indices, rows.indptr]), "shape": list(rows.shape)}
        if type(value) in self.kinds:
            kind = self.kinds[type(value)]
            return {"kind": kind.name, "fields": {name: self.write(getattr(value, name)) for name in kind.fields}}
        return self._pickle(value)

    def _array(self, array: Any) -> dict[str, Any]:
        dtype = array.dtype.newbyteorder("<")
        self.arrays.write(bytes(-self.arrays.tell() % 8))
        offset = self.arrays.tell()
        self.arrays.write(array.astype(dtype, copy=False).tobytes())
        return {"array": offset, "dtype": dtype.str, "shape": list(array.shape)}

    def _pickle(self, value: Any) -> dict[str, Any]:
        try:
            self.pickles.append(pickle.dumps(value))
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise LflcError(f"The {type(value).__name__} cannot be saved, since it does not pickle: {error}") from error
        return {"foreign": len(self.pickles) - 1}
