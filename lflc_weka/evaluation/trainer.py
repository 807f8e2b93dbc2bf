"""Train a learner, after choosing among its candidates by cross-validation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from lflc_weka.data.dataset import Dataset
from lflc_weka.errors import LflcError
from lflc_weka.evaluation.measures import mean_and_std, measure_model
from lflc_weka.evaluation.protocol import EvaluationProtocol
from lflc_weka.evaluation.registry import Measure
from lflc_weka.learners.core.learner import Learner
from lflc_weka.model import Model


class Candidate(NamedTuple):
    """A learner with one choice of the tuned parameters' values."""

    tuned: dict[str, Any]
    learner: Learner


class Trained(NamedTuple):
    learner: Learner
    model: Model
    tuned: dict[str, Any]
    tune_seconds: float
    fit_seconds: float


@dataclass(frozen=True)
class Trainer:
    """A recipe with its learners made, so that a worker can run it without the user's files.

    ``tune_measure`` holds one measure under its name.
    """

    candidates: Sequence[Candidate]
    tune_measure: Mapping[str, Measure]
    tune_folds: int
    n_jobs: int

    @property
    def accepts_unknown(self) -> bool:
        return all(candidate.learner.takes_unknown() for candidate in self.candidates)

    def train(self, data: Dataset, protocol: EvaluationProtocol) -> Trained:
        """Tune within these rows, if there is a choice to make, and then train on them all."""
        best = self.candidates[0]
        tune_seconds = 0.0
        if len(self.candidates) > 1:
            start = perf_counter()
            best = self._best_candidate(data, protocol)
            tune_seconds = perf_counter() - start
        start = perf_counter()
        model = best.learner.train(data)
        return Trained(best.learner, model, best.tuned, tune_seconds, perf_counter() - start)

    def _best_candidate(self, data: Dataset, protocol: EvaluationProtocol) -> Candidate:
        """Of equally good ones, the first."""
        name, measure = next(iter(self.tune_measure.items()))
        values: list[list[float]] = [[] for _ in self.candidates]
        for split in protocol.tuning_splits(data, self.tune_folds):
            training = data.take(split.train)
            held_out = data.take(split.test)
            for candidate, own_values in zip(self.candidates, values):
                model = candidate.learner.train(training)
                own_values.append(measure_model(model, held_out, self.tune_measure, n_jobs=self.n_jobs).overall[name])
        means = np.array([mean_and_std(own_values)[0] for own_values in values])
        if np.isnan(means).all():
            raise LflcError(f"{name} is undefined in every tuning fold of this data; tune by another measure")
        best = np.nanargmin(means) if measure.lower_is_better else np.nanargmax(means)
        return self.candidates[int(best)]
