"""What a load records, when it reads a file again, and what it leaves alone."""

import csv
import hashlib
import re
from dataclasses import fields
from datetime import UTC, datetime
from pathlib import Path

import duckdb
import pytest

from sortyard_loaders.errors import LoadError
from sortyard_loaders.files import ReadOptions, load_file


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("id,n\n1,2\n")
    return path


def records(connection):
    return connection.sql("from raw.sortyard_sources").fetchall()


def test_a_load_is_recorded_in_utc(connection, path):
    connection.execute("set timezone = 'Asia/Tokyo'")
    before = datetime.now(UTC).replace(tzinfo=None)
    loaded = load_file(connection, path, "t")
    [(*facts, loaded_at, checked_at)] = records(connection)
    assert facts == ["t", str(path), hashlib.sha256(path.read_bytes()).hexdigest(), 1]
    assert before <= loaded_at == checked_at <= datetime.now(UTC).replace(tzinfo=None)
    assert (loaded.row_count, loaded.previous_row_count, loaded.changed) == (1, None, True)


def test_an_unchanged_file_is_checked_but_not_read(connection, path):
    load_file(connection, path, "t")
    [(*_, first_loaded_at, _)] = records(connection)
    connection.execute("update raw.t set n = 99")
    assert not load_file(connection, path, "t").changed
    assert connection.sql("select n from raw.t").fetchall() == [(99,)]
    [(*_, loaded_at, checked_at)] = records(connection)
    assert first_loaded_at == loaded_at < checked_at


def test_new_content_new_options_or_a_dropped_table_mean_a_new_read(connection, path):
    load_file(connection, path, "t")
    path.write_text("id,n\n1,2\n3,4\n")
    loaded = load_file(connection, path, "t")
    assert (loaded.row_count, loaded.previous_row_count, loaded.changed) == (2, 1, True)
    options = ReadOptions(text_columns=("n",))
    assert load_file(connection, path, "t", options).changed
    connection.execute("drop table raw.t")
    assert load_file(connection, path, "t", options).changed
    assert connection.sql("select n from raw.t").fetchall() == [("2",), ("4",)]


def test_a_name_in_another_case_is_the_same_table(connection, path):
    load_file(connection, path, "tickets")
    load_file(connection, path, "Tickets")
    assert [name for name, *_ in records(connection)] == ["Tickets"]


def test_a_failed_load_leaves_everything_as_it_was(connection, path):
    load_file(connection, path, "t")
    before = records(connection)
    path.write_text("id;n\n1;1.234\n")
    with pytest.raises(LoadError):
        load_file(connection, path, "t")
    assert records(connection) == before
    assert connection.sql("from raw.t").fetchall() == [(1, 2)]
    tables = connection.sql("select table_name from duckdb_tables() order by 1").fetchall()
    assert tables == [("sortyard_sources",), ("t",)]


def test_odd_names_values_and_paths_pass_unchanged(tmp_path):
    names = ['a "b"', "it's; drop", "{{ ref('x') }}", "select", "position", "c0", "rowid", "$cell"]
    values = tuple(f"{name} --" for name in names)
    folder = tmp_path / "it's [a] *folder? x=1"
    folder.mkdir()
    with (folder / "t*.csv").open("w", newline="") as file:
        csv.writer(file).writerows([names, values])
    (folder / "t2.csv").write_text("another,file\n1,2\n")
    settings = {"storage_compatibility_version": "v1.4.0"}
    with duckdb.connect(tmp_path / "w.duckdb", config=settings) as connection:
        load_file(connection, folder / "t*.csv", "order'; \"x")
        table = connection.sql('from raw."order\'; ""x"')
        assert (table.columns, table.fetchall()) == (names, [values])


def test_paths_and_names_that_cannot_be_loaded(connection, path):
    with pytest.raises(LoadError, match=r"gone\.csv does not exist"):
        load_file(connection, path.with_name("gone.csv"), "t")
    with pytest.raises(LoadError, match="matches no file"):
        load_file(connection, path.parent / "*.xlsx", "t")
    with pytest.raises(LoadError, match="Choose another name"):
        load_file(connection, path, "Sortyard_Sources")


def test_the_manual_lists_every_option():
    manual = (Path(__file__).parents[2] / "docs" / "loading.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| `--([a-z-]+)", manual, re.MULTILINE)
    assert listed == [field.name.replace("_", "-") for field in fields(ReadOptions)]
