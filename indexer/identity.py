"""Makes sure that an encoder is the one that built an index, and that an index cannot choose code to run."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from numseek.indexer.analysis import Embedded, passage_texts
from numseek.indexer.encoders.loading import DEFAULT_MODEL, CheckedEncoder
from numseek.indexer.errors import NumseekError

_SAME_COSINE = 0.98  # a quantised or half-precision copy of a model passes, and another model is far below


def is_folder(name: str) -> bool:
    """Whether an encoder's recorded name is a model folder, which is always recorded by its full path."""
    return Path(name).is_absolute()


def is_ambiguous(name: str) -> bool:
    """Whether other models may have this name: a folder's content can change, and a single word is often a class's."""
    return name.isidentifier() or is_folder(name)


def gives(encoder: CheckedEncoder, text: str, vector: NDArray[np.float32]) -> bool:
    """Whether the encoder embeds a text as it was embedded before."""
    (fresh,) = encoder.encode([text])
    return fresh.shape == vector.shape and float(np.square(fresh - vector).sum()) <= 2 * (1 - _SAME_COSINE)


def confirm(encoder: CheckedEncoder, stored: Iterator[list[Embedded]], location: str) -> None:
    """Embed one stored passage again, and refuse an encoder that gives another vector."""
    for document, spans, vectors in next(stored, [])[:1]:
        if not gives(encoder, passage_texts(document, spans[:1])[0], vectors[0]):
            raise NumseekError(
                f"the index {location} was built with another encoder than this {encoder.name}, which does not give "
                f"its stored vectors of {vectors.shape[1]} dimensions. Open it with its own, or build a new index."
            )


def require_loadable(name: str, location: str) -> None:
    """Refuse to load, on an index's word alone, a model folder that may have come with that index.

    numseek records a folder by its resolved path, and never builds an index around one.
    """
    if name == DEFAULT_MODEL or not os.path.isdir(name):  # noqa: PTH112  unlike Path's, it never raises
        return
    folder = Path(name).resolve()
    if str(folder) != name or folder.is_relative_to(Path(location).expanduser().resolve()):
        raise NumseekError(
            f"the index {location} names the model folder {name}, which may have come with it. "
            "If you trust that folder, pass it: Index(path, encoder=FOLDER)."
        )
