"""The fit and sweep nodes, which work alike for every kind of model."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import wraps
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# dbt imports this as it stores a result, outside the lock below.
import pyarrow.dataset
from duckdb import DuckDBPyConnection as Session
from threadpoolctl import threadpool_limits

from sortyard_loaders.sql import quote_name
from sortyard_models import checks, fits
from sortyard_models.dbt_bridge.relations import read_committed, read_fit
from sortyard_models.gates import Gates
from sortyard_models.resources import thread_count
from sortyard_models.rows import positions
from sortyard_models.sketches import Committed
from sortyard_models.stored import HISTORY

Declared = Mapping[str, Any]

_TURN = threading.RLock()


def in_turn[**Arguments, Result](node: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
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
def fit(dbt: Any, session: Session, learner: fits.Learner, model: str, gates: Declared) -> pa.Table:
    """The row that an incremental model appends: a new fit, or none.

    What the run saw goes into a table beside the fit's, for the gates and `sortyard_drift`.
    """
    table = _table(dbt, "_checks")
    with _registered(session, checks.SCHEMA.empty_table()) as none:
        session.execute(
            f"create table if not exists {table} as select 0 as check_id, * from {none}"
        )
    passed = session.sql(
        f"from {table} where is_passed and row_count > 0 order by check_id desc limit 1"
    )
    last_passed = next(iter(passed.to_arrow_table().to_pylist()), None)

    decision = _decide(dbt, session, learner, read_committed(session, model))
    check, stored = checks.check(
        learner, decision, Gates.check(gates), last_passed, is_accepted=_is_accepted()
    )
    check["refresh_id"] = int(os.environ.get("SORTYARD_REFRESH_ID", 0)) or None
    with _registered(session, pa.Table.from_pylist([check], checks.SCHEMA)) as row:
        session.execute(f"""
            insert into {table} by name
            select (select coalesce(max(check_id), 0) + 1 from {table}) as check_id, * from {row}
        """)
    if check["is_passed"]:
        _forget_deleted_rows(dbt, session, learner)
    return _appended(dbt, session, learner, replace(decision, fit=stored))


@in_turn
def sweep(dbt: Any, session: Session, learner: fits.Learner) -> pa.Table:
    _forget_deleted_rows(dbt, session, learner)
    return _appended(dbt, session, learner, _decide(dbt, session, learner, None))


def _decide(
    dbt: Any, session: Session, learner: fits.Learner, committed: Committed | None
) -> fits.Decision:
    previous = read_fit(session.sql(f"from {_table(dbt)}")) if dbt.is_incremental else None
    with threadpool_limits(thread_count()):
        return fits.decide(
            learner,
            previous,
            committed,
            is_requested=is_set("SORTYARD_REFIT"),
            is_accepted=_is_accepted(),
        )


def _appended(
    dbt: Any, session: Session, learner: fits.Learner, decision: fits.Decision
) -> pa.Table:
    if decision.fit is None:
        return fits.schema_of(learner).empty_table()
    if previous := decision.previous:
        parameters = [name for name in previous.row.column_names if name not in HISTORY.names]
        session.execute(
            f"update {_table(dbt)} set {', '.join(f'{quote_name(n)} = null' for n in parameters)} "
            f"where fit_id < {previous.value('fit_id')} and training_keys is not null"
        )
    return decision.fit.row


def _forget_deleted_rows(dbt: Any, session: Session, learner: fits.Learner) -> None:
    """A key may be personal, such as an e-mail address. Its place stays, and counts as a change."""
    table, rows = _table(dbt), learner.rows
    if not dbt.is_incremental or not len(rows):
        return

    def store(fit_id: int, column: str, values: pa.Array) -> None:
        cell = pa.ListArray.from_arrays([0, len(values)], values)
        with _registered(session, pa.table({"cell": cell})) as row:
            session.execute(f"update {table} set {column} = (from {row}) where fit_id = {fit_id}")

    for column in {"training_keys", "sample_keys"} & set(session.sql(f"from {table}").columns):
        stored = session.sql(f"select fit_id, {column} from {table} where {column} is not null")
        for fit_id, listed in zip(*stored.to_arrow_table().columns, strict=True):
            keys = listed.values
            # Format 1 spelled keys as Arrow does.
            is_gone = (positions(keys, rows.key_texts) < 0) & np.asarray(keys.is_valid())
            if is_gone.any() and (is_gone := is_gone & (positions(keys, rows.keys) < 0)).any():
                store(fit_id, column, pc.if_else(is_gone, None, keys))
                fit = read_fit(session.sql(f"from {table} where fit_id = {fit_id}"))
                for name, values in learner.without_lost_terms(fit).items() if fit else ():
                    store(fit_id, name, values)


@contextmanager
def _registered(session: Session, rows: pa.Table) -> Iterator[str]:
    session.register("sortyard_rows", rows)
    yield "sortyard_rows"
    session.unregister("sortyard_rows")


def _table(dbt: Any, suffix: str = "") -> str:
    return quote_name(dbt.this.database, dbt.this.schema, dbt.this.identifier + suffix)


def _is_accepted() -> bool:
    return is_set("SORTYARD_ACCEPT_REGRESSION")


def is_set(variable: str) -> bool:
    return os.environ.get(variable, "").lower() not in ("", "0", "false")
