"""Finds the documents that are copies or near copies of one another."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

# A document is known by the hashes of its terms, or of a long one by this many of the lowest.
SKETCH_TERMS = 48
# Near copies share this much of their terms (Jaccard). Texts from a form or a small vocabulary
# can chain into one huge group, which is then taken apart at the next level.
LEVELS = (0.7, 0.85, 1.0)
LARGEST_SHARE, LARGEST_SIZE = 0.05, 10
# MinHash proposes the pairs to compare: 16 bands of 3 find 99.9% of those at 0.7.
BANDS, BAND_HASHES = 16, 3
# So many documents' hashes stay in the processor's cache while each factor is tried.
_CACHED_ROWS = 1000


def copy_groups(sketches: pa.ListArray) -> NDArray[np.intp]:
    """A number for each document, which its copies share. One without terms is alone."""
    from scipy.sparse.csgraph import connected_components

    count, lengths = len(sketches), np.asarray(sketches.value_lengths().fill_null(0))
    hashes, rows = sketches.flatten().to_numpy(), np.flatnonzero(lengths)
    groups, is_open = np.arange(count), np.ones(count, bool)
    if not len(rows):
        return groups
    starts = np.concatenate([[0], np.cumsum(lengths[rows])])
    first, second = _proposed_pairs(hashes, starts)
    columns = np.asarray(pa.array(hashes).dictionary_encode().indices)
    terms = sparse.csr_array((np.ones(len(hashes), np.int8), columns.copy(), starts))
    terms.sort_indices()
    parts = [slice(start, start + 200_000) for start in range(0, len(first) + 1, 200_000)]
    shared = np.concatenate(
        [(terms[first[part]] * terms[second[part]]).sum(axis=1) for part in parts]
    )
    first, second = rows[first], rows[second]
    overlap = shared / (lengths[first] + lengths[second] - shared)

    for number, level in enumerate(LEVELS):
        linked = (overlap >= level) & is_open[first]
        links = sparse.coo_array(
            (np.ones(linked.sum()), (first[linked], second[linked])), (count, count)
        )
        found = connected_components(links, directed=False)[1]
        groups = np.where(is_open, found + number * count, groups)
        is_open &= np.bincount(found)[found] > max(LARGEST_SHARE * count, LARGEST_SIZE)
    return groups


def _proposed_pairs(
    hashes: NDArray[np.uint64], starts: NDArray[np.intp]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Neighbours within a band's bucket, so that there are never more than a few per document."""
    factors = np.random.default_rng(0).integers(0, 2**63, BANDS * BAND_HASHES, np.uint64) * 2 + 1
    lowest = np.empty((len(factors), len(starts) - 1), np.uint16)
    for first_row in range(0, len(starts) - 1, _CACHED_ROWS):
        bounds = starts[first_row : first_row + _CACHED_ROWS + 1]
        block, offsets = hashes[bounds[0] : bounds[-1]], bounds[:-1] - bounds[0]
        for row, factor in zip(lowest[:, first_row:], factors, strict=True):
            row[: len(offsets)] = np.minimum.reduceat(block * factor, offsets) >> 8
    whole, signatures, count = (
        np.add.reduceat(hashes, starts[:-1]),
        lowest.T.copy(),
        len(starts) - 1,
    )
    pairs = []
    for band in np.split(lowest.astype(np.uint64), BANDS):
        bucket = (band[0] << 32) | (band[1] << 16) | band[2]
        order = np.lexsort((whole, bucket))
        first, second = order[:-1], order[1:]
        is_same = bucket[first] == bucket[second]
        first, second = first[is_same], second[is_same]
        is_alike = (signatures[first] == signatures[second]).mean(axis=1) >= 0.45
        pairs.append(first[is_alike] * count + second[is_alike])
    return np.divmod(np.unique(np.concatenate(pairs)), count)
