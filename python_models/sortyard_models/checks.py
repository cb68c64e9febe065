"""What each run of a fit's node saw: the drift, and a finding for each gate."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa

from sortyard_models import drift
from sortyard_models.fits import Decision, Learner
from sortyard_models.gates import Gates
from sortyard_models.stored import StoredFit, records

SCHEMA = pa.schema(
    {
        "checked_at": pa.timestamp("us"),
        "drift": pa.list_(pa.struct(drift.SCHEMA)),
        "findings": records(gate=pa.string(), value=pa.float64(), problem=pa.string()),
        "is_passed": pa.bool_(),
    }
)

# The score that the gates watch is the first of these that a fit has.
GATED_SCORES = [
    ("train", "perplexity_reduction"),
    ("train", "explained_share"),
    ("test", "micro_f1"),
]
ACCEPT = "To publish it anyway, run `sortyard refresh --accept-regression`."

Finding = tuple[str, float, str]  # the gate, what it measured, and what to say if that fails


def check(
    learner: Learner, decision: Decision, gates: Gates, *, is_accepted: bool
) -> dict[str, Any]:
    findings = [*_of_the_model(learner, decision), *([] if is_accepted else _of_a_change(decision))]
    return {
        "checked_at": datetime.now(UTC).replace(tzinfo=None),
        "drift": decision.drift,
        "findings": findings,
        "is_passed": all(gates.passes(gate, value) for gate, value, _ in findings),
    }


def _of_the_model(learner: Learner, decision: Decision) -> Iterator[Finding]:
    yield "min_rows", len(learner.rows), f"The input has {len(learner.rows):,} rows."
    if score := _gated_score(decision.fit or decision.previous):
        yield "min_score", score[1], f"{score[0]} is {score[1]:.4f}. Mend the data, or the limit."
    for row in [] if decision.fit else decision.drift:
        if row["metric"] != "changed_share":
            seen = f"The drift in {row['metric']} is {row['value']:.3f}."
            yield "max_drift", row["value"], f"{seen} Refit with `sortyard refresh --refit`."


def _of_a_change(decision: Decision) -> Iterator[Finding]:
    before, now = _gated_score(decision.previous), _gated_score(decision.fit)
    # A fit with other settings may be meant to score less, as with fewer topics.
    if before and now and decision.keeps_settings:
        seen = f"{now[0]} went from {before[1]:.4f} to {now[1]:.4f}."
        yield "max_regression", before[1] - now[1], f"{seen} {ACCEPT}"


def _gated_score(fit: StoredFit | None) -> tuple[str, float] | None:
    scores = {(s["split"], s["metric"]): s["value"] for s in (fit and fit.value("scores")) or []}
    return next(((" ".join(key), scores[key]) for key in GATED_SCORES if key in scores), None)
