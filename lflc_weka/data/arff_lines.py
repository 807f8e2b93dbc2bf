"""A matrix as lines of ARFF. Arrow finds the shortest text that reads back exactly, far quicker than ``repr``."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from lflc_weka.data import limits
from lflc_weka.numerics.matrices import Array, Matrix
from lflc_weka.numerics.threads import blocks


def matrix_lines(table: Matrix) -> Iterator[str]:
    """Each row, with its line end. Sparse rows stay sparse."""
    rows, width = table.shape
    lines_of = _sparse_lines if sparse.issparse(table) else _dense_lines
    row_cells = table.nnz // max(rows, 1) if sparse.issparse(table) else width
    for block in blocks(rows, limits.block_rows(row_cells)):
        yield from lines_of(table[block])


def _dense_lines(block: Array) -> Iterator[str]:
    starts = np.arange(len(block) + 1) * block.shape[1]
    return (row + "\n" for row in _joined(_number_texts(block.ravel()), starts))


def _sparse_lines(block: sparse.csr_matrix) -> Iterator[str]:
    block = block.sorted_indices()
    cells = pc.binary_join_element_wise(_number_texts(block.indices), _number_texts(block.data), " ")
    return ("{" + row + "}\n" for row in _joined(cells, block.indptr))


def _number_texts(values: Array) -> pa.Array:
    # Adding 0 turns -0 into 0, which may name a nominal value.
    numbers = pa.array(values.astype(float) + 0.0, from_pandas=True)
    return numbers.cast(pa.string()).fill_null("?")


def _joined(cells: pa.Array, starts: Array) -> list[str]:
    """Each row's cells with commas between them."""
    return pc.binary_join(pa.ListArray.from_arrays(starts, cells), ",").to_pylist()
