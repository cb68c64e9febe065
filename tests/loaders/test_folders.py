"""Many files as one table."""

import random
from datetime import date

import duckdb
import pytest

from sortyard_loaders.errors import LoadError
from sortyard_loaders.files import ReadOptions, load_file
from support import do, rows, sortyard


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "exports").mkdir()
    return tmp_path / "exports"


def put(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.csv").write_text(text)


def test_columns_match_by_name_and_types_are_judged_over_all_files(load, folder):
    put(folder, a="id,day,code\n1,01/02/2024,7\n", b="Code;Day;ID;more\n007;13/02/2024;2;x\n")
    (folder / "c.jsonl").write_text('{"id": 3, "tags": ["a, b", "it\'s"], "code": null}\n')
    for clutter in ".DS_Store", "~$a.xlsx", "README.txt":
        (folder / clutter).write_text("no table")
    loaded = load(folder)
    assert list(loaded.types) == ["id", "day", "code", "more", "tags", "source_file"]
    assert loaded.rows == [
        (1, date(2024, 2, 1), "7", None, None, "a.csv"),
        (2, date(2024, 2, 13), "007", "x", None, "b.csv"),
        (3, None, None, None, ["a, b", "it's"], "c.jsonl"),
    ]
    assert load(folder / "[ab].csv").values == ["a.csv", "b.csv"]


def test_only_new_and_changed_files_are_read(load, folder):
    put(folder, a="id,n\n1,5\n", b="id,n\n2,5\n", c="id,n\n3,5\n")
    assert "3 of 3" in load(folder).notes
    put(folder, b="id,n\n2,6\n", d="id,n\n4,5\n")
    (folder / "a.csv").unlink()
    loaded = load(folder)
    assert "2 of 3" in loaded.notes
    assert sorted(loaded.rows) == [(2, 6, "b.csv"), (3, 5, "c.csv"), (4, 5, "d.csv")]
    assert not load(folder).notes


@pytest.mark.parametrize("key", [(), ("id",)])
def test_any_history_of_changes_gives_the_table_of_a_first_load(connection, folder, key):
    draw, options = random.Random(len(key)), ReadOptions(key=key)
    put(folder, first="id,n\n1,1\n")
    for _ in range(25):
        file = folder / f"{draw.randrange(4)}.csv"
        if draw.random() < 0.3:
            file.unlink(missing_ok=True)
        else:
            lines = (
                f"{draw.randrange(6)},{draw.choice(['1', '2.5', '3', '4', '5', 'x1'])}"
                for _ in "ab"
            )
            file.write_text(
                "\n".join([draw.choice(["id,n", "id,n", "ID,N", "id,m"]), "9,9", *lines])
            )
        with duckdb.connect() as fresh:
            tables = []
            for database in connection, fresh:
                load_file(database, folder, "t", options)
                table = database.sql("from raw.t order by all")
                tables.append((table.columns, table.types, table.fetchall()))
            assert tables[0] == tables[1]


def test_a_key_keeps_the_latest_version(load, folder):
    files = {"day (10)": "1,closed,2024-01-02\n,lost,\n", "day (9)": "1,open,2024-01-03\n,lost,\n"}
    put(folder, **{name: "id,state,edited\n" + body for name, body in files.items()})
    by_file, by_column = load(folder, key=["id"]), load(folder, key=["id"], latest_by="edited")
    assert sorted(row[1] for row in by_file.rows) == ["closed", "lost", "lost"]
    assert sorted(row[1] for row in by_column.rows) == ["lost", "lost", "open"]
    assert "later version: 1 in all" in by_file.notes


def test_names_that_do_not_sort_by_time_cannot_say_what_is_latest(load, folder):
    put(folder, **{"31-01-2024": "id,n\n1,1\n", "01-02-2024": "id,n\n1,2\n"})
    with pytest.raises(LoadError, match="--latest-by"):
        load(folder, key=["id"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,n\n2,5,too many\n3,5\n4,5\n", r"bad\.csv, line 2"),
        ("", r"bad\.csv is empty"),
        ("name,city\nA,B\n", r"bad\.csv has other columns"),
        ("id,n\n2,01/02/2024\n", r"bad\.csv, line 2, column 'n'"),
    ],
)
def test_a_bad_file_is_named_and_changes_nothing(load, connection, folder, text, message):
    put(folder, a="id,n\n1,\n")
    before = load(folder).rows
    put(folder, bad=text)
    with pytest.raises(LoadError, match=message):
        load(folder)
    assert connection.sql("from raw.loaded").fetchall() == before


def test_the_cells_go_when_one_file_takes_the_tables_name(load, connection, folder):
    put(folder, a="id,n\n1,5\n")
    load(folder)
    load(folder / "a.csv")
    assert connection.sql("show tables from raw").fetchall() == [("loaded",), ("sortyard_sources",)]


def test_a_folder_is_remembered_and_its_rows_are_guarded(tmp_path):
    (tmp_path / "in").mkdir()
    for day in range(3):
        (tmp_path / "in" / f"{day}.csv").write_text(f"id,n\n{day},1\n")
    do(tmp_path, "init .", "load 'in/*.csv' --as t --key id")
    (tmp_path / "in" / "3.csv").write_text("id,n\n0,2\n")
    assert "1 of 4" in do(tmp_path, "load")
    expected = [(0, 2, "3.csv"), (1, 1, "1.csv"), (2, 1, "2.csv")]
    (tmp_path / "in" / "1.csv").unlink()
    (tmp_path / "in" / "2.csv").unlink()
    assert "--accept-row-loss" in sortyard(tmp_path, "load", ok=False)
    assert rows(tmp_path, "from raw.t order by id") == expected
