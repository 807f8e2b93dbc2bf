"""Results arranged by data set and learner, with the paired tests between learners."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lflc_weka.errors import LflcError
from lflc_weka.evaluation.measure_names import MEASURES
from lflc_weka.evaluation.measures import mean_and_std
from lflc_weka.evaluation.significance import paired_p_value
from lflc_weka.experiments.results import Result
from lflc_weka.numerics.matrices import Array

LONG_OPTIONS = 45


class Paired(NamedTuple):
    """``outcome`` is the first learner's: win, tie or loss."""

    p_value: float
    outcome: str


class Comparison:
    def __init__(self, results: Sequence[Result]) -> None:
        self.runs: dict[tuple[str, str], dict[tuple[int, int], Result]] = defaultdict(dict)
        spellings: dict[str, str] = {}
        for result in results:
            dataset = spellings.setdefault(result.dataset.casefold(), result.dataset)
            earlier = self.runs[dataset, result.learner].setdefault((result.run, result.fold), result)
            if earlier is not result and str(earlier.measures) != str(result.measures):
                raise LflcError(
                    f"Two different results are for {result.learner} on {dataset}, run {result.run}, "
                    f"fold {result.fold}. Report them apart, or tell them apart with LABEL=SOURCE"
                )
        self.results = [result for runs in self.runs.values() for result in runs.values()]
        self.datasets = list(spellings.values())
        self.examples = {result.learner: result for result in self.results}
        self.learners = list(self.examples)
        self.names = self._short_names()

    def _short_names(self) -> dict[str, str]:
        """Leave out the options that all learners share, and number those whose options are too long for a table."""
        words = [result.options.split() for result in self.examples.values()]
        shared = [
            word for word in words[0] if "=" in word and "'" not in word and all(word in other for other in words)
        ]
        self.shared_options, self.key, names = " ".join(shared), dict[str, str](), {}
        for (learner, result), own in zip(self.examples.items(), words):
            options = " ".join(word for word in own if word not in shared)
            names[learner] = f"{result.scheme} {options}".strip()
            if len(names[learner]) > LONG_OPTIONS:
                names[learner] = (
                    f"{result.scheme.split()[0] if len(result.scheme) > 30 else result.scheme} [{len(self.key) + 1}]"
                )
                names[learner] = names[learner].replace("meka.classifiers.multilabel.", "MEKA ")
                self.key[names[learner]] = learner
        return names

    def find_learner(self, name: str) -> str:
        for candidates in (
            [k for k in self.learners if name in (k, self.names[k])],
            [k for k, r in self.examples.items() if r.scheme == name],
        ):
            if len(candidates) == 1:
                return candidates[0]
        raise LflcError(f"{name!r} does not name one learner. Choose from: {'; '.join(self.names.values())}")

    def finished(self, dataset: str, learner: str) -> list[Result]:
        return [result for result in self.runs.get((dataset, learner), {}).values() if result.measures]

    def summary(self, dataset: str, learner: str, measure: str) -> tuple[float, float]:
        runs = self.finished(dataset, learner)
        return mean_and_std([run.measures.get(measure) for run in runs], runs[0].source if runs else "paper")

    def means(self, measure: str) -> Array:
        """A row for each data set, and a column for each learner."""
        return np.array(
            [[self.summary(dataset, learner, measure)[0] for learner in self.learners] for dataset in self.datasets]
        )

    def paired(
        self, dataset: str, first: str, second: str, measure: str, corrected: bool, alpha: float
    ) -> Paired | None:
        """None unless both ran on splits of the same numbers and sizes, in the same tool's convention."""
        ours, theirs = (self.runs.get((dataset, learner), {}) for learner in (first, second))
        pairs = [(ours[place], theirs[place]) for place in ours if place in theirs]
        if any(a.source != b.source or abs(a.train_size - b.train_size) > 0 for a, b in pairs) or len(pairs) < 2:
            return None
        a, b = np.array([[run.measures.get(measure, np.nan) for run in pair] for pair in pairs]).T
        ratio = sum(run.test_size for run, _ in pairs) / sum(run.train_size for run, _ in pairs) if corrected else 0.0
        if np.isnan(p_value := paired_p_value(a, b, ratio)):
            return None
        ahead = (np.nanmean(a - b) < 0) == MEASURES[measure].lower_is_better
        return Paired(p_value, "tie" if p_value > alpha else "win" if ahead else "loss")
