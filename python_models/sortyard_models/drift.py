"""How far the input has moved since the stored fit."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sortyard_models.rows import Mask, Rows, evenly_spaced, positions
from sortyard_models.settings import Settings
from sortyard_models.stored import StoredFit

# Means over this many rows are exact enough to compare with a threshold.
PROFILE_ROWS = 5000

SCHEMA = pa.schema(
    {
        "metric": pa.string(),
        "value": pa.float64(),
        "refit_above": pa.float64(),
        "training_value": pa.float64(),
        "new_value": pa.float64(),
        "new_row_count": pa.int64(),
    }
)


@dataclass(frozen=True)
class Profile:
    """How some rows look to a fit. A part that cannot be measured on them is None."""

    unseen_share: float | None = None
    loss: float | None = None
    shares: NDArray[np.float64] | None = None

    def columns(self) -> dict[str, Any]:
        return {
            "training_unseen_share": self.unseen_share,
            "training_loss": self.loss,
            "training_shares": self.shares,
        }


@dataclass(frozen=True)
class Changes:
    is_new: Mask  # added or edited since the fit
    share: float = 0  # added, edited and deleted rows that teach, over those of the fit
    teaching_weight: float = 0  # the new rows' share of the rows that teach

    @staticmethod
    def since(fit: StoredFit, rows: Rows, teaching: tuple[Mask, Mask] | None) -> Changes:
        """`teaching` marks the rows that a fit learns from: then, and now. By default all do."""
        rows, hashes = rows.as_known_to(fit), fit.vector("training_hashes")
        taught, teaches = teaching or (np.ones(len(hashes), bool), np.ones(len(rows), bool))
        places = positions(rows.key_texts, fit.array("training_keys"))
        is_new = (places < 0) | (hashes[places] != rows.hashes)
        has_taught = (places >= 0) & taught[places]
        changed = (is_new & (teaches | has_taught)).sum() + taught.sum() - has_taught.sum()
        weight = (is_new & teaches).sum() / max(teaches.sum(), 1)
        return Changes(is_new, float(changed / taught.sum()), float(weight))


def measure(
    fit: StoredFit | None,
    changes: Changes,
    settings: Settings,
    profile: Callable[[StoredFit, Mask], Profile],
) -> list[dict[str, Any]]:
    """The rows of the drift table. Without a fit, only the changed rows are counted.

    Each difference is weighted by the new rows' share of the input, so that one threshold serves
    any size of batch: three odd rows cannot cause a refit, and a tenth of odd rows does.
    """
    new_count = int(changes.is_new.sum())
    weight = new_count / max(len(changes.is_new), 1)
    new = (
        profile(fit, evenly_spaced(changes.is_new, PROFILE_ROWS))
        if fit and new_count
        else Profile()
    )
    unseen, loss, shares = (fit.value(name) if fit else None for name in Profile().columns())

    more_unseen = more_loss = shift = 0.0
    if unseen is not None and new.unseen_share is not None:
        more_unseen = max(new.unseen_share - unseen, 0)
    if loss and new.loss:
        more_loss = max(math.log(new.loss / loss), 0)
    if shares is not None and new.shares is not None:
        shift = float(np.abs(new.shares - shares).sum() / 2)

    measures = [
        ("changed_share", changes.share, settings.max_changed_share, None, None),
        ("unseen_terms", weight * more_unseen, settings.max_drift, unseen, new.unseen_share),
        ("misfit", changes.teaching_weight * more_loss, settings.max_drift, loss, new.loss),
        ("share_shift", weight * shift, settings.max_drift, None, None),
    ]
    return [dict(zip(SCHEMA.names, (*row, new_count), strict=True)) for row in measures]
