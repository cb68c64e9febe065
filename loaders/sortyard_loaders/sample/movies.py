"""Made-up films whose plots use their genres' words, in the CMU corpus's format."""

import gzip
import io
import json
import tarfile
from itertools import accumulate
from pathlib import Path
from random import Random

from sortyard_loaders.sample.words import FILLER_WORDS, GENRE_WORDS, SHARED_WORDS
from sortyard_loaders.study_tables import MOVIE_ARCHIVE

__all__ = ["GENRE_WORDS", "write_movies"]

PLOT_COUNT = 1_200
_FIRST_ID = 900_000_001
_GENRE_KEYS = {genre: f"/m/madeup_genre{i}" for i, genre in enumerate(GENRE_WORDS)}
_SENTENCE_LENGTH = 11


def write_movies(folder: Path, random: Random) -> None:
    plots, films = [], []
    # The last film has no plot.
    for number in range(PLOT_COUNT + 1):
        movie_id = _FIRST_ID + number
        genres = random.sample(list(GENRE_WORDS), random.choice((1, 1, 1, 2, 2, 3)))
        if number < PLOT_COUNT:
            plots.append(f"{movie_id}\t{_plot(genres, random)}\n")
        has_metadata, has_genres = number != 7, number != 11
        if has_metadata:
            films.append(_film(movie_id, genres if has_genres else [], random))
    # As in the real corpus, the two files are in different orders.
    random.shuffle(plots)

    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for name, lines in ("movie.metadata.tsv", films), ("plot_summaries.txt", plots):
            content = "".join(lines).encode()
            member = tarfile.TarInfo(f"MovieSummaries/{name}")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MOVIE_ARCHIVE).write_bytes(gzip.compress(archive.getvalue(), 3, mtime=0))


def _plot(genres: list[str], random: Random) -> str:
    length = random.randint(40, 80)
    words = _draw(FILLER_WORDS, length, random) + _draw(SHARED_WORDS, length // 5, random)
    for genre in genres:
        words += _draw(GENRE_WORDS[genre], length // len(genres), random)
    # A few words of another genre, so that a classifier has something to get wrong.
    words += _draw(random.choice(list(GENRE_WORDS.values())), random.randint(0, 6), random)
    random.shuffle(words)
    sentences = (words[i : i + _SENTENCE_LENGTH] for i in range(0, len(words), _SENTENCE_LENGTH))
    plot = " ".join(" ".join(sentence).capitalize() + "." for sentence in sentences)
    # The real plots have unbalanced quotes, which make a careless reader merge rows.
    return '"' + plot if random.random() < 0.01 else plot


def _draw(words: tuple[str, ...], count: int, random: Random) -> list[str]:
    """Draw words with falling frequencies, the first word the most often."""
    weights = list(accumulate(1 / (rank + 8) for rank in range(len(words))))
    return random.choices(words, cum_weights=weights, k=count)


def _film(movie_id: int, genres: list[str], random: Random) -> str:
    number = movie_id - _FIRST_ID + 1
    subject = random.choice(GENRE_WORDS[genres[0]][:12] if genres else SHARED_WORDS)
    date = f"{random.randint(1930, 2012)}-{random.randint(1, 12):02}-{random.randint(1, 28):02}"
    fields = (
        movie_id,
        f"/m/madeup{number}",
        f"Made-up {subject.title()} {number}",
        # Real dates are whole, a month, a year or absent.
        date[: random.choice((10, 10, 10, 7, 4, 4, 0))],
        random.randint(10**5, 10**8) if random.random() < 0.3 else "",
        float(random.randint(70, 160)) if random.random() < 0.9 else "",
        json.dumps({"/m/madeup_language": "English Language"}),
        json.dumps({"/m/madeup_country": "Made-up Country"}),
        json.dumps({_GENRE_KEYS[genre]: genre for genre in genres}),
    )
    return "\t".join(map(str, fields)) + "\n"
