"""The trained lflc-plus: kernel regressions, each label's trees, and the stack that weighs them."""

from dataclasses import dataclass

import numpy as np

from lflc_weka.learners.plus.kernel_ridge import KernelRidge
from lflc_weka.learners.plus.stacking import Parts, Stack
from lflc_weka.learners.plus.trees import LabelTrees
from lflc_weka.numerics.matrices import Array, Matrix
from lflc_weka.numerics.threads import blocks, thread_map
from lflc_weka.prediction import Prediction
from lflc_weka.state import expect, floats, optional, record, stored

BLOCK_ROWS = 128


@stored(
    "plus-model",
    fixed=floats(None, infinite=True),
    ridge=optional(record(KernelRidge)),
    trees=optional(record(LabelTrees)),
    stack=optional(record(Stack)),
)
@dataclass(frozen=True)
class PlusModel:
    """``fixed`` has the log-odds of the labels that are not learned, and 0 for those that the other parts score."""

    fixed: Array
    ridge: KernelRidge | None = None
    trees: LabelTrees | None = None
    stack: Stack | None = None

    def check(self, features: int, labels: int) -> None:
        expect(len(self.fixed) == labels, "every label is scored")
        learned = int(np.count_nonzero(self.fixed == 0))
        if self.ridge is None or self.stack is None:
            expect(not learned, "a label that is learned has its regressions and a stack")
            return
        expect(learned, "a stack has a label to score")
        self.ridge.check(features, learned)
        self.stack.check(len(self.ridge.mixtures), self.trees is not None, learned)
        if self.trees is not None:
            self.trees.check(features, learned)

    def predict(self, X: Matrix, n_jobs: int | None) -> Prediction:
        log_odds = np.tile(self.fixed, (X.shape[0], 1))
        is_learned = self.fixed == 0
        row_blocks = blocks(X.shape[0], BLOCK_ROWS)

        def fill(rows: slice) -> None:
            log_odds[rows, is_learned] = self._learned_log_odds(X if len(row_blocks) == 1 else X[rows])

        thread_map(fill, row_blocks, n_jobs)
        return Prediction.from_log_odds(log_odds)

    def _learned_log_odds(self, X: Matrix) -> Array:
        if self.ridge is None or self.stack is None:
            return np.empty((X.shape[0], 0))
        tree_sums = None if self.trees is None else self.trees.predict(X)
        return self.stack.log_odds(Parts(self.ridge.predict(X), tree_sums))

    def own_columns(self, label: int) -> tuple[Array, Array]:
        """The encoded columns that the label's trees rely on most, the best first, and their shares of the gain.

        Both are empty for a label that has no trees.
        """
        if self.trees is None or self.fixed[label] != 0:
            return np.empty(0, np.int64), np.empty(0)
        return self.trees.own_columns(int(np.count_nonzero(self.fixed[:label] == 0)))
