"""Rebuilds data/words.npz from all-MiniLM-L6-v2: `python -m numseek.engine.conditions.linking.distil`."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from numseek.engine.conditions.linking.vectors import LONGEST_STEM, TABLE
from numseek.indexer.encoders import minilm
from numseek.indexer.encoders.hub import model_file
from numseek.indexer.encoders.loading import load_encoder
from numseek.indexer.reading.lexicon import lexicon

_DIMENSIONS = 128
_NEIGHBOUR_COSINE, _MOST_NEIGHBOURS = 0.68, 5


def distil(path: Path) -> None:
    """Encodes the model's whole words and the lexicon's, one for each stem, and keeps their principal components."""
    words = lexicon()
    tokenizer = json.loads(Path(model_file("Xenova/all-MiniLM-L6-v2", "tokenizer.json")).read_text("utf-8"))
    by_stem: dict[str, str] = {}
    # The model lists its words commonest first, so each stem is read in its commonest form.
    for word in [*tokenizer["model"]["vocab"], *words.entries]:
        if word.isascii() and word.replace(" ", "").isalpha() and 2 < len(stem := words.stem(word)) <= LONGEST_STEM:
            by_stem.setdefault(stem, word)
    stems = sorted(by_stem)
    vectors = load_encoder(minilm.NAME).encode([by_stem[stem] for stem in stems])
    vectors -= vectors.mean(axis=0)
    vectors = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -_DIMENSIONS:]
    vectors *= 127 / np.abs(vectors).max(axis=1, keepdims=True)
    codes = vectors.round().astype(np.int8)
    np.savez(path, stems=np.array(stems, dtype=f"S{LONGEST_STEM}"), vectors=codes, neighbours=nearest_rows(codes))


def nearest_rows(codes: NDArray[np.int8]) -> NDArray[np.int16]:
    """For each row, the few that are near it, itself first, and then -1s."""
    vectors = codes.astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    rows = np.full((len(vectors), _MOST_NEIGHBOURS), -1, np.int16)
    for own, vector in zip(rows, vectors, strict=True):
        cosines = vectors @ vector
        near = (cosines >= _NEIGHBOUR_COSINE).nonzero()[0]
        own[: len(near)] = near[np.argsort(-cosines[near])][:_MOST_NEIGHBOURS]
    return rows


if __name__ == "__main__":
    distil(TABLE)
