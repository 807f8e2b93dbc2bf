"""Values from a tree of JSON. Each record is checked as it is built."""

import math
import pickle
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from lflc_weka import user_code
from lflc_weka.errors import LflcError, argument_error
from lflc_weka.numerics.parameterised import Parameterised
from lflc_weka.persistence.pickled_estimators import add_new_parameters
from lflc_weka.state import KINDS, InvalidState, Kind, expect

_ELEMENT_TYPES = {"|b1", "<f4", "<f8", *(np.dtype(f"{sign}{size}").str for sign in "iu" for size in (1, 2, 4, 8))}


class TreeReader:
    """``declare`` is told of a kind that is not known yet, and may import the module that declares it."""

    def __init__(self, archive: zipfile.ZipFile, trust: bool, declare: Callable[[str], None]) -> None:
        self.archive = archive
        self.trust = trust
        self.declare = declare
        self.arrays = bytearray(archive.read("arrays.bin"))
        self.unread_bytes = len(self.arrays)

    def read(self, node: Any) -> Any:
        match node:
            case list():
                return [self.read(item) for item in node]
            case {"tuple": list(items)}:
                return tuple(self.read(item) for item in items)
            case {"float": str(text)}:
                return float(text)
            case {"array": int(offset), "dtype": str(dtype), "shape": list(shape)}:
                return self._array(offset, dtype, shape)
            case {"csr": [values, indices, starts], "shape": [int(rows), int(columns)]}:
                return _csr(self.read(values), self.read(indices), self.read(starts), rows, columns)
            case {"kind": str(kind), "fields": dict(fields)}:
                return self.record(kind, self.read_fields(fields))
            case {"unfitted": str(kind), "parameters": dict(parameters)}:
                return self.unfitted(kind, self.read_fields(parameters))
            case {"foreign": int(number)}:
                return self._foreign(number)
            case dict():
                raise InvalidState(f"an entry has the unknown form {list(node)}")
        return node

    def read_fields(self, fields: dict[str, Any]) -> dict[str, Any]:
        return {name: self.read(field) for name, field in fields.items()}

    def kind(self, name: str) -> Kind:
        self.declare(name)
        expect(name in KINDS, f"{name!r} is no kind of record")
        return KINDS[name]

    def record(self, kind: str, fields: dict[str, Any]) -> Any:
        return self.kind(kind).build(fields)

    def unfitted(self, kind: str, parameters: dict[str, Any]) -> Any:
        cls = self.kind(kind).cls
        expect(issubclass(cls, Parameterised), f"a {kind} takes no parameters")
        return cls(**parameters)

    def unpickle(self, content: bytes) -> Any:
        return pickle.loads(content)

    def _array(self, offset: int, dtype: str, shape: list[Any]) -> Any:
        expect(dtype in _ELEMENT_TYPES, "an array holds numbers")
        expect(
            all(type(length) is int and 0 <= length < 2**31 for length in shape), "an array's shape is whole numbers"
        )
        size = math.prod(shape) * np.dtype(dtype).itemsize
        # Arrays do not share bytes, so a small file cannot stand for a large model.
        self.unread_bytes -= size
        expect(offset % 8 == 0 and 0 <= offset <= len(self.arrays) - size, "an array lies within the file")
        expect(self.unread_bytes >= 0, "the arrays are no larger than the file")
        return np.frombuffer(self.arrays, dtype, math.prod(shape), offset).reshape(shape)

    def _foreign(self, number: int) -> Any:
        if not self.trust:
            raise argument_error(
                "holds a Weka, scikit-learn or custom object, and loading such an object can run code. "
                "If you trust the file's source, give `trust=True`"
            )
        content = self.archive.read(f"foreign/{number}.pickle")
        user_code.search_also(Path.cwd())
        try:
            for name in self.archive.namelist():
                if name.startswith("sources/"):
                    user_code.install(self.archive.read(name), name)
            value = self.unpickle(content)
        except (ImportError, AttributeError) as error:
            raise LflcError(f"needs code that cannot be imported here: {error}") from error
        add_new_parameters(value)
        return value


def _csr(values: Any, columns: Any, starts: Any, row_count: int, column_count: int) -> sparse.csr_matrix:
    """SciPy allocates by the shape, so that is checked against the arrays first."""
    parts = (values, columns, starts)
    expect(all(isinstance(part, np.ndarray) and part.ndim == 1 for part in parts), "a sparse matrix is three lists")
    expect(columns.dtype.kind == "i" and starts.dtype.kind == "i", "a sparse matrix has whole numbers as indices")
    expect(len(starts) == row_count + 1 and 0 <= column_count < 2**31, "a sparse matrix has a start for each row")
    expect(len(values) == len(columns) == starts[-1], "a sparse matrix has a column for each value")
    matrix = sparse.csr_matrix(parts, shape=(row_count, column_count))
    matrix.check_format()
    expect((np.diff(starts) >= 0).all(), "a sparse matrix has its rows in order")
    return matrix
