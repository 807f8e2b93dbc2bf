"""Hand rows to Java in bulk, through memory that both sides see.

The memory holds doubles: the row count, 1 if sparse, each row's class; if sparse, each row's length and all column
indices; the values, row by row; then whatever the caller adds.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from lflc_weka.bridge.jvm import java_class
from lflc_weka.errors import argument_error
from lflc_weka.numerics.matrices import Array, Matrix

MAX_DOUBLES = 2**28 - 1
KEPT_HEADERS = 256


class SharedMemory(NamedTuple):
    """The same bytes as Java and Python see them."""

    buffer: Any
    doubles: Array


_spare: list[SharedMemory] = []


@lru_cache(maxsize=KEPT_HEADERS)
def header(value_counts: bytes) -> Any:
    """Weka's attributes, from an int32 array with each one's number of nominal values and the class last."""
    return java_class("lflc.bridge.Rows").header(np.frombuffer(value_counts, np.int32))


@contextmanager
def shared(
    X: Matrix, classes: Array, *extra: Array, origin: Array | float = 0.0, reply: int = 0
) -> Iterator[SharedMemory]:
    """Write rows to shared memory that also has room for ``reply`` doubles. Dense rows are measured from ``origin``."""
    head = [np.array([X.shape[0], sparse.issparse(X)]), classes]
    if sparse.issparse(X):
        head += [np.diff(X.indptr), X.indices]
    start = sum(map(len, head))
    end = start + X.size  # the stored values, if X is sparse
    size = end + sum(map(len, extra))
    needed = max(size, reply)
    if needed > MAX_DOUBLES:
        raise argument_error(
            f"A label has {X.shape[0]:,} rows of {X.shape[1]:,} features, more than the 2 GB that Java takes at once. "
            "Use `base=native`, or fewer centres, as in max_centres=200."
        )
    memory = _memory_for(needed)
    np.concatenate(head, out=memory.doubles[:start])
    if sparse.issparse(X):
        memory.doubles[start:end] = X.data
    else:
        np.subtract(X, origin, out=memory.doubles[start:end].reshape(X.shape))
    if extra:
        np.concatenate(extra, out=memory.doubles[end:size])
    yield memory
    _spare.append(memory)


def _memory_for(doubles: int) -> SharedMemory:
    """Java frees such memory only when it collects garbage, so it is reused, and made with room to spare."""
    with suppress(IndexError):
        memory = _spare.pop()
        if len(memory.doubles) >= doubles:
            return memory
    buffer = java_class("java.nio.ByteBuffer").allocateDirect(8 * min(doubles * 3 // 2, MAX_DOUBLES))
    return SharedMemory(buffer, np.frombuffer(memoryview(buffer), np.float64))
