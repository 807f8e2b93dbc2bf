"""A task: one trial of a grid, with all that running it and recognising its stored result take."""

import platform
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple

from lflc_weka.data.dataset import Dataset
from lflc_weka.data.statistics import describe
from lflc_weka.errors import LflcError
from lflc_weka.evaluation.protocol import EvaluationProtocol
from lflc_weka.evaluation.recipe import Recipe
from lflc_weka.evaluation.registry import MEASURES
from lflc_weka.evaluation.splits import Split
from lflc_weka.evaluation.trainer import Trainer
from lflc_weka.evaluation.trial import run_trial, warm_up
from lflc_weka.experiments.grid import Entry
from lflc_weka.experiments.json_files import Json, digest, json_ready
from lflc_weka.experiments.listings import Listing
from lflc_weka.experiments.results import Result
from lflc_weka.experiments.scores import packed_scores
from lflc_weka.version import __version__

LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "python-weka-wrapper3")
STATISTICS = ("instances", "features", "cardinality", "density", "distinct_label_sets")

_warmed_up: set[tuple[str, str]] = set()
"""The learners that this process has started up, each with the data set that it did so on."""


class Finished(NamedTuple):
    """The content of a trial's two files."""

    content: Json
    scores: bytes


@dataclass(frozen=True)
class Task:
    """``settings`` holds all that the result depends on, and the listing's key is its digest."""

    listing: Listing
    settings: Json
    trainer: Trainer
    protocol: EvaluationProtocol
    split: Split
    needs_warm_up: bool

    def __str__(self) -> str:
        result = self.listing.result
        return f"{result.dataset}, {result.name or result.learner}, run {result.run}, fold {result.fold}"

    def run(self, data: Dataset) -> Finished | str:
        """The trial's files, or why it failed."""
        try:
            return self._run(data)
        except LflcError as error:
            return str(error)
        except Exception as error:
            return f"{type(error).__name__}: {error}"

    def _run(self, data: Dataset) -> Finished:
        pairing = (self.listing.result.learner, self.listing.result.data_checksum)
        if self.needs_warm_up and pairing not in _warmed_up:
            warm_up(self.trainer, data, self.split)
            _warmed_up.add(pairing)
        trial, answers = run_trial(self.trainer, data, self.protocol, self.split, MEASURES, self.listing.result.source)
        content = {
            "settings": self.settings,
            "measures": trial.measured.overall,
            "tuned": json_ready(trial.tuned),
            "times": {name: getattr(trial, name) for name in ("tune_seconds", "fit_seconds", "predict_seconds")},
            "finished": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "versions": _versions(),
        }
        return Finished(content, packed_scores(answers, trial.measured, self.split.test, data.label_names))


@cache
def _versions() -> Json:
    libraries = {name: version(name) for name in LIBRARIES}
    return {"lflc-weka": __version__, "python": platform.python_version(), **libraries}


def data_statistics(data: Dataset) -> Json:
    described = describe(data)
    return {name: described[name] for name in STATISTICS} | {"labels": len(data.label_names)}


def tasks_of(entry: Entry, convention: str, n_jobs: int, data_files: dict[str, str]) -> Iterator[Task]:
    data_checksum = entry.data.checksum()
    for protocol in entry.protocols:
        splits = protocol.splits(entry.data)
        split_checksums = [digest([split.train.tolist(), split.test.tolist()]) for split in splits]
        for recipe in entry.recipes:
            trainer = recipe.trainer(protocol.seed, n_jobs)
            identity = json_ready(recipe.identity())
            algorithm_checksum = digest(recipe.algorithm_revision())
            learner_checksum = digest(identity)
            for split, split_checksum in zip(splits, split_checksums):
                checksums = {"data_checksum": data_checksum, "split_checksum": split_checksum}
                settings = {**checksums, **identity, **_protocol_settings(protocol, split, recipe)}
                settings["convention"] = convention
                result = _unfinished_result(entry.name, recipe, protocol, split, source=convention, **checksums)
                listing = Listing(digest(settings), result, algorithm_checksum, learner_checksum, data_files)
                yield Task(listing, settings, trainer, protocol, split, recipe.is_ours)


def _protocol_settings(protocol: EvaluationProtocol, split: Split, recipe: Recipe) -> Json:
    """What the protocol decides beside the split's rows."""
    settings: Json = {"seed": protocol.seed}
    if protocol.hide_labels or protocol.flip_labels:
        settings["noise"] = [protocol.hide_labels or 0, protocol.flip_labels or 0, split.run, split.fold]
    if recipe.tune:
        settings["tuning_follows"] = [protocol.group_by, protocol.order_by]
    return json_ready(settings)


def _unfinished_result(dataset: str, recipe: Recipe, protocol: EvaluationProtocol, split: Split, **more: Any) -> Result:
    is_hold_out = not protocol.folds and protocol.split != "given"
    return Result(
        dataset=dataset,
        scheme=recipe.scheme,
        options=recipe.options,
        run=split.run,
        fold=split.fold,
        train_size=len(split.train),
        test_size=len(split.test),
        name=recipe.name,
        display_name=recipe.display_name,
        parameters=json_ready(recipe.shown_parameters),
        tune=json_ready(recipe.shown_tune),
        protocol=protocol.kind,
        seed=protocol.seed,
        train_fraction=protocol.splitter().fraction if is_hold_out else None,
        hide_labels=protocol.hide_labels,
        flip_labels=protocol.flip_labels,
        **more,
    )
