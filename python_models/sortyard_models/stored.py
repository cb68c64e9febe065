"""A fit as one row of typed columns: what is kept for good, and how the row is read and written."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

TEXTS = pa.list_(pa.string())
INTEGERS = pa.list_(pa.int32())
NUMBERS = pa.list_(pa.float64())


def records(**fields: pa.DataType) -> pa.DataType:
    """The type of a small table inside a fit."""
    return pa.list_(pa.struct(list(fields.items())))


# These columns are kept for every fit. All others are emptied when two later fits exist.
HISTORY = pa.schema(
    {
        "fit_id": pa.int32(),
        "fitted_at": pa.timestamp("us"),
        "reason": pa.string(),
        "settings": pa.string(),
        "fingerprint": pa.string(),
        "row_count": pa.int64(),
        "duration_seconds": pa.float64(),
        "scores": records(split=pa.string(), metric=pa.string(), value=pa.float64()),
        "is_accepted": pa.bool_(),
        "lineage": records(id=pa.int32(), event=pa.string(), similarity=pa.float64()),
        "last_id": pa.int32(),
    }
)

TRAINING = pa.schema(
    {
        "training_keys": TEXTS,  # A key becomes null once its row is deleted.
        "hashes_key_text": pa.bool_(),  # Null in format 1, which hashed a key in its own type.
        "training_hashes": pa.list_(pa.uint64()),
        "training_unseen_share": pa.float64(),
        "training_loss": pa.float64(),
        "training_shares": NUMBERS,
        "wording": pa.string(),
        "births": records(id=pa.int32(), token=pa.string()),  # of every id so far
    }
)


@dataclass(frozen=True)
class StoredFit:
    row: pa.Table

    @staticmethod
    def build(values: Mapping[str, Any], schema: pa.Schema) -> StoredFit:
        """A column that `values` lacks is null."""
        cells = [_cell(values.get(field.name), field.type) for field in schema]
        return StoredFit(pa.table(cells, schema=schema))

    def value(self, column: str) -> Any:
        """None for a column that was added after this fit was stored."""
        return self.row[column][0].as_py() if self.has(column) else None

    def has(self, column: str) -> bool:
        return column in self.row.column_names and not self.row[column].null_count

    def array(self, column: str) -> pa.Array:
        return self.row[column][0].values

    def vector(self, column: str) -> NDArray[Any]:
        return np.array(self.array(column))

    def matrix(self, column: str) -> NDArray[Any]:
        rows = self.array(column)
        return np.array(rows.flatten()).reshape(len(rows), -1)

    @property
    def settings(self) -> dict[str, Any]:
        return dict(json.loads(self.value("settings")))


def _cell(value: Any, column_type: pa.DataType) -> pa.Array:
    """Large arrays are wrapped as they are, never through Python objects."""
    if isinstance(value, np.ndarray) and value.ndim == 2:
        offsets = np.arange(len(value) + 1, dtype=np.int32) * value.shape[1]
        value = pa.ListArray.from_arrays(offsets, value.ravel())
    if isinstance(value, np.ndarray | pa.Array):
        return pa.ListArray.from_arrays([0, len(value)], value).cast(column_type)
    return pa.array([value], type=column_type)
