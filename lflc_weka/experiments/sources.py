"""Where an experiment's data sets come from."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

from lflc_weka.data import frames
from lflc_weka.data.dataset import Dataset, join, load_dataset
from lflc_weka.data.label_columns import xml_beside
from lflc_weka.errors import LflcError
from lflc_weka.evaluation.arguments import ArgumentError

READING = ("xml", "labels", "identifiers", "text", "nominal", "encoding")
"""The arguments of ``load_dataset``."""
SECOND_FILES = ("test", "join")


@dataclass(frozen=True)
class DataSource:
    """``origin`` is a path, a data frame, a ``Dataset`` or a pair (X, Y). ``options`` say how to read the first two."""

    origin: Any
    name: str = ""
    options: Mapping[str, Any] = field(default_factory=dict)

    def with_options(self, options: Mapping[str, Any]) -> Self:
        return replace(self, options={**self.options, **options})

    @property
    def paths(self) -> list[Path]:
        """The data files."""
        if not isinstance(self.origin, str | PathLike):
            return []
        return data_paths(self.origin, self.options.get("test"), self.options.get("join"))

    @property
    def files(self) -> list[Path]:
        """The data files and the label file."""
        xml = self.options.get("xml") or (self.paths and xml_beside(self.paths[0]))
        return [*self.paths, Path(xml)] if xml else self.paths

    def load(self) -> Dataset:
        reading = {name: value for name, value in self.options.items() if name in READING}
        unusable = self.options.keys() - reading.keys() if frames.is_frame(self.origin) else self.options.keys()
        if not self.paths and unusable:
            raise ArgumentError(f"`{min(unusable)}` is for reading a file, and does not apply to data in memory")
        if isinstance(self.origin, Dataset):
            return self.origin
        if is_pair(self.origin):
            return frames.from_frames(*self.origin)
        if not self.paths and not frames.is_frame(self.origin):
            kind = type(self.origin).__name__
            raise LflcError(f"A data set is a path, a data frame, a Dataset or a pair (X, Y), not a {kind}")
        data = with_second(load_dataset(self.origin, **reading), self.paths)
        for column, reason in data.left_out.items():
            warnings.warn(f"{self.name or data.name}: left out {column!r}: {reason}", stacklevel=2)
        return data


def with_second(data: Dataset, paths: list[Path]) -> Dataset:
    if len(paths) < 2:
        return data
    return replace(join([data, load_dataset(paths[1], like=data)]), given_train=data.Y.shape[0])


def data_paths(path: str | PathLike[str], test: Any, join: Any) -> list[Path]:
    """A data file, and the one whose rows follow its own, if any."""
    if test and join:
        raise ArgumentError("Give `test` or `join`, not both")
    return [Path(part) for part in (path, test or join) if part]


def is_pair(value: Any) -> bool:
    """Whether this is (X, Y), and not two data sets."""
    return isinstance(value, tuple) and len(value) == 2 and hasattr(value[0], "shape")


def data_sources(data: Any) -> list[DataSource]:
    """Read ``experiment``'s first argument: one data set, a list of them, or a dict of them by name."""
    if isinstance(data, Mapping):
        return [DataSource(origin, str(name)) for name, origin in data.items()]
    if isinstance(data, Sequence) and not isinstance(data, str) and not is_pair(data):
        return [DataSource(origin) for origin in data]
    return [DataSource(data)]
