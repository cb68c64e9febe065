"""The fit and sweep nodes, which work alike for every kind of model."""

import os
import threading
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import pyarrow as pa

# dbt imports this as it stores a result, outside the lock below.
import pyarrow.dataset
from duckdb import DuckDBPyConnection as Session
from threadpoolctl import threadpool_limits

from sortyard_loaders.sql import quote_name
from sortyard_models import checks, fits
from sortyard_models.dbt_bridge.relations import read_fit
from sortyard_models.gates import Gates
from sortyard_models.resources import thread_count
from sortyard_models.stored import HISTORY

Declared = Mapping[str, Any]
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
def fit(dbt: Any, session: Session, learner: fits.Learner, gates: Declared) -> pa.Table:
    """The row that an incremental model appends: a new fit, or none.

    What the run saw goes into a table beside the fit's, for the gates and `sortyard_drift`.
    """
    decision = _decide(dbt, session, learner)
    check = checks.check(learner, decision, Gates.check(gates), is_accepted=_is_accepted())
    table = _table(dbt, "_checks")
    session.register("sortyard_check", pa.Table.from_pylist([check], checks.SCHEMA))
    session.execute(f"""
        create table if not exists {table} as select 0 as check_id, * from sortyard_check limit 0;
        insert into {table} by name
        select (select coalesce(max(check_id), 0) + 1 from {table}) as check_id, *
        from sortyard_check
    """)
    session.unregister("sortyard_check")
    return _appended(dbt, session, learner, decision)


@in_turn
def sweep(dbt: Any, session: Session, learner: fits.Learner) -> pa.Table:
    return _appended(dbt, session, learner, _decide(dbt, session, learner))


def _decide(dbt: Any, session: Session, learner: fits.Learner) -> fits.Decision:
    previous = read_fit(session.sql(f"from {_table(dbt)}")) if dbt.is_incremental else None
    with threadpool_limits(thread_count()):
        return fits.decide(
            learner, previous, is_requested=_is_set("SORTYARD_REFIT"), is_accepted=_is_accepted()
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


def _table(dbt: Any, suffix: str = "") -> str:
    return quote_name(dbt.this.database, dbt.this.schema, dbt.this.identifier + suffix)


def _is_accepted() -> bool:
    return _is_set("SORTYARD_ACCEPT_REGRESSION")


def _is_set(variable: str) -> bool:
    return os.environ.get(variable, "").lower() not in ("", "0", "false")
