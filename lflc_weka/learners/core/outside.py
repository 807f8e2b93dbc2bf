"""The adapter that makes any scikit-learn estimator a learner."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

lazy from sklearn.multioutput import MultiOutputRegressor

from lflc_weka import user_code
from lflc_weka.errors import LflcError
from lflc_weka.features import IdentityMap
from lflc_weka.learners.core import foreign
from lflc_weka.learners.core.base_learners import ForeignBase
from lflc_weka.learners.core.learner import Learner
from lflc_weka.learners.core.loop import fit_network, independent
from lflc_weka.learners.core.parameters import Allowed, Parameter, learner, parameter
from lflc_weka.learners.core.training import Training
from lflc_weka.numerics.matrices import Matrix, to_dense
from lflc_weka.numerics.threads import thread_count
from lflc_weka.prediction import Prediction, Predictor
from lflc_weka.state import FLAG, FOREIGN, expect, stored, whole

MAX_DENSE_CELLS = 2**27
"""Sparse data with more cells stays sparse, even for an estimator that does not say that it takes such."""
PASSED_DOWN = ("random_state", "n_jobs")


@stored("outside-model", estimator=FOREIGN, needs_dense=FLAG, labels=whole(1))
@dataclass(frozen=True)
class OutsideModel:
    estimator: Any
    needs_dense: bool
    labels: int

    def predict(self, X: Matrix, n_jobs: int | None) -> Prediction:
        with foreign.users_errors(self.estimator):
            prediction = foreign.estimator_prediction(self.estimator, to_dense(X) if self.needs_dense else X)
        for part in prediction:
            if part.shape[1] != self.labels:
                name = type(self.estimator).__name__
                raise LflcError(f"{name} must give a column for each of the {self.labels} labels, not {part.shape[1]}")
        return prediction

    def check(self, features: int, labels: int) -> None:
        expect(self.labels == labels, "an estimator scores every label")


@learner
class OutsideLearner(Learner):
    """Any scikit-learn estimator, behind our encoder and our decision rules.

    One that takes a single target is fitted for each label. Its own parameters are set by their own names.

    Examples
    --------
    >>> from sklearn.ensemble import RandomForestClassifier
    >>> from lflc_weka import OutsideLearner, load_dataset
    >>> data = load_dataset("arff/digits.arff")
    >>> forest = OutsideLearner(estimator=RandomForestClassifier(10), threshold="f1", random_state=0).fit(data)
    >>> forest.predict(data.X[1:2]).tolist()
    [[0, 1, 1, 0, 0, 0, 0]]
    """

    estimator: Any = parameter(
        None, Allowed("an object with a fit method", lambda value: hasattr(value, "fit")), "The method."
    )

    @property
    def name(self) -> str:
        return user_code.name_of(type(self.estimator))

    @property
    def display_name(self) -> str:  # type: ignore[override]
        return getattr(self.estimator, "display_name", "") or type(self.estimator).__name__

    def takes_unknown(self) -> bool:
        return getattr(self.estimator, "accepts_unknown", False)

    def settings(self) -> dict[str, Any]:
        """Where a name is both ours and the estimator's, it is the estimator's."""
        ours = self.get_params(deep=False)
        del ours["estimator"]
        return ours | self._estimators_own()

    def configure(self, parameters: Mapping[str, Any]) -> Self:
        if parameters.keys() - self.settings().keys() and not hasattr(self.estimator, "get_params"):
            raise LflcError(f"{self.name} has no parameters of its own; derive it from sklearn.base.BaseEstimator")
        return super().configure(parameters)

    def _estimators_own(self) -> dict[str, Any]:
        return {name: value for name, value in foreign.parameters_of(self.estimator).items() if name not in PASSED_DOWN}

    def _set(self, name: str, value: Any, declared: Parameter | None) -> None:
        if name in self._estimators_own():
            self.estimator.set_params(**{name: value})
        else:
            super()._set(name, value, declared)

    def _learn(self, training: Training) -> Predictor:
        X = training.X
        labels = training.Y.shape[1]
        is_dense = self._gets_dense(X)
        rows = to_dense(X) if is_dense else X
        with foreign.users_errors(self.estimator):
            estimator = self._fitted_to_all_labels(rows, training)
            if estimator is not None:
                return OutsideModel(estimator, is_dense, labels)
            single = self._prepared_estimator(training.seed, threads=None)
            if _tags(single) and _tags(single).estimator_type == "regressor":
                return OutsideModel(MultiOutputRegressor(single).fit(rows, training.labels_for_map()), is_dense, labels)
        return fit_network(
            training, IdentityMap(), independent(labels), ForeignBase(single, training.seed), self.n_jobs
        )

    def _memory(self, training: Training) -> float:
        """Only the rows that the estimator is given: what it does with them is not known."""
        return 8.0 * training.X.shape[0] * training.X.shape[1] if self._gets_dense(training.X) else 0.0

    def _gets_dense(self, X: Matrix) -> bool:
        return foreign.needs_dense(self.estimator) and X.shape[0] * X.shape[1] <= MAX_DENSE_CELLS

    def _fitted_to_all_labels(self, rows: Matrix, training: Training) -> Any:
        """None if the estimator takes a single target. Only scikit-learn's own can be trusted to say so."""
        if type(self.estimator).__module__.startswith("sklearn."):
            tags = _tags(self.estimator)
            is_classifier = tags.estimator_type == "classifier"
            takes_many = tags.target_tags.multi_output or (is_classifier and tags.classifier_tags.multi_label)
            # It would read one label as a single target, and give a column of scores for each class.
            is_one_target = is_classifier and tags.target_tags.single_output and training.Y.shape[1] == 1
            if not takes_many or is_one_target:
                return None
        estimator = self._prepared_estimator(training.seed, thread_count(self.n_jobs))
        try:
            estimator.fit(rows, training.labels_for_map())
        except ValueError as error:
            if "y should be a 1d array" in str(error):
                return None
            raise
        return estimator

    def _prepared_estimator(self, seed: int, threads: int | None) -> Any:
        """A copy with our seed and our threads, unless it was given its own."""
        estimator = foreign.unfitted_copy(self.estimator)
        own_seed = self.random_state if isinstance(self.random_state, int) else seed
        signature = inspect.signature(type(estimator)).parameters
        given = foreign.parameters_of(estimator)
        for name, value in zip(PASSED_DOWN, (own_seed, threads)):
            if value is not None and name in given and name in signature and given[name] == signature[name].default:
                estimator.set_params(**{name: value})
        return foreign.seeded_copy(estimator, own_seed)


def _tags(estimator: Any) -> Any:
    return estimator.__sklearn_tags__() if hasattr(estimator, "__sklearn_tags__") else None
