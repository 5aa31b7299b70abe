"""What vectors say of a word that documents do not spell out: that it is true of them all, or of some."""

from functools import cached_property

import numpy as np

from numseek.engine.backends.filters import Filter, Near, all_of
from numseek.engine.backends.protocol import Array, Vectors
from numseek.engine.matching.meanings import Meanings
from numseek.engine.matching.scope import Scope

_SAMPLE_SIZE, _WITNESSES = 128, 24
_NEIGHBOURS, _NEAREST_LANDMARKS = 8, 4
P = dict(lead=1.0, kin=0.3, bias=-0.2, q=0.15, proto=0.9, few=0.62, out=0.6, lift=0.6, word=0.5, wq=0.2)


class Likeness:
    """Judges words against a fixed sample of a scope's documents."""

    def __init__(self, scope: Scope, meanings: Meanings) -> None:
        self._scope, self._meanings = scope, meanings

    def near(self, text: str, similarity: float) -> Filter:
        """The documents that are this similar to a text."""
        (vector,) = self._meanings.of([text])
        return Near(vector, self._meanings.cosine_at(vector, similarity))

    def like(self, witnesses: Filter) -> Filter:
        """The documents that are about as near the middle of some others as those are themselves."""
        vectors = self._sample_of(witnesses, _WITNESSES)
        total = vectors.sum(axis=0)
        others = _unit(total - vectors)  # each is compared with the rest, as a stranger would be
        usual = np.quantile(np.einsum("ij,ij->i", vectors, others), P["wq"]) if len(vectors) > 2 else 0.0
        middle = _unit(total)
        return Near(middle, max(P["proto"] * float(usual), self._meanings.cosine_at(middle, P["few"])))

    def usual(self) -> Filter:
        """The documents that are no outliers."""
        middle = _unit(self._sample.sum(axis=0))
        floor = self._meanings.floor(middle)
        return Near(middle, floor + P["out"] * (float(np.median(self._sample @ middle)) - floor))

    def generality(self, text: str) -> tuple[Array, Array]:
        (vector,) = self._meanings.of([text])
        places, levels, nearest = self._places
        floor = self._meanings.floor(vector)
        lead = (places @ vector - floor) / (1 - floor) - levels
        landmarks = self._meanings.landmarks
        kin = (landmarks @ vector - floor) / (1 - floor)
        return lead, kin.take(nearest).max(axis=1)

    def is_general(self, text: str) -> bool:
        """Whether nearly every part of the index is as near to a noun as to the kinds of thing that it is nearest."""
        lead, kinship = self.generality(text)
        return float(np.quantile(P["lead"] * lead + P["kin"] * kinship + P["bias"], P["q"])) > 0

    def lift(self, phrase: str, head: str, holders: Filter) -> float:
        whole, alone = self._meanings.of([phrase, head])
        gains = self._sample @ (whole - alone)
        own = self._sample_of(holders, _WITNESSES) @ (whole - alone)
        return float(own.mean() - gains.mean())

    def _sample_of(self, filter_: Filter, limit: int) -> Vectors:
        return self._scope.searcher.sample(all_of(self._scope.where, filter_), limit)

    @cached_property
    def _sample(self) -> Vectors:
        return self._scope.searcher.sample(self._scope.where, _SAMPLE_SIZE)

    @cached_property
    def _places(self) -> tuple[Vectors, Array, Array]:
        """The middle of each document's neighbourhood, the similarity of its nearest landmarks, and which they are."""
        sample, landmarks = self._sample, self._meanings.landmarks
        size = min(_NEIGHBOURS, -(-len(sample) // 4))
        places = _unit(sample[np.argsort(-(sample @ sample.T), axis=1)[:, :size]].sum(axis=1))
        floors = landmarks @ self._meanings.background
        similarities = (places @ landmarks.T - floors) / (1 - floors)
        nearest = np.argsort(-similarities, axis=1)[:, :_NEAREST_LANDMARKS]
        return places, np.take_along_axis(similarities, nearest, axis=1).mean(axis=1), nearest


def _unit(vectors: Vectors) -> Vectors:
    unit: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-12))
    return unit
