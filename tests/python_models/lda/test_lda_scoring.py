import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from optional import needs_gensim
from sortyard_models.errors import ModelError
from sortyard_models.topics import lda


def model_of(topics, prior):
    prior = np.full(len(topics), prior, dtype=np.float64)
    return lda.LdaModel(np.float32(topics) * 1e6, prior, 1e-3, 0, True)


TWO_TOPICS = model_of([[0.5, 0.5, 0], [0, 0.25, 0.75]], [1, 3])


@pytest.fixture(scope="module")
def corpus(plant):
    return plant(20, documents=600)


def test_mixtures_worked_by_hand():
    counts = sparse.csr_array([[0, 0, 0], [6, 0, 2], [0, 1, 0]])
    # The lone token is in the first topic with odds 1 * 0.5 to 3 * 0.25.
    expected = [[1 / 4, 3 / 4], [7 / 12, 5 / 12], [1.4 / 5, 3.6 / 5]]
    np.testing.assert_allclose(lda.infer(counts, TWO_TOPICS, threads=1), expected, rtol=1e-5)


def test_planted_mixtures_are_recovered(corpus):
    mixtures = lda.infer(corpus.counts, model_of(corpus.topics, 0.1), threads=2)
    assert mixtures.dtype == np.float32
    assert np.corrcoef(mixtures.ravel(), corpus.mixtures.ravel())[0, 1] > 0.97


@given(rows=st.lists(st.integers(0, 599), max_size=40), threads=st.integers(1, 5))
def test_a_rows_mixture_is_the_same_in_any_batch(corpus, rows, threads):
    model = model_of(corpus.topics, 0.1)
    together = lda.infer(corpus.counts, model, threads=threads)
    np.testing.assert_array_equal(lda.infer(corpus.counts[rows], model, threads=1), together[rows])


def test_log_likelihoods_equal_the_dense_formula(corpus):
    model = model_of(corpus.topics, 0.1)
    expected = (corpus.counts.toarray() * np.log(corpus.mixtures @ model.topic_terms)).sum(axis=1)
    actual = lda.log_likelihoods(corpus.counts, corpus.mixtures, model)
    np.testing.assert_allclose(actual, expected, rtol=1e-6)


def test_perplexity_of_uniform_topics_is_the_number_of_terms(corpus):
    model = model_of(np.full((3, 400), 1 / 400), 0.1)
    assert lda.perplexity(corpus.counts, model, threads=1) == pytest.approx(400)


def test_perplexity_scores_tokens_that_the_mixture_has_not_seen():
    # With one token a row, the scored token leaves nothing to infer from, so it gets the prior's
    # 1 / 4. Inferring from the token itself would give nearly 1.
    counts = sparse.csr_array(np.eye(4).repeat(10, axis=0))
    assert lda.perplexity(counts, model_of(np.eye(4), 0.01), threads=1) == pytest.approx(4)


@needs_gensim
def test_perplexity_bound_equals_gensims_without_the_topics_prior(corpus):
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaModel as GensimLda

    counts, model = corpus.counts[:100], model_of(corpus.topics, 0.3)
    oracle = GensimLda(
        num_topics=20,
        id2word=dict(enumerate(map(str, range(400)))),
        alpha=model.document_prior,
        iterations=500,
        random_state=0,
        dtype=np.float64,
    )
    # Counts so large that the topics are as good as fixed.
    oracle.state.sstats = model.topic_terms * 1e10
    oracle.sync_state()
    documents = list(Sparse2Corpus(counts, documents_columns=False))
    # The bound of no documents is the prior's term.
    bound = oracle.bound(documents) - oracle.bound([])
    assert lda.perplexity_bound(counts, model, threads=2) == pytest.approx(
        np.exp(-bound / counts.sum()), rel=2e-3
    )


@pytest.mark.parametrize("score", [lda.perplexity, lda.perplexity_bound])
def test_nothing_to_score_is_an_error(score):
    with pytest.raises(ModelError, match="empty"):
        score(sparse.csr_array((2, 3)), TWO_TOPICS, threads=1)


def test_shapes_must_be_the_models():
    with pytest.raises(ModelError, match="4 terms"):
        lda.infer(sparse.csr_array((2, 4)), TWO_TOPICS, threads=1)
    with pytest.raises(ModelError, match="mixtures"):
        lda.log_likelihoods(sparse.csr_array((2, 3)), np.ones((1, 2)), TWO_TOPICS)
