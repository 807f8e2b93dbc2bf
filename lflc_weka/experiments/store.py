"""An experiment's folder: ``experiment.json`` lists the grid, and ``cells/`` has a file for each finished cell."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from math import nan
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from lflc_weka.data.output import PARTIAL_SUFFIX, write_text
from lflc_weka.errors import file_error
from lflc_weka.experiments.results import Result

FORMAT = "lflc-weka experiment"
VERSION = 1
MANIFEST = "experiment.json"
OWN_FILES = (MANIFEST, "results.arff", "results.csv", "report.html", "report.md", "report.tex")

Json = dict[str, Any]


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def json_ready(value: Any) -> Any:
    """JSON has no NaN, so an undefined value is null."""
    if isinstance(value, dict):
        return {key: json_ready(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(json_ready, value))
    return None if value != value else value


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out. The operating system frees the lock however this process ends."""
        is_ours = self._read(self.folder / MANIFEST) or (
            (self.folder / MANIFEST).exists() and any(self.folder.glob("cells/*.json"))
        )
        if not is_ours and (clash := next((path for name in OWN_FILES if (path := self.folder / name).exists()), None)):
            message = "is not from an experiment of ours and would be overwritten; choose another folder"
            raise file_error(clash, None, message)
        try:
            (self.folder / "cells").mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.folder / ".lock", timeout=0).acquire()
        except Timeout:
            raise file_error(
                self.folder, None, "is in use by another run; wait for it, or choose another folder"
            ) from None
        except OSError as error:
            raise file_error(self.folder, None, f"cannot be written: {error.strerror}") from None
        with lock:
            for name in ("cells/", f".{MANIFEST}", ".results"):
                for leftover in self.folder.glob(f"{name}.*{PARTIAL_SUFFIX}"):
                    leftover.unlink()
            yield

    def write_manifest(self, cells: list[Json]) -> None:
        self._write(self.folder / MANIFEST, {"cells": cells})

    def write_cell(self, key: str, content: Json) -> None:
        content = json_ready(content)
        self._write(self._cell_path(key), content | {"checksum": digest(content)})

    def read_cell(self, key: str) -> Json | None:
        """None if the cell is missing or damaged."""
        content = self._read(self._cell_path(key))
        if content is None or content.pop("checksum", None) != digest(content) or digest(content["settings"]) != key:
            return None
        return content

    def results(self) -> list[Result]:
        """A result for each cell of the grid, without measures where it has not finished."""
        if (manifest := self._read(self.folder / MANIFEST)) is None:
            raise file_error(self.folder, None, f"is not an experiment's folder: it has no readable {MANIFEST}")
        try:
            return [self._result(**entry) for entry in manifest["cells"]]
        except (KeyError, TypeError) as error:
            raise file_error(self.folder / MANIFEST, None, "is damaged; run the experiment again to mend it") from error

    def _result(self, key: str, convention: str, **place: Any) -> Result:
        if (cell := self.read_cell(key)) is None:
            return Result(**place, measures={}, source=convention)
        measures = {name: nan if value is None else value for name, value in cell["measures"].items()}
        return Result(**place, measures=measures, source=convention, **cell["times"])

    def _cell_path(self, key: str) -> Path:
        return self.folder / "cells" / f"{key}.json"

    def _write(self, path: Path, content: Json) -> None:
        write_text(path, json.dumps({"format": FORMAT, "version": VERSION} | content, indent=1) + "\n")

    def _read(self, path: Path) -> Json | None:
        try:
            content = json.loads(path.read_bytes())
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return None
        if not isinstance(content, dict) or content.pop("format", None) != FORMAT:
            return None
        if (version := content.pop("version", None)) not in range(1, VERSION + 1):
            raise file_error(path, None, f"has format version {version}, which needs a newer lflc-weka")
        return content


def read_experiment(folder: Path) -> list[Result]:
    return Store(folder).results()
