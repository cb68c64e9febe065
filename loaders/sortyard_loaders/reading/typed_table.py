"""Turns the cells of a user's table into typed columns, and says what it decided."""

import re
from dataclasses import replace

from sortyard_loaders.errors import LoadError, excerpt
from sortyard_loaders.options import ReadOptions
from sortyard_loaders.reading.column_types import (
    Fit,
    find_fits,
    first_value,
    sample_values,
    settle,
)
from sortyard_loaders.reading.grid import Column, Grid
from sortyard_loaders.reading.lookalikes import find_doubts
from sortyard_loaders.reading.spellings import (
    DECIMAL_COMMA,
    NUMBERS,
    TIMES,
    TRUE_OR_FALSE,
    UNIT,
    WHOLE,
    is_missing,
)
from sortyard_loaders.scratch import Scratch
from sortyard_loaders.sql import quote_text

_AMOUNT = re.compile(r"[-+(]?[$€£¥]? ?\d[\d.,]*\)?( ?[$€£¥%]| [^\W\d]{1,5})?")
_IDENTIFIER = re.compile(r"0\d+|\d{16,}")
_SPACE = "[ \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}]*"


def type_columns(
    scratch: Scratch, grid: Grid, options: ReadOptions
) -> tuple[dict[str, str], list[str]]:
    """SQL for each column's value, by name, and notes for the user."""
    as_text = {grid.column(name, "--text-columns") for name in options.text_columns}
    as_numbers = {grid.column(name, "--number-columns") for name in options.number_columns}
    samples = sample_values(scratch, grid)
    judged = [c for c in grid.columns if c not in as_text and c.stored is None]
    units = {column: _unit(samples[column]) for column in judged}
    bare = {column: _without_unit(column, units[column]) for column in judged}
    fits = {bare[c]: _fits(scratch, grid, bare[c], units[c], samples[c]) for c in judged}
    # A unit, or the file's own format, shows that the marks are a number's.
    unproven = {
        c: fits[c]
        for c in judged
        if not (units[c] or c.has_stored_numbers or c in as_numbers)
        and any(fit.spelling in NUMBERS and fit.spelling is not WHOLE for fit in fits[c])
    }
    doubts = find_doubts(scratch, grid, unproven, options)
    chosen, notes = settle(scratch, grid, {c: fits[c] for c in fits if c not in doubts}, options)

    values = {}
    for column in grid.columns:
        value = column.text if column in as_text else column.stored or column.text
        if column in doubts:
            notes.append(
                f"Column {column.name!r} stays text: {doubts[column]}. "
                "If these are numbers, name the column in --number-columns."
            )
        elif column in bare and bare[column] in chosen:
            value = chosen[bare[column]].read(bare[column])
            if units[column] == "%":
                value = f"round({value} / 100, 14)"
                notes.append(f"Read {column.name!r} as shares, so that 50% is 0.5.")
            elif units[column]:
                notes.append(f"Read {column.name!r} as numbers, without the {units[column]}.")
        elif column in bare:
            reasons = _explain_text(scratch, grid, column, samples[column], bare[column])
            if column in as_numbers:
                cause = " ".join(reasons) or f"Column {column.name!r} does not hold numbers."
                raise LoadError(f"{grid.label} does not fit --number-columns. {cause}")
            notes += reasons
        values[column.name] = value
    return values, notes


def _unit(sample: list[str]) -> str | None:
    """The one currency or percent sign that a column's first values have."""
    units = {unit for value in sample for unit in UNIT.findall(value)}
    bare = (UNIT.sub("", value) for value in sample)
    is_amount = len(units) == 1 and all(
        value == "-" or any(spelling.matches(value) for spelling in NUMBERS) for value in bare
    )
    return units.pop() if is_amount else None


def _without_unit(column: Column, unit: str | None) -> Column:
    if unit is None:
        return column
    sign = _SPACE + re.escape(unit) + _SPACE
    pattern = quote_text(f"^([-+(\N{MINUS SIGN}]?){sign}|{sign}([-)]?)$")
    text = rf"regexp_replace({column.text}, {pattern}, '\1\2')"
    if unit == "%":
        # Beside 5%, a bare 5 or 0.05 has two readings. The added sign makes it fit no number.
        is_bare = f"not contains({column.text}, '%') and {column.text} <> '0'"
        text = f"if({is_bare} and not {is_missing(column.text)}, {column.text} || '?', {text})"
    return replace(column, text=text)


def _fits(
    scratch: Scratch, grid: Grid, column: Column, unit: str | None, sample: list[str]
) -> list[Fit]:
    if unit is None:
        spellings = TIMES if column.has_only_strings else (*NUMBERS, TRUE_OR_FALSE, *TIMES)
        return find_fits(scratch, grid, column, spellings, sample) or []
    amounts = [amount for value in sample if (amount := UNIT.sub("", value)) != "-"]
    fits = find_fits(scratch, grid, column, NUMBERS, amounts) or []
    if unit in ("$", "£") and sample[0].startswith(unit):
        return [fit for fit in fits if fit.spelling is not DECIMAL_COMMA] or fits
    return fits


def _explain_text(
    scratch: Scratch, grid: Grid, column: Column, sample: list[str], bare: Column
) -> list[str]:
    """Say why a column that looks like numbers or dates stays text."""
    if column.has_only_strings or any(map(_IDENTIFIER.fullmatch, sample)):
        return []
    sample = sample if bare == column else [UNIT.sub("", value) for value in sample]
    for expected, spellings in ("a plain number", NUMBERS), ("a date like the others", TIMES):
        likely = max(spellings, key=lambda spelling: sum(map(spelling.matches, sample)))
        alike = [
            v for v in sample if likely.matches(v) or (likely in NUMBERS and _AMOUNT.fullmatch(v))
        ]
        if 2 * len(alike) > len(sample):
            misfit = f"not {is_missing(bare.text)} and not {likely.fits(bare.text)}"
            if found := first_value(scratch, grid, column, misfit):
                position, value = found
                return [
                    f"Column {column.name!r} stays text: {excerpt(value)} "
                    f"on {grid.at(position)} is not {expected}."
                ]
    return []
