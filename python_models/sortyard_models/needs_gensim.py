"""gensim is installed with Sortyard only on the Pythons for which it has a wheel."""

from importlib.util import find_spec

from sortyard_models.errors import ModelError


def require_gensim(user: str, alternative: str) -> None:
    if find_spec("gensim") is None:
        raise ModelError(
            f"{user} needs gensim, which is not installed: it has no wheel for Python 3.14 or "
            f"later. Install Sortyard on Python 3.11 to 3.13, or {alternative}."
        )
