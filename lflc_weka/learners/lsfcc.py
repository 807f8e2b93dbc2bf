"""LSF-CC: a classifier chain in which each label reads only the features and labels that are most relevant to it."""

import math

import numpy as np
from scipy import sparse

from lflc_weka.features.subset import SubsetMap
from lflc_weka.learners.core.base_learners import BaseLearnerUser
from lflc_weka.learners.core.loop import chain, fit_network, loop_memory
from lflc_weka.learners.core.network import Network
from lflc_weka.learners.core.parameters import FRACTION, learner, parameter, whole
from lflc_weka.learners.core.training import Training
from lflc_weka.numerics.matrices import Array, Matrix, byte_size, join_columns
from lflc_weka.numerics.threads import thread_count

NOISE = 1e-10
"""A variance below this share of the mean square is rounding error."""


@learner
class LSFCC(BaseLearnerUser):
    """A reconstruction of LSF-CC from its abstract: a chain on each label's most relevant features and labels.

    Examples
    --------
    >>> from lflc_weka import LSFCC
    >>> X = [[x] for x in range(40)]
    >>> Y = [[x < 20, x < 10] for x in range(40)]
    >>> LSFCC(base="native", random_state=0).fit(X, Y).predict([[2], [15], [35]]).astype(int)
    array([[1, 1],
           [1, 0],
           [0, 0]])
    """

    keep: float = parameter(0.3, FRACTION, "The share of the features and other labels on each label's list.")
    min_kept: int = parameter(20, whole(1), "The shortest list, so that data with few features keeps enough.")

    display_name = "LSF-CC"
    citation = "Reconstructed from the abstract of Weng, Wang, Chen, Wen and Wu, IEEE Access 8, 2020"
    accepts_unknown = True

    def _learn(self, training: Training) -> Network:
        base = self._base_learner(training.seed)
        features = training.X.shape[1]
        relevance = self._relevance(training)
        listed = np.array([self._best(row) for row in relevance])
        kept = listed[:, :features]
        reads = listed[:, features:]
        # A classifier needs a feature, even if its list holds only labels.
        kept[np.arange(len(kept)), relevance[:, :features].argmax(axis=1)] = True
        order = np.argsort(-reads.sum(axis=0), kind="stable").tolist()
        return fit_network(training, SubsetMap(kept.copy()), chain(order), base, self.n_jobs, reads=reads)

    def _relevance(self, training: Training) -> Array:
        """Of each feature, and then of each label, to each label. It is -1 for one that can teach nothing."""
        candidates = join_columns([training.X, training.Y.astype(float)])
        relevance = abs(correlations(candidates, training.Y, training.known)).round(9)
        np.fill_diagonal(relevance[:, training.X.shape[1] :], np.nan)
        return np.nan_to_num(relevance, nan=-1.0, copy=False)

    def _best(self, relevance: Array) -> Array:
        """One label's list. Candidates that tie for its last place are all on it, so their order does not matter."""
        ranked = np.sort(relevance[relevance >= 0])[::-1]
        length = max(math.ceil(self.keep * len(ranked)), self.min_kept)
        return relevance >= ranked[:length].min(initial=np.inf)

    def _memory(self, training: Training) -> float:
        rows, features = training.X.shape
        labels = training.Y.shape[1]
        ranking = 3 * byte_size(training.X) + 8.0 * labels * (4 * (features + labels) + 5 * rows)
        threads = thread_count(self.n_jobs)
        widths = np.full(labels, max(self.keep * (features + labels), self.min_kept))
        chains = loop_memory(training, widths, threads, self.uses_java(), dense=False)
        lists = 10.0 * labels * (features + labels)
        return max(ranking, chains + lists)


def correlations(X: Matrix, Y: Array, known: Array | None = None) -> Array:
    """Pearson's, of each label (in rows) with each column of X, over the rows where the label is known.

    It is NaN where either is constant.

    Examples
    --------
    >>> correlations(np.array([[1.0, 5.0], [3.0, 5.0]]), np.array([[True], [False]]))
    array([[-1., nan]])
    """
    if not sparse.issparse(X):
        X = X - X.mean(axis=0)
    counted = np.ones((len(Y), 1)) if known is None else known.astype(float)
    sizes = np.maximum(counted.sum(axis=0), 1)
    squares = X.power(2) if sparse.issparse(X) else X**2
    mean_squares = squares.T @ counted / sizes
    variances = mean_squares - (X.T @ counted / sizes) ** 2
    variances[variances <= NOISE * mean_squares] = np.nan

    shares = Y.sum(axis=0) / sizes
    label_variances = np.where((shares > 0) & (shares < 1), shares * (1 - shares), np.nan)
    covariances = X.T @ ((Y - shares) * counted) / sizes
    return (covariances / np.sqrt(variances * label_variances)).T
