"""Refit only for a reason: the one mechanism behind every kind of fit and sweep."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, ClassVar, Protocol

import numpy as np
import pyarrow as pa

from sortyard_models import drift
from sortyard_models.drift import Changes, Profile
from sortyard_models.errors import ModelError
from sortyard_models.rows import Mask, Rows
from sortyard_models.settings import Settings
from sortyard_models.stored import HISTORY, TRAINING, StoredFit


@dataclass(frozen=True)
class Refit:
    """What a learner is told about the fit that it is asked to make."""

    previous: StoredFit | None
    is_new: Mask
    is_requested: bool

    def keeps(self, settings: Settings, *names: str) -> bool:
        """Whether there is a previous fit, and it had the same values for these settings."""
        now = settings.fitted()
        return self.previous is not None and all(
            self.previous.settings.get(name) == now[name] for name in names
        )


class Learner(Protocol):
    """One kind of model, bound to its input."""

    parameters: ClassVar[pa.Schema]

    @property
    def settings(self) -> Settings: ...

    @property
    def rows(self) -> Rows: ...

    def identity(self) -> dict[str, Any]:
        """The settings, and the algorithm's version, whose change causes a refit."""

    def fit(self, refit: Refit) -> Mapping[str, Any]:
        """Values for `parameters`, and for any of the columns that all fits share."""

    def profile(self, fit: StoredFit, rows: Mask) -> Profile:
        """How the marked rows look to a stored fit."""


@dataclass(frozen=True)
class Decision:
    previous: StoredFit | None
    fit: StoredFit | None  # None where the previous one stands
    drift: list[dict[str, Any]]  # since the previous fit
    keeps_settings: bool


def schema_of(learner: Learner) -> pa.Schema:
    return pa.unify_schemas([HISTORY, TRAINING, learner.parameters])


def decide(
    learner: Learner, previous: StoredFit | None, *, is_requested: bool, is_accepted: bool
) -> Decision:
    """Measures the drift, and fits again if there is a reason."""
    rows = learner.rows
    if not len(rows):
        return Decision(previous, None, [], keeps_settings=True)

    started = time.perf_counter()
    changed = _changed_settings(learner, previous) if previous else []
    changes = Changes.since(previous, rows) if previous else Changes(np.ones(len(rows), bool), 0)
    # Rows cannot be shown to a fit that read them under other settings.
    is_comparable = not changed and not is_requested
    measures = drift.measure(
        previous if is_comparable else None, changes, learner.settings, learner.profile
    )
    if previous is None:
        reason: str | None = "first fit"
    elif is_requested:
        reason = "refit requested"
    else:
        reason = f"settings changed: {', '.join(changed)}" if changed else _moved(measures)
    if reason is None:
        return Decision(previous, None, measures, keeps_settings=True)

    learned = learner.fit(Refit(previous, changes.is_new, is_requested))
    values = {
        "fit_id": previous.value("fit_id") + 1 if previous else 1,
        "fitted_at": datetime.now(UTC).replace(tzinfo=None),
        "reason": reason,
        "settings": json.dumps(learner.identity(), ensure_ascii=False, sort_keys=True),
        "fingerprint": rows.fingerprint(),
        "row_count": len(rows),
        "duration_seconds": time.perf_counter() - started,
        "is_accepted": is_accepted,
        "training_keys": rows.key_texts,
        "training_hashes": rows.hashes,
        **learned,
    }
    return Decision(previous, StoredFit.build(values, schema_of(learner)), measures, not changed)


def score_records(scores: Mapping[str, float | None], split: str = "train") -> list[dict[str, Any]]:
    return [{"split": split, "metric": name, "value": value} for name, value in scores.items()]


def _changed_settings(learner: Learner, previous: StoredFit) -> list[str]:
    before, now = previous.settings, learner.identity()
    # A setting that a later release adds is absent from older fits. Its default keeps their
    # behaviour, or else the algorithm's version changes with it.
    defaults = {name: field.default for name, field in type(learner.settings).model_fields.items()}
    return [name for name in sorted(now) if now[name] != before.get(name, defaults.get(name))]


def _moved(measures: list[dict[str, Any]]) -> str | None:
    for row in measures:
        if row["refit_above"] is not None and row["value"] > row["refit_above"]:
            if row["metric"] == "changed_share":
                return f"rows changed: {row['value']:.1%}"
            return f"drift: {row['metric']} {row['value']:.3f}"
    return None


def resolve_k(settings: Settings, refit: Refit, recommended: int | None) -> int:
    """An automatic k stays as it is until a refit is requested."""
    k = settings.fitted()["k"]
    if k != "auto":
        return int(k)
    if refit.previous and refit.keeps(settings, "k") and not refit.is_requested:
        return len(refit.previous.array("ids"))
    if recommended is None:
        raise ModelError("`k: auto` needs the sweep's result. Build the sweep too, or set `k`.")
    return recommended
