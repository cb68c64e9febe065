"""However a table is saved as text, it loads as the clean one does."""

import csv
import io
import unicodedata
from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sortyard_loaders.errors import LoadError

HEADER = ["Ticket ID", "Zip", "Opened", "Amount", "Text"]
CELLS = [
    ["1", "01234", "2024-01-31", "12.5", "Café, 5 € for “Zoë”"],
    ["2", "90210", "2024-02-03", "NA", 'She said "no"; twice'],
    ["3", "00501", "2024-03-04", "-7.25", "NA"],
]
TYPES = dict(zip(HEADER, ["BIGINT", "VARCHAR", "DATE", "DOUBLE", "VARCHAR"], strict=True))
ROWS = [
    (1, "01234", date(2024, 1, 31), 12.5, "Café, 5 € for “Zoë”"),
    (2, "90210", date(2024, 2, 3), None, 'She said "no"; twice'),
    (3, "00501", date(2024, 3, 4), -7.25, "NA"),
]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


CLEAN = as_csv([HEADER, *CELLS])
SEMICOLONS = as_csv([HEADER, *CELLS], delimiter=";")

SAME_WITHOUT_A_WORD = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.rstrip(),
    "empty rows": "\n" + CLEAN.replace("\n2,", "\n\n  \n,,,,\n2,") + ",,,,\n\n",
    "semicolons": SEMICOLONS,
    "tabs": as_csv([HEADER, *CELLS], delimiter="\t"),
    "bars": as_csv([HEADER, *CELLS], delimiter="|"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "all quoted": as_csv([HEADER, *CELLS], quoting=csv.QUOTE_ALL),
    "space after commas": as_csv([HEADER, *CELLS], quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "spaces around cells": as_csv([[f" {cell} " for cell in row] for row in [HEADER, *CELLS]]),
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
    "trailing delimiter below the header": as_csv([HEADER] + [[*row, ""] for row in CELLS]),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "utf-16 le": ("\ufeff" + CLEAN).encode("utf-16-le"),
    "utf-16 be": ("\ufeff" + CLEAN).encode("utf-16-be"),
}

SAME_WITH_A_NOTE = {
    "Windows-1252": CLEAN.encode("cp1252"),
    "decimal comma: 'Amount'": SEMICOLONS.replace("12.5", "12,5").replace("7.25", "7,25"),
    "line 1, above the header: 'Tickets'": "Tickets,,,,\n,,,,\n" + CLEAN,
    "line 1, above the header: 'Tickets all of them'": "Tickets, all of them\n" + CLEAN,
    "lines 1 to 2, above": "Exported:,2024-05-01\nBy:,Ann\n\n" + CLEAN,
    "line 2, as units": as_csv([HEADER, ["", "", "", "EUR", ""], *CELLS]),
    "line 5, as a footer: 'Made by the help desk'": CLEAN + "Made by the help desk\n",
    "lines 5 to 7, as a footer": CLEAN + "Total,,,5.25,\n\n(3 rows)\n",
    "repeated: 1 in all, from line 3": as_csv([HEADER, CELLS[0], HEADER, *CELLS[1:]]),
}


@pytest.mark.parametrize("form", SAME_WITHOUT_A_WORD)
def test_forms_of_one_table(load, form):
    loaded = load(SAME_WITHOUT_A_WORD[form])
    assert (loaded.types, loaded.rows, loaded.notes) == (TYPES, ROWS, "")


@pytest.mark.parametrize("note", SAME_WITH_A_NOTE)
def test_forms_that_need_a_note(load, note):
    loaded = load(SAME_WITH_A_NOTE[note])
    assert (loaded.types, loaded.rows) == (TYPES, ROWS)
    assert note in loaded.notes


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    texts=st.lists(st.text("ab é日😀,;|\t\n\"'\\{}%#", max_size=12), min_size=1, max_size=6),
    delimiter=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_the_csv_module_writes_comes_back(load, texts, delimiter, encoding):
    rows = [(i, f"<{text}>", 7) for i, text in enumerate(texts)]
    content = as_csv([("id", "text", "n"), *rows], delimiter=delimiter).encode(encoding)
    assert load(content).rows == rows


@pytest.mark.parametrize("text", ["ñ", "Ã©", "°±§¶", "→ ☃ ✅", "Ünï", "\x1b[0m é", "Жизнь", "袱斑"])
def test_valid_utf8_is_never_taken_for_another_encoding(load, text):
    assert load(f"id,text\n1,{text}\n").values == [text]


def test_encoding_option(load):
    content = "id,text\n1,Łódź\n".encode("cp1250")
    assert load(content, encoding="cp1250").values == ["Łódź"]
    with pytest.raises(LoadError, match=r"is not utf-8 text.*--encoding"):
        load(content, encoding="utf-8")


def test_quotes_escaped_with_a_backslash(load):
    content = 'id,text\n1,"a \\"b\\", c"\n'
    with pytest.raises(LoadError, match="--escape"):
        load(content)
    assert load(content, escape="\\").values == ['a "b", c']


def test_stray_quotes_in_a_tsv_merge_no_rows(load):
    loaded = load('id\tplot\n1\t"An opening\n2\tplain\n3\ta close"\n')
    assert loaded.values == ['"An opening', "plain", 'a close"']


def test_line_breaks_inside_quotes_in_a_tsv(load):
    assert load('id\tplot\n1\t"two\r\nlines"\n2\tone\n').values == ["two\nlines", "one"]


def test_one_column_of_prose_keeps_its_commas(load):
    lines = ["Broken, again", "Fine", "Slow, loud, hot", "Late"]
    assert load("\n".join(["review", *lines])).values == lines


def test_blank_and_repeated_names(load):
    loaded = load(",name,Name,name_2,,x\n0,a,b,c,,e\n")
    assert list(loaded.types) == ["column_1", "name", "Name_3", "name_2", "x"]
    assert loaded.rows == [(0, "a", "b", "c", "e")]
    assert "Column 3 repeats the name 'Name'" in loaded.notes


def test_years_may_name_columns(load):
    assert list(load("country,2023,2024\nPeru,1,2\n").types) == ["country", "2023", "2024"]


def test_short_rows_are_kept_and_reported(load):
    loaded = load("id,a,b\n1,x,y\n2,x\n3,x,y\n")
    assert loaded.rows == [(1, "x", "y"), (2, "x", None), (3, "x", "y")]
    assert "1 in all, from line 3" in loaded.notes


@pytest.mark.parametrize("last", ["T-3,", "T-3", ",a text without an id", "3,total", "#3,"])
def test_a_last_row_with_gaps_is_no_footer(load, last):
    assert len(load(f"id,text\nT-1,one\nT-2,two\n{last}\n").rows) == 3


def test_header_and_footer_options_overrule_detection(load):
    content = "name,n\nShell,1\nTotal,2\n"
    assert len(load(content).rows) == 1
    assert len(load(content, footer_rows=0).rows) == 2
    assert load("a,b\nc,d\ne,f\ng,h\n", header_row=2, footer_rows=1).rows == [("e", "f")]
    assert load("1,a\n2,b\n", header_row=0).types == {"column_1": "BIGINT", "column_2": "VARCHAR"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "input.csv is empty"),
        ("1,apples\n2,pears\n", r"line 1: expected column names.*--header-row"),
        ("id,text\n1,a\n2,b,c\n3,d\n", r"line 3: 3 fields where there are 2 columns.*'c'"),
        ('id,text\n1,"a\nb"\n2,"open\n3,c\n', r"line 4: a quote opens.*--quote none"),
        ("id,text\n1,a\n".encode("utf-16-le"), "--encoding"),
        ("<!DOCTYPE html><p>Please sign in", "is a web page"),
        (bytes(range(256)), "--encoding"),
    ],
)
def test_refusals_name_the_cause(load, content, message):
    with pytest.raises(LoadError, match=message):
        load(content)


def test_a_fault_far_down_a_regular_file_is_placed(load):
    lines = [f"{i},a" for i in range(5_000)]
    lines[4_000] = "4000,a,b"
    with pytest.raises(LoadError, match="line 4002: 3 fields"):
        load("\n".join(["id,text", *lines]))
