"""Tells what each column of a table is for, and whether its rows or its columns name the measures."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from numseek.indexer.reading.facts.cell_labels import Label, is_plain, read_label, unit_alone
from numseek.indexer.reading.facts.scale_notes import Scale
from numseek.indexer.reading.quantity import Mention
from numseek.indexer.reading.text.layout import Cell, table_words
from numseek.indexer.reading.text.shapes import figure, is_nothing, is_value, is_year
from numseek.indexer.reading.text.tables import Row
from numseek.indexer.settings import Settings

_MEASURES, _UNITS = table_words("measure columns"), table_words("unit columns")
_CHANGES, _CONDITIONS = table_words("change columns"), table_words("condition columns")
_SAMPLE = 60  # rows


class Roles(NamedTuple):
    """The columns' parts.

    Attributes:
        label: The column that names the rows, if one does.
        names: The columns of words before the first value, which all describe a row.
        worded: All the columns of words. A row is named by any of them.
        units: The columns that hold units.
        changes: The columns that hold the change in each row's measure.
        by_row: The rows are the measures. Otherwise they are things, and the columns measure them.
    """

    label: int | None
    names: list[int]
    worded: list[int]
    units: list[int]
    changes: list[int]
    by_row: bool


def find_roles(rows: Sequence[Row], found: Mapping[Cell, list[Mention]], scale: Scale, settings: Settings) -> Roles:
    """The roles in a table, given what the scanner found in each cell."""
    rows = rows[:_SAMPLE]
    headers = [read_label(text, settings) for text in rows[0].columns]
    columns = [[row.cells[at].text for row in rows if not is_nothing(row.cells[at].text)] for at in range(len(headers))]
    units = [at for at, texts in enumerate(columns) if at and _holds_units(headers[at], texts, settings)]
    values = [at for at, texts in enumerate(columns) if at not in units and _holds_values(texts, is_first=at == 0)]
    worded = [at for at, texts in enumerate(columns[:-1]) if texts and at not in units and at not in values]
    worded = [at for at in worded if _CONDITIONS.isdisjoint(headers[at].words)]
    last = [at for at in range(len(headers))[-1:] if columns[at] and at not in units and at not in values]
    if not worded:
        return Roles(None, [], [], units, [], by_row=False)
    label = next((at for at in worded if not _MEASURES.isdisjoint(headers[at].words)), worded[0])
    first_value = next((at for at in values if at > label), label + 1)
    names = [at for at in worded if at < first_value]
    others = [at for at in range(len(headers)) if at not in names and at not in units]
    by_row = _rows_measure(
        [read_label(row.cells[label].text, settings) for row in rows],
        headers[label],
        [headers[at] for at in others],
        [[_kind(found.get(row.cells[at], [])) for at in others] for row in rows],
        scale,
    )
    changes = [at for at in others if by_row and not _CHANGES.isdisjoint(headers[at].words)]
    return Roles(label, names, worded + last, units, changes if len(changes) < len(others) else [], by_row)


def _holds_units(header: Label, texts: list[str], settings: Settings) -> bool:
    if _most(is_value(text) and "/" not in text for text in texts):
        return False
    return (
        _UNITS.issuperset(header.words) if header.words else _most(bool(unit_alone(text, settings)) for text in texts)
    )


def _holds_values(texts: list[str], is_first: bool) -> bool:
    if is_first:
        return _most(bool(figure(text)) and not is_year(text) for text in texts)
    return _most(map(is_value, texts))


def _most(truths: Iterable[bool]) -> bool:
    tally = Counter(truths)
    return tally[True] > tally[False]


def _rows_measure(
    rows: list[Label], corner: Label, columns: list[Label], kinds: list[list[str | None]], scale: Scale
) -> bool:
    """Weighs the signs in turn: plain headers, which way the units vary, where they are written, and the corner."""
    vary_across, vary_down = _most(map(_varies, kinds)), _most(map(_varies, zip(*kinds, strict=True)))
    if not any(column.words or column.unit for column in columns):
        return not vary_across
    # Words over every column, such as the company's name, tell none from another.
    shared = set.intersection(*(set(column.words) for column in columns)) if len(columns) > 1 else set()
    are_plain = _most(
        column.is_plain or is_plain([word for word in column.words if word not in shared], column.is_period)
        for column in columns
    )
    if _most(row.is_period and row.is_plain for row in rows):
        return False
    if are_plain or not _MEASURES.isdisjoint(corner.words):
        return True
    if vary_across != vary_down:
        return vary_down
    for in_rows, in_columns in (
        [len({one.unit for one in group if one.unit and not one.scale.currency}) for group in (rows, columns)],
        [_most(one.names_money for one in group) for group in (rows, columns)],
    ):
        if in_rows != in_columns:
            return in_rows > in_columns
    return (corner.is_plain and corner.words != ("company",)) or scale.power is not None


def _kind(mentions: list[Mention]) -> str | None:
    return mentions[0].kind if mentions and mentions[0].unit else None


def _varies(kinds: Iterable[str | None]) -> bool:
    return len(set(kinds) - {None}) > 1
