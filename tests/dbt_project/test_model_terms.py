"""How a model reads text. Each expected value is worked by hand."""

import html

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

CALLS = {
    "terms": """{{ sortyard.tokens(
        'documents', wording={'clean': true, 'expressions': ['top up']}
    ) }}""",
    "unclean": "{{ sortyard.tokens('documents', wording={'clean': false}) }}",
    "turkish": "{{ sortyard.tokens('documents', wording={'turkish': 'all'}) }}",
    "parts": "{{ sortyard.tokens('documents', wording={'counts_parts': true}) }}",
    "cleaned": "{{ sortyard.clean_texts('documents', {'clean': true}) }}",
}
REPLY = "On Mon, 4 Mar 2024 at 09:12, Help Desk <desk@example.org> wrote:"


def read(call, name, text):
    found = call(name, documents=pd.DataFrame({"document_id": [1], "text": [text]}))
    return found.text[0] if name == "cleaned" else "|".join(found.term)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("E-404 on Wi-Fi: C++, C# and R.", "e-404|on|wi-fi|c++|c#|and|r"),
        ("I can't; it's John\u2019s, we'll see. DON'T", "cant|it|john|we|see|dont"),
        ("yes--no -dash- __init__ AT&T, U.S. O'Brien", "yes|no|dash|init|at&t|brien"),
        ("ok👍🏽❤️", "ok|👍|❤"),
        ("Top-Up or top up top up", "or|top up|top up|top up"),
        ("STRASSE Straße ΟΔΟΣ οδος", "strasse|strasse|οδοσ|οδοσ"),
        ("追跡番号はログインが届かない", "追跡番号|ログイン|届か|ない"),
        ("无法登录app", "无法|法登|登录|app"),
        ("ภาษีคืน", "ภา|ภาษี|ษีคื|คืน"),
        ("हिन्दी भाषा", "हिन्दी|भाषा"),
        ('<div dir="ltr">Gr&uuml;n<style>p {color: red}</style><br>caf&#233;</div>', "grün|café"),
        ("&lt;b&gt;bold&lt;/b&gt; List<String> <!-- note --> <!-- open", "bold|list|string|open"),
        ('<p>new</p><div class="gmail_quote">old</div>', "new"),
        (
            "h1. Title\n{code:java}run{code} [~jdoe] [docs|https://a.org] !a.png|thumbnail!",
            "title|run|docs",
        ),
        (
            "{{cite web|url=x}}<ref>source</ref> [[Page|shown]] me@example.org www.example.org/y",
            "shown",
        ),
        (
            "card broke\r\n\r\nKind regards,\r\nA. Sample\r\nCEO | Example\r\n\r\nPS app too",
            "card|broke|ps|app|too",
        ),
        ("Hi\nThanks!\nBut it still jams.", "hi|thanks|but|it|still|jams"),
        (f"above\n\n{REPLY}\n> old\n> older\nbelow", "above|below"),
        (f"above {REPLY} old", "above"),
        ("new\nFrom: Desk\nSent: Monday\nold", "new"),
        ("jam\n\nThis message is confidential.\nDelete it.\n\nSent from my iPhone", "jam"),
        ("> only a quote", "only|quote"),
    ],
)
def test_terms(call, text, expected):
    assert read(call, "terms", text) == expected


def test_what_a_wording_turns_on_and_off(call):
    assert read(call, "unclean", "<div>jam</div>") == "div|jam|div"
    assert read(call, "turkish", "ARIZA İade") == "ar\u0131za|iade"
    assert read(call, "parts", "an ex-wife") == "an|ex-wife|ex|wife"


@given(st.text("aé ß\"'€😀"))
def test_entities_are_read_as_python_reads_them(call, text):
    escaped = "x" + html.escape(text).encode("ascii", "xmlcharrefreplace").decode() + "&euro;&no;"
    assert read(call, "cleaned", escaped) == html.unescape(escaped)


@pytest.mark.slow
@pytest.mark.parametrize("unit", ["<div ", "<!--", "<style>", '"', "\n>", "{{a|", "On 1 "])
def test_fifteen_megabytes_of_unclosed_markup_come_through(call, unit):
    """A pattern that backtracked would not end."""
    assert read(call, "terms", "start\n" + unit * (15_000_000 // len(unit))).startswith("start")
