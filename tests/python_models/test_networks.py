"""The `network` and `lstm` engines, on made-up texts."""

import io
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn import metrics
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import MultiLabelBinarizer

from learning import fit, label_learner, scores, tagged_texts
from optional import needs_gensim
from sortyard_models.errors import ModelError
from sortyard_models.labels.extras import require_extra
from sortyard_models.labels.neural.words import commonest_words, encode_words
from sortyard_models.labels.scoring import predictions
from support import rows, sortyard

pytestmark = pytest.mark.slow

SMALL_LSTM = {"engine": "lstm", "max_length": 20, "embedding_size": 16, "lstm_units": [16]}


@pytest.fixture(autouse=True, scope="module")
def _extra():
    try:
        require_extra("network")
    except ModelError as error:
        pytest.skip(str(error))


def trained(examples=None, **settings):
    return fit(label_learner(tagged_texts() if examples is None else examples, **settings))


def weights_of(stored):
    with np.load(io.BytesIO(stored.value("network_weights")), allow_pickle=False) as archive:
        return list(archive.values())


def curve(stored, metric, split="devtest"):
    found = stored.value("epochs")
    return [row["value"] for row in found if (row["split"], row["metric"]) == (split, metric)]


def probabilities_of(stored, examples):
    """With at most five labels, every one is among the likeliest."""
    found = predictions(label_learner(examples).documents, stored).to_pandas()
    return found.pivot(index="document_id", columns="label", values="probability").to_numpy()


@pytest.mark.parametrize(("engine", "count"), [("network", 2_904_363), ("lstm", 950_003)])
def test_the_published_networks_have_their_parameter_counts(engine, count):
    texts = [" ".join(f"w{(row * 50 + i) % 8000}" for i in range(50)) for row in range(363)]
    labels = [[f"label{row}"] for row in range(363)]
    examples = pd.DataFrame(
        {"document_id": range(363), "text": texts, "labels": labels, "split": "train"}
    )
    stored = trained(examples, engine=engine, max_epochs=1)
    assert sum(array.size for array in weights_of(stored)) == count


def test_the_network_is_a_sigmoid_of_tf_idf_and_its_epochs_are_scored_as_scikit_learn_does():
    examples = tagged_texts()
    stored = trained(examples, engine="network")
    vectorizer = TfidfVectorizer(sublinear_tf=True).fit(examples.text[examples.split == "train"])
    kernel, bias = weights_of(stored)
    expected = expit(vectorizer.transform(examples.text) @ kernel + bias)
    assert probabilities_of(stored, examples) == pytest.approx(expected, abs=1e-5)
    assert scores(stored, "test")["micro_f1"] > 0.8

    truth = MultiLabelBinarizer().fit_transform(examples.labels)
    for split in "train", "devtest":
        actual, found = truth[examples.split == split], expected[examples.split == split]
        predicted = found >= stored.vector("thresholds")
        oracle = {
            "loss": metrics.log_loss(actual.ravel(), found.ravel()),
            "accuracy": metrics.accuracy_score(actual.ravel(), predicted.ravel()),
            "micro_f1": metrics.f1_score(actual, predicted, average="micro"),
        }
        chosen = {
            name: curve(stored, name, split)[stored.value("chosen_epoch") - 1] for name in oracle
        }
        assert chosen == pytest.approx(oracle, abs=1e-5)
    best = max(stored.value("top_terms"), key=lambda row: row["weight"])
    assert best["term"].startswith(best["label"])


@pytest.mark.parametrize(
    ("by", "metric", "best"), [("f1", "micro_f1", np.argmax), ("loss", "loss", np.argmin)]
)
def test_the_best_epoch_on_devtest_is_kept_and_training_stops_early(by, metric, best):
    stored = trained(engine="network", learning_rate=0.3, choose_epoch_by=by, patience=3)
    values = curve(stored, metric)
    assert stored.value("chosen_epoch") == best(values) + 1 == len(values) - 3


def test_stacked_lstms_with_a_hidden_layer_learn_and_score_as_keras_own_layers_do():
    from sortyard_models.labels.neural.backend import keras

    examples = tagged_texts(600)
    settings = SMALL_LSTM | {"lstm_units": [16, 12], "hidden_layers": [10]}
    stored = trained(examples, **settings, batch_size=32, dropout=0.1, max_epochs=20)
    assert scores(stored, "test")["micro_f1"] > 0.75

    layers = keras.layers
    plain = keras.Sequential(
        [
            keras.Input((20,)),
            layers.Embedding(len(stored.value("terms")) + 1, 16),
            layers.LSTM(16, return_sequences=True),
            layers.LSTM(12),
            layers.Dense(10, activation="relu"),
            layers.Dense(4, activation="sigmoid"),
        ]
    )
    plain.set_weights(weights_of(stored))
    sequences = encode_words(examples.text, stored.value("terms"), 20).features
    expected = plain(sequences).detach().cpu().numpy()
    assert probabilities_of(stored, examples) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("size", [2, 7, 100, None])
def test_words_are_numbered_as_keras_tokenizer_numbers_them(size):
    from sortyard_models.labels.neural.backend import keras

    texts = ["It's A well-known\tCafé; it's\r\nOK_1", "", "?!", *tagged_texts(30).text]
    tokenizer = keras.src.legacy.preprocessing.text.Tokenizer(num_words=size)
    tokenizer.fit_on_texts(texts[:20])
    sequences = tokenizer.texts_to_sequences(texts)
    expected = keras.utils.pad_sequences(sequences, 12, truncating="post")
    found = encode_words(texts, commonest_words(texts[:20], size), 12)
    assert found.features.tolist() == expected.tolist()


@pytest.mark.parametrize(
    "settings",
    [
        {"engine": "network", "hidden_layers": [8]},
        pytest.param(SMALL_LSTM | {"embeddings": "word2vec"}, marks=needs_gensim),
    ],
)
def test_a_fit_depends_on_the_seed_but_not_on_row_order_or_the_test_split(settings):
    examples, settings = tagged_texts(100), settings | {"max_epochs": 2, "dropout": 0.2}
    changed = examples.copy()
    changed["text"] = changed.text.mask(changed.split == "test", "other words login1")
    changed["labels"] = [
        ["x"] if row.split == "test" else row.labels for row in changed.itertuples()
    ]
    first, second = trained(examples, **settings), trained(changed[::-1], **settings)
    for column in "terms", "labels", "thresholds", "epochs", "network_weights":
        assert first.value(column) == second.value(column)
    assert trained(examples, **settings, seed=1).value("epochs") != first.value("epochs")


@pytest.mark.parametrize("settings", [{"engine": "network"}, SMALL_LSTM])
def test_odd_documents_and_a_missing_devtest_split_work(settings):
    odd = pd.DataFrame(
        [(1000, "gibberish", ["never trained"], "test"), (1001, None, [], "train")],
        columns=["document_id", "text", "labels", "split"],
    )
    examples = pd.concat([tagged_texts(50).query("split != 'devtest'"), odd])
    learner = label_learner(examples, **settings, max_epochs=2)
    stored = fit(learner)
    assert {row["split"] for row in stored.value("epochs")} == {"train"}
    status = predictions(learner.documents, stored).to_pandas().set_index("document_id").status
    assert (status[1000], status[1001]) == ("no_known_terms", "empty")


@needs_gensim
@pytest.mark.parametrize("name", ["glove.txt", "word2vec.txt", "word2vec.bin.gz"])
def test_pretrained_vectors_are_read_and_a_changed_file_causes_a_refit(tmp_path, name):
    from gensim.models import KeyedVectors

    def write(vector):
        vectors = KeyedVectors(3)
        vectors.add_vectors(["absent", "login1"], [[9, 9, 9], vector])
        vectors.save_word2vec_format(
            str(tmp_path / name), binary="bin" in name, write_header="glove" not in name
        )

    settings = SMALL_LSTM | {"embeddings": str(tmp_path / name), "embedding_size": 3}
    learner = label_learner(tagged_texts(50), **settings, freeze_embeddings=True, max_epochs=1)
    write([1, 2, 3])
    stored = fit(learner)
    embedding = weights_of(stored)[0]
    assert embedding[stored.value("terms").index("login1") + 1].tolist() == [1, 2, 3]
    assert embedding.sum() == 6
    assert fit(learner, stored) is None
    write([1, 2, 4.5])
    assert fit(learner, stored).value("reason") == "settings changed: embeddings_digest"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "`embeddings` names no file"),
        ("", "is not a GloVe or word2vec file"),
        ("some other text\n", "is not a GloVe or word2vec file"),
        ("login1 1 2 3\n", "have 3 dimensions, but the setting `embedding_size` is 2"),
        ("absent 1 2\n", "has a vector for none"),
        ("login1 1 nan\n", "not a finite number"),
    ],
)
@needs_gensim
def test_a_bad_embeddings_file_is_named(tmp_path, content, message):
    path = tmp_path / "vectors.txt"
    if content is not None:
        path.write_text(content)
    with pytest.raises(ModelError, match=message):
        trained(tagged_texts(50), engine="lstm", embeddings=str(path), embedding_size=2)


def test_a_var_turns_each_movie_classifier_on_and_off(demo, tmp_path):
    workspace = shutil.copytree(demo, tmp_path / "demo")
    marts = "genre_predictions", "classifier_scores", "classifier_genre_scores", "classifier_epochs"

    def classifiers_after(variables):
        selection = [word for mart in marts for word in ("--select", f"+movie_{mart}")]
        sortyard(workspace, "refresh", *selection, "--vars", variables)
        query = "select distinct classifier from movie_{} where classifier in ('network', 'lstm')"
        return [sorted(rows(workspace, query.format(mart))) for mart in marts]

    on = "{movie_network: true, movie_lstm: {max_epochs: 2, max_length: 10}}"
    assert classifiers_after(on) == [[("lstm",), ("network",)]] * 4
    query = "select max(epoch), count(*) filter (is_chosen) from movie_classifier_epochs"
    assert rows(workspace, f"{query} where classifier = 'lstm'") == [(2, 6)]
    assert classifiers_after("{movie_network: false, movie_lstm: null}") == [[]] * 4
