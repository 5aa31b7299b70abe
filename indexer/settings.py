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
    """

    rates: Mapping[str, float] = field(default_factory=dict)
    around: float = 0.15
    inclusive: bool = False
    extractor: Literal["numseek", "quantulum3"] = "numseek"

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
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        for name in self.units:
            own_unit(name, self)

    def __hash__(self) -> int:
        return hash((self.locale, self.dollar, self.ton, len(self.units), len(self.rates), self.around))

    def to_dict(self) -> dict[str, Any]:
        """These settings as JSON values."""
        values = {item.name: getattr(self, item.name) for item in fields(self)}
        return values | {"units": dict(self.units), "rates": dict(self.rates)}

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


DEFAULT_SETTINGS = Settings()
