"""A Hugging Face sentence encoder, as a function from texts to vectors of unit length."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sortyard_models import progress
from sortyard_models.embeddings.digests import files_digest
from sortyard_models.embeddings.encoder_files import weight_files
from sortyard_models.embeddings.static import Vectors, unit_rows
from sortyard_models.errors import ModelError
from sortyard_models.resources import thread_count

PADDING = -1
USUAL_LENGTH = 256
_BATCH_TOKENS = 2048
# No tokenizer makes a token of more characters than this, on average.
_CHARACTERS_PER_TOKEN = 20

TokenIds = NDArray[np.int32]  # (n_texts, n_tokens)


class Embedder(Protocol):
    """An encoder, bound to a model's documents."""

    @property
    def encoder(self) -> Encoder: ...

    def embed(self, keys: pa.Array) -> Vectors: ...


@dataclass(frozen=True)
class Encoder:
    name: str
    max_length: int | None = None  # by default the usual one, or as many as it can read
    is_trained: bool = False

    @cached_property
    def _files(self) -> tuple[Path, list[Path]]:
        return weight_files(self.name, is_trained=self.is_trained)

    @property
    def folder(self) -> Path:
        return self._files[0]

    @property
    def digest(self) -> str:
        others = (self.folder / name for name in ("config.json", "tokenizer.json"))
        return files_digest(*sorted([*self._files[1], *filter(Path.exists, others)]))

    def token_ids(self, texts: list[str]) -> TokenIds:
        """Each text's first tokens, then `PADDING`."""
        length, tokenizer = self._length, self._tokenizer
        token_ids = np.full((len(texts), length), PADDING, np.int32)
        for row, text in zip(token_ids, texts, strict=True):
            found = tokenizer.encode(text[: length * _CHARACTERS_PER_TOKEN])
            # A tokenizer's file may ask for padding and a length of its own.
            ids = found.ids[: sum(found.attention_mask)]
            ids = ids if len(ids) <= length else [*ids[: length - 1], ids[-1]]
            row[: len(ids)] = ids
        return token_ids

    def embed(self, texts: list[str]) -> Vectors:
        """Texts of one length are run together, so that no padding is paid for."""
        token_ids = self.token_ids(texts)
        lengths = (token_ids != PADDING).sum(axis=1)
        batches = [
            batch
            for length in np.unique(lengths)
            for rows in [np.flatnonzero(lengths == length)]
            for batch in np.array_split(
                rows, min(len(rows) * length // _BATCH_TOKENS + 1, len(rows))
            )
        ]
        parts = [
            self._run(token_ids[batch, : lengths[batch[0]]])
            for batch in progress.track(batches, f"Embedding {len(texts):,} texts")
        ]
        return unit_rows(np.vstack(parts))[np.argsort(np.concatenate(batches))]

    @cached_property
    def _run(self) -> Callable[[TokenIds], Vectors]:
        weights = self._files[1][0]
        if weights.suffix != ".onnx":
            from sortyard_models.embeddings.torch_runtime import PooledTokens

            return PooledTokens(self).embed
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = thread_count()
        with self.loading():
            session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])

        def run(token_ids: TokenIds) -> Vectors:
            ids = token_ids.astype(np.int64)
            known = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            states = session.run(None, {i.name: known[i.name] for i in session.get_inputs()})[0]
            if states.ndim == 3:
                states = states[:, 0] if self.pools_first_token else states.mean(axis=1)
            return np.asarray(states, np.float32)

        return run

    @property
    def pools_first_token(self) -> bool:
        return bool(self._config("1_Pooling/config.json").get("pooling_mode_cls_token"))

    @contextmanager
    def loading(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Each file format has a reader with errors of its own.
            cause = str(error).strip().partition("\n")[0]
            raise ModelError(f"The encoder in {self.folder} cannot be loaded: {cause}") from None

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        if not (file := self.folder / "tokenizer.json").exists():
            raise ModelError(f"The encoder in {self.folder} has no {file.name}.")
        with self.loading():
            return Tokenizer.from_str(json.dumps(self._config(file.name) | {"truncation": None}))

    @cached_property
    def _length(self) -> int:
        most = min(
            self._config("config.json").get("max_position_embeddings", 512),
            self._config("tokenizer_config.json").get("model_max_length", np.inf),
        )
        length = self.max_length or min(USUAL_LENGTH, most)
        if not 3 <= length <= most:
            raise ModelError(
                f"Bad value {length} for the setting `max_length`: this encoder reads from "
                f"3 to {most} tokens."
            )
        return int(length)

    def _config(self, name: str) -> dict[str, Any]:
        file = self.folder / name
        with self.loading():
            return dict(json.loads(file.read_bytes())) if file.exists() else {}
