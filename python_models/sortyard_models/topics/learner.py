"""Fits a topic model, anchored to the fit before it."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sortyard_models.corpus import Corpus, TermMatrix, ordered_vocabulary
from sortyard_models.drift import PROFILE_ROWS, Profile
from sortyard_models.fits import Learner, Refit, resolve_k, score_records
from sortyard_models.projection import spread_in_plane
from sortyard_models.resources import thread_count
from sortyard_models.rows import Mask, Rows, evenly_spaced, positions
from sortyard_models.stored import INTEGERS, NUMBERS, TEXTS, StoredFit
from sortyard_models.topics import lda, naming, quality
from sortyard_models.topics.scoring import model_columns, stored_model
from sortyard_models.topics.settings import TopicSettings

LEAST_SUBSTANCE = 0.4
SAME_NAME_SIMILARITY = 0.85


class Reader(Protocol):
    """The documents' text, which only a new fit needs."""

    def people(self) -> set[str]: ...

    def sample(self) -> tuple[pa.Array, list[list[str]], list[list[str]], list[str]]:
        """Keys of distinct texts, with their words as written and as terms, and the texts."""


@dataclass(frozen=True)
class TopicLearner(Learner):
    parameters: ClassVar[pa.Schema] = pa.schema(
        {
            "ids": INTEGERS,
            "terms": TEXTS,
            "names": TEXTS,  # for text; items are named by the `topics` macro
            "term_counts": pa.list_(pa.list_(pa.float32())),  # by topic, then by term
            "document_prior": NUMBERS,
            "term_prior": pa.float64(),
            "sweeps": pa.int32(),
            "converged": pa.bool_(),
            **dict.fromkeys(("coherence", "npmi", "exclusivity", "map_x", "map_y"), NUMBERS),
        }
    )

    settings: TopicSettings
    rows: Rows
    corpus: Corpus
    vocabulary: pa.Table
    recommended_k: int | None = None
    wording: str | None = None
    reader: Reader | None = None

    def terms(self, continued: StoredFit | None = None) -> pa.Array:
        """The vocabulary without names of people, but for those that continued topics rest on."""
        people = self.reader.people() if self.reader else set()
        people -= {word.casefold() for word in self.settings.keep_words}
        people -= set(continued.value("terms") if continued else ())
        is_kept = (
            [not people.issuperset(term.split()) for term in self.vocabulary["term"].to_pylist()]
            if people
            else []
        )
        return ordered_vocabulary(
            self.vocabulary.filter(is_kept) if any(is_kept) else self.vocabulary
        )[0]

    def identity(self) -> dict[str, Any]:
        return {**self.settings.fitted(), "algorithm_version": lda.ALGORITHM_VERSION}

    def fit(self, refit: Refit) -> dict[str, Any]:
        terms = self.terms(refit.previous if self._continues(refit) else None)
        matrix = self.corpus.matrix(terms).capped()
        model = self._train(matrix, terms, refit)
        model = largest_first(model)
        similarity = np.empty((len(model.document_prior), 0))
        if refit.previous:
            similarity = _similarity(model, terms, refit.previous)

        sample = matrix[evenly_spaced(np.ones(len(self.rows), dtype=bool), PROFILE_ROWS)]
        profile = _profile(sample, model)
        scores = _scores(matrix, sample, profile)
        return {
            "terms": terms,
            "names": self._names(matrix, model, terms, refit, similarity),
            "scores": score_records(scores),
            **model_columns(model),
            **_traits(matrix, model),
            "similarity": similarity,
            **profile.columns(),
        }

    def profile(self, fit: StoredFit, rows: Mask) -> Profile:
        return _profile(self.corpus.matrix(fit.array("terms"), rows).capped(), stored_model(fit))

    def coverage(self, fit: StoredFit) -> tuple[int, int]:
        return self.corpus.coverage(fit)

    def _names(
        self,
        matrix: TermMatrix,
        model: lda.LdaModel,
        terms: pa.Array,
        refit: Refit,
        similarity: NDArray[np.float64],
    ) -> list[str] | None:
        if not self.reader:
            return None
        keys, words, as_terms, texts = self.reader.sample()
        rows = positions(keys, self.rows.keys)
        shares = lda.infer(matrix.counts[rows], model, threads=thread_count())
        main = np.where(matrix.has_terms[rows], shares.argmax(axis=1), -1)
        old = (refit.previous and refit.previous.value("names")) or []
        earlier = [
            old[row.argmax()] if old and row.max() >= SAME_NAME_SIMILARITY else None
            for row in similarity
        ]
        sample = naming.Sample(words, as_terms, texts, main.tolist())
        return naming.names(
            model.topic_terms, terms.to_pylist(), sample, self.settings.language, earlier
        )

    def _continues(self, refit: Refit) -> bool:
        """Whoever changes the seed or the engine wants another fit, not the old one continued."""
        settings = self.settings
        is_same = refit.keeps(settings, "seed", "engine") and settings.engine == "native"
        return is_same and settings.anchored and refit.may_anchor

    def _train(self, matrix: TermMatrix, terms: pa.Array, refit: Refit) -> lda.LdaModel:
        settings, threads = self.settings, thread_count()
        k = resolve_k(settings, refit, self.recommended_k)
        if refit.previous and self._continues(refit):
            old = stored_model(refit.previous)
            carried = _on_terms(old.term_counts, refit.previous.array("terms"), terms)
            if carried.sum() >= old.term_counts.sum() / 2:
                anchor = replace(old, term_counts=carried)
                return lda.refit(
                    matrix.counts,
                    k,
                    anchor,
                    is_new=_mostly_unknown(matrix, carried)
                    if refit.is_new is None
                    else refit.is_new,
                    seed=settings.seed,
                    threads=threads,
                )
        return lda.fit(
            matrix.counts, k, seed=settings.seed, threads=threads, engine=settings.engine
        )


def _mostly_unknown(matrix: TermMatrix, carried: NDArray[Any]) -> Mask:
    """A sketch does not say which rows it saw, but it cannot have seen many like these."""
    return np.asarray(
        2 * (matrix.counts @ carried.any(axis=0).astype(np.float32)) < matrix.counts.sum(axis=1)
    )


def _similarity(model: lda.LdaModel, terms: pa.Array, previous: StoredFit) -> NDArray[np.float64]:
    """Two topics that share only what all topics share, such as greetings, are not alike."""
    new, old, old_terms = (
        model.topic_terms,
        stored_model(previous).topic_terms,
        previous.array("terms"),
    )
    alike = quality.similarity(new, _on_terms(old, old_terms, terms))
    own = _on_terms(quality.own_terms(old), old_terms, terms)
    in_substance = quality.similarity(quality.own_terms(new), own)
    return np.where(in_substance >= LEAST_SUBSTANCE, alike, np.minimum(alike, in_substance))


def _on_terms(matrix: NDArray[Any], old_terms: pa.Array, terms: pa.Array) -> NDArray[Any]:
    """The matrix with a column for each of `terms`, which is zero for a term that it lacked."""
    columns = positions(terms, old_terms)
    return np.where(columns >= 0, matrix[:, columns], 0)


def largest_first(model: lda.LdaModel) -> lda.LdaModel:
    order = np.argsort(-model.term_counts.sum(axis=1), kind="stable")
    return replace(
        model, term_counts=model.term_counts[order], document_prior=model.document_prior[order]
    )


def _profile(matrix: TermMatrix, model: lda.LdaModel) -> Profile:
    counts = matrix.counts[matrix.has_terms]
    if not counts.shape[0]:
        return Profile(matrix.unseen_share())
    shares = lda.infer(counts, model, threads=thread_count())
    log_likelihood = lda.log_likelihoods(counts, shares, model).sum()
    perplexity = float(np.exp(-log_likelihood / counts.data.sum(dtype=np.float64)))
    return Profile(matrix.unseen_share(), perplexity, shares.mean(axis=0, dtype=np.float64))


def _traits(matrix: TermMatrix, model: lda.LdaModel) -> dict[str, NDArray[np.float64]]:
    """Each topic's scores, and its place on a map whose distances are Hellinger's."""
    topic_terms = model.topic_terms
    together = quality.co_occurrences(matrix.counts, quality.top_terms(topic_terms))
    map_x, map_y = spread_in_plane(np.sqrt(topic_terms)).T
    return {
        "coherence": quality.umass(together),
        "npmi": quality.npmi(together, int(matrix.has_terms.sum())),
        "exclusivity": quality.exclusivity(topic_terms),
        "map_x": map_x,
        "map_y": map_y,
    }


def _scores(matrix: TermMatrix, sample: TermMatrix, profile: Profile) -> dict[str, float | None]:
    """Perplexity depends on the vocabulary; its reduction from one topic's compares across fits."""
    if profile.loss is None:
        return {}
    totals = matrix.counts.sum(axis=0, dtype=np.float64)
    probabilities = totals[sample.counts.indices] / totals.sum()
    one_topic = np.exp(-np.average(np.log(probabilities), weights=sample.counts.data))
    return {
        "training_perplexity": profile.loss,
        "perplexity_reduction": float(1 - profile.loss / one_topic),
    }
