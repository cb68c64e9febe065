"""The compiled loops. Indices are unchecked: callers guarantee that they are in range."""

from collections.abc import Callable
from typing import cast

import numba
import numpy as np
from numpy.typing import NDArray

from sortyard_models.lanes import LANES, larger, load, spread, store, total

# Rows of a shard's `sums`.
TOKENS, MOVED_TOKENS = range(2)
# Rows of `scratch`.
_FIRST_MOMENT, _SECOND_MOMENT, _FIRST_FACTOR, _SECOND_FACTOR = range(4)
# Pairs handled together: few enough that the weights gathered for them stay in the L1 cache.
TILE = 64


def _kernel[**Arguments](function: Callable[Arguments, None]) -> Callable[Arguments, None]:
    compiled = numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    return cast(Callable[Arguments, None], compiled)


@_kernel
def update_rows(
    shards: NDArray[np.int64],  # the shards to work on
    shard_starts: NDArray[np.int64],  # (n_shards + 1,), first rows
    row_starts: NDArray[np.int64],  # (n_rows + 1,)
    columns: NDArray[np.int32],  # (n_pairs,)
    counts: NDArray[np.float32],  # (n_pairs,)
    column_weights: NDArray[np.float32],  # (n_columns, width)
    row_weights: NDArray[np.float32],  # (n_rows, width), updated
    row_topics: NDArray[np.float32],  # (n_rows, width), expected tokens, updated
    prior: NDArray[np.float32],  # (1, width) or (n_rows, width)
    scale: NDArray[np.float32],  # (1, width), zero in the padding
    leave_out_pair: bool,
    momentum: float,
    max_passes: int,
    tolerance: float,
    sums: NDArray[np.float32],  # (n_shards * 2, width), added to
    scratch: NDArray[np.float32],  # (4, max(width, TILE))
) -> None:
    """Share each row's tokens among the topics, and derive the row's weights from the result.

    Rows are documents and columns terms, or the other way round. A pair's share of topic k is
    proportional to row_weights[k] * column_weights[k]. As in CVB0 (Asuncion et al. 2009), a weight
    is a count without the token's own share, plus the prior. The own share is taken as its mean
    over the row, sum(share ** 2) / sum(share), so that nothing is stored for a pair.
    With `leave_out_pair`, all tokens of the pair are left out together. With `momentum`,
    a weight runs ahead by that share of its count's last change, but never falls by over half.

    A row is repeated until less than `tolerance` of its tokens move, at most `max_passes` times.
    It reads no other row, so its result is the same in any batch and on any thread.
    """
    width = row_weights.shape[1]
    zero = spread(0.0)
    for shard in shards:
        for row in range(shard_starts[shard], shard_starts[shard + 1]):
            prior_row = row if len(prior) > 1 else 0
            end = row_starts[row + 1]
            for passes_left in range(max_passes - 1, -1, -1):
                for topic in range(0, width, LANES):
                    store(scratch, _FIRST_MOMENT, topic, zero)
                    store(scratch, _SECOND_MOMENT, topic, zero)

                for start in range(row_starts[row], end, TILE):
                    size = min(TILE, end - start)
                    for i in range(size):
                        column = columns[np.uint64(start + i)]
                        products = load(row_weights, row, 0) * load(column_weights, column, 0)
                        for topic in range(LANES, width, LANES):
                            products += load(row_weights, row, topic) * load(
                                column_weights, column, topic
                            )
                        inverse = np.float32(1.0) / total(products)
                        factor = counts[np.uint64(start + i)] * inverse
                        scratch[_FIRST_FACTOR, i] = factor
                        scratch[_SECOND_FACTOR, i] = factor if leave_out_pair else inverse
                    for topic in range(0, width, LANES):
                        first = load(scratch, _FIRST_MOMENT, topic)
                        second = load(scratch, _SECOND_MOMENT, topic)
                        for i in range(size):
                            weights = load(column_weights, columns[np.uint64(start + i)], topic)
                            share = weights * spread(scratch[_FIRST_FACTOR, i])
                            first += share
                            second += share * (weights * spread(scratch[_SECOND_FACTOR, i]))
                        store(scratch, _FIRST_MOMENT, topic, first)
                        store(scratch, _SECOND_MOMENT, topic, second)

                length = moved = zero
                for topic in range(0, width, LANES):
                    weights = load(row_weights, row, topic)
                    first = load(scratch, _FIRST_MOMENT, topic)
                    tokens = weights * first
                    own = weights * (
                        load(scratch, _SECOND_MOMENT, topic) / larger(first, spread(1e-30))
                    )
                    change = tokens - load(row_topics, row, topic)
                    growth = spread(momentum) * change / (tokens + spread(0.1))
                    others = larger(tokens - own, zero) * larger(spread(1.0) + growth, spread(0.5))
                    others += load(prior, prior_row, topic)
                    moved += larger(change, zero - change)
                    length += tokens
                    store(row_topics, row, topic, tokens)
                    store(row_weights, row, topic, others * load(scale, 0, topic))
                if passes_left == 0 or total(moved) <= tolerance * total(length):
                    break

            for topic in range(0, width, LANES):
                at = 2 * shard + TOKENS
                store(sums, at, topic, load(sums, at, topic) + load(row_topics, row, topic))
            at = 2 * shard + MOVED_TOKENS
            store(sums, at, 0, load(sums, at, 0) + moved)


@_kernel
def sum_log_products(
    row_starts: NDArray[np.int64],  # (n_rows + 1,)
    columns: NDArray[np.int32],  # (n_pairs,)
    counts: NDArray[np.float32],  # (n_pairs,)
    row_weights: NDArray[np.float32],  # (n_rows, width)
    column_weights: NDArray[np.float32],  # (n_columns, width)
    result: NDArray[np.float64],  # (n_rows,), added to
) -> None:
    """For each row, sum count * ln(row weights . column weights) over its pairs."""
    for row in range(len(result)):
        for pair in range(row_starts[row], row_starts[row + 1]):
            products = spread(0.0)
            for topic in range(0, row_weights.shape[1], LANES):
                products += load(row_weights, row, topic) * load(
                    column_weights, columns[pair], topic
                )
            result[row] += counts[pair] * np.log(max(np.float64(total(products)), 1e-38))
