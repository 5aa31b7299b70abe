"""How much a listing sells: the count of its pack, the size of each piece, and their product."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from numseek.indexer.profile.nouns import noun_key
from numseek.indexer.profile.things import naming_of, reads_as_sentence
from numseek.indexer.reading.facts.tags import CONTENTS, IMPLIED_TOTAL
from numseek.indexer.reading.quantities.nouns import PACK, PACK_NOUNS, PACKED_AS, canonical_noun
from numseek.indexer.reading.quantities.units import resolve
from numseek.indexer.reading.quantity import Quantity
from numseek.indexer.records.names import Role, any_of, listed, meanings, name_words, role_of
from numseek.indexer.settings import Settings
from numseek.indexer.terms import WORD

_SIZES = ("mass", "volume", "data size")
_EXTENTS = ("length", "area")  # as of a reel or a roll
_TIMES = re.compile(r" ?[x×*] ?", re.IGNORECASE)
_PACK_OF = re.compile(rf"\b{any_of(PACKED_AS)} of $|[a-z]{{2}}s [x×] ?$", re.IGNORECASE)
_TOTAL_BEFORE = re.compile(r"\b(?:total(?:l?ing)?|net)\b(?: weight| wt\.?| of)?:? $", re.IGNORECASE)
_TOTAL_AFTER = re.compile(r"\.? ?(?:in )?(?:total|net)\b", re.IGNORECASE)
_PER_PACK = re.compile(rf"(?:qty|quantity|count|units|items|pieces|pcs)(?: per| in)? {any_of((*PACKED_AS, 'package'))}")
_PART = 0.6  # of a whole, at most
_LONGEST_LEAD = 20  # characters
_MOST_PIECES = 100_000


class Packing(NamedTuple):
    """Facts that follow from others, each with its source's position, and tags by position. Theirs come last."""

    facts: list[tuple[Quantity, int]]
    tags: list[tuple[int, str]]


def packing_of(quantities: Sequence[Quantity], text: str, title: str, settings: Settings) -> Packing:
    """`title` is the document's, or else the opening of its text."""
    return _Listing(quantities, text, title, settings).packing


class _Listing:
    def __init__(self, quantities: Sequence[Quantity], text: str, title: str, settings: Settings) -> None:
        self._quantities, self._text, self._title, self._settings = quantities, text, title, settings
        self._title_start = text.find(title, 0, 2 * len(title) + 200)
        self.packing = Packing([], [])
        sizes = [at for at, each in enumerate(quantities) if _is_size(each)]
        counts = [at for at, each in enumerate(quantities) if each.kind == "count" and _is_pieces(each)]
        products = list(self._products(sizes, counts)) if sizes and counts else []
        for item in dict.fromkeys(quantities[at].item for at in (*counts, *sizes)):
            own_sizes, own_counts = ([at for at in each if quantities[at].item == item] for each in (sizes, counts))
            self._read(own_sizes, own_counts, [pair for pair in products if quantities[pair[0]].item == item])

    def _read(self, sizes: list[int], counts: list[int], products: list[tuple[int, int]]) -> None:
        """The pack of the document itself, or of one of its items."""
        quantities = self._quantities
        sizes = [at for at in sizes if self._is_declared(at) and self._may_be_contents(at)]
        declared = [pair for pair in products if pair[1] in sizes or self._is_in_title(pair[1])]
        declared = declared or products * (len(products) == 1 and not sizes)
        for pair in products:
            self._add(self._total(*pair), pair[1], *[CONTENTS] * (pair in declared[:1]))
        packs = [count for count, size in declared if quantities[size].kind != "data size"]
        packs += [at for at in counts if self._is_declared(at) and self._is_pack(at) and at not in packs]
        if packs:
            self._count(packs[0])
        if declared or not sizes or self._has_several_prices():
            return
        count = next((at for at in packs if quantities[at].unit != "piece"), None)
        if count is not None and quantities[count].unit and not self._is_in_title(count):
            # A title's size beside a count from some other field is as likely the whole.
            count = None if any(map(self._is_in_title, sizes)) and not self._is_a_column(count) else count
        for kind in dict.fromkeys(quantities[at].kind for at in sizes):
            *others, size = sorted((at for at in sizes if quantities[at].kind == kind), key=self._rank)
            # A title with the size of a piece and a larger one gives the total itself.
            in_title, largest = self._rank(size)
            has_total = kind in _SIZES and any(own and part < _PART * largest for own, part in map(self._rank, others))
            if count is None or quantities[count].low == 1 or (in_title and has_total) or self._is_whole(size):
                self.packing.tags.append((size, CONTENTS))
                self._name_plainly(size)
            else:
                attribute = f"total {quantities[size].attribute or ''}".strip()
                self._add(replace(self._total(count, size), attribute=attribute), size, CONTENTS, IMPLIED_TOTAL)

    def _products(self, sizes: list[int], counts: list[int]) -> Iterator[tuple[int, int]]:
        """The count and the size in "8 x 125 g" and in "330 ml x 24"."""
        quantities, are_counts, taken = self._quantities, set(counts), -1
        are_sizes = {at for at in sizes if quantities[at].kind in _SIZES}
        for left, right in pairwise(sorted((*sizes, *counts))):
            first, second = quantities[left], quantities[right]
            count, size = (left, right) if left in are_counts else (right, left)
            if left == taken or count not in are_counts or size not in are_sizes or first.field != second.field:
                continue
            if first.field:  # a field's text is not at hand, but little else stands between a count and a size
                is_product = quantities[count].unit is None and 0 < second.start - first.end <= len(" x ")
            else:
                is_product = bool(_TIMES.fullmatch(self._text, first.end, second.start))
            if is_product and first.item == second.item:
                taken = right
                yield count, size

    def _count(self, at: int) -> None:
        """A pack's count answers for "pack", and for the thing that is packed: "pods, 100-count" has 100 pods."""
        count = self._quantities[at]
        nouns = [
            canonical_noun(word)
            for before, word in pairwise(["", *WORD.findall(self._title.lower())])
            if not self._things.isdisjoint((noun_key(word), before + noun_key(word)))  # "trash bags" are bags
        ]
        stated = {each.unit for each in self._quantities if each.item == count.item and each.low == count.low}
        for noun in dict.fromkeys([PACK] * (count.unit not in PACK_NOUNS) + nouns):
            if (noun == PACK or noun not in stated) and resolve(noun, self._settings).kind == "count":
                self._add(replace(count, unit=noun, attribute=None), at, CONTENTS)
        self.packing.tags.append((at, CONTENTS))

    def _name_plainly(self, at: int) -> None:
        """A "size" of 5 lb or a "net weight" is the thing's weight, unless another column gives that."""
        size = self._quantities[at]
        measure = meanings("measures of a thing").get(size.kind) if size.kind in ("mass", "volume") else None
        columns = (each for each in self._quantities if each.field and each.item in (None, size.item))
        if measure and size.field and size.attribute and all(each.attribute != measure for each in columns):
            self._add(replace(size, attribute=measure), at)

    def _total(self, count: int, size: int) -> Quantity:
        pieces, each = self._quantities[count], self._quantities[size]
        total = float(f"{(pieces.low or 0) * (each.low or 0):.12g}")
        sum_ = f"{pieces.low:,.0f} × {each.text} = {total:,.12g} {resolve(each.unit, self._settings).symbol}"
        is_own = each.field and role_of(each.field) is Role.OTHER
        attribute = each.attribute if is_own or each.kind == "data size" else None
        return replace(each, low=total, high=total, attribute=attribute, derivation=sum_)

    @cached_property
    def _things(self) -> frozenset[str]:
        return naming_of(self._title).things

    def _add(self, quantity: Quantity, source: int, *tags: str) -> None:
        at = len(self._quantities) + len(self.packing.facts)
        self.packing.facts.append((quantity, source))
        self.packing.tags.extend((at, tag) for tag in tags)

    def _is_declared(self, at: int) -> bool:
        """Whether the seller gives it as the thing's own: in its title, a column or a row, and not in its prose."""
        each = self._quantities[at]
        if each.field is not None or each.item is not None:
            return role_of((each.field or "").rpartition(".")[2]) is not Role.PROSE
        return self._is_in_title(at)

    def _is_in_title(self, at: int) -> bool:
        each = self._quantities[at]
        if each.field is not None:
            return role_of(each.field.rpartition(".")[2]) is Role.TITLE
        return 0 <= self._title_start <= each.start < self._title_start + len(self._title)

    def _is_a_column(self, at: int) -> bool:
        """Whether its field's name says that it counts a pack."""
        name = " ".join(name_words((self._quantities[at].field or "").rpartition(".")[2]))
        return name in listed("pack columns") or bool(_PER_PACK.fullmatch(name))

    def _is_pack(self, at: int) -> bool:
        each = self._quantities[at]
        if each.unit in PACK_NOUNS or each.unit in listed("pieces of a pack"):
            return True
        noun, _, per = (each.unit or "").partition(" / ")
        if (noun in PACK_NOUNS and per in PACKED_AS) or "dozen" in each.text.lower():  # "10/pk"
            return True
        if each.field is None and _PACK_OF.search(self._text, max(each.start - _LONGEST_LEAD, 0), each.start):
            return True
        if each.field is not None and each.start and each.unit is None and each.attribute in PACKED_AS:
            return True  # the cell itself says "case of 24"
        if each.unit and each.field is None and self._text[each.end - 1] == "s":  # "12 golf balls", but not "5 drawer"
            return not reads_as_sentence(self._title) and noun_key(each.unit) in self._things
        return each.unit is None and (
            each.attribute in listed("pack columns") or bool(_PER_PACK.fullmatch(each.attribute or ""))
        )

    def _may_be_contents(self, at: int) -> bool:
        """A column may weigh anything, and so may the "25 g protein" of a title."""
        each = self._quantities[at]
        words = (each.attribute or "").split()
        if each.field is None or self._is_in_title(at):
            rivals = [other for other in self._quantities if other.kind == each.kind and other is not each]
            if each.kind in _EXTENTS and any(other.field or other.kind == "area" for other in rivals):
                return False
            return each.unit not in ("gram", "milligram") or listed("held in a food").isdisjoint(words[-1:])
        is_parcels = each.field.lower().endswith("grams")
        is_named = bool(words) or each.item is not None or not listed("contents").isdisjoint(name_words(each.field))
        return each.kind in _SIZES and is_named and listed("contents").issuperset(words) and not is_parcels

    def _is_whole(self, at: int) -> bool:
        each = self._quantities[at]
        if each.field is None:
            before = self._text[max(each.start - _LONGEST_LEAD, 0) : each.start]
            return bool(_TOTAL_BEFORE.search(before) or _TOTAL_AFTER.match(self._text, each.end))
        words = (each.attribute or "").split()
        return not listed("whole contents").isdisjoint(words) or words == ["weight"]

    def _rank(self, at: int) -> tuple[bool, float]:
        """A title's size comes before a column's, which may be the parcel's. Its largest is the thing's own."""
        each = self._quantities[at]
        return each.field is None, (each.low or 0) * resolve(each.unit, self._settings).factor

    def _has_several_prices(self) -> bool:
        """As in "250 g for $6, 1 kg for $18", where no one size is what is sold."""
        sums = [at for at, each in enumerate(self._quantities) if each.kind == "money" and not each.status]
        own = [self._quantities[at] for at in sums if self._is_declared(at)]
        return sum(not (each.field or each.item or " / " in (each.unit or "")) for each in own) > 1


def _is_point(quantity: Quantity) -> bool:
    return quantity.low == quantity.high and (quantity.low or 0) > 0 and quantity.status is None


def _is_size(quantity: Quantity) -> bool:
    return quantity.kind in (*_SIZES, *_EXTENTS) and _is_point(quantity) and " / " not in (quantity.unit or "")


def _is_pieces(quantity: Quantity) -> bool:
    return _is_point(quantity) and float(quantity.low or 0).is_integer() and (quantity.low or 0) <= _MOST_PIECES
