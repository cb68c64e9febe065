"""Planted corpora, and the real ones as the benchmark reads them."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linear_sum_assignment


@pytest.fixture(scope="session")
def corpora():
    path = Path(__file__).parents[3] / "benchmarks" / "corpora.py"
    return SimpleNamespace(**runpy.run_path(str(path)))


@pytest.fixture(scope="session")
def plant():
    """Draw a corpus from LDA's own generative story."""

    def draw(k=8, *, documents=1_000, terms=400, length=80, alpha=0.1, seed=0, topics=None):
        random = np.random.default_rng(seed)
        if topics is None:
            topics = random.dirichlet(np.full(terms, 0.05), k)
        mixtures = random.dirichlet(np.broadcast_to(alpha, len(topics)), documents)
        counts = sparse.csr_array(random.multinomial(length, mixtures @ topics))
        return SimpleNamespace(counts=counts, topics=topics, mixtures=mixtures)

    return draw


@pytest.fixture(scope="session")
def match():
    """Pair two sets of topics: the rows of each, and their Bhattacharyya coefficients."""

    def pairs(first, second):
        overlaps = np.sqrt(first) @ np.sqrt(second).T
        rows, columns = linear_sum_assignment(overlaps, maximize=True)
        return SimpleNamespace(first=rows, second=columns, overlaps=overlaps[rows, columns])

    return pairs
