"""The feature maps and the trees, against slow and obvious versions."""

from itertools import combinations

import numpy as np
import pytest
from helpers import problem
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree, shortest_path
from scipy.spatial.distance import cdist
from sklearn.metrics import mutual_info_score

from lflc_weka.features import EnsembleMap, INSDIFMap, LELCMap, LIFTMap, MDDMMap, MLFMap
from lflc_weka.features.ensemble import Ensemble
from lflc_weka.features.kmeans import Points
from lflc_weka.features.labels import Sides
from lflc_weka.features.neighbours import nearest_neighbours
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
