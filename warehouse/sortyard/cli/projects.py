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

add = typer.Typer(help="Add a model of one of your tables to sortyard.yml.", no_args_is_help=True)
app.add_typer(add, name="add")

Name = Annotated[str, Argument(help="The start of the new tables' names, such as ticket.")]
Model = Annotated[str, Argument(help="The model's full name, such as ticket_topics.")]
Source = Annotated[
    str, Option("--from", metavar="TABLE", help="A loaded table, a dbt model or SOURCE.TABLE.")
]
Key = Annotated[
    str | None,
    Option("--id", metavar="COL", help="The column that identifies a row, or several as A,B."),
]
Texts = Annotated[
    list[str] | None,
    Option(
        "--text", metavar="COL", help="A column of text, or of lists of tokens. May be repeated."
    ),
]
GroupCount = Annotated[
    int | None,
    Option("--k", min=2, max=1000, help="How many groups to find. By default, Sortyard chooses."),
]
Encoder = Annotated[
    str | None, Option(metavar="NAME", help="A Hugging Face sentence encoder, by name or folder.")
]
Title = Annotated[
    str | None,
    Option(metavar="COL", help="A column to show as the title in the report, or several as A,B."),
]
Language = Annotated[
    str | None,
    Option(help="The language whose stop words to drop, such as de or German; or auto or none."),
]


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
        str | None, Option("--vars", help="dbt vars as YAML, if the models' settings need any.")
    ] = None,
    folder: WorkspaceOption = HERE,
) -> None:
    """Update a project's files after you upgrade Sortyard."""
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
    """Rename a model and its tables, and refresh.

    Its fits are kept, and so are the ids and names of its topics or clusters.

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
    """Delete a model and everything that was built for it.

    That is its lines in sortyard.yml and names.csv, and its tables, macros, fits and exports.
    """
    from sortyard.declarations import renaming

    renaming.remove(open_workspace(folder, target, profiles_dir), model)
    print(f"Removed {model}.")


@add.command(cls=EachOptionOnce)
def topics(
    name: Name,
    source: Source,
    key: Key = None,
    texts: Texts = None,
    term: Annotated[
        str | None, Option(metavar="COL", help="For baskets: the column of items.")
    ] = None,
    count: Annotated[
        str | None, Option(metavar="COL", help="For baskets: the column of quantities.")
    ] = None,
    k: GroupCount = None,
    date: Annotated[
        str | None,
        Option(metavar="COL", help="A column of dates, to find trends and rising topics."),
    ] = None,
    language: Language = None,
    engine: Annotated[
        str | None,
        Option(help="embedding, or native for LDA. By default, the one that suits the texts."),
    ] = None,
    encoder: Encoder = None,
    title: Title = None,
    folder: WorkspaceOption = HERE,
    target: Target = None,
    profiles_dir: ProfilesDir = None,
) -> None:
    """Find the topics of texts, or of baskets with a row per item.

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
    features: Annotated[
        str, Option(metavar="A,B", help="The columns to compare: numbers or categories.")
    ],
    key: Key = None,
    k: GroupCount = None,
    outcome: Annotated[
        str | None,
        Option(metavar="COL", help="A column of known groups, only to compare the clusters with."),
    ] = None,
    folder: WorkspaceOption = HERE,
    target: Target = None,
    profiles_dir: ProfilesDir = None,
) -> None:
    """Group similar rows into clusters, by k-means.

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
        list[str],
        Option(
            metavar="COL",
            help="The column of known labels, or 0/1 columns as A,B. May be repeated.",
        ),
    ],
    key: Key = None,
    texts: Texts = None,
    separator: Annotated[
        str | None,
        Option(metavar="S", help="What separates a row's labels: a character, space or none."),
    ] = None,
    split: Annotated[
        str | None,
        Option(
            metavar="COL",
            help="A column that says train, devtest or test. By default, rows are split by a "
            "hash of their id.",
        ),
    ] = None,
    language: Language = None,
    encoder: Encoder = None,
    title: Title = None,
    folder: WorkspaceOption = HERE,
    target: Target = None,
    profiles_dir: ProfilesDir = None,
) -> None:
    """Learn from the texts that have labels, and label the rest.

    A text may have one label or several.

    Example: sortyard add labels tag --from tickets --id id --text body --labels tags
    """
    from sortyard.declarations import adding, source_tables

    workspace = open_workspace(folder, target, profiles_dir)
    with source_tables.find(workspace, source) as table:
        entry = adding.labels(table, key, texts or [], labels, separator, split, language, encoder)
        entry |= adding.title(table, title)
    _declare(workspace, "labels", name, entry)


def _declare(workspace: Workspace, kind: str, name: str, entry: dict[str, Any]) -> None:
    from sortyard.declarations.adding import declare

    declare(workspace, kind, name, entry)
    print(f"Declared {name}_{kind} in sortyard.yml. Build it with `sortyard refresh`.")
