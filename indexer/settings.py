"""The choices that text alone cannot settle."""

import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any, Literal, Self, TypeVar

from numseek.indexer.errors import NumseekError
from numseek.indexer.reading import wordlists
from numseek.indexer.reading.conventions import Conventions, decimal_mark
from numseek.indexer.reading.quantities.units import own_unit

_Value = TypeVar("_Value")
_LOCALE = re.compile(r"([A-Za-z]{2,3})(?:[-_][A-Za-z]{4})?(?:[-_]([A-Za-z]{2}|\d{3}))?(?:\.[\w-]+)?")
_UNIT_NAME = re.compile(r"[^\W\d_]+(?:[ -][^\W\d_]+){0,3}")
_MAX_OWN_UNITS = 1000
_MAX_PAIRS = 10_000
_MAX_PHRASE_CHARACTERS = 100
_MAX_FIELD_NAME_CHARACTERS = 1000


class _FrozenMapping(Mapping[str, _Value]):
    """A copy that cannot change, since what is built from settings is cached by them."""

    def __init__(self, items: Mapping[str, _Value]) -> None:
        self._items = dict(items)

    def __getitem__(self, key: str) -> _Value:
        return self._items[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __eq__(self, other: object) -> bool:
        # Every cache lookup by settings compares them, and Mapping's way copies both sides.
        return self._items == other._items if isinstance(other, _FrozenMapping) else super().__eq__(other)

    def __repr__(self) -> str:
        return repr(self._items)


@dataclass(frozen=True, kw_only=True)
class Settings(Conventions):
    """How numbers are read and compared. An index stores the settings that it was built with.

    Attributes:
        locale: Settles whether "1.234" and "1,234" are decimals, as in "en-US" or "de-DE".
        dollar: The ISO code that "$" and "dollar" stand for.
        ton: What "ton" stands for. "Tonne" is always metric.
        units: Your own units, each defined by a known one: ``{"pallet": "48 cubic feet"}``.
        rates: The worth of each currency in any one of them: ``{"USD": 1, "EUR": 1.08}``.
        around: How far Around reaches on each side of its target, as a share of it.
        inclusive: Whether "less than" and "more than" include their bound.
        extractor: What reads quantities in documents.
        fields: What a record's fields mean, where their names mislead: ``{"now": "price", "msrp": "ignore"}``. A
            meaning is any short phrase, or one of "ignore", "text", "title" and "category".
        synonyms: Words or phrases that mean the same in a query, both ways round: ``{"chevy": "chevrolet"}``.
    """

    rates: Mapping[str, float] = field(default_factory=dict)
    around: float = 0.15
    inclusive: bool = False
    extractor: Literal["numseek", "quantulum3"] = "numseek"
    fields: Mapping[str, str] = field(default_factory=dict)
    synonyms: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        _check_choice("ton", self.ton, ("short", "metric", "long"))
        _check_choice("extractor", self.extractor, ("numseek", "quantulum3"))
        if not isinstance(self.inclusive, bool):
            raise NumseekError(f"inclusive must be true or false, not {self.inclusive!r}")
        if not _is_number(self.around) or not 0 <= self.around <= 1:
            raise NumseekError(f"around must be a share from 0 to 1, such as 0.15, not {self.around!r}")
        checked = {
            "locale": _locale(self.locale),
            "dollar": _currency("dollar", self.dollar),
            "units": _FrozenMapping(_units(self.units)),
            "rates": _FrozenMapping(_rates(self.rates)),
            "around": float(self.around),
            "fields": _FrozenMapping(_fields(self.fields)),
            "synonyms": _FrozenMapping(_synonyms(self.synonyms)),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        for name in self.units:
            own_unit(name, self)

    def __hash__(self) -> int:
        sizes = len(self.units), len(self.rates), len(self.fields), len(self.synonyms)
        return hash((self.locale, self.dollar, self.ton, self.around, sizes))

    def to_dict(self) -> dict[str, Any]:
        """These settings as JSON values."""
        values = {item.name: getattr(self, item.name) for item in fields(self)}
        return {name: dict(value) if isinstance(value, Mapping) else value for name, value in values.items()}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        """The inverse of `to_dict`. Missing keys take their defaults."""
        if not isinstance(values, Mapping):
            raise NumseekError(f"settings must be a mapping of names to values, not {type(values).__name__}")
        known = [item.name for item in fields(cls)]
        if unknown := [key for key in values if key not in known]:
            raise NumseekError(f"unknown setting {unknown[0]!r}; the settings are {', '.join(known)}")
        return cls(**values)


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise NumseekError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def _locale(value: object) -> str:
    parts = _LOCALE.fullmatch(value) if isinstance(value, str) else None
    if not parts:
        raise NumseekError(f"unknown locale {value!r}; give a language and a country, such as en-US or de-DE")
    locale = f"{parts[1].lower()}-{parts[2].upper()}" if parts[2] else parts[1].lower()
    decimal_mark(locale)  # refuses an unknown language
    return locale


def _currency(setting: str, code: object) -> str:
    if not isinstance(code, str) or all(code.upper() != row[0] for row in wordlists.rows("currencies.tsv", 4)):
        raise NumseekError(f"{setting} takes ISO currency codes such as USD or EUR, not {code!r}")
    return code.upper()


def _rates(rates: object) -> dict[str, float]:
    if not isinstance(rates, Mapping):
        raise NumseekError(f'rates must be a mapping such as {{"USD": 1, "EUR": 1.08}}, not {rates!r}')
    for code, rate in rates.items():
        if not _is_number(rate) or not 0 < rate <= sys.float_info.max:
            raise NumseekError(f"the rate of {code} must be a positive number, not {rate!r}")
    return {_currency("rates", code): float(rate) for code, rate in rates.items()}


def _units(units: object) -> dict[str, str]:
    if not isinstance(units, Mapping):
        raise NumseekError(f'units must be a mapping such as {{"pallet": "48 cubic feet"}}, not {units!r}')
    if len(units) > _MAX_OWN_UNITS:
        raise NumseekError(f"units takes at most {_MAX_OWN_UNITS} entries, not {len(units)}")
    for name, definition in units.items():
        if not isinstance(name, str) or not _UNIT_NAME.fullmatch(name) or len(name) > 60:
            raise NumseekError(f"the name of a unit must be one to four words of letters, not {name!r}")
        if not isinstance(definition, str) or len(definition) > 200:
            raise NumseekError(f"the unit {name!r} needs a short text such as '48 cubic feet', not {definition!r}")
    return dict(units)


def _pairs(setting: str, pairs: object, example: str) -> Mapping[Any, Any]:
    if not isinstance(pairs, Mapping):
        raise NumseekError(f"{setting} must be a mapping such as {example}, not {type(pairs).__name__}")
    if len(pairs) > _MAX_PAIRS:
        raise NumseekError(f"{setting} takes at most {_MAX_PAIRS:,} entries, not {len(pairs):,}")
    return pairs


def _phrase(what: str, value: object) -> str:
    """A few words, in lower case and with single spaces."""
    if not isinstance(value, str) or len(value) > _MAX_PHRASE_CHARACTERS or not any(map(str.isalnum, value)):
        raise NumseekError(
            f"{what} must be a word or phrase of at most {_MAX_PHRASE_CHARACTERS} characters, not {value!r:.60}"
        )
    return " ".join(value.lower().split())


def _fields(meanings: object) -> dict[str, str]:
    pairs = _pairs("fields", meanings, '{"now": "price", "msrp": "ignore"}')
    for name in pairs:
        if not isinstance(name, str) or not name.strip() or len(name) > _MAX_FIELD_NAME_CHARACTERS:
            raise NumseekError(f"each key of fields must be a field's name, not {name!r:.60}")
    return {name.strip(): _phrase(f"the meaning of the field {name!r}", meaning) for name, meaning in pairs.items()}


def _synonyms(synonyms: object) -> dict[str, str]:
    pairs = _pairs("synonyms", synonyms, '{"chevy": "chevrolet"}')
    return {
        _phrase("each key of synonyms", phrase): _phrase(f"the synonym of {phrase!r}", same)
        for phrase, same in pairs.items()
    }


DEFAULT_SETTINGS = Settings()
