"""Gradient boosting of one label's log-odds, on columns that are screened for that label.

Boosting goes in rounds. A round samples the rows that are still fitted badly, screens all columns on that sample, and
grows a few small trees on the best columns. Each tree may ask one question of each column: is its bin above a cut?
So the sums for all questions are a few vector instructions a row, and no tree needs a histogram.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from lflc_weka.learners.plus.bins import Bins
from lflc_weka.numerics.compiled import compiled, subroutine
from lflc_weka.numerics.lanes import LANES, Lanes, load, multiply_add, store, zeros_like
from lflc_weka.numerics.matrices import Array

SCREENED = 2 * LANES
"""The columns that a round keeps."""
TREES_A_ROUND = 8
SPLITS = 7
LEAF_PENALTY = np.float32(0.5)
LEAST_CURVATURE = np.float32(1e-3)
"""A side of a split with less is empty, but for rounding error."""
LEAST_GAIN = 1e-4
BEST_CUT_SHARE = 0.4
RANDOM_CUT_SHARE = 0.3
"""A tree cuts these shares of the columns where screening found best, and at random. It leaves the others out."""
NO_CUT = 255
NO_LEAF = 255
ONE = np.float32(1)

Real = float | np.float32


class Grown(NamedTuple):
    """Trees, with a row for each and a column for each split.

    Split s takes the rows of leaf ``sources[s]`` whose bin is above ``slots[s]`` to the new leaf s + 1. ``values`` has
    the leaves' log-odds, and ``gains`` tells how much each split lowered the loss. A split that was not made keeps a
    source that no row is in.
    """

    sources: Array
    slots: Array
    gains: Array
    values: Array


def room_for(tree_count: int) -> Grown:
    return Grown(
        sources=np.full((tree_count, SPLITS), NO_LEAF, np.uint8),
        slots=np.zeros((tree_count, SPLITS), np.int32),
        gains=np.zeros((tree_count, SPLITS), np.float32),
        values=np.zeros((tree_count, SPLITS + 1), np.float32),
    )


class Sample(NamedTuple):
    """A round's rows. Their ``weights`` make up for the rows that were not drawn."""

    rows: Array
    truth: Array
    weights: Array
    odds: Array
    gradients: Array
    curvatures: Array


class Screened(NamedTuple):
    """A round's columns: their slots, best cuts, and bins for all rows and, in both layouts, for the sample."""

    first_slots: Array
    cut_counts: Array
    best_cuts: Array
    all_by_column: Array
    sample_by_column: Array
    sample_by_row: Array


class Leaves(NamedTuple):
    """For each leaf of a growing tree, the sums above each column's cut and, in the last place, over all its rows."""

    gradients: Array
    curvatures: Array


@compiled
def boost(
    bins: Bins, truth: Array, weights: Array, odds: Array, sample_size: float, rate: float, draws: Array, grown: Grown
) -> None:
    """Fill ``grown``, and multiply each row's ``odds`` by what the trees say. Rows of weight 0 are held out.

    ``draws`` has, for each tree, a random number from 0 to 1 for each screened column and one more.
    """
    for first_tree in range(0, len(draws), TREES_A_ROUND):
        sample = _draw_sample(truth, weights, odds, sample_size, draws[first_tree, SCREENED])
        _differentiate(sample)
        screened = _screen(bins, sample, len(truth))
        for tree in range(first_tree, first_tree + TREES_A_ROUND):
            cuts = _draw_cuts(screened, draws[tree])
            _grow(sample, screened, cuts, rate, odds, grown, tree)
            _differentiate(sample)


@subroutine
def _draw_sample(truth: Array, weights: Array, odds: Array, size: float, offset: float) -> Sample:
    """Systematic sampling of about ``size`` rows, with chances that grow with a row's error and uncertainty."""
    chances = np.empty(len(truth), np.float32)
    total = np.float32(1e-30)
    for row in range(len(truth)):
        odds[row] = min(max(odds[row], np.float32(1e-12)), np.float32(1e12))
        probability = odds[row] / (ONE + odds[row])
        uncertainty = np.sqrt(odds[row]) / (ONE + odds[row])
        chances[row] = weights[row] * (abs(truth[row] - probability) + np.float32(0.25) * uncertainty)
        total += chances[row]
    scale = size / total
    rows = np.empty(len(truth) + 1, np.uint32)
    count = 0
    passed = offset
    for row in range(len(truth)):
        chances[row] = min(chances[row] * scale, 1.0)
        rows[count] = row
        passed += chances[row]
        count += passed >= count + 1
    sample = Sample(
        rows,
        np.empty(count, np.float32),
        np.empty(count, np.float32),
        np.empty(count, np.float32),
        np.empty(count, np.float32),
        np.empty(count, np.float32),
    )
    for place in range(count):
        drawn = rows[place]
        sample.truth[place] = truth[drawn]
        sample.weights[place] = weights[drawn] / chances[drawn]
        sample.odds[place] = odds[drawn]
    return sample


@subroutine
def _differentiate(sample: Sample) -> None:
    """The first and second derivatives of the log likelihood. Keeping odds saves taking an exponential for each row."""
    for place in range(len(sample.odds)):
        probability = sample.odds[place] / (ONE + sample.odds[place])
        sample.gradients[place] = sample.weights[place] * (sample.truth[place] - probability)
        sample.curvatures[place] = sample.weights[place] * probability * (ONE - probability)


@subroutine
def _gain(gradient: float, curvature: float, total_gradient: float, total_curvature: float) -> Real:
    """Twice the fall in the loss when one side of a split has the given sums, and both take a Newton step."""
    other_gradient = total_gradient - gradient
    other_curvature = total_curvature - curvature
    gain = gradient * gradient / (curvature + LEAF_PENALTY)
    gain += other_gradient * other_gradient / (other_curvature + LEAF_PENALTY)
    gain -= total_gradient * total_gradient / (total_curvature + LEAF_PENALTY)
    return gain


@subroutine
def _screen(bins: Bins, sample: Sample, row_count: int) -> Screened:
    """Keep the columns whose best single split gains most. Where there are too few, they are taken again."""
    gains, best_cuts = _best_splits(bins, sample)
    sample_size = len(sample.odds)
    screened = Screened(
        np.empty(SCREENED, np.int64),
        np.empty(SCREENED, np.int64),
        np.empty(SCREENED, np.uint8),
        np.empty((SCREENED, row_count), np.uint8),
        np.empty((SCREENED, sample_size), np.uint8),
        np.empty((sample_size, SCREENED), np.uint8),
    )
    best_columns = _highest(gains, min(SCREENED, len(gains)))
    for lane in range(SCREENED):
        column = best_columns[lane % len(best_columns)]
        screened.first_slots[lane] = bins.first_slots[column]
        screened.cut_counts[lane] = bins.first_slots[column + 1] - bins.first_slots[column] - 1
        screened.best_cuts[lane] = best_cuts[column]
        column_bins = screened.all_by_column[lane]
        column_bins.fill(bins.zero_bins[column])
        for entry in range(np.uint64(bins.column_starts[column]), np.uint64(bins.column_starts[column + 1])):
            column_bins[bins.column_rows[entry]] = bins.column_bins[entry]
        for place in range(sample_size):
            sampled_bin = column_bins[sample.rows[place]]
            screened.sample_by_column[lane, place] = sampled_bin
            screened.sample_by_row[place, lane] = sampled_bin
    return screened


@subroutine
def _best_splits(bins: Bins, sample: Sample) -> tuple[Array, Array]:
    """Each column's greatest gain on the sample, and the cut that gives it."""
    sums = np.zeros((bins.first_slots[-1], 2), np.float32)
    total_gradient = 0.0
    total_curvature = 0.0
    for place in range(len(sample.odds)):
        row = sample.rows[place]
        gradient = sample.gradients[place]
        curvature = sample.curvatures[place]
        total_gradient += gradient
        total_curvature += curvature
        for entry in range(np.uint64(bins.row_starts[row]), np.uint64(bins.row_starts[row + 1])):
            slot = bins.row_slots[entry]
            sums[slot, 0] += gradient
            sums[slot, 1] += curvature
    gains = np.empty(len(bins.zero_bins), np.float32)
    best_cuts = np.zeros(len(gains), np.uint8)
    for column in range(len(gains)):
        first = bins.first_slots[column]
        cut_count = bins.first_slots[column + 1] - first - 1
        zero_bin = np.int64(bins.zero_bins[column])
        best_gain: Real = -np.inf
        gradient_sum = 0.0
        curvature_sum = 0.0
        # The zero bin's sums are not known, so each cut is summed from the end that does not hold it.
        for step in range(cut_count):
            if step == zero_bin:
                gradient_sum = 0.0
                curvature_sum = 0.0
            is_below = step < zero_bin
            cut = step if is_below else cut_count - 1 - (step - zero_bin)
            slot = first + cut + (not is_below)
            gradient_sum += sums[slot, 0]
            curvature_sum += sums[slot, 1]
            gain = _gain(gradient_sum, curvature_sum, total_gradient, total_curvature)
            if gain > best_gain:
                best_gain = gain
                best_cuts[column] = cut
        gains[column] = best_gain
    return gains, best_cuts


@subroutine
def _highest(values: Array, count: int) -> Array:
    """The places of the ``count`` highest values, highest first, by insertion."""
    places = np.zeros(count + 1, np.int64)
    for candidate in range(len(values)):
        rank = min(candidate, count)
        while rank > 0 and values[places[rank - 1]] < values[candidate]:
            places[rank] = places[rank - 1]
            rank -= 1
        places[rank] = candidate
    return places[:count]


@subroutine
def _draw_cuts(screened: Screened, draws: Array) -> Array:
    cuts = np.empty((1, SCREENED), np.uint8)
    for lane in range(SCREENED):
        if draws[lane] < RANDOM_CUT_SHARE:
            cuts[0, lane] = int(draws[lane] / RANDOM_CUT_SHARE * screened.cut_counts[lane])
        elif draws[lane] < RANDOM_CUT_SHARE + BEST_CUT_SHARE:
            cuts[0, lane] = screened.best_cuts[lane]
        else:
            cuts[0, lane] = NO_CUT
    return cuts


@subroutine
def _grow(sample: Sample, screened: Screened, cuts: Array, rate: float, odds: Array, grown: Grown, tree: int) -> None:
    """Grow one tree, always making the split that gains most, and bring the odds up to date."""
    sample_size = len(sample.odds)
    leaves = Leaves(np.empty((SPLITS + 1, SCREENED + 1), np.float32), np.empty((SPLITS + 1, SCREENED + 1), np.float32))
    leaf_of_sampled = np.zeros(sample_size, np.uint8)
    leaf_of_row = np.zeros(len(odds), np.uint8)
    _sum_leaf(sample, screened, cuts, leaf_of_sampled, leaves, np.int64(0))
    leaf_count = 1
    for split in range(SPLITS):
        gain, source, lane = _best_split(leaves, split + 1)
        if gain < LEAST_GAIN:
            break
        grown.sources[tree, split] = source
        grown.slots[tree, split] = screened.first_slots[lane] + cuts[0, lane]
        grown.gains[tree, split] = gain
        new_leaf = split + 1
        _move(leaf_of_sampled, screened.sample_by_column[lane], cuts[0, lane], source, new_leaf)
        _move(leaf_of_row, screened.all_by_column[lane], cuts[0, lane], source, new_leaf)
        _sum_leaf(sample, screened, cuts, leaf_of_sampled, leaves, new_leaf)
        for place in range(SCREENED + 1):
            leaves.gradients[source, place] -= leaves.gradients[new_leaf, place]
            leaves.curvatures[source, place] -= leaves.curvatures[new_leaf, place]
        leaf_count += 1
    factors = np.empty(SPLITS + 1, np.float32)
    for leaf in range(leaf_count):
        newton_step = leaves.gradients[leaf, SCREENED] / (leaves.curvatures[leaf, SCREENED] + LEAF_PENALTY)
        grown.values[tree, leaf] = min(max(rate * newton_step, -1.0), 1.0)
        factors[leaf] = np.exp(grown.values[tree, leaf])
    for place in range(sample_size):
        sample.odds[place] *= factors[leaf_of_sampled[place]]
    for row in range(len(odds)):
        odds[row] *= factors[leaf_of_row[row]]


@subroutine
def _best_split(leaves: Leaves, leaf_count: int) -> tuple[Real, int, int]:
    """The greatest gain, with its leaf and its screened column."""
    best_gain: Real = np.float32(0)
    best_leaf = 0
    best_lane = 0
    for leaf in range(leaf_count):
        total_gradient = leaves.gradients[leaf, SCREENED]
        total_curvature = leaves.curvatures[leaf, SCREENED]
        for lane in range(SCREENED):
            curvature = leaves.curvatures[leaf, lane]
            gain = _gain(leaves.gradients[leaf, lane], curvature, total_gradient, total_curvature)
            if gain > best_gain and min(curvature, total_curvature - curvature) > LEAST_CURVATURE:
                best_gain = gain
                best_leaf = leaf
                best_lane = lane
    return best_gain, best_leaf, best_lane


@subroutine
def _move(leaf_of: Array, column_bins: Array, cut: int, source: int, new_leaf: int) -> None:
    for row in range(len(leaf_of)):
        moves = (leaf_of[row] == np.uint8(source)) & (column_bins[row] > cut)
        leaf_of[row] = np.uint8(new_leaf) if moves else leaf_of[row]


@subroutine
def _sum_leaf(sample: Sample, screened: Screened, cuts: Array, leaf_of: Array, leaves: Leaves, leaf: int) -> None:
    # Listing the members first costs less than a branch that cannot be foreseen.
    members = np.empty(len(leaf_of) + 1, np.uint32)
    count = np.uint64(0)
    for place in range(len(leaf_of)):
        members[count] = place
        count += np.uint64(leaf_of[place] == leaf)
    for first in range(0, SCREENED, LANES):
        lane_cuts = load(cuts, 0, first)
        gradients = zeros_like(leaves.gradients)
        curvatures = zeros_like(leaves.curvatures)
        total_gradient = np.float32(0)
        total_curvature = np.float32(0)
        for member in members[:count]:
            is_above = _above(load(screened.sample_by_row, member, first), lane_cuts)
            gradients = multiply_add(gradients, sample.gradients[member], is_above)
            curvatures = multiply_add(curvatures, sample.curvatures[member], is_above)
            total_gradient += sample.gradients[member]
            total_curvature += sample.curvatures[member]
        store(leaves.gradients, leaf, first, gradients)
        store(leaves.curvatures, leaf, first, curvatures)
        leaves.gradients[leaf, SCREENED] = total_gradient
        leaves.curvatures[leaf, SCREENED] = total_curvature


@intrinsic
def _above(_: Any, bins: Any, cuts: Any) -> Any:
    """1.0 in each lane whose bin is above its cut, and 0.0 in the others."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> Any:
        return builder.uitofp(builder.icmp_unsigned(">", *arguments), context.get_value_type(signature.return_type))

    return Lanes(types.float32)(bins, cuts), generate
