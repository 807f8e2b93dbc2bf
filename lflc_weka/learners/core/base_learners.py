"""The base learners: our SVM, alone or verified by Weka's SMO, and any Weka or scikit-learn classifier."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
lazy from sklearn.exceptions import ConvergenceWarning

from lflc_weka.bridge import jvm, smo
from lflc_weka.bridge.classifier import WekaClassifier, template
from lflc_weka.errors import LflcError
from lflc_weka.learners.core.binary import BinaryModel, Foreign, Linear
from lflc_weka.learners.core.foreign import needs_dense, seeded_copy, users_errors
from lflc_weka.learners.core.learner import Learner
from lflc_weka.learners.core.parameters import POSITIVE, Allowed, learner, parameter
from lflc_weka.learners.core.training import Training
from lflc_weka.numerics.matrices import Array, Groups, Matrix, to_dense
from lflc_weka.svm.calibration import FOLDS, TIE_BREAK, fit_sigmoid
from lflc_weka.svm.flat import least_squares
from lflc_weka.svm.interface import spread
from lflc_weka.svm.solver import Solution, solve

MAX_WEKA_STEPS = 20_000
NEGLIGIBLE_SHARE = 0.02
OWN_BASES = ("smo", "native")


class Problem(NamedTuple):
    """One binary task with both classes.

    ``folds`` numbers each row's calibration fold. ``saw_labels`` says that the features were made with the help of
    these rows' labels, which flatters any classifier out of fold. The last ``ancestors`` columns are labels
    whose values prediction will not know.
    """

    Z: Matrix
    y: Array
    nominal: Groups = ()
    folds: Array | None = None
    saw_labels: bool = False
    ancestors: int = 0


class Fit(NamedTuple):
    """``start`` speeds up the fit of the same rows with some other columns."""

    model: BinaryModel
    start: Solution | None = None


class SVMBase(NamedTuple):
    C: float
    through_weka: bool

    def fit_plain(self, problem: Problem) -> Linear:
        """The SVM without a sigmoid, for votes."""
        solution = solve(problem.Z, problem.y, self.C)
        model = self._verified(problem, solution)
        if solution.is_flat:
            # With w = 0 the vote is the larger class's, not the noise's.
            return Linear(0 * model.weights, float(np.sign(problem.y.mean() - 0.5)))
        return model

    def fit_scored(self, problem: Problem, start: Solution | None = None) -> Fit:
        """The SVM with Platt's sigmoid. svm/flat.py says what takes its place where w = 0."""
        assert problem.folds is not None
        solution = solve(problem.Z, problem.y, self.C, problem.folds, start)
        model = self._verified(problem, solution)
        values = solution.values
        held_out = solution.held_out
        if solution.is_flat or _overlooks_own_features(problem, solution):
            weights, held_out = least_squares(problem.Z, problem.y, problem.folds, problem.saw_labels)
            model = Linear(weights, 0.0, source="ridge")
            values = problem.Z @ weights
        slope, offset = fit_sigmoid(held_out, values, problem.y)
        only_orders = slope * spread(values) < 2 * TIE_BREAK
        model = replace(model, slope=float(slope), offset=float(offset))
        return Fit(replace(model, source="prior") if only_orders else model, solution)

    def _verified(self, problem: Problem, solution: Solution) -> Linear:
        if not self.through_weka:
            return Linear(solution.weights, float(solution.bias))
        finished = smo.finish(problem.Z, problem.y, solution.alpha, self.C, MAX_WEKA_STEPS)
        if finished:
            return Linear(finished.weights, finished.bias)
        message = (
            "Weka's SMO did not settle on such badly scaled features, so Python's solution stands. Try scale=robust"
        )
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return Linear(solution.weights, float(solution.bias))


def _overlooks_own_features(problem: Problem, solution: Solution) -> bool:
    """Whether the SVM leans on the ancestors and leaves its own features at w = 0, although they say more.

    Prediction averages over the ancestors, so such a label would only repeat their ranking of the rows.
    """
    if not problem.ancestors:
        return False
    assert problem.folds is not None
    columns = to_dense(problem.Z[:, -problem.ancestors :])
    own_values = solution.values - columns @ solution.weights[-problem.ancestors :]
    if spread(own_values) > NEGLIGIBLE_SHARE * spread(solution.values):
        return False
    columns = np.column_stack([columns, np.ones(len(columns))])
    unexplained = problem.y - columns @ np.linalg.lstsq(columns, problem.y.astype(float))[0]
    if unexplained.std() < 1e-9:
        return False
    _, held_out = least_squares(problem.Z[:, : -problem.ancestors], unexplained, problem.folds, problem.saw_labels)
    return not np.isnan(held_out).any()


class ForeignBase(NamedTuple):
    """A Weka command line or a scikit-learn classifier."""

    choice: Any
    seed: int

    def fit_classes(self, Z: Matrix, classes: Array, nominal: Groups) -> Foreign:
        if isinstance(self.choice, str):
            return Foreign(WekaClassifier(self.choice, Z, classes, nominal))
        classifier = seeded_copy(self.choice, self.seed)
        is_dense = needs_dense(classifier)
        with users_errors(classifier):
            classifier.fit(to_dense(Z) if is_dense else Z, classes)
        return Foreign(classifier, is_dense)

    def fit_plain(self, problem: Problem) -> Foreign:
        return self.fit_classes(problem.Z, problem.y.astype(int), problem.nominal)

    def fit_scored(self, problem: Problem, start: Solution | None = None) -> Fit:
        """A classifier's own probabilities pass through. One that has only decision values gets Platt's sigmoid."""
        model = self.fit_plain(problem)
        if hasattr(model.classifier, "predict_proba") or not hasattr(model.classifier, "decision_function"):
            return Fit(model)
        assert problem.folds is not None
        held_out = np.full(len(problem.y), np.nan)
        for fold in range(FOLDS):
            train = problem.folds != fold
            y = problem.y[train]
            if not train.all() and y.any() and not y.all():
                fold_model = self.fit_plain(Problem(problem.Z[train], y, problem.nominal))
                held_out[~train] = _decision_values(fold_model, problem.Z[~train])
        slope, offset = fit_sigmoid(held_out, _decision_values(model, problem.Z), problem.y)
        return Fit(replace(model, sigmoid=(float(slope), float(offset))))


def _decision_values(model: Foreign, Z: Matrix) -> Array:
    return replace(model, sigmoid=(1.0, 0.0)).log_odds(Z)


Base = SVMBase | ForeignBase

BASES = Allowed(
    "smo, native, a Weka command line or a scikit-learn classifier",
    lambda value: (isinstance(value, str) and bool(value.strip())) or hasattr(value, "fit"),
)


@learner
class BaseLearnerUser(Learner):
    """A learner that reduces its task to binary or multi-class ones."""

    base: Any = parameter("smo", BASES, "The binary classifier.")
    C: float = parameter(1.0, POSITIVE, "The SVM's cost of a margin error, for smo and native.")

    def uses_java(self) -> bool:
        return isinstance(self.base, str) and self.base != "native"

    def _check(self) -> None:
        if self.base in OWN_BASES:
            return
        if self.C != 1:
            raise LflcError("C is for the base learners smo and native; give another its cost in its own options")
        if isinstance(self.base, str):
            template(self.base)

    def _leaner(self, training: Training) -> Iterator[dict[str, Any]]:
        if self.base == "smo":
            yield {"base": "native"}

    def _base_learner(self, seed: int) -> Base:
        """Fails now, not after the clustering, if Java is missing."""
        if self.base == "smo":
            jvm.start()
        if self.base in OWN_BASES:
            return SVMBase(self.C, through_weka=self.base == "smo")
        return ForeignBase(self.base, seed)
