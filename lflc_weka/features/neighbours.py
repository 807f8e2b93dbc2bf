"""Nearest neighbours by brute force, a block of rows at a time."""

import numpy as np

from lflc_weka.features.centres import Batch, origin_of
from lflc_weka.numerics.compiled import in_place, subroutine
from lflc_weka.numerics.matrices import Array, Matrix, squared_norms, to_dense
from lflc_weka.numerics.threads import blocks, thread_map

BLOCK_CELLS = 2**19


def nearest_neighbours(train: Matrix, queries: Matrix | None, k: int, n_jobs: int | None) -> Array:
    """The indices of the k training rows nearest each query, in no order.

    Parameters
    ----------
    train : array or CSR matrix
        The rows to search.
    queries : array, CSR matrix or None
        With None, each training row asks for its k others.
    k : int
        At most the rows that can be found.
    n_jobs : int or None
        The threads.

    Examples
    --------
    >>> nearest_neighbours(np.array([[0.0], [1], [5]]), queries=None, k=1, n_jobs=1).tolist()
    [[1], [0], [1]]
    """
    origin = origin_of(train)
    batch = Batch(train, origin)
    rows = train if queries is None else queries
    if k < 1:
        return np.empty((rows.shape[0], 0), np.int64)

    def search(block: slice) -> Array:
        shifted = to_dense(rows[block]) - origin
        own = np.arange(block.start, block.stop) if queries is None else np.full(len(shifted), -1)
        found = np.zeros((len(shifted), k + 1), np.int64)
        keys = np.zeros(found.shape)
        bounds = np.full(len(shifted), np.inf)
        _select(batch.times(shifted.T), batch.norms, squared_norms(shifted), own, found, keys, bounds)
        return found[:, 1:]

    return np.vstack(thread_map(search, query_blocks(train, rows.shape[0]), n_jobs))


def query_blocks(train: Matrix, queries: int) -> list[slice]:
    """Blocks of queries whose distances to all training rows stay in the processor's cache."""
    return blocks(queries, min(max(BLOCK_CELLS // max(train.shape), 32), 256))


@in_place
def _select(
    products: Array, train_norms: Array, query_norms: Array, own: Array, found: Array, keys: Array, bounds: Array
) -> None:
    """Keep a binary max-heap for each query, replacing its top by any nearer row.

    A heap's rows are in ``found`` and their squared distances in ``keys``, from place 1; place 0 of ``found`` holds
    its size. Text data has many equal distances, and which of them stay depends on how the heap is kept. This order
    of operations keeps the ones that Weka's search keeps.
    """
    k = found.shape[1] - 1
    for row in range(len(train_norms)):
        for query in range(len(query_norms)):
            distance = train_norms[row] + query_norms[query] - 2 * products[row, query]
            if distance >= bounds[query] or row == own[query]:
                continue
            heap = found[query]
            key = keys[query]
            slack = 1e-12 * (train_norms[row] + query_norms[query])
            if heap[0] < k:
                heap[0] += 1
            elif distance > key[1] - slack:
                continue
            else:
                _remove_top(heap, key, slack)
            _insert_last(heap, key, row, distance, slack)
            if heap[0] == k:
                bounds[query] = key[1]


@subroutine
def _remove_top(heap: Array, key: Array, slack: float) -> None:
    """Let the last entry of a full heap sink from the top, which leaves the last place free."""
    last = len(heap) - 1
    place = 1
    while 2 * place < last:
        child = 2 * place
        if child + 1 < last and key[child + 1] >= key[child] - slack:
            child += 1
        if key[child] <= key[last] + slack:
            break
        heap[place] = heap[child]
        key[place] = key[child]
        place = child
    heap[place] = heap[last]
    key[place] = key[last]


@subroutine
def _insert_last(heap: Array, key: Array, row: int, distance: float, slack: float) -> None:
    """Let a new entry rise from the heap's last place."""
    place = heap[0]
    while place > 1 and distance > key[place // 2] + slack:
        heap[place] = heap[place // 2]
        key[place] = key[place // 2]
        place //= 2
    heap[place] = row
    key[place] = distance
