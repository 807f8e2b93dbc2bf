"""Read a pandas or Polars frame as a table."""

from pathlib import Path
from typing import Any

import narwhals
import numpy as np
import pyarrow as pa

from lflc_weka.data.cells import array_of
from lflc_weka.data.choices import Choices
from lflc_weka.data.names import check_names
from lflc_weka.data.sheet import Batch, Sheet, sheet_table
from lflc_weka.data.table import Table
from lflc_weka.errors import LflcError

FRAME_PATH = Path("the frame")


def frame_table(frame: Any, choices: Choices, path: Path = FRAME_PATH) -> Table:
    if hasattr(frame, "iloc"):
        names = [str(name) for name in frame.columns]
        check_names(path, names, [None] * len(names))  # Only pandas allows a name twice.
    try:
        wrapped = narwhals.from_native(frame, eager_only=True)
    except TypeError:
        raise LflcError(f"Expected a path, a list of paths or a data frame, not {type(frame).__name__}") from None
    columns = [_cells(series) for series in wrapped.iter_columns()]
    batch = Batch(columns, np.arange(1, len(wrapped) + 1))
    return sheet_table(Sheet(path, [str(name) for name in wrapped.columns], [batch]), choices)


def column_table(name: str, values: list[Any], choices: Choices, path: Path) -> Table:
    """The table of one column of Python values."""
    batch = Batch([array_of(values)], np.arange(1, len(values) + 1))
    return sheet_table(Sheet(path, [name], [batch]), choices)


def _cells(series: Any) -> pa.Array:
    if series.dtype in (narwhals.Object, narwhals.Unknown):
        return array_of(series.to_list())
    try:
        return series.to_arrow()
    except pa.ArrowException, TypeError, OverflowError:
        # A pandas column of objects may mix types.
        return array_of(series.to_list())
