"""The beam of ancestors' settings, against a plain list of them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, log_expit, logsumexp

from lflc_weka.learners.core.beam import Beam, LinearSteps
from lflc_weka.learners.core.network import _of_mean_probability

DEPTH = 70
rooms = pytest.mark.parametrize("room", [1, 4, 32])


def random_chain(seed):
    """Each label's own log-odds for one row, and the coefficients of the labels before it."""
    rng = np.random.default_rng(seed)
    return rng.normal(size=DEPTH), [rng.normal(size=depth) / 3 for depth in range(DEPTH)]


def plain_probabilities(own, coefficients, room):
    kept = [(1.0, ())]
    for depth in range(DEPTH):
        branches = []
        for weight, setting in kept:
            present = expit(own[depth] + coefficients[depth] @ setting)
            branches += [(weight * (1 - present), (*setting, 0)), (weight * present, (*setting, 1))]
        yield sum(weight for weight, setting in branches if setting[-1]) / sum(weight for weight, _ in branches)
        kept = sorted(branches, reverse=True)[:room]


@rooms
def test_a_deep_linear_chain_keeps_the_most_probable_settings(room):
    own, coefficients = random_chain(room)
    depths = np.arange(DEPTH)
    starts = np.append(0, np.cumsum(depths))
    input_depths = np.concatenate([np.arange(depth) for depth in depths])
    log_odds = np.column_stack([-own, own])
    LinearSteps(depths, depths, starts, input_depths, np.concatenate(coefficients)).average(log_odds, room)
    assert_allclose(expit(log_odds[:, 1]), list(plain_probabilities(own, coefficients, room)))


@rooms
def test_a_deep_chain_of_any_classifiers_keeps_the_most_probable_settings(room):
    own, coefficients = random_chain(room)
    beam = Beam.at_root(1)
    for depth, expected in enumerate(plain_probabilities(own, coefficients, room)):
        values = np.vstack([beam.values(slot, [0], np.arange(depth)) for slot in range(beam.weights.shape[1])])
        found, beam = beam.average((own[depth] + values @ coefficients[depth])[None], room)
        assert expit(found[0]) == pytest.approx(expected)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("centre", [0, 40, -2000, 2000, np.inf, -np.inf])
def test_the_mean_over_forests_keeps_nearly_certain_labels_apart(centre):
    log_odds = centre + 5 * np.random.default_rng(0).normal(size=(3, 20))
    expected = logsumexp(log_expit(log_odds), axis=0) - logsumexp(log_expit(-log_odds), axis=0)
    assert_allclose(_of_mean_probability(log_odds), expected, rtol=1e-12, atol=1e-12)
