"""Where an experiment's data sets come from."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse

from lflc_weka.data import frames
from lflc_weka.data.dataset import Dataset
from lflc_weka.data.label_columns import xml_beside
from lflc_weka.data.loading import load_dataset
from lflc_weka.data.names import listed
from lflc_weka.data.schema import Schema
from lflc_weka.data.table import Attribute
from lflc_weka.errors import LflcError, argument_error

READING = ("xml", "labels", "identifiers", "text", "nominal", "encoding")
"""The arguments of ``load_dataset``."""
SECOND_FILES = ("test", "join")
IN_MEMORY = Path("data")
"""Stands for the file of data that has none, and so names it in tables."""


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
        """The data files, but for a test file."""
        if not isinstance(self.origin, str | PathLike):
            return []
        return data_paths(self.origin, self.options.get("test"), self.options.get("join"))

    @property
    def files(self) -> list[Path]:
        """The data files, the test file and the label file."""
        xml = self.options.get("xml") or (self.paths and xml_beside(self.paths[0]))
        return [Path(part) for part in (*self.paths, self.options.get("test"), xml) if part]

    def load(self) -> Dataset:
        reading = {name: value for name, value in self.options.items() if name in READING}
        unusable = self.options.keys() - reading.keys() if frames.is_frame(self.origin) else self.options.keys()
        if not self.paths and unusable:
            raise argument_error(f"`{min(unusable)}` is for reading a file, and does not apply to data in memory")
        if isinstance(self.origin, Dataset):
            return self.origin
        if is_pair(self.origin):
            return _pair_as_dataset(*self.origin)
        if not self.paths and not frames.is_frame(self.origin):
            kind = type(self.origin).__name__
            raise LflcError(f"A data set is a path, a data frame, a Dataset or a pair (X, Y), not a {kind}")
        data = load_dataset(self.paths or self.origin, test=self.options.get("test"), **reading)
        if not self.paths:
            data = replace(data, path=IN_MEMORY)
        if data.left_out:
            columns = listed(list(data.left_out))
            warnings.warn(f"Left out of the features of {self.name or data.name}: {columns}", stacklevel=2)
        return data


def _pair_as_dataset(X: Any, Y: Any) -> Dataset:
    if frames.is_frame(X):
        return replace(frames.from_frames(X, Y), path=IN_MEMORY)
    features = sparse.csr_matrix(X, dtype=float) if sparse.issparse(X) else np.asarray(X, dtype=float)
    labels, label_names = frames.labels_of(Y)
    rows = labels.shape[0]
    if features.ndim != 2 or features.shape[0] != rows:
        raise LflcError(f"X must have a row of features for each of the {rows:,} rows of Y, not {features.shape}")
    schema = Schema(tuple(Attribute(f"x{column}") for column in range(features.shape[1])), tuple(label_names))
    return Dataset(features, labels, schema, IN_MEMORY, np.arange(1, rows + 1), np.ones(rows))


def data_paths(path: str | PathLike[str], test: Any, join: Any) -> list[Path]:
    """A data file, and the one that is joined to it, if any."""
    if test and join:
        raise argument_error("Give `test` or `join`, not both")
    return [Path(part) for part in (path, join) if part]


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
