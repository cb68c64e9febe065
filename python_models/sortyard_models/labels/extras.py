"""The optional packages that each engine needs."""

from importlib.util import find_spec

from sortyard_models.errors import ModelError

_NETWORKS = ("networks", ("keras", "torch"))
_EXTRAS = {
    "network": _NETWORKS,
    "lstm": _NETWORKS,
    "bert": ("bert", ("keras", "torch", "transformers")),
}


def require_extra(engine: str) -> None:
    """Looks for the packages without importing them, which takes seconds."""
    extra, packages = _EXTRAS.get(engine, ("", ()))
    if missing := [package for package in packages if find_spec(package) is None]:
        raise ModelError(
            f"The engine `{engine}` needs packages that are not installed: {', '.join(missing)}. "
            f'Run `pip install ".[{extra}]"` in a clone of Sortyard.'
        )
