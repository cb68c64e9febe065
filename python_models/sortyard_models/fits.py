"""Refit only for a reason: the one mechanism behind every kind of fit and sweep."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import numpy as np
import pyarrow as pa

from sortyard_models import drift, lineage, sketches
from sortyard_models.drift import Changes, Profile
from sortyard_models.errors import ModelError
from sortyard_models.rows import Mask, Rows
from sortyard_models.settings import Settings
from sortyard_models.sketches import Committed
from sortyard_models.stored import HISTORY, TRAINING, StoredFit


@dataclass(frozen=True)
class Refit:
    """What a learner is told about the fit that it is asked to make."""

    previous: StoredFit | None  # the fit to continue: the warehouse's, or a sketch of another's
    is_new: Mask | None  # not known of a sketch
    is_requested: bool
    may_anchor: bool = True

    def keeps(self, settings: Settings, *names: str) -> bool:
        """Whether there is a previous fit, and it had the same values for these settings."""
        return self.previous is not None and not set(names) & set(
            _differences(settings, settings.fitted(), self.previous)
        )


class Learner(Protocol):
    """One kind of model, bound to its input."""

    parameters: ClassVar[pa.Schema]

    if TYPE_CHECKING:
        # Only declared: as inherited properties, they would block the fields of a dataclass.
        @property
        def settings(self) -> Settings: ...

        @property
        def rows(self) -> Rows: ...

        @property
        def wording(self) -> str | None:
            """How the text was read into the present counts. A fit freezes it."""

    def identity(self) -> dict[str, Any]:
        """The settings, and the algorithm's version, whose change causes a refit."""

    def fit(self, refit: Refit) -> Mapping[str, Any]:
        """Values for `parameters`, and for any of the columns that all fits share.

        A model of groups adds `similarity`, from 0 to 1, of each new group to each continued one.
        """

    def profile(self, fit: StoredFit, rows: Mask) -> Profile:
        """How the marked rows look to a stored fit."""

    def coverage(self, fit: StoredFit) -> tuple[int, int]:
        """How many rows get a result from the fit, and how many hold anything to go by."""

    def teaching(self, fit: StoredFit) -> tuple[Mask, Mask] | None:
        """The rows that can be learned from, among the fit's and the present ones, if not all."""
        return None

    def own_reason(self, fit: StoredFit, is_new: Mask) -> str | None:
        """A reason to refit that only this kind of model has."""
        return None

    def without_lost_terms(self, fit: StoredFit) -> dict[str, pa.Array]:
        """Columns of a fit that knows rare words, less those that only deleted rows had."""
        return {}

    def remarks(self, fit: StoredFit) -> list[str]:
        """What the user should know about the fit and the present rows."""
        return []


@dataclass(frozen=True)
class Decision:
    previous: StoredFit | None
    fit: StoredFit | None  # None where the previous one stands
    drift: list[dict[str, Any]]  # since the previous fit
    keeps_settings: bool  # of the fit that it continues


def schema_of(learner: Learner) -> pa.Schema:
    return pa.unify_schemas([HISTORY, TRAINING, learner.parameters])


def decide(
    learner: Learner,
    previous: StoredFit | None,
    committed: Committed | None = None,
    *,
    is_requested: bool,
    is_accepted: bool,
) -> Decision:
    """Measures the drift, and fits again if there is a reason."""
    rows, schema, committed = learner.rows, schema_of(learner), committed or Committed()
    if not len(rows):
        return Decision(previous, None, [], keeps_settings=True)

    started = time.perf_counter()
    sketch = committed.to_continue(previous)
    continued = sketches.restore(sketch, schema) if sketch else previous
    changed = _differences(learner.settings, learner.identity(), continued) if continued else []
    changes = Changes(np.ones(len(rows), bool))
    if previous:
        changes = Changes.since(previous, rows, learner.teaching(previous))
    # Rows cannot be shown to a fit that read them under other settings.
    comparable = None if changed or is_requested or sketch else previous
    measures = drift.measure(comparable, changes, learner.settings, learner.profile)
    if previous is None:
        reason: str | None = "first fit"
    elif sketch:
        reason = "names of another warehouse"
    elif is_requested:
        reason = "refit requested"
    elif changed:
        reason = f"settings changed: {', '.join(changed)}"
    elif learner.wording != previous.value("wording"):
        reason = "new repeated passages or expressions"
    else:
        reason = _moved(measures) or learner.own_reason(previous, changes.is_new)
    if reason is None:
        return Decision(previous, None, measures, keeps_settings=True)

    # Made afresh from the same rows and settings, a first fit comes out exactly as it was.
    repeats = sketch and sketch["is_first"] and sketch["fingerprint"] == rows.fingerprint()
    is_new = None if sketch else changes.is_new
    learned = dict(
        learner.fit(Refit(continued, is_new, is_requested, bool(changed or not repeats)))
    )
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
        "hashes_key_text": True,
        "wording": learner.wording,
    }
    if "similarity" in learned:
        last_id = max(committed.last_id, previous.value("last_id") if previous else 0)
        token = str(
            [
                values["fingerprint"],
                values["settings"],
                continued and continued.value("fingerprint"),
            ]
        )
        values |= lineage.columns(learned["similarity"], continued, last_id, committed.named, token)
    fit = StoredFit.build(values | learned, schema)
    return Decision(previous, fit, measures, keeps_settings=bool(continued) and not changed)


def score_records(scores: Mapping[str, float | None], split: str = "train") -> list[dict[str, Any]]:
    return [{"split": split, "metric": name, "value": value} for name, value in scores.items()]


def _differences(settings: Settings, now: dict[str, Any], previous: StoredFit) -> list[str]:
    before = previous.settings
    # A setting that a later release adds is absent from older fits. Its default keeps their
    # behaviour, or else the algorithm's version changes with it.
    defaults = {name: field.default for name, field in type(settings).model_fields.items()}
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
