"""A multi-label data set."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from scipy import sparse

from lflc_weka.data.dates import UnclearDate
from lflc_weka.data.label_values import compact
from lflc_weka.data.names import folded
from lflc_weka.data.ordering import check_order, ranks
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

    def take(self, rows: Array | Sequence[int] | slice) -> Dataset:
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
        name = self._column_called(name)
        written = self.identifiers | self.texts
        if name in written:
            return ranks(written[name])
        span = self.schema.spans[[feature.name for feature in self.schema.features].index(name)]
        columns = self.X[:, span.start : span.stop]
        if len(span) == 1:
            return to_dense(columns).ravel()
        places_from_one = columns @ np.arange(1.0, len(span) + 1)
        return np.where(places_from_one > 0, places_from_one - 1, np.nan)

    def column_order(self, name: str) -> Array:
        """``column_values`` for telling earlier rows from later ones. A column that cannot is refused."""
        name = self._column_called(name)
        texts = self._column_texts(name)
        if texts is None:
            return self.column_values(name)
        try:
            check_order(texts)
        except UnclearDate as error:
            line = self.lines[texts.index(error.text)]
            raise file_error(self.path, line, f"{excerpt(error.text)} in {excerpt(name)} {error}") from None
        return ranks(texts)

    def _column_called(self, name: str) -> str:
        names = [*self.identifiers, *(feature.name for feature in self.schema.features)]
        matches = [name] if name in names else [other for other in names if folded(other) == folded(name)]
        if len(matches) != 1:
            raise file_error(self.path, None, f"has no feature or identifier {excerpt(name)}{suggestion(name, names)}")
        return matches[0]

    def _column_texts(self, name: str) -> list[str] | None:
        """None for a feature of numbers or dates."""
        for feature in self.schema.features:
            if feature.name == name and feature.kind == "nominal":
                places = self.column_values(name)
                return ["" if np.isnan(place) else feature.values[int(place)] for place in places]
        return (self.identifiers | self.texts).get(name)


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
