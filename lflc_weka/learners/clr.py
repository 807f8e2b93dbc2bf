"""Calibrated label ranking."""

from dataclasses import dataclass

import numpy as np

from lflc_weka.features import IdentityMap
from lflc_weka.learners.core.base_learners import BaseLearnerUser
from lflc_weka.learners.core.loop import fit_network, independent, loop_memory
from lflc_weka.learners.core.network import Network
from lflc_weka.learners.core.pairs import Pairs, fit_pairs, pairs_memory
from lflc_weka.learners.core.parameters import learner
from lflc_weka.learners.core.training import Training
from lflc_weka.numerics.matrices import Matrix
from lflc_weka.numerics.threads import thread_count
from lflc_weka.prediction import Prediction
from lflc_weka.state import record, stored


@stored("clr-model", pairs=record(Pairs), relevance=record(Network))
@dataclass(frozen=True)
class CLRModel:
    """``relevance`` holds each label's contest with the virtual label."""

    pairs: Pairs
    relevance: Network

    cuts_at_half = False

    def predict(self, X: Matrix, n_jobs: int | None) -> Prediction:
        relevant = self.relevance.predict(X, n_jobs).labels
        votes = self.pairs.votes(X, n_jobs) + relevant
        virtual_votes = (~relevant).sum(axis=1, keepdims=True)
        shares = votes / votes.shape[1]
        return Prediction(shares, shares, votes >= virtual_votes)

    def check(self, features: int, labels: int) -> None:
        self.pairs.check(features, labels)
        self.relevance.check(features, labels)


@learner
class CLR(BaseLearnerUser):
    """Calibrated label ranking: votes between label pairs, with a virtual label as the threshold.

    Examples
    --------
    >>> from lflc_weka import CLR, load_dataset
    >>> data = load_dataset("arff/digits.arff").take(range(200))
    >>> CLR().fit(data).predict(data.X[:1]).tolist()
    [[1, 1, 1, 1, 1, 1, 0]]
    """

    display_name = "CLR"
    citation = (
        "Fürnkranz, Hüllermeier, Loza Mencía and Brinker, Multilabel classification via calibrated label ranking, "
        "Machine Learning 73, 2008"
    )

    def _learn(self, training: Training) -> CLRModel:
        base = self._base_learner(training.seed)
        pairs = fit_pairs(training, training.Y, base, self.n_jobs)
        structure = independent(training.Y.shape[1])
        return CLRModel(pairs, fit_network(training, IdentityMap(), structure, base, self.n_jobs, hard=True))

    def _memory(self, training: Training) -> float:
        threads = thread_count(self.n_jobs)
        pairs = pairs_memory(training.X, training.Y, self.uses_java())
        widths = np.full(training.Y.shape[1], training.X.shape[1])
        relevance = loop_memory(training, widths, threads, self.uses_java(), dense=False)
        return pairs.kept + max(threads * pairs.working, relevance)
