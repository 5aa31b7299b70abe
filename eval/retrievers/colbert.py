"""ColBERTv2 with exact late interaction: a vector per token, uncompressed, and every document scored."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numseek.eval.cache import Memo
from numseek.eval.retrievers.baselines import Scorer
from numseek.indexer.encoders.hub import unavailable
from numseek.indexer.errors import NumseekError, require

MODEL = "colbert-ir/colbertv2.0"
_DIMENSIONS = 128


class ColBERT(Scorer):
    """A document's score is the sum, over the query's tokens, of the best match among its own."""

    def __init__(self, cache: Path) -> None:
        self._memo = Memo(cache, MODEL)

    def prepare(self, texts: Sequence[str]) -> None:
        matrices = self._token_vectors("encode_document", texts)
        self._tokens = np.concatenate(matrices)
        self._starts = np.cumsum([0, *map(len, matrices[:-1])])

    def scores(self, queries: Sequence[str]) -> Iterator[NDArray[np.floating]]:
        for matrix in self._token_vectors("encode_query", queries):
            yield np.maximum.reduceat(matrix @ self._tokens.T, self._starts, axis=1).sum(axis=0)

    def _token_vectors(self, method: str, texts: Sequence[str]) -> list[NDArray[np.float32]]:
        def encode(batch: list[str]) -> Any:
            return getattr(self._model, method)(batch, convert_to_numpy=True, show_progress_bar=False)

        return [array.reshape(-1, _DIMENSIONS) for array in self._memo.arrays(f"{method} by token", texts, encode)]

    @cached_property
    def _model(self) -> Any:
        library, logging = require("sentence_transformers", "models"), require("transformers", "models").logging
        if not hasattr(library, "MultiVectorEncoder"):
            raise NumseekError("ColBERT needs a newer sentence-transformers. Run: pip install -U sentence-transformers")
        verbosity = logging.get_verbosity()
        logging.disable_progress_bar()
        logging.set_verbosity_error()  # it would report the projection layer, which is loaded apart, as unused
        try:
            return library.MultiVectorEncoder(MODEL, trust_remote_code=False)
        except Exception as error:  # a download fails in many ways, in several libraries
            raise unavailable(MODEL, error) from error
        finally:
            logging.set_verbosity(verbosity)
