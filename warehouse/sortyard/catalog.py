"""The models and tables of a published warehouse."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from sortyard import database
from sortyard_loaders.sql import quote_name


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
        return {name: f"{quote_name(schema)}.{quote_name(name)}" for schema, name in found}

    def table(self, *names: str) -> str | None:
        """The first of these tables that exists, ready for SQL."""
        return next((self._tables[name] for name in names if name in self._tables), None)

    def rows(self, name: str, query: str = "from {}") -> list[dict[str, Any]]:
        """The query's rows, with `{}` standing for the table. None of them if it is absent."""
        table = self.table(name)
        return database.records(self.connection, query.replace("{}", table)) if table else []

    def latest_fits(self) -> list[dict[str, Any]]:
        query = """
            from {} qualify fit_id = max(fit_id) over (partition by model_name) order by model_name
        """
        return self.rows("sortyard_fits", query)
