"""The base learners: our SVM, alone or finished by Weka's SMO, and any Weka or scikit-learn classifier."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import get_tags

from lflc_weka.bridge import jvm, smo
from lflc_weka.bridge.classifier import WekaClassifier, template
from lflc_weka.data.scaling import Groups
from lflc_weka.errors import LflcError
from lflc_weka.learners.base import MultiLabelLearner
from lflc_weka.learners.binary import BinaryModel, Foreign, Linear
from lflc_weka.numerics.matrices import Array, Matrix, to_dense
from lflc_weka.svm.calibration import FOLDS, fit_sigmoid, prior_log_odds
from lflc_weka.svm.flat import least_squares
from lflc_weka.svm.solver import Solution, solve

MAX_WEKA_STEPS = 20_000


class Problem(NamedTuple):
    """One binary task with both classes. ``folds`` numbers each row's calibration fold."""

    Z: Matrix
    y: Array
    nominal: Groups = ()
    folds: Array | None = None


class Fit(NamedTuple):
    """``held_out`` are out-of-fold log-odds, if they were asked for. ``start`` speeds up a similar problem."""

    model: BinaryModel
    held_out: Array | None = None
    start: Solution | None = None


class SVMBase(NamedTuple):
    C: float
    through_weka: bool

    def fit_plain(self, problem: Problem) -> Linear:
        """The SVM without a sigmoid, for votes."""
        solution = solve(problem.Z, problem.y, self.C)
        model = self._finished(problem, solution)
        # With w = 0 the vote is the larger class's, not the noise's.
        return Linear(0 * model.weights, float(np.sign(problem.y.mean() - 0.5))) if solution.is_flat else model

    def fit_scored(self, problem: Problem, hold_out: bool, start: Solution | None) -> Fit:
        assert problem.folds is not None
        solution = solve(problem.Z, problem.y, self.C, problem.folds, start)
        model, values, held_out = self._finished(problem, solution), solution.values, solution.held_out
        if solution.is_flat:
            weights, held_out = least_squares(problem.Z, problem.y, problem.folds)
            model, values = Linear(weights, 0.0), problem.Z @ weights
        slope, offset = fit_sigmoid(held_out, values, problem.y)
        log_odds = _or_prior(slope * held_out + offset, problem.y) if hold_out else None
        return Fit(Linear(model.weights, model.bias, slope, offset), log_odds, solution)

    def _finished(self, problem: Problem, solution: Solution) -> Linear:
        if self.through_weka:
            if finished := smo.finish(problem.Z, problem.y, solution.alpha, self.C, MAX_WEKA_STEPS):
                return Linear(finished.weights, finished.bias)
            message = (
                "Weka's SMO did not settle on features so badly scaled, so Python's solution stands; try scale=range."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return Linear(solution.weights, solution.bias)


class ForeignBase(NamedTuple):
    """A Weka command line or a scikit-learn classifier."""

    choice: Any
    seed: int

    def fit_classes(self, Z: Matrix, classes: Array, nominal: Groups) -> Foreign:
        if isinstance(self.choice, str):
            return Foreign(WekaClassifier(self.choice, Z, classes, nominal))
        classifier = clone(self.choice)
        unseeded = [k for k, v in classifier.get_params().items() if k.split("__")[-1] == "random_state" and v is None]
        classifier.set_params(**dict.fromkeys(unseeded, self.seed))
        needs_dense = not get_tags(classifier).input_tags.sparse
        return Foreign(classifier.fit(to_dense(Z) if needs_dense else Z, classes), needs_dense)

    def fit_plain(self, problem: Problem) -> Foreign:
        return self.fit_classes(problem.Z, problem.y.astype(int), problem.nominal)

    def fit_scored(self, problem: Problem, hold_out: bool, start: Solution | None) -> Fit:
        Z, y, nominal, folds = problem
        assert folds is not None
        model = self.fit_plain(problem)
        calibrate = not hasattr(model.classifier, "predict_proba") and hasattr(model.classifier, "decision_function")
        if not (calibrate or hold_out):
            return Fit(model)
        raw, held_out = (1.0, 0.0) if calibrate else None, np.full(len(y), np.nan)
        for fold in range(FOLDS):
            train = folds != fold
            if not train.all() and 0 < y[train].sum() < train.sum():
                fold_model = replace(self.fit_plain(Problem(Z[train], y[train], nominal)), sigmoid=raw)
                held_out[~train] = fold_model.log_odds(Z[~train])
        if calibrate:
            slope, offset = fit_sigmoid(held_out, replace(model, sigmoid=raw).log_odds(Z), y)
            model, held_out = replace(model, sigmoid=(slope, offset)), slope * held_out + offset
        return Fit(model, _or_prior(held_out, y))


Base = SVMBase | ForeignBase


@dataclass(kw_only=True, eq=False, repr=False)
class BaseLearnerUser(MultiLabelLearner):
    """A learner that reduces its task to binary or multi-class ones."""

    base: Any = "smo"
    C: float = 1.0

    def _base_learner(self, seed: int) -> Base:
        """Fails now, not after the clustering, if Java or the classifier is missing."""
        if self.base == "smo":
            jvm.start()
        if self.base in ("smo", "native"):
            return SVMBase(self.C, self.base == "smo")
        if self.C != 1:
            raise LflcError("C is for the base learners smo and native; give another its cost in its own options")
        if isinstance(self.base, str):
            template(self.base)
        return ForeignBase(self.base, seed)


def _or_prior(log_odds: Array, y: Array) -> Array:
    return np.where(np.isnan(log_odds), prior_log_odds(y), log_odds)
