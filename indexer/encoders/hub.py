"""Fetches model files from Hugging Face, once."""

from numseek.indexer.errors import NumseekError


def model_file(repository: str, filename: str) -> str:
    """The file's local path. A cached file is used without touching the network."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(repository, filename)
    if isinstance(cached, str):
        return cached
    try:
        return hf_hub_download(repository, filename)
    except Exception as error:  # the hub client raises its HTTP library's errors as well as its own
        raise unavailable(repository, error) from error


def unavailable(model: str, error: Exception) -> NumseekError:
    """The error for a model that can be neither found nor downloaded."""
    cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
    return NumseekError(
        f"cannot load the model {model}: {cause}\n"
        "Check its name and the connection, copy a Hugging Face cache here (HF_HOME), "
        "or index with a local model: --model FOLDER."
    )
