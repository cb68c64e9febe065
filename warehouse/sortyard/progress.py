"""Progress on standard error: a bar in a terminal, and dated lines in a scheduler's log."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

Update = Callable[[str, float | None], None]

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def note(message: str) -> None:
    stamp = "" if console.is_terminal else f"{datetime.now().astimezone():%Y-%m-%d %H:%M:%S} "
    console.print(stamp + message)


@contextmanager
def step(title: str) -> Iterator[Update]:
    """Gives a function that takes what is being done, and the share done if that is known."""
    if not console.is_terminal:
        note(title)
    columns = (
        SpinnerColumn(),
        TextColumn(title, markup=False),
        BarColumn(20),
        TimeElapsedColumn(),
        TextColumn("{task.description}", style="dim", markup=False),
    )
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda doing, share: bar.update(
            task, description=doing, total=None if share is None else 1, completed=share
        )
