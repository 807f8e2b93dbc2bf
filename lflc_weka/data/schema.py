"""The columns that a model was trained on, and how any file's columns are matched to them."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from math import nan

import numpy as np
from scipy import sparse

from lflc_weka.data.csv_cells import MISSING
from lflc_weka.data.label_columns import NameIndex
from lflc_weka.data.table import TRUTH, Attribute, Block, Table
from lflc_weka.data.text import folded
from lflc_weka.errors import LflcError, excerpt, file_error
from lflc_weka.numerics.matrices import Array, Matrix, join_columns, to_dense
from lflc_weka.state import TEXT, optional, record, stored, tuple_of

LARGEST_VALUE = 1e100


def _width(feature: Attribute) -> int:
    if feature.kind == "text":
        return 0
    return len(feature.values) if len(feature.values) > 2 else 1


@stored(
    "schema",
    features=tuple_of(record(Attribute)),
    labels=tuple_of(TEXT),
    identifiers=tuple_of(TEXT),
    tag_column=optional(record(Attribute)),
)
@dataclass(frozen=True)
class Schema:
    features: tuple[Attribute, ...]
    labels: tuple[str, ...]
    identifiers: tuple[str, ...] = ()
    tag_column: Attribute | None = None

    @property
    def text_names(self) -> list[str]:
        """The features that are free text. They have no column in X."""
        return [feature.name for feature in self.features if feature.kind == "text"]

    @property
    def column_names(self) -> list[str]:
        """A name for each column of X. A nominal feature with more than two values has a column for each."""
        return [f"{f.name}={f.values[i]}" if _width(f) > 1 else f.name for f in self.features for i in range(_width(f))]

    @property
    def nominal(self) -> list[list[int]]:
        """The columns of X that each nominal feature fills."""
        ends = np.cumsum([_width(feature) for feature in self.features]).tolist()
        return [list(range(end - _width(f), end)) for f, end in zip(self.features, ends) if f.kind == "nominal"]


class Matcher:
    """Turns a table's blocks into X, Y and identifiers, finding columns by name and values by their text."""

    def __init__(self, schema: Schema, table: Table) -> None:
        self.path, self.attributes, index = table.path, table.attributes, NameIndex(table)
        self.labels = [index.find(name) for name in schema.labels]
        self.copied, self.recoded = list[int](), list[tuple[int, Attribute]]()
        copied_at, recoded_at, position = list[int](), list[int](), 0
        for feature in schema.features:
            column = index.require(feature.name, table.path, "a feature of the training data")
            found = table.attributes[column]
            if (found.kind, found.values) == (feature.kind, feature.values) and _width(feature) == 1:
                self.copied.append(column)
                copied_at.append(position)
            else:
                self.recoded.append((column, feature))
                recoded_at += range(position, position + _width(feature))
            position += _width(feature)
        self.order = np.argsort(copied_at + recoded_at)
        used = {*self.labels, *self.copied, *(column for column, _ in self.recoded)}
        named = {index.find(name) for name in schema.identifiers}
        self.identifiers = [
            c for c, a in enumerate(table.attributes) if c not in used and (a.kind == "string" or c in named)
        ]

    def features(self, block: Block) -> Matrix:
        self._check_magnitudes(block)
        X = block.values[:, self.copied]
        if self.recoded:
            columns = to_dense(block.values[:, [column for column, _ in self.recoded]]).T
            parts = [self._recode(block, codes, *source) for codes, source in zip(columns, self.recoded)]
            X = join_columns([X, *parts])[:, self.order]
        return X.sorted_indices() if sparse.issparse(X) else np.ascontiguousarray(X)

    def truth(self, block: Block) -> Array:
        """The labels as 1, 0 and NaN, which stands for ``?`` and for a column that the file lacks."""
        Y = np.full((len(block.lines), len(self.labels)), nan, dtype=np.float32)
        present = [(label, column) for label, column in enumerate(self.labels) if column is not None]
        columns = to_dense(block.values[:, [column for _, column in present]]).T
        for (label, column), codes in zip(present, columns):
            texts, which = self._texts(block, codes, column)
            declared = self.attributes[column].values
            wrong = [text for text in (*texts, *declared) if text is not None and text.lower() not in TRUTH]
            if wrong or {"-1", "0", "1"} <= set(texts):
                text = wrong[0] if wrong else "-1"
                raise self._error(
                    block,
                    which == texts.index(text) if text in texts else None,
                    f"the label {excerpt(self.attributes[column].name)} has the value {excerpt(text)}. A label has two "
                    "values (1/0, +1/-1, yes/no or true/false); multi-target data is not supported",
                )
            Y[:, label] = np.array([nan if text is None else TRUTH[text.lower()] for text in texts])[which]
        return Y

    def identity(self, block: Block) -> dict[str, list[str]]:
        found = {}
        for column, codes in zip(self.identifiers, to_dense(block.values[:, self.identifiers]).T):
            texts, which = self._texts(block, codes, column, missing=())
            found[self.attributes[column].name] = [texts[i] or "" for i in which]
        return found

    def _texts(
        self, block: Block, codes: Array, column: int, missing: Sequence[str] | frozenset[str] = MISSING
    ) -> tuple[list[str | None], Array]:
        """A column's distinct values as text (None where missing), and each row's place among them."""
        attribute = self.attributes[column]
        distinct, which = np.unique(codes, return_inverse=True)

        def text(code: float) -> str | None:
            if np.isnan(code):
                return None
            if attribute.kind == "string":
                return None if block.strings[int(code)] in missing else block.strings[int(code)]
            return attribute.values[int(code)] if attribute.values else repr(code).removesuffix(".0")

        return [text(code + 0.0) for code in distinct.tolist()], which

    def _recode(self, block: Block, codes: Array, column: int, feature: Attribute) -> Array:
        texts, which = self._texts(block, codes, column)
        places = {folded(value): i for i, value in enumerate(feature.values)}
        places |= {value: i for i, value in enumerate(feature.values)}
        numbers = np.full(len(texts), nan)
        for i, text in enumerate(texts):
            if text is None:
                continue
            if feature.kind == "nominal":
                numbers[i] = places.get(text, places.get(folded(text), nan))
                if np.isnan(numbers[i]):
                    message = (
                        f"{self.path}: {excerpt(text)} is no value of {excerpt(feature.name)} in the training data"
                    )
                    warnings.warn(f"{message}, so it counts as missing", stacklevel=2)
                continue
            try:
                numbers[i] = float(text)
            except ValueError:
                message = f"{excerpt(text)} in {excerpt(feature.name)} is not {feature.kind}, as the training data was"
                raise self._error(block, which == i, message) from None
        values = numbers[which, None]
        return values if _width(feature) == 1 else np.where(np.isnan(values), nan, values == np.arange(_width(feature)))

    def _check_magnitudes(self, block: Block) -> None:
        rows, columns = (abs(block.values) > LARGEST_VALUE).nonzero()
        if len(rows):
            name = excerpt(self.attributes[columns[0]].name)
            raise file_error(self.path, block.lines[rows[0]], f"{name} is infinite or larger than {LARGEST_VALUE:g}")

    def _error(self, block: Block, rows: Array | None, message: str) -> LflcError:
        return file_error(self.path, None if rows is None else block.lines[rows.argmax()], message)
