"""A column is typed only if every value fits, and a doubt is never settled by a guess."""

from datetime import UTC, date, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sortyard_loaders.errors import LoadError

JANUARY = [date(2024, 1, 31), date(2024, 2, 3)]


def column(*values):
    return "id;value\n" + "".join(f"{i};{value}\n" for i, value in enumerate(values))


@pytest.mark.parametrize(
    ("cells", "sql_type", "expected"),
    [
        (["1", "NA", "-3", "#DIV/0!", ""], "BIGINT", [1, None, -3, None, None]),
        (["12.0", "3.0"], "BIGINT", [12, 3]),
        (["1.5", "NaN", "2e-03", ".5", "+2"], "DOUBLE", [1.5, None, 0.002, 0.5, 2]),
        (["1,234.5", "(7.25)", "3-", "\N{MINUS SIGN}1"], "DOUBLE", [1234.5, -7.25, -3, -1]),
        (["1.234,5", "0,5", "1\N{NO-BREAK SPACE}000", "-"], "DOUBLE", [1234.5, 0.5, 1000, None]),
        (["1.234.567", "1.000"], "BIGINT", [1234567, 1000]),
        (["1'234.5"], "DOUBLE", [1234.5]),
        (["TRUE", "false", "n/a"], "BOOLEAN", [True, False, None]),
        (["2024/1/31", "2024/02/03"], "DATE", JANUARY),
        (["31/01/2024", "03/02/2024"], "DATE", JANUARY),
        (["1/31/24", "2/3/24"], "DATE", JANUARY),
        (["31.01.2024", "3.2.2024"], "DATE", JANUARY),
        (["31-JAN-24", "February 3, 2024"], "DATE", JANUARY),
        (["1/31/2024 1:05 PM"], "TIMESTAMP", [datetime(2024, 1, 31, 13, 5)]),
        (["2024-01-31T13:05:09"], "TIMESTAMP", [datetime(2024, 1, 31, 13, 5, 9)]),
        (
            ["2024-01-31T13:05:00+02:00", "2024-01-31 11:05Z"],
            "TIMESTAMP WITH TIME ZONE",
            [datetime(2024, 1, 31, 11, 5, tzinfo=UTC)] * 2,
        ),
    ],
)
def test_typed_columns(load, cells, sql_type, expected):
    loaded = load(column(*cells))
    assert (loaded.types["value"], loaded.values) == (sql_type, expected)


@pytest.mark.parametrize(
    "cells",
    [
        ["0901", "902"],
        ["12345678901234567", "1"],
        ["9391E4", "123456"],
        ["+4930123456", "+4930654321"],
        ["NA", "DE", "null"],
        ["NA", "NA"],
        ["1.2.10", "1.3.11"],
        ["yes", "no"],
        ["2024-02-30", "2024-01-01"],
        ["1.5", "2,5"],
    ],
)
def test_columns_that_stay_text(load, cells):
    assert load(column(*cells)).values == cells


def test_a_leading_zero_far_down_keeps_the_column_text(load):
    cells = [*map(str, range(30_000)), "0901"]
    assert load(column(*cells)).values == cells


def test_the_value_that_keeps_numbers_text_is_named(load):
    notes = load(column("1.5", "2.5", "about 3")).notes
    assert "'value' stays text: 'about 3' on line 4" in notes


@pytest.mark.parametrize(
    ("cell", "option", "readings"),
    [
        ("1.234", "decimal", {".": 1.234, ",": 1234}),
        ("1,234", "decimal", {".": 1234, ",": 1.234}),
        ("01/02/2024", "date_order", {"dmy": date(2024, 2, 1), "mdy": date(2024, 1, 2)}),
    ],
)
def test_a_doubt_stops_the_load_until_an_option_settles_it(load, cell, option, readings):
    flag = option.replace("_", "-")
    with pytest.raises(LoadError, match=f"line 2, column 'value': '{cell}' may.*--{flag}"):
        load(column(cell))
    for choice, expected in readings.items():
        assert load(column(cell), **{option: choice}).values == [expected]
    assert load(column(cell), text_columns=[" VALUE"]).values == [cell]


def test_other_columns_settle_a_doubt(load):
    assert load("length;mass\n39,1;3.750\n").rows == [(39.1, 3750)]
    assert load("from;to\n1/31/2024;2/3/2024\n").rows == [tuple(JANUARY)]


def test_a_point_between_commas_is_decimal_and_said_so(load):
    loaded = load("id,value\n1,1.234\n")
    assert loaded.values == [1.234]
    assert "--decimal" in loaded.notes


def test_a_list_of_labels_is_not_taken_for_a_decimal(load):
    content = 'price,labels\n1.5,"3,10"\n'
    with pytest.raises(LoadError, match="points in 'price' and decimal commas in 'labels'"):
        load(content)
    assert load(content, decimal=".").rows == [(1.5, "3,10")]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=15)
@given(
    cents=st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=5),
    marks=st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_formatted_amounts_come_back(load, cents, marks):
    amounts = [cent / 100 for cent in cents]
    cells = [f"{amount:,.2f}".translate(str.maketrans(",.", marks)) for amount in amounts]
    assert load(column(*cells)).values == amounts


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text_columns": ["valeu"]}, "no column 'valeu'.*'id', 'value'"),
        ({"decimal": ";"}, "--decimal takes"),
        ({"delimiter": "::"}, "--delimiter takes"),
        ({"encoding": "base64"}, "not a known encoding"),
        ({"header_row": 9}, "nothing on line 9"),
    ],
)
def test_bad_options_are_named(load, options, message):
    with pytest.raises(LoadError, match=message):
        load(column("1"), **options)
