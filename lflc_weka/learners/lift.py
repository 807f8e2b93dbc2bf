"""LIFT, and the methods that choose its centres in other ways."""

from collections.abc import Iterator
from typing import Any

from lflc_weka.features import EnsembleMap, LELCMap, LIFTMap
from lflc_weka.learners.core.parameters import FRACTION, learner, optional, parameter, whole
from lflc_weka.learners.core.per_label import PerLabelLearner
from lflc_weka.learners.core.training import Training


@learner
class LIFT(PerLabelLearner):
    """Label-specific features: distances to the k-means centres of each label's positive and negative rows.

    Examples
    --------
    >>> from lflc_weka import LIFT, load_dataset
    >>> data = load_dataset("arff/digits.arff").take(range(600))
    >>> LIFT(ratio=0.2, random_state=0).fit(data).predict(data.X[:1]).tolist()
    [[1, 1, 1, 1, 1, 1, 0]]
    """

    ratio: float = parameter(0.1, FRACTION, "r: clusters on each side, as a share of the smaller side's rows.")
    max_centres: int | None = parameter(None, optional(whole(2)), "A cap on the centres of one label.")

    display_name = "LIFT"
    citation = "Zhang and Wu, LIFT: multi-label learning with label-specific features, IEEE TPAMI 37, 2015"
    _map_class = LIFTMap

    def _leaner(self, training: Training) -> Iterator[dict[str, Any]]:
        yield from super()._leaner(training)
        caps = []
        cap = self.max_centres or int(self.ratio * len(training.Y)) + 2
        while cap > 2:
            cap = max(cap * 3 // 4, 2)
            caps.append({"max_centres": cap})
        yield from caps
        for without_java in super()._leaner(training):
            yield from (settings | without_java for settings in caps)


@learner
class LIFTACE(LIFT):
    """LIFT with centres from a clustering ensemble over similar labels.

    Examples
    --------
    >>> from lflc_weka import LIFTACE, load_dataset
    >>> data = load_dataset("arff/digits.arff").take(range(600))
    >>> LIFTACE(ratio=0.2, random_state=0).fit(data).predict(data.X[:1]).tolist()
    [[1, 1, 1, 1, 1, 1, 0]]
    """

    display_name = "LIFTACE"
    citation = (
        "Zhan and Zhang, Multi-label learning with label-specific features via clustering ensemble, IEEE DSAA, 2017"
    )
    _map_class = EnsembleMap


@learner
class LFLELC(LIFTACE):
    """A reconstruction of LF-LELC from its abstract: cluster counts by entropy, and related labels' distances.

    Examples
    --------
    >>> from lflc_weka import LFLELC, load_dataset
    >>> data = load_dataset("arff/digits.arff").take(range(600))
    >>> LFLELC(n_related=2, random_state=0).fit(data).predict(data.X[:1]).tolist()
    [[1, 1, 1, 1, 1, 1, 0]]
    """

    n_related: int = parameter(3, whole(0), "Related labels whose distances are added.")

    display_name = "LF-LELC"
    citation = "Reconstructed from the abstract of Zhang and Li, Neurocomputing 419, 2021"
    _map_class = LELCMap
