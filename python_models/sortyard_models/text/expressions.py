"""Finds the pairs of words that a reader takes for one, such as `top up`."""

import re
from collections import Counter
from itertools import chain, pairwise

from sortyard_models.text.stop_words import function_words

LEAST_COUNT, LEAST_TOKEN_SHARE = 10, 1 / 2000
# Twice the pair's count over the sum of its words' counts (Dice), so that `credit card` stays two
# words where `card` mostly stands alone.
LEAST_BOND = 0.45
MOST_EXPRESSIONS = 100
# These end a phrasal verb. They are everywhere, so only the verb need be bound to the pair.
PARTICLES = frozenset({"up", "down", "out", "off", "in", "back"})
LEAST_BOND_OF_VERB = 0.6
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


def frequent(
    documents: list[list[str]], language: str | list[str] | None, stop_words: list[str]
) -> dict[str, float]:
    """Each expression, with a measure that is 2 or more if it lies well above the thresholds."""
    words = Counter(chain.from_iterable(documents))
    pairs = Counter(chain.from_iterable(set(pairwise(document)) for document in documents))
    unwanted = function_words(language, documents) | {word.casefold() for word in stop_words}
    least, found = max(LEAST_COUNT, LEAST_TOKEN_SHARE * words.total()), {}
    for (first, second), count in pairs.items():
        if count < least or first == second or first in unwanted | PARTICLES:
            continue
        if not all(
            len(word) > 1 and word.isalpha() and not UNSPACED.search(word)
            for word in (first, second)
        ):
            continue
        if second in PARTICLES:
            # `interested in` is no phrasal verb, but one that is also written `log-in` is.
            is_verb = second != "in" or words[f"{first}-in"] + words[f"{first}in"] > 0
            margin = count / words[first] - LEAST_BOND_OF_VERB if is_verb else -1
        else:
            margin = (
                -1
                if second in unwanted
                else 2 * count / (words[first] + words[second]) - LEAST_BOND
            )
        if margin >= 0:
            found[f"{first} {second}"] = min(count / least / 1.5, 1 + margin / 0.2)
    return dict(sorted(found.items(), key=lambda item: (-item[1], item[0]))[:MOST_EXPRESSIONS])


def asked_for(keep_words: list[str], *, is_implied: bool | None) -> list[str]:
    """The `keep_words` that are several words. With `phrases`, every pair is a term already."""
    split = (word.casefold().split() for word in keep_words)
    return [
        " ".join(w) for w in split if len(w) > 1 + bool(is_implied) and all(map(str.isalnum, w))
    ]
