from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.sparse import csr_array, hstack
from sklearn.svm import LinearSVC

from sortyard_models.labels.linear import latent
from sortyard_models.labels.linear.descent import solve_block


@pytest.mark.parametrize("regularization", [0.3, 3.0])
def test_weights_equal_liblinears(planted, regularization):
    features, labels = planted(300, signal=0.5)
    labels = labels.toarray()
    dense = np.random.default_rng(1).normal(0, 0.3, (300, 3)).astype(np.float32)

    weights = solve_block(
        features, dense, labels, np.zeros(6), regularization=regularization, seed=0, tolerance=1e-9
    )

    oracle = LinearSVC(C=0.5 / regularization, fit_intercept=False, dual=False, tol=1e-8)
    joined = hstack([features, csr_array(dense)]).toarray()
    expected = np.array([oracle.fit(joined, column).coef_[0] for column in labels.T])
    np.testing.assert_allclose(np.vstack(weights), expected.T, atol=1e-3)


def test_an_offset_counts_towards_the_margin():
    # (1 - (w - 0.5))² + 2w² is least at w = 0.5.
    weights, _ = solve_block(
        csr_array(np.ones((1, 1), np.float32)),
        np.zeros((1, 0), np.float32),
        np.array([[True]]),
        np.array([-0.5]),
        regularization=2.0,
        seed=0,
    )
    assert weights.item() == pytest.approx(0.5)


def test_latent_directions_are_the_singular_vectors_after_the_first(planted):
    features, _ = planted(400, signal=2.0)
    with ThreadPoolExecutor(2) as pool:
        projection = latent.latent_projection(features, seed=0, pool=pool)

    damping = ((features > 0).sum(axis=0) + 3.0) ** -latent.FREQUENCY_DAMPING
    expected = np.linalg.svd(features.toarray() * damping, full_matrices=False).Vh[1:4]
    found = projection[:, :3] / damping[:, None]
    cosines = np.diag(expected @ found) / np.linalg.norm(found, axis=0)
    np.testing.assert_allclose(np.abs(cosines), 1, atol=1e-3)
    assert ((features @ projection) ** 2).sum(axis=1).mean() == pytest.approx(1, rel=1e-4)
