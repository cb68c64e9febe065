"""Runs the product as its users do."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb

REPOSITORY = Path(__file__).parents[1]
BIN = Path(sys.executable).parent


def run(program, *arguments, cwd=None, env=None, ok=True):
    """Standard output and error in one text. `ok=False` insists on a failure."""
    outside = {name: value for name, value in os.environ.items() if "SORTYARD" not in name}
    result = subprocess.run(
        [str(program), *map(str, arguments)],
        cwd=cwd,
        env=outside | {name: str(value) for name, value in (env or {}).items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert (result.returncode == 0) == ok, result.stdout
    return result.stdout


def sortyard(folder, *arguments, **options):
    output = run(BIN / "sortyard", *arguments, cwd=folder, **options)
    assert "Traceback" not in output, output
    return output


def do(folder, *commands):
    """Commands as a user types them, without the word `sortyard`. Returns all that they print."""
    return "".join(sortyard(folder, *shlex.split(command)) for command in commands)


def dbt(folder, *arguments, **options):
    return run(BIN / "dbt", "--no-use-colors", *arguments, cwd=folder, **options)


def study_dbt(workspace, *arguments, **options):
    """Plain dbt in a fresh copy of the studies' project, on a workspace's file."""
    project = workspace / "dbt_project"
    if not project.exists():
        ignored = shutil.ignore_patterns(".sortyard", "target", "logs")
        shutil.copytree(REPOSITORY / "dbt_project", project, ignore=ignored)
    return dbt(project, *arguments, **options)


def commit(folder):
    run("git", "init", "--quiet", "--initial-branch=main", cwd=folder)
    run("git", "add", ".", cwd=folder)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    run("git", *identity, "commit", "--quiet", "--message", "Start", cwd=folder)


def connect(place, read_only=True):
    return duckdb.connect(place / "sortyard.duckdb" if place.is_dir() else place, read_only)


def rows(place, query, *parameters):
    with connect(place) as connection:
        return connection.execute(query, parameters).fetchall()


def value(place, query, *parameters):
    [(found,)] = rows(place, query, *parameters)
    return found


def frame(place, query):
    with connect(place) as connection:
        return connection.execute(query).df()


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")
