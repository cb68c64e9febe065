"""Each language's function words."""

from collections import Counter
from functools import cache
from pathlib import Path

from sortyard_models.errors import SettingError


def stop_lists(language: str | list[str] | None) -> dict[str, list[str]]:
    """The lists of the named languages, or of all of them for `auto`."""
    if language == "auto":
        codes = sorted(_lists())
    else:
        names = [language] if isinstance(language, str) else language or []
        codes = [language_code(name) for name in names if name != "none"]
    return {code: _lists()[code] for code in codes}


def language_code(name: str) -> str:
    """The ISO 639-1 code for a code or an English name, such as `de` or `German`."""
    if name in _lists():
        return name
    from babel import Locale

    english_names = Locale("en").languages
    for code in _lists():
        if name.strip().lower() in (code, english_names.get(code, code).lower()):
            return str(code)
    codes = ", ".join(sorted(_lists()))
    raise SettingError(
        f"Bad value {name!r} for the setting `language`: use auto, none, or one of {codes}.",
        "language",
    )


def languages_of(
    language: str | list[str] | None, documents: list[list[str]], least_share: float = 0.05
) -> list[str]:
    """For `auto`, those whose function words lead in `least_share` of the documents."""
    lists = stop_lists(language)
    if language != "auto":
        return list(lists)
    speakers: dict[str, list[str]] = {}
    for code, words in lists.items():
        for word in words:
            speakers.setdefault(word, []).append(code)
    voters = documents[:: len(documents) // 500 + 1]
    found = [Counter(code for word in set(d) for code in speakers.get(word, ())) for d in voters]
    overall = sum(found, Counter[str]())
    votes = Counter(max(f, key=lambda code: (f[code], overall[code], code)) for f in found if f)
    return [code for code, count in votes.most_common() if count >= least_share * len(voters)]


def function_words(language: str | list[str] | None, documents: list[list[str]]) -> set[str]:
    return {
        word.casefold() for code in languages_of(language, documents) for word in _lists()[code]
    }


def data_lines(name: str) -> list[list[str]]:
    """The words of each line of a list that ships with the library."""
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    return [line.split() for line in lines if not line.startswith("#")]


@cache
def _lists() -> dict[str, list[str]]:
    return {code: words for code, *words in data_lines("stop_words.txt")}
