"""Whatever Python users give as X and y, checked and turned into what a learner and a model take."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_array

from lflc_weka.data import frames
from lflc_weka.data.dataset import Dataset
from lflc_weka.data.row_index import check_row_order
from lflc_weka.data.schema import numbered_labels
from lflc_weka.errors import LflcError
from lflc_weka.learners.core.training import Examples, read_labels, read_weights
from lflc_weka.model import Model, ModelInput
from lflc_weka.numerics.matrices import Array, Matrix


def examples_of(X: Any, y: Any, sample_weight: Any) -> Examples:
    check_row_order({"X": X, "y": y, "sample_weight": sample_weight})
    if _has_names(X):
        X = frames.from_frames(X, y)
        y = None
    if isinstance(X, Dataset):
        data = X if y is None else replace(X, Y=_label_columns(y, X.label_names)[0])
        if data.Y.shape[1:] != (len(data.label_names),):
            raise LflcError(f"y must have a column for each of the data set's {len(data.label_names)} labels")
        weights = read_weights(sample_weight, data.X.shape[0])
        return Examples.of(data if weights is None else replace(data, weights=data.weights * weights))
    X = _matrix(X)
    labels, names = _label_columns(y, None)
    examples = Examples(X, *read_labels(labels, X.shape[0]), label_names=names)
    return examples.repeated(read_weights(sample_weight, X.shape[0]))


def rows_for(model: Model, X: Any, owner: str) -> ModelInput:
    """Columns with names are matched by name, and others are taken in order."""
    if isinstance(X, Dataset):
        if model.schema and X.schema.features != model.schema.features:
            raise LflcError(f"{X.path} has other columns than the training data; load it with like=model.schema_")
        if model.schema:
            return X
        X = X.X
    # A frame may also hold the columns of a data set's X, in which each category has its own.
    if model.schema and _has_names(X) and (list(X.columns) != model.schema.column_names or not _is_plain(model)):
        return frames.from_frames(X, like=model.schema)
    X = _matrix(X)
    if X.shape[1] != model.feature_count:
        raise LflcError(
            f"X has {X.shape[1]} features, but {owner} is expecting {model.feature_count} features as input."
        )
    return X


def labels_for(model: Model, y: Any, rows: int) -> tuple[Array, Array | None]:
    """True labels in the model's order: where they are positive, and where known. y may be a ``Dataset``."""
    names = None if tuple(model.label_names) == numbered_labels(model.label_count) else model.label_names
    labels = _labels_of_dataset(y, names) if isinstance(y, Dataset) else _label_columns(y, names)[0]
    truth, known = read_labels(labels, rows)
    if truth.shape[1] != model.label_count:
        raise LflcError(f"y has {truth.shape[1]} labels, but the model has {model.label_count}")
    return truth, known


def _labels_of_dataset(data: Dataset, names: list[str] | None) -> Matrix:
    if names is None or names == data.label_names:
        return data.Y
    places = {name: place for place, name in enumerate(data.label_names)}
    absent = [name for name in names if name not in places]
    if absent:
        raise LflcError(f"{data.path} lacks the model's label {absent[0]!r}; load it with like=model.schema_")
    return data.Y[:, [places[name] for name in names]]


def _has_names(value: Any) -> bool:
    return frames.is_frame(value) and any(isinstance(name, str) for name in value.columns)


def _is_plain(model: Model) -> bool:
    """Whether a frame with the names of X's columns can only be X itself."""
    assert model.schema is not None
    return len(model.schema.features) < model.feature_count and not model.schema.text_names


def _label_columns(y: Any, names: list[str] | None) -> tuple[Any, list[str] | None]:
    """The labels as a matrix, with their names if y has any: as a frame, or as each row's tags."""
    if _has_names(y) or _is_tags(y):
        return frames.labels_of(y, names)
    if sparse.issparse(y):
        return y, None
    try:
        return np.asarray(y.astype(float) if frames.is_frame(y) else _unmasked(y)), None
    except ValueError:
        raise LflcError("y must have a 0 or 1 for every label in each row, or each row's tags as texts") from None


def _unmasked(values: Any) -> Any:
    """A masked cell is missing, whatever number lies under the mask."""
    return np.ma.filled(values.astype(float), np.nan) if isinstance(values, np.ma.MaskedArray) else values


def _is_tags(y: Any) -> bool:
    """Whether y gives each row's labels by name, as a text or a collection of texts."""
    if sparse.issparse(y) or frames.is_frame(y) or not isinstance(y, Iterable):
        return False
    if isinstance(y, np.ndarray) and (y.ndim != 1 or y.dtype.kind not in "OU"):
        return False
    for row in y:
        items = list(row) if isinstance(row, Iterable) else []
        if items:
            return isinstance(items[0], str)
    return False


def _matrix(X: Any) -> Matrix:
    # scikit-learn's check takes longer than predicting one row.
    is_plain = type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size
    if is_plain and not np.isinf(X).any():
        return X
    try:
        return check_array(_unmasked(X), accept_sparse="csr", dtype=np.float64, ensure_all_finite="allow-nan")
    except ValueError as error:
        if "could not convert" not in str(error):
            raise
        raise LflcError(f"X holds more than numbers ({str(error)[:100]}), so it must be {_named_form(X)}") from None


def _named_form(X: Any) -> str:
    if frames.is_frame(X):
        return "a frame whose column names are texts, such as X.rename(columns=str)"
    return 'a frame with named columns, such as frame[["note"]] for one column or frame.iloc[[0]] for one row'
