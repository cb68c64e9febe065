"""Starts a dbt project, or prepares one that exists. Nothing of the user's is overwritten."""

import subprocess
import sys
from pathlib import Path

from sortyard.dbt.generator import LOCAL_PACKAGE
from sortyard.dbt.project import Project
from sortyard.declarations.document import Document, round_trip_yaml
from sortyard.errors import CommandError

_TEMPLATES = Path(__file__).parent / "new_project"


def start_project(folder: Path) -> str:
    """Returns what to do next."""
    project = Project(folder)
    if (folder / "dbt_project.yml").exists():
        if project.holds_macros:
            raise CommandError(f"{folder / 'dbt_project.yml'} exists already, and has Sortyard.")
        advice = install_package(project)
    else:
        if (folder / "profiles.yml").exists():
            raise CommandError(f"{folder / 'profiles.yml'} exists already. Name a new folder.")
        (folder / "models").mkdir(parents=True, exist_ok=True)
        for name in "dbt_project.yml", "profiles.yml", ".gitignore":
            template = _TEMPLATES / f"{name.lstrip('.')}.in"
            with (folder / name).open("a", encoding="utf-8") as file:
                file.write(("\n" if file.tell() else "") + template.read_text("utf-8"))
        advice = f"Started a dbt project in {folder}. Go there, then run `sortyard load FILE`."
    Document.read(folder).save()
    return advice


def install_package(project: Project) -> str:
    """Lists the package that follows the installed version, in place of one at a fixed revision."""
    files = [project.root / name for name in ("packages.yml", "dependencies.yml")]
    file, yaml = next(filter(Path.exists, files), files[0]), round_trip_yaml()
    content = (yaml.load(file) if file.exists() else None) or {}
    packages = content["packages"] = content.get("packages") or []
    for package in list(packages):
        if (
            str(package.get("subdirectory") or package.get("local"))
            .rstrip("/")
            .endswith("dbt_project/package")
        ):
            packages.remove(package)
    if {"local": LOCAL_PACKAGE} not in packages:
        packages.append({"local": LOCAL_PACKAGE})
    yaml.dump(content, file)
    Document.read(project.root).save()
    # Other packages would be fetched from the network, which is for the user to start.
    deps = [sys.executable, "-P", "-m", "dbt.cli.main", "deps", "--no-send-anonymous-usage-stats"]
    if len(packages) > 1 or subprocess.run(deps, cwd=project.root, capture_output=True).returncode:
        return f"Listed Sortyard's package in {file.name}. Run `dbt deps` to install it."
    return f"Listed Sortyard's package in {file.name}, and installed it."
