"""`sortyard update`: turns the files that Sortyard 0.1 copied into a project into declarations."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from sortyard.dbt.literals import literal
from sortyard.dbt.nodes import Nodes
from sortyard.dbt.project import Project
from sortyard.declarations import models
from sortyard.declarations.document import FILE_NAME, Document, round_trip_yaml
from sortyard.declarations.project import install_package
from sortyard.declarations.upgrade.copied_model import CopiedModel
from sortyard.declarations.upgrade.released import is_released
from sortyard.errors import CommandError

BACKUP = "sortyard-before-update"
# What each macro that read a settings model handed on.
_ARGUMENTS = {
    "term": ("input", "phrases"),
    "vocabulary": Nodes.VOCABULARY_SETTINGS,
    "input": ("input",),
    "relevance": ("relevance_lambda",),
    "split": ("devtest_share", "test_share"),
    "outcome": ("outcome",),
}


def update_project(root: Path, variables: Mapping[str, Any]) -> Iterator[str]:
    """Says what it did. Only a file that is exactly as 0.1 wrote it is deleted."""
    if not (root / "dbt_project.yml").exists():
        yield "There is no dbt project here. `sortyard refresh` brings a warehouse up to date."
        return
    project, document = Project(root), Document.read(root)
    if (root / "models" / "intermediate" / "lego" / "lego_settings.yml").exists():
        raise CommandError("This is a copy of the studies. Copy today's dbt_project/ in its place.")
    copied = [
        CopiedModel(project, fit, list(document.section("files"))) for fit in project.copied_fits()
    ]
    for model in copied:
        document.put(model.kind, model.name, model.entry())
    declared = list(map(Nodes, models.read(document, project.variables | dict(variables))))

    gone = {path: model.as_written(path) for model in copied for path in model.replaced_files()}
    gone |= {path: path.read_text("utf-8") for path in root.glob("sortyard_package/**/*.*")}
    for name in document.section("files"):
        source = project.folders("model")[0] / "sources" / f"raw_{name}.yml"
        text = (
            source.read_text("utf-8").replace(f'name: "{name}"', 'name: "NAME"')
            if source.exists()
            else ""
        )
        if is_released(text):
            gone[source] = text
        elif f"sortyard_raw.{name}" in project.sources():
            document.content["files"][name]["source"] = False
    if copied or gone:
        document.save()

    replaced = {name for model in copied for name in model.replaced_nodes}
    for path in [file for file in project.files("model", ".yml", ".yaml") if file not in gone]:
        _drop_properties(root, path, replaced)
    for path in (
        [*project.files("model", ".sql"), *project.files("macro", ".sql")] if copied else ()
    ):
        if path not in gone and _reword(root, path, declared):
            yield f"{path.relative_to(root)} read a settings model, and now does without."
    # The fits go last, since they are how an interrupted update is found again.
    for path in sorted(gone, key=lambda path: path.name.endswith("_fit.py")):
        if not is_released(gone[path]):
            _back_up(root, path)
        _delete(root, path)

    for model in copied:
        yield f"Declared {model.name}_{model.kind} in {FILE_NAME}."
        yield from (f"  {remark}" for remark in model.remarks)
    if project.holds_macros:
        file = root / "dbt_project.yml"
        text = re.sub(
            r"# without `dbt deps`. `sortyard update`.*",
            "# without `dbt deps`.",
            file.read_text("utf-8"),
        )
        file.write_text(text.replace(", sortyard_package]", "]"), "utf-8")
    else:
        yield install_package(project)
    if copied:
        yield f"The old files that may hold edits of yours are in {BACKUP}/, for you to delete."
    yield "The project is up to date. Build it with `sortyard refresh`."


def _drop_properties(root: Path, path: Path, nodes: set[str]) -> None:
    yaml = round_trip_yaml()
    content = yaml.load(path) or {}
    entries = content.get("models") or []
    if ours := [index for index, entry in enumerate(entries) if entry.get("name") in nodes]:
        _back_up(root, path)
        for index in reversed(ours):
            del entries[index]
        if entries or content.keys() - {"models", "version"}:
            yaml.dump(content, path)
        else:
            _delete(root, path)


def _reword(root: Path, path: Path, declared: list[Nodes]) -> bool:
    """Settings models are gone. `sortyard.settings` now takes the fit."""
    text = before = path.read_text("utf-8")
    for nodes in declared:
        fit = nodes.names["fit"]
        settings = rf"""ref\(\s*['"]{fit.removesuffix("fit")}settings['"]\s*\)"""
        for macro, names in _ARGUMENTS.items():
            call = rf"\*\*sortyard\.{macro}_settings\(\s*{settings}\s*\)"
            text = re.sub(call, nodes.arguments(*names).replace("\\", r"\\"), text)
        text = re.sub(settings, f"ref({literal(fit)})", text)
    if text != before:
        _back_up(root, path)
        path.write_text(text, "utf-8")
    return text != before


def _back_up(root: Path, path: Path) -> None:
    copy = root / BACKUP / path.relative_to(root)
    if not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(path.read_bytes())


def _delete(root: Path, path: Path) -> None:
    path.unlink()
    for folder in path.parents:
        if folder == root or any(folder.iterdir()):
            break
        folder.rmdir()
