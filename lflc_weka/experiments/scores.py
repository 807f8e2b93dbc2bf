"""A trial's test scores as a small file, so that a new measure or threshold needs no training."""

import hashlib
import io
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.special import expit

from lflc_weka.errors import file_error
from lflc_weka.evaluation.answers import Answers
from lflc_weka.evaluation.measures import Measured, measure_answers
from lflc_weka.evaluation.registry import choose_measures
from lflc_weka.numerics.matrices import Array, to_dense

TOLERANCE = 1e-6
RANKING_MEASURES = ("average_precision", "macro_auc")
"""Single precision halves the file. It is used unless the ties that it makes move one of these past the tolerance."""

LINKS: dict[str, Callable[[Array], Array]] = {
    "identity": lambda scores: scores,
    "clip": lambda scores: np.clip(scores, 0, 1),
    "logistic": expit,
}
"""Probabilities that follow from the scores by one of these are not stored."""


def packed_scores(answers: Answers, measured: Measured, rows: Array, label_names: list[str]) -> bytes:
    """An npz file of the answers, on which ``measured`` was taken. docs/experiments.md lists its arrays."""
    truth = to_dense(answers.truth)
    arrays = {
        "rows": rows,
        "label_names": np.array(label_names),
        "relevant": np.packbits(truth == 1, axis=1),
        "unknown": np.packbits(np.isnan(truth), axis=1),
        "predicted": np.packbits(answers.labels, axis=1),
        "scores": _narrowed_scores(answers, measured),
    }
    if answers.weights is not None:
        arrays["weights"] = answers.weights
    link = _link(answers)
    if link:
        arrays["link"] = np.array(link)
    else:
        arrays["probabilities"] = _narrowed_probabilities(answers.probabilities)
    stream = io.BytesIO()
    np.savez_compressed(stream, allow_pickle=False, **arrays)
    return stream.getvalue()


def _link(answers: Answers) -> str | None:
    for name, link in LINKS.items():
        if np.allclose(answers.probabilities, link(answers.scores), rtol=0, atol=1e-12):
            return name
    return None


def _has_few_values(values: Array) -> bool:
    """Shares of votes, such as 0.3, compress well as they are, and must not be rounded across a threshold."""
    sample = values.ravel()[:10_000]
    return len(np.unique(sample)) < len(sample) / 2


def _narrowed_probabilities(probabilities: Array) -> Array:
    return probabilities if _has_few_values(probabilities) else probabilities.astype(np.float32)


def _narrowed_scores(answers: Answers, measured: Measured) -> Array:
    if _has_few_values(answers.scores):
        return answers.scores
    with np.errstate(over="ignore"):
        narrow = answers.scores.astype(np.float32)
    again = measure_answers(replace(answers, scores=narrow), choose_measures(RANKING_MEASURES))
    exact = [measured.overall[name] for name in again.overall]
    is_faithful = np.allclose(list(again.overall.values()), exact, rtol=0, atol=TOLERANCE, equal_nan=True)
    return narrow if is_faithful else answers.scores


def file_checksum(path: Path) -> str | None:
    """None if there is no such file."""
    if not path.is_file():
        return None
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@dataclass(frozen=True)
class StoredScores:
    """Where a result's scores are. They are read only when asked for."""

    path: Path
    checksum: str

    def is_intact(self) -> bool:
        return file_checksum(self.path) == self.checksum

    def read(self, convention: str = "paper") -> tuple[Answers, list[str]]:
        """The test rows' true labels and prediction, and the labels' names."""
        if not self.is_intact():
            raise file_error(self.path, None, "is missing or damaged; run the experiment again to make it anew")
        with np.load(self.path, allow_pickle=False) as stored:
            arrays = dict(stored)
        label_names = arrays["label_names"].tolist()
        truth, unknown, predicted = (
            np.unpackbits(arrays[name], axis=1, count=len(label_names)) for name in ("relevant", "unknown", "predicted")
        )
        if unknown.any():
            truth = np.where(unknown, np.float32(np.nan), truth)
        scores = arrays["scores"].astype(float)
        if "probabilities" in arrays:
            probabilities = arrays["probabilities"].astype(float)
        else:
            probabilities = LINKS[str(arrays["link"])](scores)
        return Answers(truth, scores, probabilities, predicted, convention, arrays.get("weights")), label_names
