"""The `sortyard` command. Each command imports what it needs, so that `--help` is instant."""

import signal
import sys

from sortyard.cli import building, looking, projects
from sortyard.cli.options import app
from sortyard.errors import FAILED, CommandError
from sortyard_loaders.errors import LoadError
from sortyard_models.errors import ModelError

__all__ = ["app", "building", "looking", "main", "projects"]


def main() -> None:
    # A scheduler's stop must unwind like Ctrl-C, so that the draft is removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="sortyard")
    except (CommandError, LoadError, ModelError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_code if isinstance(error, CommandError) else FAILED)
