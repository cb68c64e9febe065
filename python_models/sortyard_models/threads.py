"""How many cores the library may use."""

import os

from joblib import cpu_count


def thread_count() -> int:
    """`SORTYARD_THREADS`, or else the cores that this process may use, quotas included."""
    return int(os.environ.get("SORTYARD_THREADS") or cpu_count())
