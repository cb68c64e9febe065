"""Which documents are most alike, exactly, in a sample of them."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from threadpoolctl import threadpool_limits

from sortyard_models.resources import thread_count

Points = Any  # rows of unit length, dense or sparse
Neighbours = NDArray[np.int32]  # (n_queries, count), the nearest first

_BLOCK_ROWS = 256


def nearest(queries: Points, points: Points, count: int) -> Neighbours:
    """By cosine. Of equals, the earlier point comes first."""
    found = np.zeros((queries.shape[0], min(count, points.shape[0])), np.int32)
    columns = points.T.tocsr() if sparse.issparse(points) else points.T

    def search(start: int) -> None:
        block = slice(start, start + _BLOCK_ROWS)
        _highest(dense(queries[block] @ columns), found[block])

    # BLAS may round differently on another number of threads.
    with threadpool_limits(1, user_api="blas"), ThreadPoolExecutor(thread_count()) as pool:
        list(pool.map(search, range(0, len(found), _BLOCK_ROWS)))
    return found


def dense(values: Any) -> NDArray[np.float32]:
    return np.asarray(values.toarray() if sparse.issparse(values) else values, np.float32)


def links(points: Points) -> sparse.csr_array:
    """A symmetric graph in which a point's nth nearest neighbour weighs 1 / n."""
    size = points.shape[0]
    found = nearest(points, points, int(np.clip(size // 12, 6, 30)))
    weights = np.tile(1 / np.arange(1, found.shape[1] + 1, dtype=np.float32), size)
    starts = np.arange(size + 1, dtype=np.int32) * found.shape[1]
    one_way = sparse.csr_array((weights, found.ravel(), starts), (size, size))
    return sparse.csr_array(one_way + one_way.T)


def averaging(graph: sparse.csr_array) -> sparse.csr_array:
    """Takes values to the mean of each point's neighbours'."""
    return sparse.csr_array(graph / graph.sum(axis=1)[:, None], dtype=np.float32)


@numba.njit(cache=True, nogil=True)  # type: ignore[untyped-decorator]
def _highest(
    values: NDArray[np.float32],  # (n_rows, n_columns)
    found: Neighbours,  # (n_rows, count), filled
) -> None:
    """An insertion sort that most values never enter: five times as fast as `argpartition`."""
    last = found.shape[1] - 1
    for row in range(len(values)):
        best = np.full(last + 1, -np.inf, np.float32)
        for column in range(values.shape[1]):
            value = values[row, column]
            if value > best[last]:
                place = last
                while place > 0 and best[place - 1] < value:
                    best[place], found[row, place] = best[place - 1], found[row, place - 1]
                    place -= 1
                best[place], found[row, place] = value, column
