"""Workbooks, Parquet, JSON, compression, and the limits on them."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile
from datetime import date, datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sortyard_loaders import limits
from sortyard_loaders.errors import LoadError

CSV = b"id,code\n" + b"".join(b"%d,0%d\n" % (i, i * 7919) for i in range(1, 200))
ROWS = [(i, f"0{i * 7919}") for i in range(1, 200)]


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def workbook(change=lambda book: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def parquet(**columns):
    content = io.BytesIO()
    pq.write_table(pa.table(columns), content)
    return content.getvalue()


PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda content: pa.compress(content, "zstd", asbytes=True),
    "zip": lambda content: zipped({"t.csv": content, "__MACOSX/._t.csv": b"?", "README": b"?"}),
}


@pytest.mark.parametrize("suffix", PACKERS)
def test_compressed_files_load_and_truncated_ones_do_not(load, suffix):
    packed = PACKERS[suffix](CSV)
    assert load(packed, f"t.csv.{suffix}").rows == ROWS
    with pytest.raises(LoadError, match=rf"t\.csv\.{suffix} is cut short or damaged"):
        load(packed[:-30], f"t.csv.{suffix}")


def test_content_counts_for_more_than_the_name(load):
    assert load(CSV, "t.csv.gz").rows == ROWS
    assert load(gzip.compress(parquet(n=[1])), "t.txt").rows == [(1,)]


def test_an_archive_of_several_tables_needs_a_member(load):
    archive = zipped({"export/a.csv": b"n\n1\n", "export/b.csv": b"n\n2\n"})
    with pytest.raises(LoadError, match=r"export/a.csv, export/b.csv.*--member"):
        load(archive)
    assert load(archive, member="b.csv").rows == [(2,)]


def test_workbook_with_a_title_a_margin_and_a_total(load):
    rows = [
        [None, "Tickets"],
        [],
        [None, "id", "zip", "opened", "seen", "amount", "urgent", "text"],
        [None, 1, "01234", date(2024, 1, 2), datetime(2024, 1, 2, 3, 4), 1.234, True, "a\nb"],
        [None, "2", "90210", date(2024, 3, 4), date(2024, 3, 4), "NA", False, "NA"],
        [None, "Total", None, None, None, 1.234],
    ]
    loaded = load(workbook(Notes=[["Read me"]], Data=rows), "t.xlsx")
    assert loaded.rows == [
        (1, "01234", date(2024, 1, 2), datetime(2024, 1, 2, 3, 4), 1.234, True, "a\nb"),
        (2, "90210", date(2024, 3, 4), datetime(2024, 3, 4), None, False, "NA"),
    ]
    for note in "Read sheet 'Data', and not 'Notes'", "row 1, above", "row 6, as a footer":
        assert note in loaded.notes


def test_several_sheets_of_data_need_a_name(load):
    content = workbook(May=[["a", "b"], [1, 2]], June=[["a", "b"], [3, 4]])
    with pytest.raises(LoadError, match=r"'May', 'June'.*--sheet"):
        load(content)
    assert load(content, sheet="june").rows == [(3, 4)]
    with pytest.raises(LoadError, match="no sheet 'July'"):
        load(content, sheet="July")


def test_a_cell_merged_over_rows_holds_for_each(load):
    rows = [["basket", "item"], [7, "tea"], [None, "milk"]]
    content = workbook(lambda book: book["Data"].merge_cells("A2:A3"), Data=rows)
    assert load(content).rows == [(7, "tea"), (7, "milk")]


def test_formulas_that_were_never_calculated_are_reported(load):
    assert "no saved result" in load(workbook(Data=[["a", "b"], [1, "=A2*2"]])).notes
    assert load(workbook(Data=[["a", "b"], [1, 2]])).notes == ""


def test_parquet_keeps_its_types(load):
    loaded = load(parquet(code=["12", " NA"], n=[1.0, 2.0], tags=[["a"], []]), "t[1]*.parquet")
    assert loaded.types == {"code": "VARCHAR", "n": "DOUBLE", "tags": "VARCHAR[]"}
    assert loaded.rows == [("12", 1.0, ["a"]), (" NA", 2.0, [])]


@pytest.mark.parametrize("template", ["{}\n\n{}\n", "[{},\n{}]"])
def test_json(load, template):
    first = '{"id": 12345678901234567890, "code": "12", "n": 1.234, "tags": ["a"], "o": {"k": 1}}'
    second = '{"id": 2, "code": "13", "n": "NA", "tags": [], "day": "2024-01-31"}'
    assert load(template.format(first, second)).rows == [
        ("12345678901234567890", "12", 1.234, ["a"], '{"k":1}', None),
        ("2", "13", None, [], None, date(2024, 1, 31)),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"a": 1}\n{"a": \n', "line 2: not valid JSON"),
        ('{"a": 1}\n[1]\n', "line 2: expected a JSON object"),
        (parquet(n=[1, 2])[:-9], "cut short or damaged"),
        (workbook(Data=[["a"], [1]])[:-40], "cut short or damaged"),
        (workbook(Data=[]), "is empty"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "cannot be opened as a"),
    ],
    ids=["broken json", "no object", "parquet", "workbook", "empty workbook", "word document"],
)
def test_damaged_files(load, content, message):
    with pytest.raises(LoadError, match=message):
        load(content)


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        lambda content: zipped({"t.csv": content}),
        lambda content: zipped({"[Content_Types].xml": content}),
        lambda content: gzip.compress(gzip.compress(content, 1)),
    ],
    ids=["gzip", "zip", "workbook", "two layers"],
)
def test_a_file_that_unpacks_out_of_all_proportion_is_refused(load, monkeypatch, pack):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 2**20)
    with pytest.raises(LoadError, match="unpacks to more than 1 MiB"):
        load(pack(b"a\n" * 2**20))


def test_a_stray_cell_far_out_on_a_sheet_is_refused(load):
    content = workbook(lambda book: book["Data"].cell(100_000, 1_000, "x"), Data=[["a"], [1]])
    with pytest.raises(LoadError, match="spans 100,000 rows and 1,000 columns"):
        load(content)


@pytest.mark.parametrize(
    ("limit", "message"),
    [("MAX_FILE_BYTES", "larger than the limit"), ("MAX_COLUMNS", "has 2 columns")],
)
def test_size_limits(load, monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(LoadError, match=message):
        load(CSV)


def test_a_long_document_loads_and_an_endless_line_does_not(load):
    text = "word " * 600_000 + "end"
    assert load(f"id,text\n1,{text}\n").values == [text]
    with pytest.raises(LoadError, match="line 2: longer than the limit of 16 MiB"):
        load(f"id,text\n1,{text * 6}\n")


@pytest.mark.parametrize(
    "name", ["20newsgroups.csv.gz", "reuters21578.csv.gz", "de_bundestag.csv.gz"]
)
def test_real_texts_are_as_the_csv_module_reads_them(load, real_data, name):
    path = real_data / "more" / name
    with gzip.open(path, "rt", encoding="utf-8") as file:
        csv.field_size_limit(2**24)
        header, *expected = csv.reader(file)
    index = header.index("body" if "body" in header else "text")
    loaded = load(path)
    assert list(loaded.types) == header
    assert [row[index] for row in loaded.rows] == [r[index].strip(" ") or None for r in expected]
