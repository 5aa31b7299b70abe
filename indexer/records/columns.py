"""A record's fields as quantities, named by their columns."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

from numseek.indexer.extraction import extract, quantity_of
from numseek.indexer.reading.conventions import decimal_mark
from numseek.indexer.reading.dates.keys import periods_in
from numseek.indexer.reading.lexicon import lexicon
from numseek.indexer.reading.quantities.reading import About
from numseek.indexer.reading.quantity import Quantity
from numseek.indexer.reading.reader import read
from numseek.indexer.records.dates import event_of_year
from numseek.indexer.records.headers import Header, read_header, shares_symbol, unit_named
from numseek.indexer.records.items import are_keyed_items, behind_own_columns, named_item
from numseek.indexer.records.meanings import IGNORE, TEXT_MEANINGS, meaning_of
from numseek.indexer.records.names import (
    REMEMBERED_NAMES,
    Role,
    is_contentless,
    listed,
    name_words,
    role_of,
    without_bookkeeping,
)
from numseek.indexer.records.prices import qualifies_price, with_money_ranges, with_selling_price
from numseek.indexer.records.principal import with_total_time
from numseek.indexer.records.siblings import Siblings
from numseek.indexer.records.text_fields import PROSE_SPACES
from numseek.indexer.settings import Settings
from numseek.indexer.sources.numerals import narrowed, read_numeral, without_minus

_LONGEST_READ = 1000  # characters of a string field
_LONGEST_LIST = 32  # A longer list of numbers is a series or a vector, not a property.
_MOST_VARIANTS = 2048
_CELL_WORDS = 5
_BEST_FUEL_ECONOMY = 150  # A smaller "mileage" may be miles per gallon.
_YEARS = range(1000, 2201)
_DIGIT = re.compile(r"\d")
_NOT_AMOUNTS = re.compile(
    r"""\d{4}[-/.]\d\d?[-/.]\d\d?(?:[T\s].*)? | \d\d?[-/.]\d\d?[-/.]\d{2,4}(?:\s.*)? | \d{4}-(?:0\d|1[0-2])
    | \d\d?:\d\d(?::\d\d)? | (?:https?://|www\.)\S+ | \S+@\S+\.[A-Za-z]{2,} | 0\d[\d\s-]* | \d{16,}
    | \+\d[\d\s().-]{7,} | \(?\d{3}\)?[\s.-]\d{3}[.-]\d{4} | \d{5}-\d{4}""",
    re.VERBOSE,
)
_ASIDE = re.compile(r"@|±|\bat\b")
_MULTIPACK = re.compile(r"\d+ ?[x×] ?[\d.,]+ ?[a-z. ]+|[\d.,]+ ?[a-z. ]+[x×] ?\d+", re.IGNORECASE)
_NUMERAL = re.compile(r"\d(?:[\d.,' ]*\d)?")
_MAY_NAME_PERIOD = re.compile(
    r"(?<!\d)(?:19|20)\d\d(?!\d)|(?:\b[qh]|fy) ?\d|\d[qh]|quarter|half|[a-z][-' ]\d\d\b", re.I
)
_HEADER_YEAR = re.compile(r"(?<![\d.,])(?<!per )((?:19|20)\d\d(?:[/–-](?:20)?\d\d)?)[aef]?\b ?(\w*)", re.IGNORECASE)
_LONGEST_HEADER = 200


class _Column(NamedTuple):
    """A field's dotted name, and all that names say of its numbers."""

    field: str
    header: Header
    time: str | None


def field_quantities(fields: Mapping[str, Any], settings: Settings, text: str = "") -> list[Quantity]:
    """The quantities that a record's fields state. Fields that are lines of the document's `text` are left to it.

    Each has its field's dotted name as `field`, and its span in `str(value)`.
    """
    found = _with_miles(cell_quantities(fields, settings, text), settings)
    if any("." in (each.field or "") for each in found):
        found = behind_own_columns(found)
    chosen = {each.field for each in found if meaning_of(each.field or "", settings)} if settings.fields else set()
    has_price_field = any(name in fields and not meaning_of(name, settings) for name in ("price", "Price"))
    by_item: dict[str | None, list[Quantity]] = {}
    for each in found:
        by_item.setdefault(each.item, []).append(each)
    priced = partial(with_selling_price, chosen=chosen, has_price_field=has_price_field)
    return with_total_time([each for own in by_item.values() for each in priced(with_money_ranges(own))])


def cell_quantities(fields: Mapping[str, Any], settings: Settings, text: str = "") -> list[Quantity]:
    """What each field states, before ranges are joined and prices are ranked."""
    return list(_Walk(settings, text).quantities(without_bookkeeping(fields), "", "", None))


def _with_miles(quantities: list[Quantity], settings: Settings) -> list[Quantity]:
    """A bare mileage is in miles where cars count those, unless a price shows that the record is from elsewhere."""
    bare = [each for each in quantities if each.attribute in listed("miles") and each.unit is None]
    if not bare or settings.locale.partition("-")[2] not in listed("countries with miles"):
        return quantities
    if any(each.kind == "money" and each.unit not in (None, *listed("currencies with miles")) for each in quantities):
        return quantities
    driven = {id(each) for each in bare if not 0 < (each.low or 0) < _BEST_FUEL_ECONOMY}
    return [replace(each, unit="mile", kind="length") if id(each) in driven else each for each in quantities]


class _Walk:
    """Goes through one record."""

    def __init__(self, settings: Settings, text: str) -> None:
        self._settings, self._text = settings, text

    def quantities(
        self, fields: Mapping[str, Any], prefix: str, parent: str, outer: Siblings | None, path: str = ""
    ) -> Iterator[Quantity]:
        """`parent` is the nearest name around these fields that says something. `path` is `prefix` with positions."""
        siblings = Siblings(fields, self._settings, outer)
        for name, value in fields.items():
            meaning = meaning_of(prefix + name, self._settings)
            if value is None or isinstance(value, bool) or meaning == IGNORE or siblings.is_switched_off(name):
                continue
            label = meaning or siblings.label(name)
            role = Role.OTHER if meaning and meaning not in TEXT_MEANINGS else role_of(label)
            items = value if isinstance(value, list) else [value]
            if role is Role.CODE or (len(items) > _LONGEST_LIST and not _is_priced_list(items)):
                continue
            if are_keyed_items(value):
                for key, item in value.items():
                    own = f"{path}{name}[{key}]"
                    inner = self.quantities(item, f"{prefix}{name}.{key}.", label, siblings, f"{own}.")
                    yield from named_item(list(inner), item, own, label)
                continue
            for place, item in enumerate(items):
                if isinstance(item, dict):
                    around = parent if parent and is_contentless(label) else label
                    own = f"{path}{name}[{place}]" if items is value else path + name
                    inner = self.quantities(item, f"{prefix}{name}.", around, siblings, f"{own}.")
                    yield from named_item(list(inner), item, own, around) if items is value else inner
                elif self._is_read(item, role, is_named=label != name):
                    header, time = _nested_header(parent, label, self._settings)
                    if meaning:
                        header = _meant(meaning, name, self._settings)
                    column = _Column(prefix + name, siblings.completed(name, header), time)
                    for quantity in self._read(item, role, column, is_named=label != name and role is Role.OTHER):
                        is_sum = quantity.kind == "money" and " / " not in (quantity.unit or "")
                        period = is_sum and role is Role.OTHER and siblings.period(name, quantity.attribute or "")
                        yield _per(quantity, period, self._settings) if period else quantity

    def _is_read(self, item: Any, role: Role, *, is_named: bool) -> bool:
        if not isinstance(item, str):
            return isinstance(item, int | float) and not isinstance(item, bool) and role in (Role.OTHER, Role.PROSE)
        if len(item) > _LONGEST_READ or not _DIGIT.search(item):
            return False
        # Sentences are prose under any header. Read again here, their numbers would pass for columns.
        is_cell = role is Role.OTHER and (is_named or item.count(" ") < PROSE_SPACES)
        return is_cell or not self._lines.issuperset(item.split("\n"))

    @cached_property
    def _lines(self) -> set[str]:
        return set(self._text.split("\n"))

    def _read(self, item: str | float, role: Role, column: _Column, *, is_named: bool) -> list[Quantity]:
        if not isinstance(item, str):
            return [_number(item, str(item), column)]
        text = narrowed(item)
        cell = text.strip()
        if _NOT_AMOUNTS.fullmatch(cell):
            return []
        if (value := self._numeral(cell)) is not None:
            return [_number(value, item, column)] if role in (Role.OTHER, Role.PROSE) else []
        if role is Role.OTHER and (debit := self._debit(cell)):
            return [self._under_header(replace(debit, text=item, start=0, end=len(item)), column)]
        mentions = read(text, self._settings, contexts=False, about=About(column.header.attribute or "", self._text))
        found = [replace(quantity_of(item, mention), field=column.field) for mention in mentions]
        if len(found) == 1 and found[0].kind == "date" and found[0].text == item.strip():
            return []  # `date_quantities` reads it
        if is_named:
            return [self._under_header(each, column) for each in found]
        # The header names neither the test nor the margin of "8mΩ@10V" and "10k ±1%", but it does a struck value.
        aside = _ASIDE.search(text, found[0].end) if found else None
        own = [each for each in found if not aside or each.start < aside.start()]
        standing = [mention for mention in mentions[: len(own)] if "struck out" not in mention.later_rules]
        if role is Role.OTHER and len(standing) <= 1 and cell.count(" ") < _CELL_WORDS:
            return [*(self._under_header(each, column) for each in own), *found[len(own) :]]
        if role is Role.OTHER and len(found) == 2 and _MULTIPACK.fullmatch(cell):
            return [each if each.kind == "count" else self._under_header(each, column) for each in found]
        return found

    def _numeral(self, cell: str) -> float | None:
        mark = decimal_mark(self._settings.locale)
        value = read_numeral(cell, mark)
        return read_numeral(cell, "." if mark == "," else ",") if value is None else value

    def _debit(self, cell: str) -> Quantity | None:
        """A negative amount as accounts write it: "($1,200.00)", "5.00 €-" or "(15%)"."""
        if positive := without_minus(cell):
            for found in extract(positive, self._settings):
                if found.text == positive and found.kind in ("money", "percent") and found.low == found.high:
                    return replace(found, low=-(found.low or 0), high=-(found.low or 0))
        return None

    def _under_header(self, quantity: Quantity, column: _Column) -> Quantity:
        """A cell's quantity, completed by its header. The cell's own unit wins."""
        field, header, time = column
        is_plain = header.unit is None and header.kind == "count"
        if quantity.kind == "date" or (quantity.kind == "year" and (header.may_be_year or is_plain)):
            return replace(quantity, field=field)
        if quantity.kind == "year":
            quantity = replace(quantity, attribute=None, time=None, event=None)
        words = dict.fromkeys(name_words(f"{header.attribute or ''} {quantity.attribute or ''}"))
        quantity = replace(quantity, field=field, attribute=" ".join(words) or None, time=quantity.time or time)
        if quantity.unit is None or (header.unit and shares_symbol(header.unit, quantity.text, self._settings)):
            quantity = replace(quantity, unit=header.unit, kind=header.kind)
        # "$1.2" under "Revenue ($M)" is in millions, but "$1.2M" is not multiplied again.
        if header.scale != 1 and quantity.kind == header.kind and not self._has_magnitude(quantity):
            low, high = (end if end is None else _scaled(end, header.scale) for end in (quantity.low, quantity.high))
            quantity = replace(quantity, low=low, high=high)
        return quantity

    def _has_magnitude(self, quantity: Quantity) -> bool:
        written = {self._numeral(numeral) for numeral in _NUMERAL.findall(narrowed(quantity.text))}
        return abs(quantity.high if quantity.low is None and quantity.high else quantity.low or 0) not in written


def _is_priced_list(items: list[Any]) -> bool:
    """Whether a long list is of a product's variants."""
    names = items[0] if isinstance(items[0], dict) and len(items) <= _MOST_VARIANTS else ()
    return any(not listed("price").isdisjoint(name_words(name)) for name in names) and not any(
        not listed("date").isdisjoint(name_words(name)) for name in names
    )


@lru_cache(maxsize=REMEMBERED_NAMES)
def _nested_header(parent: str, name: str, settings: Settings) -> tuple[Header, str | None]:
    """A field's header, and the period that it names."""
    name, time = _without_period(name, settings)
    header = read_header(name, settings)
    if not parent:
        return header, time
    parent, outer_time = _without_period(parent, settings)
    outer = read_header(parent, settings)
    words = name_words(header.attribute or "")
    if is_contentless(header.attribute or "") or (
        outer.attribute in listed("price") and qualifies_price(header.attribute or "")
    ):
        own = name if {"value", "val", "amount"}.isdisjoint(words) else " ".join(words[:-1])
        header = read_header(f"{parent} {own}", settings)  # "price.usd", "weight.value", "price.was"
    elif header.unit is None and outer.unit is not None:  # "size_cm.width"
        header = outer._replace(attribute=header.attribute)
    return header, time or outer_time


def _meant(meaning: str, name: str, settings: Settings) -> Header:
    """The header of a field that was given a meaning. Where that names no unit, the field's own name may."""
    meant, own = read_header(meaning, settings), read_header(name, settings)
    if meant.unit or not own.unit or meant.kind not in ("count", own.kind):
        return meant
    return own._replace(attribute=meant.attribute, scale=own.scale if meant.scale == 1 else meant.scale)


def _without_period(name: str, settings: Settings) -> tuple[str, str | None]:
    """ "Revenue 2022" as "Revenue" and "2022". A name with several periods, such as a change's, stays whole."""
    text = name[:_LONGEST_HEADER].replace("_", " ")
    if not _MAY_NAME_PERIOD.search(text):
        return name, None
    periods = periods_in(text, settings)
    # In a query, "revenue 2022" may state an amount. A header states none.
    for year in _HEADER_YEAR.finditer(text):
        if not any(start <= year.start() < end for start, end, _ in periods) and not _is_measure_unit(
            year[2], settings
        ):
            periods += [(year.start(), year.start(2), time) for *_, time in periods_in(f"in {year[1]}", settings)]
    if len(periods) != 1:
        return name, None
    start, end, time = periods[0]
    return re.sub(r"\b(?:in|for) $", "", text[:start], flags=re.IGNORECASE) + " " + text[end:], time


def _is_measure_unit(word: str, settings: Settings) -> bool:
    """Whether a word makes a quantity of the number before it, as in "torque_at_2000_rpm"."""
    return word.lower() not in listed("currencies") and unit_named(word, settings) is not None


def _per(quantity: Quantity, period: str, settings: Settings) -> Quantity:
    """An amount of money as a rate. One in no stated currency has its period in its attribute: "hourly salary"."""
    adjective = next((word for word, its in lexicon().periods.items() if its == period), None)
    if quantity.unit is None and adjective:
        return replace(quantity, attribute=f"{adjective} {quantity.attribute or ''}".strip())
    return replace(quantity, unit=f"{quantity.unit or settings.dollar} / {period}")


def _number(value: float, text: str, column: _Column) -> Quantity:
    field, header, time = column
    attribute, unit, kind, event = header.attribute, header.unit, header.kind, None
    if header.may_be_year and value == int(value) and int(value) in _YEARS:
        attribute, unit, kind, time, event = "year", None, "year", None, event_of_year(attribute or "")
    value = _scaled(value, header.scale)
    return Quantity(
        low=value,
        high=value,
        unit=unit,
        kind=kind,
        attribute=attribute,
        text=text,
        start=0,
        end=len(text),
        field=field,
        time=time,
        event=event,
    )


def _scaled(value: float, scale: float) -> float:
    # Rounding makes 4.35 million exactly 4,350,000.
    return float(value) if scale == 1 or abs(value) > 1e290 else float(f"{value * scale:.15g}")
