"""Writes into a user's dbt project. Nothing of the user's is ever overwritten."""

import re
import shutil
from pathlib import Path

from sortyard.dbt_profile import read_yaml
from sortyard.errors import CommandError
from sortyard.model_files import TEMPLATES, ModelPlan, render, render_source
from sortyard.workspace import BUNDLED_PROJECT

PACKAGE_FOLDER = "sortyard_package"


def start_project(folder: Path) -> None:
    files = {
        "dbt_project.yml": TEMPLATES / "project" / "dbt_project.yml.in",
        "profiles.yml": TEMPLATES / "project" / "profiles.yml.in",
        ".gitignore": TEMPLATES / "project" / "gitignore.in",
    }
    for name in (*files, PACKAGE_FOLDER):
        if (folder / name).exists() and name != ".gitignore":
            raise CommandError(
                f"{folder / name} exists already. Name a new folder, or install the package "
                "into your project through packages.yml."
            )
    (folder / "models").mkdir(parents=True, exist_ok=True)
    for name, template in files.items():
        with (folder / name).open("a", encoding="utf-8") as file:
            file.write(("\n" if file.tell() else "") + template.read_text("utf-8"))
    _copy_package(folder / PACKAGE_FOLDER)


def update_package(root: Path) -> Path:
    package = root / PACKAGE_FOLDER
    if not package.is_dir():
        raise CommandError(
            f"{root.resolve()} has no {PACKAGE_FOLDER}/. If the package comes from packages.yml, "
            "set its revision to the installed release there, and run `dbt deps`."
        )
    shutil.rmtree(package)
    _copy_package(package)
    return package


def model_folders(root: Path) -> list[Path]:
    return [
        root / path for path in read_yaml(root / "dbt_project.yml").get("model-paths", ["models"])
    ]


def model_files(root: Path) -> dict[str, Path]:
    """The project's models by their names, in lower case."""
    return {
        path.stem.lower(): path
        for folder in model_folders(root)
        for path in folder.rglob("*")
        if path.suffix in (".sql", ".py")
    }


def add_model(root: Path, plan: ModelPlan) -> Path:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", plan.name):
        raise CommandError(
            f"{plan.name!r} cannot start a table's name. Use lower-case letters, digits and "
            "underscores, with a letter first."
        )
    models = model_folders(root)[0]
    folder = models / f"{plan.name}_{plan.kind}s"
    files = {folder / path: text for path, text in render(plan).items()}
    taken = model_files(root)
    clashes = [taken[path.stem] for path in files if path.suffix != ".yml" and path.stem in taken]
    if folder.exists() or clashes:
        existing = folder if folder.exists() else clashes[0]
        raise CommandError(f"{existing} exists already. Choose another NAME, or remove it.")
    if (
        plan.loaded_table
        and not (source := models / "sources" / f"raw_{plan.loaded_table}.yml").exists()
    ):
        files[source] = render_source(plan.loaded_table)
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    return folder


def _copy_package(destination: Path) -> None:
    # File by file, since the modes of a read-only install must not come along.
    macros = BUNDLED_PROJECT / "package" / "macros"
    for path in macros.rglob("*.sql"):
        copy = destination / path.relative_to(macros)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
