"""Read LIBSVM's multi-label text, and the Extreme Classification Repository's, which has a first line of sizes."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from scipy import sparse
lazy from sklearn.datasets import load_svmlight_file

from lflc_weka.data import limits
from lflc_weka.data.choices import Choices
from lflc_weka.data.matrix_readers import Part, matrix_table
from lflc_weka.data.table import Table
from lflc_weka.data.text import Lines, Source
from lflc_weka.errors import excerpt, file_error
from lflc_weka.numerics.matrices import Array, Matrix

_SIZES = re.compile(r"\s*(\d{1,12})\s+(\d{1,12})\s+(\d{1,12})\s*")


class _Sizes(NamedTuple):
    rows: int
    features: int
    labels: int


def libsvm_table(source: Source, choices: Choices) -> Table:
    """Columns are named by their numbers as written, so files agree whether or not they use the index 0."""
    lines = _content(source)
    first = list(islice(lines, 1))
    stated = _SIZES.fullmatch(first[0][1]) if first else None
    sizes = _Sizes(*map(int, stated.groups())) if stated else None
    if sizes:
        limits.Tally(source.path).add(sizes.rows, 0)
        limits.check_columns(source.path, first[0][0], sizes.features + sizes.labels)
    rows = _without_blank_end(lines if sizes else chain(first, lines), sizes.rows if sizes else 0)
    X, Y = _matrices(source, rows, sizes)
    if sizes:
        features = np.arange(sizes.features)
        labels = np.arange(sizes.labels)
    else:
        features = np.arange(X.indices.min(initial=1).clip(max=1), X.indices.max(initial=0) + 1)
        labels = np.unique(Y.indices)
    if choices.like is not None:
        trained = _trained_features(source, features, (feature.name for feature in choices.like.features))
        features = np.union1d(features, trained) if choices.joined else trained
        labels = np.union1d(labels, _numbers_in(choices.like.labels, "label_")) if len(labels) else labels
    part = Part(_columns(X, features), _columns(Y, labels))
    table = matrix_table(source.path, [part], [f"x{n}" for n in features], [f"label_{n}" for n in labels])
    return replace(table, lists_labels=True)


def _content(source: Source) -> Lines:
    for number, line in source.lines():
        text = line.partition("#")[0].rstrip("\r\n")
        source.require_text(number, text)
        if len(text) > limits.MAX_COLUMNS:
            limits.check_columns(source.path, number, max(text.count(":"), text.count(",")))
        # A row with neither labels nor features is written as a space.
        if text.strip() or (text and "#" not in line):
            yield number, text


def _without_blank_end(lines: Lines, stated_rows: int) -> Lines:
    """Spaces after the last row are no row, unless the stated number of rows needs them."""
    waiting = []
    for count, line in enumerate(lines, 1):
        waiting.append(line)
        if line[1].strip() or count <= stated_rows or len(waiting) > limits.BLOCK_ROWS:
            yield from waiting
            waiting = []


def _numbers_in(names: Iterable[str], prefix: str) -> Array:
    matches = (re.fullmatch(rf"{prefix}(\d{{1,9}})", name) for name in names)
    return np.array([int(match[1]) for match in matches if match], dtype=int)


def _trained_features(source: Source, found: Array, names: Iterable[str]) -> Array:
    """A file need not use every index of the training data, and an index that training lacked can say nothing."""
    trained = _numbers_in(names, "x")
    if len(found) and len(trained) and np.array_equal(found, trained + 1):
        raise file_error(source.path, None, "counts its features from 1, and the training data from 0")
    return trained if len(trained) else found


def _columns(matrix: Matrix, wanted: Array) -> Matrix:
    matrix.resize(matrix.shape[0], max(matrix.shape[1], wanted.max(initial=0) + 1))
    return matrix[:, wanted]


def _matrices(source: Source, lines: Lines, sizes: _Sizes | None) -> Part:
    tally = limits.Tally(source.path)
    parts = []
    while block := list(islice(lines, limits.BLOCK_ROWS)):
        for part in _parsed(source, block, sizes):
            tally.add(part.X.shape[0], part.X.nnz + part.Y.nnz, cell_bytes=12)
            parts.append(part)
    if sizes and tally.rows != sizes.rows:
        message = f"has {tally.rows:,} rows, but its first line says {sizes.rows:,}; it may be cut short"
        raise file_error(source.path, None, message)
    if not parts:
        raise file_error(source.path, None, "is empty")
    return Part(*(sparse.vstack(matrices, format="csr") for matrices in zip(*parts)))


def _parsed(source: Source, block: list[tuple[int, str]], sizes: _Sizes | None) -> Iterator[Part]:
    """scikit-learn wants each row's indices in order, and does not say where it failed; halving finds the line."""
    texts = [text for _, text in block]
    try:
        try:
            yield _parse(texts, sizes)
        except ValueError:
            yield _parse([_in_order(text) for text in texts], sizes)
    except (ValueError, OverflowError) as error:
        if len(block) == 1:
            message = f"{excerpt(texts[0])} is not a row such as '1,3 2:0.5 7:1' ({str(error)[:100].rstrip('.')})"
            raise file_error(source.path, block[0][0], message) from None
        middle = len(block) // 2
        yield from _parsed(source, block[:middle], sizes)
        yield from _parsed(source, block[middle:], sizes)


def _in_order(text: str) -> str:
    tokens = re.sub(r",\s+", ",", text).split()
    return " ".join(sorted(tokens, key=lambda token: int(token.partition(":")[0]) if ":" in token else -1))


def _parse(texts: list[str], sizes: _Sizes | None) -> Part:
    content = "\n".join(text if text.strip() else "0:0" for text in texts).encode()
    X, label_lists = load_svmlight_file(io.BytesIO(content), multilabel=True, zero_based=True)
    X.eliminate_zeros()
    labels = np.array([label for row in label_lists for label in set(row)])
    feature_count = sizes.features if sizes else limits.MAX_COLUMNS
    label_count = sizes.labels if sizes else limits.MAX_COLUMNS
    if X.indices.max(initial=-1) >= feature_count:
        raise ValueError(f"a feature's index passes the limit of {feature_count - 1:,}")
    if not ((labels >= 0) & (labels < label_count) & (labels == np.round(labels))).all():
        raise ValueError(f"a label must be a whole number from 0 to the limit of {label_count - 1:,}")
    starts = np.cumsum([0, *(len(set(row)) for row in label_lists)])
    Y = sparse.csr_matrix((np.ones(len(labels)), labels.astype(int), starts), shape=(len(texts), label_count))
    X.resize(len(texts), feature_count)
    return Part(X, Y)
