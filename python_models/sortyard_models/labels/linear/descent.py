"""Linear support vector machines for a block of labels, by dual coordinate descent.

Each label minimises `sum(max(0, 1 - sign * score)²) + regularization * |weights|²`, by the method
of Hsieh et al. (2008) that liblinear uses. liblinear walks the documents once for each label. Here
the labels of a block are the contiguous axis, so one walk serves them all in vector instructions.
"""

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

# Whole vector registers; and a block's weights for 30,000 terms take 4 MB, so they stay in cache.
BLOCK_WIDTH = 32
TOLERANCE = 0.01
MAX_SWEEPS = 50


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
    signs = np.pad(2 * labels.astype(np.int8) - 1, ((0, 0), spare), constant_values=-1)
    offsets = np.pad(offsets.astype(np.float32), spare, constant_values=-1)
    duals = np.zeros((row_count, BLOCK_WIDTH), np.float32)
    term_weights = np.zeros((features.shape[1], BLOCK_WIDTH), np.float32)
    dense_weights = np.zeros((dense_features.shape[1], BLOCK_WIDTH), np.float32)
    # One set of types, so that the kernel is compiled once.
    row_starts = features.indptr.astype(np.int64, copy=False)
    terms = features.indices.astype(np.int32, copy=False)
    random = np.random.default_rng(seed)
    for _ in range(MAX_SWEEPS):
        violations, dual_sums = np.zeros((2, BLOCK_WIDTH), np.float32)
        _sweep(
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
            violations,
            dual_sums,
        )
        if (violations <= tolerance * regularization * dual_sums).all():
            break
    return term_weights[:, :label_count], dense_weights[:, :label_count]


@numba.njit(cache=True, nogil=True, error_model="numpy")  # type: ignore[untyped-decorator]
def _sweep(
    order: NDArray[np.int64],  # (n_documents,)
    row_starts: NDArray[np.int64],  # (n_documents + 1,)
    terms: NDArray[np.int32],  # (n_pairs,)
    values: NDArray[np.float32],  # (n_pairs,)
    dense_features: NDArray[np.float32],  # (n_documents, n_dense)
    signs: NDArray[np.int8],  # (n_documents, BLOCK_WIDTH), 1 or -1
    offsets: NDArray[np.float32],  # (BLOCK_WIDTH,)
    regularization: np.float32,
    duals: NDArray[np.float32],  # (n_documents, BLOCK_WIDTH), updated
    term_weights: NDArray[np.float32],  # (n_terms, BLOCK_WIDTH), updated
    dense_weights: NDArray[np.float32],  # (n_dense, BLOCK_WIDTH), updated
    violations: NDArray[np.float32],  # (BLOCK_WIDTH,), gains the squared projected gradients
    dual_sums: NDArray[np.float32],  # (BLOCK_WIDTH,), gains the new duals
) -> None:
    """Minimise exactly over each document's duals in turn.

    Indices are unchecked: the caller guarantees that they are in range.
    """
    # Not BLOCK_WIDTH: given the constant, LLVM unrolls the loops instead of vectorising them.
    width = duals.shape[1]
    scores = np.empty(width, np.float32)
    steps = np.empty(width, np.float32)
    for row in order:
        curvature = regularization
        for label in range(width):
            scores[label] = offsets[label]
        for pair in range(row_starts[row], row_starts[row + 1]):
            term, value = terms[pair], values[pair]
            curvature += value * value
            for label in range(width):
                scores[label] += value * term_weights[term, label]
        for column in range(dense_features.shape[1]):
            value = dense_features[row, column]
            curvature += value * value
            for label in range(width):
                scores[label] += value * dense_weights[column, label]

        for label in range(width):
            sign, dual = np.float32(signs[row, label]), duals[row, label]
            shortfall = np.float32(1) - sign * scores[label] - regularization * dual
            step = max(shortfall / curvature, -dual)
            duals[row, label] = dual + step
            dual_sums[label] += dual + step
            violations[label] += (step * curvature) * (step * curvature)
            steps[label] = sign * step

        for pair in range(row_starts[row], row_starts[row + 1]):
            term, value = terms[pair], values[pair]
            for label in range(width):
                term_weights[term, label] += value * steps[label]
        for column in range(dense_features.shape[1]):
            value = dense_features[row, column]
            for label in range(width):
                dense_weights[column, label] += value * steps[label]
