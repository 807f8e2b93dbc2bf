"""Measures of how each row ranks its labels. docs/measures.md tabulates how the conventions differ."""

import numpy as np

from lflc_weka.evaluation.weka_order import weka_argsort
from lflc_weka.numerics.compiled import compiled
from lflc_weka.numerics.matrices import Array

MEKA_MISSING = -1.0


def row_measures(truth: Array, scores: Array, convention: str) -> dict[str, float | Array]:
    q, relevant = truth.shape[1], truth.sum(axis=1)
    errors, best, worst, precision = _rank_statistics(truth, scores, False).T
    mixed = (relevant > 0) & (relevant < q)
    ranking_loss = errors / np.maximum(relevant * (q - relevant), 1)
    found = {"is_error": errors > 0, "error_set_size": errors, "coverage": np.maximum(worst - 1, 0)}
    found |= {"ranking_loss": ranking_loss, "one_error": best != 1, "average_precision": precision[relevant > 0]}
    if convention == "paper":
        found |= {
            "ranking_loss": ranking_loss[mixed],
            "one_error": best[mixed] != 1,
            "average_precision": precision[mixed],
        }
        found["coverage"] = found["coverage"] / q
    elif convention == "meka":
        found |= _meka_values(truth, scores)
    return {name: values.mean() if len(values) else np.nan for name, values in found.items()}


def as_meka_sees(y: Array, scores: Array) -> tuple[Array, Array]:
    """MEKA takes a score of exactly -1 for missing. It drops the cell, and fills up with negatives that score 0."""
    known = scores != MEKA_MISSING
    if known.all():
        return y, scores
    return np.pad(y[known], (0, (~known).sum())), np.pad(scores[known], (0, (~known).sum()))


def _meka_values(truth: Array, scores: Array) -> dict[str, Array]:
    ranking_loss, precision = np.zeros(len(truth)), np.ones(len(truth))
    for row, (y, values) in enumerate(map(as_meka_sees, truth, scores)):
        if y.any():
            precision[row] = _rank_statistics(y[None], values[None], True)[0, 3]
        if y.any() and not y.all():
            tied = np.intersect1d(values[y], values[~y]).size
            rising = y[weka_argsort(values.tolist()) if tied else np.argsort(values)]
            ranking_loss[row] = np.cumsum(rising)[~rising].sum() / (y.sum() * (~y).sum())
    one_error = ~truth[np.arange(len(truth)), scores.argmax(axis=1)]
    return {
        "ranking_loss": ranking_loss,
        "average_precision": precision,
        "one_error": one_error,
        "coverage": np.empty(0),
    }


@compiled
def _rank_statistics(truth: Array, scores: Array, ties_rank_worst: bool) -> Array:
    """For each row: the misordered pairs, the best and the worst relevant rank, and the average precision."""
    n, q = truth.shape
    result = np.zeros((n, 4))
    for i in range(n):
        count = 0
        for j in range(q):
            if not truth[i, j]:
                continue
            rank = relevant_rank = 0
            own, first_tied = scores[i, j], 0 if ties_rank_worst else j
            for k in range(q):
                ahead = (scores[i, k] > own) | ((scores[i, k] == own) & (k >= first_tied))
                rank += ahead
                relevant_rank += ahead & truth[i, k]
            result[i, 0] += rank - relevant_rank
            result[i, 1] = min(result[i, 1], rank) if count else rank
            result[i, 2] = max(result[i, 2], rank)
            result[i, 3] += relevant_rank / max(rank, 1)
            count += 1
        result[i, 3] /= max(count, 1)
    return result
