"""The commands that write a user's dbt project."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from sortyard.cli.options import (
    HERE,
    EachOptionOnce,
    ProfilesDir,
    Target,
    WorkspaceOption,
    app,
    open_workspace,
)

if TYPE_CHECKING:
    from sortyard.store.workspace import Workspace

add = typer.Typer(help="Declare a model on your own table, in sortyard.yml.", no_args_is_help=True)
app.add_typer(add, name="add")

Name = Annotated[str, Argument(help="The start of the new tables' names, such as ticket.")]
Model = Annotated[str, Argument(help="The model's full name, such as ticket_topics.")]
Source = Annotated[
    str, Option("--from", metavar="TABLE", help="A loaded table, a dbt model or SOURCE.TABLE.")
]
Key = Annotated[
    str | None, Option("--id", metavar="COL", help="The key: a column, or several as A,B.")
]
Texts = Annotated[
    list[str] | None, Option("--text", metavar="COL", help="Prose or tokens. May be repeated.")
]
GroupCount = Annotated[
    int | None, Option("--k", min=2, max=1000, help="How many. Without it, a sweep chooses.")
]
Encoder = Annotated[
    str | None, Option(metavar="NAME", help="A Hugging Face sentence encoder, by name or folder.")
]
Title = Annotated[
    str | None, Option(metavar="COL", help="What the report calls a document: a column, or A,B.")
]
Language = Annotated[str | None, Option(help="Whose stop words to drop: de, German, auto or none.")]


@app.command()
def init(folder: Annotated[Path, Argument(metavar="DIR")]) -> None:
    """Start a dbt project, or add Sortyard to one that exists.

    Example: sortyard init support
    """
    from sortyard.declarations.project import start_project

    print(start_project(folder))


@app.command()
def update(
    variables: Annotated[
        str | None, Option("--vars", help="dbt vars that the settings cannot do without.")
    ] = None,
    folder: WorkspaceOption = HERE,
) -> None:
    """Bring a project from an earlier release to the installed one."""
    from sortyard.declarations.upgrade import update_project
    from sortyard.refresh import parse_variables

    print(*update_project(folder.resolve(), parse_variables(variables)), sep="\n")


@app.command()
def rename(
    model: Model,
    new: Name,
    folder: WorkspaceOption = HERE,
    target: Target = None,
    profiles_dir: ProfilesDir = None,
) -> None:
    """Give a model another name, and refresh. It keeps its fits, ids and names.

    Example: sortyard rename ticket_topics complaint
    """
    from sortyard.declarations import renaming
    from sortyard.views.summary import summarize

    workspace = open_workspace(folder, target, profiles_dir)
    print(*summarize(workspace, renaming.rename(workspace, model, new)), sep="\n")


@app.command()
def remove(
    model: Model,
    folder: WorkspaceOption = HERE,
    target: Target = None,
    profiles_dir: ProfilesDir = None,
) -> None:
    """Take away a model's declaration, tables, macros, fits, names and exported files."""
    from sortyard.declarations import renaming

    renaming.remove(open_workspace(folder, target, profiles_dir), model)
    print(f"Removed {model}.")


@add.command(cls=EachOptionOnce)
def topics(
    name: Name,
    source: Source,
    key: Key = None,
    texts: Texts = None,
    term: Annotated[str | None, Option(metavar="COL", help="For baskets: the item.")] = None,
    count: Annotated[str | None, Option(metavar="COL", help="For baskets: how many.")] = None,
    k: GroupCount = None,
    date: Annotated[
        str | None, Option(metavar="COL", help="For trends, and what is rising.")
    ] = None,
    language: Language = None,
    engine: Annotated[
        str | None, Option(help="embedding, or native for LDA. Without it, the texts decide.")
    ] = None,
    encoder: Encoder = None,
    title: Title = None,
    folder: WorkspaceOption = HERE,
    target: Target = None,
    profiles_dir: ProfilesDir = None,
) -> None:
    """Topics of prose, or of baskets with a row per item.

    Example: sortyard add topics ticket --from tickets --id "Ticket ID" --text Description --k 20
    """
    from sortyard.declarations import adding, source_tables

    workspace = open_workspace(folder, target, profiles_dir)
    with source_tables.find(workspace, source) as table:
        entry = adding.topics(
            table,
            key,
            texts or [],
            term,
            count,
            k,
            language,
            date=date,
            engine=engine,
            encoder=encoder,
        )
        entry |= adding.title(table, title)
    _declare(workspace, "topics", name, entry)


@add.command(cls=EachOptionOnce)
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
    from sortyard.declarations import adding, source_tables

    workspace = open_workspace(folder, target, profiles_dir)
    with source_tables.find(workspace, source) as table:
        entry = adding.clusters(table, key, features, k, outcome)
    _declare(workspace, "clusters", name, entry)


@add.command(cls=EachOptionOnce)
def labels(
    name: Name,
    source: Source,
    labels: Annotated[
        list[str], Option(metavar="COL", help="Lists, separated text or 0/1. May be repeated.")
    ],
    key: Key = None,
    texts: Texts = None,
    separator: Annotated[
        str | None, Option(metavar="S", help="What stands between labels: a mark, space or none.")
    ] = None,
    split: Annotated[
        str | None, Option(metavar="COL", help="train, devtest or test. By default, a hash.")
    ] = None,
    language: Language = None,
    encoder: Encoder = None,
    title: Title = None,
    folder: WorkspaceOption = HERE,
    target: Target = None,
    profiles_dir: ProfilesDir = None,
) -> None:
    """A classifier, with one label for each row or several. Unlabelled rows get predictions too.

    Example: sortyard add labels tag --from tickets --id id --text body --labels tags
    """
    from sortyard.declarations import adding, source_tables

    workspace = open_workspace(folder, target, profiles_dir)
    with source_tables.find(workspace, source) as table:
        entry = adding.labels(table, key, texts or [], labels, separator, split, language, encoder)
        entry |= adding.title(table, title)
    _declare(workspace, "labels", name, entry)


def _declare(workspace: "Workspace", kind: str, name: str, entry: dict[str, Any]) -> None:
    from sortyard.declarations.adding import declare

    declare(workspace, kind, name, entry)
    print(f"Declared {name}_{kind} in sortyard.yml. Build it with `sortyard refresh`.")
