"""An ensemble of classifier chains."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import logit

from lflc_weka.features import IdentityMap
from lflc_weka.learners.core.base_learners import Base, BaseLearnerUser
from lflc_weka.learners.core.binary import Linear
from lflc_weka.learners.core.loop import chain, fit_network, loop_memory
from lflc_weka.learners.core.network import Network
from lflc_weka.learners.core.parameters import FLAG, learner, parameter, whole
from lflc_weka.learners.core.training import Training
from lflc_weka.numerics.matrices import Array, Matrix, byte_size
from lflc_weka.numerics.memory import return_freed
from lflc_weka.numerics.seeds import generator
from lflc_weka.numerics.threads import thread_count
from lflc_weka.prediction import Prediction
from lflc_weka.state import expect, list_of, record, stored


@stored("ecc-model", chains=list_of(record(Network)))
@dataclass(frozen=True)
class ECCModel:
    """The mean of the chains' probabilities. As in MULAN, exactly 0.5 predicts the label."""

    chains: list[Network]

    def predict(self, X: Matrix, n_jobs: int | None) -> Prediction:
        mean = np.asarray(sum(network.predict(X, n_jobs).probabilities for network in self.chains)) / len(self.chains)
        return Prediction.from_log_odds(logit(mean))._replace(labels=mean >= 0.5)

    def check(self, features: int, labels: int) -> None:
        expect(self.chains, "there must be a chain")
        for network in self.chains:
            expect(isinstance(network.feature_map, IdentityMap), "a chain reads the original features")
            network.check(features, labels)

    def own_columns(self, label: int) -> tuple[Array, Array]:
        """By the size of their mean weight in the chains' log-odds. Only linear classifiers have weights."""
        total = np.zeros(self.chains[0].feature_map.width(label) or 0)
        for network in self.chains:
            model = network.steps[network.outputs[0, label]].model
            if isinstance(model, Linear):
                total += model.slope * model.weights[: len(total)]
        columns = np.flatnonzero(total)
        return columns, abs(total[columns]) / len(self.chains)


@learner
class ECC(BaseLearnerUser):
    """An ensemble of classifier chains, each in a random order and on its own bootstrap sample.

    Examples
    --------
    >>> from lflc_weka import ECC
    >>> X = [[x] for x in range(40)]
    >>> Y = [[x < 20, x < 10] for x in range(40)]
    >>> ECC(base="native", random_state=0).fit(X, Y).predict([[2], [15], [35]]).astype(int)
    array([[1, 1],
           [1, 0],
           [0, 0]])
    """

    n_chains: int = parameter(10, whole(1), "The number of chains.")
    bootstrap: bool = parameter(True, FLAG, "Draw each chain's rows with replacement. Otherwise each has all rows.")

    display_name = "ECC"
    citation = (
        "Read, Pfahringer, Holmes and Frank, Classifier chains for multi-label classification, "
        "Machine Learning 85, 2011"
    )
    accepts_unknown = True

    def _learn(self, training: Training) -> ECCModel:
        base = self._base_learner(training.seed)
        return ECCModel([self._fit_chain(training, base, number) for number in range(self.n_chains)])

    def _fit_chain(self, training: Training, base: Base, number: int) -> Network:
        rng = generator(training.seed, number)
        rows, labels = training.Y.shape
        order = rng.permutation(labels).tolist()
        if self.bootstrap:
            training = training.take(np.sort(rng.integers(rows, size=rows)))
        # Its own seed gives each chain its own calibration folds.
        training = replace(training, seed=int(rng.integers(2**31)))
        network = fit_network(training, IdentityMap(), chain(order), base, self.n_jobs)
        # Otherwise each chain's weights would pin the room of its working copies.
        return_freed()
        return network

    def _memory(self, training: Training) -> float:
        labels = training.Y.shape[1]
        widths = training.X.shape[1] + np.arange(labels)
        one_chain = loop_memory(training, widths, thread_count(self.n_jobs), self.uses_java(), dense=False)
        sample = byte_size(training.X) + training.Y.size
        return one_chain + sample + 8.0 * self.n_chains * (widths.sum() + labels * labels / 2)

    def _leaner(self, training: Training) -> Iterator[dict[str, Any]]:
        yield from super()._leaner(training)
        for count in range(self.n_chains - 1, 0, -max(self.n_chains // 10, 1)):
            yield {"n_chains": count}
