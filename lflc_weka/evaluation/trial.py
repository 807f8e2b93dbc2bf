"""Train a recipe on one split, and measure it."""

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from time import perf_counter
from typing import Any, NamedTuple

from lflc_weka.data.dataset import Dataset
from lflc_weka.evaluation.measures import Measured, measure
from lflc_weka.evaluation.recipe import Recipe
from lflc_weka.evaluation.splits import Protocol, Split
from lflc_weka.numerics.threads import thread_count, thread_map

SMALL_ROWS, SMALL_VALUES = 4000, 2_000_000


class Trial(NamedTuple):
    measured: Measured
    fit_seconds: float
    predict_seconds: float
    tuned: dict[str, Any]


def run_trial(
    recipe: Recipe, data: Dataset, split: Split, names: Iterable[str], convention: str, seed: int, n_jobs: int
) -> Trial:
    start = perf_counter()
    learner = recipe.fit(data.take(split.train), seed, n_jobs)
    fitted = perf_counter()
    scores, probabilities, labels = learner.predict_all(data.X[split.test])
    predicted = perf_counter()
    measured = measure(
        data.Y[split.test], scores, labels, probabilities=probabilities, names=names, convention=convention
    )
    return Trial(measured, fitted - start, predicted - fitted, {name: getattr(learner, name) for name in recipe.tune})


def run_trials(
    recipe: Recipe,
    data: Dataset,
    protocol: Protocol,
    names: Sequence[str],
    convention: str,
    n_jobs: int,
    report: Callable[[int, int, str], None],
) -> list[Trial]:
    # On small data, threads that share one split often wait for each other, so each takes splits of its own.
    threads, finished = thread_count(n_jobs), count(1)
    is_small = len(data.Y) <= SMALL_ROWS and data.Y.size + data.X.size <= SMALL_VALUES
    outer, inner = (threads, 1) if is_small and len(protocol) >= 4 * threads else (1, threads)

    def run(split: Split) -> Trial:
        trial = run_trial(recipe, data, split, names, convention, protocol.seed, inner)
        report(next(finished), len(protocol), "")
        return trial

    report(0, len(protocol), "")
    return thread_map(run, protocol.splits(data.Y), outer)
