"""The Painless scripts in data/, with their parameters. A script's text never varies, so each is compiled once."""

import re
from functools import cache
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np

from numseek.engine.backends.link import PASSAGE_LEEWAY, SAME_SIZE
from numseek.engine.backends.opensearch.client import Json
from numseek.engine.backends.opensearch.documents import POSTING, STORED_FACT, STORED_VALUE
from numseek.engine.backends.protocol import Vectors
from numseek.indexer.records.items import PLACE_BITS

COSINE_SHIFT = 1.1  # keeps a score positive, as it must be
_CODE_ERROR = 0.003  # a cosine from int8 codes is almost never further off than this
_HALF = 1 << 14  # of 15 bits, which lie below the surrogates that JSON could not carry alone


def script(name: str, /, **params: object) -> Json:
    """One of those in data/scripts.painless."""
    return {"source": _sources()[name], "params": params}


def table(name: str, query: Json, /, **params: object) -> Json:
    """The search for the rows that a script makes of a query's documents. They cost far less than hits."""
    steps = {
        "init_script": "state.rows = []; state.known = [:]",
        "map_script": _sources()[name],
        "combine_script": "return state.rows",
        "reduce_script": "return states",
    }
    stated = {key: value for key, value in params.items() if value is not None}  # a null would fail
    aggregation = {"table": {"scripted_metric": steps | {"params": stated}}}
    return {"query": query, "size": 0, "track_total_hits": False, "aggs": aggregation}


def rows_in(reply: Json) -> list[Any]:
    """The rows in the reply to `table`."""
    return [row for shard in reply["aggregations"]["table"]["value"] for row in shard or ()]


def vector_parts(vector: Vectors) -> list[str | float]:
    """A vector as the scripts take it."""
    step = float(np.abs(vector).max()) / (_HALF - 1) / (2 * _HALF) or 1.0
    high, low = np.divmod(np.rint(vector.astype(np.float64) / step) + _HALF, 2 * _HALF)
    return [*(part.astype("<u2").tobytes().decode("utf-16-le") for part in (high + _HALF, low)), step]


@cache
def _sources() -> dict[str, str]:
    constants: dict[str, float] = {"leeway": PASSAGE_LEEWAY, "code_error": _CODE_ERROR}
    constants |= {"same_size": SAME_SIZE, "place_bits": PLACE_BITS, "cosine_shift": COSINE_SHIFT}
    for name, layout in ("fact", STORED_FACT), ("value", STORED_VALUE), ("posting", POSTING):
        constants[name] = layout.itemsize
        constants |= {f"{name}_{field}": place[1] for field, place in dict(layout.fields or {}).items()}

    def read(name: str) -> str:
        text = files("numseek.engine.backends.opensearch").joinpath(f"data/{name}.painless").read_text("utf-8")
        return Template(re.sub("//.*", "", text)).substitute(constants)

    scripts = re.findall(r"^== (\w+): (.*)\n((?:(?!==).*\n)*)", read("scripts"), re.MULTILINE)
    return {name: " ".join("".join([*map(read, needs.split()), body]).split()) for name, needs, body in scripts}
