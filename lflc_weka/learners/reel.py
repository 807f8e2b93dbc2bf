"""REEL: LIFT, with each label's distances enriched by those of other labels that a lasso picks."""

from dataclasses import dataclass

import numpy as np

from lflc_weka.features import LIFTMap
from lflc_weka.features.base import Views
from lflc_weka.features.labels import Sides
from lflc_weka.learners.core.network import Network
from lflc_weka.learners.core.parameters import FLAG, POSITIVE, learner, parameter
from lflc_weka.learners.core.training import Training
from lflc_weka.learners.lift import LIFT
from lflc_weka.learners.proximal.lasso import Lasso
from lflc_weka.learners.proximal.least_squares import LeastSquares
from lflc_weka.numerics.matrices import Array, Matrix
from lflc_weka.prediction import Prediction
from lflc_weka.state import KINDS, NUMBER, are_indices, expect, floats, integers, list_of, record, stored

# These two gave the quickest descent on emotions, yeast, medical and enron. They do not move the optimum.
RHO_PER_PENALTY = 3.0
RELAXATION = 1.7

MAX_STEPS = 500
TOLERANCE = 1e-4

STRONG_COSINE = 0.9
CONFIDENT = 0.9


@stored(
    "enriched-map",
    **KINDS["lift-map"].fields,
    penalty=NUMBER,
    min_weight=NUMBER,
    borrowed_=list_of(integers(None), "labels"),
)
@dataclass(kw_only=True, eq=False, repr=False)
class EnrichedMap(LIFTMap):
    """REEL's features: a label's own distances, then those that it borrows from other labels.

    Parameters
    ----------
    ratio, max_centres, random_state, n_jobs
        As for ``LIFTMap``.
    penalty : float
        Of the lasso that regresses a label on all other labels' distances.
    min_weight : float
        A distance is borrowed if its weight in that lasso is at least this large.

    Attributes
    ----------
    borrowed_ : list of arrays
        For each label, places among all labels' distances, side by side.

    Examples
    --------
    >>> X = np.arange(40.0).reshape(20, 2)
    >>> Y = np.column_stack([X[:, 0] < 20, X[:, 0] < 10])
    >>> EnrichedMap(min_weight=0.01, random_state=0).fit(X, Y).feature_names(label=0, count=3)
    ['positive_1', 'negative_1', 'related_1']
    """

    penalty: float = 1.0
    min_weight: float = 0.2

    accepts_unknown = False

    def _fit(self, X: Matrix, sides: Sides) -> None:
        super()._fit(X, sides)
        labels = np.arange(len(self.centres_))
        is_own = self._owners()[:, None] == labels
        weights = lasso_weights(self._all_distances(X), sides.positive, self.penalty, barred=is_own)
        self.borrowed_ = [np.flatnonzero(abs(column) >= self.min_weight) for column in weights.T]

    def views(self, X: Matrix, training: bool = False) -> Views:
        distances = self._all_distances(X)
        return lambda label: distances.take(self._places(label), axis=1)

    def centre_columns(self, label: int) -> Array:
        return np.hstack([centres.columns for centres in self.centres_])[:, self._places(label)]

    def width(self, label: int) -> int:
        return super().width(label) + len(self.borrowed_[label])

    def check_state(self) -> None:
        super().check_state()
        count = len(self._owners())
        for borrowed in self.borrowed_:
            expect(are_indices(borrowed, count), "a borrowed distance is to one of the centres")
            expect(len(np.unique(borrowed)) == len(borrowed), "a distance is borrowed once")

    def memory(self, X: Matrix, Y: Array, threads: int) -> float:
        rows, labels = Y.shape
        count = float(self.widths(X, Y).sum())
        lasso = 8 * (2 * min(rows, count) ** 2 + 8 * count * labels)
        return super().memory(X, Y, threads) + 8 * rows * count + lasso

    def _owners(self) -> Array:
        """The label of each centre."""
        return np.repeat(np.arange(len(self.centres_)), [len(centres.norms) for centres in self.centres_])

    def _places(self, label: int) -> Array:
        return np.concatenate([np.flatnonzero(self._owners() == label), self.borrowed_[label].astype(np.int64)])

    def _all_distances(self, X: Matrix) -> Array:
        distances_of = super().views(X)
        owners = self._owners()
        distances = np.empty((X.shape[0], len(owners)))
        for label in range(len(self.centres_)):
            start, stop = np.searchsorted(owners, [label, label + 1])
            distances[:, start:stop] = distances_of(label)
        return distances


def lasso_weights(F: Array, Y: Array, penalty: float, barred: Array) -> Array:
    """For each column y of Y, the b that minimises |y - Fb|^2 + penalty |b|_1 and is 0 where ``barred``."""
    if barred.all():
        return np.zeros(barred.shape)
    squares = LeastSquares(F, Y)
    rho = max(RHO_PER_PENALTY * penalty, 1e-12 * squares.small_gram.trace())
    lasso = Lasso(squares, penalty / 2, rho, RELAXATION, barred)
    for _ in range(MAX_STEPS):
        before = lasso.V + lasso.U
        lasso.step()
        if abs(lasso.V + lasso.U - before).max() < TOLERANCE:
            break
    return lasso.V


@stored("propagated", network=record(Network), cosines=floats("labels", "labels"))
@dataclass(frozen=True)
class Propagated:
    """The paper's last step: a confident sum over the strongly correlated labels replaces a label's own output."""

    network: Network
    cosines: Array

    def predict(self, X: Matrix, n_jobs: int | None) -> Prediction:
        own = self.network.predict(X, n_jobs).probabilities
        summed = own @ self.cosines
        scores = np.where((summed > CONFIDENT) | (summed < 1 - CONFIDENT), summed, own)
        return Prediction(scores, np.clip(scores, 0, 1), scores >= 0.5)

    def check(self, features: int, labels: int) -> None:
        self.network.check(features, labels)
        expect(len(self.cosines) == labels and (abs(self.cosines) <= 1).all(), "each two labels have a cosine")


@learner
class REEL(LIFT):
    """Regularisation enriched label-specific features: LIFT's distances, and those of other labels that a lasso picks.

    Examples
    --------
    >>> from lflc_weka import REEL, load_dataset
    >>> data = load_dataset("arff/digits.arff").take(range(200))
    >>> REEL(random_state=0).fit(data).predict(data.X[1:2]).tolist()
    [[0, 1, 1, 0, 0, 0, 0]]
    """

    penalty: float = parameter(1.0, POSITIVE, "lambda: the penalty of the lasso on the other labels' distances.")
    min_weight: float = parameter(0.2, POSITIVE, "The least weight in that lasso for which a distance is borrowed.")
    propagate: bool = parameter(
        False, FLAG, "Add the paper's last step, a sum over strongly correlated labels. It ruins rare labels."
    )

    display_name = "REEL"
    citation = "Chen and Zhang, Multi-label learning with regularization enriched label-specific features, ACML, 2019"
    accepts_unknown = False
    _map_class = EnrichedMap

    def _learn(self, training: Training) -> Network | Propagated:  # type: ignore[override]
        network = super()._learn(training)
        if not self.propagate:
            return network
        signs = np.where(training.Y, 1.0, -1.0)
        cosines = signs.T @ signs / len(signs)
        return Propagated(network, np.where(abs(cosines) >= STRONG_COSINE, cosines, 0))
