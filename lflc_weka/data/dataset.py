"""A multi-label data set."""

import hashlib
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import Path

import numpy as np
from scipy import sparse

from lflc_weka.data.dates import DateReader
from lflc_weka.data.label_values import compact
from lflc_weka.data.names import folded
from lflc_weka.data.schema import Schema
from lflc_weka.data.text import plain_name
from lflc_weka.errors import excerpt, file_error, suggestion
from lflc_weka.numerics import twins
from lflc_weka.numerics.matrices import Array, Matrix, join_rows, to_dense

TextColumns = dict[str, list[str]]


@dataclass
class Dataset:
    """Rows of features and labels, as ``load_dataset`` gives them.

    Attributes
    ----------
    X : array or CSR matrix of shape (n, d)
        Nominal features are 0/1 columns (see ``nominal``), dates are milliseconds, and a missing value is NaN.
    Y : array of shape (n, q)
        1 or 0. If some labels are unknown, Y holds floats and those are NaN. Past 50 million cells it is a CSR matrix.
    schema : Schema
        The names and kinds of the columns.
    path : Path
    lines, weights : arrays of shape (n,)
        Each row's line in the file, and its ARFF instance weight.
    identifiers : dict of str to list of str
        The columns that are carried along, and not learned from.
    texts : dict of str to list of str
        The features that are free text. They have no column in X.
    given_train : int or None
        The number of training rows, which come first, if the data has a split of its own.
    left_out : dict of str to str
        Why each of the identifiers is not learned from.

    Examples
    --------
    >>> from lflc_weka import load_dataset
    >>> data = load_dataset("arff/digits.arff")
    >>> data.name, data.take([0, 1, 2]).Y.shape
    ('digits', (3, 7))
    """

    X: Matrix
    Y: Matrix
    schema: Schema
    path: Path
    lines: Array
    weights: Array
    identifiers: TextColumns = field(default_factory=dict)
    texts: TextColumns = field(default_factory=dict)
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
        """A name for each column of X."""
        return self.schema.column_names

    @property
    def nominal(self) -> list[list[int]]:
        """The columns of X that each nominal feature fills."""
        return self.schema.nominal

    def take(self, rows: Array | Sequence[int] | slice) -> "Dataset":
        """The rows at the given indices, or where a mask is true."""
        indices = np.arange(*rows.indices(len(self.lines))) if isinstance(rows, slice) else np.asarray(rows)
        indices = np.flatnonzero(indices) if indices.dtype == bool else indices.astype(int, copy=False)
        return replace(
            self,
            X=self.X[indices],
            Y=self.Y[indices],
            lines=self.lines[indices],
            weights=self.weights[indices],
            identifiers=_take_texts(self.identifiers, indices),
            texts=_take_texts(self.texts, indices),
            given_train=None,
        )

    def checksum(self) -> str:
        """A SHA-256 of all that a learner sees. Comments and compression do not change it."""
        digest = hashlib.sha256(repr((self.X.shape, self.label_names, self.nominal)).encode())
        parts = [*_stored_arrays(self.X), *_stored_arrays(self.Y)]
        if (self.weights != 1).any():
            parts.append(self.weights)
        for part in parts:
            digest.update(np.ascontiguousarray(part, dtype="<f8").ravel().data)
        if self.texts:
            digest.update(json.dumps(self.texts).encode())
        return digest.hexdigest()

    def row_keys(self) -> Array:
        """A number for each row, which is equal for rows with equal features, texts included."""
        return twins.row_keys(self.X, self.texts)

    def row_counts(self) -> Array | None:
        """How often each row counts, by its instance weight; None if every row counts once."""
        if (self.weights == 1).all():
            return None
        is_count = (self.weights >= 0) & (self.weights < 2**31) & (self.weights == np.round(self.weights))
        if not is_count.all():
            row = is_count.argmin()
            message = f"the instance weight {self.weights[row]:g} is not a whole number of rows"
            raise file_error(self.path, self.lines[row], message)
        return self.weights.astype(np.int64)

    def column_values(self, name: str) -> Array:
        """One sortable value a row, of any column but a label. A missing number, date or category is NaN."""
        names = [*self.identifiers, *(feature.name for feature in self.schema.features)]
        matches = [name] if name in names else [other for other in names if folded(other) == folded(name)]
        if len(matches) != 1:
            raise file_error(self.path, None, f"has no feature or identifier {excerpt(name)}{suggestion(name, names)}")
        written = self.identifiers | self.texts
        if matches[0] in written:
            return _sortable(written[matches[0]])
        span = self.schema.spans[names.index(matches[0]) - len(self.identifiers)]
        columns = self.X[:, span.start : span.stop]
        if len(span) == 1:
            return to_dense(columns).ravel()
        places_from_one = columns @ np.arange(1.0, len(span) + 1)
        return np.where(places_from_one > 0, places_from_one - 1, np.nan)


def join(parts: Sequence[Dataset]) -> Dataset:
    """The rows of data sets with the same features, one after another.

    A part's labels may go on past those of the parts before it, whose rows then do not have them.
    """
    first = parts[0]
    labels = max((part.schema.labels for part in parts), key=len)
    carried = dict.fromkeys(name for name in first.identifiers if all(name in part.identifiers for part in parts))
    return replace(
        first,
        X=join_rows([part.X for part in parts]),
        Y=compact(join_rows([_widened(part.Y, len(labels)) for part in parts])),
        schema=replace(first.schema, labels=labels),
        lines=np.concatenate([part.lines for part in parts]),
        weights=np.concatenate([part.weights for part in parts]),
        identifiers={name: [text for part in parts for text in part.identifiers[name]] for name in carried},
        texts={name: [text for part in parts for text in part.texts[name]] for name in first.texts},
        given_train=first.given_train if len(parts) == 1 else None,
    )


def _widened(Y: Matrix, width: int) -> Matrix:
    if Y.shape[1] in (0, width):
        return Y
    return sparse.hstack([sparse.csr_matrix(Y), sparse.csr_matrix((Y.shape[0], width - Y.shape[1]))], format="csr")


def _take_texts(columns: TextColumns, rows: Array) -> TextColumns:
    return {name: [texts[row] for row in rows.tolist()] for name, texts in columns.items()}


def _stored_arrays(matrix: Matrix) -> tuple[Array, ...]:
    return (matrix.data, matrix.indices, matrix.indptr) if sparse.issparse(matrix) else (matrix,)


def _sortable(texts: list[str]) -> Array:
    """The rank of each text: as a number or a date if all are, and else with T9 before T10. An empty text is NaN."""
    distinct = sorted(set(texts) - {""})
    keys: list = [_natural_key(text) for text in distinct]
    with suppress(ValueError):
        keys = DateReader().read(distinct).tolist()
    if all(re.fullmatch(r"[-+]?\d*\.?\d+", text) for text in distinct):
        keys = [(Decimal(text), text) for text in distinct]
    rank_of_key = {key: rank for rank, key in enumerate(sorted(set(keys)))}
    rank_of_text = {text: rank_of_key[key] for text, key in zip(distinct, keys)}
    return np.array([rank_of_text.get(text, np.nan) for text in texts], dtype=float)


def _natural_key(text: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text), text
