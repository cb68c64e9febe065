"""The settings, fit and drift nodes, which work alike for every kind of model."""

import os
import threading
from collections.abc import Callable, Mapping
from functools import wraps
from importlib.metadata import version
from typing import Any, ParamSpec, TypeVar

import duckdb
import pyarrow as pa

# dbt imports this as it stores a result, outside the lock below.
import pyarrow.dataset
from duckdb import DuckDBPyConnection as Session
from duckdb import DuckDBPyRelation as Relation
from threadpoolctl import threadpool_limits

from sortyard_models import fits
from sortyard_models.dbt_bridge.relations import quoted, read_fit
from sortyard_models.errors import ModelError
from sortyard_models.settings import Settings, TermSettings
from sortyard_models.stop_words import stop_word_table
from sortyard_models.stored import HISTORY
from sortyard_models.threads import thread_count

Meta = Mapping[str, Any] | None
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_TURN = threading.RLock()


def in_turn(node: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Runs one Python model at a time, while SQL models go on beside it.

    Each uses every core already, and first imports of scipy on two threads can meet half-way.
    """

    @wraps(node)
    def locked(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        with _TURN:
            try:
                return node(*arguments, **options)
            finally:
                # Arrow would keep what this node freed, while the next one asks numpy for more.
                pa.default_memory_pool().release_unused()

    return locked


@in_turn
def settings_row(session: Session, meta: Meta, kind: type[Settings]) -> pa.Table:
    """The checked settings with their defaults, for the SQL and Python models downstream."""
    _check_package_version(session)
    settings = kind.from_meta(meta)
    stop_words = stop_word_table(settings.language if isinstance(settings, TermSettings) else None)
    lists = pa.StructArray.from_arrays(
        [column.combine_chunks() for column in stop_words.columns], stop_words.column_names
    )
    return pa.table(
        {
            "settings": [settings.model_dump_json()],
            "stop_words": pa.ListArray.from_arrays([0, len(lists)], lists),
        }
    )


@in_turn
def fit(dbt: Any, session: Session, learner: fits.Learner) -> pa.Table:
    """The row that an incremental model appends: a new fit, or none."""
    table = ".".join(map(quoted, (dbt.this.database, dbt.this.schema, dbt.this.identifier)))
    previous = read_fit(session.sql(f"from {table}")) if dbt.is_incremental else None
    with threadpool_limits(thread_count()):
        row = fits.next_fit(
            learner,
            previous,
            is_requested=_is_set("SORTYARD_REFIT"),
            is_accepted=_is_set("SORTYARD_ACCEPT_REGRESSION"),
        )
    if previous and row.num_rows:
        parameters = [name for name in previous.row.column_names if name not in HISTORY.names]
        session.execute(
            f"update {table} set {', '.join(f'{quoted(name)} = null' for name in parameters)} "
            f"where fit_id < {previous.value('fit_id')} and training_keys is not null"
        )
    return row


@in_turn
def drift(stored: Relation, learner: fits.Learner) -> pa.Table:
    return fits.drift_table(learner, read_fit(stored))


def _is_set(variable: str) -> bool:
    return os.environ.get(variable, "").lower() not in ("", "0", "false")


def _check_package_version(session: Session) -> None:
    """The package's macros and this library read each other's tables, so they must match."""
    query = "select value from sortyard_meta.state where key = 'package_version'"
    try:
        [(package,)] = session.execute(query).fetchall()
    except (duckdb.CatalogException, ValueError):
        raise ModelError("The dbt package `sortyard` is not installed in this project.") from None
    if package != (installed := version("sortyard")):
        raise ModelError(
            f"This project has version {package} of the sortyard dbt package, but Sortyard "
            f"{installed} is installed. Run `sortyard update` in the project."
        )
