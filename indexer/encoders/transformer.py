"""Any sentence-transformers model, by name or folder, on any device."""

import copy
import re
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, Self

from numpy.typing import ArrayLike

from numseek.indexer.cores import usable_cores
from numseek.indexer.encoders.hub import cached_revision, unavailable
from numseek.indexer.encoders.window import Window, model_window
from numseek.indexer.errors import NumseekError, require

_E5 = re.compile(r"(^|[-_])e5-(small|base|large)(?!.*instruct)")
_PASSAGE_PROMPT_NAMES = ("document", "passage", "corpus")


class Transformer:
    """Loads its model on first use, so that opening an index stays cheap. `state` tells a folder's versions apart."""

    def __init__(self, name: str, device: str | None = None, state: str = "") -> None:
        self.name = name
        self._state = state
        self._model = cache(partial(_load, name, device))
        self._chosen_prompt: str | None = None
        # E5 was trained with these prefixes, but its configuration does not list them.
        self._needs_prefixes = bool(_E5.search(Path(name).name.lower()))

    @property
    def revision(self) -> str:
        """Which upload of the model this is, or which state of its folder. It is "" before the model is downloaded."""
        return self._state or cached_revision(self.name, "config.json")

    @property
    def passage_prompt(self) -> str:
        """The model's own prompt for passages, where sentence-transformers would pass it over."""
        # It looks no further than "document", which it gives every model, if only as an empty string.
        document, *others = map(self._model().prompts.get, _PASSAGE_PROMPT_NAMES)
        return "" if document or self._needs_prefixes else next(filter(None, others), "")

    @property
    def window(self) -> Window:
        """How much of a passage the model reads."""
        return model_window(self._model(), self._prefix())

    def prompted(self, passage_prompt: str) -> Self:
        """The same model, with the `passage_prompt` that an index was built with."""
        other = copy.copy(self)
        other._chosen_prompt = passage_prompt
        return other

    def encode(self, texts: Sequence[str], /) -> ArrayLike:
        """One vector per passage."""
        vectors: ArrayLike = self._model().encode_document(list(texts), prompt=self._prefix(), show_progress_bar=False)
        return vectors

    def encode_queries(self, texts: Sequence[str], /) -> ArrayLike:
        """One vector per query."""
        prompt = "query: " if self._needs_prefixes else None
        vectors: ArrayLike = self._model().encode_query(list(texts), prompt=prompt, show_progress_bar=False)
        return vectors

    def _prefix(self) -> str:
        if self._needs_prefixes:
            return "passage: "
        chosen = self.passage_prompt if self._chosen_prompt is None else self._chosen_prompt
        return chosen or self._model().prompts.get("document") or ""


def _load(name: str, device: str | None) -> Any:
    library = require("sentence_transformers", "models")
    require("transformers", "models").utils.logging.disable_progress_bar()
    torch = require("torch", "models")
    torch.set_num_threads(min(torch.get_num_threads(), usable_cores()))  # torch knows nothing of CPU quotas
    try:
        # An index names its model, and opening an index must never run code.
        model = library.SentenceTransformer(name, device=device and "cpu", trust_remote_code=False)
    except Exception as error:  # a bad model fails in many ways, in several libraries
        raise unavailable(name, error) from error
    try:
        return model.to(device) if device else model
    except (RuntimeError, AssertionError) as error:
        cause = str(error).partition("\n")[0]
        raise NumseekError(f"cannot use the device {device!r}: {cause}") from error
