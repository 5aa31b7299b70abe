"""How labels answer for an amount per some basis: by stating that rate, or by being divided by another fact."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from numseek.engine.backends.link import Array, Divisor, LabelSet
from numseek.engine.conditions.bases import SERVING, bases_in, is_any_piece, may_be_one, split_attribute, split_unit
from numseek.engine.conditions.comparison import Comparison, Need, Way
from numseek.engine.conditions.conversion import Side
from numseek.engine.conditions.linking.ask import UNITS_OF_LAND, Ask
from numseek.engine.conditions.linking.scorer import POINT, STATES_THE_RATE, STATES_THE_RATE_IN_ITS_LABEL, at_tag
from numseek.indexer.label import Label
from numseek.indexer.reading.facts.tags import CONTENTS, IMPLIED_TOTAL
from numseek.indexer.reading.quantities.nouns import PACK_NOUNS
from numseek.indexer.reading.quantities.units import Unit, resolve
from numseek.indexer.records.names import listed, meanings
from numseek.indexer.settings import Settings

_CONTENTS_POINTS = 20 * POINT  # what a listing says that it sells beats any other size, a column's included


class Ratio:
    """One need's. `compare` gives the comparison for another."""

    def __init__(
        self,
        need: Need,
        basis: Unit,
        labels: Sequence[Label],
        settings: Settings,
        compare: Callable[[Need], Comparison],
    ) -> None:
        self._need, self._basis, self._labels, self._settings, self._compare = need, basis, labels, settings, compare
        amount = need.side.unit
        is_nutrient = amount.kind == "mass" or amount.name in ("kilocalorie", "kilojoule")
        # A food's fat is that of a serving, and not of the whole pack.
        self._by_serving = is_nutrient and basis.kind in ("mass", "volume")
        # The "500 mg" of a bottle of 100 tablets is already that of each.
        self._divides = amount.kind == "money" or basis.kind != "count"

    def ways(self, way: Way, members: Array) -> Iterator[tuple[Way, Array]]:
        """Splits labels that compare with the amount alone, by how they stand to the basis."""
        by_basis: dict[tuple[Unit | None, bool, bool], list[int]] = defaultdict(list)
        for number in members.tolist():
            _, unit, attribute, line = self._labels[number]
            in_unit = split_unit(unit, self._settings).basis
            basis = in_unit or split_attribute(attribute, self._settings).basis
            by_basis[basis, bool(in_unit), bool(line)].append(number)
        for (stored, is_in_unit, is_reported), own in by_basis.items():
            if stored is None and is_reported:  # two figures of a report may be of different periods
                yield way._replace(loose=True), np.array(own)
            elif stored is None or (self._by_serving and stored.name == SERVING):
                yield way._replace(divided=self._divides), np.array(own)
            elif ratio := bases_in(self._basis, stored, fluid=self._need.side.fluid):
                scaled = tuple(each._replace(scale=each.scale * ratio, binary_scale=None) for each in way.conversions)
                merit = STATES_THE_RATE if is_in_unit else STATES_THE_RATE_IN_ITS_LABEL
                yield way._replace(conversions=scaled, merit=merit), np.array(own)

    def divisor(self, divided: Array) -> Divisor:
        """Which of a document's facts says how much of the basis it has."""
        basis, labels = self._basis, self._labels
        unit = resolve("pack") if basis.name and basis.name.endswith(" count") else basis
        side = Side(unit, None, False, self._need.side.fluid)
        comparison = self._compare(Need(side, Ask(self._measure())))
        link = comparison.link
        scales = np.array([route.conversion.scale for route in comparison.routes] or [1.0])
        mask, scores, factors = link.labels.mask.copy(), link.scores.copy(), scales.take(comparison.first_routes)
        for number in mask.nonzero()[0].tolist():
            _, name, attribute, _ = labels[number]
            is_serving = not listed("of a serving").isdisjoint(attribute.split())
            mask[number] = " / " not in name and (basis.kind == "count" or is_serving == self._by_serving)
            scores[number] = max(scores[number], 0) if self._by_serving and name else scores[number]
        if is_any_piece(basis):  # only the count of the listing's own pack will do
            packs = np.array([label.kind == "count" and label.unit in PACK_NOUNS for label in labels], bool)
            mask[packs], scores[packs], factors[:] = True, -_CONTENTS_POINTS // 2, 1 / basis.factor
        words = {word: points for word, points in link.words.items() if word != IMPLIED_TOTAL}
        link = replace(link, labels=LabelSet(mask), scores=scores, words=words | {CONTENTS: at_tag(_CONTENTS_POINTS)})
        return Divisor(link, factors, LabelSet(divided), may_be_one(basis))

    def _measure(self) -> str:
        if self._by_serving:
            return "serving size"
        if self._basis.name in UNITS_OF_LAND:
            return "lot area"
        if self._basis.name == "ounce":  # "weight" would rule out fluid ounces
            return ""
        return meanings("measures of a thing").get(self._basis.kind.replace(" ", "_"), "")
