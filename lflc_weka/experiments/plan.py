"""An experiment as it is asked for, by arguments and a TOML file, and the grid that it stands for."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from lflc_weka.bridge.hosts import host_classpath, meka_classpath
from lflc_weka.data.writers import distinct_names
from lflc_weka.errors import LflcError, argument_error, suggestion
from lflc_weka.evaluation.protocol import protocols_of
from lflc_weka.evaluation.recipe import Recipe
from lflc_weka.evaluation.trial import Progress
from lflc_weka.experiments.config import SETTINGS, read_config
from lflc_weka.experiments.grid import DEFAULT_LEARNER, Entry, LearnerGrid, SharedChoices, recipes_of
from lflc_weka.experiments.results import Results
from lflc_weka.experiments.runner import run_entries
from lflc_weka.experiments.sources import READING, SECOND_FILES, DataSource, data_sources
from lflc_weka.learners.resolver import JAVA_PREFIXES


@dataclass(frozen=True)
class Plan:
    sources: list[DataSource]
    learners: list[LearnerGrid]
    parameters: Mapping[str, Any]
    tune: Mapping[str, Any]
    settings: Mapping[str, Any]

    @classmethod
    def of(
        cls,
        data: Any,
        learners: Any,
        parameters: Mapping[str, Any],
        tune: Mapping[str, Any],
        settings: Mapping[str, Any],
    ) -> Self:
        """Read the arguments of ``experiment``. They take precedence over a TOML file among the data."""
        known = [*SETTINGS, *READING, *SECOND_FILES]
        for name in settings.keys() - set(known):
            raise LflcError(f"An experiment has no setting {name!r}{suggestion(name, known)}")
        given = {name: value for name, value in settings.items() if value is not None}
        sources = data_sources(data)
        plan = cls(sources, _learner_grids(learners), parameters, tune, given)

        config_sources = [source for source in sources if source.paths and source.paths[0].suffix.lower() == ".toml"]
        if len(config_sources) > 1:
            raise LflcError("Give one TOML file at a time. A second run adds its results to the same folder")
        for source in config_sources:
            plan = plan._with_config(source)
        if not plan.sources:
            raise LflcError("The experiment names no data")
        if len(plan.sources) > 1 and given.keys() & SECOND_FILES:
            raise argument_error("`test` and `join` fit one data set. For several, give each its own in a TOML file")
        return plan

    def _with_config(self, config_source: DataSource) -> Self:
        config = read_config(config_source.paths[0])
        sources = []
        for source in self.sources:
            sources += config.sources if source is config_source else [source]
        # An argument replaces the file's choice for a parameter, whether either fixes or tunes it.
        chosen = {*self.parameters, *self.tune}
        return replace(
            self,
            sources=sources,
            learners=[*config.learners, *self.learners],
            parameters={**_without(config.parameters, chosen), **self.parameters},
            tune={**_without(config.tune, chosen), **self.tune},
            settings={**config.settings, **self.settings},
        )

    def run(self, folder: Path, n_jobs: int | None, scheduler: str | None, progress: Progress | None) -> Results:
        return run_entries(
            self.entries(), folder, self.settings.get("convention", "paper"), n_jobs, scheduler, progress
        )

    def entries(self) -> list[Entry]:
        """Check the learners and the protocols, and only then load the data."""
        recipes = self.recipes()
        reading = {name: value for name, value in self.settings.items() if name in (*READING, *SECOND_FILES)}
        sources = [source.with_options(reading) for source in self.sources]
        protocols = [protocols_of(self.settings, "test" in source.options) for source in sources]
        datasets = [source.load() for source in sources]
        names = distinct_names(source.name or data.name for source, data in zip(sources, datasets))
        return [
            Entry(name, data, own_protocols, recipes, source.files)
            for name, data, own_protocols, source in zip(names, datasets, protocols, sources)
        ]

    def recipes(self) -> list[Recipe]:
        shared = SharedChoices(
            self.parameters,
            self.tune,
            self.settings.get("tune_measure"),
            self.settings.get("tune_folds"),
            self._classpath(),
        )
        return recipes_of(self.learners or [LearnerGrid(DEFAULT_LEARNER)], shared)

    def _classpath(self) -> str | None:
        """Where MEKA and MULAN are, if a learner needs them. Not knowing that is an error before the run."""
        named = java_classpath(self.settings.get("meka_home"), self.settings.get("classpath"))
        for grid in self.learners:
            is_java = isinstance(grid.algorithm, str) and grid.algorithm.startswith(JAVA_PREFIXES)
            if is_java and "classpath" not in {*grid.parameters, *self.parameters}:
                return os.pathsep.join(host_classpath(named))
        if named:
            raise argument_error("`meka_home` and `classpath` are for learners of MEKA and MULAN, and none needs them")
        return None


def _without(choices: Mapping[str, Any], names: set[str]) -> dict[str, Any]:
    return {name: values for name, values in choices.items() if name not in names}


def _learner_grids(learners: Any) -> list[LearnerGrid]:
    if isinstance(learners, Mapping):
        return [replace(_learner_grid(learner), name=str(name)) for name, learner in learners.items()]
    if isinstance(learners, list | tuple):
        return [_learner_grid(learner) for learner in learners]
    return [] if learners is None else [_learner_grid(learners)]


def _learner_grid(learner: Any) -> LearnerGrid:
    if isinstance(learner, LearnerGrid):
        return learner
    return LearnerGrid.parse(learner) if isinstance(learner, str) else LearnerGrid(learner)


def java_classpath(meka_home: str | Path | None, classpath: str | None) -> str | None:
    """MEKA's jars, and then the class path."""
    parts = [meka_classpath(meka_home) if meka_home else None, classpath]
    return os.pathsep.join(part for part in parts if part) or None
