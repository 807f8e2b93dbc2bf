"""The forms in which Python users give X and y."""

from dataclasses import replace

import numpy as np
import pandas
import pytest
from helpers import problem
from numpy.testing import assert_array_equal

from lflc_weka import BR, LflcError, load_dataset

X, Y = problem()
GAPS = np.random.default_rng(0).random(X.shape) < 0.2


def fitted(X, y=None):
    return BR(base="native", random_state=0).fit(X, y)


def test_masked_cells_are_missing():
    masked = np.ma.masked_array(X, GAPS)
    with_gaps = np.where(GAPS, np.nan, X)
    expected = fitted(with_gaps, np.where(GAPS[:, :4], np.nan, Y)).predict_proba(with_gaps)
    assert_array_equal(fitted(masked, np.ma.masked_array(Y, GAPS[:, :4])).predict_proba(masked), expected)


def test_a_frame_of_labels_without_names_may_have_gaps():
    partly = np.where(GAPS[:, :4], np.nan, Y)
    nullable = pandas.DataFrame(partly).astype("Int64")
    assert_array_equal(fitted(X, nullable).predict_proba(X), fitted(X, partly).predict_proba(X))


def test_lists_of_label_numbers_are_refused():
    with pytest.raises(LflcError, match="a 0 or 1 for every label"):
        fitted(X, [np.flatnonzero(row).tolist() for row in Y])


def test_columns_are_matched_by_name_though_one_name_is_a_number():
    frame = pandas.DataFrame(X, columns=[2024, *"bcdef"])
    learner = fitted(frame, Y)
    assert_array_equal(learner.predict_proba(frame.iloc[:, ::-1]), learner.predict_proba(frame))


def test_labels_that_had_no_names_are_scored_in_order():
    frame = pandas.DataFrame(X, columns=list("abcdef"))
    learner = fitted(frame, Y)
    assert learner.score(frame, pandas.DataFrame(Y, columns=list("pqrs"))) == learner.score(frame, Y)


def test_a_data_set_is_scored_by_its_labels_names_and_its_weights(toy):
    data = load_dataset(toy)
    learner = fitted(data)
    is_right = (learner.predict(data) == data.Y).all(axis=1)
    turned = replace(data, Y=data.Y[:, ::-1], schema=replace(data.schema, labels=data.schema.labels[::-1]))
    assert 0 < learner.score(turned) == is_right.mean() < 1
    assert learner.score(replace(data, weights=1.0 * is_right)) == 1
    with pytest.raises(LflcError, match="lacks the model's label 'a'"):
        learner.score(replace(data, schema=replace(data.schema, labels=tuple("zbcd"))))


def test_a_frame_of_predictions_has_the_labels_names_and_the_rows_index():
    frame = pandas.DataFrame(X, columns=list("abcdef"), index=np.arange(len(X))[::-1])
    learner = fitted(frame, pandas.DataFrame(Y, columns=list("pqrs")))
    expected = pandas.DataFrame(learner.predict_proba(frame), frame.index, list("pqrs"))
    pandas.testing.assert_frame_equal(learner.predict_frame(frame, probabilities=True), expected)
