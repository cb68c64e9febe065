"""Linear support vector machines for a block of labels, by dual coordinate descent.

Each label minimises `sum(max(0, 1 - sign * score)²) + regularization * |weights|²`, by the method
of Hsieh et al. (2008) that liblinear uses. liblinear walks the documents once for each label. Here
the labels of a block are the contiguous axis, so one walk serves them all in vector instructions.
"""

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sortyard_models.lanes import LANES, larger, load, padded_zeros, prefetch, spread, store

# Two vectors; a block's weights for 30,000 terms then take 4 MB, and stay in cache.
BLOCK_WIDTH = 2 * LANES
TOLERANCE = 0.01
MAX_PASSES = 50


def solve_block(
    features: csr_array,  # (n_documents, n_terms)
    dense_features: NDArray[np.float32],  # (n_documents, n_dense)
    labels: NDArray[np.bool_],  # (n_documents, n_labels), at most BLOCK_WIDTH labels
    offsets: NDArray[np.float32],  # (n_labels,), a fixed part of every score
    *,
    regularization: float,
    seed: int,
    tolerance: float = TOLERANCE,
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The weights of the terms (n_terms, n_labels) and of the dense features (n_dense, n_labels).

    Stops when each label's duality gap is below about `tolerance` of its objective.
    """
    row_count, label_count = labels.shape
    # A spare column is a label that no document has, and its offset already meets the margin.
    spare = (0, BLOCK_WIDTH - label_count)
    signs = np.pad(2 * labels.astype(np.float32) - 1, ((0, 0), spare), constant_values=-1)
    offsets = np.pad(offsets.astype(np.float32), spare, constant_values=-1)[None]
    duals, term_weights, dense_weights = (
        padded_zeros(count, BLOCK_WIDTH)
        for count in (row_count, features.shape[1], dense_features.shape[1])
    )
    # One set of types, so that the kernel is compiled once.
    row_starts = features.indptr.astype(np.int64, copy=False)
    terms = features.indices.astype(np.int32, copy=False)
    random = np.random.default_rng(seed)
    for _ in range(MAX_PASSES):
        violations, dual_sums = sums = np.zeros((2, BLOCK_WIDTH), np.float32)
        _descend(
            random.permutation(row_count),
            row_starts,
            terms,
            features.data,
            dense_features,
            signs,
            offsets,
            np.float32(regularization),
            duals,
            term_weights,
            dense_weights,
            sums,
        )
        if (violations <= tolerance * regularization * dual_sums).all():
            break
    return term_weights[:, :label_count], dense_weights[:, :label_count]


@numba.njit(cache=True, nogil=True, error_model="numpy")  # type: ignore[untyped-decorator]
def _descend(
    order: NDArray[np.int64],  # (n_documents,)
    row_starts: NDArray[np.int64],  # (n_documents + 1,)
    terms: NDArray[np.int32],  # (n_pairs,)
    values: NDArray[np.float32],  # (n_pairs,)
    dense_features: NDArray[np.float32],  # (n_documents, n_dense)
    signs: NDArray[np.float32],  # (n_documents, BLOCK_WIDTH), 1 or -1
    offsets: NDArray[np.float32],  # (1, BLOCK_WIDTH)
    regularization: np.float32,
    duals: NDArray[np.float32],  # (n_documents, BLOCK_WIDTH), updated
    term_weights: NDArray[np.float32],  # (n_terms, BLOCK_WIDTH), updated
    dense_weights: NDArray[np.float32],  # (n_dense, BLOCK_WIDTH), updated
    sums: NDArray[np.float32],  # (2, BLOCK_WIDTH), gains the squared gradients, and the duals
) -> None:
    """Minimise exactly over each document's duals in turn.

    Indices are unchecked: the caller guarantees that they are in range.
    """
    zero, one = spread(0.0), spread(1.0)
    last, dense_count = len(order) - 1, dense_features.shape[1]
    for turn, row in enumerate(order):
        # Rows come in a random order, so without this most of the time is a wait for memory.
        prefetch(row_starts, order[min(turn + 3, last)])
        coming = order[min(turn + 2, last)]
        for at in range(row_starts[coming], row_starts[coming + 1] + LANES, LANES):
            prefetch(terms, at)
            prefetch(values, at)
        for at in range(0, dense_count + LANES, LANES):
            prefetch(dense_features, coming * dense_count + at)
        for at in 0, LANES:
            prefetch(signs, coming * BLOCK_WIDTH + at)
            prefetch(duals, coming * BLOCK_WIDTH + at)

        pairs = range(np.uint64(row_starts[row]), np.uint64(row_starts[row + 1]))
        curvature, low, high = regularization, load(offsets, 0, 0), load(offsets, 0, LANES)
        for pair in pairs:
            term, value = terms[pair], values[pair]
            curvature += value * value
            low += spread(value) * load(term_weights, term, 0)
            high += spread(value) * load(term_weights, term, LANES)
        # Sums of their own, which the processor works on while it waits for the terms' weights.
        dense_square, dense_low, dense_high = np.float32(0), zero, zero
        for column in range(dense_count):
            value = dense_features[row, column]
            dense_square += value * value
            dense_low += spread(value) * load(dense_weights, column, 0)
            dense_high += spread(value) * load(dense_weights, column, LANES)

        bend = spread(curvature + dense_square)
        for at in 0, LANES:
            sign, dual = load(signs, row, at), load(duals, row, at)
            score = high + dense_high if at else low + dense_low
            step = larger((one - sign * score - spread(regularization) * dual) / bend, zero - dual)
            store(duals, row, at, dual + step)
            store(sums, 0, at, load(sums, 0, at) + (step * bend) * (step * bend))
            store(sums, 1, at, load(sums, 1, at) + dual + step)
            low, high = (low, sign * step) if at else (sign * step, high)

        for pair in pairs:
            term, value = terms[pair], values[pair]
            store(term_weights, term, 0, load(term_weights, term, 0) + spread(value) * low)
            store(term_weights, term, LANES, load(term_weights, term, LANES) + spread(value) * high)
        coming = order[min(turn + 1, last)]
        for pair in range(np.uint64(row_starts[coming]), np.uint64(row_starts[coming + 1])):
            prefetch(term_weights, terms[pair] * BLOCK_WIDTH)
            prefetch(term_weights, terms[pair] * BLOCK_WIDTH + LANES)
        for column in range(dense_count):
            factor = spread(dense_features[row, column])
            store(dense_weights, column, 0, load(dense_weights, column, 0) + factor * low)
            store(dense_weights, column, LANES, load(dense_weights, column, LANES) + factor * high)
