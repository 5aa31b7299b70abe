"""The default encoder: all-MiniLM-L6-v2 on onnxruntime, which starts faster and weighs less than torch."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numseek.indexer.cores import side_by_side, usable_cores
from numseek.indexer.encoders.hub import cached_revision, model_file
from numseek.indexer.encoders.runtime import session_of
from numseek.indexer.encoders.window import Window, window_of
from numseek.indexer.errors import NumseekError

NAME = "sentence-transformers/all-MiniLM-L6-v2"
QUANTIZED = f"{NAME}-int8"
NAMES = (NAME, QUANTIZED)  # their vectors are close enough for what was fitted on one to hold for the other
_ONNX_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_TOKENIZER, _FULL_WEIGHTS, _QUANTIZED_WEIGHTS = "tokenizer.json", "onnx/model.onnx", "onnx/model_quantized.onnx"
_DIMENSIONS = 384
_MAX_TOKENS = 256  # as in sentence-transformers
_TOKENS_PER_BATCH = 512  # small enough for the activations to stay in cache
_TOKENS_WORTH_THREADS = 32

_shared_session = cache(session_of)
_loading = threading.Lock()


def full_model(name: str) -> str:
    """A model's name, or that of the one that it is a quantized copy of. Either can search the other's vectors."""
    return NAME if name == QUANTIZED else name


def preload() -> None:
    """Load the default weights, if they have been downloaded. Other threads can run meanwhile."""
    if cached_revision(_ONNX_REPOSITORY, _QUANTIZED_WEIGHTS):
        with _loading, suppress(Exception):  # whoever needs the model will meet the same error
            _shared_session(model_file(_ONNX_REPOSITORY, _QUANTIZED_WEIGHTS))


class MiniLM:
    """Gives the same vectors as sentence-transformers does with this model, or nearly so with the quantized one."""

    def __init__(self, name: str = NAME) -> None:
        self.name = name
        self._file = _QUANTIZED_WEIGHTS if name == QUANTIZED else _FULL_WEIGHTS

    @property
    def revision(self) -> str:
        """Which upload of the model this is, or "" before it is downloaded."""
        return cached_revision(_ONNX_REPOSITORY, _TOKENIZER)

    @property
    def window(self) -> Window:
        """How much of a passage the model reads."""
        return window_of(self._tokenizer, _MAX_TOKENS)

    def encode(self, texts: Sequence[str], /) -> NDArray[np.float32]:
        """One vector per text, not yet of unit length."""
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        # The quantized model rounds by the range of a whole batch, which would make a vector depend on other texts.
        batches = [[at] for at in range(len(texts))] if self.name == QUANTIZED else list(_batches_by_length(tokens))
        session = self._session
        vectors = np.empty((len(texts), _DIMENSIONS), np.float32)

        def run(batch: list[int]) -> None:
            vectors[batch] = _mean_pooled(session, [tokens[position] for position in batch])

        # A batch to each core beats every core on one batch, and leaves no thread spinning between calls.
        is_worth_threads = len(batches) > 1 and sum(map(len, tokens)) >= _TOKENS_WORTH_THREADS
        side_by_side(run, batches, usable_cores() if is_worth_threads else 1)
        return vectors

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(model_file(_ONNX_REPOSITORY, _TOKENIZER))
        # The file pads and truncates at 128.
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MAX_TOKENS)
        return tokenizer

    @cached_property
    def _session(self) -> Any:
        try:
            path = model_file(_ONNX_REPOSITORY, self._file)
        except NumseekError:  # a machine with no network may have been given only the full weights
            if not cached_revision(_ONNX_REPOSITORY, _FULL_WEIGHTS):
                raise
            path = model_file(_ONNX_REPOSITORY, _FULL_WEIGHTS)
        with _loading:
            return _shared_session(path)


def _batches_by_length(tokens: list[list[int]]) -> Iterator[list[int]]:
    """Positions of texts of similar length, so that little is padding."""
    batch: list[int] = []
    for position in sorted(range(len(tokens)), key=lambda position: len(tokens[position])):
        if batch and (len(batch) + 1) * len(tokens[position]) > _TOKENS_PER_BATCH:
            yield batch
            batch = []
        batch.append(position)
    if batch:
        yield batch


def _mean_pooled(session: Any, tokens: list[list[int]]) -> NDArray[np.float32]:
    ids = np.zeros((len(tokens), len(tokens[-1])), np.int64)
    mask = np.zeros_like(ids)
    for row, text in enumerate(tokens):
        ids[row, : len(text)] = text
        mask[row, : len(text)] = 1
    states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)})[0]
    weights = (mask / mask.sum(axis=1, keepdims=True)).astype(np.float32)
    pooled: NDArray[np.float32] = np.einsum("bt,btd->bd", weights, states)
    return pooled
