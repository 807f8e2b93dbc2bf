"""An experiment's grid: data sets x protocols x recipes."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from lflc_weka.data.dataset import Dataset
from lflc_weka.errors import LflcError, argument_error, excerpt, suggestion
from lflc_weka.evaluation.assignments import combinations, parse_grid, single_values
from lflc_weka.evaluation.protocol import EvaluationProtocol
from lflc_weka.evaluation.recipe import Recipe
from lflc_weka.learners.core.learner import Learner
from lflc_weka.learners.resolver import resolve

DEFAULT_LEARNER = "lflc"
TUNE_PREFIX = "tune:"


class Entry(NamedTuple):
    """A data set under its name in the tables, with all that is run on it, and the files that it was read from."""

    name: str
    data: Dataset
    protocols: Sequence[EvaluationProtocol]
    recipes: Sequence[Recipe]
    files: Sequence[Path] = ()


@dataclass(frozen=True)
class LearnerGrid:
    """A learner for ``experiment``, with parameters of its own.

    Parameters
    ----------
    algorithm : str or estimator
        A name such as ``"lift"``, ``"module:Class"``, ``"file.py:Class"``, or any scikit-learn estimator.
    parameters : dict, optional
        A value for each parameter, or a list of values, each of which is a learner of its own in the results.
    tune : dict, optional
        For each parameter, the values among which cross-validation chooses within each training part.
    name : str, optional
        The name that tables show.

    Examples
    --------
    >>> LearnerGrid.parse("mlknn smoothing=1,2 tune:n_neighbours=5,10 name=kNN")
    LearnerGrid(algorithm='mlknn', parameters={'smoothing': [1, 2]}, tune={'n_neighbours': [5, 10]}, name='kNN')
    """

    algorithm: Any
    parameters: Mapping[str, Any] = field(default_factory=dict)
    tune: Mapping[str, Any] = field(default_factory=dict)
    name: str = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read what ``-a`` takes: an algorithm, then ``NAME=V1,V2``, ``tune:NAME=V1,V2`` and ``name=TEXT``."""
        if text.startswith("meka."):
            return cls(text)
        try:
            algorithm, *assignments = shlex.split(text)
        except ValueError:
            raise LflcError(f"The learner {excerpt(text)} is empty or has an unclosed quote") from None
        grid = parse_grid(assignments)
        name = grid.pop("name", [""])[-1]
        parameters = {key: values for key, values in grid.items() if not key.startswith(TUNE_PREFIX)}
        tune = {key.removeprefix(TUNE_PREFIX): values for key, values in grid.items() if key not in parameters}
        return cls(algorithm, parameters, tune, name)


@dataclass(frozen=True)
class SharedChoices:
    """What is chosen for all learners at once. A parameter goes to those that have it and do not set it themselves."""

    parameters: Mapping[str, Any] = field(default_factory=dict)
    tune: Mapping[str, Any] = field(default_factory=dict)
    tune_measure: Any = None
    tune_folds: int | None = None
    classpath: str | None = None


def recipes_of(grids: Sequence[LearnerGrid], shared: SharedChoices) -> list[Recipe]:
    """A recipe for each combination of each learner's values. A choice that would change nothing is refused."""
    if "name" in shared.parameters and len(grids) > 1:
        raise LflcError('name= would give all learners one name. Give it with the learner, as in "lift name=Ours"')
    recipes = []
    unused = (shared.parameters.keys() - {"name"}) | shared.tune.keys()
    for grid in grids:
        learner = resolve(grid.algorithm)
        open_names = _open_names(grid, learner, {*shared.parameters, *shared.tune, "classpath"})
        unused -= open_names
        recipes += _own_recipes(grid, learner, open_names, shared)
    if unused:
        name = min(unused)
        known = {key for grid in grids for key in resolve(grid.algorithm).settings()}
        reason = "each sets its own or lacks it" if name in known else f"none has it{suggestion(name, known)}"
        raise LflcError(f"The parameter {name!r} reaches no learner: {reason}")
    if (shared.tune_measure or shared.tune_folds) and not any(recipe.tune for recipe in recipes):
        raise argument_error("`tune_measure` and `tune_folds` apply to tuning, but nothing is tuned; give `tune`")
    return recipes


def single_recipe(grid: LearnerGrid, shared: SharedChoices) -> Recipe:
    """The recipe of typed choices that must give each parameter one value."""
    single_values(grid.parameters)
    single_values(shared.parameters)
    return recipes_of([grid], shared)[0]


def _open_names(grid: LearnerGrid, learner: Learner, offered: set[str]) -> set[str]:
    """The offered names that the learner has, or holds as it does ``base__C``, and does not set itself."""
    known = learner.settings()
    return {name for name in offered if name.partition("__")[0] in known} - {*grid.parameters, *grid.tune}


def _own_recipes(grid: LearnerGrid, learner: Learner, open_names: set[str], shared: SharedChoices) -> list[Recipe]:
    parameters = {name: values for name, values in shared.parameters.items() if name in open_names or name == "name"}
    parameters |= grid.parameters
    if shared.classpath and "classpath" in open_names:
        parameters["classpath"] = shared.classpath
    tune = {name: values for name, values in shared.tune.items() if name in open_names} | dict(grid.tune)
    tuning = {"tune_measure": shared.tune_measure, "tune_folds": shared.tune_folds}
    tuning = {name: value for name, value in tuning.items() if value is not None}

    recipes = []
    for chosen in combinations(_as_grid(parameters, learner)):
        shared_name = chosen.pop("name", "")
        name = str(grid.name or shared_name)
        recipes.append(Recipe(grid.algorithm, chosen, _as_grid(tune, learner), name=name, **tuning))
    return recipes


def _as_grid(choices: Mapping[str, Any], learner: Learner) -> dict[str, list[Any]]:
    """A list is the values to try, unless the parameter takes that very list, as a chain's order does."""
    declared = learner.declared()
    grid = {}
    for name, value in choices.items():
        is_one_value = name in declared and declared[name].allowed.accepts(value)
        if is_one_value or not isinstance(value, list | range | np.ndarray):
            grid[name] = [value]
        elif not len(value):
            raise LflcError(f"{name} has an empty list of values")
        else:
            grid[name] = value.tolist() if isinstance(value, np.ndarray) else list(value)
    return grid
