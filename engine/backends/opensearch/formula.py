"""Filters and rulers as the plain data that the scripts evaluate."""

import sys
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from numseek.engine.backends.filters import AllOf, AnyOf, Filter, HasTerm, Judged, Near, Not, Ruler
from numseek.engine.backends.opensearch.client import Json
from numseek.engine.backends.opensearch.documents import term_code, token
from numseek.engine.backends.opensearch.scripts import vector_parts
from numseek.engine.backends.protocol import Array

LARGEST = sys.float_info.max  # JSON has no infinity


class Formulas:
    """`label_keys` has the key of each label of the snapshot that the rulers were made for."""

    def __init__(self, label_keys: Array) -> None:
        self._label_keys = label_keys
        self._rulers: dict[int, tuple[Ruler, Json]] = {}

    def formula(self, filter_: Filter, listed: Callable[[Filter], Json | None] = lambda _: None) -> Json:
        """A tree of lists that each begin with the name of a test, and the rulers that it numbers.

        For a part that a script cannot work out, `listed` gives who passes: by document, True or some passages.
        """
        rulers: dict[int, Json] = {}

        def node(part: Filter) -> list[Any]:
            if (members := listed(part)) is not None:
                return ["Among", members]
            match part:
                case AllOf(parts):
                    return ["AllOf", *map(node, parts)]
                case AnyOf():
                    return ["NoneOf", node(Not(part))]
                case Not(inner):
                    return ["NoneOf", *map(node, inner.parts if isinstance(inner, AnyOf) else [inner])]
                case HasTerm(terms):
                    return ["HasTerm", *map(term_code, terms)]
                case Near(vector, at_least):
                    return ["Near", vector_parts(vector), float(at_least)]
                case Judged(ruler, at_most):
                    rulers[id(ruler)] = self.ruler(ruler)
                    return ["Judged", list(rulers).index(id(ruler)), float(at_most)]
            raise AssertionError(part)

        return {"tree": node(filter_), "rulers": list(rulers.values())}

    def ruler(self, ruler: Ruler) -> Json:
        """A ruler's link and gauge.

        Each label that can be compared has a row of `traits`: its score, its least and greatest usual size, its first
        route, and its edges. `rules` has the numbers of each route's rule, end to end.
        """
        if id(ruler) not in self._rulers:
            link, gauge = ruler.link, ruler.gauge
            used = link.labels.mask.nonzero()[0]
            sizes = np.tile([0.0, np.inf], (len(used), 1)) if link.sizes is None else link.sizes[used]
            edges = [] if gauge.edges is None else [gauge.edges[used]]
            rows: dict[tuple[float, ...], int] = {}
            traits = _finite(np.column_stack([link.scores[used], sizes, gauge.first_routes[used], *edges]))
            keys, codes = self._label_keys[used].tolist(), list(map(term_code, link.words))
            described = {
                "labels": {
                    token(key): rows.setdefault(tuple(own), len(rows)) for key, own in zip(keys, traits, strict=True)
                },
                "traits": list(rows),
                "words": {token(code): own.tolist() for code, own in zip(codes, link.words.values(), strict=True)},
                "label_sieve": _sieve(keys),
                "word_sieve": _sieve(codes),
                "odd_size": link.odd_size,
                "tie": link.tie,
                "doubt": link.doubt,
                "shape": type(gauge.rules[0]).__name__ if gauge.rules else "",
                "rules": [_finite(np.array(rule, float).ravel()) for rule in gauge.rules],
            }
            self._rulers[id(ruler)] = ruler, described
        return self._rulers[id(ruler)][1]


def _finite(numbers: Array) -> Any:
    return numbers.clip(-LARGEST, LARGEST).tolist()


def _sieve(keys: Iterable[int]) -> str:
    """256 digits that turn most other keys away by their last byte."""
    sieve = bytearray(b"0" * 256)
    for key in keys:
        sieve[key & 255] = ord("1")
    return sieve.decode()
