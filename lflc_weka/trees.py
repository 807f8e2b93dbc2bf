"""The label correlation trees of LFLC (section 2.2.2 of its paper)."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import shortest_path

from lflc_weka.numerics.matrices import Array


def cooccurrence(Y: Array) -> sparse.csr_matrix:
    """How many rows have both of two labels.

    Examples
    --------
    >>> cooccurrence(np.array([[1, 1], [1, 0]])).toarray().tolist()
    [[2, 1], [1, 1]]
    """
    marks = sparse.csr_matrix(Y).astype(np.int32)
    return (marks.T @ marks).tocsr()


def label_correlations(both: sparse.csr_matrix, rows: int) -> Array:
    """Pearson's coefficient for each pair of labels (equation 8); 0 where either is constant.

    Parameters
    ----------
    both : CSR matrix
        The labels' ``cooccurrence``.
    rows : int
        The number of rows that were counted.

    Examples
    --------
    >>> label_correlations(cooccurrence(np.array([[1, 0], [0, 1]])), rows=2).tolist()
    [[1.0, -1.0], [-1.0, 1.0]]
    """
    counts = both.diagonal().astype(float)
    # Whole numbers up to the division, so that equal correlations tie.
    covariance = float(rows) * both.toarray() - np.outer(counts, counts)
    scale = np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))
    return np.divide(covariance, scale, out=np.zeros_like(scale), where=scale > 0).round(12)


def correlation_trees(weights: Array, count: int) -> Array:
    """A maximum spanning tree, rooted at the ``count`` labels that give it the least height.

    Parameters
    ----------
    weights : array of shape (labels, labels)
        The edges' weights.
    count : int
        The number of rootings. There are at most as many as labels.

    Returns
    -------
    array of shape (rootings, labels)
        Every label's parent, with -1 for the root.

    Examples
    --------
    >>> correlation_trees(np.array([[1, 0.8, 0.1], [0.8, 1, 0.5], [0.1, 0.5, 1]]), count=2).tolist()
    [[1, -1, 1], [-1, 0, 1]]
    """
    tree = _spanning_tree(weights, int(weights.sum(axis=1).argmax()))
    heights = _heights(tree)
    # Where weights tie, growing the tree from its centre hangs labels nearer to it.
    while True:
        regrown = _spanning_tree(weights, int(heights.argmin()))
        regrown_heights = _heights(regrown)
        if regrown_heights.min() >= heights.min():
            break
        tree = regrown
        heights = regrown_heights
    roots = np.argsort(heights, kind="stable")[:count]
    _, parents = shortest_path(tree, directed=False, unweighted=True, indices=roots, return_predecessors=True)
    return np.maximum(parents, -1).astype(int)


def _spanning_tree(weights: Array, root: int) -> sparse.csr_matrix:
    """Prim's algorithm. Of edges with equal weight it takes the one that ends nearest the root."""
    q = len(weights)
    outside = np.arange(q) != root
    # For each label outside the tree: its heaviest edge into it, where that ends, and the depth that it would give.
    heaviest = np.where(outside, weights[root], -np.inf)
    parent = np.full(q, root)
    depth = np.ones(q, int)
    for _ in range(q - 1):
        label = np.where(heaviest == heaviest.max(), depth, q).argmin()
        outside[label] = False
        heaviest[label] = -np.inf
        edges = weights[label]
        is_shallower = (edges == heaviest) & (depth[label] + 1 < depth)
        is_better = outside & ((edges > heaviest) | is_shallower)
        heaviest[is_better] = edges[is_better]
        parent[is_better] = label
        depth[is_better] = depth[label] + 1
    children = np.flatnonzero(np.arange(q) != root)
    return sparse.csr_matrix((np.ones(q - 1), (children, parent[children])), shape=(q, q))


def _heights(tree: sparse.csr_matrix) -> Array:
    """The tree's height from each root, which is the distance to the farther end of its longest path."""
    one_end = _distances(tree, 0).argmax()
    from_one_end = _distances(tree, one_end)
    from_other_end = _distances(tree, from_one_end.argmax())
    return np.maximum(from_one_end, from_other_end)


def _distances(tree: sparse.csr_matrix, label: int | np.integer) -> Array:
    return shortest_path(tree, directed=False, unweighted=True, indices=int(label))
