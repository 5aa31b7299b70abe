"""A record's date fields as quantities."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Any

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.dates.period import Period
from numseek.indexer.reading.dates.phrases import find_phrases
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantity import Quantity
from numseek.indexer.records.headers import read_header
from numseek.indexer.records.meanings import is_ignored, meaning_of
from numseek.indexer.records.names import Role, listed, name_words, role_of
from numseek.indexer.records.values import leaves
from numseek.indexer.settings import Settings

_DATE_WORDS = wordlists.words("time.txt", "date fields")
_EVENTS = wordlists.words("time.txt", "milestones") | wordlists.words("time.txt", "events")
_CLOCK_WORDS = wordlists.words("time.txt", "beside a date")
# Seconds since 1970, from 1973 to 2033, or thousandths or less of them. A later one may be an hour: 2024011512.
_TIMESTAMP = re.compile(r"((?:1\d|[1-9])\d{8})(?:\d{3}){0,3}(?:\.\d+)?")
# Days since a spreadsheet's first, from 1954 to 2064. Only a name with "date" tells these from amounts.
_SERIAL, _DAY_ZERO = re.compile(r"([2-5]\d{4})(?:\.\d+)?"), date(1899, 12, 30)
_DECIMAL = re.compile(r"-?\d+\.\d+(?:e[-+]?\d+)?")
_LONGEST = 48  # characters
_MOST = 32  # A field with more dates is a series, not a property.


def date_quantities(fields: Mapping[str, Any], settings: Settings) -> list[Quantity]:
    """The dates among a record's fields, each with its field's dotted name and the event that the name tells of.

    A value counts if it is one date and nothing else, apart from a weekday and a time of day. A bare year counts only
    under a name such as "release_date", since other columns of years are read with the numbers.
    """
    found: dict[str, list[Quantity]] = {}
    for name, value in leaves(fields):
        if isinstance(value, str | int | float | date) and not is_ignored(name, settings):
            text = value.isoformat() if isinstance(value, date) else str(value)
            if len(text) <= _LONGEST:
                found.setdefault(name, []).extend(_dates(name, text, settings))
    return [quantity for dates in found.values() if len(dates) <= _MOST for quantity in dates]


def event_of_field(name: str) -> str | None:
    """What a field's name says happened on its date: "publish" for "publish_date"."""
    for part in reversed(name.split(".")):
        if words := [word for word in name_words(part) if word not in _DATE_WORDS and word != "year"]:
            return " ".join(words)
        if "dob" in name_words(part):
            return "birth"
    return None


def event_of_year(attribute: str) -> str | None:
    """The "built" of "year built". A model's year or a fiscal one is just the record's."""
    return next((word for word in attribute.split() if word in _EVENTS or word in listed("year events")), None)


def _dates(name: str, text: str, settings: Settings) -> Iterator[Quantity]:
    label = meaning_of(name, settings) or name
    is_dated, is_code = _field(label)
    if is_dated and (stamp := _TIMESTAMP.fullmatch(text)) and read_header(label, settings).kind == "count":
        read = _period(datetime.fromtimestamp(int(stamp[1]), UTC).date().isoformat(), settings)
    elif (serial := _SERIAL.fullmatch(text)) and _names_a_date(label):
        read = _period((_DAY_ZERO + timedelta(int(serial[1]))).isoformat(), settings)
    elif (is_code and not is_dated) or (text.isdecimal() and not (is_dated and is_code)) or _DECIMAL.fullmatch(text):
        return
    elif text.isdecimal() and len(text) == len("YYYYMMDD"):
        read = _period(f"{text[:4]}-{text[4:6]}-{text[6:]}", settings)
    else:
        read = _period(text, settings)
    if not read or (read.is_year and not (is_dated and is_code)):
        return
    low, high = (float(read.year),) * 2 if read.is_year else (read.start, read.end)
    yield Quantity(
        low=low,
        high=high,
        unit=None,
        kind="year" if read.is_year else "date",
        attribute="year",
        text=text,
        start=0,
        end=len(text),
        field=name,
        time=str(read),
        event=event_of_field(label),
    )


def _names_a_date(name: str) -> bool:
    """Whether a name is like "sale_date" or "date added", and not like "sales to date"."""
    words = name_words(name)
    return "date" in (*words[:1], *words[-1:]) and "to" not in words


@lru_cache(maxsize=4096)
def _field(name: str) -> tuple[bool, bool]:
    """Whether a field's name speaks of a date, and whether it is one that is not read for numbers."""
    words = name_words(name)
    is_dated = not (_DATE_WORDS - {"of", "on"}).isdisjoint(words) or not _EVENTS.isdisjoint(words[-1:])
    return is_dated, role_of(name.rpartition(".")[2]) is Role.CODE


@lru_cache(maxsize=4096)
def _period(text: str, settings: Settings) -> Period | None:
    if sum(map(str.isdecimal, text)) < 2:
        return None
    reading = Reading(text, settings, query=False)
    phrases = find_phrases(reading)
    if not phrases or not phrases[0].period.year or phrases[0].until:
        return None
    phrase = phrases[0]
    before, after = reading.lower[: phrase.first], reading.lower[phrase.after : reading.count]
    is_clock = ":" in after and all(word in _CLOCK_WORDS or not word.isalpha() or len(word) < 5 for word in after)
    return phrase.period if _CLOCK_WORDS.issuperset(before) and (not after or is_clock) else None
