"""An experiment's grid: data sets x recipes x splits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lflc_weka.data.dataset import Dataset
from lflc_weka.errors import LflcError
from lflc_weka.evaluation.recipe import Grid, Recipe, combinations, unfitted
from lflc_weka.evaluation.splits import Protocol, Split
from lflc_weka.experiments.store import Json, digest


class Entry(NamedTuple):
    """A data set under its name in the tables, with the splits that every recipe gets."""

    name: str
    data: Dataset
    protocol: Protocol
    recipes: Sequence[Recipe]


class Cell(NamedTuple):
    """``settings`` holds all that the result depends on, and ``key`` is its digest."""

    dataset: str
    recipe: Recipe
    split: Split
    settings: Json
    key: str

    def __str__(self) -> str:
        return f"{self.dataset}, {self.recipe}, run {self.split.run}, fold {self.split.fold}"

    def listing(self) -> Json:
        place = {"dataset": self.dataset, "scheme": self.recipe.algorithm, "options": self.recipe.options}
        sizes = {"train_size": len(self.split.train), "test_size": len(self.split.test)}
        return {
            "key": self.key,
            "convention": self.settings["convention"],
            **place,
            "run": self.split.run,
            "fold": self.split.fold,
            **sizes,
        }


@dataclass
class LearnerGrid:
    """An algorithm with the values to try, and those to tune."""

    algorithm: str
    parameters: Grid = field(default_factory=dict)
    tune: Grid = field(default_factory=dict)


def recipes_of(
    learners: Sequence[LearnerGrid], shared: LearnerGrid, tune_measure: str, classpath: str | None
) -> list[Recipe]:
    """Each shared parameter goes to the learners that have it, unless a learner sets it itself."""
    recipes, unused = {}, {*shared.parameters, *shared.tune}
    for learner in learners:
        known = unfitted(learner.algorithm).get_params().keys()
        open_names = known - {*learner.parameters, *learner.tune}
        if learner.algorithm.startswith("meka."):
            open_names.discard("base")
        unused -= open_names
        parameters = {name: values for name, values in shared.parameters.items() if name in open_names}
        parameters |= {**learner.parameters, **({"classpath": [classpath]} if "classpath" in known else {})}
        tune = {name: values for name, values in shared.tune.items() if name in open_names} | dict(learner.tune)
        for chosen in combinations(parameters):
            recipe = Recipe(learner.algorithm, chosen, tune, tune_measure)
            recipes[str(recipe)] = recipe
    if unused:
        raise LflcError(
            f"The parameter {min(unused)!r} reaches no learner: each lacks it (see `lflc algorithms`) or sets its own"
        )
    return list(recipes.values())


def cells_of(entry: Entry, convention: str) -> Iterator[Cell]:
    checksum, seed, splits = entry.data.checksum(), entry.protocol.seed, list(entry.protocol.splits(entry.data.Y))
    rows = [digest([split.train.tolist(), split.test.tolist()]) for split in splits]
    for recipe in entry.recipes:
        # Defaults are spelled out, so that a release which changes one does not reuse the old cells.
        parameters: dict[str, Any] = {
            name: int(value) if isinstance(value, float) and value.is_integer() else value
            for name, value in recipe.build(seed, 1).get_params(deep=False).items()
            if name != "n_jobs"
        }
        tuning = {"tune": dict(recipe.tune), "tune_measure": recipe.tune_measure} if recipe.tune else {}
        for split, split_digest in zip(splits, rows):
            settings: Json = {"data_checksum": checksum, "algorithm": recipe.algorithm, "parameters": parameters}
            settings |= {**tuning, "seed": seed, "split_checksum": split_digest, "convention": convention}
            yield Cell(entry.name, recipe, split, settings, digest(settings))
