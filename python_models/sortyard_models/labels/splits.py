"""Which rows a classifier learns from, and which judge it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sortyard_models.rows import Mask, positions

SPLITS = pa.array(["test", "train", "devtest"])
TEST, TRAIN, DEVTEST = range(3)


def keeping_copies_together(
    examples: pa.Table, stored_splits: pa.Array, groups: NDArray[np.intp]
) -> pa.Table:
    """Copies of a text in two splits would let a model be tested on what it has learned.

    `examples` has `document_id, labels, split, given_split` for the rows of the three splits. A
    split of the user's always holds. Else a group goes where one of its rows was put by the user,
    or was at the stored fit, or else where its first row's hash says.
    """
    own, given, stored = (
        positions(splits, SPLITS)
        for splits in (examples["split"], examples["given_split"], stored_splits)
    )
    # Without a devtest split of the user's, their training rows may go to either.
    is_either = (given == TRAIN) & ~(given == DEVTEST).any()
    stored = np.where((given < 0) | (is_either & (stored != TEST)), stored, -1)
    wanted = np.select([(given >= 0) & ~is_either, stored >= 0], [given, stored], own)
    standing = np.select([given >= 0, stored >= 0], [0, 2], 4) + (is_either & (stored < 0))
    order = np.lexsort((np.where(standing % 2 | (standing == 4), 0, wanted), standing, groups))
    _, starts, places = np.unique(groups[order], return_index=True, return_inverse=True)
    of_group = np.empty_like(own)
    of_group[order] = wanted[order[starts]][places]
    is_free = (given < 0) | (is_either & (of_group != TEST))
    splits = np.where(is_free, of_group, np.where(is_either, TRAIN, given))

    _keep_labels_trainable(examples["labels"].combine_chunks(), own, splits, groups, is_free)
    is_learned = np.isin(groups, groups[splits != TEST])
    columns = {"split": SPLITS.take(splits), "has_copy_in_training": (splits == TEST) & is_learned}
    return pa.table({"document_id": examples["document_id"], **columns})


def _keep_labels_trainable(
    labels: pa.Array,
    own: NDArray[np.int32],
    splits: NDArray[np.int32],
    groups: NDArray[np.intp],
    is_free: Mask,
) -> None:
    """If its copies took all of a label's training rows elsewhere, one group of them comes back."""
    rows = pc.list_parent_indices(labels).to_numpy()
    numbers = np.asarray(pc.list_flatten(labels).dictionary_encode().indices)
    for label in np.setdiff1d(numbers[own[rows] == TRAIN], numbers[splits[rows] == TRAIN]):
        having = rows[numbers == label]
        if not (splits[having] == TRAIN).any():
            splits[is_free & (groups == groups[having[own[having] == TRAIN][0]])] = TRAIN


def shuffled_splits(keys: pa.Table, *, held_out_share: float, seed: int) -> pa.Table:
    """As scikit-learn's tutorials split: `train_test_split` for test, and again for devtest."""
    from sklearn.model_selection import train_test_split

    splits = np.full(keys.num_rows, "train", dtype=object)
    rest = np.arange(keys.num_rows)
    for split in ("test", "devtest"):
        if len(rest) > 1:
            rest, held_out = train_test_split(rest, test_size=held_out_share, random_state=seed)
            splits[held_out] = split
    return keys.append_column("split", pa.array(splits, pa.string()))
