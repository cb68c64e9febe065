"""Documents that must have a topic of their own: those of a seed, and those of a new subject."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from sortyard_models.topics.neighbours import Points, averaging, dense, nearest

Members = NDArray[np.intp]

# A seed starts from so many documents near each phrase, if they are this like it.
_STARTS_PER_PHRASE, _LEAST_LIKENESS = 10, 0.35
# No member is less like those than this share of how alike they are themselves.
_LEAST_CLOSENESS = 0.4
_WALK_STEPS, _RESTART_SHARE = 25, 0.05
# Its group is from the first to the second times as large as the mean topic.
_SEED_SIZES = (0.5, 1.5)
# A larger group keeps more of its links by size alone.
_SIZE_PENALTY = 0.1

_NEIGHBOURS = 15
# A smaller group of new documents is no reason for a topic.
LEAST_NEW_SUBJECT = 25
# Its documents' neighbours are new ones at least at these odds, and at this many times chance's.
_LEAST_ODDS, _LEAST_ODDS_RATIO = 1.0, 8
_SHARE_THAT_JOINS = 0.2


def seed_members(phrases: Points, points: Points, graph: sparse.csr_array, k: int) -> Members:
    """The best-separated group that a random walk from the phrases finds (Andersen et al. 2006).

    It is empty if nothing is like them.
    """
    size = points.shape[0]
    found = nearest(phrases, points, int(np.clip(size // (4 * k), 1, _STARTS_PER_PHRASE)))
    likeness = np.take_along_axis(dense(phrases @ points.T), found, axis=1)
    start = np.bincount(found[likeness >= _LEAST_LIKENESS], minlength=size).astype(np.float32)
    if not start.any():
        return np.empty(0, np.intp)
    step, reached = averaging(graph), start
    for _ in range(_WALK_STEPS):
        reached = _RESTART_SHARE * start + (1 - _RESTART_SHARE) * (step @ reached)
    # A subject that is smaller than usual must not be filled up with others.
    closeness = dense(points @ (points.T @ start))
    reached = reached * (closeness >= _LEAST_CLOSENESS * np.average(closeness, weights=start))
    least, most = (max(round(share * size / k), 1) for share in _SEED_SIZES)
    order = np.argsort(-reached, kind="stable")[: min(most, np.count_nonzero(reached))]
    within = graph[order][:, order]
    inside = np.cumsum(2 * sparse.tril(within).sum(axis=1) - within.diagonal())
    kept_share = inside / np.cumsum(graph.sum(axis=1)[order])
    kept_share /= np.arange(1, len(order) + 1) ** _SIZE_PENALTY
    kept_share[: min(least, len(order)) - 1] = 0
    return order[: kept_share.argmax() + 1]


def new_subjects(points: Points, old_topics: NDArray[np.intp]) -> list[Members]:
    """Groups of new documents that lie near each other and apart from the old, the largest first.

    The old documents come first in `points`, and `old_topics` has their main topics. Ordinary new
    documents are spread among the old, so few of their neighbours are new.
    """
    old_count, new_count = len(old_topics), points.shape[0] - len(old_topics)
    found = nearest(points[old_count:], points, _NEIGHBOURS + 1) - old_count
    is_new = found >= 0
    rows = np.repeat(np.arange(new_count), is_new.sum(axis=1))
    graph = sparse.csr_array((np.ones(len(rows)), (rows, found[is_new])), (new_count, new_count))
    new_share = (is_new.sum(axis=1) - 1) / _NEIGHBOURS
    around = (graph @ new_share) / np.maximum(graph.sum(axis=1), 1)
    odds = max(_LEAST_ODDS, _LEAST_ODDS_RATIO * new_count / old_count)
    core = np.flatnonzero(np.minimum(new_share, around) >= odds / (1 + odds))
    if len(core) < LEAST_NEW_SUBJECT:
        return []
    _, parts = connected_components(graph[core][:, core], directed=False)

    subjects, is_free = [], np.ones(new_count, bool)
    sizes = np.bincount(parts)
    for part in np.argsort(-sizes, kind="stable")[: (sizes >= LEAST_NEW_SUBJECT).sum()]:
        is_member = np.isin(np.arange(new_count), core[parts == part])
        is_member |= graph @ is_member >= _SHARE_THAT_JOINS * _NEIGHBOURS
        members = np.flatnonzero(is_member & is_free)
        near = np.unique(found[members][~is_new[members]]).astype(np.intp) + old_count
        if len(members) >= LEAST_NEW_SUBJECT and not _is_an_old_topic(
            members + old_count, near, points, old_topics
        ):
            is_free[members] = False
            subjects.append(members + old_count)
    return subjects


def _is_an_old_topic(
    members: Members, near: Members, points: Points, old_topics: NDArray[np.intp]
) -> bool:
    """A small topic that has grown: most of its documents now lie among the group's."""
    if not len(near):
        return False
    is_among = (
        np.isin(nearest(points[near], points, _NEIGHBOURS + 1), members).mean(axis=1) >= 1 / 3
    )
    sizes = np.bincount(old_topics)
    return bool((2 * np.bincount(old_topics[near[is_among]], minlength=len(sizes)) > sizes).any())
