"""Whatever happens during a refresh, readers see the old version or the new one, whole."""

import random
import resource
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pytest

from sortyard.errors import BUSY, CommandError
from sortyard.store import publishing
from sortyard.store.workspace import Workspace
from support import BIN, connect, rows, run, sortyard, value

# Every table that a refresh rewrites must show the same number of points.
SIZES = """
    select count(*) from raw.points
    union select count(*) from point_cluster_assignments
    union select sum(member_count) from point_clusters
"""
CONNECT = "import duckdb, os; c = duckdb.connect('sortyard.duckdb'"


def add_point(project):
    with (project / "points.csv").open("r+") as file:
        count = len(file.readlines())
        file.write(f"{count + 1000},0.5,0.25\n")
    return count


def start_refresh(project, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen([BIN / "sortyard", "refresh"], cwd=project, **quiet | options)


@contextmanager
def held_open(project, read_only):
    code = f"{CONNECT}, {read_only}); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], cwd=project, **pipes) as holder:
        holder.stdout.readline()
        yield
        holder.communicate(b"\n")


@pytest.mark.slow
def test_readers_block_no_refresh_and_never_see_an_error_or_a_mix(project):
    seen = []
    with held_open(project, read_only=True):
        for _ in range(5):
            add_point(project)
            refresh = start_refresh(project)
            while refresh.poll() is None:
                seen.append(value(project, SIZES))
                time.sleep(0.1)
            assert refresh.returncode == 0
    seen.append(value(project, SIZES))
    assert seen == sorted(seen)
    assert set(seen) == set(range(180, 186))


def test_a_writer_is_neither_overwritten_nor_let_in(project):
    with held_open(project, read_only=False):
        assert "connect read-only" in sortyard(project, "refresh", ok=False)
    with publishing.draft(Workspace.at(project)):
        code = f"{CONNECT})"
        assert "Could not set lock" in run(sys.executable, "-c", code, cwd=project, ok=False)


def test_rows_that_a_dead_writer_left_in_the_log_survive(project):
    code = f"{CONNECT}); c.sql('create table mine as select 7'); os._exit(0)"
    run(sys.executable, "-c", code, cwd=project)
    assert (project / "sortyard.duckdb.wal").exists()
    sortyard(project, "load")
    assert value(project, "from mine") == 7
    assert not (project / "sortyard.duckdb.wal").exists()


def test_a_second_refresh_is_refused(project):
    with publishing.draft(Workspace.at(project)):
        second = start_refresh(project, stderr=subprocess.PIPE)
        assert b"Another sortyard command is working" in second.communicate()[1]
        assert second.returncode == BUSY


@pytest.mark.parametrize("renames_done", [0, 1])
def test_rollback_is_right_after_a_stop_inside_publishing(project, monkeypatch, renames_done):
    workspace = Workspace.at(project)
    add_point(project)
    sortyard(project, "load")
    replace, done = type(project).replace, []

    def stop_at_the_chosen_rename(source, target):
        if len(done) == renames_done:
            raise CommandError("stopped")
        done.append(replace(source, target))

    with publishing.draft(workspace) as copy, monkeypatch.context() as patch:
        with connect(copy, read_only=False) as connection:
            connection.execute("delete from raw.points")
        patch.setattr(type(project), "replace", stop_at_the_chosen_rename)
        with pytest.raises(CommandError, match="stopped"):
            publishing.publish(workspace, copy)
    assert value(project, "select count(*) from raw.points") == (181, 0)[renames_done]
    sortyard(project, "rollback")
    assert value(project, "select count(*) from raw.points") == (180, 181)[renames_done]


@pytest.fixture
def as_on_windows(monkeypatch):
    """No file is replaced while this process has it open."""
    replace = Path.replace

    def replace_unless_open(source, target):
        if target.resolve() in {handle.resolve() for handle in Path("/proc/self/fd").iterdir()}:
            refusal = PermissionError("Access is denied")
            refusal.winerror = 5
            raise refusal
        return replace(source, target)

    if sys.platform != "linux":
        pytest.skip("only Linux lists a process' open files in /proc")
    monkeypatch.setattr(Path, "replace", replace_unless_open)
    monkeypatch.setattr(publishing, "_REPLACES_OPEN_FILES", False)


def publish_without_points(project):
    """Returns the number of points that the publishing process then reads."""
    workspace = Workspace.at(project)
    with publishing.draft(workspace) as copy:
        with connect(copy, read_only=False) as connection:
            connection.execute("delete from raw.points")
        publishing.publish(workspace, copy)
        return value(project, "select count(*) from raw.points")


def test_the_publisher_sees_its_own_version_at_once(project):
    assert publish_without_points(project) == 0


def test_on_windows_only_a_reader_blocks_the_rename(project, as_on_windows):
    with (
        (project / "sortyard.duckdb").open("rb"),
        pytest.raises(CommandError, match="another program has it open") as refusal,
    ):
        publish_without_points(project)
    assert refusal.value.exit_code == BUSY
    assert value(project, "select count(*) from raw.points") == 180
    assert publish_without_points(project) == 0


@pytest.mark.parametrize("room", [0.5, 1.02])
def test_writes_that_fail_as_on_a_full_disk_leave_the_old_version(project, room):
    """The first limit strikes while the file is copied, and the second while the copy grows."""
    published = (project / "sortyard.duckdb").read_bytes()
    with (project / "points.csv").open("a") as file:
        numbers = random.Random(0)
        file.writelines(
            f"{i},{numbers.random()},{numbers.random()}\n" for i in range(1000, 200_000)
        )
    limit = int(len(published) * room)
    refresh = start_refresh(
        project,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    message = refresh.communicate()[1].decode()
    assert refresh.returncode == 1
    assert "Error: " in message
    assert "Traceback" not in message
    assert (project / "sortyard.duckdb").read_bytes() == published
    assert list((project / ".sortyard" / "versions").glob("*/draft")) == []


@pytest.mark.slow
def test_a_corrupt_source_leaves_the_old_version(own_demo):
    published = (own_demo / "sortyard.duckdb").read_bytes()
    archive = own_demo / ".sortyard" / "made-up-sample" / "movies" / "MovieSummaries.tar.gz"
    whole = archive.read_bytes()
    archive.write_bytes(whole[: len(whole) // 2])
    assert "MovieSummaries.tar.gz" in sortyard(own_demo, "refresh", ok=False)
    assert (own_demo / "sortyard.duckdb").read_bytes() == published
    archive.write_bytes(whole)
    assert sortyard(own_demo, "refresh").count(", kept)") == len(
        rows(own_demo, "from sortyard_fits")
    )


@pytest.mark.slow
def test_a_kill_at_any_moment_leaves_a_whole_version_and_the_next_refresh_succeeds(project):
    started = time.perf_counter()
    sortyard(project, "refresh", "--full-refresh")
    duration, moments = time.perf_counter() - started, random.Random(0)
    for _ in range(20):
        count = add_point(project)
        refresh = start_refresh(project)
        time.sleep(moments.uniform(0, duration * 1.05))
        refresh.kill()
        refresh.wait()
        assert value(project, SIZES) in (count - 1, count)
        sortyard(project, "refresh")
        assert value(project, SIZES) == count


def test_the_file_works_when_it_is_renamed_or_attached(demo, tmp_path):
    (tmp_path / "other.duckdb").write_bytes((demo / "sortyard.duckdb").read_bytes())
    with duckdb.connect() as connection:
        connection.execute(f"attach '{tmp_path}/other.duckdb' as shelf (read_only)")
        assert connection.execute("from shelf.sortyard_fits").fetchall() == rows(
            demo, "from sortyard_fits"
        )
        assert connection.execute("select shelf.predict_penguin_cluster(40, 15)").fetchall() == [
            ("Cluster_1",)
        ]


def test_a_file_that_has_grown_is_written_anew_with_all_that_it_holds(project):
    file = project / "sortyard.duckdb"
    first = file.stat().st_size
    with connect(project, read_only=False) as connection:
        connection.execute("""
            create table junk as select md5(range::varchar) from range(500_000); checkpoint;
            create table mine (id integer primary key); insert into mine values (7);
            comment on table mine is 'Kept'; checkpoint; drop table junk
        """)
    assert file.stat().st_size > 1.5 * first
    sortyard(project, "refresh")
    assert file.stat().st_size < 1.3 * first
    mine = "select id, comment from mine, duckdb_tables() where table_name = 'mine'"
    assert rows(project, mine) == [(7, "Kept")]
    version = "select tags.storage_version from duckdb_databases() where path is not null"
    assert value(project, version).startswith("v1.4")
