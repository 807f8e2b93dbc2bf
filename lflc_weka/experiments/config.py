"""An experiment written as a TOML file. docs/experiments.md has an example."""

import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from lflc_weka.errors import file_error, suggestion
from lflc_weka.experiments.grid import LearnerGrid

_LIST_PARAMETERS = {"order": 1, "subsets": 2, "nominal": 2}
_SETTINGS = {"output": str, "folds": int, "repeats": int, "train_fraction": float, "split": str, "seed": int}
_SETTINGS |= {"convention": str, "tune_measure": str, "meka_home": str, "classpath": str}
_PATHS = ("path", "xml", "test", "output", "meka_home")


class Source(NamedTuple):
    path: Path
    xml: Path | None = None
    labels: Any = None
    id: tuple[str, ...] = ()
    test: Path | None = None
    name: str | None = None


class Config(NamedTuple):
    sources: list[Source]
    learners: list[LearnerGrid]
    shared: LearnerGrid
    settings: dict[str, Any]


def read_config(path: Path) -> Config:
    """Paths in the file are relative to it."""

    def table(value: Any, kinds: dict[str, Any], where: str, required: str = "") -> dict[str, Any]:
        value = {required: value} if isinstance(value, str) else value
        if not isinstance(value, dict) or (required and required not in value):
            raise file_error(path, None, f"each {where} must be a text, or a table with the key {required!r}")
        for key, item in value.items():
            if key not in kinds:
                raise file_error(path, None, f"the {where} has an unknown key {key!r}{suggestion(key, kinds)}")
            if not isinstance(item, kinds[key]) or isinstance(item, bool):
                raise file_error(path, None, f"{key} = {item!r} has the wrong type")
        return {key: path.parent / Path(item).expanduser() if key in _PATHS else item for key, item in value.items()}

    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, OSError) as error:
        raise file_error(path, None, f"cannot be read as TOML: {error}") from None
    grids = {"parameters": dict, "tune": dict}
    top = table(document, {**_SETTINGS, **grids, "data": list, "learners": list}, "file")
    source_kinds = {"path": str, "xml": str, "labels": int | str | list, "id": list, "test": str, "name": str}
    sources = [Source(**table(item, source_kinds, "data entry", "path")) for item in top.pop("data", [])]
    learners = [
        _learner(**table(item, {"algorithm": str, **grids}, "learner", "algorithm")) for item in top.pop("learners", [])
    ]
    return Config(sources, learners, _learner("", top.pop("parameters", None), top.pop("tune", None)), top)


def _learner(
    algorithm: str, parameters: dict[str, Any] | None = None, tune: dict[str, Any] | None = None
) -> LearnerGrid:
    def depth(value: Any) -> int:
        return 1 + depth(value[0]) if isinstance(value, list) and value else 0

    def as_grid(values: dict[str, Any] | None) -> dict[str, list[Any]]:
        return {name: v if depth(v) > _LIST_PARAMETERS.get(name, 0) else [v] for name, v in (values or {}).items()}

    return LearnerGrid(algorithm, as_grid(parameters), as_grid(tune))
