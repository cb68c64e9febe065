"""The checks that stand between callers and the kernels, which trust their input."""

import numpy as np
from scipy import sparse

from sortyard_models.errors import ModelError
from sortyard_models.topics.lda.model import LdaModel

# Far above any real count, and low enough that its square fits a float32.
LARGEST_COUNT = 1e12
_CHECKED_AT_ONCE = 1 << 20


def checked_counts(counts: sparse.csr_array, model: LdaModel | None = None) -> sparse.csr_array:
    """The counts as float32, one sorted entry per pair and no zeros. The input is left alone."""
    counts = sparse.csr_array(counts)
    for start in range(0, counts.nnz, _CHECKED_AT_ONCE):
        values = counts.data[start : start + _CHECKED_AT_ONCE].astype(np.float64)
        for is_bad, rule in (
            (~np.isfinite(values), "be finite"),
            (values < 0, "not be negative"),
            (values != np.floor(values), "be whole numbers, not fractional"),
            (values > LARGEST_COUNT, f"be at most {LARGEST_COUNT:g}"),
        ):
            if is_bad.any():
                raise ModelError(f"Term counts must {rule}, but one is {values[is_bad][0]:g}.")
    if model is not None and counts.shape[1] != model.term_counts.shape[1]:
        raise ModelError(
            f"The counts have {counts.shape[1]} terms, "
            f"but the model has {model.term_counts.shape[1]}."
        )
    # Narrow indices halve the size of the transposed copy that a fit makes.
    index = np.int32 if counts.nnz < 2**31 else np.int64
    structure = counts.indices.astype(index, copy=False), counts.indptr.astype(index, copy=False)
    counts = sparse.csr_array(
        (counts.data.astype(np.float32, copy=False), *structure), counts.shape
    )
    if not (counts.has_canonical_format and counts.data.all()):
        counts = counts.copy()
        counts.sum_duplicates()
        counts.eliminate_zeros()
    return counts


def check_fit(counts: sparse.csr_array, k: int, max_sweeps: int) -> None:
    """Raise unless `k` topics can be fitted to these checked counts."""
    documents = np.count_nonzero(np.diff(counts.indptr))
    if documents == 0:
        raise ModelError("The corpus is empty: no document has a term.")
    if k < 2:
        raise ModelError(f"k must be at least 2, but it is {k}.")
    if k > documents:
        raise ModelError(
            f"k is {k}, which is above the number of non-empty documents, {documents}."
        )
    if max_sweeps < 1:
        raise ModelError(f"max_sweeps must be at least 1, but it is {max_sweeps}.")
