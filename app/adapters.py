"""What the LangChain and LlamaIndex adapters share."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from numseek.engine.search.rerank import rerank
from numseek.engine.search.results import Hit
from numseek.indexer.document import Document
from numseek.indexer.errors import NumseekError
from numseek.indexer.settings import Settings


def hit_metadata(hit: Hit) -> dict[str, Any]:
    """Why a hit is where it is, as JSON values."""
    values = hit.to_dict()
    return {
        name: values[name]
        for name in ("score", "on_topic", "missing", "subject", "satisfied", "matches", "answer", "page", "heading")
    }


def hit_id(hit: Hit, *, passages: bool) -> str:
    """Frameworks merge results that share an id, so one of a document's several passages gets its offset too."""
    return f"{hit.id}#{hit.passage_start}" if passages and hit.passage != hit.text.strip() else hit.id


def refuse_unknown(taker: str, names: Iterable[str], known: Collection[str]) -> None:
    """Frameworks drop an argument that they don't know, and a dropped filter shows one tenant another's documents."""
    if unknown := [name for name in names if name not in known]:
        raise NumseekError(f"{taker} does not take {unknown[0]!r}; it takes {', '.join(known) or 'nothing'}")


def reranked(
    query: str, candidates: Sequence[tuple[str, Mapping[Any, Any]]], top_n: int | None, strict: bool, settings: Settings
) -> list[tuple[int, Hit]]:
    """The positions and hits of the best candidates, which are given as text and metadata."""
    if top_n is not None and top_n < 1:
        raise NumseekError("top_n must be at least 1, or None for all")
    documents = [Document("", text, _plain_fields(metadata)) for text, metadata in candidates]
    return [(int(hit.id), hit) for hit in rerank(query, documents, strict=strict, settings=settings)[:top_n]]


def _plain_fields(metadata: Mapping[Any, Any]) -> dict[str, Any]:
    """Metadata may hold any object, and only strings and numbers can state a quantity."""
    return {
        str(name): value
        for name, value in metadata.items()
        if isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))
    }
