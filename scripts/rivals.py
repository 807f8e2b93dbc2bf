"""Run the outside rivals of lflc-plus on the splits that `lflc experiment` uses, for `lflc report` to read.

    python scripts/rivals.py DATA... -o rivals.csv [--repeats 10]

They are scikit-learn's own, on the same range-scaled features: logistic regression and a Platt-scaled RBF SVM
for each label at their default settings, and one forest of 300 extra trees for all labels.
"""

import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import click
import numpy as np
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from lflc_weka import load_dataset, measure
from lflc_weka.data.scaling import fit_scaler
from lflc_weka.evaluation.splits import Protocol
from lflc_weka.experiments.results import Result
from lflc_weka.numerics.matrices import Array, Matrix, to_dense
from lflc_weka.numerics.threads import thread_map
from lflc_weka.reports.result_files import write_results

FORESTS, TREES = 10, 30


def per_label(classifier: Any, train: Matrix, Y: Array, test: Matrix) -> Array:
    def probabilities(y: Array) -> Array:
        if y.min() == y.max():
            return np.full(test.shape[0], float(y[0]))
        return clone(classifier).fit(train, y).predict_proba(test)[:, 1]

    return np.column_stack(thread_map(probabilities, Y.T, -1))


def rbf_svm(train: Matrix, Y: Array, test: Matrix) -> Array:
    """The kernel is SVC's default one, computed once for all labels."""
    gamma = 1 / (train.shape[1] * to_dense(train).var())
    classifier = SVC(kernel="precomputed", probability=True, random_state=1)
    return per_label(classifier, rbf_kernel(train, gamma=gamma), Y, rbf_kernel(test, train, gamma=gamma))


def extra_trees(train: Matrix, Y: Array, test: Matrix) -> Array:
    """On 0/1 labels the regressor splits as the classifier does. It is grown in parts, to bound its memory."""
    forests = (ExtraTreesRegressor(TREES, max_features="sqrt", random_state=seed, n_jobs=-1) for seed in range(FORESTS))
    return np.mean([forest.fit(train, Y).predict(test) for forest in forests], axis=0)


RIVALS: dict[str, Callable[[Matrix, Array, Matrix], Array]] = {
    "logistic": partial(per_label, LogisticRegression(max_iter=1000)),
    "rbf-svm": rbf_svm,
    "extra-trees": extra_trees,
}


@click.command(help=__doc__)
@click.argument("paths", nargs=-1, required=True, type=Path)
@click.option("-o", "--output", required=True, type=Path)
@click.option("--repeats", default=10)
def main(paths: tuple[Path, ...], output: Path, repeats: int) -> None:
    warnings.simplefilter("ignore", FutureWarning)
    results = []
    for data in map(load_dataset, paths):
        for run, fold, train, test in Protocol(repeats=repeats).splits(data.Y):
            X = fit_scaler(data.X[train], data.nominal, "range", None).transform(data.X)
            for name, rival in RIVALS.items():
                start = perf_counter()
                scores = rival(X[train], data.Y[train], X[test])
                seconds = perf_counter() - start
                measured = measure(data.Y[test], scores, scores > 0.5).overall
                results.append(Result(data.name, name, "", run, fold, len(train), len(test), measured, seconds, 0.0))
                click.echo(f"{data.name} {name} {run}: {seconds:.0f} s", err=True)
            write_results(output, results)


if __name__ == "__main__":
    main()
