"""Gives quantities what the layout says of them: their headings, and a cell's headers, unit and scale."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from operator import attrgetter

from numseek.indexer.reading.facts.cell_labels import Label, read_label
from numseek.indexer.reading.facts.cell_roles import find_roles
from numseek.indexer.reading.facts.cell_units import Place, implied_signs, unit_and_power
from numseek.indexer.reading.facts.figures import Figure, has_decimal_comma, read_figure
from numseek.indexer.reading.facts.scale_notes import Scale
from numseek.indexer.reading.facts.table_scale import table_scales
from numseek.indexer.reading.quantities.reading import Reading, scaled
from numseek.indexer.reading.quantity import Headers, Mention
from numseek.indexer.reading.text.layout import LONGEST_LABEL, Cell, table_words
from numseek.indexer.reading.text.shapes import is_nothing, is_value, is_year, names_scale
from numseek.indexer.reading.text.tables import Row, Table

_CODES, _LIMITS, _CHANGES, _SUMS, _CONDITIONS = map(
    table_words, ("codes", "limit columns", "change columns", "sums", "condition columns")
)
_KINDS_OF_SHARE = table_words("kinds of share")
_LETTER = re.compile(r"[^\W\d_]")
_START = attrgetter("start")


def read_cells(reading: Reading, mentions: list[Mention]) -> list[Mention]:
    """The mentions, with those in tables read as cells, and each under its headings."""
    plain = reading.plain
    if plain.tables:
        read: list[Mention] = []
        taken = 0
        for table, scale in zip(plain.tables, table_scales(reading), strict=True):
            first, last = (bisect_left(mentions, edge, taken, key=_START) for edge in (table.start, table.end))
            read += mentions[taken:first]
            read += (
                _TableReader(reading, table, scale, mentions[first:last]).read() if table.rows else mentions[first:last]
            )
            taken = last
        mentions = read + mentions[taken:]
    if plain.outline.starts:
        for mention in mentions:
            mention.heading = plain.outline.at(mention.start)
    return mentions


class _TableReader:
    """Reads one table's cells, starting from what the scanner found in them."""

    def __init__(self, reading: Reading, table: Table, scale: Scale, mentions: list[Mention]) -> None:
        self.reading, self.table, self.scale = reading, table, scale
        cells = sorted({*table.header_cells, *(cell for row in table.rows for cell in row.cells if cell.text)})
        self.found: dict[Cell, list[Mention]] = {cell: [] for cell in cells}
        self.outside: list[Mention] = []
        for mention in mentions:
            cell = cells[bisect_right(cells, mention.start, key=_START) - 1]
            (self.found[cell] if cell.start <= mention.start < cell.end else self.outside).append(mention)
        self.roles = find_roles(table.rows, self.found, reading.settings)
        comma = has_decimal_comma((cell.text for cell in cells), reading.decimal_comma)
        self.figures = {cell: figure for cell in cells if (figure := read_figure(cell.text, comma, reading.settings))}

    def read(self) -> list[Mention]:
        """The table's mentions, in order."""
        rows, mentions = self.table.rows, self.outside
        if any(is_value(cell.text) for row in rows for cell in row.cells):
            for cell in self.table.header_cells:
                self.found[cell] = [one for one in self.found[cell] if _is_stated_in_header(one, cell)]
        signs = self._signs()
        for number, row in enumerate(rows):
            for at, cell in enumerate(row.cells):
                if at not in self.roles.names and at not in self.roles.units and cell in self.found:
                    mentions += self._cell(row, at, signs[at][number])
        for cell, left in self.found.items():
            mentions += (mention for mention in left if not self._is_footnote(mention, cell))
        return sorted(mentions, key=_START)

    def _label(self, text: str) -> Label:
        return read_label(text, self.reading.settings)

    def _row_label(self, row: Row) -> Label:
        return self._label("" if self.roles.label is None else row.cells[self.roles.label].text)

    def _signs(self) -> list[list[str | None]]:
        """By column and row, the signs that accounts write once and then leave out. A list of specs leaves none out."""
        rows = self.table.rows
        is_account = (
            not self.roles.by_row
            or self.scale.power is not None
            or any(self._label(text).is_period for text in rows[0].columns)
            or not _SUMS.isdisjoint(self._row_label(rows[-1]).words[:1] or _SUMS)
        )
        columns = zip(*(row.cells for row in rows), strict=True)
        signs = [implied_signs([self.figures.get(cell) for cell in column], is_account) for column in columns]
        # A column of an account whose first row is a dash has the currency of the others.
        usual = Counter(column[0] for column in signs if column[0] not in (None, "percent")).most_common(1)
        if usual and (self.roles.by_row or self.scale.power is not None):
            return [[sign or usual[0][0] for sign in column] for column in signs]
        return signs

    def _cell(self, row: Row, at: int, sign: str | None) -> list[Mention]:
        cell, label, column = row.cells[at], self._row_label(row), self._label(row.columns[at])
        mentions = self.found.pop(cell)
        if len(cell.text) > LONGEST_LABEL or is_nothing(cell.text):
            return mentions
        by_row = self.roles.by_row or (column.is_plain and bool(column.words or row.columns[at]) and not label.is_plain)
        measure, other = (label, column) if by_row else (column, label)
        place = Place(measure, other, self._label(row.section), self._listed_unit(row, at), sign)
        figure = self.figures.get(cell)
        if figure and not figure.unit and (_is_code(column) or (_is_code(measure) and sign is None)):
            return []
        if figure and is_year(cell.text) and measure.may_be_year:
            mentions = [one for one in mentions if one.kind in ("year", "date")] or [
                self._mention(cell, figure, "year")
            ]
        elif figure:
            scanned, mentions = mentions, [self._mention(cell, figure, "count")]
            self._complete(mentions[0], figure, place)
            if (
                len(row.cells) == 2
                and not mentions[0].unit
                and [one.low for one in scanned if one.unit] == [mentions[0].low]
            ):
                mentions = scanned  # as "Age: 45" is read
        else:
            for mention in mentions:
                self._complete_worded(mention, cell, place)
        names = " ".join(dict.fromkeys(row.cells[name].text for name in self.roles.names)).strip()
        headers = Headers(names, row.columns[at], row.section, self._caption())
        for mention in mentions:
            mention.headers = headers
            mention.later_rules += ("cell",)
            _name(mention, place, column, is_alone=len(mentions) == 1 and is_value(cell.text), is_figure=bool(figure))
        return mentions

    def _caption(self) -> str:
        corner = self.table.rows[0].columns[self.roles.label or 0] if self.roles.label is not None else ""
        return " ".join(dict.fromkeys(filter(None, (self.table.caption, corner))))

    def _listed_unit(self, row: Row, at: int) -> Label | None:
        """The row's entry in the unit column that is nearest on the right, or else on the left."""
        units = self.roles.units
        column = next((column for column in units if column > at), units[-1] if units else None)
        if column is None or not (self.roles.by_row or abs(column - at) == 1):
            return None
        return self._label(f"({row.cells[column].text})")

    def _mention(self, cell: Cell, figure: Figure, kind: str) -> Mention:
        reading = self.reading
        end = cell.end - (len(cell.text) - figure.length)
        first, after = (bisect_left(range(reading.count), edge, key=reading.start) for edge in (cell.start, end))
        attribute = "year" if kind == "year" else None
        return Mention(figure.value, figure.value, None, kind, cell.start, end, "cell", attribute, first, after)

    def _complete(self, mention: Mention, figure: Figure, place: Place) -> None:
        unit, power = unit_and_power(figure, place, self.scale)
        mention.unit, mention.kind = unit, self.reading.resolve(unit).kind
        mention.low, mention.high = (None if end is None else scaled(end, power) for end in (mention.low, mention.high))

    def _complete_worded(self, mention: Mention, cell: Cell, place: Place) -> None:
        """Completes a range or a bound that has no unit of its own: "70-99", "<5", "$10-$12"."""
        is_bare = (
            mention.kind == "count" and not mention.unit and is_value(cell.text) and mention.start - cell.start < 8
        )
        if (
            (is_bare or mention.kind == "money")
            and not _LETTER.search(self.reading.text, mention.start, mention.end)
            and (is_bare or not _LETTER.search(cell.text))
        ):
            value = mention.low or mention.high or 0.0
            self._complete(mention, Figure(value, mention.unit, int(value % 1 > 0) * 2, 0), place)

    def _is_footnote(self, mention: Mention, cell: Cell) -> bool:
        """Whether a number in a label is the mark of a footnote, or what a note of scale left."""
        text = self.reading.text
        is_bracketed = (
            text[mention.start - 1 : mention.start] in ("(", "[") and text[mention.end : mention.end + 1] in ")],"
        )
        return mention.kind == "count" and not mention.unit and is_bracketed and mention.end - mention.start < 3


def _is_code(label: Label) -> bool:
    words = label.words[:-1] if label.words[-1:] in (("number",), ("no",)) else label.words
    return len(words) < 3 and not _CODES.isdisjoint(words[-1:])


def _is_stated_in_header(mention: Mention, cell: Cell) -> bool:
    """Whether a header's quantity is a fact, as in a column for the "128 GB" model, and not a period or a basis."""
    is_basis = "per" in cell.text.lower().split() or names_scale(cell.text)
    return bool(mention.unit) and mention.kind not in ("year", "date", "duration") and not is_basis


def _name(mention: Mention, place: Place, column: Label, is_alone: bool, is_figure: bool) -> None:
    """Sets the attribute. In a cell with several quantities or many words, the cell's own words name each."""
    name = place.measure.name or ("total" if is_figure and place.other.words and place.other is column else "")
    if place.measure.words and _KINDS_OF_SHARE.issuperset(place.measure.words):
        name = f"{name} {place.section.name}".strip()
    if mention.kind in ("year", "date"):
        mention.event = mention.event or name or None
        return
    if not _CONDITIONS.isdisjoint(column.words):
        return
    if name and (is_alone or not mention.attribute):
        mention.attribute, mention.named_at, mention.change = name, (), ""
    if column is place.other and not _LIMITS.isdisjoint(column.words):
        mention.status = "threshold"
    if column is place.other and not _CHANGES.isdisjoint(column.words) and mention.low:
        mention.change = "increase" if mention.low > 0 else "decrease"
