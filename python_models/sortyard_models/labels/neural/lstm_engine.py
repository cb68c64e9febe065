"""The `lstm` engine: embedded words, read in order by one LSTM or a stack of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from sortyard_models.embeddings.digests import files_digest
from sortyard_models.errors import ModelError
from sortyard_models.labels.engine import Documents, Encoded, Examples, Probabilities, Trained
from sortyard_models.labels.neural import architectures, blobs, training
from sortyard_models.labels.neural.word_vectors import embeddings_file, starting_vectors
from sortyard_models.labels.neural.words import commonest_words, encode_words
from sortyard_models.labels.settings import LabelSettings
from sortyard_models.rows import Mask
from sortyard_models.stored import StoredFit

ALGORITHM_VERSION = 1


@dataclass(frozen=True)
class LstmEngine:
    settings: LabelSettings

    def identity(self) -> dict[str, Any]:
        path = embeddings_file(self.settings)
        digest = files_digest(path) if path else None
        return {"algorithm_version": ALGORITHM_VERSION, "embeddings_digest": digest}

    def learn_encoding(
        self, documents: Documents, vocabulary: pa.Table, is_train: Mask
    ) -> dict[str, Any]:
        texts = documents.texts(is_train)
        words = commonest_words(texts, self.settings.max_features)
        if not words:
            raise ModelError(
                "The vocabulary is empty: the training split holds no words, or `max_features` "
                "leaves room for none."
            )
        if self.settings.embeddings is None:
            return {"terms": words}
        # The embedding layer's first weights. Training replaces them with the whole network's.
        vectors = starting_vectors(words, texts, self.settings)
        return {"terms": words, "network_weights": blobs.pack([vectors])}

    def encode(self, documents: Documents, fit: StoredFit, rows: Mask | None) -> Encoded:
        return encode_words(documents.texts(rows), fit.value("terms"), self.settings.max_length)

    def train(self, encoding: StoredFit, train: Examples, devtest: Examples) -> Trained:
        training.start(self.settings, train)
        network = self._network(encoding)
        if self.settings.embeddings is not None:
            network.layers[0].set_weights(blobs.unpack(encoding.value("network_weights")))
        training.start_at_label_rates(network, train.labels)
        return training.train(network, self.settings, train, devtest)

    def predictor(self, fit: StoredFit) -> Callable[[Any], Probabilities]:
        return training.predictor(self._network(fit), self.settings, fit)

    def _network(self, fit: StoredFit) -> architectures.Network:
        training.use_one_thread()
        word_count, label_count = len(fit.array("terms")), len(fit.array("labels"))
        return architectures.lstm_network(word_count, self.settings, label_count)
