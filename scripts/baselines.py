"""Plain programs from scikit-learn and stock Weka, as baselines for speed.

    python scripts/baselines.py BASELINE DATA [--repeats 10]

lift-libsvm    KMeans, then LIBSVM's linear SVM with probabilities, which is the LIFT authors' setting
lift-weka      the same features, then Weka's SMO -N 2 -M -V 5
liftace-dense  the clustering ensemble on n x n matrices, then LIBSVM; a textbook LFLC would do this and more

Labels run in parallel on every core, and sparse data stays sparse.
"""

import json
import warnings
from collections.abc import Callable
from itertools import combinations
from math import ceil
from pathlib import Path
from typing import Any

import click
import numpy as np
from joblib import Parallel, delayed
from sklearn.cluster import KMeans
from sklearn.metrics import euclidean_distances, label_ranking_average_precision_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize
from sklearn.svm import SVC
from sklearn.utils.extmath import randomized_svd

from lflc_weka import load_dataset
from lflc_weka.evaluation.splits import Splitter
from lflc_weka.numerics.matrices import Array, Matrix, column_means

Predictor = Callable[[Matrix], Any]


def kmeans_groups(X: Matrix, count: int) -> Array:
    warnings.simplefilter("ignore")
    return KMeans(count, init="random", n_init=1, max_iter=100, random_state=1).fit_predict(X)


def clusters_of(y: Array, group: Callable[[Array, int], Array]) -> Array:
    """Each row's cluster, with the positive and the negative rows grouped apart."""
    count = ceil(min(y.sum(), (~y).sum()) / 10)
    clusters = y.astype(np.int16)
    for side in (y, ~y) if count > 1 else ():
        clusters[side] += 2 * group(np.flatnonzero(side), count)
    return clusters


def lift_clusters(X: Matrix, y: Array) -> Array:
    return clusters_of(y, lambda rows, count: kmeans_groups(X[rows], count))


def consensus_clusters(Y: Array, label: int, clusterings: Array) -> Array:
    weights = np.exp(-20 * np.not_equal(Y, Y[:, [label]]).mean(axis=0), dtype=np.float32)

    def spectral(rows: Array, count: int) -> Array:
        together = np.zeros((len(rows), len(rows)), np.float32)
        for weight, clusters in zip(weights, clusterings[:, rows]):
            together += weight * np.equal.outer(clusters, clusters)
        vectors = randomized_svd(normalize(together, axis=0), count, n_iter=4, random_state=1)[0]
        return kmeans_groups(normalize(vectors), count)

    return clusters_of(Y[:, label], spectral)


def probability_svm(X: Matrix, y: Array) -> Any:
    warnings.simplefilter("ignore")
    return SVC(kernel="linear", probability=True, random_state=1).fit(X, y)


def label_scores(baseline: str, X: Matrix, Y: Array, label: int, test: Matrix, clusterings: Array | None) -> Array:
    y = Y[:, label]
    if y.all() or not y.any():
        return np.full(test.shape[0], float(y[0]))
    clusters = lift_clusters(X, y) if clusterings is None else consensus_clusters(Y, label, clusterings)
    centres = np.array([column_means(X[clusters == cluster]) for cluster in np.unique(clusters)])
    if baseline == "lift-weka":
        from lflc_weka.bridge.classifier import WekaClassifier

        smo = "weka.classifiers.functions.SMO -N 2 -M -V 5"
        model = WekaClassifier(smo, euclidean_distances(X, centres), y.astype(int), ())
    else:
        model = probability_svm(euclidean_distances(X, centres), y)
    return model.predict_proba(euclidean_distances(test, centres))[:, 1]


def on_threads(function: Callable[..., Any], items: Any) -> list[Any]:
    return Parallel(-1, prefer="threads")(map(delayed(function), items))


def plain_br(X: Matrix, Y: Array) -> Predictor:
    models = on_threads(lambda y: probability_svm(X, y), Y.T)
    return lambda new: np.transpose(on_threads(lambda model: model.predict_proba(new)[:, 1], models))


def plain_clr(X: Matrix, Y: Array) -> Predictor:
    """The label numbered q is the virtual one, which wins the rows that lack its rival."""
    q = Y.shape[1]

    def contest(pair: tuple[int, int]) -> Any:
        rows = slice(None) if pair[1] == q else Y[:, pair[0]] != Y[:, pair[1]]
        winners = np.where(Y[rows, pair[0]], *pair)
        return SVC(kernel="linear").fit(X[rows], winners) if len(set(winners)) == 2 else None

    models = list(filter(None, on_threads(contest, combinations(range(q + 1), 2))))
    return lambda new: sum(on_threads(lambda model: np.eye(q + 1)[model.predict(new)], models))


def plain_rakel(X: Matrix, Y: Array) -> Predictor:
    q = Y.shape[1]
    bits = np.array([1, 2, 4])
    subsets = np.random.default_rng(1).permutation(list(combinations(range(q), 3)))[: 2 * q]
    fits = on_threads(lambda subset: (subset, SVC(kernel="linear").fit(X, Y[:, subset] @ bits)), subsets)
    return lambda new: sum(on_threads(lambda fit: (fit[1].predict(new)[:, None] & bits > 0) @ np.eye(q)[fit[0]], fits))


def plain_mlknn(X: Matrix, Y: Array) -> Predictor:
    index = NearestNeighbors(n_neighbors=10, n_jobs=-1).fit(X)
    has = Y[index.kneighbors(return_distance=False)].sum(axis=1) == np.arange(11)[:, None, None]

    def joint(side: Array) -> Array:
        """In proportion to the probability of being on this side with each number of positive neighbours."""
        rows = side.sum(axis=0)
        return ((has & side).sum(axis=1) + 1) / (rows + 11) * (rows + 1)

    posterior = joint(Y == 1) / (joint(Y == 1) + joint(Y == 0))
    return lambda new: np.take_along_axis(posterior, Y[index.kneighbors(new)[1]].sum(axis=1), axis=0)


PLAIN = {"br": plain_br, "clr": plain_clr, "rakel": plain_rakel, "mlknn": plain_mlknn}


@click.command(help=__doc__)
@click.argument("baseline", type=click.Choice(["lift-libsvm", "lift-weka", "liftace-dense"]))
@click.argument("path", type=Path)
@click.option("--repeats", default=10)
def main(baseline: str, path: Path, repeats: int) -> None:
    data = load_dataset(path)
    precisions = []
    with Parallel(-1) as parallel:
        for _, _, train, test in Splitter(repeats=repeats).splits(data.Y):
            test = test[data.Y[test].any(axis=1)]
            X = data.X[train]
            Y = data.Y[train] == 1
            new = data.X[test]
            clusterings = None
            if baseline == "liftace-dense":
                clusterings = np.array(parallel(delayed(lift_clusters)(X, y) for y in Y.T))
            scores = parallel(delayed(label_scores)(baseline, X, Y, k, new, clusterings) for k in range(Y.shape[1]))
            precisions.append(label_ranking_average_precision_score(data.Y[test], np.transpose(scores)))
    click.echo(json.dumps({"average_precision": np.mean(precisions)}))


if __name__ == "__main__":
    main()
