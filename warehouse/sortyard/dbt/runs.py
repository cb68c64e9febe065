"""Runs dbt on a draft of the warehouse, and turns its failures into one message."""

import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import duckdb

from sortyard import progress
from sortyard.dbt.generated_folder import read_tree, synchronize
from sortyard.dbt.project import BUNDLED_PROJECT
from sortyard.declarations.document import Document
from sortyard.errors import CommandError
from sortyard.store import database
from sortyard.store.workspace import Workspace

Node = dict[str, Any]

SHOWN_FAILURES = 3
SHOWN_LAST_LINES = 5
_KILLED = -9
_FAILED = ("error", "fail", "runtime error")


# dbt's options that change which nodes run, or on which rows. A refresh decides those itself.
_IGNORED_OPTIONS = re.compile(
    r"DBT_(ENGINE_)?(EMPTY|SAMPLE|(EXCLUDE_)?RESOURCE_TYPES|INDIRECT_SELECTION|SELECT(OR)?|EXCLUDE"
    r"|DEFER(_TO_STATE)?|FAVOR_STATE(_MODE)?|EVENT_TIME_(START|END))"
)


def _copy_studies(workspace: Workspace) -> None:
    if not workspace.has_own_project:
        if declared := (document := Document.read(workspace.root)).models:
            message = "A model needs a dbt project. Start one here with `sortyard init .`."
            raise document.mistake(message, *next(iter(declared.values())))
        patterns = ("*.yml", "models/**/*", "macros/**/*", "package/macros/**/*")
        synchronize(workspace.project.root, read_tree(BUNDLED_PROJECT, *patterns))


def run_dbt(
    workspace: Workspace,
    copy: Path,
    arguments: Sequence[str],
    variables: Mapping[str, Any],
    *,
    title: str,
    environment: Mapping[str, str] | None = None,
) -> list[Node]:
    """The nodes that ran, or that `ls` lists. Raises unless all succeeded, tests included.

    dbt generates the declared nodes as it starts, through the plugin `dbt_sortyard`.
    """
    _copy_studies(workspace)
    logs, temporary = workspace.private / "logs", copy.parent / "tmp"
    logs.mkdir(parents=True, exist_ok=True)
    temporary.mkdir(exist_ok=True)
    options = {
        "--project-dir": workspace.project.root,
        "--profiles-dir": workspace.profile.folder,
        "--profile": workspace.profile.name,
        "--target": workspace.profile.target,
        "--vars": json.dumps(variables, default=str, sort_keys=True),
        "--indirect-selection": "eager",
        "--target-path": workspace.private / "target",
        "--log-path": logs,
        "--log-level": "none",
        "--log-level-file": "info",
    }
    # -P keeps the project's folder, which is the current one, from shadowing modules.
    command = [sys.executable, "-P", "-m", "sortyard.dbt.process", *arguments]
    command += [f"{option}={value}" for option, value in options.items()]
    command += ["--no-send-anonymous-usage-stats", "--no-write-json", "--no-use-colors-file"]
    # dbt would note in the user's home folder that it has shown a hint.
    command += ["--no-hints-enabled"]
    inherited = {
        name: os.environ[name] for name in os.environ if not _IGNORED_OPTIONS.fullmatch(name)
    }
    places = {"SORTYARD_DB": str(copy), "TMPDIR": str(temporary)}
    with (
        progress.step(title) as update,
        (logs / "output.log").open("w") as output,
        subprocess.Popen(
            command,
            cwd=workspace.root,
            env={**inherited, **(environment or {}), **places},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=output,
            text=True,
        ) as process,
    ):
        outcome = _follow(process, update)
    if outcome is None:
        ending = _early_end(process.returncode, Path(output.name).read_text(errors="replace"))
        raise CommandError(f"{ending}\nNothing was published. dbt's output is in {logs}.")
    if not outcome["is_success"]:
        causes = _cause(outcome["error"] or "") or _explain(outcome["nodes"], copy)
        raise CommandError(f"{causes.strip()}\nNothing was published. dbt's log is in {logs}.")
    for node in outcome["nodes"]:
        if node.get("status") == "warn":
            progress.note(f"Warning from the test {node['name']}: {node['message']}")
    return list(outcome["nodes"])


def _follow(process: subprocess.Popen[str], update: progress.Update) -> dict[str, Any] | None:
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
        overall = running[0][:50] if running else "", done / total if total else None
        update(*event.get("progress", overall))
    process.wait()
    return outcome


def _early_end(code: int, output: str) -> str:
    """How the process ended, and its last words without the frames of a traceback."""
    if code == _KILLED:
        ending = "dbt was killed, as the system does when memory runs out."
    elif code < 0:
        ending = f"dbt ended early on signal {-code} ({signal.strsignal(-code)})."
    else:
        ending = f"dbt ended early with code {code}."
    lines = _after_frames(output)[-SHOWN_LAST_LINES:]
    return "\n".join([f"{ending} Its last words:", *lines]) if lines else ending


def _after_frames(output: str) -> list[str]:
    """The lines that follow the last frame of a traceback, at whatever depth dbt has set it."""
    last = re.split(r'^( +)File ".*\n(?:\1 .*\n)*', output, flags=re.M)[-1]
    return [line.strip() for line in last.splitlines() if line.strip()]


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
        return _after_frames(message)[0]
    if len(lines) > 1 and re.match(r"(Runtime|Compilation|Database) Error", lines[0]):
        del lines[0]
    return "\n".join(line for line in lines if line and not line.startswith(">"))


def _problem(test: Node, copy: Path) -> str:
    """What each gate says, or the first row that any other test found."""
    try:
        with database.connect(copy, read_only=True) as connection:
            [row, *more] = database.records(connection, f"from ({test['sql']}\n) limit 10")
    except duckdb.Error, ValueError:
        return f"{test['name']}: {test['message']}"
    if test["name"].endswith("_gates"):
        return "\n".join(found["problem"] for found in (row, *more))
    values = ", ".join(f"{name} = {str(value)[:80]}" for name, value in row.items())
    return str(row.get("problem") or f"{test['name']} found: {values}")
