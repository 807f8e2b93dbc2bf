"""Write the generated data sets of the benchmark.

    python scripts/make_large.py BIBTEX.arff FOLDER

rows-x10    bibtex ten times over; each copy of a row loses a third of its words and gains a few of another row's
labels-x10  bibtex's rows with ten variants of each label, which keep 70% of its rows and add 10% from another label
dense-wide  2,000 rows, 2,000 features, 20 labels
sparse-tall 40,000 rows, 20,000 features with 40 in a row, 20 labels
many-labels 4,000 rows, 100 features, 1,000 labels
"""

from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
from scipy import sparse

from lflc_weka import load_dataset
from lflc_weka.data.table import Attribute
from lflc_weka.data.writers import write_arff_matrix
from lflc_weka.numerics.matrices import Array, Matrix, join_columns

RNG = np.random.default_rng(1)


def thinned(X: Matrix, share: float) -> Matrix:
    return sparse.csr_matrix((X.data * (RNG.random(X.nnz) < share), X.indices, X.indptr), shape=X.shape)


def labels_of(topics: Array, count: int, frequency: float) -> Array:
    scores = topics @ RNG.normal(size=(topics.shape[1], count))
    scores += 0.5 * scores.std() * RNG.normal(size=scores.shape)
    return scores > np.quantile(scores, 1 - frequency, axis=0)


def data_sets(bibtex: Path) -> Iterator[tuple[str, Matrix, Array]]:
    data = load_dataset(bibtex)
    X, Y = sparse.vstack([data.X] * 10, format="csr"), np.tile(data.Y == 1, 10)
    yield (
        "rows-x10",
        thinned(X, 2 / 3).maximum(thinned(X[RNG.permutation(X.shape[0])], 1 / 3)),
        np.tile(data.Y, (10, 1)),
    )
    others = RNG.permutation(Y, axis=1)
    yield "labels-x10", data.X, Y & (RNG.random(Y.shape) < 0.7) | others & (RNG.random(Y.shape) < 0.1)
    for name, rows, width, labels, frequency in (
        ("dense-wide", 2000, 2000, 20, 0.15),
        ("many-labels", 4000, 100, 1000, 0.02),
    ):
        topics = RNG.normal(size=(rows, 10))
        X = topics @ RNG.normal(size=(10, width)) + 3 * RNG.normal(size=(rows, width))
        yield name, X.round(3), labels_of(topics, labels, frequency)
    themes = RNG.integers(50, size=(40_000, 2))
    words = (400 * themes.repeat(20, axis=1) + RNG.zipf(1.3, (40_000, 40))) % 20_000
    X = sparse.csr_matrix((np.ones(words.size), (np.arange(40_000).repeat(40), words.ravel())), shape=(40_000, 20_000))
    yield "sparse-tall", X, labels_of(np.eye(50)[themes].sum(axis=1), 20, 0.05)


@click.command(help=__doc__)
@click.argument("bibtex", type=Path)
@click.argument("folder", type=Path)
def main(bibtex: Path, folder: Path) -> None:
    for name, X, Y in data_sets(bibtex):
        attributes = [Attribute(f"x{i}") for i in range(X.shape[1])]
        attributes += [Attribute(f"y{i}", "nominal", ("0", "1")) for i in range(Y.shape[1])]
        with open(folder / f"{name}.arff", "w", encoding="utf-8") as stream:
            write_arff_matrix(stream, f"{name}: -C -{Y.shape[1]}", attributes, join_columns([X, Y.astype(float)]))


if __name__ == "__main__":
    main()
