"""The vectors from which an embedding layer starts: read from a file, or trained by word2vec."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sortyard_models.errors import ModelError
from sortyard_models.labels.neural.words import split_words
from sortyard_models.labels.settings import LabelSettings
from sortyard_models.needs_gensim import require_gensim

# The value of the setting `embeddings` that names no file.
TRAINED = "word2vec"
WORD2VEC_EPOCHS = 20
WORD2VEC_WINDOW = 15


def embeddings_file(settings: LabelSettings) -> Path | None:
    if settings.embeddings is None or settings.embeddings == TRAINED:
        return None
    path = Path(settings.embeddings).expanduser().absolute()
    if not path.is_file():
        raise ModelError(
            f"The setting `embeddings` names no file: {path}. Give a GloVe or word2vec file, or "
            f"`{TRAINED}` to train vectors on the training split."
        )
    return path


def starting_vectors(
    words: Sequence[str], training_texts: Sequence[str], settings: LabelSettings
) -> NDArray[np.float32]:
    """(1 + n_words, embedding_size). Padding, and a word without a vector, get zeros."""
    require_gensim("The setting `embeddings`", "leave the setting out")
    path = embeddings_file(settings)
    known = _read(path) if path else _train(training_texts, settings)
    if known.vector_size != settings.embedding_size:
        raise ModelError(
            f"The vectors in {path} have {known.vector_size} dimensions, but the setting "
            f"`embedding_size` is {settings.embedding_size}."
        )
    vectors = np.zeros((len(words) + 1, known.vector_size), np.float32)
    for number, word in enumerate(words, 1):
        if word in known:
            vectors[number] = known[word]
    if not np.isfinite(vectors).all():
        raise ModelError(f"The vectors in {path} hold a value that is not a finite number.")
    if not vectors.any():
        raise ModelError(f"{path} has a vector for none of the training split's words.")
    return vectors


def _read(path: Path) -> Any:
    from gensim.models import KeyedVectors
    from gensim.utils import open as open_unpacked

    try:
        with open_unpacked(str(path), "rb") as file:
            first_line = file.readline().split()
        # word2vec's formats start with the numbers of words and of dimensions. GloVe's does not.
        has_header = len(first_line) == 2 and all(part.isdigit() for part in first_line)
        return KeyedVectors.load_word2vec_format(
            str(path),
            binary=".bin" in path.suffixes,
            no_header=not has_header,
            unicode_errors="replace",
        )
    except (ValueError, TypeError, EOFError, OSError, NotImplementedError) as error:
        raise ModelError(f"{path} is not a GloVe or word2vec file: {error}") from None


def _train(texts: Sequence[str], settings: LabelSettings) -> Any:
    from gensim.models import Word2Vec

    return Word2Vec(
        [split_words(text) for text in texts],
        vector_size=settings.embedding_size,
        window=WORD2VEC_WINDOW,
        epochs=WORD2VEC_EPOCHS,
        min_count=1,
        seed=settings.seed,
        workers=1,  # More would race, and give other vectors each time.
    ).wv
