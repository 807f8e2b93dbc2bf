"""A classifier for each label on features that are given: binary relevance, chains, and a user's own map."""

from typing import Any

from lflc_weka.errors import LflcError
from lflc_weka.features import FeatureMap, IdentityMap
from lflc_weka.learners.core.loop import ANCESTORS, chain
from lflc_weka.learners.core.parameters import FLAG, INDICES, learner, one_of, optional, parameter
from lflc_weka.learners.core.per_label import ANCESTORS_HELP, FEATURE_MAP, PerLabelLearner, own_map
from lflc_weka.learners.core.training import Training
from lflc_weka.numerics.matrices import Array


@learner
class BR(PerLabelLearner):
    """Binary relevance: a classifier for each label, on the original features.

    Examples
    --------
    >>> from lflc_weka import BR, load_dataset
    >>> data = load_dataset("arff/digits.arff").take(range(600))
    >>> BR(random_state=0).fit(data).predict(data.X[:1]).tolist()
    [[1, 1, 1, 1, 1, 1, 0]]
    """

    hard: bool = parameter(False, FLAG, "Score with 0/1 predictions, as the papers' BR does.")

    display_name = "BR"
    citation = "Boutell, Luo, Shen and Brown, Learning multi-label scene classification, Pattern Recognition 37, 2004"

    def _loop_options(self) -> dict[str, Any]:
        return {"hard": self.hard}


@learner
class CC(PerLabelLearner):
    """A classifier chain: each label also sees the labels before it.

    Examples
    --------
    >>> from lflc_weka import CC, load_dataset
    >>> data = load_dataset("arff/digits.arff").take(range(600))
    >>> CC(ancestors="marginal", random_state=0).fit(data).predict(data.X[:1]).tolist()
    [[1, 1, 1, 1, 1, 1, 0]]
    """

    order: list[int] | None = parameter(None, optional(INDICES), "The chain's order; by default the labels' own.")
    ancestors: str = parameter("observed", one_of(*ANCESTORS), ANCESTORS_HELP)

    display_name = "CC"
    citation = (
        "Read, Pfahringer, Holmes and Frank, Classifier chains for multi-label classification, "
        "Machine Learning 85, 2011"
    )

    def _forests(self, training: Training) -> Array:
        labels = list(range(training.Y.shape[1]))
        order = labels if self.order is None else list(self.order)
        if sorted(order) != labels:
            raise LflcError(f"order must hold each label index from 0 to {labels[-1]} once")
        return chain(order)

    def _loop_options(self) -> dict[str, Any]:
        return {"ancestors": self.ancestors}

    def _most_ancestors(self, labels: int) -> int:
        return labels - 1


@learner
class LabelSpecific(PerLabelLearner):
    """A classifier for each label, on the features of any FeatureMap.

    Examples
    --------
    >>> from lflc_weka import LabelSpecific, load_dataset
    >>> from lflc_weka.features import LIFTMap
    >>> data = load_dataset("arff/digits.arff").take(range(600))
    >>> LabelSpecific(feature_map=LIFTMap(ratio=0.2), random_state=0).fit(data).predict(data.X[:1]).tolist()
    [[1, 1, 1, 1, 1, 1, 0]]
    """

    feature_map: FeatureMap | None = parameter(
        None, optional(FEATURE_MAP), "What each label's classifier sees; by default the original features."
    )

    display_name = "Label-specific"
    citation = "After Zhang and Wu, LIFT: multi-label learning with label-specific features, IEEE TPAMI 37, 2015"

    def make_feature_map(self, seed: int) -> FeatureMap:
        return IdentityMap() if self.feature_map is None else own_map(self.feature_map, seed)
