"""What a column's header says of its numbers: their attribute, unit and magnitude."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from numseek.indexer.reading.lexicon import NAME, lexicon
from numseek.indexer.reading.quantities.units import read_unit, resolve
from numseek.indexer.records.names import REMEMBERED_NAMES, any_of, listed, meanings, name_words
from numseek.indexer.settings import Settings

_MONEY_ENDINGS = re.compile(rf"\b{any_of(listed('money at the end'))}$")
_SPELLED_MAGNITUDES = {word: float(size) for word, size in meanings("spelled magnitudes").items()}
_SHORT_MAGNITUDES = {word: float(size) for word, size in meanings("short magnitudes").items()}
_SPELLED_MAGNITUDE = re.compile(rf"(?:\bin )?'?(?<![^\W_])({'|'.join(_SPELLED_MAGNITUDES)})\b(?: of\b)?", re.IGNORECASE)
_SHORT_MAGNITUDE = re.compile(rf"(?<![^\W_])({'|'.join(_SHORT_MAGNITUDES)})(?![^\W_])", re.IGNORECASE)
_RUN_TOGETHER = re.compile(rf"\b([km])({any_of(listed('currencies'))})\b", re.IGNORECASE)
_CURRENCY = re.compile(rf"[$€£¥₹]|\b{any_of(listed('currencies'))}\b", re.IGNORECASE)
_BRACKETS = re.compile(r"[(\[{]([^()\[\]{}]*)[)\]}]")
# Two lower-case letters before the hump, so that "kWh" and "mAh" stay whole. "sellingprice" is two words.
_HUMP = re.compile(r"(?<=[a-z]{2}|In)(?=[A-Z])|(?<=[a-z]{3})(?=price\b)|(?<=[a-z]{3})(?=[%$€£¥₹°])", re.ASCII)
_BASIS = re.compile(r"[ (/]+(?:per ?)?100 ?(g|ml)\)?$", re.IGNORECASE)
_SPELLINGS = meanings("unit spellings")
_NEEDS_MEASURE = meanings("units that need a measure")
_SHARED_SYMBOLS = ("$", "¥", "kr")
_MEASURES = meanings("measures")
_LONGEST_UNIT_WORDS = 4
_LONGEST_HEADER = 200


class Header(NamedTuple):
    """How to read the numbers under a header."""

    attribute: str | None
    unit: str | None
    kind: str
    scale: float = 1.0
    may_be_year: bool = False


@lru_cache(maxsize=REMEMBERED_NAMES)
def read_header(name: str, settings: Settings) -> Header:
    """Read a header such as `weight_kg`, `Weight (kg)`, `priceUSD` or `Revenue ($M)`."""
    text = _HUMP.sub(" ", unicodedata.normalize("NFKC", name[:_LONGEST_HEADER])).replace("_", " ")
    if (basis := _BASIS.search(text)) and not _CURRENCY.search(text) and not _is_money(name_words(text)):
        rest = read_header(text[: basis.start()], settings)
        if rest.attribute and (rest.unit is None or rest.kind in ("mass", "energy")) and " / " not in (rest.unit or ""):
            per = f"{rest.unit or 'gram'} / 100 {'gram' if basis[1].lower() == 'g' else 'milliliter'}"
            return rest._replace(unit=per, kind=resolve(per, settings).kind)
    text, scale = _take_magnitude(_RUN_TOGETHER.sub(r"\1 \2", text))
    label, unit = _take_unit(text, settings)
    words = name_words(label)
    if unit or len(words) > 1:
        words = tuple(word for word in words if word not in listed("padding"))
    all_words = name_words(text)
    names_year = not listed("year").isdisjoint(all_words) and listed("span").isdisjoint(all_words)
    names_money = _CURRENCY.search(text) or _is_money(words)
    may_be_year = (
        unit is None and not names_money and (names_year or not listed("year events").isdisjoint(all_words[-1:]))
    )
    attribute = " ".join(words) or None
    if unit is None and "age" in (*words[:1], *words[-1:]) and listed("about a measure").isdisjoint(words):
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
        if unit and resolve(unit, settings).kind != "count":
            return unit
    return None


def shares_symbol(unit: str, text: str, settings: Settings) -> bool:
    """Whether a text has only a symbol that this currency is also written with, as "$5" has for Canadian dollars."""
    symbol = re.sub(r"[-\d\s.,()]", "", text)
    currency = resolve(unit, settings).currency or ""
    return symbol in _SHARED_SYMBOLS and currency in listed(symbol)


def kinds_named(words: tuple[str, ...]) -> set[str]:
    """The kinds of quantity that these words of a header can name: length for "height"."""
    senses = [lexicon().entry(word).senses for word in lexicon().paired(list(words)) if len(word) > 1]
    named = {kind for sense in senses for concept in sense if sense[concept] == NAME for kind in concept.kinds}
    return named | {_MEASURES[word] for word in words if word in _MEASURES}


@cache
def names_of(concepts: frozenset[str]) -> frozenset[str]:
    """The lexicon's words for these concepts."""
    wanted = [concept for name, concept in lexicon().concepts.items() if name.replace("_", " ") in concepts]
    entries = lexicon().entries.items()
    return frozenset(word for word, entry in entries if any(entry.senses.get(concept) == NAME for concept in wanted))


def _period_in(words: tuple[str, ...]) -> str | None:
    """The period that "monthly rent" and "price per night" state."""
    periods = lexicon().periods
    if "per" in words:
        return " ".join(words[words.index("per") + 1 :])
    # "annual revenue" and "quarterly revenue" are sums for a stretch of time, and no rates.
    stated = (periods[word] for word in words if word in periods and word.endswith("ly"))
    return next((period for period in stated if period != "quarter"), None)


@cache
def _money_words() -> frozenset[str]:
    return (
        (names_of(listed("money concepts")) | listed("also money")) - listed("not money") - listed("money at the end")
    )


def _is_money(words: tuple[str, ...]) -> bool:
    if "per" in words:
        words = words[: words.index("per")]
    named = not _money_words().isdisjoint(words) or bool(_MONEY_ENDINGS.search(" ".join(words)))
    return named and words[-1] not in listed("about a measure")


def _take_magnitude(text: str) -> tuple[str, float]:
    if (found := _SPELLED_MAGNITUDE.search(text)) and not re.search(r"(?:\bper|\d,?) ?$", text[: found.start()], re.I):
        return text[: found.start()] + text[found.end() :], _SPELLED_MAGNITUDES[found[1].lower()]
    # "m" is a million only for money, and then not in "price per m".
    words = name_words(text)
    is_sum = (
        _CURRENCY.search(text) or not _money_words().isdisjoint(words) or _is_money(words[:-1]) or "population" in words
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
        if inside.lower() == "min" and _takes_short_unit(label, "duration"):
            inside = "minutes"
        elif inside.lower() in ("min", "max"):
            continue
        elif inside.lower() in _NEEDS_MEASURE:
            inside = _NEEDS_MEASURE[inside.lower()]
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
        if "per" in " ".join(before[-2:]).lower().split() and _is_per(before):
            continue
        if unit := _unit_of_tokens(tokens[start:end], before, after, settings):
            if before and before[-1].lower() == "in":
                before.pop()
            if after and after[0].lower() == "of":
                after.pop(0)
            return " ".join(before + after), unit
    return text, None


def _is_per(before: list[str]) -> bool:
    """Whether the next word ends a basis: "per square foot", "per 100 g"."""
    return before[-1].lower() in ("per", "square", "sq", "cubic", "fl", "fluid") or before[-1].isdecimal()


def _takes_short_unit(label: str, kind: str) -> bool:
    known = names_of(listed("concepts with short units"))
    return kind in kinds_named(tuple(word for word in name_words(label) if word in known or word in _MEASURES))


def _separator(found: re.Match[str]) -> str:
    return " per " if "/" in found[0] else " "


def _unit_of_tokens(tokens: list[str], before: list[str], after: list[str], settings: Settings) -> str | None:
    text = " ".join(tokens)
    lower = text.lower()
    if lower in _NEEDS_MEASURE:
        unit = unit_named(_NEEDS_MEASURE[lower], settings)
        return unit if not after and _takes_short_unit(" ".join(before), resolve(unit, settings).kind) else None
    if (
        lower in listed("never units")
        or tokens[0].lower() in ("in", "per")
        or (len(text) == 1 and text.isalpha() and not before)
    ):
        return None
    unit = unit_named(text, settings)
    if unit is None and len(tokens) == 2:  # "km_h"
        unit = unit_named("/".join(tokens), settings) if len(tokens[1]) <= 2 else None
    return None if lower in listed("calendar") else unit


def _with_period(unit: str, words: tuple[str, ...], settings: Settings) -> str:
    if resolve(unit, settings).kind != "money" or "/" in unit:
        return unit
    period = _period_in(words)
    return (period and read_unit(f"{unit} per {period}", settings)) or unit
