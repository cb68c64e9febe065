"""Word vectors that come with the install. They serve English, and need no network.

They are WordLlama's table of token vectors. A term's vector is the sum of its tokens', so a word
that no training text had still has one.
"""

import re
from collections.abc import Sequence
from functools import cache
from importlib.metadata import distribution
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Vectors = NDArray[np.float32]  # (n_rows, n_dimensions)

DIMENSIONS = 256
# The table gives telling words long vectors, and a rare word of many tokens a very long one.
_LENGTH_DAMPING = 0.25
_LONGEST_TERM = 60


def term_vectors(terms: Sequence[str]) -> Vectors:
    tokenizer, table = _table()
    shortened = [term[:_LONGEST_TERM] for term in terms]
    tokens = [found.ids for found in tokenizer.encode_batch(shortened, add_special_tokens=False)]
    starts = np.cumsum([0, *map(len, tokens)])
    used, columns = np.unique([token for ids in tokens for token in ids], return_inverse=True)
    cells = (np.ones(len(columns), np.float32), columns, starts)
    sums = sparse.csr_array(cells, (len(terms), len(used))) @ table[used.astype(int)].astype("f4")
    lengths = np.linalg.norm(sums, axis=1, keepdims=True)
    return np.asarray(sums / np.maximum(lengths, 1e-6) ** _LENGTH_DAMPING, np.float32)


def common_words() -> list[str]:
    """The tokens that are whole words or their starts, the commonest first."""
    tokens = _table()[0].get_vocab()
    is_word = re.compile("\N{LOWER ONE EIGHTH BLOCK}[a-z]{3,}").fullmatch
    return [token[1:] for token in sorted(filter(is_word, tokens), key=tokens.__getitem__)]


def unit_rows(points: Vectors) -> Vectors:
    lengths = np.linalg.norm(points, axis=1, keepdims=True)
    return np.asarray(points / np.maximum(lengths, 1e-12), np.float32)


def folding(features: sparse.csr_array, vectors: Vectors, idf: NDArray[np.float64]) -> Vectors:
    """Takes TF-IDF rows to their texts' vectors, with a mean squared length of 1 on `features`.

    It is linear, so a linear model's weights for the vectors fold into those of the terms.
    """
    projection = vectors / idf[:, None].astype(np.float32)
    points = features[:: features.shape[0] // 5000 + 1] @ projection
    return np.asarray(projection / max(np.linalg.norm(points) / len(points) ** 0.5, 1e-12), "f4")


@cache
def _table() -> tuple[Any, NDArray[np.float16]]:
    """Read as two plain files. Importing their package would set up logging for the process."""
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    locate = distribution("wordllama").locate_file
    tokenizer = locate("wordllama/tokenizers/l2_supercat_tokenizer_config.json")
    [table] = load_file(str(locate("wordllama/weights/l2_supercat_256.safetensors"))).values()
    return Tokenizer.from_file(str(tokenizer)), table
