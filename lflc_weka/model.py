"""A trained model: a schema, an encoder, a predictor and a rule. Everything above the learners knows only this."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from lflc_weka.data.schema import Schema, numbered_labels
from lflc_weka.encoding.encoder import Encoder
from lflc_weka.errors import LflcError, suggestion
from lflc_weka.numerics.matrices import Matrix
from lflc_weka.numerics.threads import blocks, serial_blas
from lflc_weka.numerics.twins import Texts
from lflc_weka.prediction import Prediction, Predictor
from lflc_weka.rules import Rule, Threshold, fixed_rule
from lflc_weka.state import TEXT, expect, list_of, matrix, optional, record, stored, whole

BLOCK_CELLS = 2**21
LEAST_BLOCK_ROWS = 256
MOST_BLOCK_ROWS = 32768
THREADS_FROM_ROWS = 64

ModelInput = Any
"""A ``Dataset`` with the model's columns, or a matrix like its ``X``."""


@stored(
    "training-summary",
    rows=whole(1),
    cooccurrence=matrix("labels", "labels"),
    label_names=optional(list_of(TEXT, "labels")),
    own_rule=record(Rule),
)
@dataclass(frozen=True)
class TrainingSummary:
    """What explanations and a change of threshold need to know of the training."""

    rows: int
    cooccurrence: sparse.csr_matrix
    label_names: list[str] | None
    own_rule: Rule

    def check_state(self) -> None:
        expect(sparse.issparse(self.cooccurrence), "the labels' counts are a sparse matrix")


@stored(
    "model",
    schema=optional(record(Schema)),
    encoder=record(Encoder),
    predictor=record(Predictor),
    rule=record(Rule),
    summary=record(TrainingSummary),
)
@dataclass(frozen=True)
class Model:
    """What a learner makes of its training rows. An estimator holds one as ``model_``.

    Attributes
    ----------
    schema : Schema or None
        The columns, by name and kind. A model fitted on bare arrays has none.
    encoder : Encoder
        Columns to numbers: filling, scaling and text.
    predictor : Predictor
        Numbers to scores.
    rule : Rule
        Scores to label sets.

    Examples
    --------
    >>> from lflc_weka import MLkNN, load_dataset
    >>> data = load_dataset("arff/digits.arff")
    >>> model = MLkNN().train(data)
    >>> model.with_threshold("top:2").predict(data.X[1:2]).labels.tolist()
    [[0, 1, 1, 0, 0, 0, 0]]
    """

    schema: Schema | None
    encoder: Encoder
    predictor: Predictor
    rule: Rule
    summary: TrainingSummary

    def check_state(self) -> None:
        expect(self.label_count > 0 and self.encoder.width > 0, "a model has features and labels")
        text_names = [vocabulary.column for vocabulary in self.encoder.vocabularies]
        if self.schema is None:
            expect(not text_names, "a model with text has a schema")
        else:
            expect(len(self.schema.labels) == self.label_count, "the schema names each label")
            expect(len(self.schema.column_names) == self.feature_count, "the schema names each feature")
            expect(list(self.schema.text_names) == text_names, "each text column has its vocabulary")
        self.predictor.check(self.encoder.width, self.label_count)
        self.rule.check(self.label_count)
        self.summary.own_rule.check(self.label_count)

    @property
    def feature_count(self) -> int:
        """The columns of X."""
        return self.encoder.input_width

    @property
    def label_count(self) -> int:
        return int(self.summary.cooccurrence.shape[0])

    @property
    def label_names(self) -> list[str]:
        if self.schema:
            return list(self.schema.labels)
        return self.summary.label_names or list(numbered_labels(self.label_count))

    def label_index(self, name: str) -> int:
        if name not in self.label_names:
            raise LflcError(f"The model has no label {name!r}{suggestion(name, self.label_names)}")
        return self.label_names.index(name)

    @property
    def encoded_names(self) -> list[str]:
        """A name for each column that the predictor sees."""
        numbered = [f"x{column}" for column in range(self.feature_count)]
        return self.encoder.names(self.schema.column_names if self.schema else numbered)

    @property
    def fallbacks(self) -> dict[int, str]:
        """The labels whose SVM learned nothing, each with what scores it instead: ``ridge`` or ``prior``."""
        return getattr(self.predictor, "fallbacks", {})

    def with_threshold(self, threshold: Threshold | None) -> Self:
        """The same model with another rule. None stands for the learner's own."""
        rule = self.summary.own_rule if threshold is None else fixed_rule(threshold)
        if rule is None:
            raise LflcError(f"The threshold {threshold} is learned from the training rows, so train the model with it")
        return replace(self, rule=rule)

    def encode(self, rows: ModelInput) -> Matrix:
        return self.encoder.transform(*_columns_of(rows))

    def predict_encoded(self, encoded: Matrix, n_jobs: int | None = -1) -> Prediction:
        with serial_blas():
            own = self.predictor.predict(encoded, n_jobs if encoded.shape[0] >= THREADS_FROM_ROWS else 1)
        return Prediction(own.scores, own.probabilities, self.rule.apply(own).astype(np.int8))

    @property
    def _block_rows(self) -> int:
        return min(max(BLOCK_CELLS // self.label_count, LEAST_BLOCK_ROWS), MOST_BLOCK_ROWS)

    def predict_blocks(self, rows: ModelInput, n_jobs: int | None = -1) -> Iterator[tuple[slice, Prediction]]:
        """The predictions of consecutive rows, so that memory does not grow with their number."""
        X, texts = _columns_of(rows)
        parts = blocks(X.shape[0], self._block_rows)
        for block in parts:
            block_texts = {name: column[block] for name, column in texts.items()}
            encoded = self.encoder.transform(X if len(parts) == 1 else X[block], block_texts)
            yield block, self.predict_encoded(encoded, n_jobs)

    def predict(self, rows: ModelInput, n_jobs: int | None = -1) -> Prediction:
        """The scores, probabilities and 0/1 labels of all rows, which are not checked."""
        shape = (_columns_of(rows)[0].shape[0], self.label_count)
        if 0 < shape[0] <= self._block_rows:
            return self.predict_encoded(self.encode(rows), n_jobs)
        whole_prediction = Prediction.empty(shape)
        for block, prediction in self.predict_blocks(rows, n_jobs):
            whole_prediction.put(block, prediction)
        return whole_prediction


def _columns_of(rows: ModelInput) -> tuple[Matrix, Texts]:
    return (rows.X, rows.texts) if hasattr(rows, "texts") else (rows, {})
