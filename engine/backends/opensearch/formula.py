"""Filters and rulers as the plain data that the scripts evaluate."""

import sys
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from numseek.engine.backends.filters import AllOf, AnyOf, Apart, Filter, HasTerm, Judged, Near, Not, Ruler
from numseek.engine.backends.link import Link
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

        def judged(part: Judged) -> list[Any]:
            rulers[id(part.ruler)] = self.ruler(part.ruler)
            return ["Judged", list(rulers).index(id(part.ruler)), float(part.at_most)]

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
                case Judged():
                    return judged(part)
                case Apart(groups):
                    return ["Apart", *(list(map(judged, group)) for group in groups)]
            raise AssertionError(part)

        return {"tree": node(filter_), "rulers": list(rulers.values())}

    def ruler(self, ruler: Ruler) -> Json:
        """A ruler's link and gauge. `rules` has the numbers of each route's rule, end to end."""
        if id(ruler) not in self._rulers:
            link, gauge, divisor = ruler.link, ruler.gauge, ruler.link.divisor
            divided = divisor.divided.mask if divisor else np.zeros(len(link.scores))
            described = self._link(link, divided, gauge.first_routes, *([] if gauge.edges is None else [gauge.edges]))
            described["shape"] = type(gauge.rules[0]).__name__ if gauge.rules else ""
            described["rules"] = [_finite(np.array(rule, float).ravel()) for rule in gauge.rules]
            if divisor:
                described["divisor"] = self._link(divisor.link, divisor.factors) | {"may_be_one": divisor.may_be_one}
            self._rulers[id(ruler)] = ruler, described
        return self._rulers[id(ruler)][1]

    def _link(self, link: Link, *more: Array) -> Json:
        """Each label that can be compared has a row of `traits`.

        These are its score, its least and greatest usual size, its gain in a column, and its entries in `more`: whether
        it is divided, its first route and its edges, or else a divisor's factor.
        """
        used = link.labels.mask.nonzero()[0]
        rows: dict[tuple[float, ...], int] = {}
        traits = _finite(np.column_stack([link.traits(used), *(own[used] for own in more)]))
        keys, codes = self._label_keys[used].tolist(), list(map(term_code, link.words))
        return {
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
            "floor": link.floor,
        }


def _finite(numbers: Array) -> Any:
    return numbers.clip(-LARGEST, LARGEST).tolist()


def _sieve(keys: Iterable[int]) -> str:
    """256 digits that turn most other keys away by their last byte."""
    sieve = bytearray(b"0" * 256)
    for key in keys:
        sieve[key & 255] = ord("1")
    return sieve.decode()
