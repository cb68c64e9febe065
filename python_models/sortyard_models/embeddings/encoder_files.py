"""Finds a Hugging Face encoder's files, and downloads them if this machine lacks them."""

from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from sortyard_models.errors import ModelError

ONNX, SAFETENSORS = ["onnx/model.onnx", "model.onnx"], ["*.safetensors"]
# Neither pickled weights nor Python code is ever fetched.
_DOWNLOADED = ["*.json", "*.txt", "*.model"]
_INSTALL = 'Run `pip install ".[{}]"` in a clone of Sortyard.'


def weight_files(encoder: str, *, is_trained: bool = False) -> tuple[Path, list[Path]]:
    """The encoder's folder, and its weights in the lightest format that can be run here."""
    formats = [ONNX] if find_spec("onnxruntime") and not is_trained else []
    formats += [SAFETENSORS] if find_spec("torch") and find_spec("transformers") else []
    if not formats and is_trained:
        raise ModelError(f"Fine-tuning needs PyTorch and transformers. {_INSTALL.format('bert')}")
    if not formats:
        raise ModelError(
            f"A sentence encoder needs ONNX Runtime. {_INSTALL.format('encoder')} "
            f"Or use PyTorch and transformers: {_INSTALL.format('bert')}"
        )
    given = Path(encoder).expanduser()
    # A copy on this machine comes first, so that later refreshes work offline.
    for is_offline in (True, False):
        for patterns in formats:
            folder = given if given.is_dir() else _snapshot(encoder, patterns, is_offline)
            for pattern in patterns if folder else ():
                if folder and (files := sorted(folder.glob(pattern))):
                    return folder, files
    if SAFETENSORS not in formats:
        raise ModelError(
            f"The encoder `{encoder}` has no {ONNX[0]}. Choose one that has, such as "
            f"Xenova/all-MiniLM-L6-v2, or run it with PyTorch: {_INSTALL.format('bert')}"
        )
    raise ModelError(
        f"The encoder `{encoder}` has no .safetensors weights{f' or {ONNX[0]}' * (ONNX in formats)}"
        ". Other formats can run code as they load, and are not read."
    )


def _snapshot(name: str, patterns: list[str], is_offline: bool) -> Path | None:
    from huggingface_hub import snapshot_download

    def download() -> Path:
        wanted = [*_DOWNLOADED, *patterns]
        return Path(snapshot_download(name, allow_patterns=wanted, local_files_only=is_offline))

    if is_offline:
        with suppress(OSError, ValueError):
            return download()
        return None
    try:
        return download()
    except Exception as error:  # The hub's client raises those of its HTTP library too.
        raise ModelError(
            f"The encoder `{name}` is not a folder, and cannot be downloaded from huggingface.co: "
            f"{str(error).strip().partition(chr(10))[0]}"
        ) from None
