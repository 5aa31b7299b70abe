"""Fetches model files from Hugging Face, once."""

import hashlib
from pathlib import Path

from numseek.indexer.errors import NumseekError

# The cache would otherwise lose a model as soon as any program saw a newer commit of its repository.
_PINNED = {"Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9"}


def model_file(repository: str, filename: str) -> str:
    """The file's local path. A cached file is used without touching the network."""
    if cached := _cached(repository, filename):
        return cached
    from huggingface_hub import hf_hub_download

    try:
        return hf_hub_download(repository, filename, revision=_PINNED.get(repository))
    except Exception as error:  # the hub client raises its HTTP library's errors as well as its own
        raise unavailable(repository, error) from error


def cached_revision(repository: str, filename: str) -> str:
    """The commit that the cached copy of a model's file is from, or "" if there is no copy."""
    cached = _cached(repository, filename)
    # The path ends in snapshots/COMMIT/filename.
    return Path(cached).parts[-len(Path(filename).parts) - 1] if cached else ""


def _cached(repository: str, filename: str) -> str | None:
    if commit := _PINNED.get(repository):
        # The hub's own lookup imports its HTTP client, which takes a seventh of a cold search.
        from huggingface_hub.constants import HF_HUB_CACHE

        path = Path(HF_HUB_CACHE, f"models--{repository.replace('/', '--')}", "snapshots", commit, filename)
        return str(path) if path.is_file() else None
    from huggingface_hub import try_to_load_from_cache

    return cached if isinstance(cached := try_to_load_from_cache(repository, filename), str) else None


def folder_revision(folder: Path) -> str:
    """Changes whenever a file of a model's folder is written. Reading the weights would take too long."""
    files = [(path.relative_to(folder), path.stat()) for path in sorted(folder.rglob("*")) if path.is_file()]
    listing = [(name.as_posix(), status.st_size, status.st_mtime_ns) for name, status in files]
    return hashlib.blake2b(repr(listing).encode(), digest_size=8).hexdigest()


def unavailable(model: str, error: Exception) -> NumseekError:
    """The error for a model that can be neither found nor downloaded."""
    cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
    return NumseekError(
        f"cannot load the model {model}: {cause}\n"
        "Check its name and the connection, copy a Hugging Face cache here (HF_HOME), "
        "or index with a local model: --model FOLDER."
    )
