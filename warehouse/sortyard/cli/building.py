"""The commands that change the warehouse."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sortyard.cli.options import (
    HERE,
    AcceptRowLoss,
    Data,
    Download,
    EachOptionOnce,
    ProfilesDir,
    Target,
    WorkspaceOption,
    app,
    open_workspace,
)
from sortyard.errors import CommandError


@app.command()
def demo(folder: WorkspaceOption = Path("sortyard-demo")) -> None:
    """Build three example studies and their report, offline.

    The LEGO and movie data are made up, and the penguins are real.
    """
    from sortyard.studies.demo import build_demo
    from sortyard.views.report import write_report
    from sortyard.views.summary import summarize

    workspace = open_workspace(folder)
    started_at = build_demo(workspace)
    print(*summarize(workspace, started_at, write_report(workspace)), sep="\n")


@app.command()
def refresh(
    data: Data = None,
    download: Download = False,
    select: Annotated[
        list[str] | None,
        Option("--select", "-s", help="Build only these dbt nodes, and what depends on them."),
    ] = None,
    variables: Annotated[
        str | None,
        Option("--vars", help="dbt vars as YAML. Later refreshes reuse them; null removes one."),
    ] = None,
    refit: Annotated[
        bool, Option("--refit", help="Fit the models again, even if the data has not changed.")
    ] = False,
    full_refresh: Annotated[
        bool, Option("--full-refresh", help="Rebuild every table, but keep the fitted models.")
    ] = False,
    export: Annotated[
        Path | None,
        Option(
            metavar="DIR", help="Also write the marts there as Parquet, now and at later refreshes."
        ),
    ] = None,
    no_export: Annotated[bool, Option("--no-export", help="Stop exporting.")] = False,
    accept_row_loss: AcceptRowLoss = False,
    accept_regression: Annotated[
        bool,
        Option(
            "--accept-regression",
            help="Publish although a quality gate finds a model worse than before.",
        ),
    ] = False,
    folder: WorkspaceOption = HERE,
    target: Target = None,
    profiles_dir: ProfilesDir = None,
) -> None:
    """Bring the warehouse up to date: load, build, test and publish.

    It works on a copy, which replaces the warehouse only if every test passes. Later refreshes
    reuse the sources and vars that you give.

    Example: sortyard refresh --vars '{ticket_topics: {k: 30}}'
    """
    from sortyard import refresh as refreshing
    from sortyard.store.export import stop_exporting
    from sortyard.store.loading import LoadRequest
    from sortyard.views.summary import summarize

    workspace = open_workspace(folder, target, profiles_dir)
    if no_export:
        stop_exporting(workspace)
    request = refreshing.RefreshRequest(
        LoadRequest(data, download, accept_row_loss=accept_row_loss),
        select or (),
        refreshing.parse_variables(variables),
        refit,
        accept_regression,
        export,
        full_refresh,
    )
    print(*summarize(workspace, refreshing.refresh(workspace, request)), sep="\n")


@app.command(cls=EachOptionOnce)
def load(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="[FILE]", help="CSV, Excel, Parquet or JSON; or a folder or quoted glob."),
    ] = None,
    name: Annotated[
        str | None, Option("--as", metavar="NAME", help="The table's name. By default, the file's.")
    ] = None,
    data: Data = None,
    download: Download = False,
    sheet: Annotated[str | None, Option(help="The sheet of a workbook.")] = None,
    member: Annotated[str | None, Option(help="The file inside an archive.")] = None,
    delimiter: Annotated[str | None, Option(help="The character between fields, or tab.")] = None,
    quote: Annotated[str | None, Option(help="The quote character, or none.")] = None,
    escape: Annotated[str | None, Option(help="The character that escapes a quote.")] = None,
    encoding: Annotated[str | None, Option(help="The text encoding, such as cp1250.")] = None,
    header_row: Annotated[int | None, Option(help="The row of column names; 0 if none.")] = None,
    data_row: Annotated[int | None, Option(help="The first row of data.")] = None,
    footer_rows: Annotated[int | None, Option(help="How many rows to skip at the end.")] = None,
    decimal: Annotated[str | None, Option(help="The decimal mark: . or ,")] = None,
    date_order: Annotated[str | None, Option(help="How to read 01/02/2024: dmy or mdy.")] = None,
    text_columns: Annotated[
        list[str] | None, Option(help="A column that stays text. May be repeated.")
    ] = None,
    number_columns: Annotated[
        list[str] | None,
        Option(help="A column to read as numbers although it looks like lists or versions."),
    ] = None,
    key: Annotated[
        list[str] | None,
        Option(
            metavar="COL",
            help="Keep only the latest row for each value of this column. May be repeated.",
        ),
    ] = None,
    latest_by: Annotated[
        str | None,
        Option(
            metavar="COL",
            help="With --key: the column that says which row is latest. By default, the last "
            "file by name wins.",
        ),
    ] = None,
    accept_row_loss: AcceptRowLoss = False,
    folder: WorkspaceOption = HERE,
    target: Target = None,
    profiles_dir: ProfilesDir = None,
) -> None:
    """Load a file into the table raw.NAME, without running dbt.

    The file is listed in sortyard.yml, so each refresh picks up its changes. With no FILE, this
    reloads the listed files and names.csv.

    Example: sortyard load ~/tickets.xlsx --as tickets
    """
    from sortyard import refresh as refreshing
    from sortyard.declarations.files import ListedFile, table_name
    from sortyard.store.loading import LoadRequest
    from sortyard_loaders.options import ReadOptions

    workspace = open_workspace(folder, target, profiles_dir)
    options = ReadOptions(
        sheet=sheet,
        member=member,
        delimiter=delimiter,
        quote=quote,
        escape=escape,
        encoding=encoding,
        header_row=header_row,
        footer_rows=footer_rows,
        decimal=decimal,
        date_order=date_order,
        text_columns=tuple(text_columns or ()),
        data_row=data_row,
        number_columns=tuple(number_columns or ()),
        key=tuple(key or ()),
        latest_by=latest_by,
    )
    file = files[0] if files else None
    if files and len(files) > 1:
        raise CommandError(
            "Give one file, a folder, or a pattern in quotes, as in 'exports/*.csv'. "
            "A refresh then finds the files that come later."
        )
    if file is None:
        if name or options != ReadOptions():
            raise CommandError("--as and the options for reading need a FILE.")
        request = LoadRequest(data, download, accept_row_loss=accept_row_loss)
    elif data or download:
        raise CommandError("Load either a FILE, or the studies with --data or --download.")
    else:
        listed = ListedFile(file.absolute(), options)
        request = LoadRequest.for_file(
            workspace, table_name(file, name), listed, accept_row_loss=accept_row_loss
        )
    refreshing.load(workspace, request)
    print(f"Published {workspace.database}. `sortyard refresh` builds on it.")


@app.command()
def rollback(
    folder: WorkspaceOption = HERE, target: Target = None, profiles_dir: ProfilesDir = None
) -> None:
    """Undo the last refresh or load that changed the warehouse.

    A second rollback undoes the first.
    """
    from sortyard import refresh as refreshing

    workspace = open_workspace(folder, target, profiles_dir)
    refreshing.rollback(workspace)
    print(f"Restored the previous version of {workspace.database}.")


@app.command()
def purge(
    folder: WorkspaceOption = HERE, target: Target = None, profiles_dir: ProfilesDir = None
) -> None:
    """Erase the last traces of deleted rows.

    This rewrites the warehouse file, and deletes its previous version and dbt's logs. There is
    then nothing to roll back to.
    """
    from sortyard.store import publishing

    workspace = open_workspace(folder, target, profiles_dir)
    with publishing.recording_failure(workspace, "purge"):
        publishing.purge(workspace)
    print(f"Wrote {workspace.database} anew. There is no earlier version to roll back to.")
