"""Whatever a user wrote reaches SQL as a name or as text, and finds the name that they meant."""

import difflib
import unicodedata
from collections.abc import Iterable


def quote_name(*parts: str) -> str:
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts)


def quote_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def match_name(name: str, known: Iterable[str]) -> str | None:
    """The known spelling of a name, whatever its case and outer spaces."""
    alike = [spelling for spelling in known if _plain(spelling) == _plain(name)]
    return name if name in alike else next(iter(alike), None)


def suggest_name(name: str, known: Iterable[str]) -> str:
    spellings = {_plain(spelling): spelling for spelling in known}
    if nearest := difflib.get_close_matches(_plain(name), list(spellings), n=1):
        return f"Did you mean `{spellings[nearest[0]]}`?"
    return f"There are: {', '.join(list(spellings.values())[:30])}." if spellings else ""


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip()).lower()
