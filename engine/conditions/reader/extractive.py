"""A larger reader: any Hugging Face model that extracts answers. It needs the `models` extra."""

from functools import cache
from typing import Any

import numpy as np

from numseek.engine.backends.link import Array
from numseek.engine.conditions.reader.window import Window
from numseek.indexer.encoders.hub import unavailable
from numseek.indexer.errors import require

LARGER = "deepset/tinyroberta-squad2"

_TOKENS = 384


class ExtractiveReader:
    """Scores a number by how well its tokens start and end an answer, against the model's "no answer"."""

    def __init__(self, name: str = LARGER, dtype: str = "float32") -> None:
        self._name, self._dtype = name, dtype

    def __call__(self, query: str, window: Window) -> Array:
        tokenizer, model = _loaded(self._name, self._dtype)
        options = {"truncation": True, "max_length": _TOKENS, "return_offsets_mapping": True}
        tokens = tokenizer(query, window.text, return_tensors="pt", **options)
        starts, ends = tokens.pop("offset_mapping")[0].numpy().T
        spans = np.array(window.spans).reshape(-1, 2)
        own = (starts < spans[:, 1:]) & (ends > spans[:, :1]) & [part == 1 for part in tokens.sequence_ids()]
        output = model(**tokens)
        sides = output.start_logits[0].float().numpy(), output.end_logits[0].float().numpy()
        logits = sum(np.where(own, side - side[0], -np.inf).max(axis=1) for side in sides)
        return np.where(own.any(axis=1), logits / 2, np.nan)


@cache
def _loaded(name: str, dtype: str) -> tuple[Any, Any]:
    require("torch", "models")
    transformers = require("transformers", "models")
    transformers.utils.logging.disable_progress_bar()
    try:
        model = transformers.AutoModelForQuestionAnswering.from_pretrained(name, dtype=dtype)
        return transformers.AutoTokenizer.from_pretrained(name), model.eval().requires_grad_(False)
    except Exception as error:  # a download fails in many ways, in several libraries
        raise unavailable(name, error) from error
