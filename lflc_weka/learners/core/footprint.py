"""The memory that a run needs whatever the method. Each learner adds its own in ``_memory``.

The estimate is of the whole process, and depends on the data alone, so that a remedy which fits once always fits.
"""

from lflc_weka.learners.core.training import Examples, Training
from lflc_weka.model import BLOCK_CELLS
from lflc_weka.numerics.matrices import byte_size

PYTHON_BYTES = 0.19 * 2**30
"""The interpreter, its libraries and the compiled loops."""
JAVA_BYTES = 0.17 * 2**30
"""The JVM, with the young part of its heap filled."""


def around_learning(examples: Examples, training: Training, uses_java: bool) -> float:
    """A 50/50 split holds the whole data set, its training part, and that part encoded."""
    features = 4 * byte_size(examples.X) + 2 * byte_size(training.X)
    labels = 34 * training.Y.size
    predictions = 40 * min(training.Y.size, BLOCK_CELLS)
    return PYTHON_BYTES + JAVA_BYTES * uses_java + features + labels + predictions
