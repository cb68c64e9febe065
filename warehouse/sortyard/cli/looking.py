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
    query: Annotated[str, Argument(help="The SQL to run, read-only.")],
    max_rows: Annotated[int, Option(min=1, help="Rows to show in the table.")] = 100,
    as_json: AsJson = False,
    folder: WorkspaceOption = HERE,
    target: Target = None,
    profiles_dir: ProfilesDir = None,
) -> None:
    """Run a query on the warehouse.

    Example: sortyard sql "select topic_name, document_count from ticket_topics"
    """
    from sortyard.views.query import print_query

    workspace = open_workspace(folder, target, profiles_dir)
    print_query(workspace, query, max_rows=max_rows, as_json=as_json)


@app.command()
def report(
    folder: WorkspaceOption = HERE, target: Target = None, profiles_dir: ProfilesDir = None
) -> None:
    """Write report.html, a report on every model that opens offline."""
    from sortyard.views.report import write_report

    print(f"Wrote {write_report(open_workspace(folder, target, profiles_dir))}")


@app.command()
def status(
    as_json: AsJson = False,
    folder: WorkspaceOption = HERE,
    target: Target = None,
    profiles_dir: ProfilesDir = None,
) -> None:
    """Show the last refresh and failure, the sources and the fits."""
    from sortyard.views.query import as_strict_json
    from sortyard.views.status import describe, read_status

    found = read_status(open_workspace(folder, target, profiles_dir))
    print(as_strict_json(found, indent=2) if as_json else "\n".join(describe(found)))
