"""The chapter on the warehouse itself: sources, fits, drift, and ids that came or went."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sortyard.store.catalog import Catalog
from sortyard.views.report.parts import Chapter, Row, Section, Table, counted

MOST_ROWS = 30

_DRIFTS = {
    "changed_share": "Rows changed",
    "unseen_terms": "Unseen terms",
    "misfit": "Misfit",
    "share_shift": "Share shift",
}


def chapter(catalog: Catalog, status: dict[str, Any]) -> Chapter:
    sections = [_sources(status["sources"]), _fits(catalog), _drift(status["drift"]), _ids(catalog)]
    return Chapter.of("health", "Health", sections)


def _sources(recorded: list[Row]) -> Section | None:
    sources = [source for source in recorded if source["checksum"]]
    if not sources:
        return None
    oldest = min(sources, key=lambda source: source["loaded_at"])
    # Only a file's name: a report gets passed on, and the folders are nobody else's business.
    rows = [
        (s["table_name"], Path(s["path"]).name, s["row_count"], _age(s["loaded_at"]))
        for s in sources
    ]
    return Section(
        "Sources",
        f"The warehouse holds {counted(len(sources), 'loaded table')}. When this report was "
        f"written, the oldest was {oldest['table_name']}, at {_age(oldest['loaded_at'])}.",
        ["raw.sortyard_sources"],
        [Table(["Table", "File", "Rows", "Age"], rows)],
    )


def _fits(catalog: Catalog) -> Section | None:
    fits = catalog.rows("sortyard_fits", "from {} order by fitted_at desc")
    if not fits:
        return None
    rows = [
        (
            f["model_name"],
            f["fit_id"],
            f"{f['fitted_at']:%Y-%m-%d %H:%M}",
            f["reason"],
            f["row_count"],
        )
        for f in fits[:MOST_ROWS]
    ]
    return Section(
        "Fits",
        f"{counted(len(fits), 'fit')} so far. The latest is of {fits[0]['model_name']}, for this "
        f"reason: {fits[0]['reason']}.",
        ["sortyard_fits"],
        [Table(["Model", "Fit", "Made (UTC)", "Reason", "Rows"], rows)],
    )


def _drift(drift: list[Row]) -> Section | None:
    # What a refit has answered is drift no longer.
    drift = [row | {"value": 0.0} if row.get("refit_reason") else row for row in drift]
    if not drift:
        return None
    cells = {(row["model_name"], row["metric"]): row["value"] for row in drift}
    rows = [
        (model, *(cells[model, metric] for metric in _DRIFTS))
        for model in dict.fromkeys(row["model_name"] for row in drift)
    ]
    most = max(drift, key=lambda row: row["value"] / (row["refit_above"] or 1))
    finding = "No model's input has changed since its fit."
    if most["value"]:
        limit = most["refit_above"]
        finding = (
            f"The most telling drift is {_DRIFTS[most['metric']].lower()} in {most['model_name']}, "
            f"at {most['value']:.3f}. "
        ) + ("It never causes a refit." if limit is None else f"Above {limit:g} it causes a refit.")
    return Section(
        "Drift", finding, ["sortyard_drift"], [Table(["Model", *_DRIFTS.values()], rows)]
    )


def _ids(catalog: Catalog) -> Section | None:
    if not catalog.rows("sortyard_lineage", "from {} limit 1"):
        return None
    events = catalog.rows(
        "sortyard_lineage",
        """
        select model_name, fit_id, id, event, similarity from {}
        where fit_id > 1 and event <> 'continued' order by fit_id desc, model_name, id
        """,
    )
    new = sum(event["event"] == "new" for event in events)
    finding = f"Refits have added {counted(new, 'id')} and retired {len(events) - new}."
    table = Table(
        ["Model", "Fit", "Id", "Event", "Nearest match"],
        [tuple(event.values()) for event in events[:MOST_ROWS]],
    )
    return Section(
        "New and retired topics and clusters",
        finding if events else "Every topic and cluster still has the id of its first fit.",
        ["sortyard_lineage"],
        [table] if events else [],
    )


def _age(moment: datetime) -> str:
    age = datetime.now(UTC).replace(tzinfo=None) - moment
    if age.days:
        return counted(age.days, "day")
    return (
        counted(age.seconds // 3600, "hour")
        if age.seconds >= 3600
        else counted(age.seconds // 60, "minute")
    )
