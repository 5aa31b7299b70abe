"""Any sentence-transformers model, by name or folder, on any device."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from numseek.indexer.encoders.hub import unavailable
from numseek.indexer.errors import NumseekError, require

_E5 = re.compile(r"(^|[-_])e5-(small|base|large)(?!.*instruct)")


class Transformer:
    """Loads its model on first use, so that opening an index stays cheap."""

    def __init__(self, name: str, device: str | None = None) -> None:
        self.name = name
        self._device = device
        # E5 was trained with these prefixes, but its configuration does not list them.
        self._needs_prefixes = bool(_E5.search(Path(name).name.lower()))

    def encode(self, texts: Sequence[str], /) -> ArrayLike:
        """One vector per passage."""
        return self._run(self._model.encode_document, texts, "passage: ")

    def encode_queries(self, texts: Sequence[str], /) -> ArrayLike:
        """One vector per query."""
        return self._run(self._model.encode_query, texts, "query: ")

    def _run(self, method: Any, texts: Sequence[str], prefix: str) -> ArrayLike:
        vectors: ArrayLike = method(
            list(texts), prompt=prefix if self._needs_prefixes else None, show_progress_bar=False
        )
        return vectors

    @cached_property
    def _model(self) -> Any:
        library = require("sentence_transformers", "models")
        require("transformers", "models").utils.logging.disable_progress_bar()
        try:
            # An index names its model, and opening an index must never run code.
            model = library.SentenceTransformer(self.name, device=self._device and "cpu", trust_remote_code=False)
        except Exception as error:  # a bad model fails in many ways, in several libraries
            raise unavailable(self.name, error) from error
        try:
            return model.to(self._device) if self._device else model
        except (RuntimeError, AssertionError) as error:
            cause = str(error).partition("\n")[0]
            raise NumseekError(f"cannot use the device {self._device!r}: {cause}") from error
