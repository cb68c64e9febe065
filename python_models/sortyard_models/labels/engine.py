"""What a classifier's engine must do. All engines give the same tables."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from sortyard_models.corpus import Corpus
from sortyard_models.embeddings.encoder import Embedder, Encoder
from sortyard_models.errors import ModelError
from sortyard_models.rows import Mask
from sortyard_models.stored import StoredFit

Probabilities = NDArray[np.float32]  # (n_documents, n_labels)


@dataclass(frozen=True)
class Documents:
    corpus: Corpus
    read_texts: Callable[[], pa.Array]  # in the order of the keys
    embedder: Embedder | None = None

    def texts(self, rows: Mask | None) -> list[str]:
        texts = self.read_texts().cast(pa.large_string()).fill_null("")
        return list((texts if rows is None else texts.filter(rows)).to_pylist())


@dataclass(frozen=True)
class Encoded:
    features: Any  # a row for each document, in whatever form the engine reads
    statuses: NDArray[np.str_]
    unseen_share: float | None


@dataclass(frozen=True)
class Examples:
    features: Any
    labels: sparse.csr_array
    unlabelled: Any = None  # features of further rows, where the examples are few


@dataclass(frozen=True)
class Trained:
    columns: dict[str, Any]  # with `thresholds`
    # From a model that was not trained on devtest, even if the stored one was.
    devtest_probabilities: Probabilities
    # Batches of training rows, each scored by a model that was not trained on it.
    train_probabilities: Callable[[], Iterable[tuple[NDArray[np.intp], Probabilities]]] = list


class Engine(Protocol):
    def identity(self) -> dict[str, Any]:
        """What causes a refit besides the settings: the version, and any pretrained files."""

    def learn_encoding(
        self, documents: Documents, vocabulary: pa.Table, is_train: Mask
    ) -> dict[str, Any]:
        """The columns that `encode` reads, from the training split alone."""

    def encode(self, documents: Documents, fit: StoredFit, rows: Mask | None) -> Encoded: ...

    def train(self, encoding: StoredFit, train: Examples, devtest: Examples) -> Trained: ...

    def predictor(self, fit: StoredFit) -> Callable[[Any], Probabilities]: ...


def text_statuses(texts: list[str]) -> NDArray[np.str_]:
    return np.where([bool(text.strip()) for text in texts], "ok", "empty")


def check_encoder(encoder: Encoder, fit: StoredFit) -> None:
    if fit.value("encoder_digest") != encoder.digest:
        raise ModelError(
            f"The encoder `{encoder.name}` has changed since the fit. Build the fit's model too."
        )
