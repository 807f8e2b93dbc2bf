"""Let Weka's SMO finish a linear SVM from given multipliers."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from lflc_weka.bridge import rows
from lflc_weka.bridge.jvm import java_class, java_errors
from lflc_weka.numerics.matrices import Array, Matrix


class Finished(NamedTuple):
    weights: Array
    bias: float
    steps: int


def finish(Z: Matrix, y: Array, alpha: Array, C: float, max_steps: int) -> Finished | None:
    """``alpha`` must be feasible. Returns None if Weka has not met its stopping rule within ``max_steps``."""
    width = Z.shape[1]
    value_counts = np.zeros(width + 1, np.int32)
    value_counts[-1] = 2
    # A shift changes only the bias, and spares Weka's sums the large part that all distances share.
    origin = np.zeros(width) if sparse.issparse(Z) else Z[0]
    shifted = Z if sparse.issparse(Z) else Z - origin
    with java_errors("training SMO"), rows.shared(shifted, y, alpha, reply=width + 1) as (buffer, memory):
        steps = java_class("lflc.bridge.WarmSMO").finish(
            rows.header(value_counts.tobytes()), buffer, float(C), max_steps
        )
        weights, bias = memory[:width].copy(), memory[width]
    return None if steps < 0 else Finished(weights, float(bias - weights @ origin), int(steps))
