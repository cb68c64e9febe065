"""Grow a real corpus to any size, with no repeated rows and a vocabulary that keeps growing.

A made-up text follows a real one word by word and takes its labels, but draws a share of its words
from a second text that has a label in common. On each pass over the corpus some of the rarest words
get new spellings, as many as Heaps' law predicts. The result is for timing: its texts are relatives
of each other, so a model's scores on it mean nothing.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

BORROWED_SHARE = 0.35
# The chance that a word which occurs once comes through a pass, in its own text or as a loan.
_SURVIVAL = 1 - BORROWED_SHARE * np.exp(-BORROWED_SHARE)


def resample(
    texts: Sequence[str],
    count: int,
    *,
    labels: Sequence[Sequence[str]] | None = None,
    seed: int = 0,
) -> tuple[list[str], list[Sequence[str]]]:
    """`count` made-up texts in lower case, and their labels (empty where none are given)."""
    random = np.random.default_rng(seed)
    labels = labels or [()] * len(texts)
    words, documents = _encode(texts)
    growth = _heaps_exponent(documents, random)
    frequencies = np.bincount(np.concatenate(documents))
    holders = defaultdict(list)
    for row, names in enumerate(labels):
        for name in names:
            holders[name].append(row)

    def blend(row: int) -> NDArray[np.int32]:
        names = labels[row]
        peers = holders[names[int(random.integers(len(names)))]] if names else range(len(texts))
        own, lender = documents[row], documents[peers[random.integers(len(peers))]]
        if len(lender) == 0:
            return own
        loans = lender[random.integers(len(lender), size=len(own))]
        return np.where(random.random(len(own)) < BORROWED_SHARE, loans, own)

    made_texts: list[str] = []
    made_labels: list[Sequence[str]] = []
    for passes, start in enumerate(range(0, count, len(texts))):
        spellings = words.copy()
        if passes:
            new_words = len(words) * ((passes + 1) ** growth - passes**growth) / _SURVIVAL
            rarest = np.argsort(frequencies * random.random(len(words)))[: int(new_words)]
            spellings[rarest] += f"x{passes}"
        for row in random.permutation(len(texts))[: count - start].tolist():
            made_texts.append(" ".join(spellings[blend(row)].tolist()))
            made_labels.append(labels[row])
    return made_texts, made_labels


def _encode(texts: Sequence[str]) -> tuple[NDArray[np.object_], list[NDArray[np.int32]]]:
    """The distinct words, and each text as positions among them."""
    positions: dict[str, int] = {}
    documents = [
        np.array([positions.setdefault(word, len(positions)) for word in words], np.int32)
        for words in (re.findall(r"\w+", text.lower()) for text in texts)
    ]
    return np.array(list(positions), object), documents


def _heaps_exponent(documents: list[NDArray[np.int32]], random: np.random.Generator) -> float:
    """b in `distinct words = a * documents ** b`, from the whole corpus and a random half of it."""
    half = [documents[row] for row in random.permutation(len(documents))[::2]]
    whole_size, half_size = (len(np.unique(np.concatenate(part))) for part in (documents, half))
    return float(np.log2(whole_size / half_size))
