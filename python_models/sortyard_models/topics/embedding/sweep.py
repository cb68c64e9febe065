"""Compares groupings by meaning over k, and recommends one."""

from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from sortyard_models.embeddings.static import Vectors
from sortyard_models.errors import ModelError
from sortyard_models.sweeps import Sweep, selection_records
from sortyard_models.topics import neighbours, quality, spherical
from sortyard_models.topics.embedding import grouping
from sortyard_models.topics.embedding.engine import SAMPLE_ROWS, TERM_PRIOR, EmbeddingEngine
from sortyard_models.topics.learner import TopicLearner
from sortyard_models.topics.spherical import Groups
from sortyard_models.topics.sweep import top_term_records

# It ends where a list of topics stops being something to read.
DEFAULT_GRID = (2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 32, 40, 50)
LEAST_MEAN_SIZE = 10
# Less modularity than this is not worth more topics.
LEAST_GAIN = 0.002
CLEARER, LEAST_CLEAR = 1.05, 0.1
_RESTARTS = 2


class EmbeddingSweep(Sweep):
    def __init__(self, learner: TopicLearner, engine: EmbeddingEngine) -> None:
        super().__init__(learner, learner.settings)
        self._learner, self._engine = learner, engine

    def compare(self, random: np.random.Generator) -> dict[str, Any]:
        settings, terms = self.settings, self._learner.terms()
        rows = np.sort(
            self._engine.distinct_rows()[: min(settings.sweep_rows or SAMPLE_ROWS, SAMPLE_ROWS)]
        )
        most = max(len(rows) // LEAST_MEAN_SIZE, 2)
        grid = sorted(set(settings.sweep_k or [k for k in DEFAULT_GRID if k <= most]))
        if grid[-1] > len(rows):
            raise ModelError(
                f"The sweep has {len(rows)} different documents, too few for k = {grid[-1]}. "
                "Set `k`, or lower `sweep_k`."
            )
        with threadpool_limits(1, user_api="blas"):
            meanings = self._engine.points(rows)
            graph = neighbours.links(meanings)
            points = grouping.smoothed(meanings, graph)
            found = {k: grouping.fresh_groups(points, k, settings.seed, _RESTARTS) for k in grid}

        counts = self._learner.corpus.take(terms, rows).counts
        modularities = {k: modularity(graph, groups) for k, groups in found.items()}
        silhouettes = {k: silhouette(meanings, groups) for k, groups in found.items()}
        columns: dict[str, Any] = {"selection": [], "partitions": [], "top_terms": []}
        for k, groups in found.items():
            groups = np.argsort(np.argsort(-np.bincount(groups), kind="stable"))[groups]
            smoothed = (spherical.membership(groups, k) @ counts).toarray().astype(
                float
            ) + TERM_PRIOR
            topic_terms = smoothed / smoothed.sum(axis=1, keepdims=True)
            scores = {
                "modularity": modularities[k],
                "silhouette": silhouettes[k],
                **quality.of_top_terms(counts, topic_terms),
            }
            nearness = (points * spherical.centres(points, groups, k)[groups]).sum(axis=1)
            columns["selection"] += selection_records(k, None, scores)
            columns["partitions"].append({"k": k, "groups": groups + 1, "shares": nearness})
            columns["top_terms"] += top_term_records(topic_terms, terms)
        best = min(k for k in grid if modularities[k] >= max(modularities.values()) - LEAST_GAIN)
        rule = "It is the fewest that keep like documents together about as well as any number."
        # Modularity gains from cutting up even a uniform group, if there are few of them.
        clearest = max((k for k in grid if k <= best), key=silhouettes.__getitem__)
        if silhouettes[clearest] > max(CLEARER * silhouettes[best], LEAST_CLEAR):
            best, rule = (
                clearest,
                "With that many, the topics lie clearly further apart than with more.",
            )
        return columns | {
            "recommended_k": best,
            "rule": rule,
            "sample_keys": self.rows.key_texts.take(rows),
        }


def modularity(graph: sparse.csr_array, groups: Groups) -> float:
    """The share of links that stay inside a group, less that share by chance (Newman 2006)."""
    members = spherical.membership(groups, int(groups.max()) + 1)
    between = (members @ graph @ members.T).toarray().astype(np.float64)
    between /= between.sum()
    return float(between.trace() - np.square(between.sum(axis=1)).sum())


def silhouette(points: Vectors, groups: Groups) -> float:
    """By cosine distance, whose mean to a group needs only the sum of its points."""
    sizes, own = np.bincount(groups), (np.arange(len(groups)), groups)
    totals = sizes - points @ (spherical.membership(groups, len(sizes)) @ points).T
    inside = totals[own] / np.maximum(sizes[groups] - 1, 1)
    totals[own] = np.inf
    outside = (totals / sizes).min(axis=1)
    widths = (outside - inside) / np.maximum(np.maximum(inside, outside), 1e-12)
    return float(np.where(sizes[groups] > 1, widths, 0).mean())
