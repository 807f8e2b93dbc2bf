"""A multi-label data set, and loading one from a file."""

import hashlib
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path

import numpy as np
from scipy import sparse

from lflc_weka.data.arff_reader import read_arff
from lflc_weka.data.csv_reader import read_csv
from lflc_weka.data.label_columns import LabelChoice, NameIndex, label_columns
from lflc_weka.data.schema import Matcher, Schema
from lflc_weka.data.table import MAX_CELLS, MAX_ROWS, Attribute, Table
from lflc_weka.data.text import plain_name
from lflc_weka.errors import LflcError, excerpt, file_error
from lflc_weka.numerics.matrices import Array, Matrix, join_rows, to_dense

CSV_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")


@dataclass
class Dataset:
    """Rows of features and labels.

    Attributes
    ----------
    X : array or CSR matrix of shape (n, d)
        Nominal features are 0/1 columns (see ``nominal``), and a missing value is NaN.
    Y : array of shape (n, q)
        1 or 0. If the file has unknown labels, Y holds floats and those are NaN.
    identifiers : dict of str to list of str
        The string columns, which are not features.
    lines, weights : arrays of shape (n,)
        Each row's line in the file, and its ARFF instance weight.
    """

    X: Matrix
    Y: Array
    schema: Schema
    path: Path
    lines: Array
    weights: Array
    identifiers: dict[str, list[str]] = field(default_factory=dict)
    texts: dict[str, list[str]] = field(default_factory=dict)
    given_train: int | None = None
    left_out: dict[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return plain_name(self.path).stem

    @property
    def label_names(self) -> list[str]:
        return list(self.schema.labels)

    @property
    def feature_names(self) -> list[str]:
        return self.schema.column_names

    @property
    def nominal(self) -> list[list[int]]:
        return self.schema.nominal

    def take(self, rows: Array) -> "Dataset":
        identifiers = {name: [texts[row] for row in rows] for name, texts in self.identifiers.items()}
        return replace(
            self,
            X=self.X[rows],
            Y=self.Y[rows],
            lines=self.lines[rows],
            weights=self.weights[rows],
            identifiers=identifiers,
            texts={name: [texts[row] for row in rows] for name, texts in self.texts.items()},
            given_train=None,
        )

    def row_counts(self) -> Array | None:
        """How often each row counts, by its instance weight; None if every row counts once."""
        if (self.weights == 1).all():
            return None
        unfit = np.flatnonzero((self.weights < 0) | (self.weights != np.round(self.weights)))
        if len(unfit):
            message = f"the instance weight {self.weights[unfit[0]]:g} is not a whole number of rows"
            raise file_error(self.path, self.lines[unfit[0]], message)
        return self.weights.astype(np.int64)

    def column_values(self, name: str) -> Array:
        """One sortable value a row, of any column but a label."""
        if name in self.identifiers:
            return np.array(self.identifiers[name])
        columns = [i for i, column in enumerate(self.feature_names) if column == name or column.startswith(f"{name}=")]
        if not columns:
            raise file_error(self.path, None, f"has no column {excerpt(name)}")
        values = to_dense(self.X[:, columns])
        return values[:, 0] if len(columns) == 1 else values.argmax(axis=1)

    def checksum(self) -> str:
        """A SHA-256 of all that a learner sees. Comments and compression do not change it."""
        parts = (self.X.data, self.X.indices, self.X.indptr) if sparse.issparse(self.X) else (self.X,)
        digest = hashlib.sha256(repr((self.X.shape, self.label_names, self.nominal)).encode())
        for part in (*parts, self.Y):
            digest.update(np.ascontiguousarray(part, dtype="<f8").data)
        return digest.hexdigest()

    def require_complete(self) -> None:
        """Refuse what training and scoring would otherwise have to ignore."""
        if len(unknown := np.argwhere(np.isnan(self.Y))):
            row, label = unknown[0]
            message = f"the label {excerpt(self.schema.labels[label])} is unknown (?, empty or absent)"
            raise file_error(self.path, self.lines[row], f"{message}; training and scoring need every label")
        if len(weighted := np.flatnonzero(self.weights != 1)):
            message = "the row has an instance weight, and the learners do not support weights; remove them"
            raise file_error(self.path, self.lines[weighted[0]], message)


def load_dataset(
    path: str | PathLike[str],
    xml: str | PathLike[str] | None = None,
    labels: LabelChoice = None,
    *,
    identifiers: Sequence[str] = (),
    text: Sequence[str] = (),
    nominal: Sequence[str] = (),
    encoding: str | None = None,
    like: Dataset | Schema | None = None,
) -> Dataset:
    """Read a MULAN or MEKA ARFF file, or a CSV file with a header; plain, gzip, bzip2 or xz.

    Parameters
    ----------
    xml : path, optional
        MULAN's label file. By default NAME.xml beside the data, and failing that ``-C`` in the relation.
    labels : int or list of str, optional
        The first N columns, the last -N, or the labels' names.
    identifiers : list of str
        Columns to carry along that are not features. String columns always are.
    like : Dataset or Schema, optional
        The training data. This file's columns are matched to it by name, and its labels may be absent.

    Examples
    --------
    >>> data = load_dataset("arff/digits.arff")
    >>> data.X.shape, data.Y.shape
    ((1797, 64), (1797, 7))
    """
    path, schema = Path(path), like.schema if isinstance(like, Dataset) else like
    table = _open(path, identifiers, schema, any_size=False)
    schema = schema or schema_of(table, label_columns(table, Path(xml) if xml else None, labels), identifiers)
    if labels is not None and like is None:
        _warn_of_labels_left_out(table, schema)
    data = join(list(_parts(table, schema, whole=True)))
    data.left_out = dict.fromkeys(data.identifiers, "an identifier")
    return data


def _warn_of_labels_left_out(table: Table, schema: Schema) -> None:
    # The labels were given because the file's own declaration may be wrong, so its errors do not count.
    with suppress(LflcError):
        declared = {table.attributes[column].name for column in label_columns(table, None, None, required=False)}
        if left_out := [feature.name for feature in schema.features if feature.name in declared]:
            message = f"{table.path} declares more labels, which now count as features: {excerpt(', '.join(left_out))}"
            warnings.warn(f"{message}. Name each with --id to leave it out", stacklevel=3)


def stream_dataset(path: Path, schema: Schema, identifiers: Sequence[str] = ()) -> Iterator[Dataset]:
    """Yield a file's rows a block at a time, for prediction. The file's own labels are not read."""
    schema = replace(schema, identifiers=(*schema.identifiers, *identifiers))
    table = _open(path, identifiers, schema, any_size=True)
    _columns_named(table, identifiers)
    return _parts(table, schema, whole=False)


def own_schema(path: Path, xml: Path | None, labels: LabelChoice, identifiers: Sequence[str]) -> Schema:
    """The schema of a file that may have no labels at all."""
    table = _open(path, identifiers, None, any_size=True)
    return schema_of(table, label_columns(table, xml, labels, required=False), identifiers)


def join(parts: Sequence[Dataset]) -> Dataset:
    Y = np.vstack([part.Y for part in parts])
    shared = [name for name in parts[0].identifiers if all(name in part.identifiers for part in parts)]
    return replace(
        parts[0],
        X=join_rows([part.X for part in parts]),
        Y=Y if np.isnan(Y).any() else Y.astype(int),
        lines=np.concatenate([part.lines for part in parts]),
        weights=np.concatenate([part.weights for part in parts]),
        identifiers={name: [text for part in parts for text in part.identifiers[name]] for name in shared},
    )


def _open(path: Path, identifiers: Sequence[str], schema: Schema | None, any_size: bool) -> Table:
    if plain_name(path).suffix.lower() not in CSV_SUFFIXES:
        return read_arff(path, any_size=any_size)
    expected = [*schema.features, *map(Attribute, schema.labels)] if schema else None
    return read_csv(path, identifiers=identifiers, expected=expected, any_size=any_size)


def _columns_named(table: Table, identifiers: Sequence[str]) -> set[int]:
    index = NameIndex(table)
    return {index.require(name, table.path, "which was named as an identifier") for name in identifiers}


def schema_of(table: Table, labels: Sequence[int], identifiers: Sequence[str] = ()) -> Schema:
    targets, named = set(labels), _columns_named(table, identifiers)
    features, label_names, carried = [], [], []
    for column, attribute in enumerate(table.attributes):
        if column in targets:
            label_names.append(attribute.name)
        elif column in named or attribute.kind == "string":
            carried.append(attribute.name)
        else:
            features.append(attribute)
    if not features:
        raise file_error(table.path, None, "has no features: every column is a label or a string")
    return Schema(tuple(features), tuple(label_names), tuple(carried))


def _parts(table: Table, schema: Schema, whole: bool) -> Iterator[Dataset]:
    matcher, rows, cells = Matcher(schema, table), 0, 0
    for block in table.blocks:
        X = matcher.features(block)
        Y = matcher.truth(block) if whole else np.empty((len(block.lines), 0))
        rows, cells = rows + len(Y), cells + X.size + Y.size
        if whole and (rows > MAX_ROWS or cells > MAX_CELLS):
            message = f"the data passes the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} stored values"
            raise file_error(table.path, block.lines[-1], message)
        yield Dataset(X, Y, schema, table.path, block.lines, block.weights, matcher.identity(block))
    if not rows:
        raise file_error(table.path, None, "has a header but no rows")
