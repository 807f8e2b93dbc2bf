"""The memory that fitting lflc-plus takes. Its parts are fitted one after another, so the peak is that of the largest.

The factors count the arrays of 4 bytes a cell that are alive at once.
"""

from scipy import sparse

from lflc_weka.learners.core.training import Training
from lflc_weka.learners.plus.least_squares import CHUNK_ROWS
from lflc_weka.learners.plus.plan import Plan
from lflc_weka.learners.plus.stacking import SHARED_CELLS
from lflc_weka.learners.plus.triangle import PANEL_ROWS
from lflc_weka.numerics.matrices import Matrix, byte_size

TREE_BYTES = 67
COLUMN_BYTES = 700
"""A column's arrays as Python objects, while it is binned."""
LIBRARY_BYTES = 96 * 2**20
"""SciPy's optimisers, the buffers of BLAS, and on a first run the compiler."""
ALLOWANCE = 1.15
"""For memory that is freed but not yet given back."""


def peak_bytes(training: Training, plan: Plan, regressions: int, has_trees: bool, threads: int) -> float:
    X = training.X
    held_out_values = 4 * plan.held_out_rows * plan.labels
    merged = training.Y.size * (3 if training.known is None else 6) + byte_size(X) * (plan.rows < X.shape[0])
    trees = has_trees * (TREE_BYTES * plan.schedule.tree_count * plan.labels + held_out_values)
    centres = 6 * byte_size(X) * plan.centres / X.shape[0] + 50 * X.shape[1]
    ridge = centres + regressions * (4 * plan.centres * plan.labels + held_out_values)
    phases = (
        has_trees * _growing_trees(X, plan, threads) + 2 * trees,
        trees + ridge + _solving(X, plan, regressions, threads),
        trees + ridge + 3 * held_out_values + _stacking(plan, regressions, threads),
    )
    return LIBRARY_BYTES + ALLOWANCE * (merged + max(phases))


def _growing_trees(X: Matrix, plan: Plan, threads: int) -> float:
    binning = 36 * X.nnz if sparse.issparse(X) else 24 * X.size
    return binning + COLUMN_BYTES * X.shape[1] + 150 * plan.rows * min(threads, plan.labels)


def _solving(X: Matrix, plan: Plan, regressions: int, threads: int) -> float:
    triangle = 2 * plan.centres * (plan.centres + PANEL_ROWS)
    right_sides = 4 * plan.centres * plan.labels
    kernel_blocks = 24 * PANEL_ROWS * plan.centres * threads
    if plan.centres == plan.rows:
        return min(threads, regressions) * (triangle + 2 * right_sides) + kernel_blocks
    chunk = min(CHUNK_ROWS, plan.rows) * (12 * plan.centres + 12 * plan.labels)
    standardising = 0 if sparse.issparse(X) else byte_size(X)
    held_out_values = 4 * plan.held_out_rows * plan.labels
    return max(2 * triangle + 3 * right_sides + max(chunk, kernel_blocks) + held_out_values, standardising)


def _stacking(plan: Plan, regressions: int, threads: int) -> float:
    sampled_cells = min(plan.held_out_rows * plan.labels, max(SHARED_CELLS, 100 * plan.labels))
    shared_stages = 20 * (2 * regressions + 8) * sampled_cells
    label_stage = 16 * plan.labels**2 + (16 + 6 * threads) * min(CHUNK_ROWS, plan.held_out_rows) * plan.labels
    return max(shared_stages, label_stage)
