"""The learners that fit a classifier for each label. Each names its feature map and its structure."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from sklearn.base import clone

from lflc_weka.errors import LflcError
from lflc_weka.features import EnsembleMap, FeatureMap, IdentityMap, INSDIFMap, LELCMap, LIFTMap, MDDMMap, MLFMap
from lflc_weka.learners.base import Training
from lflc_weka.learners.base_learners import BaseLearnerUser
from lflc_weka.learners.network import Network, fit_network
from lflc_weka.numerics.matrices import Array
from lflc_weka.state import stored
from lflc_weka.trees import cooccurrence, correlation_trees, label_correlations

_VARIANTS_PAPER = (
    "Wu and Zhang, Label-specific features on multi-label learning algorithm, Journal of Software 25, 2014"
)


@dataclass(kw_only=True, eq=False, repr=False)
class PerLabelLearner(BaseLearnerUser):
    _map_class: ClassVar[type[FeatureMap]] = IdentityMap

    def make_feature_map(self, seed: int) -> FeatureMap:
        """The unfitted map, with the parameters that it shares with this learner."""
        feature_map = self._map_class()
        shared = self.get_params(deep=False) | {"random_state": seed}
        return feature_map.set_params(**{name: shared[name] for name in feature_map.get_params() if name in shared})

    def _forests(self, Y: Array) -> Array:
        return np.full((1, Y.shape[1]), -1)

    def _learn(self, training: Training) -> Network:
        return self._network(training, self.make_feature_map(training.seed))

    def _network(self, training: Training, feature_map: FeatureMap) -> Network:
        base, forests = self._base_learner(training.seed), self._forests(training.Y)
        observed, hard = getattr(self, "ancestors", "observed") == "observed", getattr(self, "hard", False)
        return fit_network(training, feature_map, forests, base, self.n_jobs, observed=observed, hard=hard)


@stored("label-specific")
@dataclass(kw_only=True, eq=False, repr=False)
class LabelSpecific(PerLabelLearner):
    """A classifier for each label, on the features of any ``FeatureMap``."""

    feature_map: FeatureMap | None = None

    def make_feature_map(self, seed: int) -> FeatureMap:
        feature_map = IdentityMap() if self.feature_map is None else clone(self.feature_map)
        if feature_map.get_params().get("random_state", 0) is None:
            feature_map.set_params(random_state=seed)
        return feature_map


@stored("br")
@dataclass(kw_only=True, eq=False, repr=False)
class BR(PerLabelLearner):
    """Binary relevance: a classifier for each label, on the original features."""

    hard: bool = False

    citation = "Boutell, Luo, Shen and Brown, Learning multi-label scene classification, Pattern Recognition 37, 2004"


@stored("cc")
@dataclass(kw_only=True, eq=False, repr=False)
class CC(PerLabelLearner):
    """A classifier chain: each label also sees the labels before it."""

    order: list[int] | None = None
    ancestors: str = "observed"

    citation = (
        "Read, Pfahringer, Holmes and Frank, Classifier chains for multi-label classification, "
        "Machine Learning 85, 2011"
    )

    def _forests(self, Y: Array) -> Array:
        order = list(range(Y.shape[1]) if self.order is None else self.order)
        if sorted(order) != list(range(Y.shape[1])):
            raise LflcError(f"order must hold each label index from 0 to {Y.shape[1] - 1} once")
        parents = np.full((1, len(order)), -1)
        parents[0, order[1:]] = order[:-1]
        return parents


@stored("lift")
@dataclass(kw_only=True, eq=False, repr=False)
class LIFT(PerLabelLearner):
    """Label-specific features: distances to the k-means centres of each label's positive and negative rows."""

    ratio: float = 0.1
    max_centres: int | None = None

    _map_class = LIFTMap
    citation = "Zhang and Wu, LIFT: multi-label learning with label-specific features, IEEE TPAMI 37, 2015"


@stored("liftace")
class LIFTACE(LIFT):
    """LIFT with centres from a clustering ensemble over similar labels."""

    _map_class = EnsembleMap
    citation = (
        "Zhan and Zhang, Multi-label learning with label-specific features via clustering ensemble, IEEE DSAA, 2017"
    )


@stored("lflc")
@dataclass(kw_only=True, eq=False, repr=False)
class LFLC(LIFTACE):
    """Label-specific features via label correlations: LIFTACE in the joined space, along correlation trees.

    Examples
    --------
    >>> from lflc_weka import load_dataset
    >>> data = load_dataset("arff/digits.arff")
    >>> model = LFLC(random_state=0).fit(data.X, data.Y)
    >>> model.predict(data.X[:2])
    array([[1, 1, 1, 1, 1, 1, 0],
           [0, 1, 1, 0, 0, 0, 0]])
    """

    n_trees: int = 3
    ancestors: str = "predicted"
    correlation: str = "signed"

    citation = (
        "Wang, Liang, Sun, Chen and Deng, Multi-label learning with label-specific features via label correlations, "
        "Journal of Jiangsu University (Natural Science Edition) 44, 2023"
    )

    def make_feature_map(self, seed: int) -> FeatureMap:
        return super().make_feature_map(seed).set_params(join_labels=True)

    def _forests(self, Y: Array) -> Array:
        weights = label_correlations(cooccurrence(Y), len(Y))
        return correlation_trees(abs(weights) if self.correlation == "absolute" else weights, self.n_trees)


@stored("lf-lelc")
@dataclass(kw_only=True, eq=False, repr=False)
class LFLELC(LIFTACE):
    """A reconstruction of LF-LELC from its abstract: cluster counts by entropy, and related labels' distances."""

    n_related: int = 3

    _map_class = LELCMap
    citation = "Reconstructed from the abstract of Zhang and Li, Neurocomputing 419, 2021"


@stored("lift-mddm")
@dataclass(kw_only=True, eq=False, repr=False)
class LIFTMDDM(PerLabelLearner):
    """LIFT's classifiers on one projection that keeps the features' dependence on the labels."""

    dependence: float = 0.999

    _map_class = MDDMMap
    citation = _VARIANTS_PAPER


@stored("lift-insdif")
class LIFTINSDIF(PerLabelLearner):
    """LIFT's classifiers on a row's difference from the mean of the label's positive rows."""

    _map_class = INSDIFMap
    citation = _VARIANTS_PAPER

    def _learn(self, training: Training) -> Network:
        # An SVM's free bias absorbs the shift, so sparse data can stay sparse.
        return self._network(training, IdentityMap() if self.base in ("smo", "native") else INSDIFMap())


@stored("lift-mlf")
@dataclass(kw_only=True, eq=False, repr=False)
class LIFTMLF(PerLabelLearner):
    """LIFT's classifiers on meta-level features: distances to the label's nearest positive rows."""

    n_neighbours: int = 10
    own_neighbour: bool = False

    _map_class = MLFMap
    citation = _VARIANTS_PAPER
