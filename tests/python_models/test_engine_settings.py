"""What holds for all the engines, and can be tested without their extras."""

import subprocess
import sys

import pytest

from learning import fit, label_learner, tagged_texts
from sortyard_models.embeddings.encoder_files import weight_files
from sortyard_models.errors import ModelError
from sortyard_models.labels.settings import LabelSettings


def read(**settings):
    return LabelSettings.check(settings)


@pytest.mark.parametrize(
    ("engine", "package", "extra"),
    [
        ("network", "keras", "networks"),
        ("lstm", "torch", "networks"),
        ("bert", "transformers", "bert"),
    ],
)
def test_a_missing_extra_gives_its_install_command(monkeypatch, engine, package, extra):
    learner = label_learner(tagged_texts(20), engine=engine)
    # ONNX Runtime could run a frozen encoder in the place of transformers.
    for missing in (package, "onnxruntime"):
        monkeypatch.setitem(sys.modules, missing, None)
    with pytest.raises(ModelError) as raised:
        fit(learner)
    assert package in str(raised.value)
    assert f'`pip install ".[{extra}]"` in a clone of Sortyard' in str(raised.value)


def test_fine_tuning_without_its_extra_is_not_sent_to_onnx_runtime(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(ModelError, match=r"\[bert\]") as raised:
        weight_files("sentence-transformers/all-MiniLM-L6-v2", is_trained=True)
    assert "ONNX" not in str(raised.value)


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"hidden_layers": []}, "hidden_layers"),
        ({"engine": "network", "regularization": 1}, "regularization"),
        ({"engine": "network", "lstm_units": [8]}, "lstm_units"),
        ({"engine": "lstm", "input": "baskets"}, "input"),
        ({"engine": "lstm", "phrases": False, "language": "en"}, "language"),
        ({"engine": "lstm", "fine_tune": True}, "fine_tune"),
        ({"engine": "bert", "max_epochs": 2}, "max_epochs"),
        ({"engine": "bert", "fine_tune": True, "regularization": 1}, "regularization"),
    ],
)
def test_a_setting_of_another_engine_is_named(settings, name):
    with pytest.raises(ModelError, match=f"`{name}` does not apply to the engine"):
        read(**settings)


def test_random_embeddings_cannot_be_frozen():
    with pytest.raises(ModelError, match="`freeze_embeddings` needs `embeddings`"):
        read(engine="lstm", freeze_embeddings=True)


def test_each_engine_has_its_own_defaults_and_stores_only_its_own_settings():
    assert (read().max_features, read(engine="network").max_features) == (30_000, 8000)
    assert read(engine="lstm", max_features=None).max_features is None
    assert (read(engine="lstm").max_length, read(engine="bert").max_length) == (100, 256)
    assert "max_length" not in read().fitted()
    assert LabelSettings.from_fit(read(engine="lstm").fitted()) == read(engine="lstm")


def test_the_baseline_is_scored_for_each_label():
    examples = tagged_texts(100)
    examples["labels"] = [["a"] if number % 4 else ["b"] for number in range(100)]
    found = fit(label_learner(examples)).value("baseline_label_scores")
    rates = [(row["precision"], row["recall"]) for row in found if row["split"] == "test"]
    assert rates == [(0.75, 1), (0, 0)]


def test_the_bridge_and_the_default_engine_import_no_framework():
    script = """
import sys
from sortyard_models.dbt_bridge import labels
from sortyard_models.labels.scoring import engine_for
engine_for(labels.LabelSettings()).identity()
sys.exit(any(name in sys.modules for name in ("keras", "torch", "transformers", "gensim")))
"""
    subprocess.run([sys.executable, "-c", script], check=True)
