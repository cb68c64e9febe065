"""Times a command, with the peak memory of all its processes together."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from os import environ
from pathlib import Path

import psutil

BIN = Path(sys.executable).parent


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def run(*command: object, cwd: Path, env: Mapping[str, object] | None = None) -> Cost:
    variables = {**environ, **{name: str(value) for name, value in (env or {}).items()}}
    with tempfile.TemporaryFile("w+") as output:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(
            list(map(str, command)), cwd=cwd, env=variables, stdout=output, stderr=subprocess.STDOUT
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.05)
        seconds = time.perf_counter() - started
        if process.returncode:
            output.seek(0)
            sys.exit(f"{command} failed:\n{output.read()}")
    return Cost(seconds, peak / 1e6)


def sortyard(folder: Path, *arguments: object) -> Cost:
    return run(BIN / "sortyard", *arguments, cwd=folder)


def print_table(headings: list[str], rows: list[list[object]]) -> None:
    lines: list[Sequence[object]] = [headings, ["---"] * len(headings), *rows]
    for row in lines:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
