"""A learner's training rows: as they are given, and as they are once encoded."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from lflc_weka.data.dataset import Dataset
from lflc_weka.data.schema import Schema
from lflc_weka.errors import LflcError
from lflc_weka.numerics import memory
from lflc_weka.numerics.matrices import Array, Groups, Matrix, byte_size, to_dense
from lflc_weka.numerics.threads import blocks
from lflc_weka.numerics.twins import Texts, joined_keys, row_keys, twin_groups

BLOCK_CELLS = 2**22


@dataclass(frozen=True)
class Examples:
    """Rows before encoding. ``Y`` is boolean, and False where ``known`` is; ``known`` is None if all labels are."""

    X: Matrix
    Y: Array
    known: Array | None = None
    texts: Texts = field(default_factory=dict)
    nominal: Groups = ()
    schema: Schema | None = None
    label_names: list[str] | None = None

    @classmethod
    def of(cls, data: Dataset) -> Self:
        Y, known = read_labels(data.Y, data.X.shape[0])
        examples = cls(data.X, Y, known, data.texts, data.nominal, data.schema)
        return examples.repeated(data.row_counts())

    def take(self, rows: Array) -> Self:
        texts = {name: [column[row] for row in rows] for name, column in self.texts.items()}
        known = None if self.known is None else self.known[rows]
        return replace(self, X=self.X[rows], Y=self.Y[rows], known=known, texts=texts)

    def repeated(self, counts: Array | None) -> Self:
        """Each row as often as its whole-number weight says."""
        if counts is None:
            return self
        if not counts.any():
            raise LflcError("Every row has a weight of zero, so there is nothing to learn from")
        needed = (byte_size(self.X) + self.Y.size) / len(counts) * counts.sum(dtype=float)
        memory.require(needed, "Repeating the rows by their weights", "Use smaller weights.")
        return self.take(np.repeat(np.arange(len(counts)), counts))

    def without_uniform_repeats(self) -> Self:
        """A file that holds every row twice says no more than one that holds it once.

        Equal rows that are common values, as in a balanced design, are evidence, and stay.
        """
        keys = row_keys(self.X, self.texts)
        for labels in (self.Y, self.known):
            if labels is not None:
                keys = joined_keys(keys, row_keys(np.packbits(labels, axis=1)))
        _, kind, counts = np.unique(keys, return_inverse=True, return_counts=True)
        factor = np.gcd.reduce(counts)
        if factor == 1:
            return self
        _, twin_counts = np.unique(twin_groups(self.X, self.texts), return_counts=True)
        if 2 * np.count_nonzero(twin_counts == 1) > len(keys):
            return self
        by_kind = np.argsort(kind, kind="stable")
        copy_number = np.empty(len(keys), int)
        copy_number[by_kind] = np.arange(len(keys)) - np.repeat(np.cumsum(counts) - counts, counts)
        return self.take(np.flatnonzero(copy_number < counts[kind] // factor))


@dataclass(frozen=True)
class Training:
    """What a method learns from.

    Attributes
    ----------
    X : array or CSR matrix of shape (n, d)
        The encoded features, without gaps.
    Y : boolean array of shape (n, q)
        False where a label is unknown.
    known : boolean array of shape (n, q), or None if every label is known
    nominal : list of lists of int
        The 0/1 columns of each nominal feature.
    seed : int
    twins : array of shape (n,)
        The copies of a row share a number. Any inner hold-out must keep them together.
    """

    X: Matrix
    Y: Array
    known: Array | None
    nominal: Groups
    seed: int
    twins: Array

    def take(self, rows: Array) -> Self:
        known = None if self.known is None else self.known[rows]
        return replace(self, X=self.X[rows], Y=self.Y[rows], known=known, twins=self.twins[rows])

    def labels_for_map(self) -> Array:
        """The labels as a feature map takes them: 0 and 1, and NaN for unknown."""
        return self.Y.astype(np.int64) if self.known is None else np.where(self.known, self.Y, np.nan)


def read_labels(y: Any, rows: int) -> tuple[Array, Array | None]:
    """From 0/1 or -1/+1 labels, dense or sparse, with NaN for unknown: where they are positive, and where known."""
    given = sparse.csr_matrix(y) if sparse.issparse(y) else np.asarray(y)
    if given.ndim == 1:
        given = given.reshape(-1, 1)
    if given.ndim != 2 or given.shape[0] != rows or not given.shape[1]:
        raise LflcError(f"y must have a row of labels for each of the {rows} rows of X, but its shape is {given.shape}")
    positive = np.empty(given.shape, bool)
    known = np.empty(given.shape, bool)
    zeros = 0
    minus_ones = 0
    for block in blocks(rows, BLOCK_CELLS // given.shape[1]):
        values = to_dense(given[block])
        positive[block] = values == 1
        known[block] = values == values
        zeros += int(np.count_nonzero(values == 0))
        minus_ones += int(np.count_nonzero(values == -1))
    if np.count_nonzero(positive) + max(zeros, minus_ones) < np.count_nonzero(known):
        raise LflcError(
            "Unknown label type: y must hold only 0 and 1 (or -1 and +1), and NaN where a label is unknown. Only "
            "binary classification is supported for each label, so multi-class and continuous values are refused"
        )
    return positive, None if known.all() else known


def read_weights(sample_weight: Any, rows: int) -> Array | None:
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight, dtype=float)
    if weights.shape != (rows,):
        raise LflcError(f"sample_weight must have the shape ({rows},), not {weights.shape}")
    if not ((weights >= 0) & (weights < 2**32) & (weights == weights.round())).all():
        raise LflcError("sample_weight must hold whole numbers from 0, which count as repeated rows")
    return weights.astype(np.int64)
