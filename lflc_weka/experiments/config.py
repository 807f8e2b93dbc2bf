"""An experiment written as a TOML file. docs/experiments.md has an example."""

import tomllib
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from lflc_weka.errors import file_error, suggestion
from lflc_weka.experiments.grid import LearnerGrid
from lflc_weka.experiments.sources import DataSource

SETTINGS: dict[str, Any] = {
    "output": str,
    "folds": int,
    "repeats": int,
    "train_fraction": float | list,
    "split": str,
    "seed": int,
    "group_by": str,
    "order_by": str,
    "hide_labels": int | float | list,
    "flip_labels": int | float | list,
    "convention": str,
    "tune_measure": str,
    "tune_folds": int,
    "meka_home": str,
    "classpath": str,
}
"""What applies to the whole experiment, with its type in the file."""

_FILE_KEYS = {**SETTINGS, "data": list, "learners": list, "parameters": dict, "tune": dict}
_LEARNER_KEYS = {"algorithm": str, "parameters": dict, "tune": dict, "name": str}
_DATA_KEYS = {
    "path": str,
    "name": str,
    "xml": str,
    "labels": int | str | list,
    "id": list,
    "text": list,
    "nominal": list,
    "encoding": str,
    "test": str,
    "join": str,
}
_PATH_KEYS = ("path", "xml", "test", "join", "output", "meka_home")


class Config(NamedTuple):
    sources: list[DataSource]
    learners: list[LearnerGrid]
    parameters: dict[str, Any]
    tune: dict[str, Any]
    settings: dict[str, Any]


def read_config(path: Path) -> Config:
    """Paths in the file are relative to it."""
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, OSError) as error:
        raise file_error(path, None, f"cannot be read as TOML: {error}") from None
    top = _checked(path, document, _FILE_KEYS, "file")
    return Config(
        sources=[_source(path, entry) for entry in top.get("data", [])],
        learners=[_learner(path, entry) for entry in top.get("learners", [])],
        parameters=top.get("parameters", {}),
        tune=top.get("tune", {}),
        settings={name: value for name, value in top.items() if name in SETTINGS},
    )


def _source(path: Path, entry: Any) -> DataSource:
    options = _checked(path, _as_table(path, entry, "data entry", "path"), _DATA_KEYS, "data entry")
    origin = options.pop("path")
    name = options.pop("name", "")
    if "id" in options:
        options["identifiers"] = options.pop("id")
    return DataSource(origin, name, options)


def _learner(path: Path, entry: Any) -> LearnerGrid:
    if isinstance(entry, str):
        return LearnerGrid(**_code_beside(path, asdict(LearnerGrid.parse(entry))))
    return LearnerGrid(**_checked(path, _as_table(path, entry, "learner", "algorithm"), _LEARNER_KEYS, "learner"))


def _as_table(path: Path, entry: Any, what: str, main_key: str) -> dict[str, Any]:
    if isinstance(entry, str):
        return {main_key: entry}
    if not isinstance(entry, dict) or main_key not in entry:
        raise file_error(path, None, f"each {what} must be a text, or a table with the key {main_key!r}")
    return entry


def _checked(path: Path, table: dict[str, Any], kinds: dict[str, Any], what: str) -> dict[str, Any]:
    checked = {}
    for key, value in table.items():
        if key not in kinds:
            raise file_error(path, None, f"the {what} has an unknown key {key!r}{suggestion(key, kinds)}")
        if not isinstance(value, kinds[key]) or isinstance(value, bool):
            raise file_error(path, None, f"{key} = {value!r} has the wrong type")
        if key in _PATH_KEYS:
            checked[key] = path.parent / Path(value).expanduser()
        else:
            checked[key] = value if key in ("data", "learners") else _code_beside(path, value)
    return checked


def _code_beside(path: Path, value: Any) -> Any:
    """Find each ``file.py:Name`` in the value from the TOML file's folder."""
    if isinstance(value, dict):
        return {key: _code_beside(path, item) for key, item in value.items()}
    if isinstance(value, list):
        return [_code_beside(path, item) for item in value]
    if isinstance(value, str) and ".py:" in value:
        return str(path.parent / value)
    return value
