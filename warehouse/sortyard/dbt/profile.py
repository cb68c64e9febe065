"""Finds the database of a user's dbt project as dbt would, without the wait for importing dbt."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from sortyard.dbt.project import read_yaml
from sortyard.declarations.expressions import dbt_jinja, lookup
from sortyard.errors import CommandError


@dataclass(frozen=True)
class Profile:
    """dbt is handed the first three, so that it cannot settle on another database."""

    folder: Path
    name: str
    target: str
    database: Path
    schema: str


def read_profile(project: Path, target: str | None, profiles_dir: Path | None) -> Profile:
    file = _profiles_file(project, profiles_dir)
    name = _option("PROFILE") or _render(read_yaml(project / "dbt_project.yml").get("profile"))
    profile = read_yaml(file).get(name)
    if not isinstance(profile, dict):
        raise CommandError(f"{file} has no profile named {name!r}.")
    target = target or _option("TARGET") or _render(profile.get("target", "default"))
    outputs = profile.get("outputs") or {}
    if target not in outputs:
        raise CommandError(f"The profile {name!r} has no target {target!r}: {', '.join(outputs)}.")

    output, place = outputs[target], f"The target {target!r} in {file}"
    if _render(output.get("type")) != "duckdb":
        raise CommandError(f"{place} is of type {output.get('type')}. Sortyard needs duckdb.")
    template = output.get("path", ":memory:")
    path = _render(template)
    if not path or (":" in path and not Path(path).drive and not path.startswith(("/", "."))):
        raise CommandError(
            f"{place} has the path {path!r}, which is not a local file. "
            "Sortyard publishes by renaming a file."
        )
    # The build is pointed at a copy through this variable. Without it, it would write in place.
    probe = "/a/copy.duckdb"
    if _render(template, {"SORTYARD_DB": probe}) != probe:
        raise CommandError(
            f"{place} must take its path from SORTYARD_DB. Replace its `path` with this line:\n"
            f"""  path: "{{{{ env_var('SORTYARD_DB', '{Path(path).as_posix()}') }}}}\""""
        )
    database = (project / Path(path).expanduser()).resolve()
    return Profile(file.parent, name, target, database, _render(output.get("schema", "main")))


def _profiles_file(project: Path, profiles_dir: Path | None) -> Path:
    named = profiles_dir or _option("PROFILES_DIR")
    folders = [Path(named).resolve()] if named else [project, Path.home() / ".dbt"]
    for folder in folders:
        if (folder / "profiles.yml").is_file():
            return folder / "profiles.yml"
    places = " or ".join(map(str, folders))
    raise CommandError(
        f"There is no profiles.yml in {places}. Name its folder with --profiles-dir."
    )


def _option(name: str) -> str | None:
    return os.environ.get(f"DBT_ENGINE_{name}") or os.environ.get(f"DBT_{name}")


def _render(template: Any, variables: Mapping[str, str] | None = None) -> str:
    env_var = lookup("environment variable", {**os.environ, **(variables or {})})
    try:
        return dbt_jinja().from_string(str(template or "")).render(env_var=env_var)
    except (jinja2.TemplateError, LookupError) as error:
        raise CommandError(f"Cannot read {template!r} in the dbt profile: {error}.") from None
