"""Lets the measure, the column or the thing that a number belongs to settle its unit: "Resistor 4k7", "Temp 103.4"."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.quantities.reading import Amount, Doubt, Reading, cues

_BEFORE, _AFTER, _TITLE, _LONGEST_NAME = 10, 5, 16, 4  # tokens
# How far off a word counts as being, if it is in the number's header or in the text's title.
_IN_HEADER, _IN_TITLE = 2, 99
_LONGEST_HEADER = 200  # characters
_WORD = deferred(r"[^\W\d_]+")
_FUNCTION, _MONEY = cues("function"), cues("money")
_CHART_LETTERS = wordlists.pairs("context.txt", "charted")
CHARTED = frozenset(_CHART_LETTERS)
_LARGE = _MONEY | cues("numerous")
_AFTER_A_LABEL = cues("quantifiers") | cues("between a label and its value")


class Subject(NamedTuple):
    """A table of data/implied.toml, which explains the fields. Here `near` includes `things`."""

    measures: frozenset[str]
    near: frozenset[str]
    things: frozenset[str]
    unless: frozenset[str]


def _subject(table: Mapping[str, Any]) -> Subject:
    measures, near, things, unless = (frozenset(table.get(key, "").split()) for key in Subject._fields)
    return Subject(measures, near | things, things, unless)


SPELLINGS: defaultdict[str, list[tuple[Subject, str]]] = defaultdict(list)
_BARE: dict[str, tuple[Subject, Mapping[str, list[float]]]] = {}
_SUBJECTS = wordlists.tables("implied.toml")["units"]
for _table in _SUBJECTS.values():
    for _unit, _spelled in _table.get("spellings", {}).items():
        for _spelling in _spelled.split():
            SPELLINGS[_spelling].append((_subject(_table), _unit))
    if "bare" in _table:
        _BARE |= dict.fromkeys(_table["measures"].split(), (_subject(_table), _table["bare"]))


def _with_plurals(subject: str) -> frozenset[str]:
    return frozenset(thing + ending for thing in _SUBJECTS[subject]["things"].split() for ending in ("", "s", "es"))


_PARTS = _subject({"things": _SUBJECTS["circuit"]["things"]})
_HARDWARE = _with_plurals("hardware")
SIZED_THINGS = _HARDWARE | _with_plurals("sized")


def spelled_unit(reading: Reading, amount: Amount) -> bool:
    """Reads one of SPELLINGS after a number as its subject has it: 33k, 220NF, 4k7, 3V3."""
    raw, gaps, at = reading.raw, reading.gaps, amount.after
    if amount.form in ("words", "vague"):
        return False
    spelled = reading.lexicon.spelling(reading, at)
    if (spelled and spelled[1] > at + 1) or (len(raw[at]) == 1 and gaps[at] and raw[at + 1] in ("&", "-", "'")):
        return False
    has_decimals = len(raw[at]) == 1 and not gaps[at] and not gaps[at + 1] and raw[at + 1].isdecimal()
    if has_decimals and (not amount.is_plain_integer or len(raw[at + 1]) > 2 or reading.touches(at + 2)):
        return False
    if raw[at] == "V" and not has_decimals:
        return False  # symbols.py tells volts from valves
    ranked = [(far, unit) for subject, unit in SPELLINGS[raw[at]] if (far := _distance(reading, amount, subject))]
    far, unit = min(ranked, key=lambda found: found[0], default=(0, ""))
    if not unit or (len(raw[at]) == 1 and 0 < reading.distance(amount, _LARGE, 3, 1) <= far):
        return False
    if has_decimals:
        amount.digits, amount.form = float(f"{raw[amount.at]}.{raw[at + 1]}"), "decimal"
    reading.set_unit(amount, unit, at + 1 + has_decimals, "implied")
    return True


def bare_unit(reading: Reading, amount: Amount) -> bool:
    """Gives a number the unit that goes unsaid: "AWG 14", "temp 38.9", "3/8 bolts"."""
    if amount.form == "fraction" and not amount.digits * 64 % 1 and _names(reading, amount, _HARDWARE, behind=True):
        unit = "inch"
    elif not (unit := unit_of_label(reading, amount) or ""):
        return False
    amount.doubt = Doubt.NONE
    amount.first -= unit == "gauge" and reading.lower[amount.first - 1] == "awg"
    reading.set_unit(amount, unit, rule="implied")
    return True


def unit_of_label(reading: Reading, amount: Amount) -> str | None:
    """The unit that a number of this size has under its label."""
    if (label := _label(reading, amount)) not in _BARE or amount.power:
        return None
    subject, ranges = _BARE[label]
    is_sure = amount.form == "decimal" or reading.distance(amount, subject.near, _BEFORE, _AFTER)
    if not is_sure or not subject.unless.isdisjoint(_around(reading, amount)):
        return None
    return next((unit for unit, (low, high) in ranges.items() if low <= amount.digits <= high), None)


def is_of_a_part(reading: Reading, amount: Amount) -> bool:
    """Whether a value is an electronic part's."""
    return amount.kind in ("resistance", "capacitance", "inductance") or _distance(reading, amount, _PARTS) > 0


def is_next_label(reading: Reading, amount: Amount, at: int) -> bool:
    """Whether a unit's spelling rather labels the next number of a chart: "T 38.9 HR 124 BP 101/62", "Na 140 K 4.1"."""
    word, has_colon = reading.lower[at], reading.raw[at + 1] in (":", "=")
    if word not in CHARTED or not reading.gaps[at] or not reading.raw[at + 1 + has_colon][:1].isdecimal():
        return False
    return has_colon or reading.distance(amount, CHARTED, 6) > 0


def read_chart_label(reading: Reading, amount: Amount) -> bool:
    """Whether a number follows a label among others of a chart. There, "P 72" is a pulse and no page."""
    label = amount.first - 1 - (reading.raw[amount.first - 1] == ":")
    if reading.lower[label] not in CHARTED or not reading.gaps[amount.first] or reading.raw[label].islower():
        return False
    others = CHARTED.intersection(reading.lower[max(label - 6, 0) : amount.after + 4]) - {reading.lower[label]}
    is_charted = any(len(other) > 1 for other in others) or len(others) > 1
    amount.attribute = amount.attribute or (is_charted and _CHART_LETTERS[reading.lower[label]]) or None
    return is_charted


def precedes_sized_thing(reading: Reading, amount: Amount, at: int) -> bool:
    """Whether something that is sold by its size is named from a token on, or, in a query, before the number."""
    return _names(reading, Amount(0.0, "", amount.at, amount.first, at), SIZED_THINGS, behind=reading.query)


def precedes_hardware(reading: Reading, at: int) -> bool:
    """Whether a kind of hardware or timber is named from a token on, as in "4x4 posts" and unlike in "4x4 tires"."""
    return _names(reading, Amount(0.0, "", at, at, at), _HARDWARE, behind=False)


def _names(reading: Reading, amount: Amount, things: frozenset[str], *, behind: bool) -> bool:
    for at, word in enumerate(reading.lower[amount.after : amount.after + _LONGEST_NAME + 2], amount.after):
        if word in things:
            return word != "table" or not reading.raw[at + 1].isdecimal()  # "4 in Table 2"
        if (word in _FUNCTION and word != "x") or word in _MONEY or word in ("", ".", ",", ";", "\n"):
            break
    return behind and reading.lower[amount.first - 1 - (reading.lower[amount.first - 1] == ",")] in things


def _distance(reading: Reading, amount: Amount, subject: Subject) -> int:
    """How many tokens away the nearest sign of a subject is. 0 if there is none."""
    headers = _headers(reading, amount)
    if not subject.measures.isdisjoint((_label(reading, amount), *headers)):
        far = 1
    elif not subject.near.isdisjoint(headers):
        far = _IN_HEADER
    elif not (far := reading.distance(amount, subject.near, _BEFORE, _AFTER)):
        is_titled = not subject.things.isdisjoint((*reading.lower[:_TITLE], *_words(reading.about.title)))
        far = _IN_TITLE * (is_titled and not reading.raw[amount.after + 1].islower())  # and not "10k sold"
    return far if far and subject.unless.isdisjoint((*_around(reading, amount), *headers)) else 0


def _around(reading: Reading, amount: Amount) -> list[str]:
    return reading.lower[max(amount.first - _BEFORE, 0) : amount.after + _AFTER]


def _label(reading: Reading, amount: Amount) -> str:
    """The word that leads to a number."""
    at = amount.first - 1
    while reading.lower[at] in _AFTER_A_LABEL and at > amount.first - _LONGEST_NAME:
        at -= 1
    return reading.lower[at]


def _headers(reading: Reading, amount: Amount) -> list[str]:
    """The words of the field that the text is the value of, or of the row and the column that the number is in."""
    start, tables, header = reading.start(amount.at), reading.plain.tables, reading.about.field
    at = bisect_right(tables, start, key=lambda table: table.start) - 1
    if at >= 0 and start < tables[at].end:
        rows = tables[at].rows
        row = rows[bisect_right(rows, start, key=lambda row: max(cell.end for cell in row.cells)) % len(rows)]
        columns = (name for name, cell in zip(row.columns, row.cells, strict=False) if cell.start <= start < cell.end)
        header = f"{row.cells[0].text} {next(columns, '')}"
    return _words(header)


def _words(text: str) -> list[str]:
    return _WORD.findall(text[:_LONGEST_HEADER].lower())
