"""Runs the product as its users do."""

import os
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


def dbt(folder, *arguments, **options):
    return run(BIN / "dbt", "--no-use-colors", *arguments, cwd=folder, **options)


def study_dbt(workspace, *arguments, **options):
    """Plain dbt in the bundled project, on a workspace's file."""
    env = {
        "SORTYARD_DB": workspace / "sortyard.duckdb",
        "DBT_TARGET_PATH": workspace / "target",
        "DBT_LOG_PATH": workspace / "logs",
    }
    return dbt(REPOSITORY / "dbt_project", *arguments, env=env, **options)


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
