"""The ways in which numbers, truth values and dates are written, and SQL to read each."""

import re
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Literal

from sortyard_loaders.sql import quote_text

# These mean "no value" in a typed column, whatever their case. In a text column they are text.
MISSING_MARKS = frozenset(
    {"na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", "\\n", "-", "--", ".", "?"}
    | {"\N{EN DASH}", "\N{EM DASH}"}
    | {"#n/a", "#nv", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)

Family = Literal["number", "boolean", "time", "instant"]


@dataclass(frozen=True)
class Spelling:
    family: Family
    pattern: str
    """Matches a whole value, in the syntax that Python and DuckDB share."""
    template: str
    """SQL that reads `$cell`, giving null where it cannot."""

    def matches(self, text: str) -> bool:
        return re.fullmatch(self.pattern, text) is not None

    def read(self, cell: str) -> str:
        return self.template.replace("$cell", cell)

    def fits(self, cell: str) -> str:
        pattern = quote_text(self.pattern)
        return f"(regexp_full_match({cell}, {pattern}) and {self.read(cell)} is not null)"


def is_missing(cell: str) -> str:
    marks = ", ".join(map(quote_text, sorted(MISSING_MARKS)))
    return f"(strlen({cell}) <= 7 and lower({cell}) in ({marks}))"


def looks_like_value(text: str) -> bool:
    """Whether a cell is a number or a date in any spelling, as opposed to a word."""
    return text.isdigit() or _ANY_VALUE.fullmatch(UNIT.sub("", text)) is not None


def typed_columns(rows: list[list[str]], share: float = 0.8) -> set[int]:
    """Those in which this share of the filled cells are numbers or dates."""
    typed = set()
    for i, column in enumerate(zip_longest(*rows, fillvalue="")):
        cells = [
            cell for cell in map(str.strip, column) if cell and cell.lower() not in MISSING_MARKS
        ]
        words = (cell for cell in cells if not looks_like_value(cell))
        allowed = int((1 - share) * len(cells))
        if cells and next(islice(words, allowed, None), None) is None:
            typed.add(i)
    return typed


# No leading zero and at most 15 digits: anything else is an identifier, which a double would harm.
_DIGITS = "0|[1-9][0-9]{0,14}"
_MINUS = "[-\N{MINUS SIGN}]"
_SPACERS = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}'\N{RIGHT SINGLE QUOTATION MARK}"


def _decimal_spelling(mark: str, thousands: str) -> Spelling:
    grouped = f"[1-9][0-9]{{0,2}}(?:[{thousands}{_SPACERS}][0-9]{{3}}){{1,4}}"
    amount = f"(?:(?:{_DIGITS}|{grouped})(?:[{mark}][0-9]+)?|[{mark}][0-9]+)"
    # Without a sign or a fraction, 9391E4 is more likely a code than a number.
    scientific = f"[0-9]+(?:[{mark}][0-9]+[eE][-+]?|[eE][-+])[0-9]{{1,3}}"
    # With more digits, a plus sign starts a telephone number.
    positive = f"[+](?:0|[1-9][0-9]{{0,5}})(?:[{mark}][0-9]+)?"
    pattern = (
        f"{_MINUS}?(?:{amount}|{scientific}|(?i:inf|infinity))|{positive}|[(]{amount}[)]|{amount}-"
    )
    noise = quote_text(f"^{_MINUS}|-$|[(){thousands}{_SPACERS}]")
    size = f"try_cast(replace(regexp_replace($cell, {noise}, '', 'g'), '{mark}', '.') as double)"
    sign = f"if(regexp_matches($cell, '^{_MINUS}|^[(]|-$'), -1, 1)"
    template = f"{sign} * {size}"
    if mark == ".":
        template = f"coalesce(try_cast($cell as double), {template})"
    # Of the missing marks, only this one would be read as a number.
    return Spelling("number", pattern, f"nullif({template}, 'nan'::double)")


WHOLE = Spelling("number", f"-?(?:{_DIGITS})", "try_cast($cell as bigint)")
DECIMAL_POINT = _decimal_spelling(".", thousands=",")
DECIMAL_COMMA = _decimal_spelling(",", thousands=".")
NUMBERS = (WHOLE, DECIMAL_POINT, DECIMAL_COMMA)
UNIT = re.compile(r"\s?((?:US|CA|AU|NZ|HK|[ACR])?\$|[€£¥₹₩₽₺₪฿%]|EUR|USD|GBP|CHF|zł|kr\.?)\s?")


def _boolean_spelling(true: str, false: str) -> Spelling:
    cases = [f"when '{word}' then true" for word in true.split("|")]
    cases += [f"when '{word}' then false" for word in false.split("|")]
    return Spelling("boolean", f"(?i:{true}|{false})", f"case lower($cell) {' '.join(cases)} end")


TRUE_OR_FALSE = _boolean_spelling("true", "false")
# For a column that is known to be boolean. In any other, these may be answers or codes.
ANY_BOOLEAN = _boolean_spelling("true|t|1|yes|y|wahr|vrai", "false|f|0|no|n|falsch|faux")

_SECONDS = "(?::[0-9]{2}(?:[.][0-9]{1,9})?)?"
_CLOCK = f"(?:,? +[0-9]{{1,2}}:[0-9]{{2}}{_SECONDS}(?: ?[AaPp][Mm])?)?"
_CLOCK_FORMATS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")


def _date_spelling(pattern: str, *formats: str) -> Spelling:
    """Formats have a space between the parts of a date, whatever the file has."""
    spaced = r"regexp_replace($cell, '^(\w+)[-/. ]+(\w+)[-/., ]+(\d+),?', '\1 \2 \3')"
    # The short year is tried first, since %Y would take 24 as the year 24.
    all_formats = [
        date.replace("%Y", year) + clock
        for date in formats
        for year in ("%y", "%Y")
        for clock in _CLOCK_FORMATS
    ]
    return Spelling("time", f"(?:{pattern}){_CLOCK}", f"try_strptime({spaced}, {all_formats})")


_N, _YEAR, _MONTH = "[0-9]{1,2}", "[12][0-9]{3}", "[A-Za-z]{3,9}"
_EITHER_ORDER = f"{_N}/{_N}/(?:{_YEAR}|[0-9]{{2}})|{_N}-{_N}-{_YEAR}"
_ISO_CLOCK = f"[T ]{_N}:[0-9]{{2}}{_SECONDS}"

YEAR_FIRST = Spelling(
    "time",
    f"[0-9]{{4}}(?:-[0-9]{{2}}-[0-9]{{2}}|/{_N}/{_N})(?:{_ISO_CLOCK})?",
    "try_cast($cell as timestamp)",
)
WITH_ZONE = Spelling(
    "instant",
    f"{_YEAR}-{_N}-{_N}{_ISO_CLOCK}(?:Z| UTC|[-+][0-9]{{2}}(?::?[0-9]{{2}})?)",
    "try_cast($cell as timestamptz)",
)
DAY_FIRST = _date_spelling(_EITHER_ORDER, "%d %m %Y")
MONTH_FIRST = _date_spelling(_EITHER_ORDER, "%m %d %Y")
# Where dates have dots, the day comes first. A short year would also match versions, as in 1.2.10.
DOTTED = _date_spelling(f"{_N}[.]{_N}[.]{_YEAR}|[0-9]{{2}}[.][0-9]{{2}}[.][0-9]{{2}}", "%d %m %Y")
NAMED_MONTH = _date_spelling(
    f"{_N}[-/ ]{_MONTH}[-/ ](?:{_YEAR}|[0-9]{{2}})|{_MONTH}[.]? {_N},? {_YEAR}",
    *("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"),
)

_ZONE_HOURS = {
    **{"UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3},
    **{"AST": -4, "ADT": -3, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6},
    **{"PST": -8, "PDT": -7},
}


def _twelve_hour_spellings() -> tuple[Spelling, Spelling]:
    """Google Forms writes 2024/03/02 2:15:30 PM, and then GMT+1, GMT+5:30 or EST."""
    pattern = f"{_YEAR}[-/]{_N}[-/]{_N} {_N}:[0-9]{{2}}(?::[0-9]{{2}})?"
    formats = [f"%Y/%m/%d{clock}" for clock in _CLOCK_FORMATS]
    clock = f"regexp_extract($cell, '^{pattern}(?: [AaPp][Mm])?')"
    local = f"try_strptime(replace({clock}, '-', '/'), {formats})"
    named = " ".join(f"when '{zone}' then {hours}" for zone, hours in _ZONE_HOURS.items())

    def part(regex: str) -> str:
        return f"try_cast(regexp_extract($cell, '{regex}', 1) as integer)"

    minutes = (
        f"coalesce(60 * case regexp_extract($cell, '[A-Z]+$') {named} end, "
        f"60 * {part('GMT([-+][0-9]+)')} "
        f"+ if(contains($cell, 'GMT-'), -1, 1) * coalesce({part('GMT.[0-9]+:([0-9]+)')}, 0))"
    )
    zone = f"(?:GMT[-+]{_N}(?::[0-9]{{2}})?|{'|'.join(_ZONE_HOURS)})"
    instant = f"try_cast(cast({local} - to_minutes({minutes}) as varchar) || 'Z' as timestamptz)"
    return (
        Spelling("time", f"{pattern} [AaPp][Mm]", local),
        Spelling("instant", f"{pattern}(?: [AaPp][Mm])? {zone}", instant),
    )


TIMES = (
    *(YEAR_FIRST, WITH_ZONE, DAY_FIRST, MONTH_FIRST, DOTTED, NAMED_MONTH),
    *_twelve_hour_spellings(),
)
_ANY_VALUE = re.compile("|".join(f"(?:{spelling.pattern})" for spelling in (*NUMBERS, *TIMES)))
