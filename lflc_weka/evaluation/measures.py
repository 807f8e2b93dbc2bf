"""Measure a prediction."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from lflc_weka.data.row_index import check_row_order
from lflc_weka.errors import LflcError
from lflc_weka.evaluation import given_arrays
from lflc_weka.evaluation.answers import Answers
from lflc_weka.evaluation.conventions import check_convention
from lflc_weka.evaluation.registry import Measure, MeasureChoice, choose_measures
from lflc_weka.numerics.matrices import Array
lazy from lflc_weka.data.dataset import Dataset
lazy from lflc_weka.model import Model


class Measured(NamedTuple):
    """The measures by name; NaN where undefined. ``per_label`` has the labels' values of those that average them."""

    overall: dict[str, float]
    per_label: dict[str, Array]


def measure(
    truth: Any,
    scores: Any,
    predicted: Any = None,
    *,
    probabilities: Any = None,
    names: MeasureChoice = "paper",
    convention: str = "paper",
    weights: Any = None,
) -> Measured:
    """Measure any estimator's scores and label sets against the true labels.

    Parameters
    ----------
    truth : array, sparse matrix or data frame of shape (n, q)
        0 and 1, or -1 and +1. A cell that is NaN is unknown, and every measure skips it. Frames are matched by
        column name, and beside a frame of scores the truth may be each row's tags. Rows are matched by position,
        so pandas indexes that hold the same ids in different orders are refused.
    scores : array of shape (n, q), or a list of q arrays
        What ``predict_proba`` or ``decision_function`` gives.
    predicted : array or sparse matrix of shape (n, q), optional
        What ``predict`` gives. By default probabilities are cut at 0.5, and log-odds or margins at 0. Scores that
        could be either are refused.
    probabilities : array of shape (n, q), optional
        For the log loss, if the scores are neither probabilities nor log-odds.
    names : str or list, default="paper"
        ``"paper"``, ``"all"``, or measures' names and functions ``f(truth, scores, predicted)``.
    convention : {"paper", "mulan", "meka"}, default="paper"
        Whose rules apply to ties and to rows with no label.
    weights : array of shape (n,), optional
        How many times each row counts.

    Returns
    -------
    Measured
        ``overall`` maps each name to its value, and ``per_label`` to each label's.

    Examples
    --------
    >>> measure([[1, 0, 0]], [[0.4, 0.6, 0.1]], names=["ranking_loss", "precision_at_2"]).overall
    {'ranking_loss': 0.5, 'precision_at_2': 0.5}
    """
    check_convention(convention)
    chosen = choose_measures(names)
    check_row_order(
        {"truth": truth, "scores": scores, "predicted": predicted, "probabilities": probabilities, "weights": weights}
    )
    truth, scores, predicted, probabilities = given_arrays.matched_by_name(truth, scores, predicted, probabilities)
    truth = given_arrays.checked_truth(truth)
    if predicted is not None:
        predicted = given_arrays.checked_labels(predicted)
    scores = given_arrays.checked_scores(scores, predicted)
    if probabilities is not None:
        probabilities = given_arrays.checked_scores(probabilities, predicted)
    if weights is not None:
        weights = given_arrays.checked_weights(weights, truth.shape[0])
    for part in (scores, predicted, probabilities):
        if part is not None and part.shape != truth.shape:
            raise LflcError(
                f"The labels, scores and predictions must share one (n, q) shape, not {truth.shape} and {part.shape}"
            )

    if predicted is None and needs(chosen, "labels"):
        predicted = _label_sets(scores if probabilities is None else probabilities, convention)
    if probabilities is None and needs(chosen, "probabilities"):
        are_log_odds = given_arrays.are_log_odds(scores, convention, "probabilities=estimator.predict_proba(X)")
        probabilities = expit(scores) if are_log_odds else scores
    return measure_answers(Answers(truth, scores, probabilities, predicted, convention, weights), chosen)


def _label_sets(scores: Array, convention: str) -> Array:
    are_log_odds = given_arrays.are_log_odds(scores, convention, "predicted=estimator.predict(X)")
    return scores > 0 if are_log_odds else scores >= 0.5


def needs(measures: Mapping[str, Measure], part: str) -> bool:
    """Whether any of the measures reads this part of a prediction."""
    return any(chosen.needs == part for chosen in measures.values())


def measure_answers(answers: Answers, measures: Mapping[str, Measure]) -> Measured:
    """``measure`` without its checks of the input."""
    measured = Measured({}, {})
    for name, chosen in measures.items():
        value = chosen.compute(answers)
        if chosen.over_labels:
            measured.per_label[name] = np.asarray(value)
            value = chosen.over_labels(measured.per_label[name], answers.convention)
        measured.overall[name] = float(value)
    return measured


def predicted_answers(
    model: Model, data: Dataset, measures: Mapping[str, Measure], convention: str, n_jobs: int | None
) -> Answers:
    """Predict the rows a block at a time, and keep only the parts of the prediction that the measures read.

    Labels that the data has beyond the model's are never predicted, and rank last.
    """
    weights = data.row_counts()
    if weights is not None and not weights.any():
        raise LflcError("Every test row has a weight of zero, so there is nothing to measure")
    scores = np.full(data.Y.shape, -np.inf)
    probabilities = np.zeros(data.Y.shape) if needs(measures, "probabilities") else None
    labels = np.zeros(data.Y.shape, bool)
    learned = slice(model.label_count)
    for block, prediction in model.predict_blocks(data, n_jobs):
        scores[block, learned] = prediction.scores
        labels[block, learned] = prediction.labels
        if probabilities is not None:
            probabilities[block, learned] = prediction.probabilities
    return Answers(data.Y, scores, probabilities, labels, convention, weights)


def measure_model(
    model: Model, data: Dataset, names: MeasureChoice = "paper", convention: str = "paper", n_jobs: int | None = -1
) -> Measured:
    """Measure a trained model on a data set that was loaded to match it, as ``lflc score`` does.

    Parameters
    ----------
    model : Model
        What ``Learner.train`` returns, or an estimator's ``model_``.
    data : Dataset
        Its unknown labels are skipped, and its instance weights count as repeated rows.
    names, convention
        As for ``measure``.
    n_jobs : int, default=-1
        Threads; -1 is every core.

    Examples
    --------
    >>> from lflc_weka import MLkNN, load_dataset
    >>> data = load_dataset("arff/digits.arff")
    >>> measure_model(MLkNN().fit(data).model_, data).overall["average_precision"] > 0.9
    True
    """
    check_convention(convention)
    chosen = choose_measures(names)
    _check_columns(model, data)
    return measure_answers(predicted_answers(model, data, chosen, convention, n_jobs), chosen)


def _check_columns(model: Model, data: Dataset) -> None:
    if model.schema:
        has_its_labels = data.label_names[: model.label_count] == model.label_names
        if data.schema.features != model.schema.features or not has_its_labels:
            raise LflcError(f"{data.path} has other columns than the training data; load it with like=model.schema")
        return
    found = (data.X.shape[1], data.Y.shape[1])
    if found != (model.feature_count, model.label_count):
        expected = f"{model.feature_count:,} features and {model.label_count:,} labels"
        raise LflcError(f"The model has {expected}, but {data.path} has {found[0]:,} and {found[1]:,}")
    if model.summary.label_names not in (None, data.label_names):
        raise LflcError(f"{data.path} must have the model's labels, in its order: {', '.join(model.label_names)}")


def mean_and_std(values: Sequence[float | None], convention: str = "paper") -> tuple[float, float]:
    """Over the defined values. The deviation is the sample's, or the population's as in MULAN; NaN for one value."""
    defined = np.array(values, dtype=float)
    defined = defined[~np.isnan(defined)]
    mean = defined.mean() if len(defined) else np.nan
    std = defined.std(ddof=0 if convention == "mulan" else 1) if len(defined) > 1 else np.nan
    return float(mean), float(std)
