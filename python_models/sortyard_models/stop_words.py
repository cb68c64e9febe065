"""Stop-word lists: scikit-learn's for English, and the Stopwords ISO collection for the rest."""

from functools import cache
from importlib.metadata import distribution
from runpy import run_path

import stopwordsiso
from babel import Locale

from sortyard_models.errors import SettingError

# scikit-learn's list lacks the forms of "do" and the pieces into which contractions are split.
_ENGLISH_AUXILIARIES = (
    "aren couldn did didn does doesn doing don hadn hasn haven having isn just ll shouldn ve "
    "wasn weren wouldn"
)


def stop_lists(language: str | list[str] | None) -> dict[str, list[str]]:
    """The lists of the named languages, or of all of them for `auto`."""
    if language == "auto":
        codes = sorted(stopwordsiso.langs())
    else:
        names = [language] if isinstance(language, str) else language or []
        codes = [language_code(name) for name in names if name != "none"]
    return {code: sorted(_words(code)) for code in codes}


def language_code(name: str) -> str:
    """The ISO 639-1 code for a code or an English name, such as `de` or `German`."""
    english_names = Locale("en").languages
    for code in stopwordsiso.langs():
        if name.strip().lower() in (code, english_names.get(code, code).lower()):
            return str(code)
    codes = ", ".join(sorted(stopwordsiso.langs()))
    raise SettingError(
        f"Bad value {name!r} for the setting `language`: use auto, none, or one of {codes}.",
        "language",
    )


@cache
def _words(code: str) -> set[str]:
    if code == "en":
        # The ISO list for English holds words that users look for, such as "order" and "problem".
        # Read as a file, since importing scikit-learn would add a second to every dbt command.
        file = distribution("scikit-learn").locate_file("sklearn/feature_extraction/_stop_words.py")
        return {*run_path(str(file))["ENGLISH_STOP_WORDS"], *_ENGLISH_AUXILIARIES.split()}
    return {word for word in stopwordsiso.stopwords(code) if " " not in word}
