"""The Painless scripts in data/, with their parameters. A script's text never varies, so each is compiled once."""

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np

from numseek.engine.backends.opensearch.client import Json
from numseek.engine.backends.opensearch.documents import CODE_BLOCK, term_code
from numseek.engine.backends.protocol import BM25_B, BM25_K1, COSINE, Fusion, Vectors

_QUERY_ZERO = 16_384  # components then lie below the surrogates, which JSON could not carry alone
CODE_ERROR = 0.003  # a cosine from int8 codes is almost never further off than this


class TextScripts:
    """Scores passages for one query. `weights` are the terms' BM25 weights, their rarity included."""

    def __init__(self, vector: Vectors | None, weights: Mapping[str, float], mean_length: float) -> None:
        self._lexical = {
            "terms": list(map(term_code, weights)),
            "weights": [weight * (BM25_K1 + 1) for weight in weights.values()],
            "base_norm": BM25_K1 * (1 - BM25_B),
            "length_norm": BM25_K1 * BM25_B / mean_length,
        }
        components = np.empty(0) if vector is None else vector.astype(np.float64)
        self._step = float(np.abs(components).max(initial=0)) / (_QUERY_ZERO - 1)
        steps = np.rint(np.pad(components, (0, -len(components) % CODE_BLOCK)) / (self._step or 1))
        self._query = (steps + _QUERY_ZERO).astype("<u2").tobytes().decode("utf-16-le")
        self.exact_scores = _script("scores", lexical=self._lexical, vector=components.tolist())

    def scored(self, query: Json, fusion: Fusion, at_least: float = -np.inf) -> Json:
        """The query, scored by relevance. Documents that are surely below `at_least` are left out."""
        script = _script(
            "relevance",
            lexical=self._lexical,
            query=self._query,
            dense_weight=fusion.dense_weight * self._step,
            lexical_weight=float(fusion.lexical_weight),
            shift=_shift(fusion),
        )
        least, _ = doubtful_scores(fusion, at_least)
        return {"script_score": {"query": query, "script": script} | ({"min_score": least} if least > 0 else {})}


def doubtful_scores(fusion: Fusion, relevance: float) -> tuple[float, float]:
    """The least and the greatest score that `scored` may give a document with some relevance."""
    score, error = relevance - fusion.bias + _shift(fusion), CODE_ERROR * abs(fusion.dense_weight)
    return score - error, score + error


def cosine_of(score: float) -> float:
    """The rough cosine that a score under COSINE stands for."""
    return score - _shift(COSINE)


def _shift(fusion: Fusion) -> float:
    return 1.1 * abs(fusion.dense_weight)


def further_passages(term: str) -> Json:
    """Counts the passages of a document that have a term, less one."""
    return _script("further_passages", term=term_code(term))


def opening_vector() -> Json:
    """Gives the vector of a document's first passage."""
    return _script("opening")


def logarithm() -> Json:
    """Gives the logarithm of a value's magnitude."""
    return {"lang": "painless", "source": "Math.log(Math.abs(_value))"}


def formula(**params: object) -> Json:
    """Tests a document's facts against a whole filter."""
    return _script("formula", "linking", **params)


def foremost(**params: object) -> Json:
    """Gives a document's place in an order."""
    return _script("foremost", "linking", **params)


def _script(name: str, *helpers: str, **params: object) -> Json:
    return {"lang": "painless", "source": _source(*helpers, name), "params": params}


@cache
def _source(*names: str) -> str:
    folder = files("numseek.engine.backends.opensearch").joinpath("data")
    text = "".join(folder.joinpath(f"{part}.painless").read_text("utf-8") for part in ("functions", *names))
    return " ".join(re.sub("//.*", "", text).split())
