import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.metrics import precision_recall_curve

from sortyard_models.errors import ModelError
from sortyard_models.labels.thresholds import choose_thresholds


@given(seed=st.integers(0, 1_000), distortion=st.sampled_from([0.5, 1.0, 2.0]))
def test_micro_f1_is_close_to_the_best_of_any_single_threshold(seed, distortion):
    random = np.random.default_rng(seed)
    truth = random.beta(0.3, 2, (1_000, 5))
    labels = random.random(truth.shape) < truth
    probabilities = (truth**distortion).astype(np.float32)

    predicted = probabilities >= choose_thresholds(probabilities, csr_array(labels))

    precision, recall, _ = precision_recall_curve(labels.ravel(), probabilities.ravel())
    best = np.max(2 * precision * recall / (precision + recall + 1e-12))
    assert 2 * (predicted & labels).sum() / (predicted.sum() + labels.sum()) >= 0.97 * best


def test_the_threshold_lies_midway_between_separated_classes():
    # Odds of 1/9 and of 1 have a geometric mean of 1/3, which is a probability of 1/4.
    probabilities = np.array([[0.1], [0.1], [0.5]], np.float32)
    thresholds = choose_thresholds(probabilities, csr_array([[0], [0], [1]]))
    assert thresholds == pytest.approx([0.25], abs=0.005)


def test_only_a_label_with_many_examples_leaves_the_shared_threshold():
    labels = np.zeros((20_000, 4), bool)
    labels[:15_000, 0], labels[:5_000, 1], labels[0, 2] = True, True, True
    probabilities = np.where(labels, [0.9, 0.2, 0.01, 0], [0.5, 0.02, 0.001, 0]).astype(np.float32)

    thresholds = choose_thresholds(probabilities, csr_array(labels))

    assert 0.5 < thresholds[0] < 0.9
    assert 0.02 < thresholds[1] < 0.2
    assert thresholds[2] == thresholds[3] > 0.01


@pytest.mark.parametrize("row_count", [0, 3])
def test_with_no_example_every_threshold_is_a_half(row_count):
    probabilities = np.full((row_count, 2), 0.2, np.float32)
    assert choose_thresholds(probabilities, csr_array((row_count, 2))).tolist() == [0.5, 0.5]


@pytest.mark.parametrize(
    ("probabilities", "cause"),
    [([[0.5, 0.5]], "shape"), ([[np.nan]], "between 0 and 1"), ([[1.5]], "between 0 and 1")],
)
def test_bad_probabilities_are_refused(probabilities, cause):
    with pytest.raises(ModelError, match=cause):
        choose_thresholds(np.array(probabilities), csr_array([[1]]))
