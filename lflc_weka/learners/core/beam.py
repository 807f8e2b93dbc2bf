"""The most probable settings of a label's ancestors, for each row.

A label's probability is the mean over these settings, weighted by theirs. With room for 32 that is exact to depth
five. With room for one, each ancestor takes its more probable value for certain, as the LFLC paper has it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from lflc_weka.numerics.compiled import compiled
from lflc_weka.numerics.matrices import Array

WORD_BITS = 64


@dataclass(frozen=True)
class Beam:
    """``weights`` has a row for each row and a column for each setting, falling. In ``settings`` each setting is a
    list of words, whose bit k is the value of the ancestor at depth k. ``depth`` counts the ancestors."""

    weights: Array
    settings: Array
    depth: int

    @classmethod
    def at_root(cls, rows: int) -> Self:
        return cls(np.ones((rows, 1)), np.zeros((rows, 1, 1), np.uint64), 0)

    def values(self, slot: int, rows: Array, depths: Array) -> Array:
        """The 0/1 values of the ancestors at ``depths``, in one of the settings of these rows."""
        words = self.settings[rows, slot][:, depths // WORD_BITS]
        return ((words >> (depths % WORD_BITS).astype(np.uint64)) & np.uint64(1)).astype(float)

    def linear_log_odds(self, own: Array, depths: Array, coefficients: Array) -> Array:
        """For each setting: the row's ``own`` log-odds, plus the coefficient of each ancestor that is present."""
        by_depth = np.zeros(self.settings.shape[2] * WORD_BITS)
        by_depth[depths] = coefficients
        return _add_present(own, self.settings, by_depth)

    def average(self, log_odds: Array, room: int) -> tuple[Array, Self]:
        """The label's log-odds over all settings, and the beam of ``room`` settings that includes the label."""
        if log_odds.shape[1] == 1 and room <= 1:
            return log_odds[:, 0], self._decided(log_odds > 0) if room else self
        with np.errstate(over="ignore"):
            odds = np.exp(log_odds)
        size = min(2 * log_odds.shape[1], room)
        weights = np.empty((len(odds), size))
        settings = np.zeros((len(odds), size, self.depth // WORD_BITS + 1), np.uint64)
        averaged = _branch(self.weights, self.settings, odds, self.depth, weights, settings)
        exact = log_odds[:, 0] if log_odds.shape[1] == 1 else averaged
        return exact, type(self)(weights, settings, self.depth + 1)

    def _decided(self, is_present: Array) -> Self:
        word, bit = divmod(self.depth, WORD_BITS)
        settings = np.zeros((len(is_present), 1, word + 1), np.uint64)
        settings[:, :, : self.settings.shape[2]] = self.settings
        settings[:, :, word] |= is_present.astype(np.uint64) << np.uint64(bit)
        return type(self)(self.weights, settings, self.depth + 1)


@compiled
def _add_present(own: Array, settings: Array, by_depth: Array) -> Array:
    rows, slots, words = settings.shape
    log_odds = np.empty((rows, slots))
    for row in range(rows):
        for slot in range(slots):
            total = own[row]
            for word in range(words):
                bits = settings[row, slot, word]
                while bits:
                    total += by_depth[word * WORD_BITS + np.int64(trailing_zeros(bits))]
                    bits &= bits - np.uint64(1)
            log_odds[row, slot] = total
    return log_odds


@compiled
def _branch(weights: Array, settings: Array, odds: Array, depth: int, new_weights: Array, new_settings: Array) -> Array:
    """Split each setting by the label's value, and keep the heaviest. Returns the label's log-odds over them all."""
    rows, slots = weights.shape
    room = new_weights.shape[1]
    log_odds = np.empty(rows)
    # A branch is numbered twice its slot, and one more if the label is present in it.
    branch_weights = np.empty(2 * slots)
    kept = np.empty(room + 1, np.int64)
    kept_weights = np.empty(room + 1)
    for row in range(rows):
        absent = present = 0.0
        for slot in range(slots):
            share = weights[row, slot] / (1 + odds[row, slot])
            branch_weights[2 * slot] = share
            branch_weights[2 * slot + 1] = weights[row, slot] if odds[row, slot] == np.inf else share * odds[row, slot]
            absent += branch_weights[2 * slot]
            present += branch_weights[2 * slot + 1]
        log_odds[row] = np.log(present) - np.log(absent)

        # An insertion sort. The likelier value's branches go first: they are nearly in order, and keep most others out.
        count = 0
        likelier = np.int64(present > absent)
        for turn in range(2 * slots if room else 0):
            branch = 2 * turn + likelier if turn < slots else 2 * (turn - slots) + 1 - likelier
            weight = branch_weights[branch]
            place = count
            while place > 0 and kept_weights[place - 1] < weight:
                kept[place] = kept[place - 1]
                kept_weights[place] = kept_weights[place - 1]
                place -= 1
            kept[place] = branch
            kept_weights[place] = weight
            count = min(count + 1, room)

        for place in range(room):
            new_weights[row, place] = kept_weights[place] / (present + absent)
            for word in range(settings.shape[2]):
                new_settings[row, place, word] = settings[row, kept[place] // 2, word]
            new_settings[row, place, depth // WORD_BITS] |= np.uint64(kept[place] % 2) << np.uint64(depth % WORD_BITS)
    return log_odds
