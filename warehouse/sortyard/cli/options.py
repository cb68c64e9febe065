"""The application, and the options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option
from typer.core import TyperCommand

if TYPE_CHECKING:
    from sortyard.store.workspace import Workspace

app = typer.Typer(
    help="Topics, clusters and labels as tested dbt models in DuckDB.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

HERE = Path()

WorkspaceOption = Annotated[
    Path,
    Option(
        "--workspace",
        metavar="DIR",
        help="The project's folder. For the studies, where to keep the warehouse.",
    ),
]
Target = Annotated[str | None, Option(help="The target in your dbt profile.")]
ProfilesDir = Annotated[Path | None, Option(metavar="DIR", help="The folder with profiles.yml.")]
Data = Annotated[
    Path | None,
    Option(metavar="DIR", help="For the studies: a folder with lego/, movies/ or penguins/."),
]
Download = Annotated[
    bool, Option("--download", help="For the studies: download the LEGO and movie data.")
]
AcceptRowLoss = Annotated[
    bool,
    Option("--accept-row-loss", help="Continue although a source has lost over half of its rows."),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


class EachOptionOnce(TyperCommand):
    """Of an option that takes one value and is given twice, typer keeps the last in silence."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(args=list(args))
        for option in given:
            if not option.multiple and given.count(option) > 1:
                ctx.fail(f"{option.opts[0]} is given twice, and takes one value.")
        return super().parse_args(ctx, args)


def open_workspace(
    folder: Path, target: str | None = None, profiles_dir: Path | None = None
) -> Workspace:
    from sortyard.store.workspace import Workspace

    return Workspace.at(folder, target, profiles_dir)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"sortyard {version('sortyard')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass
