"""What the copies of a training row say of a new row that equals it.

The other parts are weighed on held-out values, from which all of a row's copies are kept out. So they are weighed for
rows that were never seen. But where the columns are a few categories, most new rows were seen many times, and the
labels of those copies are the best evidence there is.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from lflc_weka.learners.plus.logistic import sigmoid
from lflc_weka.learners.plus.merged import MergedRows
from lflc_weka.learners.plus.stacking import SHARED_CELLS, Parts, Stack
from lflc_weka.numerics.matrices import Array, Matrix, to_dense
from lflc_weka.numerics.twins import row_keys
from lflc_weka.state import NUMBER, expect, integers, matrix, stored

STRENGTHS = 2.0 ** np.arange(-2, 13)
REPEATED_SHARE = 1 / 3
"""Where fewer rows have a copy, the others show the stack what the columns tell. The regressions, which have learned
from the copies, then count them already."""


@stored(
    "recall",
    rows=matrix("rows", None),
    copies=integers("rows"),
    positives=matrix("rows", "labels"),
    unknown=matrix("rows", "labels"),
    strength=NUMBER,
)
@dataclass(frozen=True)
class Recall:
    """Rows that occurred more than once, and for each label in how many copies it was true, and unknown.

    The stack's probability is the mean of a beta prior, which weighs as much as ``strength`` copies.
    """

    rows: Matrix
    copies: Array
    positives: Matrix
    unknown: Matrix
    strength: float

    def check(self, features: int, labels: int) -> None:
        expect(len(self.copies) and self.rows.shape[1] == features, "the repeated rows must have the model's columns")
        expect(self.positives.shape[1] == labels, "the repeated rows must have the model's labels")
        expect(self.strength > 0, "the stack must count beside the repeated rows")
        most_counted = to_dense((self.positives + self.unknown).max(axis=1)).ravel()
        are_counts = self.positives.min() >= 0 and self.unknown.min() >= 0 and (most_counted <= self.copies).all()
        expect(are_counts, "a repeated row's labels must be counted among its copies")

    @cached_property
    def _place_of_key(self) -> dict[int, int]:
        return {key: place for place, key in enumerate(row_keys(self.rows).tolist())}

    def update(self, X: Matrix, log_odds: Array) -> None:
        """Turn the log-odds of the rows that were seen into those of the posterior."""
        places = np.array([self._place_of_key.get(key, -1) for key in row_keys(X).tolist()])
        is_seen = places >= 0
        if not is_seen.any():
            return
        places = places[is_seen]
        positives = to_dense(self.positives[places])
        negatives = self.copies[places, None] - positives - to_dense(self.unknown[places])
        in_favour = positives + self.strength * sigmoid(log_odds[is_seen])
        against = negatives + self.strength * sigmoid(-log_odds[is_seen])
        log_odds[is_seen] = np.log(in_favour / against)


def fit_recall(merged: MergedRows, held_out: Array, parts: Parts, stack: Stack) -> Recall | None:
    """Keep the most repeated rows, and no more than are held out. None if few rows are repeated."""
    is_repeated = merged.copies > 1
    sample = np.flatnonzero(is_repeated[held_out])[: max(SHARED_CELLS // merged.label_count, 100)]
    if not len(sample) or merged.copies[is_repeated].sum() < REPEATED_SHARE * merged.copies.sum():
        return None
    strength = _best_strength(merged, held_out[sample], stack.log_odds(parts.take(sample)))
    kept = np.argsort(-merged.copies, kind="stable")[: len(held_out)]
    kept = kept[is_repeated[kept]]
    copies = merged.copies[kept]
    unknown = copies.astype(merged.known.dtype)[:, None] - merged.known[kept]
    positives = sparse.csr_matrix(merged.positives[kept], dtype=np.int32)
    return Recall(merged.X[kept], copies, positives, sparse.csr_matrix(unknown, dtype=np.int32), strength)


def _best_strength(merged: MergedRows, rows: Array, log_odds: Array) -> float:
    """The strength with which each copy's labels are foretold best from the other copies."""
    positives = merged.positives[rows].astype(np.float32)
    known = merged.known[rows].astype(np.float32)
    sides = [(positives, sigmoid(log_odds)), (known - positives, sigmoid(-log_odds))]
    likelihoods = np.zeros(len(STRENGTHS))
    for counts, probabilities in sides:
        occurs = counts > 0
        alike = counts[occurs]
        others = known[occurs] - 1
        foretold = probabilities[occurs]
        for place, strength in enumerate(STRENGTHS):
            likelihoods[place] += alike @ np.log((alike - 1 + strength * foretold) / (others + strength))
    return float(STRENGTHS[likelihoods.argmax()])
