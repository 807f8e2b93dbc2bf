"""The results of one protocol, arranged by data set and learner."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lflc_weka.errors import LflcError
from lflc_weka.evaluation.measures import mean_and_std
from lflc_weka.evaluation.registry import title
from lflc_weka.evaluation.significance import paired_t_test
from lflc_weka.experiments.results import Result
from lflc_weka.numerics.matrices import Array
from lflc_weka.reports.document import MOST_DECIMALS
from lflc_weka.reports.selection import shown_names

OUTCOMES = ("win", "tie", "loss")


class Criterion(NamedTuple):
    """A measure, as far as a report needs to know it."""

    name: str
    lower_is_better: bool

    @property
    def title(self) -> str:
        return title(self.name)

    @property
    def heading(self) -> str:
        return f"{self.title} {'↓' if self.lower_is_better else '↑'}"

    def outcome(self, difference: float) -> str:
        """What it means for a learner that its value is another's plus ``difference``."""
        if difference == 0:
            return "tie"
        return "win" if (difference < 0) == self.lower_is_better else "loss"


class Summary(NamedTuple):
    mean: float
    std: float


class Pairs(NamedTuple):
    """Two learners' values on the splits that both have."""

    first: Array
    second: Array
    test_to_train: float


class Paired(NamedTuple):
    """A paired t-test. ``outcome`` is the first learner's: win, tie or loss."""

    p_value: float
    outcome: str


class Comparison:
    """A learner is known here by ``Result.learner``, and shown by its entry in ``names``."""

    def __init__(self, results: Sequence[Result], names: Mapping[str, str] | None = None) -> None:
        # For each data set and learner, the result of each run and fold.
        self._by_split: dict[tuple[str, str], dict[tuple[int, int], Result]] = defaultdict(dict)
        for result in results:
            if result.measures:
                self._add(result)
        self.results = [result for splits in self._by_split.values() for result in splits.values()]
        self.datasets = list(dict.fromkeys(result.dataset for result in self.results))
        # For what all of a learner's results share: its algorithm and parameters.
        self.examples = {result.learner: result for result in self.results}
        self.names = names or shown_names(self.results)
        self.learners = [learner for learner in self.names if learner in self.examples]

    def _add(self, result: Result) -> None:
        splits = self._by_split[result.dataset, result.learner]
        earlier = splits.setdefault((result.run, result.fold), result)
        # As text, because NaN does not equal itself.
        if any(str(value) != str(earlier.measures.get(name, value)) for name, value in result.measures.items()):
            raise LflcError(
                f"Two different results are for {result.learner} on {result.dataset}, run {result.run}, "
                f"fold {result.fold}. Report them apart, or give each source a label: LABEL=SOURCE"
            )

    def finished(self, dataset: str, learner: str) -> list[Result]:
        return list(self._by_split.get((dataset, learner), {}).values())

    def summary(self, dataset: str, learner: str, criterion: Criterion) -> Summary:
        """The mean is rounded to the most decimals that a table shows, so that what prints alike also ranks alike."""
        results = self.finished(dataset, learner)
        if not results:
            return Summary(np.nan, np.nan)
        mean, std = mean_and_std([result.measures.get(criterion.name) for result in results], results[0].source)
        return Summary(round(mean, MOST_DECIMALS), std)

    def learner_means(self, learner: str, criterion: Criterion) -> Array:
        """One for each data set."""
        return np.array([self.summary(dataset, learner, criterion).mean for dataset in self.datasets])

    def means(self, criterion: Criterion) -> Array:
        """A row for each data set, and a column for each learner."""
        return np.column_stack([self.learner_means(learner, criterion) for learner in self.learners])

    def shared_splits(self, dataset: str, first: str, second: str) -> list[tuple[Result, Result]]:
        """The two learners' results on the very same rows, measured by the same convention."""
        theirs = {result.split_checksum: result for result in self.finished(dataset, second)}
        ours = (result for result in self.finished(dataset, first) if result.split_checksum in theirs)
        pairs = ((result, theirs[result.split_checksum]) for result in ours)
        return [(one, other) for one, other in pairs if one.source == other.source]

    def pairs(self, dataset: str, first: str, second: str, criterion: Criterion) -> Pairs:
        shared = self.shared_splits(dataset, first, second)
        test_rows = sum(result.test_size for result, _ in shared)
        training_rows = sum(result.train_size for result, _ in shared)
        return Pairs(
            np.array([result.measures.get(criterion.name, np.nan) for result, _ in shared]),
            np.array([result.measures.get(criterion.name, np.nan) for _, result in shared]),
            test_rows / training_rows if training_rows else np.nan,
        )

    def paired(
        self, dataset: str, first: str, second: str, criterion: Criterion, alpha: float, corrected: bool = True
    ) -> Paired | None:
        """None unless the two share at least two splits."""
        pairs = self.pairs(dataset, first, second, criterion)
        p_value = paired_t_test(pairs.first, pairs.second, pairs.test_to_train if corrected else 0.0)
        if np.isnan(p_value):
            return None
        if p_value > alpha:
            return Paired(p_value, "tie")
        return Paired(p_value, criterion.outcome(np.nanmean(pairs.first - pairs.second)))

    def outcomes(self, first: str, second: str, criterion: Criterion, alpha: float, corrected: bool) -> Counter[str]:
        """On how many data sets the first learner wins, ties and loses."""
        tests = (self.paired(dataset, first, second, criterion, alpha, corrected) for dataset in self.datasets)
        return Counter(test.outcome for test in tests if test)


class Analysis(NamedTuple):
    """A comparison, with what is asked of it."""

    comparison: Comparison
    criteria: Sequence[Criterion]
    control: str
    alpha: float
    rope: float

    @property
    def control_name(self) -> str:
        return self.comparison.names[self.control]

    @property
    def rivals(self) -> list[str]:
        return [learner for learner in self.comparison.learners if learner != self.control]


def tally(outcomes: Counter[str]) -> str:
    """Wins/ties/losses."""
    return "/".join(str(outcomes[outcome]) for outcome in OUTCOMES) if outcomes else "-"


def total(counts: Iterable[Counter[str]]) -> Counter[str]:
    return sum(counts, Counter())
