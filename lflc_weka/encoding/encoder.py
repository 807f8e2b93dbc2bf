"""The part of a model that turns a row's columns into the numbers that its predictor sees."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import floor

import numpy as np
from scipy import sparse

from lflc_weka.encoding.linear import LinearScaler, fit_range, fit_unscaled
from lflc_weka.encoding.robust import RobustScaler, fit_robust
from lflc_weka.encoding.text import Vocabulary, fit_vocabulary
from lflc_weka.errors import LflcError
from lflc_weka.numerics.matrices import Array, Groups, Matrix, in_storage, is_mostly_zero, join_columns, nonzero_counts
from lflc_weka.numerics.twins import Texts
from lflc_weka.state import FLAG, are_indices, expect, integers, list_of, optional, record, stored

SCALES = ("robust", "range", "none")


@stored(
    "encoder",
    scaler=record(LinearScaler, RobustScaler),
    vocabularies=list_of(record(Vocabulary)),
    kept=optional(integers(None)),
    is_sparse=FLAG,
)
@dataclass(frozen=True)
class Encoder:
    """The scaled columns of X come first, then each text column's terms. Of all those, ``kept`` are passed on."""

    scaler: LinearScaler | RobustScaler
    vocabularies: list[Vocabulary]
    kept: Array | None
    is_sparse: bool

    def check_state(self) -> None:
        expect(self.kept is None or are_indices(self.kept, self._full_width), "an encoder keeps columns that it has")

    @property
    def input_width(self) -> int:
        return len(self.scaler.fill)

    @property
    def width(self) -> int:
        return self._full_width if self.kept is None else len(self.kept)

    @property
    def _full_width(self) -> int:
        return self.input_width + sum(len(vocabulary.terms) for vocabulary in self.vocabularies)

    def transform(self, X: Matrix, texts: Texts) -> Matrix:
        if X.shape[1] != self.input_width:
            raise LflcError(f"The rows have {X.shape[1]:,} columns, but the model reads {self.input_width:,}")
        scaled = self.scaler.transform(in_storage(X, self.is_sparse))
        return self._finished(scaled, _term_weights(self.vocabularies, texts))

    def _finished(self, scaled: Matrix, terms: list[Matrix]) -> Matrix:
        encoded = join_columns([in_storage(part, self.is_sparse) for part in (scaled, *terms)])
        if self.kept is not None:
            encoded = in_storage(encoded[:, self.kept], self.is_sparse)
        if self.is_sparse:
            encoded.eliminate_zeros()
        return encoded

    def typical_row(self) -> Array:
        """The encoding of a row that has no values and no words."""
        blank = {vocabulary.column: [""] for vocabulary in self.vocabularies}
        return in_storage(self.transform(np.full((1, self.input_width), np.nan), blank), False)[0]

    def names(self, column_names: Sequence[str]) -> list[str]:
        """A name for each encoded column, from those of X's columns."""
        names = list(column_names)
        for vocabulary in self.vocabularies:
            names += [f"{vocabulary.column}: {term}" for term in vocabulary.terms]
        return names if self.kept is None else [names[column] for column in self.kept]

    def groups(self, nominal: Groups) -> list[list[int]]:
        """Where the nominal features stand in the output. One that was cut or weighted counts as numbers."""
        if isinstance(self.scaler, RobustScaler) and (self.vocabularies or self.scaler.untouched.any()):
            return []
        if self.kept is None:
            return [list(group) for group in nominal]
        places = {column: place for place, column in enumerate(self.kept.tolist())}
        whole_groups = [group for group in nominal if all(column in places for column in group)]
        return [[places[column] for column in group] for group in whole_groups]


def fit_encoder(
    X: Matrix, texts: Texts, nominal: Groups, scale: str, top_features: float | None
) -> tuple[Encoder, Matrix]:
    """The encoder, and the training rows as it encodes them."""
    # The content picks the storage, so that sparse and dense input give the same model to the last bit.
    X = in_storage(X, is_mostly_zero(X))
    scaler = _fit_scaler(X, nominal, scale, bool(texts))
    vocabularies = [fit_vocabulary(column, rows) for column, rows in texts.items()]
    terms = _term_weights(vocabularies, texts)
    parts = [scaler.transform(X), *terms]
    encoder = Encoder(scaler, vocabularies, None, _are_mostly_zero(parts if terms or scale == "robust" else [X]))
    if not encoder.width:
        raise LflcError("There is nothing to learn from: the training rows have no numbers, categories or shared words")
    if top_features is not None:
        filled = fit_unscaled(X, nominal).transform(X)
        frequencies = np.concatenate([nonzero_counts(part) for part in (filled, *terms)])
        count = max(floor(round(top_features * encoder.width, 9)), 1)
        encoder = replace(encoder, kept=np.sort(np.argsort(-frequencies, kind="stable")[:count]))
    return encoder, encoder._finished(parts[0], terms)


def _fit_scaler(X: Matrix, nominal: Groups, scale: str, beside_text: bool) -> LinearScaler | RobustScaler:
    if scale == "robust":
        return fit_robust(X, nominal, beside_text)
    return fit_range(X, nominal) if scale == "range" else fit_unscaled(X, nominal)


def _term_weights(vocabularies: list[Vocabulary], texts: Texts) -> list[Matrix]:
    """Each text column's TF-IDF. Together they have the length 1."""
    absent = [vocabulary.column for vocabulary in vocabularies if vocabulary.column not in texts]
    if absent:
        raise LflcError(
            f"The model reads the text column {absent[0]!r}, so it needs a data set or a frame, not an array"
        )
    return [vocabulary.transform(texts[vocabulary.column]) / len(vocabularies) ** 0.5 for vocabulary in vocabularies]


def _are_mostly_zero(parts: list[Matrix]) -> bool:
    if len(parts) == 1:
        return is_mostly_zero(parts[0])
    return is_mostly_zero(sparse.hstack([sparse.csr_matrix(part) for part in parts], format="csr"))
