"""What a record's fields say of each other: a number's unit, its period and its name."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Any, NamedTuple

from numseek.indexer.reading.lexicon import lexicon
from numseek.indexer.reading.quantities.units import resolve
from numseek.indexer.records.headers import Header, names_of, unit_named
from numseek.indexer.records.names import field_key, is_contentless, listed, meanings, name_words
from numseek.indexer.settings import Settings

_LONGEST_LABEL = 80
_MOST_PERIOD_FIELDS = 4
_VALUE_ENDING = re.compile(r"(?:value|val|amount|amt|qty|quantity|number|num|size)$")


class _Layout(NamedTuple):
    """What the names of a record's fields tell. Records of one file share it."""

    by_key: dict[str, str]
    named_by: dict[str, str]  # "Option1 Value" is named by "Option1 Name"
    period_fields: list[str]


class Siblings:
    """The fields of a record, or of an object within `outer`."""

    def __init__(self, fields: Mapping[str, Any], settings: Settings, outer: "Siblings | None" = None) -> None:
        self._fields, self._settings, self._outer = fields, settings, outer
        self._layout = _layout(tuple(fields), outer is not None)

    def label(self, name: str) -> str:
        """What a field's value is called: its own name, unless another field holds one for it."""
        label = self._fields.get(self._layout.named_by.get(name, ""))
        return (
            label if isinstance(label, str) and len(label) <= _LONGEST_LABEL and label.strip()[:1].isalpha() else name
        )

    def completed(self, name: str, header: Header) -> Header:
        """A header with the unit that "weight_unit" gives "weight", or that "currency" gives "price"."""
        if header.unit is not None:
            return header
        for spelling in self._texts(_unit_keys(name, header.kind == "money")):
            unit = unit_named(spelling, self._settings) or unit_named(" ".join(name_words(spelling)), self._settings)
            if unit and header.kind in ("count", kind := resolve(unit, self._settings).kind):
                attribute = (header.attribute or "").removesuffix(" value") or None
                return header._replace(attribute=attribute, unit=unit, kind=kind)
        return self._outer.completed("price", header) if self._outer and header.kind == "money" else header

    def period(self, name: str, attribute: str) -> str | None:
        """The period that "pay_period" or "interval" gives an amount of money."""
        own, is_recurring = _period_keys(name, attribute)
        spellings = self._texts((*own, *self._layout.period_fields) if is_recurring else own)
        return next(filter(None, map(_period_named, spellings)), None)

    def is_switched_off(self, name: str) -> bool:
        """Whether this is a sale price beside an "On sale" that says no."""
        switch = self._layout.by_key.get("onsale")
        if switch is None or field_key(name) != "saleprice":
            return False
        return str(self._fields[switch]).lower() in listed("no")

    def _texts(self, keys: Iterable[str]) -> list[str]:
        values = [self._fields[self._layout.by_key[key]] for key in keys if key in self._layout.by_key]
        return [value[:40] for value in values if isinstance(value, str)]


def naming_fields(names: tuple[str, ...]) -> set[str]:
    """The fields that only say what another holds, as "Option1 Name" does."""
    return set(_layout(names, False).named_by.values())


@lru_cache(maxsize=4096)
def _unit_keys(name: str, is_money: bool) -> list[str]:
    """The fields that may hold this one's unit."""
    key = field_key(name)
    keys = [key + ending for ending in (*meanings("unit field"), "currency")]
    if (stem := _VALUE_ENDING.sub("", key)) != key:
        keys += [stem + ending for ending in (*meanings("unit field"), "currency")]
    if is_contentless(name) or key in ("quantity", "qty"):
        keys += meanings("unit field")
    return [*keys, *meanings("currency field")] if is_money or is_contentless(name) else keys


@lru_cache(maxsize=4096)
def _period_keys(name: str, attribute: str) -> tuple[list[str], bool]:
    """The fields that may hold this one's own period, and whether the record's general one applies to it."""
    words = name_words(attribute)
    if any(word in lexicon().periods or word in listed("never by the period") for word in words):
        return [], False
    own = [field_key(name) + ending for ending in meanings("period field")]
    return [key for key in own if key not in listed("paydays")], is_contentless(
        attribute
    ) or not _recurring_words().isdisjoint(words)


@lru_cache(maxsize=64)
def _layout(names: tuple[str, ...], is_nested: bool) -> _Layout:
    by_key = {field_key(name): name for name in reversed(names)}
    named_by = {
        name: by_key[naming]
        for key, name in by_key.items()
        if (naming := next((other for other in _naming_keys(key, is_nested) if other in by_key), None))
    }
    period_fields = [key for key, name in by_key.items() if _is_period_field(name)][:_MOST_PERIOD_FIELDS]
    return _Layout(by_key, named_by, period_fields)


def _naming_keys(key: str, is_nested: bool) -> list[str]:
    """The fields that would say what this one's value is."""
    stem, value, plural = key.rpartition("value")
    if not value or not (plural in ("", "s") or plural.isdigit()):
        return []
    endings = list(meanings("naming field"))
    if plural.isdigit():  # "Option Value 1"
        return [stem + ending + plural for ending in endings] if stem in listed("naming stem") else []
    if not stem:  # At the top of a record, "name" is the record's own.
        return [*meanings("naming stem"), *(endings if is_nested else ())]
    is_slot = stem[-1].isdigit() or stem.endswith(tuple(listed("naming stem")))
    return [stem + ending for ending in (*endings, "")] if is_slot else []


def _is_period_field(name: str) -> bool:
    key, words = field_key(name), name_words(name)
    if key in listed("period field"):
        return True
    is_about_pay = bool(words) and words[-1] in listed("period field") and _recurring_words().issuperset(words[:-1])
    return is_about_pay and key not in listed("paydays")


@cache
def _recurring_words() -> frozenset[str]:
    return names_of(listed("recurring concepts")) | listed("recurring")


@lru_cache(maxsize=256)
def _period_named(text: str) -> str | None:
    """The period in "HOURLY", "per annum" or "Bi-Weekly". "Semi-monthly" and "6 months" name none."""
    periods = lexicon().periods | meanings("periods")
    return periods.get("".join(word for word in name_words(text) if word not in listed("beside a period")))
