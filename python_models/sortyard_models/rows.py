"""The keys of a model's input, in key order, each with a hash of its content."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sortyard_models.stored import StoredFit

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Rows:
    """Position i of every matrix that a fit builds belongs to `keys[i]`."""

    keys: pa.Array
    key_texts: pa.Array  # as a fit stores them, whatever their type and the time zone
    hashes: NDArray[np.uint64]
    as_in_format_1: Callable[[], Rows] | None = None

    def __len__(self) -> int:
        return len(self.keys)

    def as_known_to(self, fit: StoredFit) -> Rows:
        if self.as_in_format_1 and not fit.has("hashes_key_text"):
            return self.as_in_format_1()
        return self

    def fingerprint(self) -> str:
        """A digest of the whole input. A row's hash covers its key."""
        return hashlib.sha256(self.hashes.tobytes()).hexdigest()[:16]


def positions(values: pa.Array | pa.ChunkedArray, among: pa.Array) -> NDArray[np.int32]:
    """Where each value stands in `among`, or -1."""
    found = pc.index_in(values, value_set=among.cast(values.type))
    return np.asarray(found.fill_null(-1).to_numpy(), dtype=np.int32)


def evenly_spaced(mask: Mask, most: int) -> Mask:
    """At most `most` of the marked rows, spread over the key order."""
    marked = np.flatnonzero(mask)
    if len(marked) <= most:
        return mask
    kept = np.zeros_like(mask)
    kept[marked[np.linspace(0, len(marked) - 1, most).astype(np.int64)]] = True
    return kept
