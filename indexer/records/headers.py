"""What a column's header says of its numbers: their attribute, unit and magnitude."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from numseek.indexer.reading.quantities.units import read_unit, resolve
from numseek.indexer.records.names import name_words
from numseek.indexer.settings import Settings


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_MONEY_WORDS = _set(
    "price prices cost costs salary salaries wage wages pay revenue revenues income profit profits budget fee fees "
    "rent earnings turnover msrp mrp rrp compensation valuation funding fare tuition spend spending expenses "
    "expenditure ebitda deposit payment bonus subtotal preis prix precio prezzo umsatz gehalt"
)
# These are money only at the end: "worldwide_gross", but not "gross_weight".
_MONEY_ENDINGS = re.compile(r"\b(?:gross|sales|worth|amount|market cap|box office)$")
# These make a plain number of a sum of money or an age: "price_ratio", "revenue_rank", "age_group".
_ABOUT_A_MEASURE = _set(
    "rank ratio index score rating count level tier grade band group growth change margin center period year"
)
_TIMED = _set("time runtime duration length wait delay prep cook elapsed commute life walk drive")
_SIZED = _set(
    "height width depth length size diameter screen display thickness rain rainfall snow snowfall waist radius"
)
_HEATED = _set("temp temperature tmax tmin point high low heat")
_YEAR_NAMES = _set("year yr jahr année annee año anno fy")
_YEAR_EVENTS = _set("founded built established released published born vintage release launched opened")
_SPAN_WORDS = _set("per a each last this over to on old")

_SPELLED_MAGNITUDES = {
    **dict.fromkeys(("thousand", "thousands", "000", "000s", "1000s"), 1e3),
    **dict.fromkeys(("lakh", "lakhs"), 1e5),
    **dict.fromkeys(("million", "millions", "mn", "mln", "mio"), 1e6),
    **dict.fromkeys(("crore", "crores"), 1e7),
    **dict.fromkeys(("billion", "billions", "bn", "bln"), 1e9),
    **dict.fromkeys(("trillion", "trillions"), 1e12),
}
_SHORT_MAGNITUDES = {"k": 1e3, "m": 1e6, "mm": 1e6, "mil": 1e6, "cr": 1e7, "b": 1e9}
_SPELLED_MAGNITUDE = re.compile(rf"(?:\bin )?'?(?<![^\W_])({'|'.join(_SPELLED_MAGNITUDES)})\b(?: of\b)?", re.IGNORECASE)
_SHORT_MAGNITUDE = re.compile(rf"(?<![^\W_])({'|'.join(_SHORT_MAGNITUDES)})(?![^\W_])", re.IGNORECASE)
_RUN_TOGETHER = re.compile(r"\b([km])(usd|eur|gbp|chf|sek|nok|dkk)\b", re.IGNORECASE)
_CURRENCY = re.compile(r"[$€£¥₹]|\b(?:usd|eur|gbp|chf|sek|nok|dkk|inr|jpy|cny|cad|aud)\b", re.IGNORECASE)
_BRACKETS = re.compile(r"[(\[{]([^()\[\]{}]*)[)\]}]")
# Two lower-case letters before the hump, so that "kWh" and "mAh" stay whole.
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[a-z]{3})(?=[%$€£¥₹°])", re.ASCII)
_SPELLINGS = {"pct": "%", "perc": "%", "percentage": "%", "degc": "°C", "degf": "°F", "kmh": "km/h", "kmph": "km/h"}
_PERIODS = {"hourly": "hour", "daily": "day", "nightly": "night", "weekly": "week", "monthly": "month"}
_PERIODS |= {"yearly": "year", "annual": "year"}
# Abbreviations that are a unit only after a word of the right sort: "height_in", but not "logged_in" or "vitamin_c".
_NEEDS_CONTEXT = {
    "in": ("inch", _SIZED),
    "min": ("minutes", _TIMED),
    "s": ("seconds", _TIMED),
    "h": ("hours", _TIMED),
    "c": ("°C", _HEATED),
    "f": ("°F", _HEATED),
    "k": ("kelvin", _HEATED),
    "a": ("amperes", _set("current")),
}
_NEVER_UNITS = _set("b d e i n p q r u x y z of as at us am pm are all top try mark won real sat sun second")
_LONGEST_UNIT_WORDS = 4
_LONGEST_HEADER = 200


class Header(NamedTuple):
    """How to read the numbers under a header."""

    attribute: str | None
    unit: str | None
    kind: str
    scale: float = 1.0
    may_be_year: bool = False


@lru_cache(maxsize=4096)
def read_header(name: str, settings: Settings) -> Header:
    """Read a header such as `weight_kg`, `Weight (kg)`, `priceUSD` or `Revenue ($M)`."""
    text = _HUMP.sub(" ", unicodedata.normalize("NFKC", name[:_LONGEST_HEADER])).replace("_", " ")
    text, scale = _take_magnitude(_RUN_TOGETHER.sub(r"\1 \2", text))
    label, unit = _take_unit(text, settings)
    words = name_words(label)
    all_words = name_words(text)
    names_year = not _YEAR_NAMES.isdisjoint(all_words) and _SPAN_WORDS.isdisjoint(all_words)
    names_money = _CURRENCY.search(text) or _is_money(words)
    may_be_year = unit is None and not names_money and (names_year or not _YEAR_EVENTS.isdisjoint(all_words[-1:]))
    attribute = " ".join(words) or None
    if unit is None and "age" in (*words[:1], *words[-1:]) and _ABOUT_A_MEASURE.isdisjoint(words):
        unit = "year"
    if unit is None:
        return Header(attribute, None, "money" if _is_money(words) else "count", scale, may_be_year)
    unit = _with_period(unit, words, settings)
    return Header(attribute, unit, resolve(unit, settings).kind, scale, may_be_year)


@lru_cache(maxsize=4096)
def unit_named(text: str, settings: Settings) -> str | None:
    """The unit of measure or currency that a text spells, in any letter case. Count nouns are not included."""
    text = " ".join(_SPELLINGS.get(word.lower(), word) for word in text.split())
    # A lone capital is more likely from a header in capitals than a unit's own case, as in "HEIGHT_M".
    for spelling in (text.lower(), text) if len(text) == 1 else (text, text.lower()):
        unit = read_unit(spelling, settings) if spelling else None
        if unit and not resolve(unit, settings).kind.startswith("count"):
            return unit
    return None


def _is_money(words: tuple[str, ...]) -> bool:
    if "per" in words:
        words = words[: words.index("per")]
    named = not _MONEY_WORDS.isdisjoint(words) or bool(_MONEY_ENDINGS.search(" ".join(words)))
    return named and words[-1] not in _ABOUT_A_MEASURE


def _take_magnitude(text: str) -> tuple[str, float]:
    if (found := _SPELLED_MAGNITUDE.search(text)) and not re.search(r"(?:\bper|\d,?) ?$", text[: found.start()], re.I):
        return text[: found.start()] + text[found.end() :], _SPELLED_MAGNITUDES[found[1].lower()]
    # "m" is a million only for money, and then not in "price per m".
    words = name_words(text)
    is_sum = (
        _CURRENCY.search(text) or not _MONEY_WORDS.isdisjoint(words) or _is_money(words[:-1]) or "population" in words
    )
    if (
        is_sum
        and (found := _SHORT_MAGNITUDE.search(text))
        and not re.search(r"(?:\bper|/) ?$", text[: found.start()], re.I)
    ):
        return text[: found.start()] + text[found.end() :], _SHORT_MAGNITUDES[found[1].lower()]
    return text, 1.0


def _take_unit(text: str, settings: Settings) -> tuple[str, str | None]:
    """The header without its unit, and the unit."""
    for found in _BRACKETS.finditer(text):
        label = text[: found.start()] + text[found.end() :]
        inside = re.sub(r"^in\s+", "", found[1].strip(), flags=re.IGNORECASE)
        if inside.lower() == "min" and not _TIMED.isdisjoint(name_words(label)):
            inside = "minutes"
        elif inside.lower() in ("min", "max"):
            continue
        elif inside.lower() in _NEEDS_CONTEXT:
            inside = _NEEDS_CONTEXT[inside.lower()][0]
        if unit := unit_named(inside, settings):
            return label, unit
    tokens = re.sub(r"[()\[\]{},:]|(?<=\w)[-.](?=\w)|(?<=[^\W\d]{4}) ?/ ?(?=\w+$)", _separator, text).split()
    # The longest unit at the end, else one at the start ("usd_price", "sqft_living"), else one in between.
    spans = [(start, len(tokens)) for start in range(max(len(tokens) - _LONGEST_UNIT_WORDS, 0), len(tokens))]
    spans += [
        (start, start + 1) for start in range(len(tokens) - 1) if len(tokens[start]) > 1 or not tokens[start].isalpha()
    ]
    for start, end in spans:
        before, after = tokens[:start], tokens[end:]
        if before and before[-1].lower() == "per":
            continue
        if unit := _unit_of_tokens(tokens[start:end], before, after, settings):
            if before and before[-1].lower() == "in":
                before.pop()
            if after and after[0].lower() == "of":
                after.pop(0)
            return " ".join(before + after), unit
    return text, None


def _separator(found: re.Match[str]) -> str:
    return " per " if "/" in found[0] else " "


def _unit_of_tokens(tokens: list[str], before: list[str], after: list[str], settings: Settings) -> str | None:
    text = " ".join(tokens)
    lower = text.lower()
    if lower in _NEEDS_CONTEXT:
        spelling, context = _NEEDS_CONTEXT[lower]
        fits = not after and not context.isdisjoint(name_words(" ".join(before)))
        return unit_named(spelling, settings) if fits else None
    if (
        lower in _NEVER_UNITS
        or tokens[0].lower() in ("in", "per")
        or (len(text) == 1 and text.isalpha() and not before)
    ):
        return None
    unit = unit_named(text, settings)
    if unit is None and len(tokens) == 2:  # "km_h"
        unit = unit_named("/".join(tokens), settings) if len(tokens[1]) <= 2 else None
    # "hours" is a length of time; "hour", "month" and "day_of_week" are places in the calendar.
    if unit and lower in ("hour", "day", "week", "month", "quarter", "minute", "year"):
        return None
    return unit


def _with_period(unit: str, words: tuple[str, ...], settings: Settings) -> str:
    """The rate that "monthly_rent_usd" and "Price per night ($)" state."""
    if resolve(unit, settings).kind != "money" or "/" in unit:
        return unit
    period = " ".join(words[words.index("per") + 1 :]) if "per" in words else None
    period = period or next((_PERIODS[word] for word in words if word in _PERIODS and word != "annual"), None)
    return (period and read_unit(f"{unit} per {period}", settings)) or unit
