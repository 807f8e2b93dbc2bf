"""What the compiled loops share: their options, and one matrix type for dense and sparse rows."""

from typing import NamedTuple

import numba
import numpy as np
from scipy import sparse

from lflc_weka.numerics.matrices import Array, Matrix

# Reassociation lets sums use vector instructions; infinities and NaN keep their meaning.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}

compiled = numba.njit(cache=True, no_cfunc_wrapper=True, **_OPTIONS)
"""For a function that Python calls."""

subroutine = numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)
"""For a function that only compiled code calls."""


class Rows(NamedTuple):
    """Either ``dense`` or the CSR arrays are filled. One type for both means that each loop compiles once."""

    is_sparse: bool
    width: int
    dense: Array
    values: Array
    columns: Array
    starts: Array


def as_rows(X: Matrix, dtype: type) -> Rows:
    if sparse.issparse(X):
        columns, starts = X.indices.astype(np.int32, copy=False), X.indptr.astype(np.int32, copy=False)
        values: Array = X.data.astype(dtype, copy=False)
        return Rows(True, X.shape[1], np.empty((0, 0), dtype), values, columns.view(np.uint32), starts.view(np.uint32))
    nothing = np.empty(0, np.uint32)
    return Rows(False, X.shape[1], np.ascontiguousarray(X, dtype), np.empty(0, dtype), nothing, nothing)
