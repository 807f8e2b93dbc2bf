"""A column's cells as an Arrow array, of one of few types: numbers, times, categories or texts."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lflc_weka.numerics.matrices import Array

TEXT = pa.large_string()


def array_of(values: Sequence[Any]) -> pa.Array:
    """Python values as one array: of their own type if they share a plain one, and else as texts."""
    try:
        array = pa.array(values, from_pandas=True)
        if not pa.types.is_nested(array.type):
            return array
    except pa.ArrowException, OverflowError, TypeError:
        pass
    return pa.array([_as_text(value) for value in values], TEXT)


def _as_text(value: Any) -> str | None:
    """A list becomes JSON, which is one way to write tags."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return None if value is None or str(value) in ("nan", "<NA>", "NaT") else str(value)


def simplified(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    """The same cells as numbers, times, categories or texts of the type ``TEXT``."""
    cells = in_one_piece(cells)
    kind = cells.type
    if kind == TEXT or _is_number(kind) or is_date(kind) or is_time(kind) or pa.types.is_null(kind):
        return cells
    if pa.types.is_dictionary(kind):
        return pa.DictionaryArray.from_arrays(cells.indices, as_texts(simplified(cells.dictionary)))
    if pa.types.is_string(kind):
        return cells.cast(TEXT)
    return pa.array([_as_text(value) for value in cells.to_pylist()], TEXT)


def in_one_piece(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    if not isinstance(cells, pa.ChunkedArray):
        return cells
    return cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()


def _is_number(kind: pa.DataType) -> bool:
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean)
    return any(test(kind) for test in tests)


def is_date(kind: pa.DataType) -> bool:
    return pa.types.is_timestamp(kind) or pa.types.is_date(kind)


def is_time(kind: pa.DataType) -> bool:
    return pa.types.is_duration(kind) or pa.types.is_time(kind)


def as_milliseconds(times: pa.Array) -> Array:
    microseconds = times.cast(pa.time64("us") if pa.types.is_time(times.type) else pa.duration("us"), safe=False)
    return as_floats(microseconds.cast(pa.int64())) / 1000


def as_texts(cells: pa.Array) -> pa.Array:
    if is_time(cells.type):
        cells = pa.array(as_milliseconds(cells))
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
    return cells.cast(TEXT)


def as_floats(cells: pa.Array) -> Array:
    """With NaN for null."""
    floats = in_one_piece(cells.cast(pa.float64(), safe=False))
    if floats.null_count:
        return floats.to_numpy(zero_copy_only=False)
    # Arrow's own conversion imports pandas, which takes longer than reading most files.
    return np.frombuffer(floats.buffers()[1], float, len(floats), offset=8 * floats.offset)


def any_true(flags: pa.Array) -> bool:
    return bool(pc.any(flags).as_py())
