"""Arrays as one blob in NumPy's npz format, without pickle, so that loading runs no code."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def pack(arrays: Sequence[NDArray[Any]]) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, *arrays)
    return buffer.getvalue()


def unpack(blob: bytes) -> list[NDArray[Any]]:
    with np.load(io.BytesIO(blob), allow_pickle=False) as archive:
        return [archive[name] for name in archive.files]
