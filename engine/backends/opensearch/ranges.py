"""What the inverted lists can tell of a verdict, with no script.

Most documents are *plain* to a ruler: they have at most one number that it can compare, and nothing about that number
could keep it from deciding. Their verdict is whether it lies in a range.
"""

from collections import defaultdict
from math import inf, nan

import numpy as np

from numseek.engine.backends.filters import Judged
from numseek.engine.backends.gauge import Rule, fills_span, span_of
from numseek.engine.backends.link import Link
from numseek.engine.backends.opensearch.clauses import among, any_query, between
from numseek.engine.backends.opensearch.client import Json
from numseek.engine.backends.opensearch.documents import kind_cue, label_name, word_cue
from numseek.engine.backends.opensearch.statistics import Vocabulary
from numseek.engine.backends.protocol import Array

MOST_RANGES = 200  # of a query's 1,024 clauses
_MOST_LABELS = 2_000  # that are worth listing to spare a script


class Ranges:
    """`room` says how many more the query that is being built can take."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.room = MOST_RANGES
        self._vocabulary = vocabulary

    def labelled(self, mask: Array) -> Json:
        """The documents that have a fact with one of these labels."""
        names = (label_name(self._vocabulary.labels[number]) for number in mask.nonzero()[0].tolist())
        return among("labels", [f"{key:016x}{name}" for name, key in names])

    def possible(self, judged: Judged) -> Json | None:
        """The documents with a number that would have such a key if it decided."""
        rules = self._rules(judged, judged.ruler.link.labels.mask)
        if judged.ruler.link.divisor or not self._fits(2 * len(rules)):
            return None
        ranges: list[Json] = []
        for unit, own in rules.items():
            lows, highs = zip(*(span_of(rule, judged.at_most) for rule in own), strict=True)
            ranges += between("sizes", unit, min(lows), max(highs)), between("sizes", unit, nan, nan)
        return any_query(ranges)

    def plain(self, judged: Judged) -> tuple[Json, Json] | None:
        """A query that is right about the plain documents, and one for all the others."""
        link, vocabulary = judged.ruler.link, self._vocabulary
        sure = link.labels.mask & (link.scores + (0 if link.in_column is None else link.in_column.clip(max=0)) >= 0)
        if link.divisor or not sure.any():
            return None
        commonest = (vocabulary.counts * sure).argmax()
        of_the_kind = vocabulary.kinds == vocabulary.kinds[commonest]
        sure &= of_the_kind
        unsure, rules = (link.labels.mask | of_the_kind) & ~sure, self._rules(judged, sure)
        if np.count_nonzero(unsure) > _MOST_LABELS or not self._fits(len(rules) * (1 if link.sizes is None else 3)):
            return None
        cues = [word_cue(word) for word, scores in link.words.items() if scores.min() < 0]
        ranges, others = [], [among("cues", [kind_cue(vocabulary.labels[commonest].kind), *cues])]
        for unit, own in rules.items():
            span, *rest = {span_of(rule, judged.at_most) for rule in own}
            if rest or not all(fills_span(rule, judged.at_most) for rule in own):
                return None
            ranges.append(between("sizes", unit, *span))
            others += _odd(link, unit, sure & (vocabulary.units == unit))
        return any_query(ranges), any_query([*others, self.labelled(unsure)] if unsure.any() else others)

    def _rules(self, judged: Judged, mask: Array) -> dict[int, list[Rule]]:
        """For each unit of some labels, all that its facts may take."""
        gauge, rules = judged.ruler.gauge, defaultdict[int, list[Rule]](list)
        reach = 1 if gauge.edges is None else 1 + gauge.edges.shape[1]
        routes = zip(self._vocabulary.units[mask].tolist(), gauge.first_routes[mask].tolist(), strict=True)
        for unit, first in dict.fromkeys(routes):
            rules[unit] += gauge.rules[first : first + reach]
        return rules

    def _fits(self, ranges: int) -> bool:
        self.room -= ranges
        return self.room >= 0


def _odd(link: Link, unit: int, mask: Array) -> list[Json]:
    """Queries that find any number of a size that is not usual for one of these labels."""
    if link.sizes is None:
        return []
    low, high = link.sizes[mask, 0].max(), link.sizes[mask, 1].min()
    return [between("sizes", unit, -inf, low), between("sizes", unit, high, inf)]
