"""Turns the name of a system into a retriever."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal

from numseek.engine.search.request import Mode
from numseek.eval.cache import CachedEncoder, digest, model_version
from numseek.eval.retrievers import baselines, colbert, custom, endpoint, lucene, ours
from numseek.eval.retrievers.protocol import Retriever
from numseek.indexer.encoders.loading import load_encoder
from numseek.indexer.errors import NumseekError, require
from numseek.indexer.settings import Settings

_MODES: dict[str, tuple[Mode, str]] = {
    "numseek": ("full", "exact verdicts, NEKG and hybrid text search"),
    "numseek-intervals": ("intervals", "numseek with exact verdicts and no NEKG score"),
    "numseek-nekg": ("nekg", "numseek with the NEKG score and no verdicts"),
    "numseek-text": ("text", "numseek with no numeric score"),
}
_MODELS = {"minilm": None} | {f"e5-{size}": f"intfloat/e5-{size}-v2" for size in ("small", "base", "large")}
NAMES = (*_MODES, "numseek-quantulum3", "bm25", "pyserini", "dense", "hybrid", *_MODELS, "colbert")
_FORMS = "model:NAME, openai:MODEL@URL and FILE.py:CLASS"


@dataclass(frozen=True)
class System:
    """A retriever that is not started yet.

    Attributes:
        name: Its label in reports.
        about: A few words on what it is.
        start: Makes it, or raises a NumseekError that says what is missing.
        version: Changes when its rankings may. With None, its scores are never reused.
        heavy: Whether it is slow enough to need a smaller sample by default.
    """

    name: str
    about: str
    start: Callable[[], Retriever]
    version: str | None
    heavy: bool = False


def find_systems(
    names: Sequence[str],
    cache_folder: Path,
    model: str | None = None,
    extractor: Literal["numseek", "quantulum3"] = "numseek",
) -> list[System]:
    """The systems with these names. `model` is the encoder of numseek, dense and hybrid."""
    base = CachedEncoder(load_encoder(model), cache_folder)
    # An edit to how any system is run must not meet scores from before it.
    harness = digest(path.read_bytes().hex() for path in sorted(Path(__file__).parent.glob("*.py")))

    @cache
    def scratch(reader: Literal["numseek", "quantulum3"]) -> ours.ScratchIndex:
        if reader == "quantulum3":
            require("quantulum3", "quantulum3")
        return ours.ScratchIndex(base, Settings(extractor=reader))

    def numseek(name: str, about: str, mode: Mode, reader: Literal["numseek", "quantulum3"]) -> System:
        version = digest([ours.code_version(), model_version(base.name), mode, reader])
        return System(name, about, lambda: ours.Numseek(scratch(reader), mode), version, reader == "quantulum3")

    def dense(name: str, encoder: CachedEncoder, heavy: bool) -> System:
        about = f"dense search with {encoder.name}"
        return System(name, about, lambda: baselines.Dense(encoder), model_version(encoder.name), heavy)

    def find(name: str) -> System:
        form, _, rest = name.partition(":")
        if name in _MODES:
            return numseek(name, _MODES[name][1], _MODES[name][0], extractor)
        if name == "numseek-quantulum3":
            return numseek(name, "numseek with quantulum3 reading the documents", "full", "quantulum3")
        if name == "bm25":
            return System(name, "BM25 by rank-bm25, stemmed", baselines.BM25, name)
        if name == "pyserini":
            return System(name, "BM25 by pyserini (Lucene)", lucene.Pyserini, name)
        if name == "dense":
            return dense(name, base, model is not None)
        if name == "hybrid":
            about, version = "reciprocal rank fusion of bm25 and dense", f"hybrid {model_version(base.name)}"
            return System(name, about, lambda: baselines.Hybrid(baselines.BM25(), baselines.Dense(base)), version)
        if name in _MODELS:
            return dense(name, CachedEncoder(load_encoder(_MODELS[name]), cache_folder), name != "minilm")
        if name == "colbert":
            about = f"late interaction with {colbert.MODEL}"
            return System(name, about, lambda: colbert.ColBERT(cache_folder), colbert.MODEL, heavy=True)
        if form == "model" and rest:
            return dense(rest, CachedEncoder(load_encoder(rest), cache_folder), heavy=True)
        if form == "openai":
            served, separator, address = rest.rpartition("@http")
            if not served or not separator:
                raise NumseekError("an endpoint is named openai:MODEL@URL, as in openai:bge@http://localhost:8080/v1")
            encoder = load_encoder(endpoint.Endpoint(f"http{address}", served))
            return dense(served, CachedEncoder(encoder, cache_folder), heavy=True)
        if form and rest:
            return System(name.rpartition(":")[2], f"your retriever, {name}", lambda: custom.Custom(name), None)
        raise NumseekError(f"unknown system {name!r}; the systems are {', '.join(NAMES)}, {_FORMS}")

    systems: dict[str, System] = {}
    for name in dict.fromkeys(names):
        system = find(name)
        label = system.name if system.name not in systems else f"{system.name} ({len(systems) + 1})"
        systems[label] = replace(system, name=label, version=system.version and digest([harness, system.version]))
    if not systems:
        raise NumseekError(f"name at least one system: {', '.join(NAMES)}, {_FORMS}")
    return list(systems.values())
