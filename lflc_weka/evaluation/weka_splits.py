"""The splits of MULAN and of Weka's Experimenter, row for row."""

from collections.abc import Iterator

import numpy as np

from lflc_weka.evaluation.weka_order import JavaRandom
from lflc_weka.numerics.matrices import Array

# The last is Weka's group for a missing class. Even when it is empty, it costs a random number.
WEKA_CLASSES = (0, 1, 2)

TrainAndTest = tuple[list[int], list[int]]


def weka_classes(last_label: Array) -> Array:
    """What Weka stratifies on: the last label, with a class of its own where that is unknown."""
    return np.where(np.isnan(last_label), WEKA_CLASSES[-1], last_label == 1)


def java_folds(row_count: int, folds: int, random: JavaRandom, classes: Array | None) -> Iterator[TrainAndTest]:
    """MULAN's folds or, given a class to stratify on, those of Weka's Experimenter."""
    rows = random.shuffled(list(range(row_count)))
    if classes is not None:
        _gather_classes(rows, classes)
        rows = [row for start in range(folds) for row in rows[start::folds]]
    for part in np.array_split(np.arange(row_count), folds):
        start = part[0]
        end = part[-1] + 1
        train = rows[:start] + rows[end:]
        yield train if classes is None else random.shuffled(train), rows[start:end]


def _gather_classes(rows: list[int], classes: Array) -> None:
    """Weka gathers the first row's class at the front by swaps, and then the next class behind it."""
    front = 0
    while front < len(rows):
        gathered = classes[rows[front]]
        front += 1
        for place in range(front, len(rows)):
            if classes[rows[place]] == gathered:
                rows[front], rows[place] = rows[place], rows[front]
                front += 1


def weka_holdout(row_count: int, fraction: float, random: JavaRandom, classes: Array | None) -> TrainAndTest:
    """As Weka's ``RandomSplitResultProducer``; ``classes`` is None for a numeric class."""
    rows = random.shuffled(list(range(row_count)))
    strata = [rows] if classes is None else [[row for row in rows if classes[row] == c] for c in WEKA_CLASSES]
    percentage = round(100 * fraction, 9)
    train: list[int] = []
    test: list[int] = []
    for stratum in strata:
        whole, rest = divmod(len(stratum) * percentage / 100, 1)
        size = int(whole) + (random.fraction() < rest)
        train += stratum[:size]
        test += stratum[size:]
    if classes is None:
        return train, test
    return random.shuffled(train), random.shuffled(test)
