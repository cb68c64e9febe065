"""Files as survey, ticket and reporting tools write them. All rows are made up."""

import io
import json
import sqlite3
import zipfile
from contextlib import closing
from datetime import date, datetime

import duckdb
import openpyxl
import pytest

from sortyard_loaders.errors import LoadError


def column(*cells, name="x"):
    return f"id,{name}\n" + "".join(f'{i},"{cell}"\n' for i, cell in enumerate(cells, start=1))


def sheet(rows):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(stream)
    return stream.getvalue()


@pytest.mark.parametrize(
    "cells",
    [
        ["1.1", "1.10", "1.9", "2.0"],
        ["2,10", "2,1", "3,4"],
        ["101", "101,205", "310", "101,205,310"],
        ["101,205", "102,206"],
        ["1,3", "1", "2,4"],
        ["3,1", "1", "3", "12,3"],
    ],
)
def test_lists_and_versions_stay_as_typed(load, cells):
    loaded = load(column(*cells))
    assert loaded.values == cells
    assert "--number-columns" in loaded.notes


def test_a_columns_name_can_show_a_version_and_an_option_a_number(load):
    assert load(column("1.9", "1.10", name="App version")).values == ["1.9", "1.10"]
    assert load(column("1.1", "1.10"), number_columns=["x"]).values == [1.1, 1.1]
    with pytest.raises(LoadError, match="'soon' on line 4 is not a plain number"):
        load(column("1", "2", "soon"), number_columns=["x"])


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.10", "2.50", "13.00"], [1.1, 2.5, 13]),
        (["1.10", "1.1", "4.05"], [1.1, 1.1, 4.05]),
        (["1,10", "2,50", "13,00"], [1.1, 2.5, 13]),
        (["12,345", "1,234,567", "88"], [12345, 1234567, 88]),
        (
            ["$561.79", "$2,580.54", "-$3", "($4.00)", "0", "$ -"],
            [561.79, 2580.54, -3, -4, 0, None],
        ),
        (["$1,200", "$900"], [1200, 900]),
        (["1.234,50 €", "7,00\N{NO-BREAK SPACE}€", "n/a"], [1234.5, 7, None]),
        (["93%", "12.3 %", "0", "-5%"], [0.93, 0.123, 0, -0.05]),
    ],
)
def test_prices_amounts_and_percentages_are_numbers(load, cells, numbers):
    assert load(column(*cells)).values == numbers


@pytest.mark.parametrize("cells", [["$5", "€5", "$6"], ["5%", "0.05", "7%"], ["$5"] * 300 + ["€5"]])
def test_mixed_units_stay_text(load, cells):
    loaded = load(column(*cells))
    assert loaded.values == cells
    assert "stays text" in loaded.notes


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Личный кабинет недоступен", "cp1251"),
        ("Ma carte n'a pas été livrée à temps", "cp1252"),
        ("Příliš žluťoučký kůň úpěl ďábelské ódy", "cp1250"),
        ("荷物が届きません", "cp932"),
        ("ログインできないので困っています", "cp932"),
    ],
)
def test_one_foreign_line_among_many_plain_ones(load, text, encoding):
    assert load(column(*["parcel late"] * 2000, text).encode(encoding)).values[-1] == text


def test_text_that_shows_no_encoding_is_asked_about(load):
    content = column("ｱｲｳ").encode("cp932")
    with pytest.raises(LoadError, match="--encoding"):
        load(content)
    assert load(content, encoding="cp932").values == ["ｱｲｳ"]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("02/Mar/24 2:15 PM", "2024-03-02 14:15:00"),
        ("2024/03/02 2:15:30 PM", "2024-03-02 14:15:30"),
        ("2024/03/02 2:15:30 PM GMT+1", "2024-03-02 13:15:30Z"),
        ("2024/03/02 12:15:30 AM GMT-3:30", "2024-03-02 03:45:30Z"),
        ("2024/03/02 2:15:30 PM EST", "2024-03-02 19:15:30Z"),
    ],
)
def test_the_timestamps_of_jira_and_google_forms(load, connection, written, meant):
    connection.execute("set timezone = 'Asia/Tokyo'")
    kind = "timestamptz" if meant.endswith("Z") else "timestamp"
    load(column(written))
    same = f"select x = '{meant}'::{kind}, typeof(x) = typeof(null::{kind}) from raw.loaded"
    assert connection.execute(same).fetchall() == [(True, True)]


BODY = "".join(f"{i},2024-03-0{i},{i * 2},parcel late\n" for i in range(1, 7))
HEADER = "Id,StartDate,Q1,Q2\n"
QUESTIONS = "Number,When,How likely?,What went wrong?\n"
IMPORT_IDS = ",".join(f'"{{""ImportId"":""{i}""}}"' for i in range(4)) + "\n"


@pytest.mark.parametrize(
    "between",
    [
        QUESTIONS + IMPORT_IDS,
        "ID,Start Date,How likely?,What went wrong?\n",
        "[no.],[day],[0 to 10],[text]\n",
        "-,day,points,-\n",
        ",,Response,Open-Ended Response\n",
    ],
)
def test_more_header_rows_give_the_clean_table(load, between):
    clean, loaded = load(HEADER + BODY), load(HEADER + between + BODY)
    assert (loaded.types, loaded.rows) == (clean.types, clean.rows)
    assert loaded.notes


def test_an_unknown_second_row_is_asked_about(load):
    with pytest.raises(LoadError, match=r"line 2: words stand.*--data-row 3.*--data-row 2"):
        load(HEADER + QUESTIONS + BODY)
    assert load(HEADER + QUESTIONS + BODY, data_row=3).rows == load(HEADER + BODY).rows
    assert len(load(HEADER + QUESTIONS + BODY, data_row=2).rows) == 7


def test_answer_options_name_their_columns(load):
    header = "Respondent,Used?,,,,,Score\n,Mail,Phone,Chat,App,Shop,Response\n"
    loaded = load(header + "11,Mail,Phone,Chat,App,Shop,3\n12,,Phone,,,,9\n13,Mail,,,,,4\n")
    options = [f"Used? - {option}" for option in ("Mail", "Phone", "Chat", "App", "Shop")]
    assert list(loaded.types) == ["Respondent", *options, "Score"]
    assert loaded.values == [3, 9, 4]


TABLE = [["Ticket", "Subject", "Minutes", "Opened"]]
TABLE += [[f"T-{i}", "parcel late", i, datetime(2024, 1, i)] for i in range(1, 9)]


@pytest.mark.parametrize(
    "below",
    [
        [["Checked by"], [None, "the day shift"], [None, None, "ask the desk"]],
        [["Exported:", datetime(2024, 2, 1)]],
        [[], ["Prepared", "for", "the desk"]],
    ],
)
def test_notes_around_a_table(load, below):
    above = [["Weekly export"], ["Region", "North", "Queue"], ["Draft", None, None, "check"]]
    loaded = load(sheet(above + TABLE + below))
    assert list(loaded.types) == TABLE[0]
    assert loaded.values == [date(2024, 1, i) for i in range(1, 9)]


def test_a_subject_that_ends_in_a_colon_is_data(load):
    assert len(load("subject,body\nHello,late\nHi,lost\nRe:,still lost\n").rows) == 3


def test_a_last_row_that_may_be_a_note_is_asked_about(load):
    with pytest.raises(LoadError, match=r"row 10: words stand.*--footer-rows 1"):
        load(sheet([*TABLE, ["Prepared", "for", "the desk"]]))


def test_a_workbook_whose_zip_lists_two_times_for_an_entry(load):
    content = bytearray(sheet(TABLE))
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for entry in archive.infolist():
            content[entry.header_offset + 10] ^= 1
    assert openpyxl.load_workbook(io.BytesIO(content)).active.max_row == 9
    assert len(load(bytes(content)).rows) == 8


def test_json_keys_and_texts_pass_unchanged(load):
    record = {"a/b": "x\\ud83d 😀", "~": "cut \ud83d", "*": 1, "0": "é\n", 'it\'s "q"': True}
    loaded = load("\n" + json.dumps(record) + "\n \n")
    assert list(loaded.types) == list(record)
    assert loaded.rows == [("x\\ud83d 😀", "cut \\ud83d", 1, "é\n", True)]


@pytest.mark.parametrize("connect", [sqlite3.connect, duckdb.connect])
def test_a_database_is_recognised(load, tmp_path, connect):
    with closing(connect(str(tmp_path / "shop.db"))) as database:
        database.execute("create table t (a integer)")
    with pytest.raises(LoadError, match=r"is a database.*Attach it"):
        load(tmp_path / "shop.db")
