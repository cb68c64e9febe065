"""The `bert` engine with `fine_tune`: a pretrained encoder, trained under one sigmoid layer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from scipy.sparse import csr_array

from sortyard_models.embeddings.encoder import Encoder
from sortyard_models.labels import linear
from sortyard_models.labels.engine import (
    Documents,
    Encoded,
    Examples,
    Probabilities,
    Trained,
    check_encoder,
    text_statuses,
)
from sortyard_models.labels.settings import LabelSettings
from sortyard_models.resources import thread_count
from sortyard_models.rows import Mask
from sortyard_models.stored import StoredFit

ALGORITHM_VERSION = 1


@dataclass(frozen=True)
class FineTunedBertEngine:
    settings: LabelSettings
    encoder: Encoder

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

    def encode(self, documents: Documents, fit: StoredFit, rows: Mask | None) -> Encoded:
        check_encoder(self.encoder, fit)
        texts = [text.strip() for text in documents.texts(rows)]
        return Encoded(self.encoder.token_ids(texts), text_statuses(texts), None)

    def train(self, encoding: StoredFit, train: Examples, devtest: Examples) -> Trained:
        """The head is fitted first, since a random one distorts the encoder as it learns."""
        from sortyard_models.embeddings.torch_runtime import PooledTokens
        from sortyard_models.labels.neural import architectures, training

        training.start(self.settings, train)
        encoder = PooledTokens(self.encoder)
        embeddings = csr_array(encoder.embed(train.features))
        # Without devtest, which must stay unseen to choose the epoch.
        head = linear.fit(
            embeddings,
            train.labels,
            embeddings[:0],
            train.labels[:0],
            seed=self.settings.seed,
            threads=thread_count(),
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
