"""What each run of a fit's node saw: the drift, and a finding for each gate."""

import math
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa

from sortyard_models import drift
from sortyard_models.fits import Decision, Learner
from sortyard_models.gates import Gates
from sortyard_models.stored import TEXTS, StoredFit, records

SCHEMA = pa.schema(
    {
        "checked_at": pa.timestamp("us"),
        "refresh_id": pa.int32(),
        "fit_id": pa.int32(),  # of the fit that stands afterwards
        "refit_reason": pa.string(),
        **dict.fromkeys(("row_count", "result_count", "labelled_count"), pa.int64()),
        "drift": pa.list_(pa.struct(drift.SCHEMA)),
        "findings": records(gate=pa.string(), value=pa.float64(), problem=pa.string()),
        "remarks": TEXTS,
        "is_passed": pa.bool_(),
        "is_accepted": pa.bool_(),
    }
)

# The score that the gates watch is the first of these that a fit has.
GATED_SCORES = [
    ("train", "perplexity_reduction"),
    ("train", "explained_share"),
    ("test", "micro_f1"),
]
ACCEPT = "To publish it anyway, run `sortyard refresh --accept-regression`."

Check = dict[str, Any]
Finding = tuple[str, float, str]  # the gate, what it measured, and what to say if that fails


def check(
    learner: Learner,
    decision: Decision,
    gates: Gates,
    last_passed: Check | None,
    *,
    is_accepted: bool,
) -> tuple[Check, StoredFit | None]:
    """The check, and the new fit if it is to be stored.

    One that fails a gate does not replace a fit with the same settings. Plain dbt writes in place,
    so it would become what later fits continue from and are compared with.
    """
    fit, count = decision.fit or decision.previous, len(learner.rows)
    seen: Check = {"checked_at": datetime.now(UTC).replace(tzinfo=None), "row_count": count}
    findings: list[Finding] = [("min_rows", count, f"The input has {count:,} rows.")]
    # What the user has accepted of a fit stays accepted for as long as that fit stands.
    stays_accepted = is_accepted or bool(
        last_passed and last_passed["is_accepted"] and not decision.fit
    )
    if fit and count:
        seen["result_count"], with_content = learner.coverage(fit)
        if teaching := learner.teaching(fit):
            seen["labelled_count"] = int(teaching[1].sum())
        findings += _of_the_model(fit, [] if decision.fit else decision.drift)
        if not stays_accepted:
            findings += _of_its_use(fit, seen["result_count"], with_content)
        if not is_accepted:
            findings += [
                *_of_the_refit(decision),
                *(_of_losses(last_passed, seen) if last_passed else []),
            ]
    is_passed = all(gates.passes(gate, value) for gate, value, _ in findings)
    stored = decision.fit if is_passed or not decision.keeps_settings else None
    standing = stored or decision.previous
    return seen | {
        "fit_id": standing and standing.value("fit_id"),
        "refit_reason": stored and stored.value("reason"),
        "drift": decision.drift,
        "findings": findings,
        "remarks": learner.remarks(standing) if standing and count else [],
        "is_passed": is_passed,
        "is_accepted": stays_accepted,
    }, stored


def _of_the_model(fit: StoredFit, measures: list[dict[str, Any]]) -> Iterator[Finding]:
    if score := _gated_score(fit):
        seen = f"{score[0]} is {score[1]:.4f}."
        yield "min_score", score[1], f"{seen} Check the data, or lower the gate."
    for row in measures:
        if row["metric"] != "changed_share":
            seen = f"The drift in {row['metric']} is {row['value']:.3f}."
            yield "max_drift", row["value"], f"{seen} Refit with `sortyard refresh --refit`."


def _of_its_use(fit: StoredFit, with_result: int, with_content: int) -> Iterator[Finding]:
    """Rows that hold nothing, such as comments left empty, are no fault of the model's."""
    seen = f"Only {with_result:,} of the {with_content:,} rows that are not empty get a result."
    yield "min_result_share", with_result / max(with_content, 1), f"{seen} {ACCEPT}"
    own, baseline = _scores(fit), _scores(fit, "baseline_scores")
    if split := next(
        (s for s in ("test", "devtest", "train") if (s, "micro_f1") in baseline), None
    ):
        # Predicting nearly every label lifts F1 too, but puts the right one first no more often.
        metric = min(
            ("micro_f1", "precision_at_1"), key=lambda m: own[split, m] - baseline[split, m]
        )
        if baseline[split, "precision_at_1"] > 0.8:  # One label is on nearly every row.
            metric = "micro_f1"
        ours, theirs = own[split, metric], baseline[split, metric]
        seen = (
            f"The classifier does not beat always predicting the commonest labels: {split} "
            f"{metric} is {ours:.3f}, against {theirs:.3f}."
        )
        yield "min_lift", ours - theirs, f"{seen} {ACCEPT}"


def _of_the_refit(decision: Decision) -> Iterator[Finding]:
    # A fit with other settings may be meant to score less, or to have other groups.
    if not decision.fit or not decision.keeps_settings:
        return
    before, now = decision.previous and _gated_score(decision.previous), _gated_score(decision.fit)
    if before and now:
        seen = f"{now[0]} went from {before[1]:.4f} to {now[1]:.4f}."
        yield "max_regression", before[1] - now[1], f"{seen} {ACCEPT}"
    if events := [entry["event"] for entry in decision.fit.value("lineage") or []]:
        retired, old = events.count("retired"), len(events) - events.count("new")
        seen = f"{retired} of {old} ids would retire, although no setting has changed."
        yield "max_retired_share", retired / old, f"{seen} {ACCEPT}"


def _of_losses(before: Check, now: Check) -> Iterator[Finding]:
    for gate, column, noun in (
        ("max_result_loss", "result_count", "a result"),
        ("max_label_loss", "labelled_count", "labels"),
    ):
        if not before[column]:
            continue
        old, new = (check[column] / check["row_count"] for check in (before, now))
        noise = math.sqrt(old * (1 - old) * (1 / before["row_count"] + 1 / now["row_count"]))
        loss = 1 - new / old
        if gate == "max_label_loss":
            # New rows usually arrive without labels, and that loses none.
            loss = min(loss, 1 - now[column] / before[column])
        if old - new > 3 * noise:
            seen = (
                f"{now[column]:,} of {now['row_count']:,} rows have {noun}, where "
                f"{before[column]:,} of {before['row_count']:,} had."
            )
            yield gate, loss, f"{seen} {ACCEPT}"


def _scores(fit: StoredFit, column: str = "scores") -> dict[tuple[str, str], float]:
    return {(score["split"], score["metric"]): score["value"] for score in fit.value(column) or []}


def _gated_score(fit: StoredFit) -> tuple[str, float] | None:
    scores = _scores(fit)
    return next(((" ".join(key), scores[key]) for key in GATED_SCORES if key in scores), None)
