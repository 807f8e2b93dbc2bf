"""A trial: train one learner on one split, and measure it."""

import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from lflc_weka.data.dataset import Dataset
from lflc_weka.errors import LflcError
from lflc_weka.evaluation.answers import Answers
from lflc_weka.evaluation.measures import Measured, measure_answers, predicted_answers
from lflc_weka.evaluation.protocol import EvaluationProtocol
from lflc_weka.evaluation.recipe import Recipe
from lflc_weka.evaluation.registry import Measure
from lflc_weka.evaluation.splits import Split
from lflc_weka.evaluation.trainer import Trainer
from lflc_weka.learners.core import footprint
from lflc_weka.numerics import memory
from lflc_weka.numerics.matrices import to_dense
from lflc_weka.numerics.threads import thread_count, thread_map

SMALL_ROWS = 4000
SMALL_VALUES = 2_000_000
SPLITS_PER_THREAD = 4
BYTES_PER_SPLIT = 2 * memory.GIB
"""A learner's estimate counts one split, so several run at once only where there is this much room for each."""
WARM_UP_ROWS = 128
WARM_UP_LABELS = 4

Progress = Callable[[int, int, str], None]
"""Hears the steps done, the steps in all, and what the last one was."""


class Trial(NamedTuple):
    """``fallbacks`` is the model's: the labels whose SVM learned nothing, with what scores them instead."""

    measured: Measured
    tuned: dict[str, Any]
    tune_seconds: float
    fit_seconds: float
    predict_seconds: float
    fallbacks: dict[int, str]


def run_trial(
    trainer: Trainer,
    data: Dataset,
    protocol: EvaluationProtocol,
    split: Split,
    measures: Mapping[str, Measure],
    convention: str,
) -> tuple[Trial, Answers]:
    """The trial, and the prediction that it measured."""
    with footprint.part_of(data.Y.shape[0]):
        trained = trainer.train(protocol.training_rows(data, split, trainer.accepts_unknown), protocol)
    test = data.take(split.test)
    start = perf_counter()
    answers = predicted_answers(trained.model, test, measures, convention, trainer.n_jobs)
    predict_seconds = perf_counter() - start
    trial = Trial(
        measure_answers(answers, measures),
        trained.tuned,
        trained.tune_seconds,
        trained.fit_seconds,
        predict_seconds,
        trained.model.fallbacks,
    )
    return trial, answers


def warm_up(trainer: Trainer, data: Dataset, split: Split) -> None:
    """Train on a few of the training rows, so that no timed trial pays for imports, the JVM or compilation."""
    sample = data.take(split.train[:WARM_UP_ROWS])
    Y = (to_dense(sample.Y) == 1).astype(int)
    commonest = np.sort(np.argsort(-Y.sum(axis=0))[:WARM_UP_LABELS])
    schema = replace(sample.schema, labels=tuple(sample.schema.labels[label] for label in commonest))
    sample = replace(sample, Y=Y[:, commonest], schema=schema)
    # Parameters may not suit so little data. A real fault is met, and reported, by the first trial.
    with suppress(LflcError), warnings.catch_warnings(action="ignore"):
        trainer.candidates[0].learner.train(sample).predict(sample, trainer.n_jobs)


@dataclass(frozen=True)
class Evaluation:
    """The trials of one learner on all splits of one data set."""

    recipe: Recipe
    data: Dataset
    protocol: EvaluationProtocol
    convention: str
    splits: list[Split]
    trials: list[Trial]

    @cached_property
    def test_rows_with_twin(self) -> list[int]:
        """For each split, the test rows that have the very features of a training row."""
        keys = self.data.row_keys()
        return [int(np.isin(keys[split.test], keys[split.train]).sum()) for split in self.splits]


def evaluate(
    recipe: Recipe,
    data: Dataset,
    protocol: EvaluationProtocol,
    measures: Mapping[str, Measure],
    convention: str = "paper",
    n_jobs: int = -1,
    progress: Progress | None = None,
    timed: bool = True,
) -> Evaluation:
    """Run a trial on each split. Unless it is ``timed``, the first trial's times include starting up."""
    splits = protocol.splits(data)
    threads = thread_count(n_jobs)
    # On small data, threads that share one split often wait for each other, so each takes splits of its own.
    is_small = data.Y.shape[0] <= SMALL_ROWS and data.Y.size + data.X.size <= SMALL_VALUES
    has_room = memory.budget() >= threads * BYTES_PER_SPLIT
    by_split = is_small and has_room and len(splits) >= SPLITS_PER_THREAD * threads and recipe.is_ours
    trainer = recipe.trainer(protocol.seed, 1 if by_split else threads)
    finished = count(1)

    def run(split: Split) -> Trial:
        trial, _ = run_trial(trainer, data, protocol, split, measures, convention)
        if progress:
            progress(next(finished), len(splits), "")
        return trial

    if progress:
        progress(0, len(splits), "")
    if timed and recipe.is_ours:
        warm_up(trainer, data, splits[0])
    trials = thread_map(run, splits, threads) if by_split else list(map(run, splits))
    return Evaluation(recipe, data, protocol, convention, splits, trials)
