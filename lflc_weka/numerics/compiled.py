"""What the compiled loops share: their options, and one matrix type for dense and sparse rows."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np
from scipy import sparse

from lflc_weka.numerics.code_cache import CodeCache
from lflc_weka.numerics.matrices import Array, Matrix

# Reassociation lets sums use vector instructions; infinities and NaN keep their meaning.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}, "no_cfunc_wrapper": True}


def compiled(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, on first use, and keep its machine code for later runs."""
    return _cached(numba.njit(**_OPTIONS)(function))


def in_place(function: Callable[..., Any]) -> Any:
    """As `compiled`, for a function that allocates no array and returns none.

    Without reference counts, a view in its inner loop costs nothing.
    """
    return _cached(numba.njit(_nrt=False, **_OPTIONS)(function))


def _cached(dispatcher: Any) -> Any:
    dispatcher._cache = CodeCache(dispatcher)
    return dispatcher


def subroutine(function: Callable[..., Any]) -> Any:
    """Compile a function that only compiled code calls. Its code is kept as part of its callers'."""
    return numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)


def inlined(function: Callable[..., Any]) -> Any:
    """As `subroutine`, for a long function with one caller. Apart, it would be optimised twice, which is slow."""
    return numba.njit(inline="always", no_cpython_wrapper=True, **_OPTIONS)(function)


class Rows(NamedTuple):
    """Either ``dense`` or the CSR arrays are filled. One type for both means that each loop compiles once."""

    is_sparse: bool
    width: int
    dense: Array
    values: Array
    columns: Array
    starts: Array


def as_rows(X: Matrix, dtype: type) -> Rows:
    """View a dense or CSR matrix as compiled loops take it, copying only what has another type."""
    width = X.shape[1]
    if not sparse.issparse(X):
        no_indices = np.empty(0, np.uint32)
        return Rows(False, width, np.ascontiguousarray(X, dtype), np.empty(0, dtype), no_indices, no_indices)
    values = X.data.astype(dtype, copy=False)
    # Unsigned indices spare each access the test for a negative index.
    columns = X.indices.astype(np.int32, copy=False).view(np.uint32)
    starts = X.indptr.astype(np.int32, copy=False).view(np.uint32)
    return Rows(True, width, np.empty((0, 0), dtype), values, columns, starts)
