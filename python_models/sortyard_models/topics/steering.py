"""What a fit owes to the user and to the fit before it: which topics go on, and which it adds."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sortyard_models.corpus import Corpus
from sortyard_models.errors import ModelError
from sortyard_models.rows import Mask, Rows, positions
from sortyard_models.stored import StoredFit
from sortyard_models.topics import neighbours, planting, scoring
from sortyard_models.topics.engine import Engine, Phrases, Planted, Task
from sortyard_models.topics.settings import TopicSettings

_SEED_ROWS = 10_000
# New subjects are looked for among so many old and new rows.
_OLD_ROWS, _NEW_ROWS = 12_000, 3_000
# A topic starts again once the user has taken away this share of its words.
_MOST_LOST_SHARE = 0.1


@dataclass(frozen=True)
class Steering:
    settings: TopicSettings
    rows: Rows
    corpus: Corpus
    engine: Engine
    phrases: Phrases | None

    def steered(self, task: Task, *, may_grow: bool) -> Task:
        """With its planted topics. If k may grow, no old topic makes room for them."""
        previous = task.previous
        if previous is None:
            k = max(task.k, len(self.settings.seeds) + 1)
            return replace(task, k=k, planted=list(self._seeds(k, None)))
        seeds = list(self._seeds(task.k, previous))
        was_seeded = np.array([name in self.settings.seeds for name in _seed_names(previous)])
        is_continued, is_new = ~was_seeded, task.is_new
        if self._has_other_words(previous):
            counts = previous.matrix("term_counts")
            is_lost = positions(previous.array("terms"), task.terms) < 0
            is_continued &= counts @ is_lost <= _MOST_LOST_SHARE * counts.sum(axis=1)
            is_added = positions(task.terms, previous.array("terms")) < 0
            if is_new is not None:
                is_new = is_new | (task.matrix.counts @ is_added > 0)

        subjects = [] if is_new is None else self.new_subjects(previous, is_new)
        taken = np.concatenate([[], *(seed.rows for seed in seeds)])
        subjects = [rows for rows in subjects if np.isin(rows, taken).mean() < 0.5]
        k = task.k
        if may_grow:
            k += len(seeds) - int(was_seeded.sum()) + len(subjects)
        # With a fixed k each one costs an old topic.
        room = len(subjects) if may_grow else min(max(k // 5, 1), k - len(seeds) - 1)
        planted = [*seeds, *map(Planted, subjects[:room])]
        return replace(task, k=k, planted=planted, is_continued=is_continued, is_new=is_new)

    def new_subjects(self, fit: StoredFit, is_new: Mask) -> list[NDArray[np.intp]]:
        """The rows of each compact group of new documents that no topic explains."""
        if min(is_new.sum(), (~is_new).sum()) < planting.LEAST_NEW_SUBJECT:
            return []
        old, new = self._sample(~is_new, _OLD_ROWS), self._sample(is_new, _NEW_ROWS)
        rows = np.concatenate([old, new])
        topics = scoring.main_topics(fit, self.corpus.take(scoring.scorer(fit).terms, rows))
        points = self.engine.points(rows)
        has_words = neighbours.dense((points * points).sum(axis=1)) > 0.5
        is_kept = has_words & ((topics >= 0) | is_new[rows])
        rows, topics, points = rows[is_kept], topics[is_kept], points[is_kept]
        if not len(old_topics := topics[~is_new[rows]]):
            return []
        # A topic whose old documents are all gone still explains the new ones that it gets.
        is_taken_over = (topics >= 0) & ~np.isin(topics, old_topics)
        subjects = planting.new_subjects(points, old_topics)
        return [rows[members] for members in subjects if is_taken_over[members].mean() < 0.5]

    def _seeds(self, k: int, previous: StoredFit | None) -> Iterator[Planted]:
        """A seed that is as it was keeps its documents."""
        if not self.phrases:
            return
        kept: dict[str, NDArray[np.intp]] = {}
        rows = self._sample(np.ones(len(self.rows), bool), _SEED_ROWS)
        if previous and previous.has("training_keys"):
            main = scoring.main_topics(previous, self.corpus.matrix(scoring.scorer(previous).terms))
            before = previous.settings.get("seeds", {})
            for place, name in enumerate(_seed_names(previous)):
                if name and before[name] == self.settings.seeds.get(name):
                    kept[name] = self._sample(main == place, _SEED_ROWS // 2)
            kept = {
                name: own for name, own in kept.items() if len(own) >= planting.LEAST_NEW_SUBJECT
            }
        if kept.keys() < self.settings.seeds.keys():
            points = self.engine.points(rows, with_phrases=True)
            points, phrases = points[: len(rows)], points[len(rows) :]
            graph = neighbours.links(points)
        batches = self.phrases.corpus.read_counts(None)
        known = {key for batch in batches for key in batch[0].to_pylist()}
        own = range(0)
        for name, examples in self.settings.seeds.items():
            own = range(own.stop, own.stop + len(examples))
            if known.isdisjoint(own):
                raise ModelError(f"The phrases of the seed `{name}` hold no word.")
            if name not in kept:
                kept[name] = rows[
                    planting.seed_members(phrases[own.start : own.stop], points, graph, k)
                ]
            yield Planted(kept[name], name, own)

    def _has_other_words(self, previous: StoredFit) -> bool:
        now, before = self.settings.fitted(), previous.settings
        return previous.has("training_keys") and any(
            now[name] != before.get(name, []) for name in ("stop_words", "keep_words", "language")
        )

    def _sample(self, among: Mask, most: int) -> NDArray[np.intp]:
        """By the rows' hashes, so that later samples repeat it, and find its embeddings stored."""
        rows = np.flatnonzero(among)
        return rows[np.argsort(self.rows.hashes[rows], kind="stable")[:most]]


def _seed_names(fit: StoredFit) -> list[str | None]:
    return list(fit.value("seeds") or [None] * len(fit.array("ids")))
