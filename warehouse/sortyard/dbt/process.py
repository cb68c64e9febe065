"""The child process that runs dbt, and reports to its parent in lines of JSON.

dbt keeps the database locked until its process ends, so it cannot run inside the command.
"""

import gc
import json
import os
import sys
import threading
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TextIO

from sortyard_models import progress


def main(arguments: list[str]) -> None:
    channel = os.fdopen(os.dup(sys.stdout.fileno()), "w", buffering=1)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    threading.Thread(target=_end_with_parent, args=[_take_input()], daemon=True).start()
    # dbt makes millions of long-lived objects. Searching them for cycles takes a fifth of a run.
    gc.set_threshold(200_000, 20, 100)

    from dbt.cli.main import dbtRunner

    progress.listeners.append(lambda *state: _send(channel, {"progress": state}))
    outcome = dbtRunner(callbacks=[lambda event: _report(channel, event)]).invoke(arguments)
    _send(channel, {"outcome": _describe(outcome)})
    sys.stdout.flush()
    # All is committed. Python's own tidying up would only add to the wait.
    os._exit(0)


def _take_input() -> int:
    """Moves the parent's pipe off standard input, which is left empty.

    numpy's libraries inspect standard input as they load. On Windows that waits for any pending
    read of it to end.
    """
    pipe = os.dup(sys.stdin.fileno())
    with Path(os.devnull).open() as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    return pipe


def _end_with_parent(pipe: int) -> None:
    """Otherwise a killed command would leave dbt writing where the next one starts its copy."""
    os.read(pipe, 1)
    os._exit(1)


def _send(channel: TextIO, message: dict[str, Any]) -> None:
    channel.write(json.dumps(message) + "\n")


def _report(channel: TextIO, event: Any) -> None:
    if event.info.name == "ConcurrencyLine":
        _send(channel, {"total": event.data.node_count})
    elif event.info.name == "NodeStart":
        _send(channel, {"started": event.data.node_info.node_name})
    elif event.info.name == "NodeFinished":
        _send(channel, {"finished": event.data.node_info.node_name})


def _describe(outcome: Any) -> dict[str, Any]:
    nodes = list(map(json.loads, outcome.result)) if isinstance(outcome.result, list) else []
    for result in getattr(outcome.result, "results", []):
        node = getattr(result, "node", None) or SimpleNamespace(name="dbt", resource_type="macro")
        tested = getattr(node, "attached_node", None)
        nodes.append(
            {
                "name": node.name,
                "kind": str(node.resource_type),
                "status": str(result.status),
                "message": result.message or "",
                "tested": tested and tested.split(".")[2],
                "sql": getattr(node, "compiled_code", None) if result.failures else None,
                "schema": getattr(node, "schema", None),
                "table": getattr(node, "alias", None),
            }
        )
    error = None if outcome.exception is None else str(outcome.exception)
    return {"is_success": outcome.success, "error": error, "nodes": nodes}


if __name__ == "__main__":
    main(sys.argv[1:])
