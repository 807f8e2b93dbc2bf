"""LIFT's classifiers on the three other kinds of feature that the second paper studies."""

from lflc_weka.features import FeatureMap, IdentityMap, INSDIFMap, MDDMMap, MLFMap
from lflc_weka.features.variants import MAX_NEIGHBOURS
from lflc_weka.learners.core.base_learners import OWN_BASES
from lflc_weka.learners.core.parameters import FLAG, FRACTION, learner, parameter, whole
from lflc_weka.learners.core.per_label import PerLabelLearner

PAPER = "Wu and Zhang, Label-specific features on multi-label learning algorithm, Journal of Software 25, 2014"


@learner
class LIFTMDDM(PerLabelLearner):
    """LIFT's classifiers on one projection that keeps the features' dependence on the labels.

    Examples
    --------
    >>> from lflc_weka import LIFTMDDM, load_dataset
    >>> data = load_dataset("arff/digits.arff").take(range(600))
    >>> LIFTMDDM(random_state=0).fit(data).predict(data.X[:1]).tolist()
    [[1, 1, 1, 1, 1, 1, 0]]
    """

    dependence: float = parameter(0.999, FRACTION, "thr: the share of the squared singular values to keep.")

    display_name = "LIFT-MDDM"
    citation = PAPER
    _map_class = MDDMMap


@learner
class LIFTINSDIF(PerLabelLearner):
    """LIFT's classifiers on a row's difference from the mean of the label's positive rows.

    Examples
    --------
    >>> from lflc_weka import LIFTINSDIF, load_dataset
    >>> data = load_dataset("arff/digits.arff").take(range(600))
    >>> LIFTINSDIF(random_state=0).fit(data).predict(data.X[:1]).tolist()
    [[1, 1, 1, 1, 1, 1, 0]]
    """

    display_name = "LIFT-INSDIF"
    citation = PAPER
    _map_class = INSDIFMap

    def _map_to_fit(self, seed: int) -> FeatureMap:
        # An SVM's free bias absorbs the shift, so sparse data can stay sparse.
        return IdentityMap() if self.base in OWN_BASES else self.make_feature_map(seed)


@learner
class LIFTMLF(PerLabelLearner):
    """LIFT's classifiers on meta-level features: distances to the label's nearest positive rows.

    Examples
    --------
    >>> from lflc_weka import LIFTMLF, load_dataset
    >>> data = load_dataset("arff/digits.arff").take(range(600))
    >>> LIFTMLF(n_neighbours=5, random_state=0).fit(data).predict(data.X[:1]).tolist()
    [[1, 1, 1, 1, 1, 1, 0]]
    """

    n_neighbours: int = parameter(10, whole(1, MAX_NEIGHBOURS), "Nearest positive rows.")
    own_neighbour: bool = parameter(False, FLAG, "Let a training row, or a copy of it, be its own neighbour.")

    display_name = "LIFT-MLF"
    citation = PAPER
    _map_class = MLFMap
