"""The `bert` engine, with all-MiniLM-L6-v2 on made-up sentences."""

import io
import itertools
import shutil
from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from learning import fit, label_learner, scores
from sortyard_models.dbt_bridge.embeddings import EmbeddingTable
from sortyard_models.errors import ModelError
from sortyard_models.labels.extras import require_extra
from sortyard_models.labels.neural.encoder_files import encoder_folder
from sortyard_models.labels.scoring import predictions
from support import connect, edit, rows, sortyard

pytestmark = pytest.mark.slow

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
# The test split has other words than training, so only a pretrained encoder can label it.
WORDS = {
    "animal": ["dog", "cat", "horse", "sheep", "rabbit", "goat"],
    "fruit": ["apple", "pear", "banana", "cherry", "mango", "peach"],
    "vehicle": ["car", "truck", "bus", "train", "van", "motorcycle"],
}


@pytest.fixture(autouse=True, scope="module")
def _extra():
    try:
        require_extra("bert")
    except ModelError as error:
        pytest.skip(str(error))


@pytest.fixture
def examples():
    splits = ["train"] * 4 + ["devtest", "test"]
    records = [
        (frame.format(word), [label], split)
        for label, frame in itertools.product(WORDS, ["{}", "one {}", "we saw a {} there"])
        for word, split in zip(WORDS[label], splits, strict=True)
    ]
    return pd.DataFrame(records, columns=["text", "labels", "split"]).reset_index(
        names="document_id"
    )


@pytest.fixture
def own_encoder(tmp_path):
    return shutil.copytree(encoder_folder(ENCODER), tmp_path / "encoder")


def bert(examples, cache=None, **settings):
    learner = label_learner(examples, **{"engine": "bert", "encoder": ENCODER, **settings})
    return replace(learner, documents=replace(learner.documents, embedding_cache=cache))


def weights_of(stored):
    with np.load(io.BytesIO(stored.value("network_weights")), allow_pickle=False) as archive:
        return list(archive.values())


def test_a_frozen_encoder_scores_the_mean_of_each_texts_tokens(examples):
    from transformers import AutoModel, AutoTokenizer

    examples.loc[len(examples)] = [99, " ", [], "train"]
    learner = bert(examples, max_length=6)
    stored = fit(learner)
    assert scores(stored, "test")["precision_at_1"] > 0.85

    folder = encoder_folder(ENCODER)
    model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    weights, intercepts = weights_of(stored)
    found = predictions(learner.documents, stored).to_pandas().set_index("document_id")
    assert found.status[99] == "empty"
    for row in examples[:-1:7].itertuples():
        tokens = tokenizer(row.text, truncation=True, max_length=6, return_tensors="pt")
        mean = model(**tokens).last_hidden_state[0].mean(dim=0).detach().numpy()
        expected = expit(mean / np.linalg.norm(mean) @ weights + intercepts)
        assert found.probability[row.document_id].tolist() == pytest.approx(expected, abs=1e-4)


def test_the_cache_embeds_only_new_texts_and_drops_those_that_are_gone(examples, monkeypatch):
    from sortyard_models.labels.neural.encoder import MeanOfTokens

    embedded, embed = [], MeanOfTokens.embed
    monkeypatch.setattr(
        MeanOfTokens, "embed", lambda self, ids: embedded.append(len(ids)) or embed(self, ids)
    )
    session = duckdb.connect().execute("create schema sortyard_meta")
    cache = EmbeddingTable(session, "ours")
    EmbeddingTable(session, "theirs").add({"kept": np.ones(3, np.float32)})
    stored = fit(bert(examples, cache))
    cached = predictions(bert(examples, cache).documents, stored)
    assert embedded == [54]
    assert cached == predictions(bert(examples).documents, stored)

    embedded.clear()
    examples.loc[0, "text"] = "a small puppy"
    predictions(bert(examples[:20], cache).documents, stored)
    fit(bert(examples[:20], cache, max_length=4))
    assert embedded == [1, 20]
    query = "select classifier, count(*) from sortyard_meta.embeddings group by all order by all"
    assert session.sql(query).fetchall() == [("ours", 20), ("theirs", 1)]


def test_fine_tuning_moves_the_encoder_and_its_stored_weights_score_alike(examples):
    from safetensors.numpy import load_file

    learner = bert(examples, fine_tune=True, max_epochs=2, choose_epoch_by="loss")
    stored = fit(learner)
    assert scores(stored, "test")["precision_at_1"] > 0.85
    original = load_file(encoder_folder(ENCODER) / "model.safetensors")
    before = original["embeddings.word_embeddings.weight"]
    [after] = [array for array in weights_of(stored) if array.shape == before.shape]
    assert 0 < np.abs(after - before).max() < 0.01

    found = (
        predictions(learner.documents, stored)
        .to_pandas()
        .merge(examples.query("split == 'devtest'"))
    )
    errors = found.probability - (found.label == found.labels.str[0])
    assert np.square(errors).mean() == pytest.approx(scores(stored, "devtest")["brier"], rel=1e-3)


def test_a_changed_folder_causes_a_refit(examples, own_encoder):
    learner = bert(examples, encoder=str(own_encoder))
    stored = fit(learner)
    assert fit(learner, stored) is None
    edit(own_encoder / "config.json", '"gelu"', '"relu"')
    with pytest.raises(ModelError, match="has changed since the fit"):
        predictions(learner.documents, stored)
    assert fit(learner, stored).value("reason") == "settings changed: encoder_digest"


def test_a_bad_encoder_is_named(examples, own_encoder):
    with pytest.raises(ModelError, match="`max_length`: this encoder reads from 3 to 512 tokens"):
        fit(bert(examples, max_length=513))
    with pytest.raises(ModelError, match="is not a folder, and cannot be downloaded"):
        fit(bert(examples, encoder=str(own_encoder / "absent")))
    (own_encoder / "model.safetensors").write_text("cut short")
    with pytest.raises(ModelError, match="cannot be loaded"):
        fit(bert(examples, encoder=str(own_encoder)))
    (own_encoder / "model.safetensors").rename(own_encoder / "pytorch_model.bin")
    with pytest.raises(ModelError, match=r"has no \.safetensors weights"):
        fit(bert(examples, encoder=str(own_encoder)))


def test_a_users_project_keeps_its_embeddings_in_the_warehouse(examples, tmp_path):
    examples.assign(labels=examples.labels.str[0]).to_csv(tmp_path / "notes.csv", index=False)
    sortyard(tmp_path, "init", ".")
    sortyard(tmp_path, "load", "notes.csv")
    columns = ["--id", "document_id", "--text", "text", "--labels", "labels", "--split", "split"]
    sortyard(tmp_path, "add", "labels", "note", "--from", "notes", *columns)
    sortyard(tmp_path, "refresh", "--vars", "{note_labels: {engine: bert}}")
    assert rows(tmp_path, "select count(*) from sortyard_meta.embeddings") == [(54,)]
    distinct = "select count(distinct round(probability, 4)) > 3 from note_label_predictions"
    assert rows(tmp_path, distinct) == [(True,)]

    # If the next refresh embedded the texts again, their probabilities would still differ.
    with connect(tmp_path, read_only=False) as connection:
        connection.execute("update sortyard_meta.embeddings set embedding = repeat([0], 384)")
    sortyard(tmp_path, "refresh")
    assert rows(tmp_path, distinct) == [(False,)]
