"""The shipped reader, on onnxruntime. `numseek eval reader` trains it."""

from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from numseek.engine.backends.link import Array
from numseek.engine.conditions.reader.window import Window
from numseek.engine.memo import Memo
from numseek.indexer.encoders.runtime import session_of

DATA = Path(__file__).parent / "data"
MODEL, TOKENIZER = "reader.onnx", "tokenizer.json"

_QUERY_TOKENS, _TEXT_TOKENS = 40, 200


class SmallReader:
    """A cross-encoder with one logit for each number, and one for none."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # The next page of a search, and its facets, ask the same again.
        self._known: Memo[tuple[object, ...], Array] = Memo(256)

    def __call__(self, query: str, window: Window) -> Array:
        return self._known.get((query, window.text, *window.spans), partial(self._read, query, window))

    def _read(self, query: str, window: Window) -> Array:
        # One window at a time: the model rounds by the range of a batch, so a verdict would depend on other texts.
        inputs = self.inputs(query, window)
        logits = self._session.run(None, {name: values[None] for name, values in inputs.items()})[0][0]
        return np.where(inputs["pools"][1:].any(axis=1), logits[1:] - logits[0], np.nan)

    def inputs(self, query: str, window: Window) -> dict[str, Array]:
        """Each token's id and role, and the tokens to average for none and then for each number.

        A role tells the query from the text, and whether the other has the token too.
        """
        storable = query.encode(errors="replace").decode()  # half a surrogate pair stops a tokenizer
        *asked, separator = self._tokenizer.encode(storable).ids
        asked = [*asked[:_QUERY_TOKENS], separator]
        text = self._tokenizer.encode(window.text, add_special_tokens=False)
        read = [*text.ids[:_TEXT_TOKENS], separator]
        shared = set(asked) & set(read)
        roles = [2 * (token in shared) + part for part, tokens in enumerate((asked, read)) for token in tokens]

        starts, ends = np.array(text.offsets[:_TEXT_TOKENS]).reshape(-1, 2).T
        spans = np.array(window.spans).reshape(-1, 2)
        pools = np.zeros((1 + len(spans), len(roles)), np.float32)
        pools[0, 0] = 1
        pools[1:, len(asked) : -1] = (starts < spans[:, 1:]) & (ends > spans[:, :1])
        pools /= pools.sum(axis=1, keepdims=True).clip(1)
        return {"ids": np.array(asked + read, np.int64), "roles": np.array(roles, np.int64), "pools": pools}

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        return Tokenizer.from_file(str(self._folder / TOKENIZER))

    @cached_property
    def _session(self) -> Any:
        return session_of(str(self._folder / MODEL))


@cache
def shipped_reader() -> SmallReader:
    """It loads nothing until it first reads."""
    return SmallReader(DATA)
