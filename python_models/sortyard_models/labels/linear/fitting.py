"""The public edge of fitting: every check is here, so that the code below can trust its input."""

import math

import numpy as np
from scipy.sparse import csr_array

from sortyard_models.errors import ModelError
from sortyard_models.labels.linear.model import Columns, LinearFit, checked_features


def fit(
    train_features: csr_array,
    train_labels: csr_array,
    devtest_features: csr_array,
    devtest_labels: csr_array,
    *,
    unlabelled: csr_array | None = None,
    columns: Columns | None = None,
    is_single: bool = False,
    regularization: float | None = None,
    seed: int = 0,
    threads: int,
) -> LinearFit:
    """Fit every label: make the choices on devtest, then refit on train and devtest together.

    Features are (n_documents, n_terms), in rows of about unit length. Labels are 0 or 1, in
    (n_documents, n_labels). The result depends on the order of the rows, but not on `threads`.
    Where each row has a single label, `unlabelled` rows are learned from if that helps.
    """
    row_count, term_count = train_features.shape
    label_count = train_labels.shape[1]
    for count, name in ((row_count, "documents"), (term_count, "terms"), (label_count, "labels")):
        if count == 0:
            raise ModelError(f"The training split has no {name}, so there is nothing to learn.")
    if regularization is not None and not 0 < regularization < math.inf:
        raise ModelError(f"regularization must be a number above 0, not {regularization}.")
    if seed < 0:
        raise ModelError(f"seed must be 0 or more, not {seed}.")
    if threads < 1:
        raise ModelError(f"threads must be 1 or more, not {threads}.")

    is_guessed = is_single and label_count > 1
    # Imported late, so that a process which only scores never loads numba.
    from sortyard_models.labels.linear.selection import select_and_refit

    return select_and_refit(
        checked_features(train_features, term_count, "training features"),
        _checked_labels(train_labels, (row_count, label_count), "training"),
        checked_features(devtest_features, term_count, "devtest features"),
        _checked_labels(devtest_labels, (devtest_features.shape[0], label_count), "devtest"),
        unlabelled=checked_features(
            unlabelled if is_guessed and unlabelled is not None else train_features[:0],
            term_count,
            "unlabelled features",
        ),
        columns=columns or Columns(term_count),
        is_single=is_single,
        regularization=regularization,
        seed=seed,
        threads=threads,
    )


def _checked_labels(labels: csr_array, shape: tuple[int, int], split: str) -> csr_array:
    if labels.shape != shape:
        raise ModelError(
            f"The {split} labels have shape {labels.shape}; "
            f"expected {shape[0]} documents by {shape[1]} labels."
        )
    labels = csr_array(labels, dtype=np.float32, copy=True)
    labels.sum_duplicates()
    if not np.isin(labels.data, (0, 1)).all():
        raise ModelError(f"The {split} labels hold a value other than 0 and 1.")
    return labels.astype(bool)
