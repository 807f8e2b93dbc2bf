"""A learner as a user names it: an algorithm, its parameters, and the ones to tune."""

import ast
import re
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import Any

import numpy as np

from lflc_weka.data.dataset import Dataset
from lflc_weka.errors import LflcError, suggestion
from lflc_weka.evaluation.measure_names import MEASURES, check_measure
from lflc_weka.evaluation.measures import mean_and_std, measure
from lflc_weka.evaluation.splits import Protocol
from lflc_weka.learners.base import MultiLabelLearner
from lflc_weka.learners.catalog import learner_class
from lflc_weka.learners.java_learner import JavaLearner, is_java_learner
from lflc_weka.learners.parameters import PARAMETERS, check_parameters

TUNING_FOLDS = 3

Grid = Mapping[str, list[Any]]


def parse_value(name: str, text: str) -> Any:
    text = text.strip()
    words = {"true": True, "false": False, "none": None}
    try:
        literal = words[text.lower()] if text.lower() in words else ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        literal = text
    # "none" is a word to scale, and None to the others.
    fitting = [value for value in (literal, text.lower()) if name in PARAMETERS and PARAMETERS[name][1].accepts(value)]
    return fitting[0] if fitting else literal


def parse_grid(assignments: Iterable[str]) -> dict[str, list[Any]]:
    """Read ``NAME=VALUE`` or ``NAME=VALUE,VALUE``. Commas in brackets, or in a base learner's options, do not part."""
    grid: dict[str, list[Any]] = {}
    for assignment in assignments:
        name, equals, text = assignment.partition("=")
        if not equals or not (name := name.strip()):
            raise LflcError(f"A parameter is given as NAME=VALUE, not {assignment!r}")
        masked = re.sub(r"\[(?:[^][]|\[[^][]*\])*\]", lambda match: "_" * len(match[0]), text)
        commas = re.finditer(r",(?=\s*(?:smo\b|native\b|weka\.))" if name == "base" else ",", masked)
        cuts = [-1, *(comma.start() for comma in commas), len(text)]
        grid.setdefault(name, []).extend(parse_value(name, text[a + 1 : b]) for a, b in pairwise(cuts))
    return grid


def combinations(grid: Grid) -> list[dict[str, Any]]:
    return [dict(zip(grid, values)) for values in product(*grid.values())]


def value_text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) or value is None else str(value).replace(", ", ",")


def options_text(parameters: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={shlex.quote(value_text(value))}" for name, value in parameters.items())


def unfitted(algorithm: str) -> MultiLabelLearner:
    return JavaLearner(command=algorithm) if is_java_learner(algorithm) else learner_class(algorithm)()


@dataclass(frozen=True)
class Recipe:
    algorithm: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    tune: Grid = field(default_factory=dict)
    tune_measure: str = "average_precision"

    def __post_init__(self) -> None:
        known = unfitted(self.algorithm).get_params()
        for name in (*self.parameters, *self.tune):
            if name not in known:
                raise LflcError(
                    f"{self.algorithm} has no parameter {name!r}{suggestion(name, known)}. It has {', '.join(known)}"
                )
            if name in self.parameters and name in self.tune:
                raise LflcError(f"{name} is both fixed and tuned")
        for values in (self.parameters, *combinations(self.tune)):
            check_parameters(values)
        check_measure(self.tune_measure)

    def __str__(self) -> str:
        return f"{self.algorithm} {self.options}".strip()

    @property
    def options(self) -> str:
        tuned = {f"tune:{name}": ",".join(map(value_text, values)) for name, values in self.tune.items()}
        return options_text({name: value for name, value in self.parameters.items() if name != "classpath"} | tuned)

    def build(self, seed: int, n_jobs: int, **chosen: Any) -> MultiLabelLearner:
        return unfitted(self.algorithm).set_params(
            **{"random_state": seed, "n_jobs": n_jobs, **self.parameters, **chosen}
        )

    def fit(self, data: Dataset, seed: int, n_jobs: int) -> MultiLabelLearner:
        """Tune by cross-validation within these rows, if there is anything to tune, and then fit them all."""
        candidates = combinations(self.tune)
        best = max(candidates, key=lambda chosen: self._merit(data, seed, n_jobs, chosen)) if self.tune else {}
        return self.build(seed, n_jobs, **best).fit(data)

    def _merit(self, data: Dataset, seed: int, n_jobs: int, chosen: dict[str, Any]) -> float:
        name, values = self.tune_measure, []
        for split in Protocol(folds=TUNING_FOLDS, seed=seed).splits(data.Y):
            learner = self.build(seed, n_jobs, **chosen).fit(data.take(split.train))
            scores, probabilities, labels = learner.predict_all(data.X[split.test])
            values.append(
                measure(data.Y[split.test], scores, labels, probabilities=probabilities, names=[name]).overall[name]
            )
        mean = mean_and_std(values)[0]
        return -np.inf if np.isnan(mean) else -mean if MEASURES[name].lower_is_better else mean


def single_recipe(algorithm: str, grid: Grid, tune: Grid, tune_measure: str = "average_precision") -> Recipe:
    for name, values in grid.items():
        if len(values) > 1:
            raise LflcError(
                f"{name} has several values. Use --tune to choose among them or `lflc experiment` to try each; "
                "write decimals with a point, and a list in brackets"
            )
    return Recipe(algorithm, combinations(grid)[0], tune, tune_measure)
