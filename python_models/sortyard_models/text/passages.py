"""Finds what many documents repeat word for word around their own text, such as a footer."""

import re
from collections import Counter

LEAST_DOCUMENTS, LEAST_SHARE = 5, 0.005
MOST_PASSAGES, LONGEST_PASSAGE = 200, 1000
# Below this, a sentence that many people write is more likely a message. It counts only as a line
# below their own text, where signatures stand.
LONG_WORDS = 8
OWN_WORDS = 4

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?![0-9\s])|(?<=[。！？])")  # noqa: RUF001


def repeated(texts: list[str]) -> dict[str, float]:
    """A pattern for each passage, longest first, with its count as a multiple of the threshold.

    `texts` are distinct, so a message that many send alike is one text and no repetition.
    """
    least = max(LEAST_DOCUMENTS, LEAST_SHARE * len(texts))
    documents = [_passages(text) for text in texts]
    counts = Counter(passage for document in documents for passage in {p for p, _ in document})
    around: Counter[str] = Counter()
    for document in documents:
        own = [place for place, (passage, _) in enumerate(document) if counts[passage] < least]
        if len(own) == len(document) or sum(_size(document[place][0]) for place in own) < OWN_WORDS:
            continue
        # A greeting with a name in it is of its own, but the message starts after it.
        first = next((place for place in own if _size(document[place][0]) >= OWN_WORDS), own[0])
        around.update(
            {
                passage
                for place, (passage, is_line) in enumerate(document)
                if counts[passage] >= least
                and (_size(passage) >= LONG_WORDS or (is_line and place > first))
            }
        )
    found = [p for p, count in around.items() if count >= least and 3 * count >= 2 * counts[p]]
    commonest = sorted(found, key=lambda passage: (-around[passage], passage))[:MOST_PASSAGES]
    return {
        _pattern(p): around[p] / least
        for p in sorted(commonest, key=len, reverse=True)
        if len(p) <= LONGEST_PASSAGE
    }


def _passages(text: str) -> list[tuple[str, bool]]:
    """Each sentence with its numbers made alike, and whether it has a line to itself."""
    lines = (_SENTENCE_END.split(line.strip()) for line in re.sub("[0-9]+", "0", text).splitlines())
    return [
        (" ".join(s.split()), len(line) == 1)
        for line in lines
        for s in line
        if any(map(str.isalpha, s))
    ]


def _size(passage: str) -> int:
    """In words, or their worth in a script without spaces."""
    return passage.count(" ") + 1 if passage.isascii() or " " in passage else len(passage) // 3


def _pattern(passage: str) -> str:
    """For DuckDB, whose patterns know no escaped space."""
    words = (
        re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", word).replace("0", r"\d+")
        for word in passage.split()
    )
    pattern = r"[\s\pZ]+".join(words)
    return pattern if _size(passage) >= LONG_WORDS else rf"(?m:^[\t\pZ]*{pattern}[\t\pZ]*$)"
