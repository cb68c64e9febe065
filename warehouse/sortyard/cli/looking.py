"""The commands that only read the warehouse."""

from typing import Annotated

from typer import Argument, Option

from sortyard.cli.options import (
    HERE,
    AsJson,
    ProfilesDir,
    Target,
    WorkspaceOption,
    app,
    open_workspace,
)


@app.command()
def sql(
    query: Annotated[str, Argument(help="It runs read-only.")],
    max_rows: Annotated[int, Option(min=1, help="Rows to show in the table.")] = 100,
    as_json: AsJson = False,
    folder: WorkspaceOption = HERE,
    target: Target = None,
    profiles_dir: ProfilesDir = None,
) -> None:
    """Query the published warehouse.

    Example: sortyard sql "from lego_topics order by set_count desc"
    """
    from sortyard.views.query import print_query

    workspace = open_workspace(folder, target, profiles_dir)
    print_query(workspace, query, max_rows=max_rows, as_json=as_json)


@app.command()
def report(
    folder: WorkspaceOption = HERE, target: Target = None, profiles_dir: ProfilesDir = None
) -> None:
    """Draw the published marts in one report.html, which opens offline."""
    from sortyard.views.report import write_report

    print(f"Wrote {write_report(open_workspace(folder, target, profiles_dir))}")


@app.command()
def status(
    as_json: AsJson = False,
    folder: WorkspaceOption = HERE,
    target: Target = None,
    profiles_dir: ProfilesDir = None,
) -> None:
    """Show the last refresh, the sources, vars, fits and drift, and the last failure."""
    from sortyard.views.query import as_strict_json
    from sortyard.views.status import describe, read_status

    found = read_status(open_workspace(folder, target, profiles_dir))
    print(as_strict_json(found, indent=2) if as_json else "\n".join(describe(found)))
