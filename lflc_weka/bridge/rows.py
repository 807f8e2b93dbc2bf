"""Hand rows to Java in bulk, through memory that both sides see.

The memory holds doubles: the row count, 1 if sparse, each row's class; if sparse, each row's length and all column
indices; the values, row by row; then whatever the caller adds.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import sparse

from lflc_weka.bridge.jvm import java_class
from lflc_weka.errors import LflcError
from lflc_weka.numerics.matrices import Array, Matrix

MAX_DOUBLES = 2**28 - 1

_spare: list[tuple[Any, Array]] = []


@lru_cache(maxsize=256)
def header(value_counts: bytes) -> Any:
    """Weka's attributes, from an int32 array with each one's number of nominal values and the class last."""
    return java_class("lflc.bridge.Rows").header(np.frombuffer(value_counts, np.int32))


@contextmanager
def shared(X: Matrix, classes: Array, *extra: Array, reply: int = 0) -> Iterator[tuple[Any, Array]]:
    """Write rows to shared memory that also has room for ``reply`` doubles. Gives both sides' views."""
    body = (np.diff(X.indptr), X.indices, X.data) if sparse.issparse(X) else (X.ravel(),)
    parts = (np.array([X.shape[0], sparse.issparse(X)]), classes, *body, *extra)
    size = sum(map(len, parts))
    needed = max(size, reply)
    if needed > MAX_DOUBLES:
        raise LflcError(
            f"A label has {X.shape[0]:,} rows of {X.shape[1]:,} features, more than the 2 GB that Java takes at once. "
            "Use --base native, or fewer centres with -p max_centres=N."
        )
    try:
        buffer, memory = _spare.pop()
    except IndexError:
        buffer, memory = None, np.empty(0)
    if len(memory) < needed:
        buffer = java_class("java.nio.ByteBuffer").allocateDirect(8 * min(needed * 3 // 2, MAX_DOUBLES))
        memory = np.frombuffer(memoryview(buffer), np.float64)
    np.concatenate(parts, out=memory[:size])
    yield buffer, memory
    _spare.append((buffer, memory))
