"""The base of the learners that fit a classifier for each label. Each names its feature map and its structure."""

from typing import Any, ClassVar

from lflc_weka.features import FeatureMap, IdentityMap
from lflc_weka.learners.core.base_learners import BaseLearnerUser
from lflc_weka.learners.core.loop import fit_network, independent, labels_to_map, loop_memory
from lflc_weka.learners.core.network import Network
from lflc_weka.learners.core.parameters import Allowed, learner
from lflc_weka.learners.core.training import Training
from lflc_weka.numerics.matrices import Array
from lflc_weka.numerics.threads import thread_count

FEATURE_MAP = Allowed("a FeatureMap", lambda value: isinstance(value, FeatureMap))
ANCESTORS_HELP = (
    "The ancestors' columns. marginal trains on their true values, and averages over their values in prediction. "
    "observed trains alike, and takes the predicted values for certain. predicted also trains on predictions."
)


@learner
class PerLabelLearner(BaseLearnerUser):
    """A feature map, a structure of ancestors and a base learner, over the one loop."""

    accepts_unknown = True
    _map_class: ClassVar[type[FeatureMap]] = IdentityMap

    def make_feature_map(self, seed: int) -> FeatureMap:
        """The unfitted map, with the parameters that it shares with this learner."""
        feature_map = self._map_class()
        shared = self.get_params(deep=False) | {"random_state": seed}
        return feature_map.set_params(**{name: shared[name] for name in feature_map.get_params() if name in shared})

    def _map_to_fit(self, seed: int) -> FeatureMap:
        return self.make_feature_map(seed)

    def _forests(self, training: Training) -> Array:
        return independent(training.Y.shape[1])

    def _loop_options(self) -> dict[str, Any]:
        """Further arguments of ``fit_network``."""
        return {}

    def takes_unknown(self) -> bool:
        return self.accepts_unknown and self.make_feature_map(0).accepts_unknown

    def _learn(self, training: Training) -> Network:
        base = self._base_learner(training.seed)
        feature_map = self._map_to_fit(training.seed)
        return fit_network(training, feature_map, self._forests(training), base, self.n_jobs, **self._loop_options())

    def _most_ancestors(self, labels: int) -> int:
        """For the memory estimate: the longest line of ancestors in ``_forests``."""
        return 0

    def _memory(self, training: Training) -> float:
        feature_map = self._map_to_fit(training.seed)
        threads = thread_count(self.n_jobs)
        Y = labels_to_map(feature_map, training)
        loop = loop_memory(
            training,
            feature_map.widths(training.X, Y),
            threads,
            self.uses_java(),
            steps_per_label=getattr(self, "n_trees", 1),
            dense=not isinstance(feature_map, IdentityMap),
            ancestors=self._most_ancestors(Y.shape[1]),
        )
        return feature_map.memory(training.X, Y, threads) + loop


def own_map(feature_map: FeatureMap, seed: int) -> FeatureMap:
    """An unfitted copy of a map that the user gave, seeded unless it has a seed."""
    fresh = feature_map.copy_unfitted()
    if fresh.get_params().get("random_state", 0) is None:
        fresh.set_params(random_state=seed)
    return fresh
