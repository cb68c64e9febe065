"""The `bert` engine: a pretrained encoder under one sigmoid layer, frozen or fine-tuned."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sortyard_models.errors import ModelError
from sortyard_models.labels import linear
from sortyard_models.labels.engine import Documents, Encoded, Examples, Probabilities, Trained
from sortyard_models.labels.linear.model import sigmoid
from sortyard_models.labels.neural import blobs
from sortyard_models.labels.neural.encoder_files import encoder_digest, encoder_folder
from sortyard_models.labels.settings import LabelSettings
from sortyard_models.resources import thread_count
from sortyard_models.rows import Mask
from sortyard_models.stored import StoredFit

ALGORITHM_VERSION = 1


@dataclass(frozen=True)
class _Bert:
    settings: LabelSettings

    @cached_property
    def folder(self) -> Path:
        return encoder_folder(self.settings.encoder)

    def identity(self) -> dict[str, Any]:
        return {
            "algorithm_version": ALGORITHM_VERSION,
            "head_version": linear.ALGORITHM_VERSION,
            "encoder_digest": encoder_digest(self.folder),
        }

    def learn_encoding(
        self, documents: Documents, vocabulary: pa.Table, is_train: Mask
    ) -> dict[str, Any]:
        return {"encoder_digest": encoder_digest(self.folder)}

    def _texts(self, documents: Documents, fit: StoredFit, rows: Mask | None) -> list[str]:
        if fit.value("encoder_digest") != encoder_digest(self.folder):
            raise ModelError(
                f"The encoder `{self.settings.encoder}` has changed since the fit. "
                "Build the fit's model too."
            )
        return [text.strip() for text in documents.texts(rows)]

    def _token_ids(self, texts: list[str]) -> NDArray[np.int32]:
        from sortyard_models.labels.neural.encoder import tokenize

        return tokenize(self.folder, texts, self.settings.max_length)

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
        texts = self._texts(documents, fit, rows)
        # The key covers all that decides an embedding, so one of another encoder is never found.
        recipe = f"{ALGORITHM_VERSION} {fit.value('encoder_digest')} {self.settings.max_length} "
        hashes = [hashlib.sha256((recipe + text).encode()).hexdigest() for text in texts]
        cache = documents.embedding_cache
        vectors = cache.read(hashes) if cache else {}
        missing = {key: text for key, text in zip(hashes, texts, strict=True) if key not in vectors}
        if missing:
            from sortyard_models.labels.neural.encoder import MeanOfTokens

            token_ids = self._token_ids(list(missing.values()))
            added = dict(zip(missing, MeanOfTokens(self.folder).embed(token_ids), strict=True))
            vectors |= added
            if cache:
                cache.add(added)
        if cache and rows is None:
            cache.keep_only(hashes)
        return Encoded(np.array([vectors[key] for key in hashes]), _statuses(texts), None)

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
        return Encoded(self._token_ids(texts), _statuses(texts), None)

    def train(self, encoding: StoredFit, train: Examples, devtest: Examples) -> Trained:
        """The head is fitted first, since a random one distorts the encoder as it learns."""
        from sortyard_models.labels.neural import architectures, training
        from sortyard_models.labels.neural.encoder import MeanOfTokens

        training.start(self.settings, train)
        encoder = MeanOfTokens(self.folder)
        embeddings = encoder.embed(train.features)
        # Without devtest, which must stay unseen to choose the epoch.
        head = self._head(
            Examples(embeddings, train.labels), Examples(embeddings[:0], train.labels[:0])
        )
        network = architectures.encoder_network(encoder, self.settings, len(head.intercepts))
        network.layers[-1].set_weights([head.weights, head.intercepts])
        return training.train(network, self.settings, train, devtest)

    def predictor(self, fit: StoredFit) -> Callable[[Any], Probabilities]:
        from sortyard_models.labels.neural import architectures, training
        from sortyard_models.labels.neural.encoder import MeanOfTokens

        encoder, label_count = MeanOfTokens(self.folder), len(fit.array("labels"))
        network = architectures.encoder_network(encoder, self.settings, label_count)
        return training.predictor(network, self.settings, fit)


def _statuses(texts: list[str]) -> NDArray[np.str_]:
    return np.where([bool(text) for text in texts], "ok", "empty")
