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

NAMES = ("rows-x10", "labels-x10", "many-labels", "dense-wide", "sparse-tall")


def thinned(X: Matrix, share: float, rng: np.random.Generator) -> Matrix:
    """Keep each value of a sparse matrix with this probability."""
    return sparse.csr_matrix((X.data * (rng.random(X.nnz) < share), X.indices, X.indptr), shape=X.shape)


def labels_of(topics: Array, count: int, frequency: float, rng: np.random.Generator) -> Array:
    """Labels that are noisy linear functions of the topics."""
    scores = topics @ rng.normal(size=(topics.shape[1], count))
    scores += 0.5 * scores.std() * rng.normal(size=scores.shape)
    return scores > np.quantile(scores, 1 - frequency, axis=0)


def more_rows(X: Matrix, Y: Array, rng: np.random.Generator) -> tuple[Matrix, Array]:
    copies = sparse.vstack([X] * 10, format="csr")
    own_words = thinned(copies, 2 / 3, rng)
    other_words = thinned(copies[rng.permutation(copies.shape[0])], 1 / 3, rng)
    return own_words.maximum(other_words), np.tile(Y, (10, 1))


def more_labels(Y: Array, rng: np.random.Generator) -> Array:
    copies = np.tile(Y == 1, 10)
    others = rng.permutation(copies, axis=1)
    kept = copies & (rng.random(copies.shape) < 0.7)
    added = others & (rng.random(copies.shape) < 0.1)
    return kept | added


def dense(rows: int, width: int, labels: int, frequency: float, rng: np.random.Generator) -> tuple[Array, Array]:
    topics = rng.normal(size=(rows, 10))
    X = topics @ rng.normal(size=(10, width)) + 3 * rng.normal(size=(rows, width))
    return X.round(3), labels_of(topics, labels, frequency, rng)


def sparse_tall(rng: np.random.Generator, rows: int = 40_000, width: int = 20_000) -> tuple[Matrix, Array]:
    """Each row has twenty words from each of its two themes."""
    themes = rng.integers(50, size=(rows, 2))
    words = (400 * themes.repeat(20, axis=1) + rng.zipf(1.3, (rows, 40))) % width
    X = sparse.csr_matrix((np.ones(words.size), (np.arange(rows).repeat(40), words.ravel())), shape=(rows, width))
    return X, labels_of(np.eye(50)[themes].sum(axis=1), 20, 0.05, rng)


def data_sets(bibtex: Path) -> Iterator[tuple[str, Matrix, Array]]:
    data = load_dataset(bibtex)
    rng = np.random.default_rng(1)
    yield "rows-x10", *more_rows(data.X, data.Y, rng)
    yield "labels-x10", data.X, more_labels(data.Y, rng)
    yield "dense-wide", *dense(2000, 2000, 20, 0.15, rng)
    yield "many-labels", *dense(4000, 100, 1000, 0.02, rng)
    yield "sparse-tall", *sparse_tall(rng)


def write_arff(path: Path, X: Matrix, Y: Array) -> None:
    """A MEKA file with the labels last."""
    features = [Attribute(f"x{i}") for i in range(X.shape[1])]
    labels = [Attribute(f"y{i}", "nominal", ("0", "1")) for i in range(Y.shape[1])]
    table = join_columns([X, Y.astype(float)])
    with open(path, "w", encoding="utf-8") as stream:
        write_arff_matrix(stream, f"{path.stem}: -C -{len(labels)}", features + labels, table)


@click.command(help=__doc__)
@click.argument("bibtex", type=Path)
@click.argument("folder", type=Path)
def main(bibtex: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, X, Y in data_sets(bibtex):
        write_arff(folder / f"{name}.arff", X, Y)


if __name__ == "__main__":
    main()
