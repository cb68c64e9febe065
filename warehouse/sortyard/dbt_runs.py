"""Runs dbt on a draft of the warehouse, and turns its failures into one message."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import duckdb

from sortyard import database, progress
from sortyard.errors import CommandError
from sortyard.workspace import Workspace

Node = dict[str, Any]

SHOWN_FAILURES = 3
_FAILED = ("error", "fail", "runtime error")


def run_dbt(
    workspace: Workspace,
    copy: Path,
    arguments: Sequence[str],
    *,
    title: str,
    environment: Mapping[str, str] | None = None,
) -> list[Node]:
    """The nodes that ran. Raises unless every one of them, tests included, succeeded."""
    logs, temporary = workspace.private / "logs", copy.parent / "tmp"
    logs.mkdir(parents=True, exist_ok=True)
    temporary.mkdir(exist_ok=True)
    options = {
        "--project-dir": workspace.project,
        "--profiles-dir": workspace.profiles_dir,
        "--target": workspace.target,
        "--target-path": workspace.private / "target",
        "--log-path": logs,
        "--log-level": "none",
        "--log-level-file": "info",
    }
    # -P keeps the project's folder, which is the current one, from shadowing modules.
    command = [sys.executable, "-P", "-m", "sortyard.dbt_process", *arguments]
    command += [f"{option}={value}" for option, value in options.items() if value]
    command += ["--no-send-anonymous-usage-stats", "--no-write-json", "--no-use-colors-file"]
    variables = {**os.environ, **(environment or {}), "SORTYARD_DB": str(copy)}
    with (
        progress.step(title) as update,
        (logs / "output.log").open("w") as output,
        subprocess.Popen(
            command,
            cwd=workspace.root,
            env={**variables, "TMPDIR": str(temporary)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=output,
            text=True,
        ) as process,
    ):
        outcome = _follow(process, update)
    if outcome is None:
        raise CommandError(
            f"dbt ended early with code {process.returncode}; memory or disk space may have run "
            f"out. Its output is in {logs}."
        )
    if not outcome["is_success"]:
        causes = outcome["error"] or _explain(outcome["nodes"], copy)
        raise CommandError(f"{causes.strip()}\nNothing was published. dbt's log is in {logs}.")
    for node in outcome["nodes"]:
        if node["status"] == "warn":
            progress.note(f"Warning from the test {node['name']}: {node['message']}")
    return list(outcome["nodes"])


def _follow(process: "subprocess.Popen[str]", update: progress.Update) -> dict[str, Any] | None:
    running: list[str] = []
    total, done, outcome = 0, 0, None
    for line in process.stdout or ():
        event = json.loads(line)
        outcome = event.get("outcome", outcome)
        total = event.get("total", total)
        if "started" in event:
            running.append(event["started"])
        if event.get("finished") in running:
            running.remove(event["finished"])
            done += 1
        update(running[0][:50] if running else "", done / total if total else None)
    process.wait()
    return outcome


def _explain(nodes: list[Node], copy: Path) -> str:
    failed = [node for node in nodes if node["status"] in _FAILED]
    lines = [
        f"A test of {node['tested'] or node['name']} failed. {_problem(node, copy)}"
        if node["sql"] and node["status"] == "fail"
        else f"{node['name']} failed. {_cause(node['message'])}"
        for node in failed[:SHOWN_FAILURES]
    ]
    if len(failed) > SHOWN_FAILURES:
        lines.append(f"{len(failed) - SHOWN_FAILURES} more failed.")
    return "\n".join(lines)


def _cause(message: str) -> str:
    """The library's and DuckDB's own words, without dbt's heading or Python's traceback."""
    if found := re.search(r"(?:errors\.ModelError|Invalid Input Error): (.*)", message):
        return found[1]
    lines = [line.strip() for line in message.strip().splitlines()]
    if "Traceback (most recent call last)" in message:
        return lines[-1]
    return "\n".join(lines[1:] or lines)


def _problem(test: Node, copy: Path) -> str:
    """The first row that the test found."""
    try:
        with database.connect(copy, read_only=True) as connection:
            [row, *_] = database.records(connection, f"from ({test['sql']}\n) limit 1")
    except (duckdb.Error, ValueError):
        return f"{test['name']}: {test['message']}"
    values = ", ".join(f"{name} = {str(value)[:80]}" for name, value in row.items())
    return str(row.get("problem") or f"{test['name']} found: {values}")
