"""A Hugging Face encoder as a function from texts to vectors of unit length."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from sortyard_models.errors import ModelError
from sortyard_models.resources import thread_count

PADDING = -1
BATCH_ROWS = 16


class MeanOfTokens(torch.nn.Module):  # type: ignore[misc]
    """The mean of the last layer over a text's tokens, as sentence-transformers pools them."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        torch.set_num_threads(thread_count())
        self.encoder = _load(
            transformers.AutoModel, folder, use_safetensors=True, dtype=torch.float32
        )
        if getattr(self.encoder, "pooler", None) is not None:
            # Its output is not read, and Keras warns of weights that get no gradient.
            self.encoder.pooler.requires_grad_(False)
        self.padding_id = self.encoder.config.pad_token_id or 0

    def forward(self, token_ids: Any) -> Any:
        is_token = token_ids != PADDING
        # Attention's cost grows with the square of the width, so shared padding is cut off.
        width = int(is_token.sum(dim=1).max())
        token_ids, is_token = token_ids[:, :width].long(), is_token[:, :width]
        states = self.encoder(
            input_ids=token_ids.masked_fill(~is_token, self.padding_id),
            attention_mask=is_token.long(),
        ).last_hidden_state
        return torch.nn.functional.normalize((states * is_token[..., None]).sum(dim=1), dim=1)

    def embed(self, token_ids: NDArray[np.int32]) -> NDArray[np.float32]:
        device = "cuda" if torch.cuda.is_available() else "cpu"
        self.to(device).eval()
        vectors = np.empty((len(token_ids), self.encoder.config.hidden_size), np.float32)
        by_length = np.argsort((token_ids != PADDING).sum(axis=1), kind="stable")
        with torch.no_grad():
            for start in range(0, len(by_length), BATCH_ROWS):
                rows = by_length[start : start + BATCH_ROWS]
                vectors[rows] = self(torch.as_tensor(token_ids[rows], device=device)).cpu().numpy()
        return vectors


def tokenize(folder: Path, texts: list[str], max_length: int) -> NDArray[np.int32]:
    """(n_texts, max_length): each text's first tokens, then `PADDING`."""
    tokenizer = _load(transformers.AutoTokenizer, folder)
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ModelError(f"The encoder in {folder} has no tokenizer files.")
    positions = getattr(_load(transformers.AutoConfig, folder), "max_position_embeddings", np.inf)
    least = tokenizer.num_special_tokens_to_add() + 1
    most = min(tokenizer.model_max_length, positions)
    if not least <= max_length <= most:
        raise ModelError(
            f"Bad value {max_length} for the setting `max_length`: this encoder reads from "
            f"{least} to {most} tokens."
        )
    token_ids = np.full((len(texts), max_length), PADDING, np.int32)
    for row, text in zip(token_ids, texts, strict=True):
        found = tokenizer(text, truncation=True, max_length=max_length)["input_ids"]
        row[: len(found)] = found
    return token_ids


def _load(kind: Any, folder: Path, **options: Any) -> Any:
    transformers.logging.disable_progress_bar()
    try:
        return kind.from_pretrained(
            folder, local_files_only=True, trust_remote_code=False, **options
        )
    except Exception as error:  # Each file format has a reader with errors of its own.
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(f"The encoder in {folder} cannot be loaded: {cause}") from None
