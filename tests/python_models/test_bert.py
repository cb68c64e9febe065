"""The `bert` engine, with all-MiniLM-L6-v2 on made-up sentences."""

import io
import itertools
import shutil
from types import SimpleNamespace

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.special import expit

from learning import fit, scores, vocabulary_of, word_counts
from sortyard.published_model import PublishedModel
from sortyard_models import dbt_bridge
from sortyard_models.embeddings.encoder import Encoder
from sortyard_models.errors import ModelError
from sortyard_models.labels.extras import require_extra
from sortyard_models.labels.linear_engine import ENCODER_LENGTH
from sortyard_models.labels.scoring import predictions
from support import BIN, connect, do, edit, frame, rows, run, sortyard, value

pytestmark = pytest.mark.slow

ONNX_ENCODER = "Xenova/all-MiniLM-L6-v2"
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
        (form.format(word), [label], split)
        for label, form in itertools.product(WORDS, ["{}", "one {}", "we saw a {} there"])
        for word, split in zip(WORDS[label], splits, strict=True)
    ]
    return pd.DataFrame(records, columns=["text", "labels", "split"]).reset_index(
        names="document_id"
    )


@pytest.fixture
def own_encoder(tmp_path):
    return shutil.copytree(Encoder(ENCODER, is_trained=True).folder, tmp_path / "encoder")


def bert(examples, session=None, name="ours", **settings):
    session, counts = session or duckdb.connect(), word_counts(examples)
    return dbt_bridge.label_learner(
        {"engine": "bert", "encoder": ENCODER, **settings},
        session.from_df(examples),
        session.from_df(counts),
        vocabulary_of(counts),
        session=session,
        node=SimpleNamespace(identifier=f"{name}_fit"),
    )


def weights_of(stored):
    with np.load(io.BytesIO(stored.value("network_weights")), allow_pickle=False) as archive:
        return list(archive.values())


def test_a_frozen_encoder_scores_the_mean_of_each_texts_tokens(examples):
    from transformers import AutoModel, AutoTokenizer

    examples.loc[len(examples)] = [99, " ", [], "train"]
    learner = bert(examples, max_length=6)
    stored = fit(learner)
    assert scores(stored, "test")["precision_at_1"] > 0.85

    folder = Encoder(ENCODER, is_trained=True).folder
    model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    weights, intercepts = (
        ENCODER_LENGTH * stored.matrix("encoder_weights"),
        stored.vector("intercepts"),
    )
    found = predictions(learner.documents, stored).to_pandas().set_index("document_id")
    assert found.status[99] == "empty"
    for row in examples[:-1:7].itertuples():
        tokens = tokenizer(row.text, truncation=True, max_length=6, return_tensors="pt")
        mean = model(**tokens).last_hidden_state[0].mean(dim=0).detach().numpy()
        expected = expit(mean / np.linalg.norm(mean) @ weights + intercepts)
        assert found.probability[row.document_id].tolist() == pytest.approx(expected, abs=1e-4)


def test_each_text_is_embedded_once_for_all_models_and_goes_with_its_row(examples, monkeypatch):
    embedded, embed = [], Encoder.embed
    monkeypatch.setattr(
        Encoder, "embed", lambda self, texts: embedded.append(len(texts)) or embed(self, texts)
    )
    session = duckdb.connect()
    stored = fit(bert(examples, session))
    cached = predictions(bert(examples, session, "theirs").documents, stored)
    assert embedded == [54]
    assert cached == predictions(bert(examples).documents, stored)

    embedded.clear()
    examples.loc[0, "text"] = "a small puppy"
    predictions(bert(examples[:20], session).documents, stored)
    fit(bert(examples[:20], session, max_length=4))
    assert embedded == [1, 20]
    query = "select classifier, count(*) from sortyard_meta.embeddings group by all"
    assert session.sql(query).fetchall() == [("ours", 20)]


def test_onnx_runtime_gives_the_vectors_of_pytorch_without_importing_it():
    texts = ["Where is my card?", "", "word " * 400, "Wo ist meine Karte?"]
    assert Encoder(ONNX_ENCODER).embed(texts) == pytest.approx(
        Encoder(ENCODER, is_trained=True).embed(texts), abs=1e-4
    )
    code = (
        "import sys; from sortyard_models.embeddings.encoder import Encoder; "
        f"Encoder('{ONNX_ENCODER}').embed(['a']); print('torch' in sys.modules)"
    )
    assert run(BIN / "python", "-c", code).split()[-1] == "False"


def test_topics_and_labels_share_an_encoder_and_labels_score_with_it_elsewhere(examples, tmp_path):
    examples.assign(labels=examples.labels.str[0]).to_csv(tmp_path / "notes.csv", index=False)
    options = f"note --from notes --id document_id --text text --encoder {ONNX_ENCODER}"
    do(tmp_path, "init .", "load notes.csv", f"add topics {options} --k 3")
    do(tmp_path, f"add labels {options} --labels labels --split split", "refresh")
    assert value(tmp_path, "select count(*) from sortyard_meta.embeddings") == 54
    assert (
        value(
            tmp_path,
            "select value from note_label_scores where (split, metric) = ('test', 'accuracy')",
        )
        > 0.85
    )
    given = pa.Table.from_pandas(examples[["document_id", "text"]])
    scored = PublishedModel.read(tmp_path / "sortyard.duckdb", "note_labels").score(given)
    assert scored["top_probability"].to_pylist() == pytest.approx(
        frame(tmp_path, "from note_label_assignments").top_probability.tolist(), abs=1e-4
    )


def test_fine_tuning_moves_the_encoder_and_its_stored_weights_score_alike(examples):
    from safetensors.numpy import load_file

    learner = bert(examples, fine_tune=True, max_epochs=2, choose_epoch_by="loss")
    stored = fit(learner)
    assert scores(stored, "test")["precision_at_1"] > 0.85
    original = load_file(Encoder(ENCODER, is_trained=True).folder / "model.safetensors")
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
    sortyard(tmp_path, "refresh", "--vars", "{note_labels: {engine: bert, single_label: false}}")
    assert rows(tmp_path, "select count(*) from sortyard_meta.embeddings") == [(54,)]
    distinct = "select count(distinct round(probability, 4)) > 3 from note_label_predictions"
    assert rows(tmp_path, distinct) == [(True,)]

    # If scoring every row anew embedded the texts again, their probabilities would still differ.
    with connect(tmp_path, read_only=False) as connection:
        connection.execute("update sortyard_meta.embeddings set embedding = repeat([0], 384)")
    sortyard(tmp_path, "refresh", "--full-refresh")
    assert rows(tmp_path, distinct) == [(False,)]
