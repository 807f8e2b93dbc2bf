"""Let Weka's SMO finish a linear SVM from given multipliers."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from lflc_weka.bridge import jvm, rows
from lflc_weka.bridge.deputy import delegate
from lflc_weka.bridge.jvm import java_class, java_errors
from lflc_weka.numerics.matrices import Array, Matrix


class Finished(NamedTuple):
    """Weka's model, and the steps that SMO took from the given multipliers."""

    weights: Array
    bias: float
    steps: int


def finish(Z: Matrix, y: Array, alpha: Array, C: float, max_steps: int) -> Finished | None:
    """``alpha`` must be feasible. Returns None if Weka has not met its stopping rule within ``max_steps``."""
    if jvm.is_inherited():
        return delegate(finish, Z, y, alpha, C, max_steps)
    width = Z.shape[1]
    value_counts = np.zeros(width + 1, np.int32)
    value_counts[-1] = 2
    # A shift changes only the bias, and spares Weka's sums the large part that all distances share.
    origin = np.zeros(width) if sparse.issparse(Z) else Z[0]
    with java_errors("training SMO"), rows.shared(Z, y, alpha, origin=origin, reply=width + 1) as memory:
        header = rows.header(value_counts.tobytes())
        steps = java_class("lflc.bridge.WarmSMO").finish(header, memory.buffer, float(C), max_steps)
        weights = memory.doubles[:width].copy()
        bias = memory.doubles[width]
    if steps < 0:
        return None
    return Finished(weights, float(bias - weights @ origin), int(steps))
