"""What a measure is computed from: the true labels beside a prediction, read a block at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from lflc_weka.numerics.matrices import Array, Matrix, to_dense
from lflc_weka.numerics.threads import blocks

BLOCK_CELLS = 2**16


class RowBlock(NamedTuple):
    """Some rows of the answers. ``rows`` indexes the prediction, and an unknown cell is not ``relevant``."""

    rows: slice | Array
    relevant: Array
    known: Array


@dataclass(frozen=True)
class Answers:
    """The true labels and a prediction, each of shape (n, q). A part that no chosen measure needs may be None.

    ``truth`` is dense or CSR, with 1 for a relevant label and NaN for an unknown one. ``weights`` says how many
    times each row counts.
    """

    truth: Matrix
    scores: Any
    probabilities: Any
    labels: Any
    convention: str = "paper"
    weights: Array | None = None
    statistics: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def label_count(self) -> int:
        return int(self.truth.shape[1])

    def counted_rows(self) -> slice | Array:
        """An index that repeats each row by its weight."""
        if self.weights is None:
            return slice(None)
        return np.repeat(np.arange(len(self.weights)), self.weights)

    def row_blocks(self) -> Iterator[RowBlock]:
        """All rows in order, so few at a time that what a measure makes of them stays small."""
        counted = self.counted_rows()
        row_count = self.truth.shape[0] if isinstance(counted, slice) else len(counted)
        for block in blocks(row_count, BLOCK_CELLS // self.label_count):
            rows = block if isinstance(counted, slice) else counted[block]
            truth = to_dense(self.truth[rows])
            yield RowBlock(rows, truth == 1, ~np.isnan(truth))

    def label_columns(self) -> Iterator[tuple[Array, Array]]:
        """For each label, whether it is relevant and its score, in the rows where it is known."""
        counted = self.counted_rows()
        by_column = self.truth.tocsc() if sparse.issparse(self.truth) else self.truth
        for block in blocks(self.label_count, BLOCK_CELLS // self.truth.shape[0]):
            truths = to_dense(by_column[:, block]).T
            for truth, scores in zip(truths, self.scores[:, block].T):
                counted_truth = truth[counted]
                known = ~np.isnan(counted_truth)
                yield counted_truth[known] == 1, scores[counted][known]


def shared[Statistic](compute: Callable[[Answers], Statistic]) -> Callable[[Answers], Statistic]:
    """Compute a statistic once for all the measures that use it."""

    @wraps(compute)
    def remembered(answers: Answers) -> Statistic:
        if compute not in answers.statistics:
            answers.statistics[compute] = compute(answers)
        return answers.statistics[compute]

    return remembered


def mean(values: Array) -> float:
    """A mean of nothing is undefined, never 0."""
    return float(values.mean()) if len(values) else np.nan
