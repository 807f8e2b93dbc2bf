"""Measures of how each row ranks its labels, and of its probabilities."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lflc_weka.evaluation.answers import BLOCK_CELLS, Answers, mean, shared
from lflc_weka.evaluation.conventions import MEKA_MISSING
from lflc_weka.evaluation.weka_order import weka_argsort
from lflc_weka.numerics.matrices import Array
from lflc_weka.numerics.threads import blocks

LOG_LOSS_CLIP = 1e-8


class Ranks(NamedTuple):
    """Where the relevant labels stand, from 1, among their row's known labels. Rows with none known are left out.

    ``known`` and ``relevant`` count each row's labels. ``rows`` and ``ranks`` have an entry for each relevant label,
    row by row and best first.
    """

    known: Array
    relevant: Array
    rows: Array
    ranks: Array

    @property
    def found(self) -> Array:
        """For each relevant label, how many relevant ones stand at its rank or before."""
        starts = np.cumsum(self.relevant) - self.relevant
        return np.arange(1, len(self.rows) + 1) - starts[self.rows]

    @property
    def is_mixed(self) -> Array:
        """The rows with a relevant and an irrelevant label. The papers measure only these."""
        return (self.relevant > 0) & (self.relevant < self.known)

    def row_sums(self, values: Array) -> Array:
        return np.bincount(self.rows, weights=values, minlength=len(self.known))


@shared
def relevant_ranks(answers: Answers) -> Ranks:
    known_parts = []
    relevant_parts = []
    rank_parts = []
    for rows, relevant, known in answers.row_blocks():
        rank_parts.append(_block_ranks(answers.scores[rows], relevant, known))
        has_known = known.any(axis=1)
        known_parts.append(known.sum(axis=1)[has_known])
        relevant_parts.append(relevant.sum(axis=1)[has_known])
    relevant_counts = np.concatenate(relevant_parts)
    row_numbers = np.repeat(np.arange(len(relevant_counts)), relevant_counts)
    return Ranks(np.concatenate(known_parts), relevant_counts, row_numbers, np.concatenate(rank_parts))


def _block_ranks(scores: Array, relevant: Array, known: Array) -> Array:
    """Few labels are relevant, so counting the ones ahead of each is quicker than sorting the rows."""
    rows, labels = np.nonzero(relevant)
    ranks = np.empty(len(rows), np.int64)
    all_labels = np.arange(scores.shape[1])
    for part in blocks(len(rows), BLOCK_CELLS // len(all_labels)):
        own_rows = rows[part]
        own_labels = labels[part, None]
        rivals = scores[own_rows]
        own_scores = np.take_along_axis(rivals, own_labels, axis=1)
        # On a tie the later label comes first, as in MULAN.
        at_or_before = (rivals > own_scores) | ((rivals == own_scores) & (all_labels >= own_labels))
        ranks[part] = (at_or_before & known[own_rows]).sum(axis=1, dtype=np.int32)
    return ranks[np.lexsort((ranks, rows))]


def _misordered_pairs(ranks: Ranks) -> Array:
    return ranks.row_sums(ranks.ranks - ranks.found)


def is_error(answers: Answers) -> float:
    return mean(_misordered_pairs(relevant_ranks(answers)) > 0)


def error_set_size(answers: Answers) -> float:
    return mean(_misordered_pairs(relevant_ranks(answers)))


def ranking_loss(answers: Answers) -> float:
    if answers.convention == "meka":
        return mean(np.array([_meka_ranking_loss(*_as_meka_sees(*row)) for row in _known_rows(answers)]))
    ranks = relevant_ranks(answers)
    pairs = ranks.relevant * (ranks.known - ranks.relevant)
    losses = _misordered_pairs(ranks) / np.maximum(pairs, 1)
    return mean(losses[ranks.is_mixed] if answers.convention == "paper" else losses)


def one_error(answers: Answers) -> float:
    if answers.convention == "meka":
        return mean(np.array([not relevant[scores.argmax()] for relevant, scores in _known_rows(answers)]))
    ranks = relevant_ranks(answers)
    missed = ranks.row_sums(ranks.ranks == 1) == 0
    return mean(missed[ranks.is_mixed] if answers.convention == "paper" else missed)


def coverage(answers: Answers) -> float:
    if answers.convention == "meka":
        return np.nan
    ranks = relevant_ranks(answers)
    is_last = ranks.found == ranks.relevant[ranks.rows]
    steps = ranks.row_sums((ranks.ranks - 1) * is_last)
    return mean(steps / ranks.known if answers.convention == "paper" else steps)


def average_precision(answers: Answers) -> float:
    if answers.convention == "meka":
        return mean(np.array([_meka_average_precision(*_as_meka_sees(*row)) for row in _known_rows(answers)]))
    ranks = relevant_ranks(answers)
    precisions = ranks.row_sums(ranks.found / ranks.ranks) / np.maximum(ranks.relevant, 1)
    return mean(precisions[ranks.is_mixed if answers.convention == "paper" else ranks.relevant > 0])


def precision_at(k: int, answers: Answers) -> float:
    ranks = relevant_ranks(answers)
    return mean(ranks.row_sums(ranks.ranks <= k) / k)


def recall_at(k: int, answers: Answers) -> float:
    ranks = relevant_ranks(answers)
    has_relevant = ranks.relevant > 0
    return mean(ranks.row_sums(ranks.ranks <= k)[has_relevant] / ranks.relevant[has_relevant])


def ndcg_at(k: int, answers: Answers) -> float:
    ranks = relevant_ranks(answers)
    gain = ranks.row_sums((ranks.ranks <= k) / np.log2(ranks.ranks + 1))
    best_gain = ranks.row_sums((ranks.found <= k) / np.log2(ranks.found + 1))
    has_relevant = ranks.relevant > 0
    return mean(gain[has_relevant] / best_gain[has_relevant])


def log_loss(answers: Answers) -> float:
    losses = []
    for rows, relevant, known in answers.row_blocks():
        probabilities = np.clip(answers.probabilities[rows].astype(float), LOG_LOSS_CLIP, 1 - LOG_LOSS_CLIP)
        of_truth = np.where(relevant, probabilities, 1 - probabilities)
        losses.append(-np.log(of_truth).sum(axis=1, where=known)[known.any(axis=1)])
    return mean(np.concatenate(losses))


def _known_rows(answers: Answers) -> Iterator[tuple[Array, Array]]:
    """For each row, which of its known labels are relevant, and their scores."""
    for block in answers.row_blocks():
        for relevant, known, scores in zip(block.relevant, block.known, answers.scores[block.rows]):
            if known.any():
                yield relevant[known], scores[known]


def _as_meka_sees(relevant: Array, scores: Array) -> tuple[Array, Array]:
    """MEKA drops the labels whose score is missing, and fills up with irrelevant ones that score 0."""
    present = scores != MEKA_MISSING
    if present.all():
        return relevant, scores
    padding = (0, (~present).sum())
    return np.pad(relevant[present], padding), np.pad(scores[present], padding)


def _meka_ranking_loss(relevant: Array, scores: Array) -> float:
    pairs = relevant.sum() * (~relevant).sum()
    if not pairs:
        return 0.0
    has_tie = np.intersect1d(scores[relevant], scores[~relevant]).size > 0
    rising = relevant[weka_argsort(scores.tolist()) if has_tie else np.argsort(scores)]
    return float(np.cumsum(rising)[~rising].sum() / pairs)


def _meka_average_precision(relevant: Array, scores: Array) -> float:
    """Tied labels all take the worst of their ranks."""
    if not relevant.any():
        return 1.0
    at_or_before = scores >= scores[relevant, None]
    return mean(at_or_before[:, relevant].sum(axis=1) / at_or_before.sum(axis=1))
