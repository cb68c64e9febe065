import dataclasses
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array, hstack
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import f1_score, log_loss, roc_auc_score

from sortyard_models.errors import ModelError
from sortyard_models.labels.linear import LinearModel, fit, probabilities, selection


def assert_same(first, second):
    for field in dataclasses.fields(first):
        one, other = (getattr(model, field.name) for model in (first, second))
        np.testing.assert_equal(*((list(one()), list(other())) if callable(one) else (one, other)))


def micro_f1(model, features, labels):
    predicted = probabilities(features, model) >= model.thresholds
    return f1_score(labels.toarray(), predicted, average="micro")


@pytest.fixture(scope="module")
def splits(planted):
    return (*planted(1_500, signal=0.4, seed=1), *planted(1_000, signal=0.4, seed=2))


@pytest.fixture(scope="module")
def model(splits):
    return fit(*splits, threads=2)


def test_probabilities_follow_the_formula():
    weights = np.array([[np.log(3), 200], [0, -400]], np.float32)
    model = LinearModel(weights, np.array([0, np.log(4)], np.float32), np.zeros(2), 1.0)
    result = probabilities(csr_array([[1, 0], [0, 1], [0, 0]]), model)
    assert result.dtype == np.float32
    np.testing.assert_allclose(result, [[3 / 4, 1], [1 / 2, 0], [1 / 2, 4 / 5]], atol=1e-6)


def test_a_row_scores_the_same_alone_as_among_others(model, splits):
    features = splits[0]
    np.testing.assert_array_equal(
        probabilities(features[[7]], model)[0], probabilities(features, model)[7]
    )


def test_the_heaviest_terms_are_the_planted_ones(model):
    for label in range(4):
        heaviest = np.argsort(-model.weights[:, label])[:5]
        assert sorted(heaviest) == list(range(5 * label, 5 * label + 5))


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_log_loss_matches_tuned_logistic_regression(model, splits, planted):
    features, labels = planted(5_000, signal=0.4, seed=3)
    rows = np.vstack([splits[0].toarray(), splits[2].toarray()])
    known = np.vstack([splits[1].toarray(), splits[3].toarray()])
    oracle = LogisticRegressionCV(Cs=[1, 3, 10, 30], cv=3, scoring="neg_log_loss")
    for label in (0, 3):
        truth = labels.toarray()[:, label]
        expected = oracle.fit(rows, known[:, label]).predict_proba(features.toarray())
        found = probabilities(features, model)[:, label]
        assert log_loss(truth, found) < 1.05 * log_loss(truth, expected)


def test_probabilities_are_calibrated_on_new_rows(model, planted):
    features, labels = planted(20_000, signal=0.4, seed=3)
    observed, stated = calibration_curve(
        labels.toarray().ravel(),
        probabilities(features, model).ravel(),
        n_bins=5,
        strategy="uniform",
    )
    np.testing.assert_allclose(stated, observed, atol=0.06)


@pytest.mark.parametrize("most_rows", [selection.MAX_SEARCH_ROWS, 500])
def test_weak_signal_gets_more_regularization_than_strong(planted, monkeypatch, most_rows):
    monkeypatch.setattr(selection, "MAX_SEARCH_ROWS", most_rows)
    weak, strong = (
        fit(*planted(400, signal=signal), *planted(1_000, signal=signal, seed=1), threads=2)
        for signal in (0.1, 3.0)
    )
    assert weak.regularization > strong.regularization


def test_fixing_the_chosen_regularization_gives_the_same_model(model, splits):
    assert_same(model, fit(*splits, regularization=model.regularization, threads=2))


def test_the_thread_count_changes_nothing(planted):
    splits = (*planted(300, label_count=70), *planted(1_000, label_count=70, seed=1))
    assert_same(*(fit(*splits, regularization=1, threads=threads) for threads in (1, 3)))


def test_a_weight_stored_in_two_halves_counts_as_their_sum(planted):
    features, labels = planted(50)
    halves = csr_array(
        (features.data.repeat(2) / 2, features.indices.repeat(2), features.indptr * 2),
        features.shape,
    )
    assert_same(*(fit(rows, labels, rows, labels, threads=1) for rows in (features, halves)))


def test_the_model_learns_from_devtest_but_devtests_probabilities_do_not(planted):
    devtest = planted(1_000, signal=0, seed=1)
    model = fit(*planted(200, signal=0), *devtest, regularization=1, threads=2)
    truth = devtest[1].toarray()
    assert roc_auc_score(truth, model.devtest_probabilities) == pytest.approx(0.5, abs=0.04)
    assert roc_auc_score(truth, probabilities(devtest[0], model)) > 0.7


@pytest.mark.parametrize("devtest_rows", [0, 2])
def test_a_small_devtest_is_made_up_for_from_training_rows(planted, devtest_rows):
    model = fit(*planted(600), *planted(devtest_rows, seed=1), threads=2)
    assert model.devtest_probabilities.shape == (devtest_rows, 6)
    assert micro_f1(model, *planted(1_000, seed=2)) > 0.85


def test_a_sample_serves_when_there_are_too_many_rows(planted, monkeypatch):
    monkeypatch.setattr(selection, "MAX_HELD_OUT_ROWS", 300)
    monkeypatch.setattr("sortyard_models.labels.linear.latent.MAX_ROWS", 300)
    devtest = planted(1_000, seed=1)
    model = fit(*planted(600), *devtest, threads=2)
    assert roc_auc_score(devtest[1].toarray(), model.devtest_probabilities) > 0.95
    assert micro_f1(model, *planted(1_000, seed=2)) > 0.85


@pytest.mark.parametrize("row_count", [5, 300])
def test_a_universal_label_is_always_predicted_and_a_lone_one_is_not(planted, row_count):
    features, labels = planted(row_count)
    extremes = np.column_stack([np.ones(row_count), np.arange(row_count) == 0])
    labels = hstack([labels, csr_array(extremes)], format="csr")
    model = fit(features, labels, features[:0], labels[:0], threads=2)

    for unseen in (planted(200, seed=1)[0], csr_array((1, features.shape[1]))):
        predicted = probabilities(unseen, model) >= model.thresholds
        assert predicted[:, -2].all()
        assert predicted[:, -1].mean() < 0.05


def test_six_clear_documents_are_enough():
    features = csr_array(np.repeat(np.eye(2, dtype=np.float32), 3, axis=0))
    model = fit(features, features, features[:0], features[:0], threads=1)
    assert micro_f1(model, features, features) == 1


@given(data=st.data(), rows=st.integers(1, 6), terms=st.integers(1, 4), labels=st.integers(1, 3))
@pytest.mark.filterwarnings("error")
def test_any_tiny_input_gives_a_finite_model(data, rows, terms, labels):
    def bits(row_count, width):
        cells = st.lists(st.booleans(), min_size=row_count * width, max_size=row_count * width)
        return csr_array(np.array(data.draw(cells), np.float32).reshape(row_count, width))

    held = data.draw(st.integers(0, 2))
    model = fit(
        bits(rows, terms), bits(rows, labels), bits(held, terms), bits(held, labels), threads=1
    )
    assert model.weights.shape == (terms, labels)
    for values in (model.weights, model.intercepts, model.thresholds, model.devtest_probabilities):
        assert values.dtype == np.float32
        assert np.isfinite(values).all()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"train_features": csr_array((0, 2))}, "no documents"),
        ({"train_features": csr_array((2, 0))}, "no terms"),
        ({"train_labels": csr_array((2, 0))}, "no labels"),
        ({"train_labels": csr_array((3, 2))}, "training labels have shape"),
        ({"train_labels": csr_array([[2, 0], [0, 1]])}, "other than 0 and 1"),
        ({"train_features": csr_array([[np.nan, 0], [0, 1]])}, "not a finite number"),
        ({"train_features": csr_array(([1.0], [2], [0, 1, 1]), (2, 2))}, "outside 0 to 1"),
        ({"devtest_features": csr_array((2, 3))}, "devtest features have 3 terms"),
        ({"devtest_labels": csr_array((2, 3))}, "devtest labels have shape"),
        ({"regularization": 0}, "regularization"),
        ({"regularization": np.nan}, "regularization"),
        ({"seed": -1}, "seed"),
        ({"threads": 0}, "threads"),
    ],
)
def test_bad_input_is_refused_by_name(change, cause):
    names = ("train_features", "train_labels", "devtest_features", "devtest_labels")
    with pytest.raises(ModelError, match=cause):
        fit(**{**dict.fromkeys(names, csr_array(np.eye(2))), "threads": 1, **change})


def test_scoring_refuses_another_vocabulary(model):
    with pytest.raises(ModelError, match="have 3 terms"):
        probabilities(csr_array((1, 3)), model)


def test_importing_the_classifier_loads_neither_numba_nor_scikit_learn():
    code = "import sys, sortyard_models.labels.linear; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "scipy.sparse" in loaded
    assert not {"numba", "sklearn"} & set(loaded)
