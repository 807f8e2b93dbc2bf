"""Each label's boosted trees on its own columns: fitting them in folds, and predicting from them as plain arrays."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lflc_weka.learners.plus.bins import Binning, bin_columns
from lflc_weka.learners.plus.boosting import SCREENED, SPLITS, TREES_A_ROUND, Grown, boost, room_for
from lflc_weka.learners.plus.merged import MergedRows
from lflc_weka.numerics.compiled import Rows, as_rows, compiled, subroutine
from lflc_weka.numerics.matrices import Array, Matrix
from lflc_weka.numerics.seeds import generator
from lflc_weka.numerics.threads import blocks, thread_map
from lflc_weka.state import are_indices, expect, floats, integers, stored


class Schedule(NamedTuple):
    """Each label is boosted ``folds`` times for ``rounds`` rounds, on samples of at least ``sample_rows`` rows."""

    folds: int
    rounds: int
    sample_rows: int

    @property
    def tree_count(self) -> int:
        return self.folds * self.rounds * TREES_A_ROUND

    @property
    def rate(self) -> float:
        """Fewer rounds take longer steps."""
        return 0.4 / self.rounds**0.5

    def sample_size(self, minority: float) -> float:
        """For a label whose rarer value has that many rows."""
        return self.sample_rows + min(4 * minority, 10 * self.sample_rows)


@stored(
    "label-trees",
    columns=integers("questions"),
    limits=floats("questions"),
    questions=integers("labels", "trees", SPLITS),
    sources=integers("labels", "trees", SPLITS),
    values=floats("labels", "trees", SPLITS + 1),
    own_starts=integers(None),
    own_places=integers("own"),
    own_shares=floats("own"),
)
@dataclass(frozen=True)
class LabelTrees:
    """Trees whose sum is how far a label's log-odds depart from its prior's.

    Question k asks whether column ``columns[k]`` is above ``limits[k]``. All rows start in leaf 0 of a tree. Its
    split s takes the rows of leaf ``sources[s]`` that answer yes to ``questions[s]`` on to leaf s + 1, and
    ``values`` has what each leaf adds. The ``own_`` arrays list, as in a CSR matrix, each label's most used columns.
    """

    columns: Array
    limits: Array
    questions: Array
    sources: Array
    values: Array
    own_starts: Array
    own_places: Array
    own_shares: Array

    def check_state(self) -> None:
        arrays = (self.columns, self.limits, self.questions, self.sources, self.values)
        number_types = [np.int32, np.float64, np.int32, np.uint8, np.float32]
        expect([array.dtype for array in arrays] == number_types, "the trees must have their own number types")
        expect(are_indices(self.questions, len(self.columns)), "a split must ask one of the questions")
        expect(len(self.own_starts) == len(self.values) + 1, "each label must list its own columns")

    def check(self, features: int, labels: int) -> None:
        expect(len(self.values) == labels, "each label must have its trees")
        expect(are_indices(self.columns, features), "the trees must ask about the model's columns")
        expect(are_indices(self.own_places, features), "a label's own columns must be among the model's")

    def predict(self, X: Matrix) -> Array:
        return _sum_trees(as_rows(X, np.float64), self.columns, self.limits, self.questions, self.sources, self.values)

    def own_columns(self, label: int) -> tuple[Array, Array]:
        entries = slice(self.own_starts[label], self.own_starts[label + 1])
        return self.own_places[entries], self.own_shares[entries]


class _FittedLabel(NamedTuple):
    slots: Array
    sources: Array
    values: Array
    own_places: Array
    own_shares: Array
    held_out: Array


def fit_trees(
    merged: MergedRows, schedule: Schedule, held_out: Array, seed: int, n_jobs: int | None
) -> tuple[LabelTrees, Array] | tuple[None, None]:
    """The trees, and for the rows ``held_out`` the sums of the trees that have not seen them.

    Each fold's trees learn from the other folds, screening included, and the model is the mean of them all.
    There are none if no column can be split.
    """
    binning = bin_columns(merged.X, merged.varying_columns)
    if binning is None:
        return None, None
    fits = thread_map(_Grower(merged, binning, schedule, held_out, seed).fit, range(merged.label_count), n_jobs)
    slots = np.array([fit.slots for fit in fits])
    is_asked = np.zeros(len(binning.slot_limits), bool)
    is_asked[slots] = True
    question_of_slot = np.cumsum(is_asked, dtype=np.int32) - 1
    trees = LabelTrees(
        columns=binning.slot_columns[is_asked].astype(np.int32),
        limits=binning.slot_limits[is_asked],
        questions=question_of_slot[slots],
        sources=np.array([fit.sources for fit in fits]),
        values=np.array([fit.values for fit in fits]),
        own_starts=np.cumsum([0, *(len(fit.own_places) for fit in fits)]),
        own_places=np.concatenate([fit.own_places for fit in fits]),
        own_shares=np.concatenate([fit.own_shares for fit in fits]),
    )
    return trees, np.column_stack([fit.held_out for fit in fits])


class _Grower:
    """Fits one label at a time. All draw the same numbers, so that a label's trees do not depend on its place."""

    def __init__(self, merged: MergedRows, binning: Binning, schedule: Schedule, held_out: Array, seed: int) -> None:
        self.merged = merged
        self.binning = binning
        self.schedule = schedule
        self.held_out = held_out
        rng = generator(seed, 1)
        self.dealing_order = rng.permutation(len(merged))
        self.fold_of_place = (np.arange(len(merged)) % schedule.folds).astype(np.uint8)
        self.draws = rng.random((schedule.tree_count, SCREENED + 1))

    def fit(self, label: int) -> _FittedLabel:
        grown, held_out_sums = self._boost_folds(label)
        was_made = grown.gains > 0
        values = grown.values / self.schedule.folds
        own_places, own_shares = _importance(self.binning.slot_columns[grown.slots[was_made]], grown.gains[was_made])
        return _FittedLabel(grown.slots, grown.sources, values, own_places, own_shares, held_out_sums)

    def _boost_folds(self, label: int) -> tuple[Grown, Array]:
        schedule = self.schedule
        truth, weights = self.merged.cells(slice(None), label)
        fold_of = self._stratified_folds(truth, weights)
        prior = self.merged.prior[label]
        prior_odds = np.float32(prior / (1 - prior))
        sample_size = schedule.sample_size(float(weights.sum() * min(prior, 1 - prior)))
        grown = room_for(schedule.tree_count)
        held_out_odds = np.empty(len(truth), np.float32)
        for fold, trees in enumerate(blocks(schedule.tree_count, schedule.rounds * TREES_A_ROUND)):
            is_held_out = fold_of == fold
            fold_weights = weights * ~is_held_out
            fold_trees = Grown(*(array[trees] for array in grown))
            odds = np.full(len(truth), prior_odds)
            boost(
                self.binning.bins, truth, fold_weights, odds, sample_size, schedule.rate, self.draws[trees], fold_trees
            )
            held_out_odds = np.where(is_held_out, odds, held_out_odds)
        return grown, np.log(held_out_odds[self.held_out] / prior_odds)

    def _stratified_folds(self, truth: Array, weights: Array) -> Array:
        """The unknown, the negative and the positive rows are each dealt out evenly."""
        kinds = (truth > 0).astype(np.uint8) + (weights > 0)
        order = self.dealing_order[np.argsort(kinds[self.dealing_order], kind="stable")]
        fold_of = np.empty(len(truth), np.uint8)
        fold_of[order] = self.fold_of_place
        return fold_of


def _importance(columns: Array, gains: Array) -> tuple[Array, Array]:
    """The columns whose splits gained most, the best first, and their shares of all the gain."""
    distinct, column_of = np.unique(columns, return_inverse=True)
    totals = np.bincount(column_of, gains, len(distinct))
    best = np.argsort(-totals, kind="stable")[:SCREENED]
    return distinct[best], totals[best] / totals.sum()


@compiled
def _sum_trees(X: Rows, columns: Array, limits: Array, questions: Array, sources: Array, values: Array) -> Array:
    row_count = len(X.starts) - 1 if X.is_sparse else len(X.dense)
    sums = np.empty((row_count, len(questions)))
    answers = np.empty(len(columns), np.uint8)  # Booleans would compile to branches, and take six times as long.
    for row in range(row_count):
        cells = _spread(X, row) if X.is_sparse else X.dense[row]
        for question in range(len(columns)):
            answers[question] = cells[columns[question]] > limits[question]
        for label in range(len(questions)):
            total = 0.0
            for tree in range(questions.shape[1]):
                # Trying every split is quicker than following a path, whose branches cannot be foreseen.
                leaf = np.uint8(0)
                for split in range(SPLITS):
                    moves = answers[np.uint32(questions[label, tree, split])] & (sources[label, tree, split] == leaf)
                    leaf = np.uint8(split + 1) if moves else leaf
                total += values[label, tree, leaf]
            sums[row, label] = total
    return sums


@subroutine
def _spread(X: Rows, row: int) -> Array:
    cells = np.zeros(X.width)
    for entry in range(X.starts[row], X.starts[row + 1]):
        cells[X.columns[entry]] = X.values[entry]
    return cells
