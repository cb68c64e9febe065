import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from sortyard_models.labels.linear.calibration import calibrate


def drawn(row_count, rates, slopes):
    random = np.random.default_rng(0)
    scores = (random.normal(size=(row_count, len(rates))) / slopes).astype(np.float32)
    return scores, random.random(scores.shape) < expit(scores * slopes + logit(rates) - 0.3)


def test_with_many_examples_it_is_platt_scaling():
    rates = np.array([0.5, 0.3, 0.1])
    scores, labels = drawn(200_000, rates, np.array([2.0, 9.0, 3.0]))

    slopes, intercepts = calibrate(scores, csr_array(labels), rates).lines(rates)

    for label in range(3):
        platt = LogisticRegression(alpha=1e-6).fit(scores[:, [label]], labels[:, label])
        assert slopes[label] == pytest.approx(platt.coef_.item(), rel=0.03)
        assert intercepts[label] == pytest.approx(platt.intercept_.item(), abs=0.03)


def test_a_label_with_no_example_borrows_the_slope_of_equally_rare_labels():
    rates = np.repeat([0.3, 0.004], 40)
    scores, labels = drawn(1_000, rates, np.repeat([3.0, 20.0], 40))
    labels[:, -1] = False

    slopes, _ = calibrate(scores, csr_array(labels), rates).lines(rates)

    assert slopes[0] == pytest.approx(3, rel=0.2)
    assert slopes[-1] == pytest.approx(20, rel=0.2)


def test_more_rows_make_a_rare_labels_slope_gentler():
    rates = np.repeat([0.3, 0.03, 0.003], 40)
    scores, labels = drawn(2_000, rates, np.repeat([3.0, 8.0, 20.0], 40))

    slopes, _ = calibrate(scores, csr_array(labels), rates).lines(rates, growth=10)

    assert slopes[80:].mean() == pytest.approx(8, rel=0.15)


def test_misleading_scores_are_flattened_but_never_reversed():
    rates = np.array([0.3])
    scores, labels = drawn(2_000, rates, np.array([4.0]))

    slopes, _ = calibrate(-scores, csr_array(labels), rates).lines(rates)

    assert 0 < slopes.item() < 0.5
