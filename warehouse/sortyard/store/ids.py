"""`sortyard-ids.json`: what each topic's and cluster's id means, for the user to commit.

Without it a clone would number its groups afresh, and `names.csv` would name the wrong ones.
"""

import json
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from sortyard.dbt.generated_folder import write_if_changed
from sortyard.errors import CommandError
from sortyard.store import database
from sortyard.store.catalog import Catalog
from sortyard.store.names import given_names
from sortyard_loaders.sql import quote_name, quote_text

FILE_NAME = "sortyard-ids.json"
# While these stay as they are, the file is left alone, so that a clone stays clean.
_IDENTITY = ("fingerprint", "settings", "last_id")

Sketches = dict[str, dict[str, Any]]


def read(root: Path) -> Sketches:
    file = root / FILE_NAME
    try:
        sketches = json.loads(file.read_bytes()) if file.exists() else {}
        for sketch in sketches.values():
            _identity(sketch), sketch["births"], sketch["is_first"]
    except (ValueError, AttributeError, KeyError, TypeError) as error:
        raise CommandError(
            f"{file} is damaged ({error}). Restore it from git. After a merge conflict, take the "
            "side whose names.csv you keep."
        ) from None
    return dict(sketches)


def write(root: Path, sketches: Sketches) -> None:
    """A line for each model."""
    lines = [
        f"{json.dumps(m)}: {json.dumps(sketches[m], ensure_ascii=False)}" for m in sorted(sketches)
    ]
    if sketches or (root / FILE_NAME).exists():
        write_if_changed(root / FILE_NAME, "{\n" + ",\n".join(lines) + "\n}\n")


def load(connection: Connection, sketches: Sketches) -> None:
    """The fits read them from the warehouse, under plain dbt too."""
    connection.execute("""
        create schema if not exists sortyard_meta;
        create or replace table sortyard_meta.sketches (model_name varchar, sketch varchar)
    """)
    for model, sketch in sketches.items():
        values = f"{quote_text(model)}, {quote_text(json.dumps(sketch))}"
        connection.execute(f"insert into sortyard_meta.sketches values ({values})")


def brought_up_to_date(catalog: Catalog, root: Path, *, is_rollback: bool = False) -> Sketches:
    """The file's sketches, with those of the warehouse's fits where they have changed."""
    sketches, connection = read(root), catalog.connection
    for model, table in catalog.fit_tables().items():
        if catalog.models[model]["kind"] == "labels":
            continue
        old = sketches.get(model)
        columns = ", ".join([*_IDENTITY, "ids"])
        query = f"select {columns} from {quote_name(*table)} order by fit_id desc limit 1"
        for own in database.records(connection, query):
            own["last_id"] = max(own["last_id"], old["last_id"] if old else 0)
            if old and _identity(own) == _identity(old) and not is_rollback:
                continue
            from sortyard_models.dbt_bridge.relations import read_fit
            from sortyard_models.lineage import births
            from sortyard_models.sketches import Committed, sketch_of

            fit = read_fit(connection.sql(f"from {quote_name(*table)}"))
            assert fit
            strangers = Committed(
                old, {int(i) for i in given_names(connection).get(model, ())}
            ).strangers(fit)
            # Names that mean another warehouse's ids hold until this one has been fitted to them.
            # After a rollback, the ids of the undone fit are merely unknown.
            if not [number for number in strangers if not is_rollback or number in births(fit)]:
                sketches[model] = sketch_of(fit) | {"last_id": own["last_id"]}
    return sketches


def _identity(sketch: dict[str, Any]) -> list[Any]:
    return [*(sketch[key] for key in _IDENTITY), sorted(sketch["ids"])]
