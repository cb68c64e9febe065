"""Which topic or cluster of a new fit continues which one of the fit before."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sortyard_models.stored import StoredFit

LEAST_SIMILARITY = 0.5


@dataclass(frozen=True)
class Lineage:
    ids: NDArray[np.int32]  # one for each group of the new fit, in its order
    events: list[dict[str, Any]]
    last_id: int

    @staticmethod
    def first(group_count: int) -> "Lineage":
        return _match(np.empty((group_count, 0)), np.empty(0, np.int32), last_id=0)

    @staticmethod
    def after(previous: StoredFit, similarity: NDArray[np.float64]) -> "Lineage":
        """`similarity` runs from 0 to 1, with a row per new group and a column per old one."""
        return _match(similarity, previous.vector("ids"), last_id=previous.value("last_id"))

    def columns(self) -> dict[str, Any]:
        return {"ids": self.ids, "lineage": self.events, "last_id": self.last_id}


def _match(similarity: NDArray[np.float64], old_ids: NDArray[np.int32], *, last_id: int) -> Lineage:
    from scipy.optimize import linear_sum_assignment

    eligible = np.where(similarity >= LEAST_SIMILARITY, similarity, 0)
    pairs = zip(*linear_sum_assignment(eligible, maximize=True), strict=True)
    continues = {new: old for new, old in pairs if eligible[new, old] > 0}

    events: list[dict[str, Any]] = []
    for new, row in enumerate(similarity):
        if new in continues:
            old = continues[new]
            events.append({"id": int(old_ids[old]), "event": "continued", "similarity": row[old]})
        else:
            last_id += 1
            nearest = row.max() if len(row) else None
            events.append({"id": last_id, "event": "new", "similarity": nearest})
    ids = np.array([event["id"] for event in events], dtype=np.int32)
    for old in sorted(set(range(len(old_ids))) - set(continues.values())):
        nearest = similarity[:, old].max()
        events.append({"id": int(old_ids[old]), "event": "retired", "similarity": nearest})
    return Lineage(ids, events, last_id)
