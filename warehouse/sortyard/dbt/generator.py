"""Writes the dbt nodes and macros that a project's `sortyard.yml` asks for."""

from collections.abc import Collection, Mapping
from html.entities import name2codepoint
from importlib.metadata import version
from os import environ
from typing import Any

import yaml

from sortyard import installed
from sortyard.dbt.generated_folder import read_tree, synchronize
from sortyard.dbt.literals import Code, literal
from sortyard.dbt.nodes import Nodes, described
from sortyard.dbt.project import GENERATED, PACKAGE, Project, read_yaml, templates
from sortyard.declarations import models
from sortyard.declarations.document import Document
from sortyard.declarations.files import read_files
from sortyard.errors import CommandError
from sortyard.store.database import FORMAT_VERSION
from sortyard_loaders.sql import match_name, suggest_name
from sortyard_models.errors import SettingError
from sortyard_models.resources import memory_limit, thread_count
from sortyard_models.text.stop_words import stop_lists

LOADED_SOURCE = "sortyard_raw"
LOCAL_PACKAGE = ".sortyard/package"
# A var, and the table that it adds: a copy of the source that `sortyard add` wants to look at.
PROBE = "sortyard_probe"
_ENTITIES = name2codepoint | {"apos": 39}


def generate(project: Project, given_variables: Mapping[str, Any]) -> None:
    check_ready(project)
    document = Document.read(project.root)
    files, declared = plan(project, document, given_variables)
    synchronize(project.folders("model")[0] / GENERATED, files)
    macros = {"project.sql": _project_macros(project, declared)}
    # The studies' project holds the package's macros themselves.
    if project.holds_macros and project.root / "package" / "macros" not in project.folders("macro"):
        macros |= read_tree(PACKAGE / "macros", "**/*.sql")
    synchronize(project.folders("macro")[0] / GENERATED, macros)


def write_package(project: Project) -> None:
    """The package that a project of another name installs with `dbt deps`, which links to it."""
    if not project.holds_macros:
        package = read_tree(PACKAGE, "dbt_project.yml", "macros/**/*.sql")
        synchronize(project.root / LOCAL_PACKAGE, package)


def check_ready(project: Project) -> None:
    if project.copied_fits() or (project.root / "sortyard_package").exists():
        raise CommandError("This project is from an earlier Sortyard. Run `sortyard update` in it.")
    write_package(project)
    package = project.packages / "sortyard" / "dbt_project.yml"
    if project.holds_macros:
        return
    if not package.exists():
        raise CommandError(
            "This project lacks Sortyard's dbt package. Run `dbt deps`, or first `sortyard init .`."
        )
    if (found := read_yaml(package).get("version")) != version("sortyard"):
        raise CommandError(
            f"This project has version {found} of Sortyard's dbt package, but Sortyard "
            f"{version('sortyard')} is installed. Run `sortyard update`."
        )


def plan(
    project: Project, document: Document, given_variables: Mapping[str, Any]
) -> tuple[dict[str, str], list[dict[str, Any]]]:
    """The files for the folder of models, and what the package's macros know of each model."""
    loaded = read_files(document)
    all_nodes = list(map(Nodes, models.read(document, project.variables | dict(given_variables))))
    owners = {name: str(path.relative_to(project.root)) for name, path in project.models.items()}
    files, declared = _sources(document) | {"columns.md": _column_docs()}, []
    try:
        for nodes in all_nodes:
            for role in nodes.generated:
                if (name := nodes.names[role]) in owners:
                    raise SettingError(
                        f"{name} exists already, in {owners[name]}. Choose another name for the "
                        f"model, or use that table in place of ours: `tables: {{{role}: false}}`."
                    )
                owners[name] = f"the model {nodes.declaration.model_name}"
        for nodes in all_nodes:
            model = nodes.declaration
            own_files = nodes.files(source_call(project, model.entry.source, loaded, owners))
            files |= {f"{model.model_name}/{name}": text for name, text in own_files.items()}
            declared.append(
                {
                    "model_name": model.model_name,
                    "name": model.name,
                    "kind": model.kind,
                    "place": document.place(model.kind, model.name),
                    "source": model.entry.source,
                    "key_name": nodes.key_name,
                    "settings": nodes.settings,
                    "nodes": nodes.names,
                    "generated": nodes.generated,
                    "steps_below_fit": nodes.steps_below_fit,
                }
            )
    except SettingError as error:
        model = nodes.declaration
        raise document.mistake(str(error), model.kind, model.name, *error.path) from None
    if probed := given_variables.get(PROBE):
        call = source_call(project, probed, loaded, owners)
        files[f"{PROBE}.sql"] = f"{{{{ config(materialized='table') }}}} from {{{{ {call} }}}}"
    return files, declared


def find_source(project: Project, name: str, loaded: Collection[str], own: Collection[str]) -> str:
    """What `from` names: a model, SOURCE.TABLE, or raw.NAME for a loaded table. A model wins."""
    tables = [f"{source}.{table}" for source in ("raw", LOADED_SOURCE) for table in loaded]
    found = match_name(name, own) or match_name(name, tables) or match_name(f"raw.{name}", tables)
    if found:
        return found.replace(f"{LOADED_SOURCE}.", "raw.")
    others = [*project.sources(), *project.other_models()]
    if found := match_name(name, others):
        return found
    hint = suggest_name(name, [*loaded, *own, *others]) or "Load a file with `sortyard load FILE`."
    raise SettingError(f"There is no loaded table, dbt model or source `{name}`. {hint}", "from")


def source_call(project: Project, name: str, loaded: Collection[str], own: Collection[str]) -> Code:
    source, _, table = find_source(project, name, loaded, own).rpartition(".")
    if not source:
        return Code(f"ref({literal(table)})")
    is_loaded = source == "raw" and table in loaded
    return Code(f"source({literal(LOADED_SOURCE if is_loaded else source)}, {literal(table)})")


def _column_docs() -> str:
    """For a project's own marts, as in `doc('sortyard_topic_id')`."""
    block = "{{% docs sortyard_{} %}}{}{{% enddocs %}}\n"
    return "".join(block.format(*column) for column in templates("columns").items())


def _sources(document: Document) -> dict[str, str]:
    config = {
        "loaded_at_query": "{{ sortyard.loaded_at(this) }}",
        "freshness": {"warn_after": {"count": 30, "period": "day"}},
    }
    tables = [
        {
            "name": name,
            "description": "A file that sortyard.yml lists.",
            "quoting": {"identifier": True},
        }
        for name, entry in document.section("files").items()
        if entry.get("source") is not False
    ]
    source = {"name": LOADED_SOURCE, "schema": "raw", "config": config, "tables": tables}
    return {"sources.yml": yaml.safe_dump({"sources": [source]})} if tables else {}


def _project_macros(project: Project, declared: list[dict[str, Any]]) -> str:
    # A project that Sortyard did not start keeps its profile's limits, unless ours are asked for.
    limits = {
        name: value
        for name, variable, value in (
            ("threads", "SORTYARD_THREADS", thread_count()),
            ("memory_limit", "SORTYARD_MEMORY", memory_limit()),
        )
        if project.holds_macros or environ.get(variable)
    }
    views = {
        name: view | {"columns": described(view["columns"])}
        for name, view in templates("views").items()
    }
    facts = {"format_version": FORMAT_VERSION, "limits": limits, "views": views, "models": declared}
    facts["installed"] = installed.digest()
    facts["reads_text"] = any("wording" in model["nodes"] for model in declared)
    lists = {
        language: " ".join(words)
        for model in declared
        for language, words in stop_lists(model["settings"].get("language")).items()
    }
    return (
        f"{{% macro sortyard_project() %}}{{{{ return({literal(facts)}) }}}}{{% endmacro %}}\n\n"
        "{% macro sortyard_entities() %}"
        f"{{{{ return({literal(_ENTITIES)}) }}}}{{% endmacro %}}\n\n"
        "{% macro sortyard_stop_lists(languages) %}"
        f"{{{{ return(sortyard._stop_lists(languages, {literal(lists)})) }}}}{{% endmacro %}}\n"
    )
