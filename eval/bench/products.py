"""A generated product catalogue of any size, and cheap stand-in vectors for it."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from numseek.engine.backends.protocol import Array, Vectors
from numseek.indexer.encoders.loading import DEFAULT_MODEL, load_encoder

_TEMPLATES = (
    "{brand} {qualities} {materials} {products} for {uses}, in {colours}. ${price:,.2f}, weighs {weight:.3f} kg.",
    "{brand} {products} in {colours} {materials}: {qualities}, and made for {uses}. Price: ${price:,.2f}. "
    "Weight: {weight:.3f} kg.",
    "This {qualities} {products} by {brand} suits {uses}. It is {colours}, of {materials}, weighs {weight:.3f} kg "
    "and costs ${price:,.2f}.",
    "{brand} {qualities} {products} ({materials}, {colours}), {weight:.3f} kg, now ${price:,.2f}. Ideal for {uses}.",
)
_TITLE = "{brand} {qualities} {materials} {products} for {uses}, {colours}"
_TOPICS = (
    "{products}",
    "{qualities} {products}",
    "{materials} {products}",
    "{products} for {uses}",
    "{qualities} {materials} {products}",
    "{qualities} gear for {uses}",
)
_BRANDS = [
    f"{start}{middle}{end}"
    for start in ("Nor", "Vel", "Bra", "Kes", "Tor", "Ald", "Quin", "Zor", "Hal", "Mer", "Osk", "Dun")
    for middle in ("va", "li", "do", "me", "ru", "sta", "ko", "pe")
    for end in ("x", "n", "ra", "th", "ck", "ly", "mo")
]
_WORD = re.compile("[A-Za-z]+")
_BLOCK = 4096

# How much each word adds to a stand-in vector, and what is added that no word explains.
_WEIGHTS = {"products": 1.0, "qualities": 0.45, "materials": 0.45, "uses": 0.5, "colours": 0.3}
_BRAND_WEIGHT = 0.45
_NOISE_WEIGHT = 0.4
_SHARED_PART_REMOVED = 0.6  # single words are more alike than sentences are


@cache
def _words() -> dict[str, list[str]]:
    words: dict[str, list[str]] = defaultdict(list)
    for line in files("numseek.eval.bench").joinpath("data/words.txt").read_text("utf-8").splitlines():
        role, members = line.split(":")
        words[role] += members.split()
    return {role: np.random.default_rng(0).permutation(members).tolist() for role, members in words.items()}


class Catalogue:
    """Prices are independent of the text. Weights follow the kind of product, so a limit on them picks out topics."""

    def __init__(self, size: int) -> None:
        random = np.random.default_rng(size)
        self._choices: dict[str, NDArray[np.int16]] = {}
        for role, members in (*_words().items(), ("brand", _BRANDS)):
            popularity = 1 / (np.arange(len(members)) + 5)
            self._choices[role] = random.choice(len(members), size, p=popularity / popularity.sum()).astype(np.int16)
        usual_weights = np.random.default_rng(0).normal(1.5, 1.2, len(_words()["products"]))
        self.prices: Array = np.exp(random.normal(5, 1, size)).round(2)
        self.weights: Array = np.exp(usual_weights[self._choices["products"]] + random.normal(0, 0.15, size)).round(3)

    def texts(self) -> Iterator[str]:
        """Each product's description."""
        return self._written(_TEMPLATES)

    def titles(self) -> Iterator[str]:
        """The same words as a shop's title, with no numbers."""
        return self._written([_TITLE])

    def _written(self, templates: Sequence[str]) -> Iterator[str]:
        words = _words() | {"brand": _BRANDS}
        for start in range(0, len(self.prices), _BLOCK):
            block = slice(start, start + _BLOCK)
            columns = {
                role: [words[role][at] for at in chosen[block].tolist()] for role, chosen in self._choices.items()
            }
            columns |= {"price": self.prices[block].tolist(), "weight": self.weights[block].tolist()}
            for number, row in enumerate(zip(*columns.values(), strict=True)):
                yield templates[number % len(templates)].format_map(dict(zip(columns, row, strict=True)))


def topics(count: int, *, broad: bool = False) -> list[str]:
    """Things to search the catalogue for, common and rare alike. A `broad` one is a noun alone, with many matches."""
    random, shapes = np.random.default_rng(1), _TOPICS[:1] if broad else _TOPICS
    return [
        shapes[number % len(shapes)].format_map({role: random.choice(members) for role, members in _words().items()})
        for number in range(count)
    ]


class StandInEncoder:
    """A product's vector is a weighted sum of the default model's vectors for its words, plus noise.

    That keeps the model's geometry at a hundredth of its cost. Queries and other text go to the model itself, whose
    name this takes, so that the command line can search the index.
    """

    name = DEFAULT_MODEL

    def encode_queries(self, texts: Sequence[str], /) -> Vectors:
        """The default model's vectors."""
        return load_encoder().encode_queries(texts)

    def encode(self, texts: Sequence[str], /) -> Vectors:
        """One unit vector per text."""
        numbering, table, noise = self._tables
        rows = [[numbering[word] for word in _WORD.findall(text) if word in numbering] for text in texts]
        if any(len(row) != len(_WEIGHTS) + 1 for row in rows):
            return load_encoder().encode(texts)
        seeds = np.array([zlib.crc32(text.encode()) for text in texts])
        vectors: Vectors = noise[seeds % len(noise)] + noise[seeds // len(noise) % len(noise)]
        for column in np.array(rows).T:
            vectors += table[column]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    @cached_property
    def _tables(self) -> tuple[dict[str, int], Vectors, Vectors]:
        weights = {word: _WEIGHTS[role] for role, members in _words().items() for word in members}
        weights |= dict.fromkeys(_BRANDS, _BRAND_WEIGHT)
        table = load_encoder().encode(list(weights))
        table -= _SHARED_PART_REMOVED * table.mean(axis=0)
        table *= np.array(list(weights.values()), np.float32)[:, None]
        noise = np.random.default_rng(0).normal(0, _NOISE_WEIGHT / np.sqrt(table.shape[1]), (4096, table.shape[1]))
        return {word: number for number, word in enumerate(weights)}, table, noise.astype(np.float32)
