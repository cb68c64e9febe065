"""The engines of latent Dirichlet allocation: `native`, `gensim` and `sklearn`."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from sortyard_models.corpus import Corpus, TermMatrix, on_terms, ordered_vocabulary
from sortyard_models.drift import Profile
from sortyard_models.resources import thread_count
from sortyard_models.rows import Mask
from sortyard_models.stored import StoredFit
from sortyard_models.topics import lda
from sortyard_models.topics.engine import Found, Phrases, Scorer, Task
from sortyard_models.topics.settings import TopicSettings

# A seed's phrases weigh as much as this share of a topic of the mean size.
_PHRASE_SHARE = 0.1


@dataclass(frozen=True)
class LdaEngine:
    settings: TopicSettings
    corpus: Corpus
    vocabulary: pa.Table
    phrases: Phrases | None

    def identity(self) -> dict[str, Any]:
        return {"algorithm_version": lda.ALGORITHM_VERSION}

    def points(self, rows: NDArray[np.intp], *, with_phrases: bool = False) -> sparse.csr_array:
        terms, idf = ordered_vocabulary(self.vocabulary)
        matrices = [self.corpus.take(terms, rows)]
        if with_phrases and self.phrases:
            matrices.append(self.phrases.corpus.matrix(terms))
        return sparse.vstack([m.unit_tf_idf(idf, log_counts=True) for m in matrices], format="csr")

    def train(self, task: Task) -> Found:
        model = self._train(task)
        by_topic = {name: getattr(model, name) for name in ("term_counts", "document_prior")}
        others = {name: value for name, value in vars(model).items() if name not in by_topic}
        return Found(by_topic, others, list(range(task.k - len(task.planted), task.k)))

    def _train(self, task: Task) -> lda.LdaModel:
        settings, counts = self.settings, task.matrix.counts
        options: dict[str, Any] = {"seed": settings.seed, "threads": thread_count()}
        planted = self._planted_counts(task)
        if task.previous and task.is_continued is not None:
            old = stored_model(task.previous, task.is_continued)
            carried = on_terms(old.term_counts, task.previous.array("terms"), task.terms)
            if carried.sum() > old.term_counts.sum() / 2:
                is_new = _mostly_unknown(counts, carried) if task.is_new is None else task.is_new
                anchor = replace(old, term_counts=carried)
                return lda.refit(counts, task.k, anchor, is_new=is_new, planted=planted, **options)
        model = lda.fit(counts, task.k, engine=settings.engine, **options)
        if not task.planted:
            return model
        is_new = np.zeros(counts.shape[0], bool)
        return lda.refit(counts, task.k, model, is_new=is_new, planted=planted, anchor=0, **options)

    def _planted_counts(self, task: Task) -> NDArray[np.float32]:
        counts = np.zeros((len(task.planted), len(task.terms)), np.float32)
        phrases = self.phrases.corpus.matrix(task.terms).counts if self.phrases else None
        for row, planted in zip(counts, task.planted, strict=True):
            row += task.matrix.counts[planted.rows].sum(axis=0)
            if phrases is not None:
                words = phrases[np.array(planted.phrases, int)].sum(axis=0)
                row += (
                    words * _PHRASE_SHARE * task.matrix.counts.sum() / task.k / max(words.sum(), 1)
                )
        return counts

    def profile(self, fit: StoredFit, rows: Mask) -> Profile:
        matrix, model = self.corpus.matrix(fit.array("terms"), rows).capped(), stored_model(fit)
        counts = matrix.counts[matrix.has_terms]
        if not counts.shape[0]:
            return Profile(matrix.unseen_share())
        shares = lda.infer(counts, model, threads=thread_count())
        log_likelihood = lda.log_likelihoods(counts, shares, model).sum()
        perplexity = float(np.exp(-log_likelihood / counts.data.sum(dtype=np.float64)))
        return Profile(matrix.unseen_share(), perplexity, shares.mean(axis=0, dtype=np.float64))

    def scores(self, fit: StoredFit, task: Task, rows: Mask, profile: Profile) -> dict[str, Any]:
        """Perplexity depends on the vocabulary. Its reduction from one topic's compares fits."""
        if profile.loss is None:
            return {}
        totals, sample = task.matrix.counts.sum(axis=0, dtype=np.float64), task.matrix.counts[rows]
        probabilities = totals[sample.indices] / totals.sum()
        one_topic = np.exp(-np.average(np.log(probabilities), weights=sample.data))
        return {
            "training_perplexity": profile.loss,
            "perplexity_reduction": float(1 - profile.loss / one_topic),
        }


def stored_model(fit: StoredFit, topics: Mask | slice = slice(None)) -> lda.LdaModel:
    return lda.LdaModel(
        term_counts=fit.matrix("term_counts")[topics],
        document_prior=fit.vector("document_prior")[topics],
        term_prior=fit.value("term_prior"),
        sweeps=fit.value("sweeps"),
        converged=fit.value("converged"),
    )


def scorer(fit: StoredFit, topics: Mask) -> Scorer:
    model = stored_model(fit, topics)

    def score(matrix: TermMatrix) -> tuple[NDArray[np.float32], None]:
        return lda.infer(matrix.counts, model, threads=thread_count()), None

    return Scorer(fit.array("terms"), score)


def _mostly_unknown(counts: sparse.csr_array, carried: NDArray[Any]) -> Mask:
    """A sketch does not say which rows it saw, but it cannot have seen many like these."""
    return np.asarray(2 * (counts @ carried.any(axis=0).astype(np.float32)) < counts.sum(axis=1))
