"""Reads a row's label or a column's header: the words that name a measure, and the unit that it gives its cells."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from numseek.indexer.reading.facts.scale_notes import Scale, read_scale, without_scale
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.quantities.units import resolve
from numseek.indexer.reading.text.layout import table_words
from numseek.indexer.reading.text.shapes import SIGN, names_period, names_scale
from numseek.indexer.records.headers import read_header
from numseek.indexer.settings import Settings

_FOOTNOTES = deferred(
    r"""\(\s*(?:\d\d?|[a-f]|[ivx]{1,3})(?:\s*,\s*\w\w?)*\s*\) | \[\d\d?\] | ⁽[^⁾]{1,6}⁾
    | [(\[](?i:see\ |refer\ to\ )?(?i:notes?)\b[^()]*[)\]]
    | [*†‡§]+ | (?<![mt\d])(?<!\bin)[⁰¹²³⁴⁵⁶⁷⁸⁹]++(?!/) | (?<=[a-z]{4})(?:[¹²³]|\d(?:,\d)*\)?$) | \.{2,}""",
    re.VERBOSE,
)
_BRACKETS = deferred(r" ?[(\[]([^()\[\]]*)[)\]]")
# Where a label puts a unit: in brackets, after a comma, a slash or "in", or as its last word.
_LAST_WORD = deferred(rf"(?<!\S)(?<!\d )({SIGN}|%|°[CF]|[a-zµ]{{0,2}}[A-Z]?[a-z]{{0,2}}[²³]?(?:/\w{{1,4}})?|kcal)$")
_UNIT_PLACES = _BRACKETS, deferred(r"(?:, |\bin | / )([^,()]{1,20})$"), _LAST_WORD
_COUNT_PER_VOLUME = deferred(r"[x×*]? ?10(?:[\^*eE] ?(\d\d?)|([⁰¹²³⁴⁵⁶⁷⁸⁹]{1,2})|([369]|12)) ?/ ?(\w{1,3}³?)")
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_EXCEPTION = deferred(r"\(?[\s,]*except\b[^()]*\)?|\(\s*\)")
_PERCENT = deferred(r"(?<![\d.])(?<!\d )%|\bper ?cent(?:age)?\b(?!-)", re.IGNORECASE)
_WORD = deferred(r"[^\W_]+(?:[.'’&/-][^\W_]+)*|&")
_DATE_WORD = deferred(r"[\d./-]+|(?:fy|cy|[qh])\d*|\dq\d*")
_PLAIN, _PERIODS = (
    table_words("plain columns") | table_words("change columns"),
    table_words("months") | table_words("periods"),
)
_DATES, _PREPOSITIONS = table_words("dates"), table_words("prepositions")
_SYMBOLS, _NO_UNITS = table_words("unit symbols"), table_words("no units")
_MOST_WORDS = 16
_LONGEST_UNIT = 30


class Label(NamedTuple):
    """What a label says.

    Attributes:
        words: In lower case, without footnote marks, unit and scale.
        is_plain: It names no measure or thing: it is empty, a period, or a word such as "Max" or "Result".
    """

    words: tuple[str, ...]
    unit: str | None
    scale: Scale
    is_period: bool
    is_plain: bool
    names_money: bool
    may_be_year: bool

    @property
    def name(self) -> str:
        return " ".join(self.words[:_MOST_WORDS])


@lru_cache(maxsize=8192)
def read_label(text: str, settings: Settings) -> Label:
    """Reads a label. Unlike a field's name, it may be anyone's name, so a unit counts only where units are put."""
    scale = read_scale(text, settings)
    rest = _FOOTNOTES.sub(" ", text).strip(" :")
    if scale.power is not None:
        rest = _EXCEPTION.sub(" ", without_scale(rest)).strip()
    if counted := _COUNT_PER_VOLUME.search(rest):
        scale = Scale(int((counted[1] or counted[2] or counted[3]).translate(_LOWERED)))
        volume = unit_alone(counted[4], settings)
        rest, unit = rest.replace(counted[0], ""), volume and f"count / {volume}"
    else:
        rest, unit = _take_unit(rest, settings)
    if not unit and _PERCENT.search(rest):
        unit = "percent"
    # An amount in brackets, as in "Dividends ($0.28 per share)", is a fact of its own.
    rest = _BRACKETS.sub(lambda found: " " if re.match(rf"{SIGN} ?[\d.]", found[1]) else found[0], rest)
    words = tuple(_WORD.findall(rest.lower().replace("% of", "percentage of")))
    header, is_period = read_header(rest, settings), names_period(text)
    may_be_year = not unit and (header.may_be_year or not _DATES.isdisjoint(words[-1:]))
    plain = is_plain(words, is_period)
    return Label(words, unit or scale.currency, scale, is_period, plain, header.kind == "money", may_be_year)


def is_plain(words: Sequence[str], is_period: bool) -> bool:
    """Whether these words name no measure or thing."""
    is_basis = "per" in words[:2] and (words[0] == "per" or words[0] in _PLAIN) and "share" not in words  # "Per 100 g"
    return is_basis or all(
        word in _PLAIN or (is_period and (word in _PERIODS or _DATE_WORD.fullmatch(word))) for word in words
    )


def with_period(unit: str | None, label: Label, settings: Settings) -> str | None:
    """The rate that a label such as "Monthly rent" or "Price (per night)" makes of a currency."""
    if not unit or not unit.isupper():
        return unit
    rate = read_header(f"{label.name} ({unit})", settings).unit or ""
    return rate if resolve(rate.partition(" / ")[2], settings).kind == "duration" else unit


def unit_in_title(text: str, settings: Settings) -> str | None:
    """The unit that a caption or corner gives a whole table: "Dimensions in mm", "Volume (million tonnes)"."""
    return _take_unit(without_scale(_FOOTNOTES.sub(" ", text)).strip(" :."), settings)[1]


def without_footnotes(text: str) -> str:
    """A label without its marks."""
    return _FOOTNOTES.sub(" ", text)


@lru_cache(maxsize=4096)
def without_note(text: str) -> str:
    """A header or caption without "(in millions, except per share)", whose words say nothing of any one cell."""
    return " ".join(_BRACKETS.sub(lambda found: "" if names_scale(found[0]) else found[0], text).split())


@lru_cache(maxsize=4096)
def unit_alone(text: str, settings: Settings) -> str | None:
    """The unit that is the whole of a text."""
    if counted := _COUNT_PER_VOLUME.fullmatch(text):
        return unit_alone(counted[4], settings)
    if not text or len(text) > _LONGEST_UNIT or text[0].isdecimal() or text in _NO_UNITS:
        return None
    header = read_header(f"({text})", settings)
    return header.unit if header.attribute is None else None


def _take_unit(text: str, settings: Settings) -> tuple[str, str | None]:
    for place in _UNIT_PLACES:
        for found in place.finditer(text):
            spelling = found[1].strip()
            if place is _LAST_WORD and _is_word(spelling):
                continue
            unit = read_header(text, settings).unit if spelling.lower() == "min" else unit_alone(spelling, settings)
            if unit:
                return text[: found.start()] + text[found.end() :], unit
    return text, None


def _is_word(spelling: str) -> bool:
    """Whether a label's last word is likelier a word than a unit: "Vitamin C", "Pts", "Paid in", "Cost of gas"."""
    is_ordinary = spelling.istitle() or spelling in _PREPOSITIONS or (spelling.islower() and len(spelling) > 2)
    return spelling.isalpha() and (len(spelling) == 1 or is_ordinary) and spelling not in _SYMBOLS
