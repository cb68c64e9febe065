import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse

from optional import needs_gensim
from sortyard_models.errors import ModelError
from sortyard_models.topics import lda
from sortyard_models.topics.lda import fitting


def assert_same(first, second):
    np.testing.assert_equal(vars(first), vars(second))


@pytest.mark.parametrize(("planted_k", "k"), [(2, 2), (5, 5), (12, 12), (25, 25), (12, 20)])
@pytest.mark.parametrize("seed", range(2))
def test_planted_topics_are_recovered(plant, match, planted_k, k, seed):
    corpus = plant(planted_k, seed=seed)
    model = lda.fit(corpus.counts, k, seed=seed, threads=2)
    assert match(corpus.topics, model.topic_terms).overlaps.min() > 0.9
    assert model.converged


def test_planted_priors_are_learned(plant, match):
    alpha = np.array([0.05, 0.05, 0.1, 0.1, 0.2, 0.4])
    corpus = plant(6, documents=3_000, alpha=alpha)
    model = lda.fit(corpus.counts, 6, threads=2)
    learned = model.document_prior[match(corpus.topics, model.topic_terms).second]
    np.testing.assert_allclose(learned, alpha, rtol=0.35)
    assert model.term_prior == pytest.approx(0.05, rel=0.35)


def test_term_counts_share_out_each_terms_tokens(plant):
    counts = plant().counts
    model = lda.fit(counts, 8, threads=1)
    assert model.term_counts.dtype == np.float32
    np.testing.assert_allclose(model.term_counts.sum(axis=0), counts.sum(axis=0), rtol=0.01)
    np.testing.assert_allclose(model.topic_terms.sum(axis=1), 1)


@pytest.mark.parametrize("threads", [2, 3, 16])
def test_thread_count_does_not_change_a_bit(plant, threads):
    counts = plant(documents=3_000).counts
    assert_same(lda.fit(counts, 20, threads=1), lda.fit(counts, 20, threads=threads))


def test_seed_changes_the_fit(plant):
    first, second = (lda.fit(plant().counts, 12, seed=seed, threads=1) for seed in (0, 1))
    assert not np.array_equal(first.term_counts, second.term_counts)


def test_a_fit_that_is_cut_short_says_so(plant):
    model = lda.fit(plant().counts, 8, threads=1, max_sweeps=2)
    assert (model.sweeps, model.converged) == (2, False)


def test_large_corpus_is_searched_on_a_sample_and_counted_whole(plant, monkeypatch):
    corpus = plant(documents=6_000)
    held_out = plant(topics=corpus.topics, seed=1).counts
    whole = lda.fit(corpus.counts, 8, threads=2)
    monkeypatch.setattr(fitting, "SAMPLE_PAIRS", corpus.counts.nnz // 10)
    sampled = lda.fit(corpus.counts, 8, threads=2)
    assert not np.array_equal(sampled.term_counts, whole.term_counts)
    assert sampled.term_counts.sum() == pytest.approx(corpus.counts.sum(), rel=1e-4)
    assert lda.perplexity(held_out, sampled, threads=2) == pytest.approx(
        lda.perplexity(held_out, whole, threads=2), rel=0.002
    )


@pytest.mark.parametrize("engine", [pytest.param("gensim", marks=needs_gensim), "sklearn"])
def test_other_engines_find_topics_and_repeat(plant, match, engine):
    corpus = plant(3, documents=150, terms=60, length=40)
    model = lda.fit(corpus.counts, 3, threads=1, engine=engine)
    assert match(corpus.topics, model.topic_terms).overlaps.min() > 0.9
    assert model.converged
    assert (model.term_counts.dtype, model.document_prior.dtype) == (np.float32, np.float64)
    assert model.term_counts.sum() == pytest.approx(corpus.counts.sum(), rel=0.01)
    assert_same(model, lda.fit(corpus.counts, 3, threads=2, engine=engine))


def test_without_gensim_its_engine_says_why(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    with pytest.raises(ModelError, match=r"no wheel for Python 3\.14.*`native`"):
        lda.fit(sparse.eye_array(6, format="csr"), 2, threads=1, engine="gensim")


def test_import_leaves_the_other_engines_alone():
    program = (
        "import sys, sortyard_models.topics.lda; print({'sklearn', 'gensim'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_repeated_and_zero_entries_are_tidied_in_a_copy():
    untidy = sparse.csr_array(([1, 2, 0, 4, 5], [1, 1, 0, 2, 0], [0, 3, 5]), (2, 3))
    tidy = sparse.csr_array([[0, 3, 0], [5, 0, 4]])
    assert_same(lda.fit(untidy, 2, threads=1), lda.fit(tidy, 2, threads=1))
    assert untidy.indices.tolist() == [1, 1, 0, 2, 0]


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ([[1, 2], [3, 4]], {"k": 1}, "at least 2"),
        ([[1, 2], [3, 4], [0, 0]], {"k": 3}, "non-empty documents, 2"),
        ([[1, -2], [3, 4]], {}, "negative"),
        ([[1, 2.5], [3, 4]], {}, "fractional"),
        ([[1, np.nan], [3, 4]], {}, "finite"),
        ([[1, 1e30], [3, 4]], {}, "at most"),
        ([[0, 0], [0, 0]], {}, "empty"),
        (np.zeros((0, 0)), {}, "empty"),
        ([[1, 2], [3, 4]], {"engine": "mallet"}, "mallet"),
        ([[1, 2], [3, 4]], {"max_sweeps": 0}, "max_sweeps"),
    ],
)
def test_bad_input_names_its_cause(rows, options, cause):
    with pytest.raises(ModelError, match=cause):
        lda.fit(sparse.csr_array(rows), threads=1, **{"k": 2} | options)


@pytest.mark.filterwarnings("error")
@given(
    arrays(
        np.int64,
        array_shapes(min_dims=2, max_dims=2, max_side=20),
        elements=st.sampled_from([0, 1, 2, 50, 10**6, 10**9]),
    ),
    st.data(),
)
def test_nothing_is_ever_nan(rows, data):
    counts = sparse.csr_array(np.vstack([rows, np.eye(1, rows.shape[1]).repeat(2, axis=0)]))
    ks = st.integers(2, np.count_nonzero(counts.sum(axis=1)))
    is_new = data.draw(arrays(np.bool_, counts.shape[0]))
    first = lda.fit(counts, data.draw(ks), threads=1)
    k = data.draw(ks)
    second = lda.refit(counts, k, first, is_new=is_new, threads=1)
    assert second.term_counts.shape == (k, counts.shape[1])
    for model in (first, second):
        assert (model.topic_terms > 0).all()
        np.testing.assert_allclose(lda.infer(counts, model, threads=1).sum(axis=1), 1, rtol=1e-5)
        assert np.isfinite(lda.perplexity(counts, model, threads=1))
        assert np.isfinite(lda.perplexity_bound(counts, model, threads=1))
