"""What to run to repeat a paper: its learners with its settings, and the study of LFLC's two parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lflc_weka.errors import LflcError
from lflc_weka.evaluation.assignments import options_text, single_values
from lflc_weka.evaluation.recipe import Recipe
from lflc_weka.experiments.grid import LearnerGrid
from lflc_weka.experiments.paper_data import KEPT_SHARE, PaperData
from lflc_weka.experiments.published import Paper
from lflc_weka.learners.resolver import resolve

# The paper's r and t. Our copy of it has lost the values that it tried.
STUDY_CENTRE = {"ratio": 0.1, "n_trees": 3}
STUDY_VALUES = {"ratio": (0.02, 0.05, 0.1, 0.2, 0.3), "n_trees": (1, 3, 5, 9)}


@dataclass(frozen=True)
class Contestant:
    """A learner of a reproduction. ``parameters`` are those that the user set, beyond the paper's settings."""

    algorithm: str
    is_in_paper: bool
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.algorithm} {self.options}".strip()

    @property
    def options(self) -> str:
        return options_text(self.parameters)

    @property
    def is_as_published(self) -> bool:
        return self.is_in_paper and not self.parameters

    @property
    def has_base(self) -> bool:
        return "base" in resolve(self.algorithm).settings() and "base" not in self.parameters

    def recipe(self, dataset: PaperData, base: str | None) -> Recipe:
        """A learner from outside the paper keeps its own defaults, but gets the same features."""
        settings: dict[str, Any] = {}
        if self.is_in_paper:
            settings["scale"] = "none"
        if dataset.needs_cut:
            settings["top_features"] = KEPT_SHARE
        if self.is_in_paper and self.algorithm == "br":
            # The published rows rank BR's 0/1 predictions.
            settings["hard"] = True
        if base and self.has_base:
            settings["base"] = base
        return Recipe(self.algorithm, settings | dict(self.parameters))


def contestants(paper: Paper, wanted: Sequence[str]) -> list[Contestant]:
    """Each wanted one is an algorithm, perhaps with parameters. The paper's come first, in its order."""
    parsed = (_contestant(paper, text) for text in wanted or paper.algorithms)
    chosen = {str(contestant): contestant for contestant in parsed}.values()
    places = {algorithm: place for place, algorithm in enumerate(paper.algorithms)}
    return sorted(chosen, key=lambda contestant: places.get(contestant.algorithm, len(places)))


def _contestant(paper: Paper, text: str) -> Contestant:
    grid = LearnerGrid.parse(text)
    if grid.tune or grid.name:
        raise LflcError(f"{text!r}: a reproduction neither tunes nor renames a learner; run an experiment for that")
    # An unknown name is refused here, before any data is read.
    name = resolve(grid.algorithm).name
    is_in_paper = name in paper.algorithms
    return Contestant(name if is_in_paper else grid.algorithm, is_in_paper, single_values(grid.parameters))


def study_contestants() -> list[Contestant]:
    """LFLC as published, and with one parameter at a time moved."""
    moved = [{name: value} for name, values in STUDY_VALUES.items() for value in values if value != STUDY_CENTRE[name]]
    return [Contestant("lflc", True, parameters) for parameters in [{}, *moved]]
