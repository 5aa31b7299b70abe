"""Reads a row's label or a column's header: the words that name a measure, and the unit that it gives its cells."""

import re
from functools import lru_cache
from typing import NamedTuple

from numseek.indexer.reading.facts.scale_notes import Scale, read_scale, without_scale
from numseek.indexer.reading.text.layout import table_words
from numseek.indexer.reading.text.shapes import SIGN, names_period, names_scale
from numseek.indexer.records.headers import read_header
from numseek.indexer.settings import Settings

_FOOTNOTES = re.compile(
    r"""\(\s*(?:\d\d?|[a-f]|[ivx]{1,3})(?:\s*,\s*\w\w?)*\s*\) | \[\w\w?\]
    | [(\[](?i:see\ |refer\ to\ )?(?i:notes?)\b[^()]*[)\]]
    | [*†‡§]+ | (?<![mt\d])(?<!\bin)[⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾]+ | (?<=[a-z]{4})(?:[¹²³]|\d(?:,\d)*\)?$) | \.{2,}""",
    re.VERBOSE,
)
# Where a label puts a unit: in brackets, after a comma, a slash or "in", or as its last word.
_UNIT_PLACES = (
    re.compile(r"[(\[]([^()\[\]]{1,30})[)\]]"),
    re.compile(r"(?:, |\bin | / )([^,()]{1,20})$"),
    re.compile(rf"(?:^|(?<= ))({SIGN}|%|°[CF]|[a-zµ]{{0,2}}[A-Z]?[a-z]?[²³]?(?:/\w{{1,4}})?|kcal)$"),
)
_PERCENT = re.compile(r"(?<![\d.])(?<!\d )%|\bper ?cent(?:age)?\b(?!-)", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+(?:[.'’&/-][^\W_]+)*|&")
_DATE_WORDS = re.compile(
    r"\d+|fy\d*|[qh][1-4]|years?|months?|weeks?|quarters?|period|end(?:ed|ing)?|year-end|fiscal|three|six|nine|twelve|[\d./-]+|ytd"
)
_MONTHS, _PLAIN = table_words("months"), table_words("plain columns")
_MOST_WORDS = 16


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
    may_be_year: bool

    @property
    def name(self) -> str:
        return " ".join(self.words[:_MOST_WORDS])


@lru_cache(maxsize=8192)
def read_label(text: str, settings: Settings) -> Label:
    """Reads a label. Unlike a field's name, it may be anyone's name, so a unit counts only where units are put."""
    scale = (
        read_scale(text, settings)
        if names_scale(text) or re.search(r"[A-Z]{3}|\b(?:[mb]n|[Mm]io)\b|[€$£]", text)
        else Scale()
    )
    rest = _FOOTNOTES.sub(" ", text).strip(" :")
    if scale.power is not None:
        rest = re.sub(r"\(?\s*,?\s*except\b[^()]*\)?|\(\s*\)", " ", without_scale(rest)).strip()
    rest, unit = _take_unit(rest, settings)
    if not unit and _PERCENT.search(rest):
        unit = "percent"
    words = tuple(_WORD.findall(rest.lower()))
    is_period = names_period(text)
    is_plain = all(word in _PLAIN or (is_period and (word in _MONTHS or _DATE_WORDS.fullmatch(word))) for word in words)
    is_plain = is_plain or "per" in words[:1] or words[:2] == ("amount", "per")
    may_be_year = not unit and (
        read_header(rest, settings).may_be_year or not table_words("dates").isdisjoint(words[-1:])
    )
    return Label(words, unit or scale.currency, scale, is_period, is_plain, may_be_year)


@lru_cache(maxsize=4096)
def unit_alone(text: str, settings: Settings) -> str | None:
    """The unit that is the whole of a text."""
    if not text or len(text) > 30 or text[0].isdecimal():
        return None
    header = read_header(f"({text})", settings)
    return header.unit if header.attribute is None else None


def _take_unit(text: str, settings: Settings) -> tuple[str, str | None]:
    for number, place in enumerate(_UNIT_PLACES):
        for found in place.finditer(text):
            spelling = found[1].strip()
            is_word = number == len(_UNIT_PLACES) - 1 and spelling.isalpha()
            if is_word and (len(spelling) == 1 or spelling.istitle() or spelling in ("in", "at", "as", "us")):
                continue  # "Vitamin C", "Pts", "Paid in"
            unit = read_header(text, settings).unit if spelling.lower() == "min" else unit_alone(spelling, settings)
            if unit:
                return text[: found.start()] + text[found.end() :], unit
    return text, None
