"""Chooses for each column the one spelling that all its values fit, and never guesses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sortyard_loaders.errors import UnclearFileError, excerpt
from sortyard_loaders.options import ReadOptions
from sortyard_loaders.reading.grid import Column, Grid
from sortyard_loaders.reading.spellings import (
    DAY_FIRST,
    DECIMAL_COMMA,
    DECIMAL_POINT,
    MISSING_MARKS,
    MONTH_FIRST,
    WHOLE,
    Spelling,
    is_missing,
)
from sortyard_loaders.scratch import Scratch

_SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Fit:
    """A spelling that every value of a column fits."""

    spelling: Spelling
    is_whole: bool
    """No number has a fraction, or no date has a time of day."""

    def read(self, column: Column) -> str:
        value = self.spelling.read(column.text)
        narrow_type = {"number": "bigint", "time": "date"}.get(self.spelling.family)
        return f"cast({value} as {narrow_type})" if self.is_whole and narrow_type else value


@dataclass(frozen=True)
class _Rivals:
    """Two spellings that can give one text two meanings."""

    option: str
    choices: Mapping[str, Spelling]
    doubt: str


_DECIMALS = _Rivals(
    "--decimal",
    {".": DECIMAL_POINT, ",": DECIMAL_COMMA},
    "may have a decimal mark or a thousands separator",
)
_DATE_ORDERS = _Rivals(
    "--date-order", {"dmy": DAY_FIRST, "mdy": MONTH_FIRST}, "may have the day or the month first"
)


def sample_values(scratch: Scratch, grid: Grid) -> dict[Column, list[str]]:
    """Each column's first few values, without those that stand for a missing one."""
    cells = ", ".join(f"left({column.text}, 400)" for column in grid.columns)
    rows = scratch.fetch(f"select {cells} from {grid.rows} limit {_SAMPLE_ROWS}")
    return {
        column: [row[i] for row in rows if row[i] and row[i].lower() not in MISSING_MARKS]
        for i, column in enumerate(grid.columns)
    }


def find_fits(
    scratch: Scratch, grid: Grid, column: Column, spellings: Sequence[Spelling], sample: list[str]
) -> list[Fit] | None:
    """The spellings that every value fits, or None if the column has no values."""
    # The sample only rules spellings out, which spares most columns a scan.
    candidates = [
        spelling
        for spelling in spellings
        if all(map(spelling.matches, set(sample)))
        and not (column.has_stored_numbers and spelling is DECIMAL_COMMA)
    ]
    # Plain whole numbers fit both decimal spellings too, and mean the same in each.
    if WHOLE in candidates and (fits := _check_all(scratch, grid, column, [WHOLE])) != []:
        return fits
    return _check_all(scratch, grid, column, candidates) if candidates else []


def _check_all(
    scratch: Scratch, grid: Grid, column: Column, spellings: Sequence[Spelling]
) -> list[Fit] | None:
    checks = "".join(
        f", bool_and({spelling.fits('cell')}), bool_and({is_whole(spelling, 'cell')})"
        for spelling in spellings
    )
    [(count, *results)] = scratch.fetch(f"""
        select count(*) {checks}
        from (select distinct {column.text} as cell from {grid.rows})
        where not {is_missing("cell")}
    """)
    outcomes = zip(spellings, results[::2], results[1::2], strict=True)
    return [Fit(spelling, whole) for spelling, fit, whole in outcomes if fit] if count else None


def is_whole(spelling: Spelling, cell: str) -> str:
    value = spelling.read(cell)
    if spelling.family == "number":
        return f"(abs(cast({value} as double)) < 1e15 and {value} = floor({value}))"
    return f"({value} = date_trunc('day', {value}))" if spelling.family == "time" else "false"


def first_value(
    scratch: Scratch, grid: Grid, column: Column, condition: str
) -> tuple[int, str] | None:
    """The position and text of the first cell that meets a condition."""
    rows = scratch.fetch(
        f"select position, {column.text} from {grid.rows} "
        f"where {condition} order by position limit 1"
    )
    return (rows[0][0], rows[0][1] or "") if rows else None


def settle(
    scratch: Scratch, grid: Grid, fits: Mapping[Column, list[Fit]], options: ReadOptions
) -> tuple[dict[Column, Fit], list[str]]:
    """Choose one fit per column, by the options or by what the file's other columns show."""
    remaining = dict(fits)
    notes: list[str] = []
    for rivals, choice in (_DECIMALS, options.decimal), (_DATE_ORDERS, options.date_order):
        pair = set(rivals.choices.values())
        contested = {
            column: {fit.spelling for fit in fits[column]} & pair
            for column in fits
            if not column.has_stored_numbers
        }
        witnesses = {next(iter(s)): column for column, s in contested.items() if len(s) == 1}
        if choice is None and rivals is _DECIMALS and len(witnesses) > 1:
            raise _mixed_decimals(grid, witnesses)
        for column, spellings in contested.items():
            if choice is not None:
                winner = rivals.choices[choice]
            elif len(spellings) < 2:
                continue
            elif len(witnesses) == 1:
                [winner] = witnesses
            else:
                winner = _without_witness(scratch, grid, column, rivals, notes)
            losers = pair - {winner}
            remaining[column] = [fit for fit in remaining[column] if fit.spelling not in losers]
    chosen = {column: left[0] for column, left in remaining.items() if left}
    with_commas = [repr(c.name) for c, fit in chosen.items() if fit.spelling is DECIMAL_COMMA]
    if with_commas and options.decimal is None:
        notes.append(f"Read with a decimal comma: {', '.join(with_commas)}.")
    return chosen, notes


def _without_witness(
    scratch: Scratch, grid: Grid, column: Column, rivals: _Rivals, notes: list[str]
) -> Spelling:
    first, second = rivals.choices.values()
    differs = f"{first.read(column.text)} <> {second.read(column.text)}"
    doubtful = first_value(scratch, grid, column, differs)
    if doubtful is None:
        return first
    position, value = doubtful
    # Where commas separate fields, the point is the decimal mark by long convention.
    if first is DECIMAL_POINT and grid.delimiter == "," and "," not in value:
        notes.append(
            f"Read {value} in {column.name!r} with a decimal point. "
            "If the point separates thousands, use --decimal ,"
        )
        return first
    choices = " or ".join(f"{rivals.option} {choice}" for choice in rivals.choices)
    raise UnclearFileError(
        f"{grid.place(position, column)}: {excerpt(value)} {rivals.doubt}.",
        f"Use {choices} or name the column in --text-columns.",
    )


def _mixed_decimals(grid: Grid, witnesses: Mapping[Spelling, Column]) -> UnclearFileError:
    """One of the two is then likely no number at all, such as the list 3,7 or the version 1.10."""
    return UnclearFileError(
        f"{grid.label} seems to have decimal points in {witnesses[DECIMAL_POINT].name!r} "
        f"and decimal commas in {witnesses[DECIMAL_COMMA].name!r}.",
        "Use --decimal . or --decimal , to say which are numbers; the others stay text.",
    )
