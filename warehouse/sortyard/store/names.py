"""`names.csv`: the names that users give to topics and clusters. They follow the ids."""

from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from sortyard import progress
from sortyard.errors import CommandError
from sortyard.store import database
from sortyard_loaders.files import ReadOptions, load_file
from sortyard_loaders.sql import quote_name, quote_text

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


def given_names(connection: Connection) -> dict[str, dict[str, str]]:
    """By model, then by id."""
    names: dict[str, dict[str, str]] = {}
    if database.has_table(connection, "raw", "sortyard_names"):
        query = "select lower(trim(model::varchar)), id::varchar, name from raw.sortyard_names"
        for model, group_id, name in connection.execute(query).fetchall():
            names.setdefault(model, {})[group_id] = name
    return names


def move_names(connection: Connection, root: Path, model: str, new_model: str | None) -> None:
    """Rewrites the file with a model's rows under another model, or without them."""
    load_names(connection, root)
    if model in given_names(connection):
        is_its = f"lower(trim(model::varchar)) = {quote_text(model)}"
        rows = f"from raw.sortyard_names where not {is_its}"
        if new_model:
            moved = f"if({is_its}, {quote_text(new_model)}, model) as model"
            rows = f"select * replace ({moved}) from raw.sortyard_names"
        connection.execute(f"copy ({rows}) to {quote_text(str(root / FILE_NAME))} (header)")
        load_names(connection, root)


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
        progress.note(
            f"{FILE_NAME}: the line for {name!r} is not used, since {model} has no id {group_id}."
        )
