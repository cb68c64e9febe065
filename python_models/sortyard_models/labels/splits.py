"""The split of scikit-learn's tutorials, which depends on the order and number of the rows."""

import numpy as np
import pyarrow as pa


def shuffled_splits(keys: pa.Table, *, held_out_share: float, seed: int) -> pa.Table:
    """`train_test_split` for the test rows, and again on the rest for the devtest rows."""
    from sklearn.model_selection import train_test_split

    splits = np.full(keys.num_rows, "train", dtype=object)
    rest = np.arange(keys.num_rows)
    for split in ("test", "devtest"):
        if len(rest) > 1:
            rest, held_out = train_test_split(rest, test_size=held_out_share, random_state=seed)
            splits[held_out] = split
    return keys.append_column("split", pa.array(splits, pa.string()))
