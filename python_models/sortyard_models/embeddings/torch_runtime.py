"""An encoder in PyTorch, for one that has no ONNX file or is to be trained."""

from typing import Any

import numpy as np
import torch
import transformers

from sortyard_models.embeddings.encoder import PADDING, Encoder, TokenIds
from sortyard_models.embeddings.static import Vectors
from sortyard_models.resources import thread_count

BATCH_ROWS = 16


class PooledTokens(torch.nn.Module):  # type: ignore[misc]
    """The last layer, pooled over a text's tokens as sentence-transformers does it."""

    def __init__(self, files: Encoder) -> None:
        super().__init__()
        torch.set_num_threads(thread_count())
        transformers.logging.disable_progress_bar()
        with files.loading():
            self.encoder = transformers.AutoModel.from_pretrained(
                files.folder,
                local_files_only=True,
                trust_remote_code=False,
                use_safetensors=True,
                dtype=torch.float32,
            )
        if getattr(self.encoder, "pooler", None) is not None:
            # Its output is not read, and Keras warns of weights that get no gradient.
            self.encoder.pooler.requires_grad_(False)
        self.padding_id = self.encoder.config.pad_token_id or 0
        self.pooled = slice(1 if files.pools_first_token else None)

    def forward(self, token_ids: Any) -> Any:
        is_token = token_ids != PADDING
        # Attention's cost grows with the square of the width, so shared padding is cut off.
        width = int(is_token.sum(dim=1).max())
        token_ids, is_token = token_ids[:, :width].long(), is_token[:, :width]
        states = self.encoder(
            input_ids=token_ids.masked_fill(~is_token, self.padding_id),
            attention_mask=is_token.long(),
        ).last_hidden_state
        sums = (states * is_token[..., None])[:, self.pooled].sum(dim=1)
        return torch.nn.functional.normalize(sums, dim=1)

    def embed(self, token_ids: TokenIds) -> Vectors:
        device = "cuda" if torch.cuda.is_available() else "cpu"
        self.to(device).eval()
        vectors = np.empty((len(token_ids), self.encoder.config.hidden_size), np.float32)
        by_length = np.argsort((token_ids != PADDING).sum(axis=1), kind="stable")
        with torch.no_grad():
            for start in range(0, len(by_length), BATCH_ROWS):
                rows = by_length[start : start + BATCH_ROWS]
                vectors[rows] = self(torch.as_tensor(token_ids[rows], device=device)).cpu().numpy()
        return vectors
