"""Rebuilds this folder's tables from public models: `python -m numseek.engine.matching.distil`."""

import json
from pathlib import Path

import numpy as np

from numseek.engine.matching.english import ENGLISH
from numseek.engine.matching.meanings import LANDMARKS, landmark_nouns
from numseek.indexer.encoders import minilm
from numseek.indexer.encoders.loading import load_encoder

_UNCASED, _CASED, _WIDER = "google-bert/bert-base-uncased", "google-bert/bert-base-cased", "FacebookAI/roberta-base"
_SHORTEST_WHOLE = 7  # a shorter token that only one model has is often the start of a word


def distil_english() -> None:
    """A word that cased models know in lower case is common, and one that they know only with a capital is a name."""
    uncased, cased = _tokens(_UNCASED), _tokens(_CASED)
    wider = {token[1:] for token in _tokens(_WIDER) if token.startswith("Ġ")}
    lower = {word for word in cased | wider if word.isascii() and word.isalpha() and word.islower() and len(word) > 1}
    common = {word for word in lower if word in uncased or len(word) >= _SHORTEST_WHOLE}
    capitalised = {word.lower() for word in cased | wider if word.isascii() and word.isalpha() and word.istitle()}
    names = {word for word in capitalised & uncased if len(word) > 2} - common
    lists = {"common": common, "names": names}
    arrays = {name: np.frombuffer(" ".join(sorted(words)).encode(), np.uint8) for name, words in lists.items()}
    np.savez_compressed(ENGLISH, allow_pickle=False, **arrays)


def distil_landmarks() -> None:
    """The default encoder's vectors, so that a search need not make them."""
    encoder = load_encoder(minilm.NAME)
    vectors = encoder.encode_queries(landmark_nouns())
    codes = np.round(vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True))).astype(np.int8)
    np.savez(LANDMARKS, codes=codes, background=encoder.background)


def _tokens(repository: str) -> set[str]:
    from huggingface_hub import hf_hub_download

    return set(json.loads(Path(hf_hub_download(repository, "tokenizer.json")).read_text("utf-8"))["model"]["vocab"])


if __name__ == "__main__":
    distil_english()
    distil_landmarks()
