"""How a learner is evaluated on a data set: the splits, and what is done to the training labels."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse
lazy from scipy.sparse.csgraph import connected_components

from lflc_weka.data.dataset import Dataset
from lflc_weka.errors import LflcError, argument_error, excerpt, file_error
from lflc_weka.evaluation.arguments import check_share
from lflc_weka.evaluation.splits import Split, Splitter
from lflc_weka.numerics.matrices import Array, to_dense
from lflc_weka.numerics.seeds import generator
from lflc_weka.numerics.twins import twin_groups

SPLITS = ("random", "stratified", "mulan", "weka", "given")
VARIED = ("train_fraction", "hide_labels", "flip_labels")
"""The protocol's settings that may have several values, each of which gives a point of a curve."""

# Flipping and hiding each have their own random numbers, so that neither moves the other's cells.
_FLIPPING = 1
_HIDING = 2


@dataclass(frozen=True)
class EvaluationProtocol:
    """By default the papers' ten random halves. The fields are named as the commands' options are."""

    folds: int | None = None
    repeats: int | None = None
    train_fraction: float | None = None
    split: str = "random"
    seed: int = 1
    group_by: str | None = None
    order_by: str | None = None
    hide_labels: float | None = None
    flip_labels: float | None = None

    def __post_init__(self) -> None:
        if self.split not in SPLITS:
            raise argument_error(f"`split` must be one of {', '.join(SPLITS)}, not {self.split!r}")
        if self.split == "given":
            for name in ("folds", "repeats", "train_fraction", "group_by", "order_by"):
                if getattr(self, name):
                    raise argument_error(
                        f"`test` and `split=given` fix the split, so `{name}` does not apply. "
                        "To draw new splits from the rows of two files, give the second as `join`"
                    )
        if self.group_by and self.order_by:
            raise argument_error("Give `group_by` or `order_by`, not both")
        if (self.group_by or self.order_by) and self.split != "random":
            raise argument_error(
                f"`group_by` and `order_by` draw their own splits, so `split={self.split}` does not apply"
            )
        check_share("hide_labels", self.hide_labels or None)
        check_share("flip_labels", self.flip_labels or None)
        self.splitter()

    def splitter(self) -> Splitter:
        if self.split == "given":
            return Splitter(repeats=1, seed=self.seed)
        method = "ordered" if self.order_by else self.split
        return Splitter(self.folds, self.repeats, self.train_fraction, method, self.seed)

    def __str__(self) -> str:
        runs = self.splitter().runs
        return self._described(f" x {runs}" if runs > 1 else "")

    @property
    def kind(self) -> str:
        """The description without the number of runs, since more runs only extend fewer."""
        return self._described("")

    def _described(self, runs: str) -> str:
        parts = ["given split" if self.split == "given" else self.splitter().proportions + runs]
        if self.split not in ("random", "given"):
            parts.append(self.split)
        if self.group_by:
            parts.append(f"grouped by {self.group_by}")
        if self.order_by:
            parts.append(f"ordered by {self.order_by}")
        if self.hide_labels:
            parts.append(f"{100 * self.hide_labels:.6g}% hidden")
        if self.flip_labels:
            parts.append(f"{100 * self.flip_labels:.6g}% flipped")
        return ", ".join(parts)

    def splits(self, data: Dataset) -> list[Split]:
        if self.order_by:
            return list(self.splitter().splits(data.Y, _times(data, self.order_by)))
        if self.split != "given":
            return list(self.splitter().splits(data.Y, data.column_values(self.group_by) if self.group_by else None))
        if not data.given_train:
            raise argument_error("`split=given` needs data with a training and a test part of its own; or give `test`")
        rows = np.arange(data.Y.shape[0])
        return [Split(1, 1, rows[: data.given_train], rows[data.given_train :])]

    def tuning_splits(self, training: Dataset, folds: int) -> list[Split]:
        """Folds within the training rows. They respect the groups or the order, and never part copies of a row."""
        twins = twin_groups(training.X, training.texts)
        if self.order_by:
            splitter = Splitter(folds, method="ordered")
            groups = training.column_order(self.order_by)
        else:
            splitter = Splitter(folds, seed=self.seed)
            groups = _united(twins, training.column_values(self.group_by)) if self.group_by else twins
        try:
            splits = list(splitter.splits(training.Y, groups))
        except LflcError as error:
            raise LflcError(f"The training rows cannot be divided for tuning: {error}") from None
        return [_without_seen_twins(split, twins) for split in splits]

    def training_rows(self, data: Dataset, split: Split, accepts_unknown: bool) -> Dataset:
        """A split's training part, with labels flipped and hidden. All learners get the same cells changed.

        A hidden cell is unknown. For a learner that needs every label it is 0, as in the papers on missing labels.
        """
        training = data.take(split.train)
        if not self.hide_labels and not self.flip_labels:
            return training
        Y = to_dense(training.Y).astype(float, order="C")
        if self.flip_labels:
            cells = self._drawn_cells(Y, self.flip_labels, split, _FLIPPING)
            Y.flat[cells] = 1 - Y.flat[cells]
        if self.hide_labels:
            cells = self._drawn_cells(Y, self.hide_labels, split, _HIDING)
            Y.flat[cells] = np.nan if accepts_unknown else 0
        return replace(training, Y=Y if np.isnan(Y).any() else Y.astype(int))

    def _drawn_cells(self, Y: Array, share: float, split: Split, purpose: int) -> Array:
        """A share of the known cells. Those of a larger share include those of a smaller one."""
        rng = generator(self.seed, split.run, split.fold, purpose)
        known = rng.permutation(np.flatnonzero(~np.isnan(Y)))
        return known[: round(share * len(known))]


def protocols_of(settings: Mapping[str, Any], has_test_file: bool) -> list[EvaluationProtocol]:
    """A protocol for each combination of the varied settings. Those that are None, or no protocol's, are skipped."""
    names = [field.name for field in fields(EvaluationProtocol)]
    given = {name: settings[name] for name in names if settings.get(name) is not None}
    if has_test_file and given.setdefault("split", "given") != "given":
        raise argument_error("`test` fixes the split, so `split` does not apply. To draw new splits, give it as `join`")
    varied = {name: np.array(given[name], dtype=object, ndmin=1).tolist() for name in VARIED if name in given}
    for name, values in varied.items():
        if not values:
            raise argument_error(f"`{name}` has an empty list of values")
    return [EvaluationProtocol(**(given | dict(zip(varied, values)))) for values in product(*varied.values())]


def _times(data: Dataset, column: str) -> Array:
    """A column that the rows can be ordered by."""
    times = data.column_order(column)
    if np.isnan(times).any():
        line = data.lines[np.isnan(times).argmax()]
        raise file_error(data.path, line, f"the row has no {excerpt(column)}, so it has no place in the order")
    return times


def _without_seen_twins(split: Split, twins: Array) -> Split:
    """Ordered folds cannot keep copies together, so the later copies go untested."""
    unseen = split.test[~np.isin(twins[split.test], twins[split.train])]
    return split._replace(test=unseen) if len(unseen) else split


def _united(twins: Array, groups: Array) -> Array:
    """Groups so large that they part neither the given ones nor copies of a row."""
    _, first_rows, member_of = np.unique(groups, return_index=True, return_inverse=True)
    rows = np.arange(len(twins))
    sources = np.concatenate([rows, rows])
    targets = np.concatenate([twins, first_rows[member_of]])
    links = sparse.csr_matrix((np.ones(len(sources)), (sources, targets)), shape=(len(rows), len(rows)))
    return connected_components(links, directed=False)[1]
