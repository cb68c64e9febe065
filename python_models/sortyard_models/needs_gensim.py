"""gensim is not installed with Sortyard, since it has no wheel for today's Pythons."""

from importlib.util import find_spec

from sortyard_models.errors import ModelError


def require_gensim(user: str, alternative: str) -> None:
    if find_spec("gensim") is None:
        raise ModelError(
            f"{user} needs gensim, which is not installed: it has no wheel for Python 3.14 or "
            f"later. Compile it with `make gensim` in a clone of Sortyard, or {alternative}."
        )
