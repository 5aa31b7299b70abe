"""Reading word vectors in GloVe's text format."""

from collections.abc import Set
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from numseek.indexer.errors import NumseekError


def read_glove(path: Path, words: Set[str]) -> dict[str, NDArray[np.float32]]:
    """The vectors of those of `words` that the file has. Each line is a word and its numbers."""
    vectors: dict[str, NDArray[np.float32]] = {}
    dimensions = 0
    try:
        with path.open(encoding="utf-8-sig", errors="replace", newline="\n") as lines:
            for number, line in enumerate(lines, 1):
                word, _, rest = line.rstrip().partition(" ")
                if not word or (number == 1 and word.isdigit() and rest.isdigit()):  # word2vec's header
                    continue
                dimensions = dimensions or rest.count(" ") + 1
                # A longer line holds a phrase that starts with the word, as a few in glove.840B do.
                if word in words and rest.count(" ") < dimensions:
                    vectors.setdefault(word, _vector(rest, dimensions, f"{path}, line {number}"))
    except OSError as error:
        raise NumseekError(f"cannot read {path}: {error.strerror}") from error
    if not vectors:
        raise NumseekError(f"{path} has no vector for any word of the text; expected an unpacked GloVe text file")
    return vectors


def _vector(text: str, dimensions: int, place: str) -> NDArray[np.float32]:
    try:
        vector = np.array(text.split(" "), dtype=np.float32)
        if len(vector) == dimensions and np.isfinite(vector).all():
            return vector
    except ValueError:
        pass
    raise NumseekError(f"{place}: expected a word and {dimensions} numbers")
