"""What is learned from a corpus' text, and what its topics are called."""

import re

import duckdb
import numpy as np
import pytest

from made_up import messages
from sortyard_models.text import expressions, first_names, passages
from sortyard_models.text.stop_words import stop_lists
from sortyard_models.topics import naming

OWN = messages({"billing": 40, "login": 40}).text.tolist()
FOOTER = "Example Ltd (no. {}) is a firm registered in Utopia, and this mail binds nobody."


def without_repeats(texts, text):
    pattern = "|".join(passages.repeated(sorted(set(texts)))) or "$^"
    [(left,)] = duckdb.execute("select regexp_replace(?, ?, '', 'g')", [text, pattern]).fetchall()
    return " ".join(left.split())


def test_a_footer_and_a_signature_go_and_a_common_message_stays():
    texts = [f"{own}. {FOOTER.format(n)}\nThe Desk Team" for n, own in enumerate(OWN)]
    message = "My card has still not arrived after two whole weeks."
    texts += [f"Hi {name}. {message}" for name in "abcdefghij"] + [message] * 50
    assert without_repeats(texts, f"{message} {FOOTER.format(999)}\nThe Desk Team") == message


def test_a_short_opening_that_many_share_is_their_subject():
    texts = [f"Password reset\n{own}" for own in OWN]
    assert without_repeats(texts, texts[0]).startswith("Password reset")


def test_an_expression_is_a_pair_whose_words_keep_to_each_other():
    texts = [
        "my top up failed",
        "the exchange rate",
        "credit card",
        "card lost",
        "new card",
        "a card",
        "of the",
    ]
    found = expressions.frequent([text.split() for text in texts] * 20, "en", ["failed"])
    assert set(found) == {"top up", "exchange rate"}


def test_people_are_dropped_from_stories_and_products_kept_in_tickets():
    capitals = [("raja", 50, 0), ("paris", 50, 30), ("ruby", 50, 0), ("will", 5, 0)]
    totals = {"raja": 50, "paris": 50, "ruby": 50, "will": 90, "the": 900}
    assert first_names.people(totals | {"she": 60}, capitals) == {"raja", "ruby"}
    assert first_names.people(totals, capitals) == set()
    many = ["anna", "john", "maria", "peter", "susan", "david", "laura", "james"]
    capitals += [(name, 20, 0) for name in many]
    assert first_names.people(totals | dict.fromkeys(many, 20), capitals) == {*many, "ruby"}


def test_stop_lists_hold_no_content_words():
    listed = {word for words in stop_lists(["en", "es", "de"]).values() for word in words}
    assert not listed & {
        "top",
        "up",
        "bill",
        "amount",
        "interest",
        "fire",
        "system",
        "cuenta",
        "trabajo",
        "estado",
    }
    assert len(stop_lists("auto")) == 58


def names_of(*topics, earlier=None):
    """Each topic is a list of texts. Its terms are counted from them."""
    texts = [text for topic in topics for text in topic]
    words = [text.split() for text in texts]
    terms = sorted({word.lower() for text in words for word in text} - set(stop_lists("en")["en"]))
    counts = (
        np.array([[" ".join(t).lower().split().count(term) for term in terms] for t in topics])
        + 0.01
    )
    mains = [number for number, topic in enumerate(topics) for _ in topic]
    sample = naming.Sample(words, [text.lower().split() for text in texts], texts, mains)
    shares = counts / counts.sum(axis=1, keepdims=True)
    return naming.names(shares, terms, sample, "en", earlier or [None] * len(topics))


ARRIVAL = [f"my card {verb} arrived {own}" for verb in ("has not", "hasnt") for own in OWN[:20]]
FORMS = ["invoices and invoiced and invoice and the ATM", "invoice or invoices or paid or pay"] * 5


def test_a_name_is_a_phrase_or_different_words():
    phrase, words = names_of(ARRIVAL, FORMS)
    assert phrase == "card not arrived"
    assert re.fullmatch("invoices?, ATM, (paid|pay)", words)


def test_like_topics_get_different_names():
    assert len(set(names_of(ARRIVAL, ARRIVAL, FORMS))) == 3


@pytest.mark.parametrize(("earlier", "is_kept"), [("arrived, card", True), ("guitar, card", False)])
def test_a_name_stays_while_it_fits(earlier, is_kept):
    assert (names_of(ARRIVAL, FORMS, earlier=[earlier, None])[0] == earlier) == is_kept
