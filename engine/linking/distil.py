"""Rebuilds data/words.npz from all-MiniLM-L6-v2: `python -m numseek.engine.linking.distil`."""

import json
from pathlib import Path

import numpy as np

from numseek.engine.linking.vectors import LONGEST_STEM, TABLE
from numseek.indexer.encoders.hub import model_file
from numseek.indexer.encoders.loading import load_encoder
from numseek.indexer.reading.lexicon import lexicon

_DIMENSIONS = 128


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
    vectors = load_encoder().encode([by_stem[stem] for stem in stems])
    vectors -= vectors.mean(axis=0)
    vectors = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -_DIMENSIONS:]
    vectors *= 127 / np.abs(vectors).max(axis=1, keepdims=True)
    np.savez(path, stems=np.array(stems, dtype=f"S{LONGEST_STEM}"), vectors=vectors.round().astype(np.int8))


if __name__ == "__main__":
    distil(TABLE)
