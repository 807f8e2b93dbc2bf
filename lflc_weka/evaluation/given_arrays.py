"""Check the arrays that a user hands to `measure`, and tell what kind of scores they are."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from lflc_weka.data.frames import is_frame, labels_of
from lflc_weka.data.names import listed
from lflc_weka.errors import LflcError
from lflc_weka.evaluation.answers import BLOCK_CELLS
from lflc_weka.evaluation.conventions import MEKA_MISSING
from lflc_weka.numerics.matrices import Array, Matrix, to_dense
from lflc_weka.numerics.threads import blocks

CLEARLY_NEGATIVE = -0.5
CLEARLY_NEGATIVE_SHARE = 0.1
"""Log-odds and margins put more than this share of the cells below ``CLEARLY_NEGATIVE``. A regression on 0/1 labels,
such as LLSF, also leaves the range from 0 to 1, but only just."""


def matched_by_name(truth: Any, *answers: Any) -> list[Any]:
    """The truth and the answers, with the frames among them in one order of labels.

    Frames that share no names, as when one is called "p_billing" for "billing", are taken in their order.
    """
    parts = [truth, *answers]
    named = [list(part.columns) for part in parts if is_frame(part)]
    if not named:
        return parts
    names = named[0]
    for other in named[1:]:
        if set(other) != set(names) and set(other) & set(names):
            unshared = sorted(map(str, set(other) ^ set(names)))
            raise LflcError(f"The frames must have the same labels, but only some have {listed(unshared)}")
    if not is_frame(truth) and all(isinstance(name, str) for name in names):
        parts[0], _ = labels_of(truth, names)
    return [part[names] if is_frame(part) and set(part.columns) == set(names) else part for part in parts]


def _as_matrix(values: Any, what: str) -> Matrix:
    if sparse.issparse(values):
        return sparse.csr_matrix(values)
    try:
        # pandas has a missing value of its own, which NumPy does not take for a number.
        matrix = values.to_numpy(float, na_value=np.nan) if hasattr(values, "iloc") else np.asarray(values)
        if matrix.dtype.kind not in "biuf":
            matrix = matrix.astype(float)
    except (TypeError, ValueError) as error:
        raise LflcError(f"{what} must be a matrix of numbers: {error}") from None
    if matrix.ndim != 2 or not matrix.size:
        raise LflcError(f"{what} must have the shape (rows, labels), not {matrix.shape}")
    return matrix


def _in_blocks(matrix: Matrix) -> Iterator[Array]:
    for block in blocks(matrix.shape[0], BLOCK_CELLS // matrix.shape[1]):
        yield to_dense(matrix[block])


def _is_binary(matrix: Matrix, unknown_allowed: bool) -> bool:
    """Whether the cells are 0 and 1, or else -1 and +1."""
    negatives = {0, -1}
    for block in _in_blocks(matrix):
        others = block[block != 1]
        if unknown_allowed:
            others = others[~np.isnan(others)]
        negatives = {value for value in negatives if (others == value).all()}
    return bool(negatives)


def checked_truth(truth: Any) -> Matrix:
    matrix = _as_matrix(truth, "The true labels")
    if not _is_binary(matrix, unknown_allowed=True):
        raise LflcError(
            "The true labels must be 0 and 1, or -1 and +1, with NaN where unknown. "
            "The order is: true labels, scores, predictions"
        )
    return matrix


def checked_labels(predicted: Any) -> Matrix:
    matrix = _as_matrix(predicted, "The predictions")
    if not _is_binary(matrix, unknown_allowed=False):
        raise LflcError("The predictions must be 0 or 1. The order is: true labels, scores, predictions")
    return matrix


def checked_scores(scores: Any, labels: Matrix | None) -> Array:
    """Takes a matrix, or an (n, classes) array for each label, as a scikit-learn forest gives."""
    if isinstance(scores, list | tuple | np.ndarray) and len(scores) and np.ndim(scores[0]) == 2:
        scores = np.column_stack([_positive_class(part, label, labels) for label, part in enumerate(scores)])
    matrix = to_dense(_as_matrix(scores, "The scores"))
    if matrix.dtype.kind != "f":
        return matrix.astype(float)
    if np.isnan(matrix.max()):
        raise LflcError("The scores must not be NaN")
    return matrix


def _positive_class(class_scores: Any, label: int, labels: Matrix | None) -> Array:
    class_scores = np.asarray(class_scores)
    if class_scores.shape[1] > 1:
        return class_scores[:, -1]
    # The label had one class in training. Only the predictions say which; without them it is taken as absent.
    is_present = labels is not None and label < labels.shape[1] and labels[0, label] == 1
    return np.full(len(class_scores), float(is_present))


def checked_weights(weights: Any, row_count: int) -> Array:
    counts = np.asarray(weights, dtype=float)
    is_whole = np.isfinite(counts) & (counts >= 0) & (counts == np.floor(counts))
    if counts.shape != (row_count,) or not is_whole.all() or not counts.any():
        raise LflcError(f"weights must hold a whole number from 0 for each of the {row_count:,} rows, and not only 0")
    return counts.astype(np.int64)


def are_log_odds(scores: Array, convention: str, needed: str) -> bool:
    """False for probabilities. Scores that are clearly neither are refused, with a request for ``needed``."""
    outside = 0
    clearly_negative = 0
    for block in _in_blocks(scores):
        present = block if convention == "paper" else block[block != MEKA_MISSING]
        outside += int(((present < 0) | (present > 1)).sum())
        clearly_negative += int((block < CLEARLY_NEGATIVE).sum())
    if outside and clearly_negative < CLEARLY_NEGATIVE_SHARE * scores.size:
        raise LflcError(
            f"Scores from {scores.min():.3g} to {scores.max():.3g} are neither probabilities nor clearly log-odds, "
            f"so the chosen measures also need {needed}"
        )
    return outside > 0
