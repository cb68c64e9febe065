"""Fits a topic model, anchored to the fit before it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sortyard_models.corpus import Corpus, on_terms, ordered_vocabulary
from sortyard_models.drift import PROFILE_ROWS, Profile
from sortyard_models.embeddings.encoder import Embedder
from sortyard_models.fits import Learner, Refit, resolve_k, score_records
from sortyard_models.lineage import LEAST_SIMILARITY
from sortyard_models.rows import Mask, Rows, evenly_spaced, positions
from sortyard_models.stored import StoredFit
from sortyard_models.text.stop_words import function_words
from sortyard_models.topics import naming, quality, scoring
from sortyard_models.topics.embedding.engine import EmbeddingEngine
from sortyard_models.topics.engine import Engine, Found, Phrases, Task
from sortyard_models.topics.lda_engine import LdaEngine
from sortyard_models.topics.quality import TopicTerms
from sortyard_models.topics.settings import TopicSettings
from sortyard_models.topics.steering import Steering
from sortyard_models.topics.traits import traits

LEAST_SUBSTANCE = 0.4
SAME_NAME_SIMILARITY = 0.85


class Reader(Protocol):
    """The documents' text, which only a new fit needs."""

    def people(self) -> set[str]: ...

    def sample(self) -> tuple[pa.Array, list[list[str]], list[list[str]], list[str]]:
        """Keys of distinct texts, with their words as written and as terms, and the texts."""


@dataclass(frozen=True)
class TopicLearner(Learner):
    parameters: ClassVar[pa.Schema] = scoring.PARAMETERS

    settings: TopicSettings
    rows: Rows
    corpus: Corpus
    vocabulary: pa.Table
    recommended_k: int | None = None
    wording: str | None = None
    reader: Reader | None = None
    scored_terms: pa.Table | None = None  # the embedding engine's wider vocabulary
    phrases: Phrases | None = None
    embedder: Embedder | None = None
    input_remarks: tuple[str, ...] = ()

    @cached_property
    def engine(self) -> Engine:
        if self.settings.engine != "embedding":
            return LdaEngine(self.settings, self.corpus, self.vocabulary, self.phrases)
        wider = self.vocabulary if self.scored_terms is None else self.scored_terms
        return EmbeddingEngine(
            self.settings,
            self.rows,
            self.corpus,
            lambda: self._without_people(wider, None),
            self.phrases,
            self.embedder,
        )

    def terms(self, continued: StoredFit | None = None) -> pa.Array:
        """Those that describe topics. A seed's words do, however rare they are."""
        terms = ordered_vocabulary(self._without_people(self.vocabulary, continued))[0]
        if not self.phrases:
            return terms
        written = [text.lower().split() for text in self.phrases.texts]
        stopped = function_words(self.settings.language, written) | set(self.settings.stop_words)
        return pa.array(sorted({*terms.to_pylist(), *self.phrases.terms() - stopped}))

    def identity(self) -> dict[str, Any]:
        return {**self.settings.fitted(), **self.engine.identity()}

    def fit(self, refit: Refit) -> dict[str, Any]:
        task = self._task(refit)
        found = self.engine.train(task)
        order = np.argsort(-found.by_topic["term_counts"].sum(axis=1), kind="stable")
        seeds = dict(zip(found.planted, (topic.name for topic in task.planted), strict=True))
        columns = {name: values[order] for name, values in found.by_topic.items()} | found.columns
        columns |= {"terms": task.terms, "seeds": [seeds.get(topic) for topic in order]}
        fit = StoredFit.build(columns, self.parameters)

        topic_terms = _topic_terms(fit)
        similarity = np.empty((task.k, 0))
        if refit.previous:
            similarity = _similarity(topic_terms, task.terms, refit.previous)
            similarity = _as_known(similarity, order, found, task)
        sample = evenly_spaced(np.ones(len(self.rows), dtype=bool), PROFILE_ROWS)
        profile = self.profile(fit, sample)
        main = self._main_topics(fit, task, np.flatnonzero(sample))
        return {
            **columns,
            **traits(task.matrix.counts, sample, main, task.terms.to_pylist(), topic_terms),
            "names": self._names(fit, task, refit, similarity),
            "scores": score_records(self.engine.scores(fit, task, sample, profile)),
            "similarity": similarity,
            **profile.columns(),
        }

    def profile(self, fit: StoredFit, rows: Mask) -> Profile:
        return self.engine.profile(fit, rows)

    def coverage(self, fit: StoredFit) -> tuple[int, int]:
        return self.corpus.coverage(fit)

    def own_reason(self, fit: StoredFit, is_new: Mask) -> str | None:
        if self.settings.max_drift is None or not self._can_continue():
            return None
        subjects = self._steering.new_subjects(fit, is_new)
        return f"new subject: {len(subjects[0]):,} documents" if subjects else None

    def without_lost_terms(self, fit: StoredFit) -> dict[str, pa.Array]:
        if not fit.has("scored_terms"):
            return {}
        terms = fit.array("scored_terms")
        is_lost = self.corpus.lost_terms(terms, fit.vector("idf"))
        is_lost &= (
            positions(terms, pa.array(self.phrases.terms() if self.phrases else [], pa.string()))
            < 0
        )
        return {"scored_terms": pc.if_else(is_lost, None, terms)}

    def remarks(self, fit: StoredFit) -> list[str]:
        return list(self.input_remarks)

    @property
    def _steering(self) -> Steering:
        return Steering(self.settings, self.rows, self.corpus, self.engine, self.phrases)

    def _task(self, refit: Refit) -> Task:
        # Whoever changes the seed or the engine wants another fit, not the old one continued.
        is_same = refit.keeps(self.settings, "seed", "engine", "encoder")
        previous = refit.previous if is_same and refit.may_anchor and self._can_continue() else None
        terms = self.terms(previous)
        k = resolve_k(self.settings, refit, self.recommended_k)
        task = Task(k, terms, self.corpus.matrix(terms).capped(), [], previous, None, refit.is_new)
        return self._steering.steered(task, may_grow=self.settings.k == "auto")

    def _can_continue(self) -> bool:
        return self.settings.anchored and self.settings.engine in ("native", "embedding")

    @cached_property
    def _people(self) -> set[str]:
        people = self.reader.people() if self.reader else set()
        return people - {word.casefold() for word in self.settings.keep_words}

    def _without_people(self, vocabulary: pa.Table, continued: StoredFit | None) -> pa.Table:
        """But for the names that continued topics rest on."""
        people = self._people - set(continued.value("terms") if continued else ())
        terms = vocabulary["term"].to_pylist() if people else []
        is_kept = [not people.issuperset(term.split()) for term in terms]
        return vocabulary.filter(is_kept) if any(is_kept) else vocabulary

    def _main_topics(self, fit: StoredFit, task: Task, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        matrix = self.engine.matrix if isinstance(self.engine, EmbeddingEngine) else task.matrix
        return scoring.main_topics(fit, matrix[rows])

    def _names(
        self, fit: StoredFit, task: Task, refit: Refit, similarity: NDArray[np.float64]
    ) -> list[str | None]:
        seeds: list[str | None] = fit.value("seeds")
        if not self.reader:
            return seeds
        keys, words, as_terms, texts = self.reader.sample()
        main = self._main_topics(fit, task, positions(keys, self.rows.keys).astype(np.intp))
        old = (refit.previous and refit.previous.value("names")) or []
        earlier = [
            old[row.argmax()] if old and row.max() >= SAME_NAME_SIMILARITY else None
            for row in similarity
        ]
        sample = naming.Sample(words, as_terms, texts, main.tolist())
        names = naming.names(
            _topic_terms(fit), task.terms.to_pylist(), sample, self.settings.language, earlier
        )
        return [seed or name for seed, name in zip(seeds, names, strict=True)]


def _topic_terms(fit: StoredFit) -> TopicTerms:
    smoothed = fit.matrix("term_counts").astype(np.float64) + fit.value("term_prior")
    return np.asarray(smoothed / smoothed.sum(axis=1, keepdims=True))


def _similarity(new: TopicTerms, terms: pa.Array, previous: StoredFit) -> NDArray[np.float64]:
    """Two topics that share only what all topics share, such as greetings, are not alike."""
    old, old_terms = _topic_terms(previous), previous.array("terms")
    alike = quality.similarity(new, on_terms(old, old_terms, terms))
    own = on_terms(quality.own_terms(old), old_terms, terms)
    in_substance = quality.similarity(quality.own_terms(new), own)
    return np.where(in_substance >= LEAST_SUBSTANCE, alike, np.minimum(alike, in_substance))


def _as_known(
    similarity: NDArray[np.float64], order: NDArray[np.intp], found: Found, task: Task
) -> NDArray[np.float64]:
    """A seed's topic continues its own, a new subject none, and no topic takes another's place."""
    if not task.previous:
        return similarity
    is_allowed = np.ones(similarity.shape, bool)
    origins = np.full(task.k, -1) if found.origins is None else found.origins.copy()
    old_seeds = task.previous.value("seeds") or []
    for place, topic in zip(found.planted, task.planted, strict=True):
        if topic.name is None:
            is_allowed[order == place] = False
        elif topic.name in old_seeds:
            origins[place] = old_seeds.index(topic.name)
            similarity[order == place, origins[place]] = np.maximum(
                similarity[order == place, origins[place]], LEAST_SIMILARITY
            )
    for new, old in enumerate(origins[order]):
        if old >= 0:
            is_allowed[new], is_allowed[:, old] = False, False
            is_allowed[new, old] = True
    return np.where(
        is_allowed, similarity, np.minimum(similarity, np.nextafter(LEAST_SIMILARITY, 0))
    )
