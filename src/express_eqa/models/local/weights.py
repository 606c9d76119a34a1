"""Finding a model's files, and downloading them on first use."""

import hashlib
import json
import logging
from pathlib import Path
from typing import Any

from express_eqa.base.errors import EqaError
from express_eqa.models.cache import CallCache, call_key

_log = logging.getLogger(__name__)

# Repositories often hold the same weights in several formats.
_WANTED = ["*.safetensors", "*.json", "*.txt", "*.model", "*.jinja"]
_UNWANTED = ["*/*", "consolidated*"]


def model_folder(name: str) -> Path:
    """The folder `name`, or else the downloaded copy of the repository `name`."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        if _is_path(name):
            raise EqaError(f"The model folder {name} does not exist.")
        if (found := _downloaded(name)) is None:
            _log.info("Downloading %s. This happens once.", name)
        folder = found or _download(name, _WANTED)
    if missing := _missing_file(folder):
        raise EqaError(f"The model hf:{name} lacks {missing} in {folder}.")
    return folder


def weight_files(folder: Path) -> list[Path]:
    index = folder / "model.safetensors.index.json"
    if index.is_file():
        return [folder / name for name in sorted(set(read_json(index)["weight_map"].values()))]
    return [folder / "model.safetensors"]


def read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise EqaError(f"Cannot read the model file {path}: {error}.") from error


def revision(folder: Path) -> str:
    """Changes when the model does: a repository's commit, or a digest of a folder's sizes and dates."""
    if folder.parent.name == "snapshots":
        return folder.name
    files = [(path.name, path.stat()) for path in sorted(folder.iterdir()) if path.is_file()]
    listing = [(name, status.st_size, status.st_mtime_ns) for name, status in files]
    return hashlib.sha256(repr(listing).encode()).hexdigest()


def content_revision(name: str, cache: CallCache) -> str:
    """The same on every machine that has the same model: a repository's commit, or a digest of its files."""
    if not _is_path(name):
        # A machine that only hands out the work need not have the weights.
        return (_downloaded(name) or _download(name, ["config.json"])).name
    folder = model_folder(name)
    if folder.parent.name == "snapshots":
        return folder.name
    key = call_key("content", revision(folder))
    if (digest := cache.get(key)) is None:
        whole = hashlib.sha256()
        for path in sorted(path for pattern in _WANTED for path in folder.glob(pattern)):
            with path.open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
        cache.put(key, digest := whole.hexdigest()[:16].encode())
    return digest.decode()


def _is_path(name: str) -> bool:
    return name.startswith((".", "/", "~")) or name.count("/") > 1 or Path(name).is_dir()


def _missing_file(folder: Path) -> str | None:
    needed = [folder / "config.json", *weight_files(folder)]
    return next((path.name for path in needed if not path.is_file()), None)


def _downloaded(name: str) -> Path | None:
    """A whole earlier download, found without the network."""
    from huggingface_hub import snapshot_download

    try:
        folder = Path(
            snapshot_download(name, allow_patterns=_WANTED, ignore_patterns=_UNWANTED, local_files_only=True)
        )
    except (OSError, ValueError):
        return None
    return None if _missing_file(folder) else folder


def _download(name: str, files: list[str]) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=files, ignore_patterns=_UNWANTED))
    except Exception as error:  # The errors of its HTTP library, which changes between versions, escape.
        cause = str(error).strip().partition("\n")[0]
        raise EqaError(
            f"hf:{name} is not a folder, and could not be downloaded. Check the name and the network, "
            f"and for a gated model set HF_TOKEN. Cause: {cause}"
        ) from error
