"""Finds the names of people, so that stories are grouped by what happens in them.

Products are written with a capital too, so it takes evidence that the corpus is about people.
"""

from collections.abc import Iterable, Mapping
from functools import cache

from sortyard_models.text.stop_words import data_lines

PRONOUNS = ("he", "she", "him", "her", "his")
# Film plots have 5% of these pronouns, and news and forum posts under 1%.
STORY_SHARE = 0.02
# Elsewhere only well-known first names go, and only if there are many: one or two are products.
LEAST_NAMES, LEAST_NAME_SHARE = 8, 0.01
LEAST_CAPITAL_SHARE = 0.7
MOST_ARTICLE_SHARE = 0.2


def may_have_people(totals: Mapping[str, int]) -> bool:
    return _are_stories(totals) or _are_many(_first_names(), totals)


def people(totals: Mapping[str, int], capitals: Iterable[tuple[str, int, int]]) -> set[str]:
    """`capitals` has each term's count with a capital, and of those after an article or `in`."""
    proper = {
        term
        for term, count, after_article in capitals
        if count >= LEAST_CAPITAL_SHARE * totals.get(term, count + 1)
        and after_article < MOST_ARTICLE_SHARE * count
    }
    if _are_stories(totals):
        return proper
    return proper & _first_names() if _are_many(proper & _first_names(), totals) else set()


def _are_stories(totals: Mapping[str, int]) -> bool:
    return sum(totals.get(word, 0) for word in PRONOUNS) >= STORY_SHARE * sum(totals.values())


def _are_many(names: set[str], totals: Mapping[str, int]) -> bool:
    counts = [totals[name] for name in names if totals.get(name, 0) >= 3]
    return len(counts) >= LEAST_NAMES and sum(counts) >= LEAST_NAME_SHARE * sum(totals.values())


@cache
def _first_names() -> set[str]:
    return {name for line in data_lines("first_names.txt") for name in line}
