"""Protocols: how a data set is divided into training and test rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lflc_weka.errors import LflcError
from lflc_weka.evaluation.weka_order import JavaRandom
from lflc_weka.numerics.matrices import Array

DEFAULT_REPEATS = 10
MAX_SPLITS = 100_000


class Split(NamedTuple):
    """Runs and folds count from 1."""

    run: int
    fold: int
    train: Array
    test: Array


@dataclass(frozen=True)
class Protocol:
    """Repeated hold-out (by default the papers' 50/50 x 10), k-fold, or the rows after ``given_train`` as the test."""

    folds: int | None = None
    repeats: int | None = None
    train_fraction: float | None = None
    splitter: str = "random"
    seed: int = 1
    given_train: int | None = None

    def __post_init__(self) -> None:
        if self.given_train and (self.folds or self.repeats or self.train_fraction or self.splitter != "random"):
            raise LflcError(
                "A test file fixes the split, so --folds, --repeats, --train-fraction and --split do not apply"
            )
        if self.folds and self.train_fraction:
            raise LflcError("Give --folds or --train-fraction, not both")
        if self.splitter == "mulan" and not self.folds:
            raise LflcError("--split mulan is MULAN's cross-validation, and needs --folds")
        if len(self) > MAX_SPLITS:
            raise LflcError(f"That makes {len(self):,} splits, past the limit of {MAX_SPLITS:,}")

    @property
    def runs(self) -> int:
        return self.repeats or (1 if self.folds or self.given_train else DEFAULT_REPEATS)

    @property
    def fraction(self) -> float:
        return self.train_fraction or 0.5

    def __len__(self) -> int:
        return self.runs * (self.folds or 1)

    def __str__(self) -> str:
        if self.given_train:
            return "given test file"
        text = f"{self.folds}-fold" if self.folds else f"{100 * self.fraction:.4g}/{100 - 100 * self.fraction:.4g}"
        return (
            text + (f" x {self.runs}" if self.runs > 1 else "") + (f", {self.splitter}" * (self.splitter != "random"))
        )

    def splits(self, Y: Array) -> Iterator[Split]:
        """A run's splits do not depend on how many runs there are."""
        if (self.folds or 2) > len(Y):
            raise LflcError(f"{len(Y)} rows are too few for the protocol {self}")
        for run in range(1, self.runs + 1):
            for fold, (train, test) in enumerate(self._run(Y, run), 1):
                if not len(train) or not len(test):
                    raise LflcError(f"With {len(Y)} rows, the protocol {self} leaves a part empty")
                yield Split(run, fold, np.asarray(train), np.asarray(test))

    def _run(self, Y: Array, run: int) -> list[tuple[Array | list[int], Array | list[int]]]:
        n = len(Y)
        if self.given_train:
            return [(np.arange(self.given_train), np.arange(self.given_train, n))]
        if self.splitter in ("mulan", "weka"):
            random, classes = JavaRandom(self.seed + run - 1), Y[:, -1] if self.splitter == "weka" else None
            if self.folds:
                return list(java_folds(n, self.folds, random, classes))
            return [weka_holdout(n, self.fraction, random, classes)]
        rng, train_size = np.random.default_rng([self.seed, run]), int(n * self.fraction + 0.5)
        sizes = np.bincount(np.arange(n) % self.folds) if self.folds else np.array([n - train_size, train_size])
        if self.splitter == "stratified":
            parts = iterative_stratification(Y == 1, sizes, rng)
        else:
            parts = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
        return [(np.flatnonzero(parts != part), np.flatnonzero(parts == part)) for part in range(self.folds or 1)]


def iterative_stratification(Y: Array, sizes: Array, rng: np.random.Generator) -> Array:
    """Each row's part, by Sechidis, Tsoumakas and Vlahavas (2011): place the rarest label's rows first.

    A full part takes no more rows, so the parts have exactly the given sizes.
    """
    parts, room, unplaced = np.full(len(Y), -1), sizes.copy(), Y.sum(axis=0)
    wanted = np.outer(sizes / len(Y), unplaced)
    while unplaced.any():
        label = np.where(unplaced > 0, unplaced, len(Y) + 1).argmin()
        for row in rng.permutation(np.flatnonzero(Y[:, label] & (parts < 0))):
            parts[row] = part = np.lexsort((rng.random(len(room)), room, wanted[:, label].round(9), room > 0))[-1]
            room[part] -= 1
            wanted[part] -= Y[row]
            unplaced -= Y[row]
    parts[parts < 0] = rng.permutation(np.repeat(np.arange(len(room)), room))
    return parts


def java_folds(n: int, folds: int, random: JavaRandom, classes: Array | None) -> Iterator[tuple[list[int], list[int]]]:
    """MULAN's folds or, given a class to stratify on, those of Weka's Experimenter."""
    rows = random.shuffled(list(range(n)))
    if classes is not None:
        # Weka gathers the first row's class at the front by swaps, then deals the rows out in turn.
        first, front = classes[rows[0]], 1
        for i in range(1, n):
            if classes[rows[i]] == first:
                rows[front], rows[i], front = rows[i], rows[front], front + 1
        rows = [row for start in range(folds) for row in rows[start::folds]]
    for part in np.array_split(np.arange(n), folds):
        train = rows[: part[0]] + rows[part[-1] + 1 :]
        yield train if classes is None else random.shuffled(train), rows[part[0] : part[-1] + 1]


def weka_holdout(n: int, fraction: float, random: JavaRandom, classes: Array | None) -> tuple[list[int], list[int]]:
    """As Weka's ``RandomSplitResultProducer``; ``classes`` is None for a numeric class."""
    rows, train, test = random.shuffled(list(range(n))), list[int](), list[int]()
    # The third group is Weka's for a missing class. It is empty here, but still costs a random number.
    for group in [rows] if classes is None else [[row for row in rows if classes[row] == c] for c in (0, 1, 2)]:
        whole, rest = divmod(len(group) * round(100 * fraction, 9) / 100, 1)
        size = int(whole) + (random.fraction() < rest)
        train, test = train + group[:size], test + group[size:]
    return (train, test) if classes is None else (random.shuffled(train), random.shuffled(test))
