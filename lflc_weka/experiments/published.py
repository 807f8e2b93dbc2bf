"""What the two papers report: their learners, data sets, figures and tests."""

import csv
from collections import Counter
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lflc_weka.evaluation.registry import find_measure

DECIMALS = 3
VERDICTS = ("match", "better", "worse")


class Paper(NamedTuple):
    """The first of its algorithms is the one that it puts forward. Its claim is decided against ``nearest_rival``."""

    title: str
    nearest_rival: str
    algorithms: tuple[str, ...]
    datasets: tuple[str, ...]


PAPERS = {
    "lflc": Paper(
        "the 2023 LFLC paper",
        "liftace",
        ("lflc", "br", "clr", "rakel", "llsf", "lift", "liftace", "lf-lelc"),
        ("cal500", "languagelog", "enron", "image", "scene", "yeast", "slashdot", "corel5k", "bibtex", "corel16k001"),
    ),
    "lift-variants": Paper(
        "the 2014 LIFT variants paper",
        "lift-insdif",
        ("lift", "br", "mlknn", "lift-insdif", "lift-mddm", "lift-mlf"),
        (
            *("enron", "image", "scene", "yeast", "slashdot", "corel5k"),
            *("rcv1subset1", "rcv1subset2", "bibtex", "corel16k001", "eurlex-sm", "tmc2007"),
        ),
    ),
}


class Shape(NamedTuple):
    rows: int
    features: int
    labels: int


# As each paper's table 1 describes the data, after the cut of the features where there is one.
SHAPES = {
    "cal500": Shape(502, 68, 174),
    "languagelog": Shape(1460, 1004, 75),
    "enron": Shape(1702, 1001, 53),
    "image": Shape(2000, 294, 5),
    "scene": Shape(2407, 294, 6),
    "yeast": Shape(2417, 103, 14),
    "slashdot": Shape(3782, 1079, 22),
    "corel5k": Shape(5000, 499, 374),
    "rcv1subset1": Shape(6000, 944, 101),
    "rcv1subset2": Shape(6000, 944, 101),
    "bibtex": Shape(7395, 1836, 159),
    "corel16k001": Shape(13766, 500, 153),
    "eurlex-sm": Shape(19348, 100, 201),
    "tmc2007": Shape(28596, 981, 22),
}


class Published(NamedTuple):
    mean: float
    std: float

    def verdict(self, measure: str, ours: float) -> str:
        """``match`` within max(0.01, 2 std), with 0.003 for Hamming loss; beyond that, ``better`` or ``worse``."""
        least_tolerance = 0.003 if measure == "hamming_loss" else 0.01
        gain = self.mean - ours if find_measure(measure).lower_is_better else ours - self.mean
        if abs(gain) <= max(least_tolerance, 2 * self.std):
            return "match"
        return "better" if gain > 0 else "worse"


class Record(NamedTuple):
    """The best mean of any method in either paper, and the papers that have figures for this measure and data set."""

    mean: float
    papers: tuple[str, ...]


def published(paper: str, dataset: str, algorithm: str, measure: str) -> Published | None:
    """None where the paper has no such figure, or our copy of it has lost it."""
    return _figures().get((paper, dataset, algorithm, measure))


def best_published(dataset: str, measure: str) -> Record | None:
    means = []
    papers = []
    for name, paper in PAPERS.items():
        figures = [published(name, dataset, algorithm, measure) for algorithm in paper.algorithms]
        if any(figures):
            means += [figure.mean for figure in figures if figure]
            papers.append(name)
    if not means:
        return None
    return Record(min(means) if find_measure(measure).lower_is_better else max(means), tuple(papers))


def published_tests(paper: str) -> dict[str, dict[tuple[str, str], dict[str, Counter[str]]]]:
    """A paper's tables of paired t-tests: for each pair of algorithms and each measure, the first one's outcomes."""
    tables: dict[str, dict[tuple[str, str], dict[str, Counter[str]]]] = {}
    for row in _rows("published_tests.csv"):
        if row["paper"] == paper:
            of_pair = tables.setdefault(row["table"], {}).setdefault((row["first"], row["second"]), {})
            of_pair[row["measure"]] = Counter(win=int(row["wins"]), tie=int(row["ties"]), loss=int(row["losses"]))
    return tables


@cache
def _figures() -> Mapping[tuple[str, str, str, str], Published]:
    return {
        (row["paper"], row["dataset"], row["algorithm"], row["measure"]): Published(
            float(row["mean"]), float(row["std"])
        )
        for row in _rows("published.csv")
    }


def _rows(file_name: str) -> list[dict[str, str]]:
    with open(Path(__file__).with_name(file_name), encoding="utf-8") as stream:
        return list(csv.DictReader(stream))
