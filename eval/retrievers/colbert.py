"""ColBERTv2 with exact late interaction: a vector per token, uncompressed, and every document scored."""

import string
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numseek.eval.cache import Memo
from numseek.eval.retrievers.baselines import Scorer
from numseek.indexer.encoders.hub import model_file, unavailable
from numseek.indexer.errors import require

MODEL = "colbert-ir/colbertv2.0"
# As the checkpoint was trained.
_DIMENSIONS, _QUERY_TOKENS, _DOCUMENT_TOKENS = 128, 32, 180
_QUERY_MARKER, _DOCUMENT_MARKER = "[unused0]", "[unused1]"
_BATCH = 32


class ColBERT(Scorer):
    """A document's score is the sum, over the query's tokens, of the best match among its own."""

    def __init__(self, cache: Path) -> None:
        self._memo = Memo(cache, MODEL)

    def prepare(self, texts: Sequence[str]) -> None:
        arrays = self._memo.arrays("document tokens", texts, lambda batch: self._embed(batch, as_queries=False))
        self._tokens = np.concatenate(arrays).reshape(-1, _DIMENSIONS)
        self._starts = np.cumsum([0] + [len(array) // _DIMENSIONS for array in arrays[:-1]])

    def scores(self, queries: Sequence[str]) -> Iterator[NDArray[np.floating]]:
        for array in self._memo.arrays("query tokens", queries, lambda batch: self._embed(batch, as_queries=True)):
            similarities = array.reshape(-1, _DIMENSIONS) @ self._tokens.T
            yield np.maximum.reduceat(similarities, self._starts, axis=1).sum(axis=0)

    def _embed(self, texts: Sequence[str], *, as_queries: bool) -> Iterator[NDArray[np.float32]]:
        torch = require("torch", "models")
        tokenizer, bert, projection = self._model
        marker = tokenizer.convert_tokens_to_ids(_QUERY_MARKER if as_queries else _DOCUMENT_MARKER)
        punctuation = torch.tensor(tokenizer.convert_tokens_to_ids(list(string.punctuation)))
        for start in range(0, len(texts), _BATCH):
            # The leading full stop holds the marker's place.
            batch = tokenizer(
                [f". {text}" for text in texts[start : start + _BATCH]],
                padding="max_length" if as_queries else "longest",
                max_length=_QUERY_TOKENS if as_queries else _DOCUMENT_TOKENS,
                truncation=True,
                return_tensors="pt",
            )
            ids, attended = batch["input_ids"], batch["attention_mask"]
            ids[:, 1] = marker
            if as_queries:
                # Query augmentation: padding becomes [MASK] tokens, which are not attended to but do match.
                ids[attended == 0] = tokenizer.mask_token_id
            with torch.inference_mode():
                states = bert(input_ids=ids, attention_mask=attended).last_hidden_state
                vectors = torch.nn.functional.normalize(states @ projection.T, dim=2)
            kept = attended.bool() & ~torch.isin(ids, punctuation)
            for rows, mask in zip(vectors.numpy(), kept.numpy(), strict=True):
                yield rows if as_queries else rows[mask]

    @cached_property
    def _model(self) -> tuple[Any, Any, Any]:
        transformers = require("transformers", "models")
        verbosity = transformers.logging.get_verbosity()
        transformers.logging.disable_progress_bar()
        transformers.logging.set_verbosity_error()  # it would report the projection, read below, as unused
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
            bert = transformers.BertModel.from_pretrained(MODEL, add_pooling_layer=False).eval()
        except Exception as error:  # a download fails in many ways, in several libraries
            raise unavailable(MODEL, error) from error
        finally:
            transformers.logging.set_verbosity(verbosity)
        with require("safetensors", "models").safe_open(model_file(MODEL, "model.safetensors"), "pt") as weights:
            return tokenizer, bert, weights.get_tensor("linear.weight")
