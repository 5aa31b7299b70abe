"""Picks an encoder, and holds any encoder to one standard of output."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from importlib.resources import files
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from numseek.indexer.encoders import minilm
from numseek.indexer.encoders.hub import folder_revision
from numseek.indexer.encoders.protocol import Encoder
from numseek.indexer.encoders.transformer import Transformer
from numseek.indexer.encoders.window import Window, model_window
from numseek.indexer.errors import NumseekError

DEFAULT_MODEL = minilm.QUANTIZED


class CheckedEncoder:
    """An encoder whose output is known to be finite float32 rows of unit length.

    Attributes:
        name: What an index records, and compares when it is opened.
        loadable: Whether `load_encoder(name)` gives this encoder again.
    """

    def __init__(self, encoder: Encoder, *, loadable: bool = False) -> None:
        if not callable(getattr(encoder, "encode", None)):
            raise NumseekError(f"an encoder is a model name, or has an encode(texts) method; got {encoder!r}")
        self.name = str(getattr(encoder, "name", None) or type(encoder).__name__)
        self.loadable = loadable or self.name in minilm.NAMES
        self._encoder = encoder

    @property
    def revision(self) -> str:
        """Changes when the model behind the name may have, and is "" if that cannot be told."""
        return str(getattr(self._encoder, "revision", None) or "")

    def fetched_revision(self) -> str:
        """The revision, for which a model that is not in the cache has to be downloaded."""
        if self.loadable and not self.revision:
            _ = self.window
        return self.revision

    @property
    def passage_prompt(self) -> str:
        """The prompt that a new index records. Asking loads the model."""
        return self._encoder.passage_prompt if isinstance(self._encoder, Transformer) else ""

    @cached_property
    def window(self) -> Window:
        """How much of a passage the model reads."""
        if isinstance(self._encoder, minilm.MiniLM | Transformer):
            return self._encoder.window
        # An object that takes the default model's name stands for it, as a cache in front of it does.
        return load_encoder().window if self.name in minilm.NAMES else model_window(self._encoder)

    def prompted(self, passage_prompt: str) -> "CheckedEncoder":
        """This encoder as an index that recorded this prompt uses it."""
        if isinstance(self._encoder, Transformer):
            return CheckedEncoder(self._encoder.prompted(passage_prompt), loadable=self.loadable)
        return self

    def encode(self, texts: Sequence[str], /) -> NDArray[np.float32]:
        """One vector per passage."""
        return self._checked(self._encoder.encode, texts)

    def encode_queries(self, texts: Sequence[str], /) -> NDArray[np.float32]:
        """One vector per query."""
        return self._checked(getattr(self._encoder, "encode_queries", self._encoder.encode), texts)

    @cached_property
    def background(self) -> NDArray[np.float32]:
        """The mean vector of sentences about nothing in particular. It shows what cosine unrelated text gets."""
        sentences = files("numseek.indexer.encoders").joinpath("data/background.txt").read_text("utf-8").splitlines()
        mean: NDArray[np.float32] = self.encode(sentences).mean(axis=0)
        return mean

    def _checked(self, encode: Callable[[Sequence[str]], ArrayLike], texts: Sequence[str]) -> NDArray[np.float32]:
        output = encode(list(texts))
        try:
            vectors = np.asarray(output, dtype=np.float32)
        except (ValueError, TypeError, OverflowError, RuntimeError) as error:
            raise NumseekError(
                f"the encoder {self.name} must give rows of numbers that are all of one length ({error})"
            ) from error
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.shape[1]:
            raise NumseekError(f"the encoder {self.name} gave shape {vectors.shape} for {len(texts)} texts")
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        if not np.isfinite(lengths).all():
            raise NumseekError(f"the encoder {self.name} gave a vector that is not finite")
        return np.ascontiguousarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)


def load_encoder(encoder: str | os.PathLike[str] | Encoder | None = None, device: str | None = None) -> CheckedEncoder:
    """The encoder for a model name, a model folder or the caller's own object. None is the default model."""
    if encoder is None or isinstance(encoder, str | os.PathLike):
        name = _full_name(os.fspath(encoder or DEFAULT_MODEL))
        return _named(name, device, folder_revision(Path(name)) if Path(name).is_absolute() else "")
    if device is not None:
        raise NumseekError("device applies to a model given by name or folder, not to your own encoder")
    return encoder if isinstance(encoder, CheckedEncoder) else CheckedEncoder(encoder)


def _full_name(name: str) -> str:
    """One spelling per model, which also holds from another working directory."""
    if name not in minilm.NAMES and Path(name).is_dir():
        return str(Path(name).resolve())
    return name if "/" in name else f"sentence-transformers/{name}"


@lru_cache(maxsize=4)
def _named(name: str, device: str | None, state: str) -> CheckedEncoder:
    if name in minilm.NAMES and device in (None, "cpu"):
        return CheckedEncoder(minilm.MiniLM(name), loadable=True)
    # The 8-bit weights run only on the processor.
    return CheckedEncoder(Transformer(minilm.full_model(name), device, state), loadable=True)
