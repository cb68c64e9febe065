import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize


@pytest.fixture(scope="session")
def planted():
    """Makes features and labels, where label j raises the counts of terms 5j to 5j + 4."""

    def make(row_count, *, label_count=6, signal=1.0, seed=0):
        random = np.random.default_rng(seed)
        labels = random.random((row_count, label_count)) < np.geomspace(0.4, 0.03, label_count)
        means = np.full((row_count, 5 * label_count + 150), 0.08)
        means[:, : 5 * label_count] += signal * np.repeat(labels, 5, axis=1)
        counts = random.poisson(means).astype(np.float32)
        return csr_array(normalize(counts) if row_count else counts), csr_array(labels)

    return make
