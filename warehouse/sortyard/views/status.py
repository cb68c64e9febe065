"""The state of a warehouse: its last refresh, sources, vars, fits, drift and last failure."""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from sortyard.store import database, unchanged
from sortyard.store.catalog import Catalog
from sortyard.store.workspace import Workspace
from sortyard.studies.sources import made_up_studies


def read_status(workspace: Workspace) -> dict[str, Any]:
    failure = workspace.last_failure
    status: dict[str, Any] = {
        "database": workspace.database,
        "format_version": None,
        "last_refresh": None,
        "last_checked_at": None,
        "last_failure": json.loads(failure.read_bytes()) if failure.exists() else None,
        "vars": {},
        "made_up": [],
        "sources": [],
        "fits": [],
        "drift": [],
        "emptied": [],
    }
    if status["last_failure"] and not workspace.database.exists():
        return status
    with database.connect(workspace.database, read_only=True) as connection:
        catalog = Catalog(connection, workspace.schema)
        refreshes = catalog.rows("sortyard_refreshes", "from {} order by refresh_id desc limit 1")
        drift = catalog.rows("sortyard_drift", "from {} order by model_name")
        return status | {
            "format_version": database.recall(connection, "format_version", None),
            "last_refresh": refreshes[0] if refreshes else None,
            "last_checked_at": max(
                filter(
                    None,
                    [unchanged.last_checked_at(workspace), *(r["finished_at"] for r in refreshes)],
                ),
                default=None,
            ),
            "vars": database.recall(connection, "vars", {}),
            "made_up": made_up_studies(connection, workspace),
            "sources": catalog.rows("sortyard_sources", "from {} order by table_name"),
            "fits": [
                fit
                | {name: json.loads(fit[name] or "{}") for name in ("settings", "scores")}
                | {"remarks": catalog.remarks(fit["model_name"])}
                for fit in catalog.latest_fits()
            ],
            # Format 1 kept no earlier measures.
            "drift": [row for row in drift if row.get("is_latest", True)],
            "emptied": sorted(row["table_name"] for row in catalog.recorded("emptied")),
        }


def describe(status: dict[str, Any]) -> Iterator[str]:
    yield f"Warehouse     {status['database']}"
    refresh, failure = status["last_refresh"], status["last_failure"]
    yield f"Last refresh  {_time(refresh['finished_at']) if refresh else 'none'}"
    if checked_at := status["last_checked_at"]:
        yield f"Last checked  {_time(checked_at)}"
    if failure:
        failed_at = datetime.fromisoformat(failure["failed_at"])
        later = ", before the last refresh" if checked_at and checked_at > failed_at else ""
        yield f"Last failure  {_time(failed_at)}, in {failure['command']}{later}"
        yield from (f"  {line}" for line in failure["message"].splitlines())
    else:
        yield "Last failure  none"
    yield f"Vars          {json.dumps(status['vars']) if status['vars'] else 'none'}"
    if emptied := status["emptied"]:
        yield (
            f"Empty         `dbt --empty` left {len(emptied)} tables without rows, such as "
            f"{emptied[-1]}. Run `sortyard refresh`."
        )
    if status["made_up"]:
        yield f"Made-up data  {', '.join(status['made_up'])}"

    yield "\nSources"
    for source in status["sources"]:
        if source["checksum"]:
            yield (
                f"  {source['table_name']:<24} {source['row_count']:>10,} rows  "
                f"{_time(source['loaded_at'])}  {source['path']}"
            )
    yield "\nFits"
    for fit in status["fits"]:
        yield (
            f"  {fit['model_name']:<24} fit {fit['fit_id']} of {fit['row_count']:,} rows  "
            f"{_time(fit['fitted_at'])}  {fit['reason']}"
        )
        drift = [row for row in status["drift"] if row["model_name"] == fit["model_name"]]
        if drift:
            title = "drift before this fit" if drift[0].get("refit_reason") else "drift"
            yield f"    {title}: " + ", ".join(
                f"{row['metric']} {row['value']:.3f}" for row in drift
            )
        yield from (f"    {remark}" for remark in fit["remarks"])


def _time(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S} UTC"
