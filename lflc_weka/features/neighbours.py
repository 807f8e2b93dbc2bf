"""Nearest neighbours by brute force, a block of rows at a time."""

import numpy as np

from lflc_weka.features.centres import Batch, origin_of
from lflc_weka.numerics.compiled import compiled
from lflc_weka.numerics.matrices import Array, Matrix, to_dense
from lflc_weka.numerics.threads import blocks, thread_map

BLOCK_CELLS = 2**19


def nearest_neighbours(train: Matrix, queries: Matrix | None, k: int, n_jobs: int | None) -> Array:
    """The k training rows nearest each query, in no order. Without queries, each training row's k others."""
    origin = origin_of(train)
    batch, rows = Batch(train, origin), train if queries is None else queries

    def search(block: slice) -> Array:
        dense = to_dense(rows[block]) - origin
        own = block.start if queries is None else -len(dense) - 1
        return _select(batch.times(dense.T), batch.norms, np.einsum("ij,ij->i", dense, dense), k, own)

    return np.vstack(thread_map(search, query_blocks(train, rows.shape[0]), n_jobs))


def query_blocks(train: Matrix, queries: int) -> list[slice]:
    """Blocks of queries whose distances to all training rows stay in the processor's cache."""
    return blocks(queries, min(max(BLOCK_CELLS // max(train.shape), 32), 256))


@compiled
def _select(products: Array, train_norms: Array, query_norms: Array, k: int, first_own: int) -> Array:
    """Keep a binary max-heap for each query, replacing its top by any nearer row.

    Text data has many equal distances, and which of them stay depends on how the heap is kept. This order of
    operations keeps the ones that Weka's search keeps.
    """
    queries = len(query_norms)
    found, keys, sizes = np.zeros((queries, k + 1), np.int64), np.zeros((queries, k + 1)), np.zeros(queries, np.int64)
    bounds = np.empty(queries)
    bounds[:] = np.inf
    for row in range(len(train_norms)):
        for query in range(queries):
            distance = train_norms[row] + query_norms[query] - 2 * products[row, query]
            if distance >= bounds[query] or row == first_own + query:
                continue
            heap, key, slack = found[query], keys[query], 1e-12 * (train_norms[row] + query_norms[query])
            if sizes[query] < k:
                sizes[query] += 1
            elif distance > key[1] - slack:
                continue
            else:
                place = 1
                while 2 * place < k:
                    child = 2 * place + (2 * place + 1 < k and key[2 * place + 1] >= key[2 * place] - slack)
                    if key[child] <= key[k] + slack:
                        break
                    heap[place], key[place], place = heap[child], key[child], child
                heap[place], key[place] = heap[k], key[k]
            place = sizes[query]
            while place > 1 and distance > key[place // 2] + slack:
                heap[place], key[place], place = heap[place // 2], key[place // 2], place // 2
            heap[place], key[place] = row, distance
            if sizes[query] == k:
                bounds[query] = key[1]
    return found[:, 1:]
