"""The vectors of a query's words, and the scale on which their cosines are read."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property

import numpy as np

from numseek.engine.backends.protocol import Vectors
from numseek.engine.matching.english import DATA
from numseek.indexer.encoders import minilm
from numseek.indexer.encoders.loading import CheckedEncoder
from numseek.indexer.profile.nouns import noun_key
from numseek.indexer.reading import wordlists

LANDMARKS = DATA / "landmarks.npz"
WHILE_ENCODING = "This happened while the query was being encoded."

_REMEMBERED, _LONGEST_REMEMBERED = 1024, 100  # texts, and characters


@cache
def _landmarks() -> list[list[str]]:
    entries = (entry for line in wordlists.lines(DATA / "landmarks.txt") for entry in line.split())
    return [entry.replace("_", " ").split("=") for entry in entries]


def landmark_nouns() -> list[str]:
    """A few hundred kinds of thing."""
    return [names[0] for names in _landmarks()]


@cache
def _landmarks_by_noun() -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for number, names in enumerate(_landmarks()):
        for name in names:
            found.setdefault(noun_key(name), []).append(number)
    return found


def is_landmark(key: str) -> bool:
    """Whether a noun names a kind of thing that collections hold."""
    return key in _landmarks_by_noun()


def stands_for_another(key: str) -> bool:
    """Whether a noun may mean some other kind of thing, as "notebook" does."""
    return any(noun_key(_landmarks()[number][0]) != key for number in _landmarks_by_noun().get(key, ()))


class Meanings:
    """One encoder's view of words. `load` is called only when a vector is first needed, and `check` sees each."""

    def __init__(self, load: Callable[[], CheckedEncoder], check: Callable[[Vectors], None]) -> None:
        self._load, self._check = load, check
        self._known: dict[str, Vectors] = {}

    def of(self, texts: Sequence[str]) -> list[Vectors]:
        """A unit vector for each text. The recent ones are kept."""
        known = self._known
        found = {text: known[text] for text in texts if text in known}
        if fresh := [text for text in dict.fromkeys(texts) if text not in found]:
            # Half a surrogate pair, which a shell makes of bytes that are not UTF-8, stops a tokenizer.
            try:
                vectors = self._encoder.encode_queries([text.encode(errors="replace").decode() for text in fresh])
            except Exception as error:
                error.add_note(WHILE_ENCODING)
                raise
            self._check(vectors)
            found.update(zip(fresh, vectors, strict=True))
            short = {text: found[text] for text in fresh[-_REMEMBERED:] if len(text) <= _LONGEST_REMEMBERED}
            if len(known) >= _REMEMBERED:
                self._known = known = {}
            known.update(short)
        return [found[text] for text in texts]

    def senses(self, noun: str) -> Vectors:
        """A noun's own vector, and then those of the kinds of thing that it may stand for: jobs, for "positions"."""
        return np.vstack([*self.of([noun]), self.landmarks[_landmarks_by_noun().get(noun_key(noun.lower()), [])]])

    def floor(self, vector: Vectors) -> float:
        """A vector's cosine with unrelated text. Similarity runs from 0 there to 1, whatever the encoder."""
        return min(float(self.background @ vector), 0.999)

    def cosine_at(self, vector: Vectors, similarity: float) -> float:
        """The cosine with a vector that makes this similarity."""
        floor = self.floor(vector)
        return floor + similarity * (1 - floor)

    @cached_property
    def background(self) -> Vectors:
        """The mean vector of sentences about nothing in particular."""
        return self._shipped["background"] if self._shipped else self._encoder.background

    @cached_property
    def landmarks(self) -> Vectors:
        """The unit vectors of `landmark_nouns`."""
        if not self._shipped:
            return self._encoder.encode_queries(landmark_nouns())
        vectors: Vectors = self._shipped["codes"].astype(np.float32)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    @cached_property
    def _encoder(self) -> CheckedEncoder:
        return self._load()

    @cached_property
    def _shipped(self) -> dict[str, Vectors]:
        if self._encoder.name not in minilm.NAMES:
            return {}
        with np.load(LANDMARKS, allow_pickle=False) as arrays:
            return dict(arrays)
