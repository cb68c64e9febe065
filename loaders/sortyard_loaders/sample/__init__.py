"""Made-up LEGO and movie files in the publishers' formats, with structure planted in them."""

from pathlib import Path
from random import Random

from sortyard_loaders.sample.lego import PALETTES, write_lego
from sortyard_loaders.sample.movies import GENRE_WORDS, write_movies

__all__ = ["GENRE_WORDS", "PALETTES", "write_sample"]


def write_sample(data_dir: Path, *, seed: int = 0) -> None:
    """Write `lego/` and `movies/` under a folder. One seed always gives the same bytes."""
    write_lego(data_dir / "lego", Random(seed))
    write_movies(data_dir / "movies", Random(seed))
