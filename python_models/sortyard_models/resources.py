"""How many cores and how much memory Sortyard may use."""

import os

from sortyard_models.errors import ModelError


def thread_count() -> int:
    """`SORTYARD_THREADS`, or else the cores that this process may use, quotas included."""
    if not (given := os.environ.get("SORTYARD_THREADS")):
        from joblib import cpu_count

        return int(cpu_count())
    if not given.isdigit() or int(given) < 1:
        raise ModelError(f"SORTYARD_THREADS must be a number from 1 up, not {given!r}.")
    return int(given)


def memory_limit() -> str:
    """For DuckDB, whose own default, most of the machine, would leave no room for the fits."""
    return os.environ.get("SORTYARD_MEMORY") or f"{max(1000, 250 * thread_count())}MB"
