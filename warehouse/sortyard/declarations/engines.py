"""Which engine suits a column of text, for `sortyard add topics`."""

import re
from statistics import median

from sortyard_models.text.stop_words import languages_of

# From here on a text says enough for LDA, which then finds the better topics.
LONG_WORDS = 80
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def choose(columns: list[list[str]], language: str | None) -> tuple[str, str]:
    """The engine and the reason for it, from a sample of each column."""
    words = [
        [re.findall(r"\w+", re.sub(r"<[^<>]*>", " ", text.lower())) for text in texts]
        for texts in columns
    ]
    length = round(sum(median(map(len, texts)) for texts in words if texts))
    if length > LONG_WORDS:
        return "native", f"LDA, since the texts are long: typically over {LONG_WORDS} words"
    if not is_english([text for texts in words for text in texts], language):
        return "native", (
            "LDA, since the texts are not all English, which is all that the built-in word vectors "
            f"serve. To group them by meaning, add --encoder {MULTILINGUAL_ENCODER}"
        )
    return (
        "embedding",
        f"embedding, since the texts are short and in English: typically {length} words",
    )


def is_english(documents: list[list[str]], language: str | None) -> bool:
    if language not in (None, "auto", "none"):
        return language == "en"
    letters = "".join(word for document in documents for word in document)
    is_latin = 20 * sum(not letter.isascii() for letter in letters) <= len(letters)
    return is_latin and set(languages_of("auto", documents, least_share=0.2)) <= {"en"}
