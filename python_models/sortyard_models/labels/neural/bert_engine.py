"""The `bert` engine: a pretrained encoder under one sigmoid layer, frozen or fine-tuned."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sortyard_models.embeddings.encoder import Encoder
from sortyard_models.errors import ModelError
from sortyard_models.labels import linear
from sortyard_models.labels.engine import Documents, Encoded, Examples, Probabilities, Trained
from sortyard_models.labels.linear.model import sigmoid
from sortyard_models.labels.neural import blobs
from sortyard_models.labels.settings import LabelSettings
from sortyard_models.resources import thread_count
from sortyard_models.rows import Mask
from sortyard_models.stored import StoredFit

ALGORITHM_VERSION = 1


@dataclass(frozen=True)
class _Bert:
    settings: LabelSettings

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.settings.encoder, self.settings.max_length, self.settings.fine_tune)

    def identity(self) -> dict[str, Any]:
        return {
            "algorithm_version": ALGORITHM_VERSION,
            "head_version": linear.ALGORITHM_VERSION,
            "encoder_digest": self.encoder.digest,
        }

    def learn_encoding(
        self, documents: Documents, vocabulary: pa.Table, is_train: Mask
    ) -> dict[str, Any]:
        return {"encoder_digest": self.encoder.digest}

    def _texts(self, documents: Documents, fit: StoredFit, rows: Mask | None) -> list[str]:
        if fit.value("encoder_digest") != self.encoder.digest:
            raise ModelError(
                f"The encoder `{self.settings.encoder}` has changed since the fit. "
                "Build the fit's model too."
            )
        return [text.strip() for text in documents.texts(rows)]

    def _head(self, train: Examples, devtest: Examples) -> linear.LinearFit:
        return linear.fit(
            csr_array(train.features),
            train.labels,
            csr_array(devtest.features),
            devtest.labels,
            regularization=self.settings.regularization,
            seed=self.settings.seed,
            threads=thread_count(),
        )


class FrozenBertEngine(_Bert):
    """Imports PyTorch only when a text has no embedding in the cache."""

    def encode(self, documents: Documents, fit: StoredFit, rows: Mask | None) -> Encoded:
        assert documents.embedder
        keys = documents.corpus.keys if rows is None else documents.corpus.keys.filter(rows)
        return Encoded(
            documents.embedder.embed(keys), _statuses(self._texts(documents, fit, rows)), None
        )

    def train(self, encoding: StoredFit, train: Examples, devtest: Examples) -> Trained:
        head = self._head(train, devtest)
        columns = {
            "network_weights": blobs.pack([head.weights, head.intercepts]),
            "thresholds": head.thresholds,
            "regularization": head.regularization,
        }
        return Trained(columns, head.devtest_probabilities)

    def predictor(self, fit: StoredFit) -> Callable[[Any], Probabilities]:
        weights, intercepts = blobs.unpack(fit.value("network_weights"))
        return lambda embeddings: sigmoid(embeddings @ weights + intercepts)


class FineTunedBertEngine(_Bert):
    def encode(self, documents: Documents, fit: StoredFit, rows: Mask | None) -> Encoded:
        texts = self._texts(documents, fit, rows)
        return Encoded(self.encoder.token_ids(texts), _statuses(texts), None)

    def train(self, encoding: StoredFit, train: Examples, devtest: Examples) -> Trained:
        """The head is fitted first, since a random one distorts the encoder as it learns."""
        from sortyard_models.embeddings.torch_runtime import PooledTokens
        from sortyard_models.labels.neural import architectures, training

        training.start(self.settings, train)
        encoder = PooledTokens(self.encoder)
        embeddings = encoder.embed(train.features)
        # Without devtest, which must stay unseen to choose the epoch.
        head = self._head(
            Examples(embeddings, train.labels), Examples(embeddings[:0], train.labels[:0])
        )
        network = architectures.encoder_network(encoder, self.settings, len(head.intercepts))
        network.layers[-1].set_weights([head.weights, head.intercepts])
        return training.train(network, self.settings, train, devtest)

    def predictor(self, fit: StoredFit) -> Callable[[Any], Probabilities]:
        from sortyard_models.embeddings.torch_runtime import PooledTokens
        from sortyard_models.labels.neural import architectures, training

        encoder, label_count = PooledTokens(self.encoder), len(fit.array("labels"))
        network = architectures.encoder_network(encoder, self.settings, label_count)
        return training.predictor(network, self.settings, fit)


def _statuses(texts: list[str]) -> NDArray[np.str_]:
    return np.where([bool(text) for text in texts], "ok", "empty")
