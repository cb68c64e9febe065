"""Long tables of document-term counts, as sparse matrices."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from sortyard_models.errors import ModelError
from sortyard_models.rows import Mask, positions
from sortyard_models.stored import StoredFit

# Weights are worked out this many rows at a time, so that their temporaries stay small.
BLOCK_ROWS = 10_000
# A document weighs at most as much as this many median ones, or this share of the corpus.
MOST_MEDIANS = 5
MOST_CORPUS_SHARE = 0.0075
GIANT_RATIO = 10


@dataclass(frozen=True)
class TermMatrix:
    counts: sparse.csr_array  # (n_documents, n_terms), float32
    lengths: NDArray[np.float64]  # (n_documents,), with the tokens outside the vocabulary

    def __getitem__(self, rows: Mask | NDArray[np.intp] | slice) -> TermMatrix:
        return TermMatrix(self.counts[rows], self.lengths[rows])

    @property
    def has_terms(self) -> Mask:
        return np.asarray(np.diff(self.counts.indptr) > 0)

    @property
    def _known_lengths(self) -> NDArray[np.float64]:
        """Summed as they are, since scipy would first copy every count to the wider type."""
        return np.asarray(self.counts.sum(axis=1), np.float64)

    def statuses(self) -> NDArray[np.str_]:
        return np.where(self.has_terms, "ok", np.where(self.lengths > 0, "no_known_terms", "empty"))

    def unseen_share(self) -> float | None:
        """The share of tokens that the vocabulary lacks."""
        weights = _length_weights(self.lengths)
        total = self.lengths @ weights
        return float(1 - self._known_lengths @ weights / total) if total else None

    def capped(self) -> TermMatrix:
        """The counts to learn from, in which no single document outweighs the corpus."""
        counts = self.counts
        weights = _length_weights(self._known_lengths)
        if (weights == 1).all():
            return self
        counts = counts.copy()
        for row in np.flatnonzero(weights < 1):
            values = counts.data[counts.indptr[row] : counts.indptr[row + 1]]
            # Rounding the running total keeps counts whole and their sum right.
            totals = np.round(np.cumsum(values, dtype=np.float64) * weights[row])
            values[:] = np.diff(totals, prepend=0)
        counts.eliminate_zeros()
        return TermMatrix(counts, self.lengths * weights)

    def unit_tf_idf(self, idf: NDArray[np.float64], *, log_counts: bool) -> sparse.csr_array:
        """Rows of unit length, as the `tf_idf` macro gives them."""
        counts, idf32 = self.counts, idf.astype(np.float32)
        values = np.empty_like(counts.data)
        for start in range(0, counts.shape[0], BLOCK_ROWS):
            block = counts[start : start + BLOCK_ROWS]
            frequencies = 1 + np.log(block.data) if log_counts else block.data
            block.data = frequencies * idf32[block.indices]
            norms = np.sqrt(block.power(2).sum(axis=1))
            scales = np.repeat(np.where(norms > 0, norms, 1), np.diff(block.indptr))
            values[counts.indptr[start] :][: block.nnz] = block.data / scales
        return sparse.csr_array((values, counts.indices, counts.indptr), counts.shape)


@dataclass(frozen=True)
class Corpus:
    """`read_counts` streams `document_id, term, term_count` of these keys, or else of all."""

    keys: pa.Array
    read_counts: Callable[[pa.Array | None], Iterable[pa.RecordBatch]]
    # Those that have one of these terms, and those that have any.
    count_documents: Callable[[pa.Array], tuple[int, int]]
    has_pairs: bool = False  # of words, which say nothing of drift when they are unknown

    def coverage(self, fit: StoredFit) -> tuple[int, int]:
        """How many documents get a result, and how many have any term."""
        if fit.has("idf") or fit.has("term_counts"):
            name = "scored_terms" if fit.has("scored_terms") else "terms"
            return self.count_documents(fit.array(name))
        _, with_terms = self.count_documents(pa.array([], pa.string()))
        return with_terms, with_terms

    def matrix(self, terms: pa.Array, rows: Mask | None = None) -> TermMatrix:
        """A column for each of `terms`, and a row for each key or each marked key."""
        keys = self.keys if rows is None else self.keys.filter(rows)
        lengths = np.zeros(len(keys))
        parts = [(np.empty(0, np.float32), np.empty(0, np.int32), np.empty(0, np.int32))]
        wanted = keys if 2 * len(keys) < len(self.keys) else None
        # Each look-up hashes all the keys anew, so a batch must be several times their number.
        for batch in _gathered(self.read_counts(wanted), 8 * len(keys)) if len(keys) else ():
            documents = positions(batch["document_id"], keys)
            batch, documents = batch.filter(documents >= 0), documents[documents >= 0]
            values = batch["term_count"].to_numpy().astype(np.float32)
            columns = positions(batch["term"], terms)
            known = columns >= 0
            counted = values
            if self.has_pairs:
                counted = values * (known | ~np.asarray(pc.match_substring(batch["term"], " ")))
            lengths += np.bincount(documents, weights=counted, minlength=len(keys))
            parts.append((values[known], documents[known], columns[known]))
        # Each list is freed as soon as it is joined.
        lists = [list(arrays) for arrays in zip(*parts, strict=True)]
        del parts
        values, documents, columns = (np.concatenate(lists.pop(0)) for _ in range(3))
        counts = sparse.csr_array((values, (documents, columns)), shape=(len(keys), len(terms)))
        return TermMatrix(counts, lengths)

    def lost_terms(self, terms: pa.Array, idf: NDArray[np.float64]) -> Mask:
        """Of the rarest terms, those that no document has any more. One may be a name or a code."""
        is_rarest = idf == idf.max(initial=0)
        is_absent = np.bincount(self.matrix(terms).counts.indices, minlength=len(terms)) == 0
        return np.asarray(is_rarest & is_absent)

    def take(self, terms: pa.Array, rows: NDArray[np.intp]) -> TermMatrix:
        """A row for each of these positions, in their order."""
        distinct, order = np.unique(rows, return_inverse=True)
        return self.matrix(terms, np.bincount(distinct, minlength=len(self.keys)) > 0)[order]


def on_terms(matrix: NDArray[Any], old_terms: pa.Array, terms: pa.Array) -> NDArray[Any]:
    """The matrix with a column for each of `terms`, which is zero for a term that it lacked."""
    columns = positions(terms, old_terms)
    return np.where(columns >= 0, matrix[:, columns], 0)


def _length_weights(lengths: NDArray[np.float64]) -> NDArray[np.float64]:
    usual = MOST_MEDIANS * np.median(lengths[lengths > 0]) if lengths.any() else 1
    most = max(usual, MOST_CORPUS_SHARE * np.minimum(lengths, usual).sum())
    # Some corpora have many long documents. One that dwarfs even those is a bulk order or a log.
    is_giant = lengths > max(
        GIANT_RATIO * np.quantile(lengths, 0.99, method="lower") if len(lengths) else 0, usual
    )
    limits = np.where(is_giant, usual, most)
    return np.asarray(limits / np.maximum(lengths, limits))


def _gathered(batches: Iterable[pa.RecordBatch], least_rows: int) -> Iterator[pa.Table]:
    waiting: list[pa.RecordBatch] = []
    for batch in batches:
        waiting.append(batch)
        if sum(map(len, waiting)) >= max(least_rows, 500_000):
            yield pa.Table.from_batches(waiting)
            waiting = []
    if waiting:
        yield pa.Table.from_batches(waiting)


def ordered_vocabulary(vocabulary: pa.Table) -> tuple[pa.Array, NDArray[np.float64]]:
    """The terms in one fixed order, and their idf."""
    if not vocabulary.num_rows:
        raise ModelError(
            "The vocabulary is empty: the documents hold no terms, or the settings `min_df`, "
            "`max_df`, `language` and `stop_words` leave none."
        )
    ordered = vocabulary.sort_by("term")
    return ordered["term"].combine_chunks().cast(pa.string()), ordered["idf"].to_numpy()
