"""Compares LDA models over k, and recommends one."""

import math
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse
from threadpoolctl import threadpool_limits

from sortyard_models.errors import ModelError
from sortyard_models.resources import thread_count
from sortyard_models.rows import Mask
from sortyard_models.sweeps import Sweep, held_out_folds, sample_rows, selection_records
from sortyard_models.topics import lda, quality
from sortyard_models.topics.learner import TopicLearner
from sortyard_models.topics.scoring import main_shares

DEFAULT_GRID = (3, 6, 10, 16, 25, 40)
# The default grid is coarse, so the gap below its best k is halved this many times.
REFINEMENTS = 2
# A gain in perplexity below this share is not worth more topics, however alike the folds are.
LEAST_GAIN = 0.01
HOLDOUT_PARTS = 5
SHOWN_TERMS = 20
# A fresh fit itself starts with about a quarter more topics, and merges them down.
NEAR_SHARE = 0.75
# Further passes lower the perplexity by far less than LEAST_GAIN.
MOST_PASSES = 64


@dataclass(frozen=True)
class _Trial:
    perplexities: list[float]
    selection: list[dict[str, Any]]
    partition: dict[str, Any]
    top_terms: list[dict[str, Any]]


class TopicSweep(Sweep):
    def __init__(self, learner: TopicLearner) -> None:
        super().__init__(learner, learner.settings)
        self._learner, self._engine = learner, learner.settings.engine

    def compare(self, random: np.random.Generator) -> dict[str, Any]:
        settings = self._learner.settings
        terms = self._learner.terms()
        matrix = self._learner.corpus.matrix(terms)
        usable = np.flatnonzero(matrix.has_terms)
        sample = usable[sample_rows(len(usable), settings.sweep_rows, random)]
        counts = matrix.capped().counts[sample]
        folds = held_out_folds(len(sample), settings.sweep_folds, random)
        most = len(sample) - max((int(fold.sum()) for fold in folds), default=0)
        grid = settings.sweep_k or [k for k in DEFAULT_GRID if k <= min(most // 2, len(terms))]
        if not grid or max(grid) > most:
            raise ModelError(
                f"The sweep has {most} documents to train on, too few for k = "
                f"{max(grid or DEFAULT_GRID[:1])}. Set `k`, or lower `sweep_k`."
            )

        # Whole fits side by side lose less time to waiting than the cores inside one fit do.
        trials: dict[int, _Trial] = {}
        seed, attempt = self.settings.seed, partial(self._try, counts, folds, terms)
        # A series of fits for each fold, one for all rows, and one for all with another seed.
        series = [*((counts[~fold], seed) for fold in folds), (counts, seed), (counts, seed + 1)]
        with threadpool_limits(1), ThreadPoolExecutor(thread_count()) as pool:
            pending = sorted(set(grid), reverse=True)
            for _ in range(1 if settings.sweep_k else 1 + REFINEMENTS):
                fitting = [
                    [pool.submit(self._fit_each, *one, run) for one in series]
                    for run in self._runs(pending)
                ]
                models = [
                    of_k for run in fitting for of_k in zip(*(f.result() for f in run), strict=True)
                ]
                trials |= zip(pending, pool.map(attempt, pending, models), strict=True)
                best, rule = recommend({k: trial.perplexities for k, trial in trials.items()})
                below = max((k for k in trials if k < best), default=best)
                pending = sorted({round(math.sqrt(below * best))} - set(trials))
        ordered = [trials[k] for k in sorted(trials)]
        return {
            "recommended_k": best,
            "rule": rule,
            "sample_keys": self.rows.key_texts.take(sample),
            "selection": [row for trial in ordered for row in trial.selection],
            "partitions": [trial.partition for trial in ordered],
            "top_terms": [row for trial in ordered for row in trial.top_terms],
        }

    def _runs(self, falling: list[int]) -> list[list[int]]:
        """Values of k so near that each fit can be narrowed from the one before."""
        runs: list[list[int]] = []
        for k in falling:
            if runs and k >= NEAR_SHARE * runs[-1][-1] and self._engine == "native":
                runs[-1].append(k)
            else:
                runs.append([k])
        return runs

    def _fit_each(self, counts: sparse.csr_array, seed: int, run: list[int]) -> list[lda.LdaModel]:
        options = {"seed": seed, "threads": 1, "max_sweeps": MOST_PASSES}
        models = [lda.fit(counts, run[0], engine=self._engine, **options)]
        for k in run[1:]:
            models.append(lda.narrowed(counts, models[-1], k, threads=1))
        return models

    def _try(
        self,
        counts: sparse.csr_array,
        folds: list[Mask],
        terms: pa.Array,
        k: int,
        models: Sequence[lda.LdaModel],
    ) -> _Trial:
        *of_folds, of_all, of_other_seed = models
        seed, perplexities, selection = self.settings.seed, [], []
        for fold, (is_held_out, model) in enumerate(zip(folds, of_folds, strict=True), start=1):
            held_out = counts[is_held_out]
            score = partial(lda.perplexity, model=model, seed=seed, threads=1)
            whole, bound = score(held_out), lda.perplexity_bound(held_out, model, threads=1)
            selection += selection_records(
                k, fold, {"perplexity": whole, "perplexity_bound": bound}
            )
            # A lone holdout has no other folds to show its noise, so its parts stand in for them.
            parts = range(min(HOLDOUT_PARTS, held_out.shape[0]))
            perplexities += (
                [whole] if len(folds) > 1 else [score(held_out[i::HOLDOUT_PARTS]) for i in parts]
            )

        model = _largest_first(of_all)
        shares = main_shares(lda.infer(counts, model, threads=1))
        topic_terms = model.topic_terms
        other_seed = of_other_seed.topic_terms
        selection += selection_records(k, None, _scores(counts, topic_terms, shares, other_seed))
        partition = {"k": k, "groups": shares.argmax(axis=1) + 1, "shares": shares.max(axis=1)}
        return _Trial(perplexities, selection, partition, top_term_records(topic_terms, terms))


def top_term_records(topic_terms: quality.TopicTerms, terms: pa.Array) -> list[dict[str, Any]]:
    return [
        {"k": len(topic_terms), "topic_id": topic + 1, "term": term, "probability": probability}
        for topic, top in enumerate(quality.top_terms(topic_terms, SHOWN_TERMS))
        for term, probability in zip(
            terms.take(top).to_pylist(), topic_terms[topic, top], strict=True
        )
    ]


def recommend(perplexities: Mapping[int, Sequence[float]]) -> tuple[int, str]:
    """The smallest k whose mean perplexity is within one standard error, or 1%, of the lowest."""
    means = {k: float(np.mean(folds)) for k, folds in perplexities.items()}
    best = min(means, key=means.__getitem__)
    folds = perplexities[best]
    error = float(np.std(folds, ddof=1)) / math.sqrt(len(folds)) if len(folds) > 1 else 0
    limit = means[best] + max(error, LEAST_GAIN * means[best])
    margin = (
        "the noise between samples" if error > LEAST_GAIN * means[best] else f"{LEAST_GAIN:.0%}"
    )
    rule = f"It is the fewest that predict unseen documents within {margin} of the best, at {best}."
    return min(k for k, mean in means.items() if mean <= limit), rule


def _largest_first(model: lda.LdaModel) -> lda.LdaModel:
    order = np.argsort(-model.term_counts.sum(axis=1), kind="stable")
    return replace(
        model, term_counts=model.term_counts[order], document_prior=model.document_prior[order]
    )


def _scores(
    counts: sparse.csr_array,
    topic_terms: quality.TopicTerms,
    shares: quality.TopicTerms,
    other_seed: quality.TopicTerms,
) -> dict[str, float | None]:
    return {
        "cao_juan": quality.cao_juan(topic_terms),
        "arun": quality.arun(topic_terms, counts.sum(axis=1) @ shares),
        "deveaud": quality.deveaud(topic_terms),
        **quality.of_top_terms(counts, topic_terms),
        "stability": quality.stability(topic_terms, other_seed),
    }
