"""Read MATLAB and NumPy files, which hold a matrix of features and one of labels, and no names."""

import math
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
lazy import scipy.io

from lflc_weka.data import limits
from lflc_weka.data.choices import Choices
from lflc_weka.data.matlab_check import check_matlab_layout
from lflc_weka.data.names import listed
from lflc_weka.data.schema import numbered_labels
from lflc_weka.data.table import Attribute, Block, Table
from lflc_weka.data.text import Source, reading_as
from lflc_weka.errors import LflcError, excerpt, file_error
from lflc_weka.numerics.matrices import Matrix, to_dense

FEATURE_NAMES = ("data", "dataset", "x", "features", "feature", "fea", "instances")
LABEL_NAMES = ("target", "targets", "class", "y", "labels", "label", "gnd")
PART_MARKS = (("train", "test"), ("trn", "tst"), ("tr", "te"), ("tr", "ts"), ("app", "gen"), ("", "t"))
"""What stands before or after the names of the training and the test part, as in X_train, Xapp, or X and Xt."""

_MATLAB_NUMBERS = re.compile(r"double|single|u?int\d+|logical|sparse")
_CSR_ARRAYS = ("data", "indices", "indptr", "shape")


class Part(NamedTuple):
    """The features and labels of a whole file, or of its training or test rows."""

    X: Matrix
    Y: Matrix


class _Variables(NamedTuple):
    """What a part's matrices are called in the file."""

    features: str
    labels: str | None


def matlab_table(source: Source, choices: Choices) -> Table:
    with source.seekable() as stream, reading_as(source.path, "a MATLAB file"):
        check_matlab_layout(source.path, stream.read())
        listing = {name: (shape, kind) for name, shape, kind in scipy.io.whosmat(stream)}
        wanted = _find_variables(source.path, listing)
        names = [name for variables in wanted for name in variables if name]
        tally = limits.Tally(source.path)
        for name in names:
            shape, kind = listing[name]
            if not _MATLAB_NUMBERS.fullmatch(kind):
                raise _not_numbers(source.path, name)
            if max(shape) > limits.MAX_ROWS:
                tally.add(max(shape), 0)
            tally.add(0, 0 if kind == "sparse" else math.prod(shape))
        matrices = scipy.io.loadmat(stream, variable_names=names, spmatrix=True)
        return _table_of_variables(source.path, matrices, wanted, labels_by_rows=True)


def npz_table(source: Source, choices: Choices) -> Table:
    with source.seekable() as stream, reading_as(source.path, "a NumPy archive"):
        size = sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
        limits.check_bytes(source.path, size)
        limits.check_memory(source.path, limits.COPIES_WHILE_READING * size)
        stream.seek(0)
        archive = np.load(stream, allow_pickle=False)
        if {"format", "shape", "data"} <= set(archive):  # scipy.sparse.save_npz holds one matrix: the features.
            stream.seek(0)
            return _table_of_variables(source.path, {"X": sparse.load_npz(stream)}, [_Variables("X", None)], False)
        in_pieces = [name.removesuffix("_indptr") for name in archive if name.endswith("_indptr")]
        wanted = _find_variables(source.path, [*archive, *in_pieces])
        matrices = {name: _npz_matrix(archive, name) for variables in wanted for name in variables if name}
        return _table_of_variables(source.path, matrices, wanted, labels_by_rows=False)


def _npz_matrix(archive: Mapping[str, Any], name: str) -> Matrix:
    if name in archive:
        return archive[name]
    values, indices, starts, shape = (archive[f"{name}_{piece}"] for piece in _CSR_ARRAYS)
    return sparse.csr_matrix((values, indices, starts), shape=tuple(shape))


def _find_variables(path: Path, names: Iterable[str]) -> list[_Variables]:
    """The variables of the training and test parts, or else of the whole."""
    by_key = {re.sub(r"[\W_]", "", name.lower()): name for name in names}
    for train_mark, test_mark in PART_MARKS:
        train = _part_variables(by_key, train_mark)
        test = _part_variables(by_key, test_mark)
        if train and test:
            return [train, test]
    for mark in ("", "train", "test"):
        single = _part_variables(by_key, mark)
        if single:
            return [single]
    raise file_error(
        path,
        None,
        f"holds {listed(list(by_key.values()), 8) or 'nothing'}, but no features and labels. Call them data and target "
        "(or X and Y), or train_data, train_target, test_data and test_target",
    )


def _part_variables(by_key: dict[str, str], part: str) -> _Variables | None:
    features = _first_named(by_key, FEATURE_NAMES, part)
    return None if features is None else _Variables(features, _first_named(by_key, LABEL_NAMES, part))


def _first_named(by_key: dict[str, str], stems: Sequence[str], part: str) -> str | None:
    keys = [key for stem in stems for key in (part + stem, stem + part)]
    return next((by_key[key] for key in keys if key in by_key), None)


def _table_of_variables(
    path: Path, matrices: Mapping[str, Any], wanted: list[_Variables], labels_by_rows: bool
) -> Table:
    parts = []
    for variables in wanted:
        X = _numeric_matrix(path, variables.features, matrices[variables.features])
        if variables.labels is None:
            parts.append(Part(X, np.empty((X.shape[0], 0))))
        else:
            Y = _numeric_matrix(path, variables.labels, matrices[variables.labels])
            parts.append(Part(X, Y))
    if any(variables.labels for variables in wanted):
        parts = _oriented(path, parts, labels_by_rows)
    features = [f"x{column}" for column in range(_checked_width(path, parts[0].X))]
    labels = numbered_labels(_checked_width(path, parts[0].Y))
    return matrix_table(path, parts, features, labels)


def _checked_width(path: Path, matrix: Matrix) -> int:
    limits.check_columns(path, None, matrix.shape[1])
    return matrix.shape[1]


def _numeric_matrix(path: Path, name: str, value: Any) -> Matrix:
    if value.dtype.kind not in "biuf" or value.ndim not in (1, 2):
        raise _not_numbers(path, name)
    if not sparse.issparse(value):
        return value.reshape(len(value), -1)
    limits.Tally(path).add(max(value.shape), value.nnz)
    if value.format in ("csr", "csc"):
        value.check_format(full_check=True)
    return value


def _not_numbers(path: Path, name: str) -> LflcError:
    return file_error(path, None, f"{excerpt(name)} is not a matrix of real numbers")


def _oriented(path: Path, parts: list[Part], labels_by_rows: bool) -> list[Part]:
    """Turn the matrices so that each has a row for each instance. MATLAB's custom is a row for each label."""
    for turn_features in (False, True):
        for turn_labels in (labels_by_rows, not labels_by_rows):
            turned = [Part(X.T if turn_features else X, Y.T if turn_labels else Y) for X, Y in parts]
            widths = {(X.shape[1], Y.shape[1]) for X, Y in turned}
            if len(widths) == 1 and all(X.shape[0] == Y.shape[0] for X, Y in turned):
                return turned
    shapes = "; ".join(f"features {X.shape} and labels {Y.shape}" for X, Y in parts)
    raise file_error(path, None, f"the sizes of its matrices do not agree: {shapes}")


def matrix_table(path: Path, parts: Sequence[Part], features: Sequence[str], labels: Sequence[str]) -> Table:
    """The table of a file that is read whole. Two parts are its training and test rows."""
    attributes = [Attribute(name) for name in (*features, *labels)]
    given_train = parts[0].X.shape[0] if len(parts) == 2 else None
    return Table(path, "", attributes, _blocks(parts), tuple(labels), given_train=given_train, unit="row")


def _by_rows(matrix: Matrix) -> Matrix:
    return sparse.csr_matrix(matrix) if sparse.issparse(matrix) else matrix


def _blocks(parts: Sequence[Part]) -> Iterator[Block]:
    done = 0
    for part in parts:
        X = _by_rows(part.X)
        Y = _by_rows(part.Y)
        stored_width = sum(0 if sparse.issparse(matrix) else matrix.shape[1] for matrix in part)
        step = limits.block_rows(stored_width if sparse.issparse(X) else X.shape[1] + Y.shape[1])
        for start in range(0, X.shape[0], step):
            rows = slice(start, start + step)
            if sparse.issparse(X):
                values = sparse.hstack([X[rows], sparse.csr_matrix(Y[rows], dtype=float)], format="csr", dtype=float)
                values.sum_duplicates()
                values.eliminate_zeros()
            else:
                values = np.hstack([X[rows], to_dense(Y[rows])], dtype=float)
            count = values.shape[0]
            yield Block(values, [], np.arange(done, done + count) + 1, np.ones(count))
            done += count
