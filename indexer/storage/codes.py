"""Compressed copies of a large segment's passage vectors, which find candidates for exact scoring."""

from pathlib import Path

from numseek.indexer.storage.vectors import FlatVectors

MIN_PASSAGES = 3_000_000


def build(vectors: FlatVectors) -> bytes:
    """A serialised FAISS index over the vectors."""
    raise RuntimeError


class CompressedVectors:
    def __init__(self, path: Path) -> None:
        pass
