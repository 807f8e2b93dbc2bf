"""Divide rows into training and test rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from lflc_weka.errors import LflcError, argument_error
from lflc_weka.evaluation.arguments import check_share, check_whole
from lflc_weka.evaluation.weka_order import JavaRandom
from lflc_weka.evaluation.weka_splits import java_folds, weka_classes, weka_holdout
from lflc_weka.numerics.matrices import Array, Matrix, to_dense
lazy from lflc_weka.data.frames import labels_of

DEFAULT_REPEATS = 10
DEFAULT_TRAIN_FRACTION = 0.5
MAX_SPLITS = 100_000
METHODS = ("random", "stratified", "mulan", "weka", "ordered")


class Split(NamedTuple):
    """The rows to train on and to test on. Runs and folds count from 1."""

    run: int
    fold: int
    train: Array
    test: Array


@dataclass(frozen=True)
class Splitter:
    """The splits that ``lflc evaluate`` and ``experiment`` use, as a ``cv=`` for scikit-learn.

    With no argument, the papers' ten random halves.

    Parameters
    ----------
    folds : int, optional
        Cross-validate with this many folds. Without it, each run holds out one test part.
    repeats : int, optional
        The number of runs: by default 10, or 1 with ``folds``. A run's splits do not depend on how many there are.
    train_fraction : float, optional
        The share of the rows that a hold-out trains on, by default 0.5.
    method : {"random", "stratified", "mulan", "weka", "ordered"}, default="random"
        ``random`` keeps together the rows that share a value of ``groups``, if those are given. ``stratified``
        spreads rare labels evenly. ``mulan`` and ``weka`` give those tools' own splits. ``ordered`` trains on the
        past: ``groups`` is each row's time, by default its position.
    seed : int, default=1

    Examples
    --------
    >>> Y = [[1, 0], [1, 0], [0, 1], [0, 1]]
    >>> [test.tolist() for train, test in Splitter(folds=2).split(Y, Y, groups=["a", "b", "a", "b"])]
    [[0, 2], [1, 3]]
    """

    folds: int | None = None
    repeats: int | None = None
    train_fraction: float | None = None
    method: str = "random"
    seed: int = 1

    def __post_init__(self) -> None:
        check_whole("folds", self.folds, 2)
        check_whole("repeats", self.repeats, 1)
        check_whole("seed", self.seed, 0)
        check_share("train_fraction", self.train_fraction)
        if self.method not in METHODS:
            raise LflcError(f"method must be one of {', '.join(METHODS)}, not {self.method!r}")
        if self.folds and self.train_fraction:
            raise argument_error("Give `folds` or `train_fraction`, not both")
        if self.method == "mulan" and not self.folds:
            raise argument_error("MULAN's splits are those of its cross-validation, and need `folds`")
        if self.method == "ordered" and self.runs > 1:
            raise argument_error("Ordered splits are the same each time, so `repeats` does not apply")
        if self.get_n_splits() > MAX_SPLITS:
            raise LflcError(f"That makes {self.get_n_splits():,} splits, past the limit of {MAX_SPLITS:,}")

    @property
    def runs(self) -> int:
        return self.repeats or (1 if self.folds or self.method == "ordered" else DEFAULT_REPEATS)

    @property
    def fraction(self) -> float:
        return self.train_fraction or DEFAULT_TRAIN_FRACTION

    @property
    def proportions(self) -> str:
        """Such as ``5-fold`` or ``70/30``."""
        if self.folds:
            return f"{self.folds}-fold"
        return f"{100 * self.fraction:.6g}/{100 - 100 * self.fraction:.6g}"

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.runs * (self.folds or 1)

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Array, Array]]:
        """Yield the training and the test rows of each split, as scikit-learn's splitters do."""
        if self.method not in ("stratified", "weka"):
            Y = np.zeros((X.shape[0] if hasattr(X, "shape") else len(X), 1))
        elif y is None:
            raise LflcError(f"{self.method} splits depend on the labels, so give y")
        else:
            Y, _ = labels_of(y)
        for split in self.splits(Y, None if groups is None else np.asarray(groups)):
            yield split.train, split.test

    def splits(self, Y: Matrix, groups: Array | None = None) -> Iterator[Split]:
        """The same splits, numbered."""
        row_count = Y.shape[0]
        if (self.folds or 2) > row_count:
            raise LflcError(f"{row_count} rows are too few for {self.proportions} splits")
        if groups is not None and groups.shape != (row_count,):
            raise LflcError(f"groups must have one value for each of the {row_count:,} rows")
        if groups is not None and self.method not in ("random", "ordered"):
            raise LflcError(f"Only random splits keep groups together, and {self.method} ones do not")
        for run in range(1, self.runs + 1):
            for fold, (train, test) in enumerate(self._run(Y, groups, run), 1):
                if not len(train) or not len(test):
                    have = f"{row_count} rows" if groups is None else f"{len(np.unique(groups))} distinct values"
                    raise LflcError(f"{have} are too few for {self.proportions} splits: a part would be empty")
                yield Split(run, fold, np.asarray(train), np.asarray(test))

    def _run(self, Y: Matrix, groups: Array | None, run: int) -> list[tuple[Any, Any]]:
        row_count = Y.shape[0]
        if self.method in ("mulan", "weka"):
            return self._java_run(Y, JavaRandom(self.seed + run - 1))
        if self.method == "ordered":
            return self._ordered_run(np.arange(row_count) if groups is None else groups)

        rng = np.random.default_rng([self.seed, run])
        sizes = self._part_sizes(row_count)
        if groups is not None:
            parts = grouped_parts(groups, sizes, rng)
        elif self.method == "stratified":
            parts = iterative_stratification(to_dense(Y == 1), sizes, rng)
        else:
            parts = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
        return [(np.flatnonzero(parts != part), np.flatnonzero(parts == part)) for part in range(self.folds or 1)]

    def _part_sizes(self, row_count: int) -> Array:
        """The folds' sizes, or those of the test and the training part."""
        if self.folds:
            return np.bincount(np.arange(row_count) % self.folds)
        train_size = int(row_count * self.fraction + 0.5)
        return np.array([row_count - train_size, train_size])

    def _java_run(self, Y: Matrix, random: JavaRandom) -> list[tuple[Any, Any]]:
        classes = weka_classes(to_dense(Y[:, [-1]]).ravel()) if self.method == "weka" else None
        if self.folds:
            return list(java_folds(Y.shape[0], self.folds, random, classes))
        return [weka_holdout(Y.shape[0], self.fraction, random, classes)]

    def _ordered_run(self, times: Array) -> list[tuple[Any, Any]]:
        """Each period after the first is tested in turn, after training on all before it."""
        shares = np.arange(1, self.folds + 1) / (self.folds + 1) if self.folds else np.array([self.fraction])
        period = periods(times, shares)
        tested = range(1, len(shares) + 1)
        return [(np.flatnonzero(period < number), np.flatnonzero(period == number)) for number in tested]


def periods(times: Array, shares: Array) -> Array:
    """Each row's period, from 0. The cuts fall as near the shares of the rows as they can without parting a time."""
    _, moment, sizes = np.unique(times, return_inverse=True, return_counts=True)
    rows_so_far = np.cumsum(sizes)[:-1]
    if not len(rows_so_far):
        return moment
    last_moments = [np.abs(rows_so_far - int(len(times) * share + 0.5)).argmin() for share in shares]
    return np.searchsorted(last_moments, moment)


def grouped_parts(groups: Array, sizes: Array, rng: np.random.Generator) -> Array:
    """Each row's part. In random order, each whole group goes to the part that is furthest from its size."""
    _, member_of, group_sizes = np.unique(groups, return_inverse=True, return_counts=True)
    wanted = np.maximum(sizes, 1)
    filled = np.zeros(len(sizes))
    part_of_group = np.empty(len(group_sizes), np.int64)
    for group in rng.permutation(len(group_sizes)):
        part = (filled / wanted).argmin()
        part_of_group[group] = part
        filled[part] += group_sizes[group]
    return part_of_group[member_of]


def iterative_stratification(Y: Array, sizes: Array, rng: np.random.Generator) -> Array:
    """Each row's part, by Sechidis, Tsoumakas and Vlahavas (2011): place the rarest label's rows first.

    A full part takes no more rows, so the parts have exactly the given sizes.
    """
    parts = np.full(len(Y), -1)
    room = sizes.copy()
    unplaced = Y.sum(axis=0)
    wanted = np.outer(sizes / len(Y), unplaced)
    while unplaced.any():
        label = np.where(unplaced > 0, unplaced, len(Y) + 1).argmin()
        for row in rng.permutation(np.flatnonzero(Y[:, label] & (parts < 0))):
            # Of the parts with room, the one that most wants the label; then the emptiest; then any.
            part = np.lexsort((rng.random(len(room)), room, wanted[:, label].round(9), room > 0))[-1]
            parts[row] = part
            room[part] -= 1
            wanted[part] -= Y[row]
            unplaced -= Y[row]
    parts[parts < 0] = rng.permutation(np.repeat(np.arange(len(room)), room))
    return parts
