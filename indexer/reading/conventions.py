"""The settings that decide what a written unit means. They stand apart so that `Settings` can check its units."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from numseek.indexer.errors import NumseekError


@dataclass(frozen=True, kw_only=True)
class Conventions:
    """`Settings` extends this class, and documents its fields."""

    locale: str = "en-US"
    dollar: str = "USD"
    ton: Literal["short", "metric", "long"] = "short"
    units: Mapping[str, str] = field(default_factory=dict)

    def __hash__(self) -> int:
        return hash((self.locale, self.dollar, self.ton, len(self.units)))


DEFAULT_CONVENTIONS = Conventions()


@cache
def decimal_mark(locale: str) -> str:
    """The decimal mark, "." or ",", of a locale such as "de-DE". Raises NumseekError for an unknown language."""
    if locale == DEFAULT_CONVENTIONS.locale:
        return "."  # Babel is slow to import
    from babel import UnknownLocaleError
    from babel.numbers import get_decimal_symbol

    # Any country may go with any language, so a pair that Babel lacks takes its language's mark.
    for name in (locale.replace("-", "_"), locale.partition("-")[0]):
        with suppress(UnknownLocaleError):
            return get_decimal_symbol(name)
    raise NumseekError(f"unknown locale {locale!r}; give a language and a country, such as en-US or de-DE")
