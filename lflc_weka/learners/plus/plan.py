"""How large each part of lflc-plus is made for data of a given size."""

from typing import NamedTuple

import numpy as np

from lflc_weka.learners.plus.boosting import TREES_A_ROUND
from lflc_weka.learners.plus.trees import Schedule

CENTRES = (4096, 8192)
CENTRES_A_LABEL = 64
"""All labels share the cost of the centres, so more labels afford more of them, within the bounds above."""
EXACT_ROWS = 12288
SEPARATE_ROWS = 6144
SEPARATE_CELLS = 3_000_000
"""Up to this many rows, and rows times labels, each distance and kernel gets a regression of its own."""


class Effort(NamedTuple):
    """The limits that ``effort`` sets. ``trees`` is shared among the labels; the pairs are the least and the most."""

    block_rows: int | None
    held_out_rows: int
    trees: int
    folds: tuple[int, int]
    rounds: tuple[int, int]
    sample_rows: int


EFFORTS = {
    "normal": Effort(
        block_rows=None, held_out_rows=12288, trees=100_000, folds=(4, 5), rounds=(3, 16), sample_rows=1500
    ),
    "low": Effort(block_rows=1024, held_out_rows=3072, trees=4000, folds=(2, 3), rounds=(1, 4), sample_rows=500),
}


class Plan(NamedTuple):
    """The sizes of one fit. With as many ``centres`` as ``rows``, the kernel regressions are exact."""

    rows: int
    labels: int
    centres: int
    separate_kernels: bool
    held_out_rows: int
    schedule: Schedule


def make_plan(rows: int, labels: int, effort: Effort, block_rows: int | None) -> Plan:
    """For that many different rows, and labels that are not constant."""
    most_centres = int(np.clip(CENTRES_A_LABEL * labels, *CENTRES))
    # Up to twice as many rows as centres, the exact solution costs no more than one on the centres.
    block_rows = block_rows or effort.block_rows or max(EXACT_ROWS, 2 * most_centres)
    is_exact = rows <= block_rows
    return Plan(
        rows=rows,
        labels=labels,
        centres=rows if is_exact else min(block_rows, most_centres),
        separate_kernels=is_exact and rows <= SEPARATE_ROWS and rows * labels <= SEPARATE_CELLS,
        held_out_rows=min(rows, effort.held_out_rows),
        schedule=_schedule(labels, effort),
    )


def _schedule(labels: int, effort: Effort) -> Schedule:
    """Where the labels are too many for the most trees, folds are given up first, and then rounds."""
    rounds_in_all_folds = effort.trees // (labels * TREES_A_ROUND)
    folds = int(np.clip(rounds_in_all_folds // max(effort.rounds), *effort.folds))
    rounds = int(np.clip(rounds_in_all_folds // folds, *effort.rounds))
    return Schedule(folds, rounds, effort.sample_rows)
