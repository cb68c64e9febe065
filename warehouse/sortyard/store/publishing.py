"""Work on a copy, then publish it by one rename. Readers see the old file or the new one, whole."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from sortyard.dbt.generated_folder import write_if_changed
from sortyard.errors import BUSY, CommandError
from sortyard.store import compacting, database
from sortyard.store.workspace import Workspace
from sortyard_loaders.errors import LoadError
from sortyard_models.errors import ModelError

_REPLACES_OPEN_FILES = os.name != "nt"
# Windows' codes for a denied access and for a sharing violation. An open file causes either.
_IN_USE = (5, 32)
# By draft, the connection that keeps writers out of the file that it will replace.
_guards: dict[Path, ExitStack] = {}


@contextmanager
def draft(workspace: Workspace) -> Iterator[Path]:
    """A private copy of the warehouse. It is thrown away unless `publish` is called on it."""
    with exclusive(workspace), ExitStack() as stack:
        # Under the same name, since dbt writes the file's name into views.
        copy = _fresh_folder(workspace, stack) / workspace.database.name
        _guards[copy] = stack.enter_context(ExitStack())
        stack.callback(_guards.pop, copy)
        if workspace.database.exists():
            _copy_and_guard(workspace.database, copy, _guards[copy])
        else:
            with database.connect(copy, read_only=False) as connection:
                database.remember(connection, "format_version", database.FORMAT_VERSION)
        yield copy


def publish(workspace: Workspace, copy: Path, *, is_new_version: bool = True) -> None:
    """Replace the warehouse with `copy`. A new version keeps the one before it for `rollback`."""
    # A file renamed without its write-ahead log would lose committed rows.
    with database.connect(copy, read_only=False) as connection:
        connection.execute("checkpoint")
    with copy.open("r+b") as file:
        os.fsync(file.fileno())
    published, outgoing = workspace.database, workspace.versions / "outgoing"
    if published.exists():
        _give_same_access(published, copy)
    if published.exists() and is_new_version:
        try:
            outgoing.hardlink_to(published)
        except OSError:
            shutil.copy2(published, copy.with_name("partial"))
            copy.with_name("partial").replace(outgoing)
    # Only a deleted warehouse can have left one, and it would make the new file unopenable.
    database.log_of(published).unlink(missing_ok=True)
    _replace(published, copy)
    _keep_outgoing(workspace)


@contextmanager
def previous_draft(workspace: Workspace) -> Iterator[Path]:
    """Publishing this one swaps the two versions, so that a second rollback undoes the first."""
    with draft(workspace) as copy:
        if not (workspace.versions / "previous").exists():
            raise CommandError(f"There is no earlier version of {workspace.database}.")
        shutil.copyfile(workspace.versions / "previous", copy)
        yield copy


def version_mark(workspace: Workspace) -> tuple[int, int] | None:
    """It changes whenever a new version is published."""
    previous = workspace.versions / "previous"
    return _state_of(previous) if previous.exists() else None


def purge(workspace: Workspace) -> None:
    """Writes the warehouse anew, without the free blocks that still hold deleted rows."""
    database.connect(workspace.database, read_only=True).close()
    with draft(workspace) as copy:
        compacting.compact(copy)
        publish(workspace, copy, is_new_version=False)
        for file in workspace.versions / "previous", workspace.last_failure:
            file.unlink(missing_ok=True)
        shutil.rmtree(workspace.private / "logs", ignore_errors=True)


@contextmanager
def recording_failure(workspace: Workspace, command: str) -> Iterator[None]:
    """Ends every expected failure in one message, and keeps it for `sortyard status`."""
    try:
        yield
    except (CommandError, LoadError, ModelError, OSError, duckdb.Error) as error:
        if isinstance(error, CommandError) and error.exit_code == BUSY:
            raise
        message = database.first_line(error) if isinstance(error, duckdb.Error) else str(error)
        failed_at = datetime.now(UTC).replace(tzinfo=None).isoformat(" ", "seconds")
        failure = {"command": command, "failed_at": failed_at, "message": message}
        with suppress(OSError):
            partial = workspace.last_failure.with_suffix(".partial")
            partial.write_text(json.dumps(failure), "utf-8")
            partial.replace(workspace.last_failure)
        raise CommandError(message) from error


@contextmanager
def exclusive(workspace: Workspace) -> Iterator[None]:
    workspace.versions.mkdir(parents=True, exist_ok=True)
    for private in workspace.private, workspace.versions.parents[1]:
        write_if_changed(private / ".gitignore", "*\n")
    try:
        lock = FileLock(workspace.versions / "lock").acquire(blocking=False)
    except Timeout:
        raise CommandError(
            f"Another sortyard command is working on {workspace.database}. Try again when it ends.",
            BUSY,
        ) from None
    with lock:
        _keep_outgoing(workspace)
        yield


def _keep_outgoing(workspace: Workspace) -> None:
    """The last step of publishing. After a kill, the next command takes it or undoes the first."""
    outgoing, published = workspace.versions / "outgoing", workspace.database
    if not outgoing.exists():
        return
    if published.exists() and _state_of(outgoing) == _state_of(published):
        outgoing.unlink()
    else:
        outgoing.replace(workspace.versions / "previous")


def _fresh_folder(workspace: Workspace, stack: ExitStack) -> Path:
    folder = workspace.versions / "draft"
    shutil.rmtree(folder, ignore_errors=True)
    # Private, whoever may read the warehouse: all that dbt spills lies here too.
    folder.mkdir(mode=0o700, exist_ok=True)
    stack.callback(shutil.rmtree, folder, ignore_errors=True)
    return folder


def _copy_and_guard(published: Path, copy: Path, stack: ExitStack) -> None:
    """Copy the file, then keep writers out, since what they wrote would vanish at the rename."""
    database.connect(published, read_only=True).close()
    if database.log_of(published).exists():
        # A writer died, or left rows in the log. Opening for writing folds them into the file.
        with database.connect(published, read_only=False) as connection:
            connection.execute("checkpoint")
    before = _state_of(published)
    copy.touch(mode=0o600)
    shutil.copyfile(published, copy)
    # Taken after the copy, because closing any handle on a file drops this process' locks on it.
    stack.enter_context(database.connect(published, read_only=True))
    if _state_of(published) != before or database.log_of(published).exists():
        raise CommandError(f"Another program wrote to {published} just now. Try again.", BUSY)


def _replace(published: Path, copy: Path) -> None:
    """Lets go of the old file, which this process' new connections would otherwise still see."""
    with _guards[copy] as guard:
        if not _REPLACES_OPEN_FILES:
            # A writer that now gets in makes the rename fail, and so loses nothing.
            guard.close()
        try:
            copy.replace(published)
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _IN_USE:
                raise
            raise CommandError(
                f"Windows will not replace {published} while another program has it open, even "
                "read-only. Close that program, or have it read an export instead.",
                BUSY,
            ) from None


def _give_same_access(published: Path, copy: Path) -> None:
    """Its owner, group, mode and access lists, by which a BI tool's account reads it."""
    was, now = published.stat(), copy.stat()
    if (was.st_uid, was.st_gid) != (now.st_uid, now.st_gid):
        # Only root can give a file away. Any member of its group can keep that.
        for owner in -1, was.st_uid:
            with suppress(PermissionError):
                os.chown(copy, owner, was.st_gid)
        if copy.stat().st_gid != was.st_gid and was.st_mode >> 3 & ~was.st_mode & 0o7:
            raise CommandError(
                f"{published} belongs to the group {was.st_gid}, which publishing would lock out. "
                "Run this as a member of that group."
            )
    shutil.copystat(published, copy)
    os.utime(copy)


def _state_of(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_size, status.st_mtime_ns
