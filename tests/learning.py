"""Fits models through the bridge, on DuckDB relations, without waiting for dbt."""

import duckdb
import numpy as np
import pandas as pd

from sortyard_models import dbt_bridge, fits


def relation(table):
    return duckdb.connect().from_df(table)


def vocabulary_of(counts):
    frequencies = counts.groupby("term").size()
    idf = np.log((1 + counts.document_id.nunique()) / (1 + frequencies)) + 1
    return relation(idf.rename("idf").reset_index())


def cluster_learner(table, recommended_k=None, **settings):
    settings.setdefault("features", [name for name in table if name != "row_id"])
    k = recommended_k and relation(pd.DataFrame({"fit_id": [1], "recommended_k": [recommended_k]}))
    return dbt_bridge.cluster_learner(settings, relation(table), k)


def topic_learner(counts, vocabulary=None, **settings):
    return dbt_bridge.topic_learner(
        {"input": "baskets", **settings},
        relation(counts),
        relation(counts),
        vocabulary_of(counts) if vocabulary is None else relation(vocabulary),
    )


def text_learner(table, recommended_k=None, **settings):
    """Topics of `id, text`, whose words are split at spaces."""
    documents = table[["id", "text"]].rename(columns={"id": "document_id"})
    counts = word_counts(documents)
    phrases = [phrase for seed in settings.get("seeds", {}).values() for phrase in seed]
    seed_counts = (
        word_counts(pd.DataFrame({"text": phrases}).reset_index(names="document_id"))
        if phrases
        else None
    )
    kept = counts[~counts.term.isin(settings.get("stop_words", []))]
    return dbt_bridge.topic_learner(
        {"input": "tokens", "engine": "embedding", **settings},
        relation(documents),
        relation(counts),
        vocabulary_of(kept),
        recommended_k and relation(pd.DataFrame({"fit_id": [1], "recommended_k": [recommended_k]})),
        seed_counts=relation(seed_counts) if phrases else None,
    )


def label_learner(examples, **settings):
    """`examples` has `document_id, text, labels, split`. Words are split at spaces."""
    counts = word_counts(examples)
    training = counts[counts.document_id.isin(examples.document_id[examples.split == "train"])]
    return dbt_bridge.label_learner(
        settings,
        relation(examples),
        relation(counts),
        vocabulary_of(training),
    )


def word_counts(documents):
    words = documents.assign(term=documents.text.str.split()).explode("term")
    return words.groupby(["document_id", "term"]).size().rename("term_count").reset_index()


def fit(learner, previous=None, requested=False):
    """The next fit, or None if the previous one stands."""
    return fits.decide(learner, previous, is_requested=requested, is_accepted=False).fit


def events(stored, event):
    return [entry["id"] for entry in stored.value("lineage") if entry["event"] == event]


def scores(stored, split="train"):
    return {s["metric"]: s["value"] for s in stored.value("scores") if s["split"] == split}


def blobs(centers, size=60, seed=0, first_id=0):
    """Made-up points, a round group about each center."""
    random = np.random.default_rng(seed)
    points = np.concatenate([random.normal(center, 1, (size, 2)) for center in centers])
    return pd.DataFrame(
        {"row_id": first_id + np.arange(len(points)), "x": points[:, 0], "y": points[:, 1]}
    )


def planted_counts(topics, size=60, seed=0, first_id=0, terms_per_topic=15):
    """Made-up baskets. Each draws most of its items from one topic, and the rest from another."""
    random = np.random.default_rng(seed)
    records = []
    for number in range(size * len(topics)):
        main, other = topics[number % len(topics)], random.choice(topics)
        for topic in [main] * 32 + [other] * 8:
            records.append((first_id + number, f"t{topic}_{random.integers(terms_per_topic)}"))
    drawn = pd.DataFrame(records, columns=["document_id", "term"])
    return drawn.groupby(["document_id", "term"]).size().rename("term_count").reset_index()


def tagged_texts(count=400, seed=0):
    """Made-up texts, whose words give their labels away most of the time."""
    random = np.random.default_rng(seed)
    names = ["billing", "login", "shipping", "returns"]
    records = []
    for number in range(count):
        labels = sorted(random.choice(names, random.integers(1, 3), replace=False).tolist())
        words = [f"{label}{random.integers(12)}" for label in labels for _ in range(3)]
        words += [f"{random.choice(names)}{random.integers(12)}" for _ in range(3)]
        words += [f"filler{random.integers(40)}" for _ in range(8)]
        split = ("train", "train", "train", "devtest", "test")[number % 5]
        records.append((number, " ".join(words), labels, split))
    return pd.DataFrame(records, columns=["document_id", "text", "labels", "split"])
