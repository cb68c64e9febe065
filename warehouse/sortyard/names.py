"""`names.csv`: the names that users give to topics and clusters. They follow the ids."""

from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from sortyard import database, progress
from sortyard.errors import CommandError
from sortyard_loaders.files import ReadOptions, load_file
from sortyard_loaders.sql import quote_name

FILE_NAME = "names.csv"
_COLUMNS = ("model", "id", "name")


def load_names(connection: Connection, root: Path) -> None:
    file = root / FILE_NAME
    if not file.exists():
        if database.has_table(connection, "raw", "sortyard_names"):
            connection.execute("""
                drop table raw.sortyard_names;
                delete from raw.sortyard_sources where table_name = 'sortyard_names'
            """)
        return
    load_file(connection, file, "sortyard_names", ReadOptions(text_columns=("name",)))
    found = [name.lower() for name in connection.table("raw.sortyard_names").columns]
    if missing := [name for name in _COLUMNS if name not in found]:
        raise CommandError(f"{file} has no column `{missing[0]}`. It needs {', '.join(_COLUMNS)}.")
    for model, group_id, count in connection.execute("""
        select lower(trim(model::varchar)), id::varchar, count(*)
        from raw.sortyard_names group by all
    """).fetchall():
        if not (group_id or "").isdigit():
            raise CommandError(f"{file} has the id {group_id!r} for {model}. An id is a number.")
        if count > 1:
            raise CommandError(f"{file} names id {group_id} of {model} more than once.")


def report_unused_names(connection: Connection, schema: str) -> None:
    """A retired id is no fault of the user's, so this stops no refresh."""
    if not database.has_table(connection, "raw", "sortyard_names"):
        return
    for model, group_id, name in connection.execute(f"""
        select model, id, name from raw.sortyard_names as given
        anti join (
            from {quote_name(schema)}.sortyard_lineage
            qualify fit_id = max(fit_id) over (partition by model_name) and event <> 'retired'
        ) as present
        on lower(trim(given.model::varchar)) = present.model_name and given.id::integer = present.id
    """).fetchall():
        progress.note(f"{FILE_NAME}: {name!r} is not used, since {model} has no id {group_id}.")
