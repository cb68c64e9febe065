"""One side of the count matrix, documents or terms, and its update on a pool of threads."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sortyard_models.lanes import padded, padded_zeros
from sortyard_models.topics.lda import kernels

_MOST_SHARDS = 256
# A smaller shard takes less time than waking a thread for it.
_PAIRS_PER_SHARD = 8_192
# Finishing a row costs about as much as this many pairs.
_ROW_COST = 4


class Workers(ThreadPoolExecutor):
    """A pool that, together with the calling thread, makes up `threads` threads."""

    def __init__(self, threads: int) -> None:
        self.threads = max(threads, 1)
        super().__init__(self.threads)


@dataclass(frozen=True)
class Sums:
    """What an update found, over all rows."""

    tokens: NDArray[np.float64]  # (k,)

    moved_share: float  # of all tokens, those that changed topic in their row's last pass


class Rows:
    """The rows of a checked CSR matrix, with each row's tokens and weights per topic."""

    def __init__(self, counts: sparse.csr_array, k: int, workers: Workers) -> None:
        self.k = k
        self.pairs = pair_arrays(counts)
        self.weights = padded_zeros(counts.shape[0], k)
        self.topics = padded_zeros(counts.shape[0], k)
        self._workers = workers
        # Shards depend on the data alone, so their sums round alike for any number of threads.
        work = self.pairs[0] + _ROW_COST * np.arange(counts.shape[0] + 1)
        shards = int(np.clip(work[-1] // _PAIRS_PER_SHARD, 1, _MOST_SHARDS))
        self._shard_starts = np.searchsorted(work, np.linspace(0, work[-1], shards + 1))
        self._sums = padded_zeros(shards * 2, k)
        threads = min(workers.threads, shards)
        self._jobs = [
            (np.arange(thread, shards, threads), padded_zeros(4, max(k, kernels.TILE)))
            for thread in range(threads)
        ]

    def update(
        self,
        column_weights: NDArray[np.float32],
        prior: NDArray[np.float32],
        *,
        scale: NDArray[Any] | None = None,
        leave_out_pair: bool = False,
        momentum: float = 0.0,
        max_passes: int = 1,
        tolerance: float = 0.0,
    ) -> Sums:
        """Run `kernels.update_rows` on every row. The weights and the prior come padded."""
        padded_scale = padded((np.ones(self.k) if scale is None else scale)[np.newaxis])
        self._sums.fill(0)

        def run(shards: NDArray[np.int64], scratch: NDArray[np.float32]) -> None:
            kernels.update_rows(
                shards,
                self._shard_starts,
                *self.pairs,
                column_weights,
                self.weights,
                self.topics,
                prior,
                padded_scale,
                leave_out_pair,
                momentum,
                max_passes,
                tolerance,
                self._sums,
                scratch,
            )

        others = [self._workers.submit(run, *job) for job in self._jobs[1:]]
        run(*self._jobs[0])
        for other in others:
            other.result()
        sums = self._sums.reshape(-1, 2, self._sums.shape[1]).sum(axis=0, dtype=np.float64)
        tokens = sums[kernels.TOKENS, : self.k]
        # A token that moves is counted where it leaves and where it arrives.
        moved = sums[kernels.MOVED_TOKENS].sum() / 2
        return Sums(tokens, moved / max(tokens.sum(), 1.0))


def pair_arrays(
    counts: sparse.csr_array,
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float32]]:
    """Row starts, columns and counts, in the one set of types for which kernels are compiled."""
    # numba would compile again for a read-only array, such as one that Arrow lends.
    return (
        np.require(counts.indptr, np.int64, ["C", "W"]),
        np.require(counts.indices, np.int32, ["C", "W"]),
        np.require(counts.data, np.float32, ["C", "W"]),
    )
