"""LFLC-plus: the learner for when results matter more than a paper's method. docs/lflc-plus.md gives its reasons."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lflc_weka.learners.core.binary import certain
from lflc_weka.learners.core.learner import Learner
from lflc_weka.learners.core.parameters import FLAG, learner, one_of, optional, parameter, whole
from lflc_weka.learners.core.training import Training
from lflc_weka.learners.plus.gaussians import DISTANCES
from lflc_weka.learners.plus.kernel_ridge import KERNELS, choose_mixtures, fit_kernel_ridge
from lflc_weka.learners.plus.merged import merge_copies
from lflc_weka.learners.plus.peak_memory import peak_bytes
from lflc_weka.learners.plus.plan import EFFORTS, Plan, make_plan
from lflc_weka.learners.plus.predictor import PlusModel
from lflc_weka.learners.plus.stacking import Parts, Stages, fit_stack
from lflc_weka.learners.plus.trees import fit_trees
from lflc_weka.numerics.matrices import Array
from lflc_weka.numerics.seeds import generator
from lflc_weka.numerics.threads import thread_count
from lflc_weka.rules import AtLeastOne, OwnRule, Rule

NEARLY_ALL = 0.97
TELLING_ROWS = 30
"""Where labels are unknown, this many rows must have them all known, to tell whether rows go without labels."""


@learner
class LFLCPlus(Learner):
    """The recommended learner: kernel regressions, and boosted trees on each label's own columns, stacked.

    Examples
    --------
    >>> from lflc_weka import LFLCPlus, load_dataset
    >>> data = load_dataset("arff/digits.arff")
    >>> model = LFLCPlus(effort="low", random_state=1).fit(data.X[2:], data.Y[2:])
    >>> model.predict(data.X[:2]).tolist()
    [[1, 1, 1, 1, 1, 1, 0], [0, 1, 1, 0, 0, 0, 0]]
    """

    effort: str = parameter(
        "normal", one_of(*EFFORTS), "low has fewer centres and trees, for large data and quick predictions."
    )
    distance: str = parameter("both", one_of("both", *DISTANCES), "The distances that the kernels are built on.")
    kernel: str = parameter("both", one_of("both", *KERNELS), "The widths of the Gaussian kernels.")
    trees: bool = parameter(True, FLAG, "Give each label boosted trees on columns of its own.")
    label_stage: bool = parameter(True, FLAG, "Let each label learn from the others' probabilities.")
    row_stage: bool = parameter(True, FLAG, "Let a row's labels compete.")
    own_stage: bool = parameter(True, FLAG, "Let each label depart from the weights that all labels share.")
    block_rows: int | None = parameter(
        None,
        optional(whole(2)),
        "Up to this many different rows, all are centres; of more, at most this many are. "
        "By default 12,288 to 16,384, by the number of labels, or 1,024 with effort=low.",
    )

    display_name = "LFLC-plus"
    citation = "This package's own; docs/lflc-plus.md describes it"
    revision = 2
    accepts_unknown = True

    def _learn(self, training: Training) -> PlusModel:
        fixed = _fixed_log_odds(training)
        is_learned = fixed == 0
        if not is_learned.any():
            return PlusModel(fixed)
        known = None if training.known is None else training.known[:, is_learned]
        merged = merge_copies(training.X, training.Y[:, is_learned], known, training.twins)
        plan = self._plan(training)
        order = generator(training.seed).permutation(len(merged))
        held_out = order[: plan.held_out_rows]
        centre_rows = np.sort(order[-plan.centres :])
        trees = None
        tree_sums = None
        if self.trees:
            trees, tree_sums = fit_trees(merged, plan.schedule, held_out, training.seed, self.n_jobs)
        distances = _chosen(self.distance, DISTANCES)
        ridge, regressions = fit_kernel_ridge(
            merged, distances, self._mixtures(plan), centre_rows, held_out, self.n_jobs
        )
        if not merged.varying_columns.any():
            # The regressions are then rounding errors, which depend on a row's label and so would seem to predict it.
            regressions = [np.zeros_like(values) for values in regressions]
        stages = Stages(bool(self.label_stage), bool(self.row_stage), bool(self.own_stage))
        stack = fit_stack(merged, held_out, Parts(regressions, tree_sums), stages, self.n_jobs)
        return PlusModel(fixed, ridge, trees, stack)

    def _plan(self, training: Training) -> Plan:
        different_rows = len(np.unique(training.twins))
        learned_labels = max(int(np.count_nonzero(_fixed_log_odds(training) == 0)), 1)
        return make_plan(different_rows, learned_labels, EFFORTS[self.effort], self.block_rows)

    def _mixtures(self, plan: Plan) -> Array:
        distances = _chosen(self.distance, DISTANCES)
        return choose_mixtures(len(distances), _chosen(self.kernel, KERNELS), plan.separate_kernels)

    def _memory(self, training: Training) -> float:
        plan = self._plan(training)
        return peak_bytes(training, plan, len(self._mixtures(plan)), self.trees, thread_count(self.n_jobs))

    def _leaner(self, training: Training) -> Iterator[dict[str, Any]]:
        centres = self._plan(training).centres
        for block_rows in (4096, 2048):
            if block_rows < centres:
                yield {"block_rows": block_rows}
        if self.effort != "low" and self.block_rows is None:
            yield {"effort": "low"}
        for block_rows in (1024, 256):
            if block_rows < centres:
                yield {"effort": "low", "block_rows": block_rows}

    def _own_rule(self, training: Training) -> Rule:
        """Where nearly every training row has a label, every new row gets one."""
        Y = training.Y if training.known is None else training.Y[training.known.all(axis=1)]
        if Y.shape[1] == 1 or len(Y) < min(TELLING_ROWS, len(training.Y)):
            return OwnRule()
        return AtLeastOne() if Y.any(axis=1).mean() >= NEARLY_ALL else OwnRule()


def _chosen(setting: str, choices: tuple[str, ...]) -> list[str]:
    return [choice for choice in choices if setting in (choice, "both")]


def _fixed_log_odds(training: Training) -> Array:
    """Certainty for a label that has one value wherever it is known, and 0 for a label that is to be learned."""
    positives = training.Y.sum(axis=0)
    known = len(training.Y) if training.known is None else training.known.sum(axis=0)
    return np.where((positives > 0) & (positives < known), 0, certain(positives > 0))
