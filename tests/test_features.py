"""The feature maps and the trees, against slow and obvious versions."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from helpers import problem
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree, shortest_path
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.metrics import mutual_info_score

from lflc_weka import LabelSpecific, LflcError
from lflc_weka.features import EnsembleMap, INSDIFMap, LELCMap, LIFTMap, MDDMMap, MLFMap
from lflc_weka.features.ensemble import Consensus, Ensemble, priority_sample
from lflc_weka.features.kmeans import Points
from lflc_weka.features.labels import Sides
from lflc_weka.features.neighbours import nearest_neighbours
from lflc_weka.state import KINDS, InvalidState
from lflc_weka.trees import cooccurrence, correlation_trees, label_correlations

storage = pytest.mark.parametrize("convert", [np.asarray, sparse.csr_matrix])


def centres_of(feature_map, label):
    return feature_map.centre_columns(label).T + feature_map.origin_


@storage
@pytest.mark.parametrize("count", [2, 7, 40])
def test_kmeans_ends_where_lloyds_step_changes_nothing(convert, count):
    X, members = problem(300)[0], np.arange(0, 300, 2)
    clusters = Points(convert(X)).cluster(members, count, np.random.default_rng(count))
    means = [X[members][clusters == cluster].mean(axis=0) for cluster in range(count)]
    assert_array_equal(cdist(X[members], means).argmin(axis=1), clusters)


def test_kmeans_makes_no_more_clusters_than_distinct_rows():
    clusters = Points(np.tile(np.eye(3), (10, 1))).cluster(np.arange(30), 8, np.random.default_rng(0))
    assert_array_equal(clusters, np.tile(clusters[:3], 10))
    assert sorted(clusters[:3]) == [0, 1, 2]


@storage
@pytest.mark.parametrize("make", [LIFTMap, EnsembleMap, LELCMap])
def test_features_are_distances_to_the_centres(make, convert):
    (X, Y), new = problem(200), problem(30, seed=1)[0]
    feature_map = make(ratio=0.3, random_state=0).fit(convert(X), Y)
    assert_allclose(feature_map.transform(convert(new), 2), cdist(new, centres_of(feature_map, 2)), atol=1e-6)


def test_a_hand_worked_lift_map():
    X, Y = np.array([[0.0], [2], [10], [12], [14]]), np.array([[1], [1], [0], [0], [0]])
    assert_allclose(LIFTMap().fit(X, Y).transform([[4]], 0), [[3, 8]])


@pytest.mark.parametrize(
    ("positives", "cap", "width"), [(30, None, 6), (31, None, 8), (1, None, 2), (90, None, 2), (50, 4, 4)]
)
def test_the_number_of_centres(positives, cap, width):
    X, Y = problem(100)[0], (np.arange(100) < positives)[:, None]
    assert LIFTMap(max_centres=cap, random_state=0).fit(X, Y).transform(X, 0).shape == (100, width)


@pytest.mark.parametrize(("rows", "rounds", "least"), [(60, 2, 0.9999), (300, 2, 0.9), (300, 30, 0.9)])
def test_the_factored_ensemble_spans_what_the_dense_one_does(rows, rounds, least):
    (X, Y), rng, count = problem(rows), np.random.default_rng(0), 5
    clusterings = [Points(X).cluster(np.arange(rows), 4 + label, rng) for label in range(4)]
    members, signs = np.flatnonzero(Y[:, 1] == 0), 2.0 * Y - 1
    weights = np.exp(-10 * (1 - signs.T @ signs[:, 1] / rows))
    W = sum(weight * (own[members, None] == own[members]) for weight, own in zip(weights, clusterings))
    dense = np.linalg.svd(W / np.linalg.norm(W, axis=0))[0][:, :count]
    factored = Ensemble(clusterings, Sides.of(Y)).embed(1, members, count, rng, rounds)
    cosines = np.linalg.svd(dense.T @ factored, compute_uv=False)
    assert len(cosines) == count and cosines.min() > least


def test_the_consensus_sums_the_weights_of_the_clusterings_that_agree():
    rng = np.random.default_rng(0)
    memberships = rng.integers(5, size=(7, 40), dtype=np.int8)
    weights = rng.random(7)
    W = sum(weight * ((own[:, None] == own) & (own > 0)) for weight, own in zip(weights, memberships))
    assert_allclose(Consensus(memberships, weights).matrix(), W, rtol=1e-5)


def test_a_sample_of_clusterings_keeps_their_weights_on_average():
    rng = np.random.default_rng(0)
    weights = np.array([50.0, *rng.uniform(0.5, 2, size=19)])
    totals = np.zeros(20)
    for _ in range(4000):
        chosen, new_weights = priority_sample(weights, 8, rng)
        totals[chosen] += new_weights
    assert_allclose(totals / 4000, weights, rtol=0.15)


def test_a_sampled_ensemble_finds_the_groups_that_most_clusterings_see():
    rng = np.random.default_rng(0)
    groups = np.arange(1500) % 4
    clusterings = [np.where(rng.random(1500) < 0.7, groups, rng.integers(4, size=1500)) for _ in range(200)]
    ensemble = Ensemble(clusterings, Sides.of(rng.random((1500, 200)) < 0.02))
    clusters = ensemble.cluster(0, np.arange(1500), 4, rng)
    assert len(set(zip(groups, clusters))) == len(set(clusters)) == 4


def test_the_embedding_keeps_directions_thousands_of_times_weaker_than_the_first():
    rng = np.random.default_rng(0)
    ensemble = Ensemble([np.zeros(600, int), np.arange(600) % 40], Sides.of(np.ones((600, 2))))
    ensemble.weights[0] = [0.99, 0.01]
    vectors = ensemble.embed(0, np.arange(600), 40, rng)
    assert_allclose(vectors @ vectors.T, np.tile(np.eye(40), (15, 15)) / 15, atol=0.01)


@pytest.mark.parametrize("distinct", [1, 3])
def test_an_ensemble_of_few_distinct_rows_keeps_copies_together(distinct):
    groups = np.arange(300) % distinct
    ensemble = Ensemble([groups], Sides.of(np.ones((300, 1))))
    clusters = ensemble.cluster(0, np.arange(300), 20, np.random.default_rng(0))
    assert len(set(zip(groups, clusters))) == len(set(clusters)) == distinct


def test_lflc_clusters_with_the_labels_but_measures_without_them():
    X = np.random.default_rng(0).normal(size=(200, 2)) * 1e-3
    Y = np.column_stack([np.arange(200) < 20, np.arange(200) % 2]).astype(int)
    centres = centres_of(EnsembleMap(join_labels=True, random_state=0).fit(X, Y), 0)[:2]
    by_second_label = [X[:20:2].mean(axis=0), X[1:20:2].mean(axis=0)]
    assert cdist(centres, by_second_label).min(axis=0).max() < 1e-12


def test_lelc_takes_the_labels_with_most_mutual_information():
    X, Y = problem(200, labels=6)
    for label, related in enumerate(LELCMap(n_related=2, random_state=0).fit(X, Y).related_):
        information = [mutual_info_score(Y[:, label], other) for other in Y.T]
        assert_array_equal(related, np.argsort(information)[::-1][:3])


@storage
def test_mddm_projects_on_the_leading_eigenvectors(convert):
    X, Y = problem(100)
    H = np.eye(100) - 1 / 100
    values, vectors = (part[..., ::-1] for part in np.linalg.eigh(X.T @ H @ Y @ Y.T @ H @ X))
    count = 1 + (np.cumsum(values) < 0.9 * values.sum()).sum()
    projected = MDDMMap(dependence=0.9).fit(convert(X), Y).transform(convert(X), 0)
    assert_allclose(abs(projected), abs(X @ vectors[:, :count]), atol=1e-9)


@storage
def test_insdif_subtracts_the_positive_mean(convert):
    X, Y = problem()
    assert_allclose(INSDIFMap().fit(convert(X), Y).transform(convert(X), 1), X - X[Y[:, 1] == 1].mean(axis=0))


@storage
def test_meta_level_features(convert):
    (X, Y), new = problem(300), problem(20, seed=1)[0]
    positives, feature_map = X[Y[:, 0] == 1], MLFMap(n_neighbours=3).fit(convert(X), Y)
    nearest = [np.sort(cdist(new, positives, metric))[:, :3] for metric in ("euclidean", "cityblock", "cosine")]
    to_mean = [cdist(new, [positives.mean(axis=0)], metric) for metric in ("euclidean", "cosine")]
    assert_allclose(feature_map.transform(convert(new), 0), np.hstack(nearest + to_mean), atol=1e-9)
    own = feature_map.views(convert(X), training=True)(0)[Y[:, 0] == 1, :3]
    assert_allclose(own, np.sort(cdist(positives, positives))[:, 1:4])


@storage
def test_a_training_row_does_not_count_its_copies_as_neighbours(convert):
    X, Y = problem(100)
    once = MLFMap(n_neighbours=1).fit(convert(X), Y).views(convert(X), training=True)(0)
    doubled = convert(np.vstack([X, X]))
    twice = MLFMap(n_neighbours=1).fit(doubled, np.vstack([Y, Y])).views(doubled, training=True)(0)
    assert_allclose(twice[:100], once, atol=1e-9)


@storage
@pytest.mark.parametrize("feature_map", [LIFTMap(random_state=0), INSDIFMap(), MLFMap(), MDDMMap()], ids=repr)
def test_a_row_whose_label_is_unknown_teaches_that_label_nothing(feature_map, convert):
    X, Y = problem(200, labels=1)
    hidden = np.where(np.arange(200)[:, None] < 150, Y, np.nan)
    with_unknown = feature_map.fit(convert(X), hidden).transform(convert(X), 0)
    without = feature_map.fit(convert(X[:150]), Y[:150]).transform(convert(X), 0)
    assert_allclose(with_unknown, without, atol=1e-5)


@pytest.mark.parametrize("feature_map", [EnsembleMap(join_labels=True), LELCMap(n_related=0)], ids=repr)
def test_the_ensemble_takes_no_centre_from_rows_whose_label_is_unknown(feature_map):
    X, Y = problem(300)
    Y = Y.astype(float)
    Y[:100, 0] = np.nan
    Y[:, 3] = np.nan
    X[:100] += 1000
    feature_map.set_params(random_state=0).fit(X, Y)
    assert abs(centres_of(feature_map, 0)).max() < 10
    assert feature_map.width(3) == 0


@pytest.mark.parametrize("make", [LIFTMap, EnsembleMap, LELCMap, MDDMMap, INSDIFMap, MLFMap])
def test_a_map_knows_its_widths_before_and_after_fitting(make):
    X, Y = problem(120)
    fitted = make().fit(X, Y)
    widths = [fitted.transform(X, label).shape[1] for label in range(4)]
    assert [fitted.width(label) for label in range(4)] == widths
    assert (make().widths(X, Y) >= widths).all()


@pytest.mark.parametrize(
    ("kind", "field", "alter"),
    [
        ("mlf-map", "n_neighbours", lambda _: 0),
        ("mlf-map", "n_neighbours", lambda _: 10**9),
        ("mlf-map", "labels_", lambda labels: labels[1:]),
        ("mlf-map", "rows_", lambda rows: rows[:, 1:]),
        ("lift-map", "origin_", lambda origin: origin[1:]),
        ("lift-map", "centres_", lambda centres: centres[1:]),
        ("lift-map", "centres_", lambda centres: [replace(own, columns=own.columns[1:]) for own in centres]),
        ("lelc-map", "related_", lambda related: related + 1),
        ("lelc-map", "related_", lambda related: 0 * related),
        ("mddm-map", "projection_", lambda projection: projection[1:]),
        ("insdif-map", "means_", lambda means: means[1:]),
    ],
)
def test_state_that_no_fit_can_have_made_is_refused(kind, field, alter):
    fitted = KINDS[kind].cls().fit(*problem())
    state = {name: getattr(fitted, name) for name in KINDS[kind].fields}
    KINDS[kind].build(state).check(features=6, labels=4)
    with pytest.raises(InvalidState):
        KINDS[kind].build(state | {field: alter(state[field])}).check(features=6, labels=4)


def test_scikit_learn_can_clone_a_map_and_set_its_parameters():
    original = LabelSpecific(feature_map=LIFTMap(max_centres=4).fit(*problem()))
    copy = clone(original).set_params(feature_map__ratio=0.3)
    assert repr(copy.feature_map) == "LIFTMap(max_centres=4, ratio=0.3)"
    assert original.feature_map.ratio == 0.1 and not hasattr(copy.feature_map, "centres_")
    with pytest.raises(LflcError, match="did you mean 'ratio'"):
        LIFTMap().set_params(ration=0.2)


@storage
def test_nearest_neighbours(convert):
    X, new = problem(700)[0], problem(300, seed=1)[0]
    found = nearest_neighbours(convert(X), convert(new), 7, 2), nearest_neighbours(convert(X), None, 7, 2)
    assert_array_equal(np.sort(found[0]), np.sort(cdist(new, X).argsort()[:, :7]))
    assert_array_equal(np.sort(found[1]), np.sort(cdist(X, X).argsort()[:, 1:8]))


@pytest.mark.parametrize("seed", range(10))
def test_trees_are_maximum_spanning_and_rooted_lowest(seed):
    Y = problem(300, labels=3 + 2 * seed, seed=seed)[1]
    q, weights = Y.shape[1], label_correlations(cooccurrence(Y), len(Y))
    assert_allclose(weights, np.corrcoef(Y.T), atol=1e-9)
    best = minimum_spanning_tree(np.triu(2 - weights, 1))
    heights, trees = shortest_path(best, directed=False, unweighted=True).max(axis=1), correlation_trees(weights, 3)
    for parents in trees:
        edges = {frozenset(edge) for edge in enumerate(parents) if edge[1] >= 0}
        assert edges == {frozenset(pair) for pair in combinations(range(q), 2) if best[pair]}
    assert_array_equal(heights[trees.argmin(axis=1)], np.sort(heights)[:3])
