"""A learner as a user names it: an algorithm, its parameters, and the ones to tune."""

import copy
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lflc_weka import user_code
from lflc_weka.data.dataset import Dataset
from lflc_weka.errors import LflcError, argument_error
from lflc_weka.evaluation.arguments import check_whole
from lflc_weka.evaluation.assignments import Grid, combinations, options_text, value_text
from lflc_weka.evaluation.protocol import EvaluationProtocol
from lflc_weka.evaluation.registry import Measure, choose_measures, measure_identity
from lflc_weka.evaluation.shown import changed_parameters, shown_value
from lflc_weka.evaluation.trainer import Candidate, Trained, Trainer
from lflc_weka.learners.core.learner import Learner
from lflc_weka.learners.registry import LEARNERS
from lflc_weka.learners.resolver import JAVA_PREFIXES, resolve

DEFAULT_TUNE_MEASURE = "average_precision"
DEFAULT_TUNE_FOLDS = 3
NOT_SHOWN = ("classpath", "n_jobs")
"""Where and how fast a learner runs is no part of its name."""

_PRIVATE_MODULES = re.compile(r"(\._\w+)+(?=:)")


@dataclass(frozen=True)
class Recipe:
    """Making one checks every combination of its values, so that a mistake shows before any training.

    ``algorithm`` is whatever ``resolve`` takes, and ``name`` is the user's name for the learner in tables.
    """

    algorithm: Any
    parameters: Mapping[str, Any] = field(default_factory=dict)
    tune: Grid = field(default_factory=dict)
    tune_measure: Any = DEFAULT_TUNE_MEASURE
    tune_folds: int = DEFAULT_TUNE_FOLDS
    name: str = ""
    _candidates: list[Candidate] = field(default_factory=list, init=False, repr=False, compare=False)
    _measure: dict[str, Measure] = field(default_factory=dict, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        for name in self.parameters.keys() & self.tune.keys():
            raise LflcError(f"{name} is both fixed and tuned")
        for chosen in combinations(self.tune):
            learner = resolve(self.algorithm, {**self.parameters, **chosen})
            self._candidates.append(Candidate({name: shown_value(chosen[name]) for name in chosen}, learner))
        self._measure.update(choose_measures(self.tune_measure))
        self._check_tuning()

    def _check_tuning(self) -> None:
        check_whole("tune_folds", self.tune_folds, 2)
        if len(self._measure) != 1:
            raise argument_error("`tune_measure` must name one measure")
        (measure,) = self._measure.values()
        tunes_our_rule = "threshold" in self.tune and any(c.learner.threshold is not None for c in self._candidates)
        if tunes_our_rule and measure.needs != "labels":
            raise argument_error(
                "A threshold does not change the ranking, so tune it by a measure of label sets, "
                "such as `tune_measure=micro_f1`"
            )

    @property
    def _learner(self) -> Learner:
        """Any one candidate, for what they all share."""
        return self._candidates[0].learner

    @property
    def _method_class(self) -> type:
        """The learner's class, or that of the estimator behind the adapter."""
        return type(getattr(self._learner, "estimator", self._learner))

    @property
    def scheme(self) -> str:
        """The algorithm as ``-a`` takes it, without a file's folder, so that it is the same from anywhere."""
        if self._runs_in_meka_or_mulan:
            return self.algorithm
        if isinstance(self.algorithm, str) and user_code.is_reference(self.algorithm):
            return Path(self.algorithm).name
        return _PRIVATE_MODULES.sub("", self._learner.name)

    @property
    def display_name(self) -> str:
        if self.is_ours:
            return self._learner.display_name
        if self._runs_in_meka_or_mulan:
            return self.algorithm
        # A subclass must not inherit the name of the learner that it is compared with.
        return vars(self._method_class).get("display_name") or self.scheme.rpartition(":")[2]

    @property
    def _runs_in_meka_or_mulan(self) -> bool:
        return isinstance(self.algorithm, str) and self.algorithm.startswith(JAVA_PREFIXES)

    @property
    def is_ours(self) -> bool:
        """Other people's learners are called only as asked: never to warm up, and not from several threads at once."""
        return self._learner.name in list(LEARNERS)

    @property
    def uses_java(self) -> bool:
        return any(candidate.learner.uses_java() for candidate in self._candidates)

    @property
    def shown_parameters(self) -> dict[str, Any]:
        """The parameters that the user set, on an object or beside it, as plain data."""
        on_object = {} if isinstance(self.algorithm, str | type) else changed_parameters(self.algorithm)
        given = on_object | {name: shown_value(value) for name, value in self.parameters.items()}
        return {name: value for name, value in given.items() if name not in (*NOT_SHOWN, *self.tune)}

    @property
    def shown_tune(self) -> dict[str, list[Any]]:
        return {name: shown_value(values) for name, values in self.tune.items()}

    @property
    def options(self) -> str:
        """All that tells this learner from another of the same algorithm."""
        shown = dict(sorted(self.shown_parameters.items()))
        shown |= {f"tune:{name}": ",".join(map(value_text, values)) for name, values in self.shown_tune.items()}
        (measure_name,) = self._measure
        if self.tune and measure_name != DEFAULT_TUNE_MEASURE:
            shown["tune_measure"] = measure_name
        if self.tune and self.tune_folds != DEFAULT_TUNE_FOLDS:
            shown["tune_folds"] = self.tune_folds
        return options_text(shown)

    def __str__(self) -> str:
        return f"{self.scheme} {self.options}".strip()

    def identity(self) -> dict[str, Any]:
        """All of the learner that a result depends on, apart from the protocol's seed."""
        identity: dict[str, Any] = {"learners": [candidate.learner.identity() for candidate in self._candidates]}
        if self.tune:
            identity["tuning"] = {"measure": measure_identity(self._measure), "folds": self.tune_folds}
        return identity

    def algorithm_revision(self) -> list[str]:
        """Changes with the algorithm's code, whatever its parameters."""
        return [self._learner.identity()["revision"], user_code.fingerprint(self._method_class)]

    def build(self, seed: int, n_jobs: int) -> Learner:
        """The untrained learner of a recipe that tunes nothing."""
        return _with_defaults(self._learner, seed, n_jobs)

    def trainer(self, seed: int, n_jobs: int) -> Trainer:
        candidates = [Candidate(tuned, _with_defaults(learner, seed, n_jobs)) for tuned, learner in self._candidates]
        return Trainer(candidates, self._measure, self.tune_folds, n_jobs)

    def train(self, data: Dataset, seed: int, n_jobs: int) -> Trained:
        """Tune within these rows, if there is anything to tune, and then train on them all."""
        return self.trainer(seed, n_jobs).train(data, EvaluationProtocol(seed=seed))


def _with_defaults(learner: Learner, seed: int, n_jobs: int) -> Learner:
    """A copy with this seed and these threads, unless the learner was given its own."""
    learner = copy.copy(learner)
    if learner.random_state is None:
        learner.random_state = seed
    if learner.n_jobs == -1:
        learner.n_jobs = n_jobs
    return learner
