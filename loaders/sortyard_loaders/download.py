"""Fetches the LEGO and movie data from their publishers into a cache folder."""

import gzip
import os
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path

from sortyard_loaders import limits
from sortyard_loaders.errors import LoadError
from sortyard_loaders.reading.unpacking import CHUNK_SIZE, reporting_damage
from sortyard_loaders.study_tables import LEGO_FILE_STEMS, MOVIE_ARCHIVE

LEGO_URL = "https://cdn.rebrickable.com/media/downloads/"
MOVIES_URL = f"https://www.cs.cmu.edu/~ark/personas/data/{MOVIE_ARCHIVE}"
# Rebrickable renews its files daily, and asks that they be fetched no more often. A daily job
# does not start on the second, so its day is a little short.
_LEGO_MAX_AGE_SECONDS = 23.5 * 60 * 60
_RETRIES = 2
_TIMEOUT_SECONDS = 60


def download_studies(
    cache_dir: Path,
    *,
    lego_url: str | None = None,
    movies_url: str | None = None,
    say: Callable[[str], None] = print,
) -> dict[str, Path]:
    """Bring the cache up to date, and give the sources to pass to `load_studies`.

    `lego_url` is the folder of the `.csv.gz` files and `movies_url` is the archive itself. They
    default to SORTYARD_LEGO_URL and SORTYARD_MOVIES_URL, and then to the publishers' addresses.
    """
    lego_url = lego_url or os.environ.get("SORTYARD_LEGO_URL") or LEGO_URL
    movies_url = movies_url or os.environ.get("SORTYARD_MOVIES_URL") or MOVIES_URL
    lego, movies = cache_dir / "lego", cache_dir / "movies"
    try:
        _renew_lego(lego_url, lego, say)
        if not (movies / MOVIE_ARCHIVE).exists():
            _fetch(movies_url, movies / MOVIE_ARCHIVE)
    except OSError as error:
        raise LoadError(f"{cache_dir} cannot be written: {error.strerror}.") from error
    return {"lego": lego, "movies": movies}


def _renew_lego(url: str, folder: Path, say: Callable[[str], None]) -> None:
    """The tables refer to each other, so they are fetched, and join the cache, as one set."""
    names = [f"{stem}.csv.gz" for stem in LEGO_FILE_STEMS]
    is_whole = all((folder / name).exists() for name in names)
    fetched = min((folder / name).stat().st_mtime for name in names) if is_whole else 0
    if time.time() - fetched < _LEGO_MAX_AGE_SECONDS:
        return
    incoming = folder.with_name("incoming")
    try:
        for name in names:
            _fetch(f"{url.rstrip('/')}/{name}", incoming / name)
    except LoadError as error:
        shutil.rmtree(incoming, ignore_errors=True)
        if not is_whole:
            raise
        day = time.strftime("%Y-%m-%d", time.localtime(fetched))
        say(f"{error} Using the LEGO tables that were fetched on {day}.")
    else:
        if folder.exists():
            shutil.rmtree(folder)
        incoming.rename(folder)


def _fetch(url: str, path: Path) -> None:
    import pooch
    import requests

    def keep_packed(response: requests.Response, **_: object) -> None:
        # Some servers label a .gz file as compressed in transit, and requests would unpack it.
        response.raw.headers.discard("Content-Encoding")

    download = pooch.HTTPDownloader(
        progressbar=sys.stderr.isatty(),
        chunk_size=2**16,
        timeout=_TIMEOUT_SECONDS,
        headers={"Accept-Encoding": "identity"},
        hooks={"response": keep_packed},
    )

    def download_whole(url: str, temporary: str, _: object) -> None:
        download(url, temporary, None)
        try:
            _check_whole(Path(temporary))
        except LoadError as error:
            # pooch tries again on this type of error.
            raise ValueError(str(error)) from error

    path.unlink(missing_ok=True)
    cache = pooch.create(
        path.parent, "", registry={path.name: None}, urls={path.name: url}, retry_if_failed=_RETRIES
    )
    try:
        cache.fetch(path.name, downloader=download_whole)
    except (requests.RequestException, ValueError) as error:
        cause = "no connection" if isinstance(error, requests.ConnectionError) else str(error)
        raise LoadError(
            f"{url} could not be downloaded in {_RETRIES + 1} tries: {cause.rstrip('.')}."
        ) from error


def _check_whole(path: Path) -> None:
    """The publishers give no checksums, but gzip ends with one of its own."""
    label, packed = "what arrived", path.stat().st_size
    with reporting_damage(label), gzip.open(path) as stream:
        while stream.read(CHUNK_SIZE):
            limits.check_unpacked_size(
                label, packed=packed, unpacked=stream.tell(), ceiling=limits.MAX_FILE_BYTES
            )
        if not stream.tell():
            raise LoadError(f"{label} is empty.")
