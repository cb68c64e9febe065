"""A name for each topic that a manager can read: a phrase from its documents, or a few words."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np

from sortyard_models.text.expressions import PARTICLES, UNSPACED
from sortyard_models.text.stop_words import languages_of, stop_lists
from sortyard_models.topics.quality import TopicTerms

CANDIDATE_TERMS = 40
# A phrase is made of the topic's leading words, and is in this share of its documents.
PHRASE_TERMS, LEAST_PHRASE_SHARE, LEAST_PHRASE_DOCUMENTS = 8, 0.1, 4
# Its words go together this many times as often as they would by chance.
LEAST_PHRASE_LIFT = 2.5
# One that is in this share says enough alone.
WHOLE_PHRASE_SHARE = 0.4
NEGATIONS = re.compile("not|never|cannot|(?:ca|wo|do|did|does|has|have|is|are|was|were)nt")
# These fit any subject, so a name has them only inside a phrase, as in `card not working`.
_VAGUE = """
    get gets got getting go goes going like make makes made need needs want wants use used using try
    tried trying know think say says said see take takes find finds tell tells two able way thanks
"""
VAGUE = frozenset(_VAGUE.split()) | PARTICLES
LINKS = frozenset({"in", "of", "by", "for", "to", "at", "on", "from", "with"})
# Forms that no stemmer joins.
_IRREGULAR = """
    paid:pay sent:send made:make got:get lost:lose found:find told:tell took:take taken:take
    gave:give given:give bought:buy sold:sell went:go gone:go goes:go came:come said:say saw:see
    seen:see left:leave stole:steal stolen:steal broke:break broken:break shot:shoot met:meet
    withdrew:withdraw withdrawn:withdraw forgot:forget forgotten:forget froze:freeze frozen:freeze
    men:man women:woman children:child wives:wife mice:mouse won:win fell:fall ran:run died:die
"""
IRREGULAR = dict(pair.split(":") for pair in _IRREGULAR.split())

Words = tuple[str, ...]


@dataclass(frozen=True)
class Sample:
    """Some documents, as written words and as cleaned text, with their main topics."""

    words: list[list[str]]
    terms: list[list[str]]  # the same words, as terms spell them
    texts: list[str]
    topics: list[int]


def names(
    topic_terms: TopicTerms,
    terms: list[str],
    sample: Sample,
    language: str | list[str] | None,
    earlier: list[str | None],
) -> list[str]:
    """`earlier` has the name of each topic that is much as it was, which stays while it fits."""
    languages = languages_of(language, sample.terms)
    stop_words = {word.casefold() for words in stop_lists(languages).values() for word in words}
    is_form_of, spell = _form_test(languages), _speller(sample)
    # A term's part in what sets the topic apart from the others (Kullback-Leibler).
    weights = topic_terms * np.log(topic_terms / topic_terms.mean(axis=0))
    leading = []

    def is_piece(word: str) -> bool:
        return len(word) <= 2 and word.isascii() and word.isalpha() and spell(word).islower()

    for topic, row in enumerate(weights):
        own = [
            text for text, main in zip(sample.texts, sample.topics, strict=True) if main == topic
        ]
        top = np.argsort(-row, kind="stable")[:CANDIDATE_TERMS]
        whole = (
            _whole_word(terms[column], own) for column in top if row[column] >= row[top[0]] / 50
        )
        leading.append(
            [
                word
                for word in dict.fromkeys(whole)
                if word and word not in stop_words and not is_piece(word)
            ]
        )

    chosen: dict[int, str] = {}
    for topic, name in enumerate(earlier):
        known = set(" ".join(map(spell, leading[topic][:20])).casefold().split()) | {"not", *LINKS}
        if name and name not in chosen.values() and set(re.split(",? ", name.casefold())) <= known:
            chosen[topic] = name
    # By each of their words, so that a proposal is compared with few of a thousand names.
    taken: dict[str, list[list[str]]] = {}

    def take(name: str) -> None:
        words = name.casefold().replace(",", "").split()
        for word in words:
            taken.setdefault(word, []).append(words)

    for name in chosen.values():
        take(name)
    for topic in sorted(set(range(len(weights))) - set(chosen)):
        own_words = [
            words for words, main in zip(sample.terms, sample.topics, strict=True) if main == topic
        ]
        for parts in _proposals(leading[topic], own_words, stop_words, is_form_of):
            words = " ".join(parts).split()
            chosen[topic] = ", ".join(map(spell, parts))
            alike = (other for word in taken if is_form_of(words[0], word) for other in taken[word])
            if not any(_say_the_same(words, other, is_form_of) for other in alike):
                break
        chosen.setdefault(topic, terms[int(topic_terms[topic].argmax())])
        take(chosen[topic])
    return [chosen[topic] for topic in range(len(weights))]


def _proposals(
    leading: list[str],
    documents: list[list[str]],
    stop_words: set[str],
    is_form_of: Callable[[str, str], bool],
) -> Iterator[list[str]]:
    """The best name first, and then longer ones, for when it is taken."""
    parts, wanted = [], 3
    if found := _phrase(leading, documents, stop_words, is_form_of):
        phrase, share = found
        leader = next((term for term in leading if term not in VAGUE), leading[0])
        has_leader = any(is_form_of(leader.split()[0], word) for word in phrase)
        parts = [" ".join(phrase)]
        wanted = (
            1 if has_leader and (share >= WHOLE_PHRASE_SHARE or len(set(phrase) - LINKS) > 2) else 2
        )
    for term in [*leading, None]:
        words = " ".join(parts).split()
        if parts and (len(parts) >= wanted or len(words) > 3 or term is None):
            yield list(parts)
        if (
            term
            and term not in VAGUE
            and not any(is_form_of(a, b) for a in term.split() for b in words)
        ):
            parts.append(term)


def _phrase(
    leading: list[str],
    documents: list[list[str]],
    stop_words: set[str],
    is_form_of: Callable[[str, str], bool],
) -> tuple[Words, float] | None:
    """The run of leading words that says most about most documents, and its share of them."""
    ranks = {
        word: rank
        for rank, term in reversed(list(enumerate(leading[:PHRASE_TERMS])))
        for word in term.split()
    }
    counts = Counter(
        chain.from_iterable(set(_runs(document, ranks, stop_words)) for document in documents)
    )
    least = max(LEAST_PHRASE_DOCUMENTS, LEAST_PHRASE_SHARE * len(documents))
    expressions = [term.split() for term in leading if " " in term]

    words = Counter(
        word
        for document in documents
        for word in document
        if word not in stop_words and word != "."
    )

    def is_sound(phrase: Words) -> bool:
        is_cut = any(
            (a in phrase) != (b in phrase) for a, b, *_ in expressions if not {a, b} & set(leading)
        )
        repeats = any(is_form_of(a, b) for place, a in enumerate(phrase) for b in phrase[:place])
        is_leading = min(ranks.get(word, PHRASE_TERMS) for word in phrase) < 3
        by_chance = words[phrase[0]] * words[phrase[-1]] / words.total()
        is_bound = counts[phrase] >= LEAST_PHRASE_LIFT * by_chance
        return (
            is_leading
            and is_bound
            and not is_cut
            and not repeats
            and phrase[0] not in PARTICLES
            and not set(phrase) <= VAGUE | {"not"}
        )

    sound = sorted(
        phrase for phrase, count in counts.items() if count >= least and is_sound(phrase)
    )
    if not sound:
        return None
    best = max(
        sound,
        key=lambda p: (
            counts[p]
            * sum(1 / (1 + ranks.get(word, 0) / 4) for word in p if word not in LINKS) ** 2
        ),
    )
    return best, counts[best] / len(documents)


def _runs(document: list[str], ranks: dict[str, int], stop_words: set[str]) -> Iterator[Words]:
    """Of two to four words. Of the function words, prepositions stay, and a negation as `not`."""
    run: list[str] = []
    skipped = 0
    for word in chain.from_iterable(w.split("-") if w not in ranks else [w] for w in document):
        if word in ranks and not UNSPACED.search(word):
            run, skipped = [*run[-3:], word], 0
            yield from (tuple(run[-n:]) for n in range(2, len(run) + 1) if run[-n] not in LINKS)
        elif NEGATIONS.fullmatch(word):
            run, skipped = [*run, "not"], 0
        elif word in LINKS and run and run[-1] in ranks:
            run = [*run, word]
        elif word in stop_words and word not in ("and", "or", "but") and skipped < 2:
            skipped += 1
        else:
            run = []


def _whole_word(term: str, texts: list[str]) -> str | None:
    """In a script without spaces a term may be a piece. It grows while its neighbour is certain."""
    if not UNSPACED.search(term):
        return term
    if re.search("[\u3040-\u309f]", term):
        return None  # A Japanese stem with a piece of its ending.
    joined = "\n".join(sorted(set(texts))[:300])
    if re.search("[\u3040-\u30ff]", joined):
        return term
    for side in "(.){}", "{}(.)":
        while found := re.findall(side.format(re.escape(term)), joined):
            neighbour, count = Counter(found).most_common(1)[0]
            if (
                count < max(0.75 * joined.count(term), 2)
                or not UNSPACED.match(neighbour)
                or len(term) > 15
            ):
                break
            term = neighbour + term if side[0] == "(" else term + neighbour
    # What has not grown, or runs into a function word, straddles two words.
    ends = tuple(word for words in stop_lists(["th", "zh"]).values() for word in words)
    is_han = "\u3400" <= term[0] <= "\u9fff"
    return None if len(term) < 3 - is_han or term.startswith(ends) or term.endswith(ends) else term


def _form_test(languages: list[str]) -> Callable[[str, str], bool]:
    import snowballstemmer
    from babel import Locale

    wanted = {Locale("en").languages.get(code, "").lower() for code in ["en", *languages]}
    stemmers = [
        snowballstemmer.stemmer(name) for name in sorted(wanted & set(snowballstemmer.algorithms()))
    ]

    @cache
    def stems(word: str) -> list[str]:
        plain = IRREGULAR.get(word, word.replace("-", ""))
        return [stemmer.stemWord(plain) for stemmer in stemmers]

    @cache
    def is_form_of(first: str, second: str) -> bool:
        if UNSPACED.search(first):
            return first in second or second in first
        if any(map(str.isdigit, first + second)):
            return first == second
        for a, b in zip(stems(first), stems(second), strict=True):
            if a == b or (
                min(len(a), len(b)) >= 3 and (a.startswith(b) or b.startswith(a)) and len(a + b) > 7
            ):
                return True
        return False

    return is_form_of


def _speller(sample: Sample) -> Callable[[str], str]:
    """A word keeps its capitals only if it nearly always has them, as ATM and LINQ do."""
    spellings: dict[str, Counter[str]] = {}
    for words, terms in zip(sample.words, sample.terms, strict=True):
        for place, (word, term) in enumerate(zip(words, terms, strict=False)):
            starts_clause = place == 0 or words[place - 1] == "."
            if not (starts_clause and word.istitle()):
                spellings.setdefault(term, Counter())[word] += 1
    everything = " ".join(sample.texts)
    written = {word for word in re.findall(r"\w+", everything) if "ß" in word or "ς" in word}
    unfolded = {word.casefold(): word for word in sorted(written)}

    def spell(word: str) -> str:
        found = spellings.get(word) or Counter([word])
        usual = max(sorted(found), key=found.__getitem__)
        return unfolded.get(word) or (usual if found[word] < 0.25 * found.total() else word)

    def spell_all(term: str) -> str:
        words = " ".join(map(spell, term.split()))
        is_proper = (
            " " in term
            and not words.islower()
            and everything.count(term.title()) > everything.count(words)
        )
        return term.title() if is_proper else words

    return spell_all


def _say_the_same(
    first: list[str], second: list[str], is_form_of: Callable[[str, str], bool]
) -> bool:
    return all(
        any(is_form_of(a, b) for b in two)
        for one, two in ((first, second), (second, first))
        for a in one
    )
