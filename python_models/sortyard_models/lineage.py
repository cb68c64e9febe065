"""Which topic or cluster of a new fit continues which one of the fit before."""

import hashlib
from collections.abc import Collection
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sortyard_models.stored import StoredFit

LEAST_SIMILARITY = 0.5


def columns(
    similarity: NDArray[np.float64],
    previous: StoredFit | None,
    last_id: int,
    named: Collection[int],
    origin: str,
) -> dict[str, Any]:
    """A new id lies above `last_id`, and is none of the `named` ones, whose names mean others.

    Its token, a digest of `origin`, tells it from the same number in another warehouse.
    """
    from scipy.optimize import linear_sum_assignment

    old_ids = previous.value("ids") if previous else []
    eligible = np.where(similarity >= LEAST_SIMILARITY, similarity, 0)
    pairs = zip(*linear_sum_assignment(eligible, maximize=True), strict=True)
    continues = {new: old for new, old in pairs if eligible[new, old] > 0}

    tokens = births(previous) if previous else {}
    unused = (number for number in count(last_id + 1) if number not in named)
    events: list[dict[str, Any]] = []
    for new, row in enumerate(similarity):
        if new in continues:
            old = continues[new]
            events.append({"id": old_ids[old], "event": "continued", "similarity": row[old]})
        else:
            last_id = next(unused)
            tokens[last_id] = hashlib.sha256(origin.encode()).hexdigest()[:8]
            events.append(
                {"id": last_id, "event": "new", "similarity": row.max() if len(row) else None}
            )
    ids = [event["id"] for event in events]
    for old in sorted(set(range(len(old_ids))) - set(continues.values())):
        nearest = similarity[:, old].max()
        events.append({"id": old_ids[old], "event": "retired", "similarity": nearest})
    return {"ids": ids, "lineage": events, "last_id": last_id, "births": list(tokens.items())}


def births(fit: StoredFit) -> dict[int, str]:
    """Each id's token. Format 1 kept none."""
    if not fit.has("births"):
        return dict.fromkeys(range(1, fit.value("last_id") + 1), "")
    return {birth["id"]: birth["token"] for birth in fit.value("births")}
