"""Tells what each column of a table is for, and whether its rows or its columns name the measures."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from numseek.indexer.reading.facts.cell_labels import Label, read_label, unit_alone
from numseek.indexer.reading.quantity import Mention
from numseek.indexer.reading.text.layout import Cell, table_words
from numseek.indexer.reading.text.shapes import figure, is_nothing, is_value, is_year
from numseek.indexer.reading.text.tables import Row
from numseek.indexer.records.headers import read_header
from numseek.indexer.settings import Settings

_MEASURES, _UNITS, _CONDITIONS = map(table_words, ("measure columns", "unit columns", "condition columns"))
_SAMPLE = 60  # rows


class Roles(NamedTuple):
    """The columns' parts.

    Attributes:
        label: The column that names the rows, if one does.
        names: The columns of words before the first value, which all describe a row.
        units: The columns that hold units.
        by_row: The rows are the measures. Otherwise they are things, and the columns measure them.
    """

    label: int | None
    names: list[int]
    units: list[int]
    by_row: bool


def find_roles(rows: Sequence[Row], found: Mapping[Cell, list[Mention]], settings: Settings) -> Roles:
    """The roles in a table, given what the scanner found in each cell."""
    rows = rows[:_SAMPLE]
    headers = [read_label(text, settings) for text in rows[0].columns]
    columns = [[row.cells[at].text for row in rows if not is_nothing(row.cells[at].text)] for at in range(len(headers))]
    units = [at for at, texts in enumerate(columns) if at and _holds_units(headers[at], texts, settings)]
    values = [at for at, texts in enumerate(columns) if at not in units and _holds_values(texts, is_first=at == 0)]
    worded = [at for at, texts in enumerate(columns) if texts and at not in units and at not in values]
    worded = [at for at in worded if at < len(columns) - 1 and _CONDITIONS.isdisjoint(headers[at].words)]
    label = next((at for at in worded if not _MEASURES.isdisjoint(headers[at].words)), worded[0] if worded else None)
    if label is None:
        return Roles(None, [], units, by_row=False)
    first_value = next((at for at in values if at > label), label + 1)
    names = [at for at in worded if at < first_value]
    others = [at for at in range(len(headers)) if at not in names and at not in units]
    by_row = bool(units and not _MEASURES.isdisjoint(headers[label].words)) or _rows_measure(
        rows, label, others, headers, found, settings
    )
    return Roles(label, names, units, by_row)


def _holds_units(header: Label, texts: list[str], settings: Settings) -> bool:
    if _most(bool(figure(text)) for text in texts):
        return False
    if header.words and _UNITS.issuperset(header.words):
        return True
    return not header.words and _most(bool(unit_alone(text, settings)) for text in texts)


def _holds_values(texts: list[str], is_first: bool) -> bool:
    if is_first:
        return not all(map(is_year, texts)) and _most(bool(figure(text)) for text in texts)
    return _most(map(is_value, texts))


def _most(truths: Iterable[bool]) -> bool:
    tally = Counter(truths)
    return tally[True] > tally[False]


def _rows_measure(
    rows: Sequence[Row],
    label: int,
    others: list[int],
    headers: list[Label],
    found: Mapping[Cell, list[Mention]],
    settings: Settings,
) -> bool:
    """Weighs the signs in turn: plain headers, which way the units vary, where they are written, and the corner."""
    labels = [read_label(row.cells[label].text, settings) for row in rows]
    columns = [headers[at] for at in others]
    kinds = [[_kind(found.get(row.cells[at], [])) for at in others] for row in rows]
    vary_across, vary_down = _most(map(_varies, kinds)), _most(map(_varies, zip(*kinds, strict=True)))
    if not any(rows[0].columns[at] for at in others):
        return not vary_across
    if not _MEASURES.isdisjoint(headers[label].words) or _most(column.is_plain for column in columns):
        return True
    if _most(one.is_period and one.is_plain for one in labels):
        return False
    if vary_across != vary_down:
        return vary_down
    in_rows, in_columns = (
        len({one.unit for one in group if one.unit and not one.scale.currency}) for group in (labels, columns)
    )
    if in_rows != in_columns:
        return in_rows > in_columns
    of_money = [_most(read_header(one.name, settings).kind == "money" for one in group) for group in (labels, columns)]
    return of_money[0] if of_money[0] != of_money[1] else headers[label].is_plain


def _kind(mentions: list[Mention]) -> str | None:
    return mentions[0].kind if mentions and mentions[0].unit else None


def _varies(kinds: Iterable[str | None]) -> bool:
    return len(set(kinds) - {None}) > 1
