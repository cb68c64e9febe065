"""The chapter on the warehouse itself: sources, fits, drift, and ids that came or went."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from sortyard.store.catalog import Catalog
from sortyard.views.report.parts import (
    Chapter,
    Flags,
    Link,
    Passage,
    Row,
    Section,
    Table,
    counted,
    percent,
)

MOST_ROWS = 30
# As for dbt's source freshness.
STALE = timedelta(days=30)

_DRIFTS = {
    "changed_share": "Rows changed",
    "unseen_terms": "Unknown words",
    "misfit": "Worse fit",
    "share_shift": "Shift in shares",
}
_DRIFT_NOTE = (
    "Each is counted since the model last learned, and 0% means no change: how many rows were "
    "added, edited or deleted; how much of the text is new to it; how much worse it describes "
    "the rows; and how far its groups have changed in size."
)
_EVENTS = {"new": "appeared", "retired": "ended"}


def chapter(catalog: Catalog, status: dict[str, Any], now: datetime) -> Chapter:
    sources = [
        source
        for source in status["sources"]
        if source["checksum"] and source["table_name"] != "sortyard_names"
    ]
    stale = [source["table_name"] for source in sources if source["loaded_at"] < now - STALE]
    findings = []
    if stale:
        others = f" and {counted(len(stale) - 1, 'other table')}" * (len(stale) > 1)
        findings.append(
            f"The table “{stale[0]}”{others} had no new data for over {STALE.days} days."
        )
    checked_at, failure = status["last_checked_at"], status["last_failure"]
    failed_at = failure and datetime.fromisoformat(failure["failed_at"])
    if failed_at and not (checked_at and checked_at > failed_at):
        findings.append(
            f"A {failure['command']} failed at {moment(failed_at)}, so these "
            "results are from before it."
        )
    return Chapter(
        "health",
        "Health",
        " ".join(findings)
        or "No loaded data is stale, and no refresh has failed since the last good one.",
        [_sources(sources, stale), _ids(catalog)],
        [_fits(catalog), _drift(status["drift"])],
    )


def moment(at: datetime) -> str:
    return f"{at:%Y-%m-%d %H:%M} UTC"


def _sources(sources: list[Row], stale: list[str]) -> Section | None:
    # Only a file's name: a report gets passed on, and the folders are nobody else's business.
    rows = [
        (
            Passage(s["table_name"], Path(s["path"]).name),
            s["row_count"],
            moment(s["loaded_at"]),
            Flags(["stale"] * (s["table_name"] in stale)),
        )
        for s in sources
    ]
    table = Table(["Table and file", "Rows", "Loaded", ""], rows)
    note = "A file is loaded again only when it has changed."
    return Section("The data", "", ["raw.sortyard_sources"], [table], note=note) if rows else None


def _fits(catalog: Catalog) -> Section | None:
    fits = catalog.rows("sortyard_fits", "from {} order by fitted_at desc")
    if not fits:
        return None
    rows = [
        (
            f["model_name"],
            f["fit_id"],
            moment(f["fitted_at"]),
            f["reason"],
            f["row_count"],
        )
        for f in fits[:MOST_ROWS]
    ]
    return Section(
        "When the models learned",
        f"{counted(len(fits), 'fit')} so far. The latest is of {fits[0]['model_name']} "
        f"({fits[0]['reason']}).",
        ["sortyard_fits"],
        [Table(["Model", "Fit", "Made", "Reason", "Rows"], rows)],
        note=(
            "A fit is what a model has learned. New rows use the last one until "
            "there is a reason to learn again."
        ),
    )


def _drift(drift: list[Row]) -> Section | None:
    # What a refit has answered is drift no longer.
    drift = [row | {"value": 0.0} if row.get("refit_reason") else row for row in drift]
    if not drift:
        return None
    cells = {(row["model_name"], row["metric"]): row["value"] for row in drift}
    rows = [
        (model, *(percent(cells[model, metric]) for metric in _DRIFTS))
        for model in dict.fromkeys(row["model_name"] for row in drift)
    ]
    most = max(drift, key=lambda row: row["value"] / (row["refit_above"] or 1))
    finding = "No model's input has changed since its fit."
    if most["value"]:
        limit = most["refit_above"]
        finding = (
            f"Nearest to its limit is “{_DRIFTS[most['metric']]}” in {most['model_name']}, "
            f"at {percent(most['value'])}. "
        ) + (
            "That model never learns again by itself."
            if limit is None
            else f"Above {percent(limit)}, the model learns again."
        )
    return Section(
        "How the data has changed since",
        finding,
        ["sortyard_drift"],
        [Table(["Model", *_DRIFTS.values()], rows)],
        note=_DRIFT_NOTE,
    )


def _ids(catalog: Catalog) -> Section | None:
    if not catalog.rows("sortyard_lineage", "from {} limit 1"):
        return None
    events = catalog.rows(
        "sortyard_lineage",
        f"""
        select model_name, fitted_at, id, event
        from {{}} join {catalog.table("sortyard_fits")} using (model_name, fit_id)
        where fit_id > 1 and event <> 'continued' order by fitted_at desc, model_name, id
        """,
    )
    new = sum(event["event"] == "new" for event in events)
    finding = (
        f"As the models learned again, {new or 'none'} appeared and "
        f"{len(events) - new or 'none'} ended. All others kept their ids."
    )
    rows = [
        (_group(catalog, e), _EVENTS[e["event"]], moment(e["fitted_at"]), e["model_name"])
        for e in events[:MOST_ROWS]
    ]
    return Section(
        "Topics and segments that came or went",
        finding if events else "None: they are those that the models first found.",
        ["sortyard_lineage"],
        [Table(["Topic or segment", "", "When", "Model"], rows)] if events else [],
    )


def _group(catalog: Catalog, event: Row) -> Link | str:
    """With its name and a link for as long as it exists."""
    model, group_id = event["model_name"], event["id"]
    is_topic = model.endswith("_topics")
    column = "topic" if is_topic else "cluster"
    query = f"select {column}_name as name from {{}} where {column}_id = {group_id}"
    for row in catalog.rows(model, query):
        if is_topic:
            return Link(f"{group_id}: {row['name']}", f"{model}/{group_id}")
        return Link(row["name"], model)
    return f"{'Topic' if is_topic else 'Segment'} {group_id}"
