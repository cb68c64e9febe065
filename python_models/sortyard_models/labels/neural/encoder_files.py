"""Finds a Hugging Face encoder's files, and downloads them if this machine lacks them."""

from contextlib import suppress
from pathlib import Path

from sortyard_models.errors import ModelError
from sortyard_models.labels.neural.digests import files_digest

# Neither pickled weights nor Python code is ever fetched.
_DOWNLOADED = ["*.safetensors", "*.json", "*.txt", "*.model"]
_IDENTIFYING = ("*.safetensors", "config.json", "tokenizer.json")


def encoder_folder(encoder: str) -> Path:
    folder = Path(encoder).expanduser()
    if not folder.is_dir():
        folder = _snapshot(encoder)
    if not _has_weights(folder):
        raise ModelError(
            f"The encoder `{encoder}` has no .safetensors weights. Other formats can run code as "
            "they load, and are not read."
        )
    return folder


def encoder_digest(folder: Path) -> str:
    return files_digest(*sorted(path for name in _IDENTIFYING for path in folder.glob(name)))


def _has_weights(folder: Path) -> bool:
    return any(folder.glob("*.safetensors"))


def _snapshot(name: str) -> Path:
    """A copy on this machine comes first, so that later refreshes work offline."""
    from huggingface_hub import snapshot_download

    def download(*, is_offline: bool) -> Path:
        return Path(
            snapshot_download(
                name,
                allow_patterns=_DOWNLOADED,
                ignore_patterns=["*/*"],
                local_files_only=is_offline,
            )
        )

    with suppress(OSError, ValueError):
        if _has_weights(folder := download(is_offline=True)):
            return folder
    try:
        return download(is_offline=False)
    except Exception as error:  # The hub's client raises those of its HTTP library too.
        raise ModelError(
            f"The encoder `{name}` is not a folder, and cannot be downloaded from huggingface.co: "
            f"{str(error).strip().partition(chr(10))[0]}"
        ) from None
