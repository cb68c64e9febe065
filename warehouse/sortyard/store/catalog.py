"""The models and tables of a published warehouse."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from sortyard.store import database
from sortyard_loaders.sql import quote_name, quote_text


@dataclass(frozen=True)
class Catalog:
    connection: Connection
    schema: str

    @cached_property
    def _tables(self) -> dict[str, str]:
        """Where several schemas have a name, the default one wins, and then its own subschemas."""
        query = "select table_schema, table_name from information_schema.tables"
        found = sorted(
            self.connection.execute(query).fetchall(),
            key=lambda row: (
                row[0] == self.schema,
                row[0].startswith(self.schema),
                row[0] != "raw",
            ),
        )
        return {name: quote_name(schema, name) for schema, name in found}

    def table(self, *names: str) -> str | None:
        """The first of these tables that exists, ready for SQL."""
        return next((self._tables[name] for name in names if name in self._tables), None)

    def rows(self, name: str, query: str = "from {}") -> list[dict[str, Any]]:
        """The query's rows, with `{}` standing for the table. None of them if it is absent."""
        table = self.table(name)
        return database.records(self.connection, query.replace("{}", table)) if table else []

    def recorded(self, name: str) -> list[dict[str, Any]]:
        """This target's rows of a table in `sortyard_meta`."""
        if not database.has_table(self.connection, "sortyard_meta", name):
            return []
        query = f"from sortyard_meta.{name} where target_schema = {quote_text(self.schema)}"
        return database.records(self.connection, query)

    @cached_property
    def models(self) -> dict[str, dict[str, Any]]:
        """Each model's `name`, `kind` and declared `settings`, by its full name."""
        return {
            row["model_name"]: row for row in self.recorded("models") or self._format_1_models()
        }

    def settings(self, model: str) -> dict[str, Any]:
        return dict(json.loads(self.models[model]["settings"]))

    def origin(self, model: str) -> dict[str, Any]:
        """Its `source` and `key_name`, and when that data was `loaded_at`. Format 1 kept none."""
        origin = next((row for row in self.recorded("origins") if row["model_name"] == model), {})
        times = [
            row["loaded_at"]
            for row in self.rows("sortyard_sources")
            if row["table_name"] in origin.get("loaded_tables", ())
        ]
        return origin | {"loaded_at": max(times, default=None)}

    def without_result(self, *tables: str) -> dict[str, int]:
        """The number of rows by status, in the first of these tables that exists."""
        table = next((name for name in tables if self.table(name)), tables[0])
        query = (
            "select status, count(*) as size from {} where status <> 'ok' group by all order by all"
        )
        return {row["status"]: row["size"] for row in self.rows(table, query)}

    def fit_tables(self) -> dict[str, tuple[str, str]]:
        """The schema and name of each model's table of fits, if it has been built."""
        nodes = (node for node in self.recorded("nodes") if node["role"] == "fit")
        tables = {node["model_name"]: (node["table_schema"], node["table_name"]) for node in nodes}
        return {
            m: table for m, table in tables.items() if database.has_table(self.connection, *table)
        }

    def remarks(self, model: str) -> list[str]:
        """What the model's last build had to tell."""
        schema, fits = self.fit_tables().get(model, ("", ""))
        if not database.has_table(self.connection, schema, f"{fits}_checks"):
            return []
        checks = quote_name(schema, f"{fits}_checks")
        query = f"select remarks from {checks} order by check_id desc limit 1"
        return [
            remark for (remarks,) in self.connection.execute(query).fetchall() for remark in remarks
        ]

    def latest_fits(self) -> list[dict[str, Any]]:
        query = """
            from {} qualify fit_id = max(fit_id) over (partition by model_name) order by model_name
        """
        return [
            fit | {key: self.models[fit["model_name"]][key] for key in ("name", "kind")}
            for fit in self.rows("sortyard_fits", query)
        ]

    def _format_1_models(self) -> Iterator[dict[str, Any]]:
        """That format recorded no kind, and gave every model a name that ends in it."""
        for row in self.rows("sortyard_fits", "select distinct model_name from {}"):
            name, _, kind = row["model_name"].rpartition("_")
            [settings] = self.rows(f"{name}_{kind[:-1]}_settings", "select settings from {}")
            yield row | settings | {"name": name, "kind": kind}
