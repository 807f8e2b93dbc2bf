"""What was run of a paper. A cell is one learner's mean in one measure on one data set."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isnan
from typing import NamedTuple

from lflc_weka.evaluation.protocol import EvaluationProtocol
from lflc_weka.experiments.paper_data import PaperData
from lflc_weka.experiments.paper_runs import Contestant
from lflc_weka.experiments.published import (
    DECIMALS,
    Published,
    published,
)
from lflc_weka.reports.comparison import Comparison, Criterion
from lflc_weka.reports.document import counted


class Cell(NamedTuple):
    dataset: str
    criterion: Criterion
    ours: float
    theirs: Published

    @property
    def verdict(self) -> str:
        return self.theirs.verdict(self.criterion.name, self.ours)


@dataclass(frozen=True)
class Rerun:
    """What was run of a paper. The comparison knows each contestant by its text."""

    paper: str
    comparison: Comparison
    criteria: Sequence[Criterion]
    contestants: Sequence[Contestant]
    datasets: Sequence[PaperData]
    missing: Sequence[str]
    protocol: EvaluationProtocol
    base: str | None

    @property
    def finished(self) -> list[Contestant]:
        return [contestant for contestant in self.contestants if str(contestant) in self.comparison.learners]

    @property
    def as_published(self) -> list[Contestant]:
        return [contestant for contestant in self.finished if contestant.is_as_published]

    def name(self, contestant: Contestant) -> str:
        return self.comparison.names[str(contestant)]

    def mean(self, dataset: str, contestant: Contestant, criterion: Criterion) -> float:
        return self.comparison.summary(dataset, str(contestant), criterion).mean

    def cells(self, contestant: Contestant, beside: Contestant | None = None) -> Iterator[Cell]:
        """Those that we and the paper both have. ``beside`` takes the published figures of another learner."""
        for dataset in self.comparison.datasets:
            for criterion in self.criteria:
                ours = self.mean(dataset, contestant, criterion)
                theirs = published(self.paper, dataset, (beside or contestant).algorithm, criterion.name)
                if theirs and not isnan(ours):
                    yield Cell(dataset, criterion, ours, theirs)

    def stand_in_scope(self, datasets: Sequence[str]) -> str:
        """``datasets`` has the data set of each cell that a headline counts."""
        stand_ins = [dataset.name for dataset in self.datasets if dataset.difference and dataset.name in datasets]
        if not stand_ins:
            return "None of these cells uses stand-in data."
        return f"{sum(map(datasets.count, stand_ins))} of these cells use stand-in data ({', '.join(stand_ins)})."


def listing(datasets: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(datasets))
    return f"{counted(len(distinct), 'data set')} ({', '.join(distinct)})"


def printed_outcome(criterion: Criterion, first: float, second: float) -> str:
    """By the decimals that the papers print, so that their ties and ours are alike."""
    return criterion.outcome(round(first, DECIMALS) - round(second, DECIMALS))
