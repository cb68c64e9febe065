import unicodedata

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from sortyard_models.text.stop_words import stop_lists

CALLS = {
    "terms": "{{ sortyard.document_terms('documents', slices=3) }}",
    "phrases": "{{ sortyard.document_terms('documents', phrases=true) }}",
    "ready_made": "{{ sortyard.document_terms('documents', input='tokens') }}",
    "baskets": "{{ sortyard.document_terms('documents', input='baskets') }}",
    "pruned": "{{ sortyard.vocabulary('counts', min_df=2, max_df=0.8, stop_words=['AA', \"'\"]) }}",
    "commonest": "{{ sortyard.vocabulary('counts', max_features=2, keep_numbers=false) }}",
    "trained": "{{ sortyard.vocabulary('counts', documents='documents', split='train') }}",
    "detected": """{{ sortyard.vocabulary(
        'counts', stop_lists='lists', detect_languages=true, phrases=true
    ) }}""",
    "kept": """{{ sortyard.vocabulary(
        'counts', min_df=2, max_features=2, stop_words=['aa'], keep_words=['AA', '7']
    ) }}""",
    "tidytext": "{{ sortyard.tf_idf('counts') }}",
    "sklearn": "{{ sortyard.tf_idf('counts', 'sklearn') }}",
    "sublinear": "{{ sortyard.tf_idf('counts', 'sklearn', log_counts=true) }}",
}

WORDS = ["aa", "Bb", "café", "x", "dd_d", "42", "ÉÉ", "straße"]
TEXTS = st.lists(
    st.lists(st.sampled_from([*WORDS, ",", "-", "\n", "\u2019"]), max_size=12)
    .map(" ".join)
    .map("zz {}".format),
    min_size=1,
    max_size=8,
)


def documents(texts):
    return pd.DataFrame({"document_id": range(len(texts)), "text": texts})


def cells(table, column):
    return dict(zip(zip(table.document_id, table.term, strict=True), table[column], strict=True))


def oracle(vectorizer, texts):
    matrix = vectorizer.fit_transform(texts).tocoo()
    terms = vectorizer.get_feature_names_out()[matrix.col]
    return dict(zip(zip(matrix.row, terms, strict=True), matrix.data, strict=True))


def terms_of(call, text):
    return set(call("terms", documents=documents([text])).term)


@given(TEXTS)
def test_counts_and_phrases_equal_scikit_learns(call, texts):
    for name, longest in ("terms", 1), ("phrases", 2):
        found = cells(call(name, documents=documents(texts)), "term_count")
        assert found == oracle(CountVectorizer(ngram_range=(1, longest)), texts)


@given(TEXTS)
def test_tf_idf_equals_scikit_learns(call, texts):
    counts = call("terms", documents=documents(texts))
    for name in "sklearn", "sublinear":
        expected = oracle(TfidfVectorizer(sublinear_tf=name == "sublinear"), texts)
        assert cells(call(name, counts=counts), "tf_idf") == pytest.approx(expected, abs=1e-12)


def test_tidytext_tf_idf_by_hand(call):
    counts = call("terms", documents=documents(["aa aa aa bb", "aa", ""]))
    assert cells(call("tidytext", counts=counts), "tf_idf") == pytest.approx(
        {(0, "aa"): 0, (0, "bb"): np.log(2) / 4, (1, "aa"): 0}
    )


def test_vocabulary_is_pruned_as_scikit_learn_prunes_it(call):
    texts = ["aa bb cc dd", "aa bb cc ee", "bb cc ff", "bb ee", "bb"]
    expected = CountVectorizer(min_df=2, max_df=0.8, stop_words=["aa"]).fit(texts).vocabulary_
    found = call("pruned", counts=call("terms", documents=documents(texts)))
    assert set(found.term) == set(expected) == {"cc", "ee"}


def test_max_features_keeps_the_most_frequent_and_breaks_ties_by_spelling(call):
    counts = call("terms", documents=documents(["zz zz zz 11 11 11 11", "cc bb"]))
    assert set(call("commonest", counts=counts).term) == {"zz", "bb"}


def test_keep_words_overrule_every_list_and_limit(call):
    counts = pd.DataFrame(
        {"document_id": [1, 1, 1, 2], "term": ["aa", "7", "bb", "bb"], "term_count": [1, 1, 9, 9]}
    )
    assert set(call("kept", counts=counts).term) == {"aa", "7"}


def test_only_the_training_split_makes_the_vocabulary_and_idf(call):
    table = documents(["aa bb", "aa", "", "bb cc"]).assign(split=["train"] * 3 + ["test"])
    found = call("trained", counts=call("terms", documents=table), documents=table)
    expected = TfidfVectorizer().fit(table.text[:3])
    assert found.sort_values("term").term.tolist() == ["aa", "bb"]
    assert found.sort_values("term").idf.tolist() == pytest.approx(expected.idf_)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (unicodedata.normalize("NFD", "Café CAFÉ"), {"café"}),
        ("हिन्दी भाषा", {"हिन्दी", "भाषा"}),
        ("无法登录app了", {"无法", "法登", "登录", "app"}),
        ("サーバー障害", {"サー", "ーバ", "バー", "ー障", "障害"}),
        ("love❤️you", {"love", "you"}),
        ("nul\x00byte é\x00after", {"nul", "byte", "after"}),
    ],
)
def test_tokens_in_other_scripts(call, text, expected):
    assert terms_of(call, text) == expected


def test_a_document_past_the_limit_is_refused_by_its_key(call):
    with pytest.raises(duckdb.Error, match="document 1 is longer than the limit of 20 MB"):
        call("terms", documents=documents(["short", "word " * 4_000_001]))


def test_ready_made_tokens_are_taken_as_they_are(call):
    found = call("ready_made", documents=documents([["New York", "C", "C", None, ""]]))
    assert cells(found, "term_count") == {(0, "New York"): 1, (0, "C"): 2}


def test_repeated_basket_rows_are_summed(call):
    table = pd.DataFrame(
        {"document_id": 1, "term": ["a", "a", "b", None], "term_count": [1, 2, 0, 1]}
    )
    assert cells(call("baskets", documents=table), "term_count") == {(1, "a"): 3}


@pytest.mark.parametrize("count", [0.5, None, float("inf")])
def test_a_bad_count_names_its_document_and_term(call, count):
    table = pd.DataFrame(
        {"document_id": [7, 7], "term": ["milk", "milk"], "term_count": [count, 5]}
    )
    with pytest.raises(duckdb.Error, match="The count of milk in document 7"):
        call("baskets", documents=table)


ENGLISH = "The order was late and they did not answer my die cast question"
GERMAN = "Die Lieferung war zu spät und der Kunde hat nicht bezahlt"


@pytest.mark.parametrize(
    ("texts", "kept", "dropped"),
    [
        ([ENGLISH] * 5, {"order", "die", "question"}, {"the", "and", "did"}),
        ([GERMAN] * 5, {"lieferung", "kunde"}, {"der", "die", "und"}),
        ([GERMAN] + [ENGLISH] * 4, {"order", "kunde"}, {"der", "und", "the"}),
        (
            ["パスワードを忘れました。これは再設定することができますか"] * 3,
            {"設定"},
            {"まし", "ドを"},
        ),
    ],
)
def test_stop_words_follow_the_languages_of_the_documents(call, texts, kept, dropped):
    counts = call("phrases", documents=documents(texts))
    lists = pd.DataFrame(stop_lists("auto").items(), columns=["language", "term"]).explode("term")
    found = set(call("detected", counts=counts, lists=lists).term)
    assert kept <= found
    assert dropped <= set(counts.term)
    assert not dropped & {word for term in found for word in term.split()}
