import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

CALLS = {
    "agreement": "{{ sortyard.agreement('pairs', 'a', 'b') }}",
    "examples": "{{ sortyard.label_examples('documents') }}",
    "from_json": "select {{ sortyard.parse_labels('given', 'json') }} as labels from source",
    "from_text": "select {{ sortyard.parse_labels('given', 'text', \"'\") }} as labels from source",
    "composite": "select {{ sortyard.composite_key(['a', 'b']) }} as key from source",
    "to_centroids": """{{ sortyard.assign_to_centroids(
        'source', '(values (7, 0, 0), (9, 10, 0)) as given (cluster_id, x, y)', ['x', 'y']
    ) }}""",
    "unique_key": "{{ sortyard.test_unique_key('source', ['a']) }}",
    "sums": "{{ sortyard.test_shares_sum_to_one('source', 'a', 'share') }}",
    "accounted": "{{ sortyard.test_every_key_accounted_for('source', 'a', 'given', 'b') }}",
    "minimum": "{{ sortyard.test_score_at_least('fits', 'f1', 0.5) }}",
    "regression": "{{ sortyard.test_no_regression('fits', 'f1', tolerance=0.1) }}",
}


def agreement(call, first, second):
    found = call("agreement", pairs=pd.DataFrame({"a": first, "b": second}))
    return dict(zip(found.metric, found.value, strict=True))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), max_size=30))
def test_agreement_equals_scikit_learns(call, pairs):
    first, second = zip(*[*pairs, (0, 0), (0, 0), (1, 0), (1, 1)], strict=True)
    found = agreement(call, first, second)
    (_, only_second), (only_first, both) = metrics.pair_confusion_matrix(first, second)
    assert found["rand"] == pytest.approx(metrics.rand_score(first, second))
    assert found["adjusted_rand"] == pytest.approx(metrics.adjusted_rand_score(first, second))
    assert found["fowlkes_mallows"] == pytest.approx(metrics.fowlkes_mallows_score(first, second))
    assert found["jaccard"] == pytest.approx(both / (both + only_first + only_second))


def test_morey_and_agrestis_rand_by_hand(call):
    # T = 6 pairs, of which 3 agree. R = 8 and C = 10, so E = 6 - 9 + 80 / 16 = 2.
    found = agreement(call, [0, 0, 1, 1], [0, 0, 0, 1])
    assert found["adjusted_rand_morey_agresti"] == pytest.approx((3 - 2) / (6 - 2))


def examples(call, keys, split=None, labels=("a",)):
    table = pd.DataFrame({"document_id": keys, "text": "", "split": split})
    return call("examples", documents=table.assign(labels=[list(labels)] * len(table)))


def test_a_hashed_split_has_its_shares_and_never_moves_a_row(call):
    few, many = examples(call, range(2000)), examples(call, range(3999, -1, -1))
    shares = many.split.value_counts(normalize=True)
    assert dict(shares) == pytest.approx({"train": 0.7, "devtest": 0.15, "test": 0.15}, abs=0.02)
    assert set(zip(few.document_id, few.split, strict=True)) < set(
        zip(many.document_id, many.split, strict=True)
    )


def test_a_given_split_is_kept_and_devtest_comes_from_its_training_rows(call):
    found = examples(call, range(300), ["TRAIN", " Test", "NOT-USED"] * 100)
    splits = found.groupby(found.document_id % 3).split.agg(set).tolist()
    assert splits == [{"train", "devtest"}, {"test"}, {"unused"}]


def test_labels_are_trimmed_and_not_repeated(call):
    assert list(examples(call, [1], labels=["b ", "a", " b", ""]).labels[0]) == ["a", "b"]


def test_labels_take_their_commonest_spelling_and_n_a_is_none(call):
    given = [["Billing"], ["billing ", "BILLING"], ["billing", "N/A"], ["n/a"], []]
    table = pd.DataFrame({"document_id": range(5), "text": "", "split": None, "labels": given})
    found = call("examples", documents=table).sort_values("document_id")
    assert list(map(list, found.labels[:3])) == [["billing"]] * 3
    assert list(found.split == "unlabelled") == [False, False, False, True, False]


@given(st.lists(st.text("a, '\"\\[]é", min_size=1, max_size=4), max_size=3))
def test_labels_come_as_python_and_numpy_print_them(call, given):
    assert labels(call, "from_json", [str(given), str(np.array(given))]) == [given, given]


def labels(call, name, values):
    found = call(name, source=pd.DataFrame({"given": values})).labels
    return [list(cell) if isinstance(cell, np.ndarray) else None for cell in found]


def test_labels_come_as_json_or_separated_text(call):
    given = ['["a", "b"]', '{"/m/1": "c"}', "[]", None, " "]
    assert labels(call, "from_json", given) == [["a", "b"], ["c"], [], None, None]
    assert labels(call, "from_text", ["a'b", ""]) == [["a", "b"], None]
    with pytest.raises(duckdb.Error, match="not a JSON array or object: a, b"):
        labels(call, "from_json", ["a, b"])


@given(st.sets(st.tuples(*[st.text("a|\\", max_size=3)] * 2), min_size=1))
def test_composite_keys_never_collide(call, pairs):
    keys = call("composite", source=pd.DataFrame(list(pairs), columns=["a", "b"])).key
    assert keys.nunique() == len(pairs)


def test_rows_are_assigned_to_supplied_centroids(call):
    source = pd.DataFrame({"x": [3, 10, None], "y": [4, 1, 0], "status": "mine"})
    found = call("to_centroids", source=source)
    assert found.cluster_id.tolist()[:2] == [7, 9]
    assert found.cluster_distance.tolist()[:2] == [5, 1]
    assert found.cluster_status.tolist() == ["ok", "ok", "missing_values"]
    assert set(found.status) == {"mine"}


def problems(call, name, **tables):
    frames = {table: pd.DataFrame(columns) for table, columns in tables.items()}
    return " ".join(sorted(call(name, **frames).problem))


def test_gates_on_keys_and_shares(call):
    assert problems(call, "unique_key", source={"a": ["x", "y"]}) == ""
    assert "is x in 2 rows" in problems(call, "unique_key", source={"a": ["x", "x"]})
    assert "is null in 1 row" in problems(call, "unique_key", source={"a": ["x", None]})
    shares = {"a": [1, 1, 2], "share": [0.5, 0.5, 0.9]}
    assert problems(call, "sums", source=shares) == "The shares of 2 sum to 0.9."
    assert problems(call, "accounted", source={"a": [1, 3]}, given={"b": [1, 2]}) == (
        "The key 2 of the input has no row here. The key 3 is not in the input."
    )


def fits(*values, metric="f1", **changes):
    scores = [[{"split": "train", "metric": metric, "value": value}] for value in values]
    columns = {"reason": "", "settings": "{}", "is_accepted": False, "scores": scores}
    return {"fit_id": range(1, len(values) + 1), **columns, **changes}


def test_gates_on_scores(call):
    assert problems(call, "minimum", fits=fits(0.1, 0.5)) == ""
    assert "0.4, below the minimum of 0.5" in problems(call, "minimum", fits=fits(0.9, 0.4))
    assert "no score f1" in problems(call, "minimum", fits=fits(0.9, metric="f2"))
    assert problems(call, "regression", fits=fits(0.99, 0.8, 0.75)) == ""
    assert "from 0.8 to 0.6" in problems(call, "regression", fits=fits(0.8, 0.6))
    assert problems(call, "regression", fits=fits(0.8, 0.6, is_accepted=[False, True])) == ""
    assert problems(call, "regression", fits=fits(0.8, 0.6, settings=["{}", '{"k": 2}'])) == ""
