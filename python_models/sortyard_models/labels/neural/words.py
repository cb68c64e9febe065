"""Texts as sequences of word numbers, by the rules of Keras' legacy `Tokenizer`.

Keras 3 has that class only in a private module, and its successor needs TensorFlow.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from sortyard_models.labels.engine import Encoded

_PUNCTUATION_TO_SPACES = str.maketrans(dict.fromkeys('!"#$%&()*+,-./:;<=>?@[\\]^_`{|}~\t\n', " "))


def split_words(text: str) -> list[str]:
    return [word for word in text.lower().translate(_PUNCTUATION_TO_SPACES).split(" ") if word]


def commonest_words(texts: Iterable[str], size: int | None) -> list[str]:
    """Of equals, the one seen first leads. Padding takes one place of the `size`."""
    counts = Counter(word for text in texts for word in split_words(text))
    return [word for word, _ in counts.most_common(size and size - 1)]


def encode_words(texts: Sequence[str], words: Sequence[str], length: int) -> Encoded:
    """Each text's first known words, numbered from 1, after as many zeros as fill the row."""
    numbers = {word: number for number, word in enumerate(words, 1)}
    sequences = np.zeros((len(texts), length), np.int32)
    word_counts, known_counts = np.zeros((2, len(texts)), np.int64)
    for row, text in enumerate(texts):
        found = split_words(text)
        known = [numbers[word] for word in found if word in numbers]
        word_counts[row], known_counts[row] = len(found), len(known)
        sequences[row, max(length - len(known), 0) :] = known[:length]
    statuses = np.where(known_counts, "ok", np.where(word_counts, "no_known_terms", "empty"))
    total = word_counts.sum()
    return Encoded(sequences, statuses, float(1 - known_counts.sum() / total) if total else None)
