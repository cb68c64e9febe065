"""The classifier's fit and scores, on made-up texts."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.calibration import calibration_curve

from learning import fit, label_learner, scores, tagged_texts
from sortyard_models.errors import ModelError
from sortyard_models.labels.metrics import Tally
from sortyard_models.labels.scoring import predictions
from sortyard_models.labels.splits import shuffled_splits


@given(st.integers(0, 10_000), st.integers(1, 30), st.integers(5, 9))
def test_metrics_equal_scikit_learns(seed, row_count, label_count):
    random = np.random.default_rng(seed)
    truth = random.random((row_count, label_count)) < 0.3
    probabilities = random.random(truth.shape, dtype=np.float32)
    predicted = probabilities > 0.7
    tally = Tally(label_count)
    for batch in np.array_split(np.arange(row_count), 3):
        tally.add(truth[batch], probabilities[batch], predicted[batch])

    expected = {
        "hamming_loss": metrics.hamming_loss(truth, predicted),
        "brier": metrics.brier_score_loss(truth.ravel(), probabilities.ravel()),
    }
    for average in "micro", "macro", "samples":
        rates = metrics.precision_recall_fscore_support(
            truth, predicted, average=average, zero_division=0
        )
        expected |= {
            f"{average}_{name}": rates[i] for i, name in enumerate(("precision", "recall", "f1"))
        }
    ranked = np.take_along_axis(truth, np.argsort(-probabilities), axis=1)
    expected |= {f"precision_at_{rank}": ranked[:, :rank].mean() for rank in (1, 3, 5)}
    assert tally.scores() == pytest.approx(expected, abs=1e-6)
    by_label = metrics.f1_score(truth, predicted, average=None, zero_division=0)
    assert [row["f1"] for row in tally.label_scores()] == pytest.approx(by_label)


def test_the_whole_corpus_splits_as_published():
    import pyarrow as pa

    splits = shuffled_splits(pa.table({"key": range(42_204)}), held_out_share=0.3, seed=42)
    counts = splits.to_pandas().split.value_counts()
    assert dict(counts) == {"train": 20_679, "devtest": 8_863, "test": 12_662}


def test_odd_documents_and_labels_all_work():
    odd = pd.DataFrame(
        [
            (1000, "filler1 filler2", [], "train"),
            (1001, "login1 filler2", ["once"], "train"),
            (1002, "login1", ["never trained"], "test"),
            (1003, "gibberish", ["login"], "test"),
            (1004, "", ["login"], "devtest"),
            (1005, "billing1 billing2 billing3", None, "unlabelled"),
        ],
        columns=["document_id", "text", "labels", "split"],
    )
    learner = label_learner(pd.concat([tagged_texts(), odd]))
    stored = fit(learner)
    assert stored.value("labels") == ["billing", "login", "once", "returns", "shipping"]
    assert scores(stored, "test")["micro_f1"] > 0.75
    assert np.isfinite([score["value"] for score in stored.value("scores")]).all()
    missed = [row for row in stored.value("label_scores") if row["label"] == "never trained"]
    assert [(row["split"], row["document_count"], row["recall"]) for row in missed][-1] == (
        "test",
        1,
        0,
    )

    found = predictions(learner.documents, stored).to_pandas().set_index("document_id")
    assert (found.status[1003], found.status[1004]) == ("no_known_terms", "empty")
    assert found.loc[[1005]].query("is_predicted").label.tolist() == ["billing"]


def test_the_baseline_predicts_the_commonest_label():
    examples = tagged_texts(100)
    examples["labels"] = [["a"] if number % 4 else ["b"] for number in range(100)]
    baseline = fit(label_learner(examples)).value("baseline_scores")
    assert {"split": "test", "metric": "micro_f1", "value": 0.75} in baseline


def test_nothing_to_train_on_is_named():
    examples = tagged_texts(20)
    examples["labels"] = [[] if split == "train" else ["a"] for split in examples.split]
    with pytest.raises(ModelError, match="no training row has a label"):
        fit(label_learner(examples))


@pytest.fixture(scope="module")
def routed():
    """One label for each made-up text, which its words give away most of the time."""
    examples = tagged_texts(4000)
    examples["labels"] = examples.labels.str[:1]
    learner = label_learner(examples, single_label=True)
    stored = fit(learner)
    found = predictions(learner.documents, stored).to_pandas().merge(examples)
    return stored, found.assign(actual=found.labels.str[0])


def test_a_single_labels_probabilities_sum_to_one_and_are_calibrated(routed):
    stored, found = routed
    assert found.groupby("document_id").probability.sum().to_numpy() == pytest.approx(1, abs=1e-5)
    assert (found.groupby("document_id").is_predicted.sum() == 1).all()
    test = found.query("split == 'test'")
    observed, stated = calibration_curve(
        test.label == test.actual, test.probability, n_bins=3, strategy="uniform"
    )
    assert stated == pytest.approx(observed, abs=0.06)
    assert stored.value("scores")[0]["metric"] == "accuracy"


def test_accuracy_and_confusions_equal_scikit_learns_and_coverage_keeps_its_promise(routed):
    stored, found = routed
    top = found.query("split == 'test' and is_predicted")
    assert scores(stored, "test")["accuracy"] == pytest.approx(
        metrics.accuracy_score(top.actual, top.label)
    )
    cells = pd.DataFrame(stored.value("confusions")).query("split == 'test'")
    matrix = cells.pivot_table("document_count", "actual_label", "predicted_label", fill_value=0)
    assert matrix.to_numpy().tolist() == metrics.confusion_matrix(top.actual, top.label).tolist()
    [promise] = [row for row in stored.value("coverage") if row["min_probability"] == 0.7]
    sure = top.query("probability >= 0.7")
    assert promise["accuracy"] == pytest.approx((sure.label == sure.actual).mean(), abs=0.03)
    assert promise["document_share"] == pytest.approx(len(sure) / len(top), abs=0.03)


def test_a_second_label_is_named():
    with pytest.raises(
        ModelError, match=r"to have one label, but \d+ has 2: .*single_label: false"
    ):
        label_learner(tagged_texts(20), single_label=True)


def test_a_word_that_no_text_had_counts_by_its_meaning():
    words = {
        "animal": "dog cat horse sheep rabbit goat cow pig",
        "vehicle": "car truck bus train van taxi bicycle tractor",
    }
    records = [(word, [label], "train") for label, known in words.items() for word in known.split()]
    records += [("bird", ["animal"], "test"), ("motor", ["vehicle"], "test")]
    examples = pd.DataFrame(records, columns=["text", "labels", "split"]).reset_index(
        names="document_id"
    )
    assert scores(fit(label_learner(examples, single_label=True)), "test")["accuracy"] == 1


def test_labelling_rows_that_the_fit_has_scored_causes_a_refit():
    examples = tagged_texts(1000)
    hidden = examples.assign(labels=examples.labels.where(examples.index % 20 != 0, None))
    hidden.loc[hidden.labels.isna(), "split"] = "unlabelled"
    assert (
        fit(label_learner(examples), fit(label_learner(hidden))).value("reason")
        == "rows labelled or corrected: 50"
    )
