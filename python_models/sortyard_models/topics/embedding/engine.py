"""The `embedding` engine: groups a sample by meaning, and stores the groups as weights of words."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse
from threadpoolctl import threadpool_limits

from sortyard_models.corpus import Corpus, TermMatrix, on_terms, ordered_vocabulary
from sortyard_models.drift import Profile
from sortyard_models.embeddings import static
from sortyard_models.embeddings.encoder import Embedder
from sortyard_models.embeddings.static import Vectors, unit_rows
from sortyard_models.errors import ModelError
from sortyard_models.rows import Mask, Rows
from sortyard_models.stored import StoredFit
from sortyard_models.topics import neighbours, scoring, spherical
from sortyard_models.topics.embedding import grouping, word_weights
from sortyard_models.topics.engine import Found, Phrases, Task
from sortyard_models.topics.settings import TopicSettings
from sortyard_models.topics.spherical import Groups

# Raise it whenever the same data and settings would give another fit.
ALGORITHM_VERSION = 1

SAMPLE_ROWS = 15_000
# However small a continued topic is, the sample has this many of its documents.
_LEAST_CONTINUED_ROWS = 50
# The length of the word vectors beside an encoder's. They keep names and jargon apart.
_WORDS_BESIDE_ENCODER = 0.8
# Relevance divides by a term's probability, so no topic may give it none.
TERM_PRIOR = 0.01


@dataclass(frozen=True)
class EmbeddingEngine:
    settings: TopicSettings
    rows: Rows
    corpus: Corpus
    # With function words and rare words, which tell about meaning too.
    read_vocabulary: Callable[[], pa.Table]
    phrases: Phrases | None
    embedder: Embedder | None

    def identity(self) -> dict[str, Any]:
        files = {"encoder_digest": self.embedder.encoder.digest} if self.embedder else {}
        return {"algorithm_version": ALGORITHM_VERSION, **files}

    def points(self, rows: NDArray[np.intp], *, with_phrases: bool = False) -> Vectors:
        phrases = self.phrases if with_phrases else None
        points = _centred(self._word_points(self._counts(rows, phrases)))
        if not self.embedder:
            return points
        sentences = self.embedder.embed(self.rows.keys.take(rows))
        if phrases:
            sentences = np.vstack([sentences, self.embedder.encoder.embed(phrases.texts)])
        return unit_rows(np.hstack([_centred(sentences), _WORDS_BESIDE_ENCODER * points]))

    def distinct_rows(self) -> NDArray[np.intp]:
        """One row for each text, in an order that more rows hardly change."""
        matrix = self.matrix
        signatures = matrix.counts @ np.random.default_rng(0).random(matrix.counts.shape[1])
        order = np.argsort(self.rows.hashes, kind="stable")
        order = order[matrix.has_terms[order]]
        return order[np.sort(np.unique(signatures[order], return_index=True)[1])]

    def train(self, task: Task) -> Found:
        # BLAS rounds differently on another number of threads, and pools already fill the cores.
        with threadpool_limits(1, user_api="blas"):
            rows, groups, origins = self._groups(task)
            first_planted = task.k - len(task.planted)
            if self.phrases:
                seeded = [first_planted + i for i, p in enumerate(task.planted) for _ in p.phrases]
                groups = np.concatenate([groups, seeded])
            matrix = self._counts(rows, self.phrases)
            is_continued = origins is not None
            weights, intercepts = self.word_weights(matrix, groups, is_continued=is_continued)

        terms, idf = self._terms
        strengths = word_weights.strengths(matrix, idf, np.ascontiguousarray(weights.T), intercepts)
        by_topic = {"weights": weights, "intercepts": intercepts}
        columns = {
            "scored_terms": terms,
            "idf": idf,
            "least_strength": word_weights.least_strength(strengths[1]),
            "term_prior": TERM_PRIOR,
        }
        main = scoring.main_topics(
            StoredFit.build(by_topic | columns, scoring.PARAMETERS), self.matrix
        )
        members = spherical.membership(main[rows], task.k)
        sums = members @ self._word_points(matrix)[: len(rows)]
        by_topic |= {
            "term_counts": (spherical.membership(main, task.k) @ task.matrix.counts).toarray(),
            "centroids": sums / np.maximum(members.sum(axis=1), 1)[:, None],
        }
        return Found(by_topic, columns, list(range(first_planted, task.k)), origins)

    def word_weights(
        self, matrix: TermMatrix, groups: Groups, *, is_continued: bool = False
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        features = matrix.unit_tf_idf(self._terms[1], log_counts=True)
        folding = static.folding(features, self._vectors, self._terms[1])
        strength = (
            word_weights.CONTINUED_REGULARIZATION
            if is_continued
            else word_weights.FRESH_REGULARIZATION
        )
        return word_weights.learn(features, groups, folding, strength, self.settings.seed)

    def _groups(self, task: Task) -> tuple[NDArray[np.intp], Groups, NDArray[np.intp] | None]:
        """The sample, its groups with the planted ones last, and the topics that they continue."""
        distinct, previous = self.distinct_rows(), task.previous
        rows, before = distinct[:SAMPLE_ROWS], None
        if previous and previous.has("weights"):
            before = scoring.main_topics(
                previous, self.corpus.matrix(previous.array("scored_terms"))
            )
            topics = before[distinct]
            few = [distinct[topics == topic][:_LEAST_CONTINUED_ROWS] for topic in np.unique(topics)]
            rows = np.concatenate([rows, *few])
        planted = np.full(len(self.rows), -1)
        for number, topic in reversed(list(enumerate(task.planted))):
            planted[topic.rows] = number
        rows = np.unique(np.concatenate([rows, *(topic.rows for topic in task.planted)]))
        is_free, free_k = planted[rows] < 0, task.k - len(task.planted)
        if is_free.sum() < free_k:
            raise ModelError(
                f"k is {task.k}, which is above the number of different documents, {len(rows)}."
            )

        points = self.points(rows)
        graph = neighbours.links(points)
        points, origins = grouping.smoothed(points, graph)[is_free], None
        old = np.full(is_free.sum(), -1)
        if previous and task.is_continued is not None:
            old = (self._sketched(previous, task, rows, graph) if before is None else before[rows])[
                is_free
            ]
            is_loose = ~task.is_continued[old] | (old < 0)
            if task.is_new is not None:
                # A new document goes by its neighbours, unless its topic has no old ones left.
                is_new = task.is_new[rows][is_free]
                is_loose |= is_new & np.isin(old, old[~is_new])
            old[is_loose] = -1
        groups = planted[rows] + free_k
        if (old >= 0).any():
            groups[is_free], origins = grouping.resized(points, old, free_k, self.settings.seed)
            origins = np.pad(origins, (0, len(task.planted)), constant_values=-1)
        else:
            groups[is_free] = grouping.fresh_groups(points, free_k, self.settings.seed)
        return rows, groups, origins

    def _sketched(
        self, sketch: StoredFit, task: Task, rows: NDArray[np.intp], graph: sparse.csr_array
    ) -> Groups:
        """A sketch has no weights, so its topics are known by their terms and their centroids."""
        counts = on_terms(sketch.matrix("term_counts"), sketch.array("terms"), task.terms)
        probabilities = (counts + TERM_PRIOR) / (counts + TERM_PRIOR).sum(axis=1, keepdims=True)
        documents = task.matrix.counts[rows]
        by_terms = (
            documents @ np.log(probabilities).T / np.maximum(documents.sum(axis=1), 1)[:, None]
        )
        points, centroids = self._word_points(self.matrix[rows]), sketch.matrix("centroids")
        by_meaning = points @ centroids.T - np.square(centroids).sum(axis=1) / 2
        groups = (by_terms + 20 * by_meaning).argmax(axis=1)
        is_known = 2 * (documents @ counts.any(axis=0).astype(np.float32)) >= documents.sum(axis=1)
        return np.where(is_known, groups, -1)

    def profile(self, fit: StoredFit, rows: Mask) -> Profile:
        """The loss is the mean squared distance of a document from its topic's centroid."""
        matrix = self.corpus.matrix(fit.array("scored_terms"), rows)
        # By the describing terms, since the scored ones hold even those that were seen once.
        unseen_share = self.corpus.matrix(fit.array("terms"), rows).unseen_share()
        if not matrix.has_terms.any():
            return Profile(unseen_share)
        shares, _ = scoring.scorer(fit).score(matrix[matrix.has_terms])
        points = self._word_points(self._take(np.flatnonzero(rows)[matrix.has_terms]))
        errors = points - fit.matrix("centroids")[shares.argmax(axis=1)]
        loss = float(np.square(errors).sum(axis=1).mean())
        return Profile(unseen_share, loss, shares.mean(axis=0, dtype=np.float64))

    def scores(self, fit: StoredFit, task: Task, rows: Mask, profile: Profile) -> dict[str, Any]:
        spread = self._word_points(self.matrix[rows & self.matrix.has_terms]).var(axis=0).sum()
        if profile.loss is None or not spread:
            return {}
        return {"explained_share": max(1 - profile.loss / float(spread), 0)}

    @cached_property
    def matrix(self) -> TermMatrix:
        return self.corpus.matrix(self._terms[0])

    @cached_property
    def _terms(self) -> tuple[pa.Array, NDArray[np.float64]]:
        """With the words of the seeds, so that a document which has them later is recognised."""
        terms, idf = ordered_vocabulary(self.read_vocabulary())
        more = sorted(self.phrases.terms() - set(terms.to_pylist())) if self.phrases else []
        return pa.concat_arrays([terms, pa.array(more, pa.string())]), np.pad(
            idf, (0, len(more)), "maximum"
        )

    @cached_property
    def _vectors(self) -> Vectors:
        return static.term_vectors(self._terms[0].to_pylist())

    def _take(self, rows: NDArray[np.intp]) -> TermMatrix:
        """A check of new rows should not read the whole corpus, which only a fit needs."""
        is_read = "matrix" in vars(self)
        return self.matrix[rows] if is_read else self.corpus.take(self._terms[0], rows)

    def _counts(self, rows: NDArray[np.intp], phrases: Phrases | None) -> TermMatrix:
        parts = [self._take(rows), *([phrases.corpus.matrix(self._terms[0])] if phrases else [])]
        return TermMatrix(
            sparse.vstack([part.counts for part in parts], format="csr"),
            np.concatenate([part.lengths for part in parts]),
        )

    def _word_points(self, matrix: TermMatrix) -> Vectors:
        unweighted = matrix.unit_tf_idf(np.ones(len(self._vectors)), log_counts=True)
        return unit_rows(unweighted @ self._vectors)


def _centred(points: Vectors) -> Vectors:
    """What all documents share says nothing about any of them."""
    return unit_rows(points - points.mean(axis=0))
