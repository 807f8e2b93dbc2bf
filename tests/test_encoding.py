"""Scaling and text, against plain versions."""

import numpy as np
import pytest
from helpers import problem, public
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.metrics import roc_auc_score

from lflc_weka import LFLC, LLSF, LflcError, LFLCPlus, measure
from lflc_weka.encoding.encoder import fit_encoder
from lflc_weka.encoding.text import fit_vocabulary, terms_of
from lflc_weka.numerics.matrices import to_dense
from lflc_weka.numerics.twins import grouped_folds, row_keys, twin_groups

nan = np.nan


def encoded(X, scale="robust", new=None, nominal=(), top_features=None):
    encoder, training = fit_encoder(X, {}, nominal, scale, top_features)
    return to_dense(training if new is None else encoder.transform(new, {}))


def mixed_columns(seed):
    rng = np.random.default_rng(seed)
    columns = [rng.normal(size=201), rng.lognormal(0, 3, 201), rng.random(201) < 0.1, rng.random(201) < 0.9]
    columns += [rng.poisson(0.2, 201), rng.integers(2020, 2025, 201)]
    X = np.column_stack(columns).astype(float)
    X[rng.random(X.shape) < 0.03] = nan
    return X


def test_a_column_by_hand():
    values = np.arange(101.0)[:, None]
    expected = (np.arcsinh((values - 50) / 40) - np.arcsinh(-50 / 40)) / 2
    assert_allclose(encoded(values), expected)
    assert_allclose(encoded(values, new=np.array([[nan], [-7], [1e300]])), expected[[50, 0, 100]])


@pytest.mark.parametrize("seed", range(5))
def test_units_offsets_order_and_storage_change_nothing(seed):
    X = mixed_columns(seed)
    rng = np.random.default_rng(seed)
    clean = encoded(X)
    assert_allclose(encoded(X * 10.0 ** rng.integers(-30, 30, 6)), clean, atol=1e-9)
    assert_allclose(encoded(X + rng.normal(size=6) * 1000), clean, atol=1e-9)
    rows = rng.permutation(201)
    assert_array_equal(encoded(X[rows, ::-1]), clean[rows, ::-1])
    padded = sparse.hstack([X, sparse.csr_matrix((201, 50))], format="csr")
    assert_array_equal(encoded(padded)[:, :6], clean)
    assert_array_equal(clean[:, 2:4], np.where(np.isnan(X[:, 2:4]), [0, 1], X[:, 2:4]))


@pytest.mark.parametrize("column", range(6))
@pytest.mark.parametrize("wild", [99999, -1e50])
def test_one_wild_value_hardly_moves_the_other_rows(column, wild):
    X = mixed_columns(0)
    clean = encoded(X)[:, column]
    X[0, column] = wild
    found = encoded(X)[:, column]
    assert np.std((found - clean)[1:]) < 0.1 * clean.std() and np.ptp(found) < 3 * np.ptp(clean)


@pytest.mark.parametrize("scale", ["robust", "range"])
@pytest.mark.parametrize("column", [[0.1, 0.1, 0.1, nan], [0.3, 0.1 + 0.2, 0.3, 0.1 + 0.2], [nan] * 4], ids=str)
@pytest.mark.parametrize("width", [1, 40])
def test_a_column_that_is_constant_but_for_gaps_or_rounding_is_left_out(scale, column, width):
    X = np.zeros((4, width))
    X[:, 0] = column
    assert not encoded(X, scale).any() and not encoded(X, scale, new=X + 5).any()


def test_range_and_none_fill_with_the_mean_or_the_mode():
    X = np.array([[1, 1, 0, 0], [2, 0, 1, 0], [6, 0, 1, 0], [nan] * 4])
    assert encoded(X, "none", nominal=[[1, 2, 3]])[3].tolist() == [3, 0, 1, 0]
    assert_allclose(encoded(X, "range")[:, 0], [0.2, 0.4, 1.2, 0.6])


@pytest.mark.parametrize(("share", "kept"), [(0.3, [1, 3, 6]), (0.39, [1, 3, 6]), (1e-12, [3])])
def test_selection_by_document_frequency_rounds_down(share, kept):
    counts = (np.arange(150)[:, None] < [9, 50, 3, 70, 8, 1, 60, 2, 5, 4]) * np.arange(1.0, 11)
    assert fit_encoder(sparse.csr_matrix(counts), {}, (), "robust", share)[0].kept.tolist() == kept


def test_tf_idf_rows_are_left_alone_even_beside_a_year():
    rows = TfidfTransformer().fit_transform(sparse.random(100, 300, 0.03, random_state=0) > 0).toarray()
    beside = np.column_stack([rows, 2020 + np.arange(100) % 5, np.arange(100) % 2])
    found = encoded(beside[:50], new=beside)
    assert_array_equal(found[:, :300], rows)
    assert 0 < found[:, 300:].std(axis=0).max() < 0.2


def test_text_is_scikit_learns_tf_idf():
    texts = ["Card was charged twice, twice!", "cannot log in", "log of the card", ""]
    plain = TfidfVectorizer(token_pattern=r"\w+", sublinear_tf=True).fit(texts)
    new = [*texts, "unheard of"]
    assert_allclose(fit_vocabulary("text", texts).transform(new).toarray(), plain.transform(new).toarray())


def test_terms_in_other_scripts_and_spellings():
    assert "退款" in terms_of("我要退款。") and terms_of("हिन्दी भाषा") == ["हिन्दी", "भाषा"]
    assert terms_of("Cafe\u0301 \uff21\uff22") == terms_of("caf\u00e9 ab")


def test_twins_are_copies_but_not_common_values():
    X = np.vstack([np.zeros((50, 3)), problem(49, 3)[0], [[1, nan, -0.0]]])
    X = np.vstack([X, X[60], [[1, nan, 0]]])
    assert_array_equal(row_keys(X), row_keys(sparse.csr_matrix(X)))
    groups = twin_groups(X)
    assert groups.tolist() == [*range(100), 60, 99]
    folds = grouped_folds(groups, 5, np.random.default_rng(0), np.arange(102) < 10)
    assert_array_equal(folds[-2:], folds[[60, 99]])
    assert np.bincount(folds[:10]).tolist() == [2] * 5


@pytest.mark.parametrize("cls", [LFLC, LFLCPlus])
def test_a_wild_amount_in_training_and_a_far_one_in_a_new_row(cls):
    rng = np.random.default_rng(0)
    X = np.column_stack([100 * rng.random(800), rng.normal(size=(800, 2))])
    X[0, 0] = 99999
    Y = X[:, :2] > [70, 0]
    learner = cls(random_state=0).fit(X[:300], Y[:300])
    assert roc_auc_score(Y[300:, 0], learner.decision_function(X[300:])[:, 0]) > 0.99
    assert learner.predict_proba([[95, 1.5, 0], [300, 1.5, 0], [1e12, 1.5, 0]]).min() > 0.9


@pytest.mark.parametrize("cls", [LFLC, LLSF])
def test_medical_with_one_more_column_of_noise(cls):
    data = public("medical")
    rng = np.random.default_rng(0)
    n = len(data.Y)

    def precision(column):
        X = sparse.hstack([data.X, column[:, None]], format="csr")
        scores, _, labels = cls(random_state=0).fit(X[::2], data.Y[::2]).predict_all(X[1::2])
        return measure(data.Y[1::2], scores, labels).overall["average_precision"]

    columns = [np.where(rng.random(n) < 0.05, nan, 0.1), rng.integers(2020, 2025, n), 1.7e12 + 3e10 * rng.random(n)]
    assert_allclose([precision(column) for column in columns], precision(np.zeros(n)), atol=0.02)


@pytest.mark.parametrize("code", [-999, 99999])
@pytest.mark.parametrize("share", [0.02, 0.15, 0.4, 0.7])
def test_a_code_for_no_answer_does_not_flatten_the_answers(code, share):
    rng = np.random.default_rng(0)
    answers = 10 * rng.random((500, 1))
    is_coded = rng.random(500) < share
    found = encoded(np.where(is_coded[:, None], code, answers))[:, 0]
    alone = encoded(answers[~is_coded])[:, 0]
    assert np.std(found[~is_coded] - alone) < 0.01
    assert 0.1 < abs(found[is_coded][0] - found[~is_coded]).min() < 0.5


CODES = [[99999], [-999], [-999, 9999], [9998, 9999], [999, 99999], [-999, -998, 997, 998, 999]]


@pytest.mark.parametrize("codes", CODES, ids=str)
@pytest.mark.parametrize("wild", [None, 80, 1e9, -1e9])
@pytest.mark.parametrize(("usual", "usual_share"), [(0, 0), (0, 0.5), (0, 0.95), (3, 0.95)])
def test_answers_are_encoded_as_if_the_coded_rows_were_not_there(codes, wild, usual, usual_share):
    rng = np.random.default_rng(0)
    answers = np.where(rng.random(400) < usual_share, usual, 10 * rng.random(400))
    column = np.concatenate([answers, np.repeat(codes, 6), [wild] if wild else []])[:, None]
    alone = encoded(answers[:, None])[:, 0]
    found = encoded(column)[:, 0]
    assert np.std(found[:400] - alone) < 0.01 and np.ptp(found) < 4 * np.ptp(alone)
    assert_array_equal(encoded(sparse.hstack([column, sparse.csr_matrix((len(column), 9))], "csr"))[:, 0], found)


def test_the_usual_prices_beside_a_small_one_are_no_codes():
    prices = [0, 0.99, 14.99, 19.99]
    found = encoded(np.repeat(prices, [700, 40, 130, 130])[:, None], new=np.array(prices)[:, None])[:, 0]
    assert found[1] < 0.1 * found[2] < 0.09 * found[3]


@pytest.mark.parametrize("codes", [[99999] * 3, [99] * 8, [-999, 9999], [98, 98, 99, 99]], ids=str)
def test_a_rare_flag_stays_0_and_1_beside_codes(codes):
    found = encoded(np.array([0] * 90 + [1] * 5 + codes, float)[:, None])[:, 0]
    assert_allclose(found[:95], [0] * 90 + [1] * 5)
    assert_allclose(found[95:], np.sign(codes) * (1 + 0.5 / np.arcsinh(1)))


@pytest.mark.parametrize("steps", [[1, 20, 50], [1, 2, 30, 45, 70]], ids=str)
def test_the_steps_of_a_long_tail_are_no_codes(steps):
    found = encoded(np.array([0] * 90 + steps * 5, float)[:, None])[:, 0]
    assert_allclose(found[90:], np.arcsinh(np.array(steps * 5) / steps[-1]) / np.arcsinh(1))


def test_three_known_values_are_not_a_constant():
    column = np.array([[5], [nan], [1], [9], [nan]])
    assert_allclose(encoded(column)[:, 0], np.arcsinh(1) * np.array([0.5, 0.5, 0, 1, 0.5]))


def test_a_model_refuses_rows_of_another_width():
    X, Y = problem()
    with pytest.raises(LflcError, match="1 columns, but the model reads 6"):
        LLSF().fit(X, Y).model_.predict(X[:, :1])
