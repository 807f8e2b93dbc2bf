"""How large each part of lflc-plus is made for data of a given size, and the memory that this takes."""

from typing import NamedTuple

import numpy as np

from lflc_weka.learners.plus.boosting import TREES_A_ROUND
from lflc_weka.learners.plus.trees import Schedule

MOST_CENTRES = 4096
MOST_FOLDS = 5
SEPARATE_ROWS = 6144
SEPARATE_CELLS = 3_000_000
"""Up to this many rows, and rows times labels, each distance and kernel gets a regression of its own."""


class Effort(NamedTuple):
    """The limits that ``effort`` sets. ``trees`` is shared among the labels, so many labels get fewer each."""

    block_rows: int
    held_out_rows: int
    trees: int
    fewest_folds: int
    fewest_rounds: int
    most_rounds: int
    sample_rows: int


EFFORTS = {
    "normal": Effort(
        block_rows=12288,
        held_out_rows=12288,
        trees=2**17,
        fewest_folds=3,
        fewest_rounds=4,
        most_rounds=16,
        sample_rows=1500,
    ),
    "low": Effort(
        block_rows=1024,
        held_out_rows=3072,
        trees=2**12,
        fewest_folds=2,
        fewest_rounds=1,
        most_rounds=4,
        sample_rows=500,
    ),
}


class Plan(NamedTuple):
    """The sizes of one fit. With as many ``centres`` as rows, the kernel regressions are exact."""

    centres: int
    separate_kernels: bool
    held_out_rows: int
    schedule: Schedule


def make_plan(rows: int, labels: int, effort: Effort, block_rows: int | None) -> Plan:
    """For that many different rows, and labels that are not constant."""
    block_rows = block_rows or effort.block_rows
    is_exact = rows <= block_rows
    rounds_a_label = effort.trees // (labels * TREES_A_ROUND)
    folds = int(np.clip(rounds_a_label // effort.most_rounds, effort.fewest_folds, MOST_FOLDS))
    rounds = int(np.clip(rounds_a_label // folds, effort.fewest_rounds, effort.most_rounds))
    return Plan(
        centres=rows if is_exact else min(block_rows, MOST_CENTRES),
        separate_kernels=is_exact and rows <= SEPARATE_ROWS and rows * labels <= SEPARATE_CELLS,
        held_out_rows=min(rows, effort.held_out_rows),
        schedule=Schedule(folds, rounds, effort.sample_rows),
    )
