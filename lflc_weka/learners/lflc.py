"""LFLC: label-specific features via label correlations."""

from typing import Any

from lflc_weka.errors import LflcError
from lflc_weka.features import FeatureMap
from lflc_weka.learners.core.loop import ANCESTORS
from lflc_weka.learners.core.parameters import learner, one_of, optional, parameter, whole
from lflc_weka.learners.core.per_label import ANCESTORS_HELP, FEATURE_MAP, own_map
from lflc_weka.learners.core.training import Training
from lflc_weka.learners.lift import LIFTACE
from lflc_weka.numerics.matrices import Array
from lflc_weka.trees import cooccurrence, correlation_trees, label_correlations

DEEPEST_TREE = 40
"""For the estimate of memory: the deepest correlation trees that were met."""


@learner
class LFLC(LIFTACE):
    """Label-specific features via label correlations: LIFTACE in the joined space, along correlation trees.

    Examples
    --------
    >>> from lflc_weka import LFLC, load_dataset
    >>> data = load_dataset("arff/digits.arff").take(range(600))
    >>> LFLC(ratio=0.2, random_state=0).fit(data).predict(data.X[:1]).tolist()
    [[1, 1, 1, 1, 1, 1, 0]]
    """

    n_trees: int = parameter(3, whole(1), "t: how many rootings of the correlation tree are averaged.")
    ancestors: str = parameter("marginal", one_of(*ANCESTORS), ANCESTORS_HELP)
    correlation: str = parameter("signed", one_of("signed", "absolute"), "The tree's edge weights.")
    feature_map: FeatureMap | None = parameter(
        None, optional(FEATURE_MAP), "Another map to put under the trees, in place of the distances to centres."
    )

    display_name = "LFLC"
    citation = (
        "Wang, Liang, Sun, Chen and Deng, Multi-label learning with label-specific features via label correlations, "
        "Journal of Jiangsu University (Natural Science Edition) 44, 2023"
    )

    def _check(self) -> None:
        super()._check()
        if self.feature_map is not None and (self.ratio != LFLC.ratio or self.max_centres is not None):
            raise LflcError("ratio and max_centres are for LFLC's own map; set another's as feature_map__NAME")

    def make_feature_map(self, seed: int) -> FeatureMap:
        if self.feature_map is not None:
            return own_map(self.feature_map, seed)
        return super().make_feature_map(seed).set_params(join_labels=True)

    def _forests(self, training: Training) -> Array:
        correlations = label_correlations(cooccurrence(training.Y), len(training.Y))
        weights = abs(correlations) if self.correlation == "absolute" else correlations
        return correlation_trees(weights, self.n_trees)

    def _loop_options(self) -> dict[str, Any]:
        return {"ancestors": self.ancestors}

    def _most_ancestors(self, labels: int) -> int:
        return min(labels - 1, DEEPEST_TREE)

    def _memory(self, training: Training) -> float:
        correlations = 32 * training.Y.shape[1] ** 2
        return super()._memory(training) + correlations
