"""The layers of each network. All end in one sigmoid unit for each label."""

from typing import Any

import numpy as np

from sortyard_models.labels.neural.backend import keras
from sortyard_models.labels.neural.fused_lstm import FusedLstm
from sortyard_models.labels.settings import LabelSettings

Network = Any  # a keras.Sequential


def tf_idf_network(term_count: int, settings: LabelSettings, label_count: int) -> Network:
    return keras.Sequential([keras.Input((term_count,)), *_top_layers(settings, label_count)])


def lstm_network(word_count: int, settings: LabelSettings, label_count: int) -> Network:
    """The embedding's first row stands for padding, and the others for the words."""
    embedding = keras.layers.Embedding(
        word_count + 1, settings.embedding_size, trainable=not settings.freeze_embeddings
    )
    lstms = [
        FusedLstm(
            units,
            return_sequences=depth < len(settings.lstm_units),
            unit_forget_bias=False,
            bias_initializer=_long_memory(settings.max_length),
        )
        for depth, units in enumerate(settings.lstm_units, 1)
    ]
    return keras.Sequential(
        [
            keras.Input((settings.max_length,), dtype="int32"),
            embedding,
            keras.layers.Dropout(settings.dropout),
            *lstms,
            *_top_layers(settings, label_count),
        ]
    )


def encoder_network(encoder: Any, settings: LabelSettings, label_count: int) -> Network:
    width = encoder.encoder.config.hidden_size
    return keras.Sequential(
        [
            keras.Input((settings.max_length,), dtype="int32"),
            keras.layers.TorchModuleWrapper(encoder, output_shape=(None, width)),
            keras.layers.Dense(label_count, activation="sigmoid"),
        ]
    )


def _top_layers(settings: LabelSettings, label_count: int) -> list[Any]:
    dense = [keras.layers.Dense(units, activation="relu") for units in settings.hidden_layers]
    dense.append(keras.layers.Dense(label_count, activation="sigmoid"))
    return [part for layer in dense for part in (keras.layers.Dropout(settings.dropout), layer)]


def _long_memory(length: int) -> Any:
    """Gate biases with which the units start out remembering from a few words to the whole input.

    With Keras' own they forget within a few words. This is "chrono" initialisation.
    """

    def biases(shape: tuple[int], dtype: str | None = None) -> Any:
        units = shape[0] // 4
        forget = np.log(np.linspace(1, length, units))
        # Keras orders the gates as input, forget, cell, output.
        values = np.concatenate([-forget, forget, np.zeros(2 * units)])
        return keras.ops.convert_to_tensor(values, dtype=dtype)

    return biases
