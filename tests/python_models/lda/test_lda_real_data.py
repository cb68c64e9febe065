from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import normalized_mutual_info_score
from stopwordsiso import stopwords

from sortyard_models.topics import lda

# Five-fold means from the LEGO color-theme write-up, by k.
PUBLISHED_BOUNDS = {10: 9.918, 40: 8.297, 100: 8.202}


def main_topics(counts, model):
    return lda.infer(counts, model, threads=2).argmax(axis=1)


@pytest.fixture(scope="module")
def published_lego(corpora, real_data):
    return corpora.lego(real_data)


@pytest.mark.parametrize("k", PUBLISHED_BOUNDS)
def test_lego_bound_is_within_two_percent_of_the_published(published_lego, k):
    folds = np.random.default_rng(0).permutation(published_lego.shape[0]) % 5
    bounds = [
        lda.perplexity_bound(
            published_lego[folds == fold],
            lda.fit(published_lego[folds != fold], k, threads=2),
            threads=2,
        )
        for fold in range(5)
    ]
    assert 0.95 < np.mean(bounds) / PUBLISHED_BOUNDS[k] <= 1.02


def frequent_terms(counts):
    in_documents = (counts > 0).sum(axis=0)
    allowed = np.flatnonzero((in_documents >= 5) & (in_documents <= counts.shape[0] / 2))
    return np.sort(allowed[np.argsort(-counts.sum(axis=0)[allowed], kind="stable")[:8_000]])


@pytest.mark.parametrize(("study", "k"), [("lego", 40), ("plots", 50)])
def test_refit_keeps_main_topics_at_a_fresh_fits_perplexity(corpora, real_data, match, study, k):
    if study == "lego":
        counts, vocabulary = corpora.lego(real_data, published=False), lambda rows: rows.sum(0) > 0
    else:
        vectorizer = CountVectorizer(min_df=5, stop_words="english")
        counts = corpora.count_terms(corpora.plot_texts(real_data), vectorizer)
        vocabulary = frequent_terms
    outcomes = [refit_outcome(corpora, match, counts, vocabulary, k, seed) for seed in range(3)]
    kept_share, perplexity_ratio = np.mean(outcomes, axis=0)
    assert kept_share >= 0.95
    assert perplexity_ratio <= 1.01


def refit_outcome(corpora, match, counts, vocabulary, k, seed):
    """The share of old rows that keep their topic, and the perplexity over a fresh fit's."""
    counts, held_out = corpora.split(counts, seed=seed)
    is_new = np.random.default_rng(seed).random(counts.shape[0]) < 0.1
    old_rows = counts[~is_new]
    old_terms, terms = vocabulary(old_rows), vocabulary(counts)
    first = lda.fit(old_rows[:, old_terms], k, seed=seed, threads=2)
    aligned = np.zeros((k, counts.shape[1]), np.float32)
    aligned[:, old_terms] = first.term_counts
    previous = replace(first, term_counts=aligned[:, terms])

    model = lda.refit(counts[:, terms], k, previous, is_new=is_new, seed=seed, threads=2)

    pairs = match(previous.topic_terms, model.topic_terms)
    assert pairs.overlaps.min() > 0.5
    before = pairs.second[main_topics(old_rows[:, old_terms], first)]
    refitted, fresh = (
        lda.perplexity(held_out[:, terms], each, threads=2)
        for each in (model, lda.fit(counts[:, terms], k, seed=seed, threads=2))
    )
    return np.mean(before == main_topics(old_rows[:, terms], model)), refitted / fresh


def test_newsgroup_topics_follow_the_groups(corpora, real_data):
    posts = corpora.newsgroup_posts(real_data)
    vectorizer = corpora.english_vectorizer().set_params(max_features=20_000)
    counts = corpora.count_terms(posts["text"], vectorizer)
    topics = main_topics(counts, lda.fit(counts, 20, threads=2))
    assert normalized_mutual_info_score(posts["label"], topics) >= 0.58


@pytest.mark.filterwarnings("ignore:Your stop_words")
@pytest.mark.parametrize("corpus", ["baskets", "speeches"])
def test_priors_and_topics_do_not_collapse_on_little_data(corpora, real_data, corpus):
    if corpus == "baskets":
        counts = corpora.groceries(real_data)
    else:
        speeches = pd.read_csv(real_data / "more" / "de_bundestag.csv.gz")["text"]
        vectorizer = CountVectorizer(min_df=5, stop_words=sorted(stopwords("de")))
        counts = corpora.count_terms(speeches, vectorizer)
    model = lda.fit(counts, 10, threads=2)
    assert model.converged
    assert model.document_prior.min() > 0.005
    assert 0.01 < model.term_prior < 1
    assert len(set(main_topics(counts, model))) == 10
    roots = np.sqrt(model.topic_terms)
    assert np.triu(roots @ roots.T, 1).max() < 0.9
