"""The forms in which Python users give X and y."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas
import pytest
from helpers import problem
from numpy.testing import assert_array_equal

from lflc_weka import BR, LflcError, load_dataset, measure, scorer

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
    learner = fitted(frame, pandas.DataFrame(Y, frame.index, list("pqrs")))
    expected = pandas.DataFrame(learner.predict_proba(frame), frame.index, list("pqrs"))
    pandas.testing.assert_frame_equal(learner.predict_frame(frame, probabilities=True), expected)


def test_frames_with_one_index_in_two_orders_are_refused():
    features = pandas.DataFrame(X).rename(columns=str)
    truth = pandas.DataFrame(Y, columns=list("abcd"))
    shuffled = truth.sample(frac=1, random_state=0)
    model = BR(base="native").fit(features, shuffled.loc[features.index])
    for call in (BR(base="native").fit, model.score, partial(scorer("macro_auc"), model)):
        with pytest.raises(LflcError, match=r"y\.loc\[X\.index\]"):
            call(features, shuffled)
    with pytest.raises(LflcError, match=r"scores\.loc\[truth\.index\]"):
        measure(truth, shuffled)
    # Indexes that have nothing to do with each other leave only the positions.
    assert measure(truth, truth.set_axis(truth.index + 1)).overall["hamming_loss"] == 0


def test_texts_without_column_names_are_refused_with_the_form_to_give():
    frame = pandas.DataFrame({"size": X[:, 0], "plan": ["free", "pro"] * 40})
    model = BR(base="native").fit(frame, Y)
    with pytest.raises(LflcError, match=r"rename\(columns=str\)"):
        BR(base="native").fit(frame.set_axis([0, 1], axis=1), Y)
    with pytest.raises(LflcError, match="for one column"):
        BR(base="native").fit(frame["plan"], Y)
    with pytest.raises(LflcError, match=r"iloc\[\[0\]\] for one row"):
        model.predict(frame.iloc[0])
