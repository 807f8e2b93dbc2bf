"""The memory that a run needs whatever the method. Each learner adds its own in ``_memory``.

The estimate is of the whole process, and depends on the data alone, so that a remedy which fits once always fits.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from lflc_weka.bridge.rows import KEPT_HEADERS
from lflc_weka.data.limits import COPIES_WHILE_READING, MAX_DENSE_LABEL_CELLS
from lflc_weka.learners.core.training import Examples, Training
from lflc_weka.model import BLOCK_CELLS
from lflc_weka.numerics.matrices import Array, byte_size
from lflc_weka.numerics.memory import PYTHON_BYTES

JAVA_BYTES = 0.17 * 2**30
"""The JVM, with the young part of its heap filled."""
JAVA_GARBAGE_BYTES = 2**28
"""Large rows outlive a collection, and pile up in the part of Java's heap that is seldom collected."""
JAVA_ATTRIBUTE_BYTES = 300
"""What a long run was measured to take for each attribute of a kept header."""

_all_rows = ContextVar("all_rows", default=0)


@contextmanager
def part_of(all_rows: int) -> Iterator[None]:
    """Say that what is trained meanwhile is a part of so many rows, and that the others will be predicted."""
    before = _all_rows.set(all_rows)
    try:
        yield
    finally:
        _all_rows.reset(before)


def peak_bytes(examples: Examples, training: Training, learning: float, uses_java: bool) -> float:
    """With ``learning`` bytes for the method. The data is held whole, in its parts, and encoded."""
    rows, labels = training.Y.shape
    all_rows = max(_all_rows.get(), rows)
    test_rows = all_rows - rows
    features = byte_size(examples.X) * all_rows / rows
    labels_of_row = 8 * labels if all_rows * labels <= MAX_DENSE_LABEL_CELLS else 0
    reading = COPIES_WHILE_READING * features + 2 * labels_of_row * all_rows

    held_features = 2 * features + 2 * byte_size(training.X)
    held_labels = labels_of_row * (all_rows + max(rows, test_rows)) + 2 * training.Y.size
    predicting = 9 * test_rows * labels + 40 * min(test_rows * labels, BLOCK_CELLS)
    working = held_features + held_labels + learning + predicting
    return PYTHON_BYTES + JAVA_BYTES * uses_java + max(reading, working)


def in_java(handed_over: float) -> float:
    """For rows of so many bytes: shared memory with room to spare, and a heap that grows by more than it needs."""
    shared = 1.5 * handed_over
    heap = max(2 * handed_over, min(6 * handed_over, JAVA_GARBAGE_BYTES))
    return shared + heap


def java_headers(widths: Array) -> float:
    """Java keeps a header for each number of columns, and in a chain each label has its own."""
    kept_widths = np.unique(widths)[-KEPT_HEADERS:]
    return float(JAVA_ATTRIBUTE_BYTES * kept_widths.sum())
