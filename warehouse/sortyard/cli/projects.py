"""The commands that write a user's dbt project."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from sortyard.cli.options import HERE, ProfilesDir, Target, WorkspaceOption, app
from sortyard.workspace import Workspace

if TYPE_CHECKING:
    from sortyard.model_files import ModelPlan

add = typer.Typer(help="Write the dbt files of a model on your own table.", no_args_is_help=True)
app.add_typer(add, name="add")

Name = Annotated[str, Argument(help="The start of the new tables' names, such as ticket.")]
Source = Annotated[str, Option("--from", metavar="TABLE", help="A loaded table or a dbt model.")]
Key = Annotated[
    str | None, Option("--id", metavar="COL", help="The key: a column, or several as A,B.")
]
Texts = Annotated[
    list[str] | None, Option("--text", metavar="COL", help="Prose or tokens. May be repeated.")
]
GroupCount = Annotated[
    int | None, Option("--k", min=2, max=1000, help="How many. Without it, a sweep chooses.")
]
Language = Annotated[str | None, Option(help="Whose stop words to drop: de, German, auto or none.")]


@app.command()
def init(folder: Annotated[Path, Argument(metavar="DIR")]) -> None:
    """Start a dbt project that has the package.

    Example: sortyard init support
    """
    from sortyard.project import start_project

    start_project(folder)
    print(f"Started a dbt project in {folder}. Go there, then run `sortyard load FILE`.")


@app.command()
def update(folder: WorkspaceOption = HERE) -> None:
    """Bring the project's copy of the package to the installed version."""
    from sortyard.project import update_package

    print(f"Updated {update_package(folder)}.")


@add.command()
def topics(
    name: Name,
    source: Source,
    key: Key = None,
    texts: Texts = None,
    term: Annotated[str | None, Option(metavar="COL", help="For baskets: the item.")] = None,
    count: Annotated[str | None, Option(metavar="COL", help="For baskets: how many.")] = None,
    k: GroupCount = None,
    language: Language = None,
    folder: WorkspaceOption = HERE,
    target: Target = None,
    profiles_dir: ProfilesDir = None,
) -> None:
    """Topics of prose, or of baskets with a row per item.

    Example: sortyard add topics ticket --from tickets --id "Ticket ID" --text Description --k 20
    """
    from sortyard import model_plans, source_tables

    workspace = Workspace.at(folder, target, profiles_dir)
    table = source_tables.find(workspace, source)
    _write(workspace, model_plans.topics(name, table, key, texts or [], term, count, k, language))


@add.command()
def clusters(
    name: Name,
    source: Source,
    features: Annotated[str, Option(metavar="A,B", help="Numbers or categories.")],
    key: Key = None,
    k: GroupCount = None,
    outcome: Annotated[
        str | None, Option(metavar="COL", help="Known groups to compare with. The fit ignores it.")
    ] = None,
    folder: WorkspaceOption = HERE,
    target: Target = None,
    profiles_dir: ProfilesDir = None,
) -> None:
    """k-means clusters of rows.

    Example: sortyard add clusters customer --from customers --id id --features spend,visits
    """
    from sortyard import model_plans, source_tables

    workspace = Workspace.at(folder, target, profiles_dir)
    table = source_tables.find(workspace, source)
    _write(workspace, model_plans.clusters(name, table, key, features, k, outcome))


@add.command()
def labels(
    name: Name,
    source: Source,
    labels: Annotated[str, Option(metavar="COL", help="A list, JSON, or separated text.")],
    key: Key = None,
    texts: Texts = None,
    separator: Annotated[
        str | None, Option(metavar="S", help="What stands between labels in text, or none.")
    ] = None,
    split: Annotated[
        str | None, Option(metavar="COL", help="train, devtest or test. By default, a hash.")
    ] = None,
    language: Language = None,
    folder: WorkspaceOption = HERE,
    target: Target = None,
    profiles_dir: ProfilesDir = None,
) -> None:
    """A multi-label classifier. Rows whose labels are null get predictions too.

    Example: sortyard add labels tag --from tickets --id id --text body --labels tags
    """
    from sortyard import model_plans, source_tables

    workspace = Workspace.at(folder, target, profiles_dir)
    table = source_tables.find(workspace, source)
    plan = model_plans.labels(name, table, key, texts or [], labels, separator, split, language)
    _write(workspace, plan)


def _write(workspace: Workspace, plan: "ModelPlan") -> None:
    from sortyard.project import add_model

    folder = add_model(workspace.root, plan).relative_to(workspace.root)
    print(f"Wrote {folder}. Its settings are in settings.yml. Build it with `sortyard refresh`.")
