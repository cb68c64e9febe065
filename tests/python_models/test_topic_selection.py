"""The scores that choose k, against gensim, scipy and cases worked by hand. The data is made up."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from scipy.spatial.distance import pdist

from learning import fit, planted_counts, topic_learner
from optional import needs_gensim
from sortyard_models import dbt_bridge
from sortyard_models.errors import ModelError
from sortyard_models.topics import quality
from sortyard_models.topics.scoring import mixtures
from sortyard_models.topics.sweep import recommend

TOPICS = st.builds(
    lambda seed, k: np.random.default_rng(seed).dirichlet(np.ones(12), k),
    st.integers(0, 1000),
    st.integers(2, 6),
)


@given(TOPICS)
def test_cao_juan_arun_and_deveaud_equal_scipys_distances(topics):
    k = len(topics)
    assert quality.cao_juan(topics) == pytest.approx(1 - pdist(topics, "cosine").mean())
    halves = pdist(topics, lambda p, q: (stats.entropy(p, q) + stats.entropy(q, p)) / 2)
    assert quality.deveaud(topics) == pytest.approx(halves.sum() / (k * (k - 1)))
    sizes = np.arange(1.0, k + 1)
    singular = np.sqrt(np.linalg.eigvalsh(topics @ topics.T))
    expected = stats.entropy(singular, sizes) + stats.entropy(sizes, singular)
    assert quality.arun(topics, sizes[::-1]) == pytest.approx(expected)
    assert quality.stability(topics, topics[::-1]) == pytest.approx(1)


@needs_gensim
def test_coherence_equals_gensims():
    from gensim.corpora import Dictionary
    from gensim.models import CoherenceModel

    random = np.random.default_rng(0)
    counts = random.poisson(0.6, (80, 12)) + np.eye(80, 12, dtype=int)
    texts = [[f"w{term}" for term in np.flatnonzero(row)] for row in counts if row.any()]
    top = quality.top_terms(random.dirichlet(np.ones(12), 3), 5)
    together = quality.co_occurrences(sparse.csr_array(counts), top)

    def gensim(measure):
        words = [[f"w{term}" for term in row] for row in top]
        options = {"coherence": measure, "window_size": 100, "processes": 1, "topn": 5}
        model = CoherenceModel(topics=words, texts=texts, dictionary=Dictionary(texts), **options)
        return model.get_coherence_per_topic()

    assert quality.npmi(together, len(texts)) == pytest.approx(gensim("c_npmi"))
    # gensim takes the mean over the ten pairs, and does not add one to a pair's count.
    without_smoothing = together - 1 + np.eye(5)
    assert quality.umass(without_smoothing) / 10 == pytest.approx(gensim("u_mass"))


def test_umass_diversity_exclusivity_and_stability_by_hand():
    counts = sparse.csr_array([[2, 1, 0], [1, 1, 0], [1, 0, 3], [1, 0, 0]])
    together = quality.co_occurrences(counts, np.array([[0, 1, 2]]))
    assert quality.umass(together) == pytest.approx([np.log(3 / 4 * 2 / 4 * 1 / 2)])
    assert quality.umass(together, 2) == pytest.approx([np.log(3 / 4)])
    assert quality.diversity(np.array([[0, 1], [1, 2]])) == 3 / 4
    topics = np.array([[0.5, 0.5, 0], [0, 0.5, 0.5]])
    assert quality.exclusivity(topics) == pytest.approx([0.5, 0.5])
    assert quality.stability(topics, np.array([[0, 0.5, 0.5], [1, 0, 0]])) == pytest.approx(
        (1 + 0.5**0.5) / 2
    )


def test_the_recommendation_allows_for_the_spread_between_folds():
    assert recommend({10: [110, 110], 20: [104, 104], 30: [100, 100]})[0] == 30
    assert recommend({10: [110, 110], 20: [104, 104], 30: [95, 105]})[0] == 20
    assert recommend({10: [110], 20: [100.5], 30: [100]})[0] == 20


def mixed_corpus(k, seed):
    """Drawn from LDA itself, with topics that overlap."""
    random = np.random.default_rng(seed)
    topics = random.dirichlet(np.full(600, 0.05), k)
    counts = random.multinomial(80, random.dirichlet(np.full(k, 0.1), 1500) @ topics)
    documents, terms = np.nonzero(counts)
    columns = {
        "document_id": documents,
        "term": terms.astype(str),
        "term_count": counts[documents, terms],
    }
    return pd.DataFrame(columns)


@pytest.mark.parametrize("k", [5, 12, 25])
def test_an_automatic_k_lands_near_the_planted_one(k):
    sweep = fit(dbt_bridge.topic_sweep(topic_learner(mixed_corpus(k, seed=k))))
    assert sweep.value("recommended_k") == pytest.approx(k, rel=0.2)


def test_a_sweep_is_kept_and_is_idle_when_it_is_off():
    counts = planted_counts([0, 1], 20, terms_per_topic=3)

    def sweep(previous=None, **settings):
        return fit(dbt_bridge.topic_sweep(topic_learner(counts, **settings)), previous)

    assert sweep(k=2).value("selection") is None
    options = {"sweep": True, "sweep_k": [2, 8], "sweep_folds": 3}
    stored = sweep(k=2, **options)
    assert sweep(stored, k=3, **options) is None
    assert sweep(stored, k=2, seed=1, **options) is not None
    selection = pd.DataFrame(stored.value("selection"))
    assert len(selection.query("metric == 'perplexity'")) == 6
    undefined = [
        (row["k"], row["metric"]) for row in stored.value("selection") if row["value"] is None
    ]
    assert undefined == [(8, "arun")]
    assert np.isfinite(selection.value.dropna()).sum() == len(selection) - 1


@pytest.mark.parametrize(
    "engine", ["native", pytest.param("gensim", marks=needs_gensim), "sklearn"]
)
def test_every_engine_gives_the_same_tables(engine):
    learner = topic_learner(planted_counts([0, 1]), k=2, engine=engine)
    shares = mixtures(learner.corpus, fit(learner)).to_pandas()
    main = shares.sort_values("topic_share").groupby("document_id").topic_id.last()
    assert shares.groupby("document_id").topic_share.sum().tolist() == pytest.approx([1] * 120)
    assert {frozenset(main[::2]), frozenset(main[1::2])} == {frozenset([1]), frozenset([2])}


def test_bad_corpora_are_named():
    counts = planted_counts([0, 1], 2)
    with pytest.raises(
        ModelError, match="k is 5, which is above the number of non-empty documents, 4"
    ):
        fit(topic_learner(counts, k=5))
    with pytest.raises(ModelError, match=r"too few for k = 3\. Set `k`"):
        fit(dbt_bridge.topic_sweep(topic_learner(counts)))
    with pytest.raises(ModelError, match="The vocabulary is empty"):
        fit(topic_learner(counts, pd.DataFrame({"term": ["a"], "idf": [1.0]})[:0], k=2))
