from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from sortyard_models.errors import ModelError
from sortyard_models.topics import lda


@pytest.fixture(scope="module")
def old(plant):
    """Eight topics of unequal size, which leave the last 20 terms unused."""
    topics = np.pad(plant().topics, ((0, 0), (0, 20)))
    corpus = plant(topics=topics, documents=2_000, alpha=[0.2] * 6 + [0.02] * 2, seed=1)
    corpus.model = lda.fit(corpus.counts, 8, threads=2)
    return corpus


def refit_with(old, added, k=8, **options):
    is_new = np.repeat([False, True], [old.counts.shape[0], added.shape[0]])
    counts = sparse.vstack([old.counts, added])
    return lda.refit(counts, k, old.model, is_new=is_new, **{"threads": 2} | options)


def new_topic(first_term):
    topic = np.zeros((1, 420))
    topic[0, first_term : first_term + 20] = 1 / 20
    return topic


@pytest.mark.parametrize("documents", [0, 1, 5, 200])
def test_more_of_the_same_changes_no_topic(old, plant, documents):
    model = refit_with(old, plant(topics=old.topics, documents=documents, seed=2).counts)
    assert np.sqrt(model.topic_terms * old.model.topic_terms).sum(axis=1).min() > 0.98


@pytest.mark.parametrize("first_term", [400, 100], ids=["new terms", "known terms"])
@pytest.mark.parametrize("k", [7, 8, 9])
def test_a_planted_topic_is_found(old, plant, match, first_term, k):
    topic = new_topic(first_term)
    usual = plant(topics=old.topics, documents=100, seed=2).counts
    model = refit_with(old, sparse.vstack([usual, plant(topics=topic, documents=150).counts]), k)
    assert match(topic, model.topic_terms[-1:]).overlaps[0] > 0.95
    assert match(old.model.topic_terms, model.topic_terms[-1:]).overlaps[0] < 0.5
    assert match(old.topics[:6], model.topic_terms).overlaps.min() > 0.9


def test_two_planted_topics_are_both_found(old, plant, match):
    topics = np.vstack([new_topic(400), new_topic(100)])
    model = refit_with(old, plant(topics=topics, documents=400, alpha=0.01).counts)
    assert match(topics, model.topic_terms).overlaps.min() > 0.95


def test_thread_count_does_not_change_a_bit(old, plant):
    added = plant(topics=new_topic(400), documents=150).counts
    np.testing.assert_equal(*(vars(refit_with(old, added, threads=n)) for n in (1, 5)))


@pytest.mark.parametrize("is_new", [False, True])
def test_a_larger_k_finds_the_topics_that_had_no_room(plant, match, is_new):
    corpus = plant(8)
    previous = lda.fit(corpus.counts, 6, threads=2)
    model = lda.refit(corpus.counts, 8, previous, is_new=np.full(1_000, is_new), threads=2)
    assert match(corpus.topics, model.topic_terms).overlaps.min() > 0.9
    assert match(previous.topic_terms, model.topic_terms).overlaps.min() > 0.5


def test_a_smaller_k_drops_the_spare_topics(plant, match):
    corpus = plant(8)
    previous = lda.fit(corpus.counts, 12, threads=2)
    model = lda.refit(corpus.counts, 8, previous, is_new=np.zeros(1_000, bool), threads=2)
    assert match(corpus.topics, model.topic_terms).overlaps.min() > 0.97


def test_repeated_refits_follow_the_data_and_keep_its_size(old, plant, match):
    drifted = 0.6 * old.topics + 0.4 * plant(terms=420, seed=5).topics
    counts = plant(topics=drifted, documents=2_000, seed=3).counts
    model = old.model
    for _ in range(6):
        model = lda.refit(counts, 8, model, is_new=np.zeros(2_000, bool), threads=2)
        assert model.term_counts.sum() == pytest.approx(counts.sum(), rel=1e-4)
    assert match(drifted, old.model.topic_terms).overlaps.max() < 0.95
    assert match(drifted, model.topic_terms).overlaps.min() > 0.99


def test_a_stronger_anchor_holds_tighter(old, plant, match):
    drifted = 0.8 * old.topics + 0.2 * plant(terms=420, seed=5).topics
    added = plant(topics=drifted, documents=2_000, seed=3).counts
    free, usual, tight = (
        match(old.model.topic_terms, refit_with(old, added, anchor=a).topic_terms).overlaps.mean()
        for a in (0, 0.5, 5)
    )
    assert free < usual < tight


def test_a_wholly_new_vocabulary_gives_a_fresh_fit(old):
    previous = replace(old.model, term_counts=np.zeros_like(old.model.term_counts))
    model = lda.refit(old.counts, 8, previous, is_new=np.ones(2_000, bool), threads=2)
    np.testing.assert_equal(vars(model), vars(old.model))


@pytest.mark.parametrize(
    ("options", "cause"), [({"anchor": -1}, "anchor"), ({"is_new": np.ones(3, bool)}, "is_new")]
)
def test_bad_settings_name_their_cause(old, options, cause):
    with pytest.raises(ModelError, match=cause):
        lda.refit(old.counts, 8, old.model, threads=1, **{"is_new": np.ones(2_000, bool)} | options)
