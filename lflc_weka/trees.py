"""The label correlation trees of LFLC (section 2.2.2 of its paper)."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import shortest_path

from lflc_weka.numerics.matrices import Array


def cooccurrence(Y: Array) -> sparse.csr_matrix:
    """How many rows have both of two labels."""
    marks = sparse.csr_matrix(Y).astype(np.int32)
    return (marks.T @ marks).tocsr()


def label_correlations(both: sparse.csr_matrix, rows: int) -> Array:
    """Pearson's coefficient for each pair of labels (equation 8); 0 where either is constant."""
    counts = both.diagonal().astype(float)
    # Whole numbers up to the division, so that equal correlations tie.
    covariance = float(rows) * both.toarray() - np.outer(counts, counts)
    scale = np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))
    return np.divide(covariance, scale, out=np.zeros_like(scale), where=scale > 0).round(12)


def correlation_trees(weights: Array, count: int) -> Array:
    """A maximum spanning tree, rooted at the ``count`` labels that give it the least height.

    Each row of the result gives every label's parent, with -1 for the root. There are at most as many rows as labels.
    """
    graph = _spanning_tree(weights, int(weights.sum(axis=1).argmax()))
    heights = _heights(graph)
    # Where weights tie, growing the tree from its centre hangs labels nearer to it.
    while (lower := _heights(other := _spanning_tree(weights, int(heights.argmin())))).min() < heights.min():
        graph, heights = other, lower
    roots = np.argsort(heights, kind="stable")[:count]
    parents = shortest_path(graph, directed=False, unweighted=True, indices=roots, return_predecessors=True)[1]
    return np.maximum(parents, -1).astype(int)


def _spanning_tree(weights: Array, root: int) -> sparse.csr_matrix:
    """Prim's algorithm. Of edges with equal weight it takes the one that ends nearest the root."""
    q = len(weights)
    parent, depth, best = np.full(q, root), np.ones(q, int), weights[root].copy()
    outside = np.arange(q) != root
    best[root] = -np.inf
    for _ in range(q - 1):
        label = np.where(best == best.max(), depth, q).argmin()
        outside[label], best[label] = False, -np.inf
        row = weights[label]
        better = outside & ((row > best) | ((row == best) & (depth[label] + 1 < depth)))
        parent[better], depth[better], best[better] = label, depth[label] + 1, row[better]
    children = np.flatnonzero(np.arange(q) != root)
    return sparse.csr_matrix((np.ones(q - 1), (children, parent[children])), shape=(q, q))


def _heights(graph: sparse.csr_matrix) -> Array:
    """The tree's height from each root, which is the distance to the farther end of its longest path."""

    def distances(label: int) -> Array:
        return shortest_path(graph, directed=False, unweighted=True, indices=label)

    from_one_end = distances(int(distances(0).argmax()))
    return np.maximum(from_one_end, distances(int(from_one_end.argmax())))
