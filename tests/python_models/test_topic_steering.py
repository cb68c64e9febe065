"""Seeds, new subjects and changed stop words, for both engines, on made-up messages."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, f1_score, silhouette_score

from learning import events, fit, text_learner
from made_up import THEMES, messages
from sortyard_models import dbt_bridge
from sortyard_models.embeddings.static import unit_rows
from sortyard_models.errors import ModelError
from sortyard_models.topics.embedding.sweep import silhouette
from sortyard_models.topics.scoring import mixtures

engines = pytest.mark.parametrize("engine", ["embedding", "native"])
LARGE = dict.fromkeys(["billing", "shipping", "login", "cooking"], 150)


def main_topics(learner, stored, merges=None):
    shares = mixtures(learner.corpus, stored, merges or {}).to_pandas()
    return shares.sort_values("topic_share").groupby("document_id").topic_id.last().to_numpy()


def test_texts_that_share_no_word_are_grouped_by_meaning():
    kinds = {
        "animal": "dog cat horse sheep rabbit goat cow pig puppy kitten lion wolf",
        "fruit": "apple pear banana cherry mango peach grape lemon orange berry plum melon",
        "vehicle": "car truck bus train van motorcycle taxi bicycle tractor jeep sedan tram",
    }
    table = pd.DataFrame(
        [(kind, word) for kind, words in kinds.items() for word in words.split()],
        columns=["kind", "text"],
    ).reset_index(names="id")
    learner = text_learner(table, k=3)
    assert adjusted_rand_score(table.kind, main_topics(learner, fit(learner))) > 0.8


def test_a_fit_depends_on_neither_row_order_nor_threads(monkeypatch):
    table = messages(LARGE)
    weights = []
    for threads, rows in ("1", table), ("3", table[::-1]):
        monkeypatch.setenv("SORTYARD_THREADS", threads)
        weights.append(fit(text_learner(rows, k=6)).matrix("weights"))
    assert np.array_equal(*weights)


def test_the_sweep_finds_the_number_of_themes_and_fakes_no_perplexity():
    swept = fit(dbt_bridge.topic_sweep(text_learner(messages(dict.fromkeys(list(THEMES)[:5], 60)))))
    assert swept.value("recommended_k") == 5
    assert "perplexity" not in {row["metric"] for row in swept.value("selection")}


def test_the_silhouette_is_scikit_learns():
    random = np.random.default_rng(0)
    points, groups = unit_rows(random.normal(size=(60, 5))), np.arange(60) % 4
    assert silhouette(points, groups) == pytest.approx(
        silhouette_score(points, groups, metric="cosine"), abs=1e-5
    )


def test_a_text_about_something_else_is_flagged_and_keeps_a_topic():
    table = messages(LARGE)
    stored = fit(text_learner(table, k=4))
    table.loc[0, "text"] = "hello please volcano eruption forecast tomorrow"
    found = mixtures(text_learner(table, k=4).corpus, stored).to_pandas()
    assert set(found.document_id[found.is_outlier]) == {0}


@engines
def test_a_seed_gets_its_small_theme_and_keeps_its_id(engine):
    table = messages(LARGE | {"guitar": 40})
    settings = {"k": 3, "engine": engine, "seeds": {"Music": ["amplifier strings", "chord tuning"]}}
    learner = text_learner(table, **settings)
    stored = fit(learner)
    seeded = stored.value("ids")[stored.value("names").index("Music")]
    assert f1_score(table.theme == "guitar", main_topics(learner, stored) == seeded) > 0.9

    again = fit(learner, stored, requested=True)
    assert again.value("ids")[again.value("names").index("Music")] == seeded
    assert f1_score(table.theme == "guitar", main_topics(learner, again) == seeded) > 0.9


def test_a_seed_about_nothing_in_the_data_takes_no_documents():
    learner = text_learner(messages(LARGE), k=5, seeds={"Volcanoes": ["volcano eruption"]})
    stored = fit(learner)
    seeded = stored.value("ids")[stored.value("names").index("Volcanoes")]
    assert seeded not in main_topics(learner, stored)


@engines
@pytest.mark.parametrize("k", [4, "auto"])
def test_a_small_new_subject_causes_a_refit_and_gets_a_new_id(engine, k):
    table = messages({theme: 3 * size for theme, size in LARGE.items()})
    stored = fit(text_learner(table, 4, k=k, engine=engine))
    ordinary = pd.concat([table, messages({"billing": 20, "login": 20}, 5000)])
    assert fit(text_learner(ordinary, 4, k=k, engine=engine), stored) is None

    table = pd.concat([table, messages({"guitar": 40}, 5000)])
    learner = text_learner(table, 4, k=k, engine=engine)
    refit = fit(learner, stored)
    assert refit.value("reason") == "new subject: 40 documents"
    assert events(refit, "new") == [5]
    assert len(refit.value("ids")) == (5 if k == "auto" else 4)
    assert f1_score(table.theme == "guitar", main_topics(learner, refit) == 5) > 0.9


@engines
def test_more_of_a_small_topic_is_no_new_subject(engine):
    table = messages({"billing": 500, "shipping": 500, "guitar": 40})
    stored = fit(text_learner(table, k=3, engine=engine, seeds={"Music": ["amplifier strings"]}))
    table = pd.concat([table, messages({"guitar": 45}, 5000)])
    assert (
        fit(text_learner(table, k=3, engine=engine, seeds={"Music": ["amplifier strings"]}), stored)
        is None
    )


@engines
def test_the_topic_that_a_stop_word_hid_appears(engine):
    table = messages(dict.fromkeys(["billing", "shipping", "login"], 100))
    noise = ["unsubscribe", "newsletter", "disclaimer", "confidential", "privacy", "copyright"]
    table.loc[::2, "text"] += " " + " ".join(noise * 4)
    stored = fit(text_learner(table, k=3, engine=engine))
    assert adjusted_rand_score(table.theme, main_topics(text_learner(table, k=3), stored)) < 0.6

    learner = text_learner(table, k=3, engine=engine, stop_words=noise)
    assert adjusted_rand_score(table.theme, main_topics(learner, fit(learner, stored))) > 0.95


@engines
def test_a_dropped_topics_documents_go_to_their_next_best(engine):
    table = messages(dict.fromkeys(["billing", "shipping", "login"], 50))
    table.loc[0, "text"] = "invoice refund charge payment parcel"
    learner = text_learner(table, k=3, engine=engine)
    stored = fit(learner)
    billing, shipping = main_topics(learner, stored)[[0, 50]]
    after = main_topics(learner, stored, {billing: None})
    assert after[0] == shipping
    assert billing not in after
    with pytest.raises(ModelError, match="drops every topic"):
        main_topics(learner, stored, dict.fromkeys([1, 2, 3]))


def test_a_topic_of_pleasantries_is_likely_junk():
    thanks = ["thanks", "ok", "great", "cheers", "thank", "bye", "good", "yes"]
    random = np.random.default_rng(0)
    polite = pd.DataFrame(
        {"id": range(900, 960), "text": [" ".join(random.choice(thanks, 3)) for _ in range(60)]}
    )
    learner = text_learner(pd.concat([messages({"billing": 80, "login": 80}), polite]), k=3)
    stored = fit(learner)
    junk = np.array(stored.value("ids"))[stored.value("is_junk")]
    assert junk.tolist() == [main_topics(learner, stored)[-1]]
