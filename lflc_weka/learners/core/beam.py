"""The most probable settings of a label's ancestors, for each row.

A label's probability is the mean over these settings, weighted by theirs. With room for 32 that is exact to depth
five. With room for one, each ancestor takes its more probable value for certain, as the LFLC paper has it.

A row's beam is a list of weights, falling, and a table of words with a column for each of them. Bit k of a column
is the value of the ancestor at depth k.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from lflc_weka.numerics.compiled import in_place, subroutine
from lflc_weka.numerics.matrices import Array

WORD_BITS = 64


class LinearSteps(NamedTuple):
    """Steps whose log-odds are linear in their ancestors, each followed at once by its descendants.

    Attributes
    ----------
    indices : array
        Each step's number in its network.
    depths : array
        How many ancestors it has.
    starts : array
        Where its inputs start in the next two arrays, and at last where they end.
    input_depths, coefficients : array
        The depth of an ancestor, and what its presence adds to the log-odds.
    """

    indices: Array
    depths: Array
    starts: Array
    input_depths: Array
    coefficients: Array

    def average(self, log_odds: Array, room: int) -> None:
        """Turn ``log_odds[step, row]``, with all ancestors absent, into those over ``room`` of their settings."""
        levels = int(self.depths.max()) + 1
        weights = np.ones((levels + 1, room))
        settings = np.zeros((levels + 1, levels // WORD_BITS + 1, room), np.uint64)
        sizes = np.ones(levels + 1, np.int64)
        _walk(*self, log_odds, weights, settings, sizes, np.empty(room), *_sorting_room(room))


@dataclass(frozen=True)
class Beam:
    """All rows' beams under one line of ``depth`` ancestors, for classifiers that are asked a setting at a time."""

    weights: Array
    settings: Array
    depth: int

    @classmethod
    def at_root(cls, rows: int) -> Self:
        return cls(np.ones((rows, 1)), np.zeros((rows, 1, 1), np.uint64), 0)

    def values(self, slot: int, rows: Array, depths: Array) -> Array:
        """The 0/1 values of the ancestors at ``depths``, in one of the settings of these rows."""
        words = self.settings[rows, :, slot][:, depths // WORD_BITS]
        return ((words >> (depths % WORD_BITS).astype(np.uint64)) & np.uint64(1)).astype(float)

    def average(self, log_odds: Array, room: int) -> tuple[Array, Self]:
        """From a label's log-odds in each setting: those over them all, and the beam of ``room`` that includes it."""
        rows, slots = log_odds.shape
        size = min(2 * slots, room)
        below = type(self)(
            np.empty((rows, size)), np.zeros((rows, self.depth // WORD_BITS + 1, size), np.uint64), self.depth + 1
        )
        averaged = np.empty(rows)
        sorting = _sorting_room(max(slots, size))
        _branch_rows(
            self.weights, self.settings, log_odds, self.depth, below.weights, below.settings, averaged, *sorting
        )
        return averaged, below


def _sorting_room(slots: int) -> tuple[Array, Array, Array]:
    """For the weights of all branches, and the numbers and weights of those that are kept."""
    return np.empty(2 * slots), np.empty(slots + 1, np.int64), np.empty(slots + 1)


@in_place
def _walk(
    indices: Array,
    depths: Array,
    starts: Array,
    input_depths: Array,
    coefficients: Array,
    log_odds: Array,
    weights: Array,
    settings: Array,
    sizes: Array,
    each: Array,
    branches: Array,
    kept: Array,
    kept_weights: Array,
) -> None:
    """One row at a time, with a beam for each depth: that of the line of ancestors which the walk is under."""
    room = weights.shape[1]
    for row in range(log_odds.shape[1]):
        for place in range(len(indices)):
            depth = depths[place]
            slots = sizes[depth]
            for slot in range(slots):
                each[slot] = log_odds[indices[place], row]
            for p in range(starts[place], starts[place + 1]):
                ancestor = np.uint64(input_depths[p])
                words = settings[depth, ancestor // np.uint64(WORD_BITS)]
                bit = np.uint64(1) << (ancestor % np.uint64(WORD_BITS))
                if slots == 1 and not words[0] & bit:
                    continue  # most of a long chain
                coefficient = coefficients[p]
                for slot in range(slots):
                    each[slot] += coefficient if words[slot] & bit else 0.0

            has_children = place + 1 < len(indices) and depths[place + 1] > depth
            size = (2 * slots if 2 * slots < room else room) if has_children else 0
            sizes[depth + 1] = size
            log_odds[indices[place], row] = _split(weights[depth], each, slots, size, branches, kept, kept_weights)
            _extend(settings[depth], depth, kept, kept_weights, size, weights[depth + 1], settings[depth + 1])


@in_place
def _branch_rows(
    weights: Array,
    settings: Array,
    log_odds: Array,
    depth: int,
    new_weights: Array,
    new_settings: Array,
    averaged: Array,
    branches: Array,
    kept: Array,
    kept_weights: Array,
) -> None:
    size = new_weights.shape[1]
    for row in range(len(weights)):
        averaged[row] = _split(weights[row], log_odds[row], weights.shape[1], size, branches, kept, kept_weights)
        _extend(settings[row], depth, kept, kept_weights, size, new_weights[row], new_settings[row])


@subroutine
def _split(
    weights: Array, log_odds: Array, slots: int, size: int, branches: Array, kept: Array, kept_weights: Array
) -> float:
    """Split each setting by the label's value, and keep the ``size`` heaviest. Returns the log-odds over them all.

    A branch is numbered twice its slot, and one more if the label is present in it.
    """
    if slots == 1 and size <= 1:
        kept[0] = log_odds[0] > 0
        kept_weights[0] = 1.0
        return log_odds[0]
    absent = 0.0
    present = 0.0
    for slot in range(slots):
        odds = math.exp(log_odds[slot])
        share = weights[slot] / (1 + odds)
        branches[2 * slot] = share
        branches[2 * slot + 1] = weights[slot] if odds == np.inf else share * odds
        absent += branches[2 * slot]
        present += branches[2 * slot + 1]

    # An insertion sort. The likelier value's branches go first: they are nearly in order, and keep most others out.
    count = 0
    likelier = np.int64(present > absent)
    for turn in range(2 * slots if size else 0):
        branch = 2 * turn + likelier if turn < slots else 2 * (turn - slots) + 1 - likelier
        weight = branches[branch]
        place = count
        while place > 0 and kept_weights[place - 1] < weight:
            kept[place] = kept[place - 1]
            kept_weights[place] = kept_weights[place - 1]
            place -= 1
        kept[place] = branch
        kept_weights[place] = weight
        count += count < size
    for place in range(size):
        kept_weights[place] /= present + absent
    return log_odds[0] if slots == 1 else math.log(present) - math.log(absent)


@subroutine
def _extend(
    settings: Array, depth: int, kept: Array, kept_weights: Array, size: int, new_weights: Array, new_settings: Array
) -> None:
    """Write the kept branches as a beam: each its slot's setting, with the label's value at ``depth``."""
    last_word = depth // WORD_BITS
    shift = np.uint64(depth % WORD_BITS)
    for word in range(last_word):
        for place in range(size):
            new_settings[word, place] = settings[word, kept[place] >> 1]
    for place in range(size):
        new_weights[place] = kept_weights[place]
        above = settings[last_word, kept[place] >> 1] if shift else np.uint64(0)
        new_settings[last_word, place] = above | (np.uint64(kept[place] & 1) << shift)
