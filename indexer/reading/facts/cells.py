"""Gives quantities what the layout says of them: their headings, and a cell's headers, unit and scale."""

from bisect import bisect_left, bisect_right
from collections import Counter
from operator import attrgetter

from numseek.indexer.reading.facts.cell_labels import Label, read_label, unit_in_title, with_period, without_note
from numseek.indexer.reading.facts.cell_names import is_code, name_cell
from numseek.indexer.reading.facts.cell_roles import find_roles
from numseek.indexer.reading.facts.cell_units import Place, implied_signs, unit_and_power
from numseek.indexer.reading.facts.figures import Figure, has_decimal_comma, read_figure
from numseek.indexer.reading.facts.lines import cell_line, row_lines
from numseek.indexer.reading.facts.prose_scale import is_bare_sum, scale_up
from numseek.indexer.reading.facts.scale_notes import Scale
from numseek.indexer.reading.facts.table_scale import table_scales
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.quantities.reading import Reading, scaled
from numseek.indexer.reading.quantity import Headers, Line, Mention
from numseek.indexer.reading.text.layout import LONGEST_LABEL, Cell, table_words
from numseek.indexer.reading.text.shapes import is_nothing, is_value, is_year, names_period, names_scale
from numseek.indexer.reading.text.tables import Row, Table

_SUMS, _FLAGS = table_words("sums"), table_words("flags")
_WORD = deferred(r"\b(?!to\b|x\b)[^\W\d_]")
_MAGNITUDE = deferred(r"\d ?(?!to |[eExX])[^\W\d_]")
_FOOTNOTE = deferred(r"[(\[]\d\d?[)\],]")
_LETTERED = deferred(r" ?\([A-H]\)")
_SHARE_OF_ROW_ABOVE = deferred(r"(?i)(?:as an? )?(?:%|per ?cent(?:age)?) (?:of|change)\b")
_START, _END = attrgetter("start"), attrgetter("end")


def read_cells(reading: Reading, mentions: list[Mention]) -> list[Mention]:
    """The mentions, with those in tables read as cells, and each under its headings."""
    plain = reading.plain
    if plain.tables:
        read: list[Mention] = []
        taken = 0
        for table, scale in zip(plain.tables, table_scales(reading), strict=True):
            first = bisect_right(mentions, table.start, taken, key=_END)
            last = bisect_left(mentions, table.end, first, key=_START)
            read += mentions[taken:first]
            read += _TableReader(reading, table, scale, mentions[first:last]).read()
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
            at = bisect_right(cells, mention.start, key=_END)
            is_inside = at < len(cells) and cells[at].start < mention.end
            (self.found[cells[at]] if is_inside else self.outside).append(mention)
        self.roles = find_roles(table.rows, self.found, scale, reading.settings)
        comma = has_decimal_comma((cell.text for cell in cells), reading.decimal_comma)
        self.figures = {cell: figure for cell in cells if (figure := read_figure(cell.text, comma, reading.settings))}
        self.largest = [
            max(
                filter(None, map(self.figures.get, column)),
                key=lambda one: abs(one.value),
                default=Figure(0, None, 0, 0),
            )
            for column in zip(*(row.cells for row in table.rows), strict=True)
        ]
        corner = "" if self.roles.label is None else table.rows[0].columns[self.roles.label]
        titles = (corner if self.roles.by_row else "", *table.titles, table.caption)
        self.unit = next(filter(None, (unit_in_title(title, reading.settings) for title in titles)), None)
        self.caption = " ".join(dict.fromkeys(filter(None, map(without_note, (table.caption, corner)))))

    def read(self) -> list[Mention]:
        """The table's mentions, in order."""
        for cell in self.table.header_cells:
            self.found[cell] = [one for one in self.found[cell] if _is_stated_in_header(one, cell)]
        read: list[Mention] = []
        labels = self._row_labels()
        first = next((at for at, figure in enumerate(self.largest) if figure.value), 0)
        values = [figure and figure.value for figure in (self.figures.get(row.cells[first]) for row in self.table.rows)]
        lines = row_lines(
            self.table, labels, values, self.caption, are_things=not (self.roles.by_row or self.scale.power)
        )
        for row, label, line, signs in zip(self.table.rows, labels, lines, self._signs(labels), strict=True):
            for at, cell in enumerate(row.cells):
                if at not in self.roles.names and cell in self.found:
                    read += self._cell(row, label, line, at, signs[at])
        for mention in (one for found in self.found.values() for one in found if self.scale.power):
            if is_bare_sum(self.reading.text, mention):  # "Receivables, net of an allowance of $83"
                scale_up(mention, self.scale.power or 0)
                mention.headers = Headers("", "", "", self.caption)
        _name_items(read, by_row=self.roles.by_row)
        left = (*self.outside, *(mention for mentions in self.found.values() for mention in mentions))
        read += (one for one in left if one.unit or not _FOOTNOTE.match(self.reading.text, one.start - 1))
        return sorted(read, key=_START)

    def _label(self, text: str) -> Label:
        return read_label(text, self.reading.settings)

    def _row_labels(self) -> list[str]:
        """Each row's label. "As a % of sales" takes the label above it, whose share it is."""
        labels, above = [], ""
        for row in self.table.rows:
            text = "" if self.roles.label is None else row.cells[self.roles.label].text
            text = _LETTERED.sub("", text) if self.scale.power else text  # among sums, "(A)" is no ampere
            is_share = _SHARE_OF_ROW_ABOVE.match(text)
            labels.append(f"{self._label(above).name} {text}".strip() if is_share else text)
            above = above if is_share else text
        return labels

    def _signs(self, labels: list[str]) -> list[tuple[str | None, ...]]:
        """By row and column, the signs that accounts write once and then leave out. Lists of specs leave none out."""
        rows, by_row = self.table.rows, self.roles.by_row
        columns = [self._label(text) for text in rows[0].columns]
        has_sum = not _SUMS.isdisjoint(self._label(labels[-1]).words[:1] or _SUMS)
        if by_row and not (has_sum or self.scale.power or any(column.is_period for column in columns)):
            return [(None,) * len(columns)] * len(rows)
        are_shares = "percent" in self.table.caption.lower() and "except" not in self.table.caption.lower()
        signs = [
            implied_signs(
                [self.figures.get(row.cells[at]) for row in rows], not by_row or are_shares or at in self.roles.changes
            )
            for at in range(len(columns))
        ]
        # A column whose first row is a dash has the currency of the others.
        usual = Counter(column[0] for column in signs if column[0] not in (None, "percent")).most_common(1)
        if usual and (by_row or self.scale.power):
            signs = [[sign or usual[0][0] for sign in column] for column in signs]
        return list(zip(*signs, strict=True))

    def _cell(self, row: Row, label: str, line: Line, at: int, sign: str | None) -> list[Mention]:
        cell, column = row.cells[at], self._label(row.columns[at])
        scanned = self.found.pop(cell)
        if at in self.roles.units or is_nothing(cell.text):
            return []
        if len(cell.text) > LONGEST_LABEL:
            return scanned
        by_row = self.roles.by_row or (column.is_period and column.is_plain and not self._label(label).is_plain)
        by_row = by_row and self.roles.label is not None and at > self.roles.label
        labels = self._label(label), column, self._label(row.section), self._listed_unit(row, at)
        place = Place(*labels, sign, by_row, self.largest[at], self.unit)
        figure = self.figures.get(cell)
        result, _, flag = cell.text.rpartition(" ")
        if place.listed and place.listed.unit and flag.lower() in _FLAGS:
            figure = read_figure(result, self.reading.decimal_comma, self.reading.settings)
        mentions = self._figure(cell, figure, place, scanned) if figure else self._worded(cell, place, scanned)
        worded = (
            name
            for name in self.roles.worded
            if (name != at and not is_value(row.cells[name].text)) or name in self.roles.names
        )
        names = dict.fromkeys(label if name == self.roles.label else row.cells[name].text for name in worded)
        headers = Headers(
            " ".join(names).strip(), without_note(row.columns[at]), without_note(row.section), self.caption
        )
        is_alone = len(mentions) == 1 and is_value(cell.text)
        for mention in mentions:
            mention.headers, mention.table = headers, self.table.end
            mention.later_rules += ("cell",)
            if column.words == ("range",) and any(name.lower() in ("value", "result") for name in row.columns):
                mention.status = "threshold"  # beside a result, it is the normal one
            name_cell(mention, place, is_alone, at in self.roles.changes)
            mention.line = cell_line(line, row.columns[at], mention, cell.text, is_alone)
        return mentions

    def _listed_unit(self, row: Row, at: int) -> Label | None:
        """The row's entry in the unit column that is nearest on the right, or else on the left."""
        units = self.roles.units
        column = next((column for column in units if column > at), units[-1] if units else None)
        if column is None or not (self.roles.by_row or abs(column - at) == 1):
            return None
        return self._label(f"({row.cells[column].text})")

    def _figure(self, cell: Cell, figure: Figure, place: Place, scanned: list[Mention]) -> list[Mention]:
        if not figure.unit and (is_code(place.column) or (is_code(place.measure) and not place.sign)):
            return []
        reading = self.reading
        end = cell.end - (len(cell.text) - figure.length)
        first, after = reading.after(0, cell.start), reading.after(0, end)
        mention = Mention(figure.value, figure.value, None, "count", cell.start, end, "cell", None, first, after)
        if is_year(cell.text) and place.measure.may_be_year:
            mention.kind = mention.attribute = "year"
            return [one for one in scanned if one.kind in ("year", "date")] or [mention]
        self._complete(mention, figure, place)
        # The scanner knows what some labels imply, as of "Age: 45".
        is_implied = not mention.unit and [one.low for one in scanned if one.unit] == [mention.low]
        return scanned if is_implied and reading.raw[first - 1] == ":" else [mention]

    def _worded(self, cell: Cell, place: Place, mentions: list[Mention]) -> list[Mention]:
        """Completes the ranges and bounds that have no unit of their own: "70-99", "<5", "$10-$12"."""
        if not is_value(cell.text):
            return mentions
        if (
            len(mentions) == 2
            and self.reading.text[mentions[0].end : mentions[1].start] == " to "
            and not mentions[1].unit
        ):
            last = mentions.pop()
            mentions[0].high, mentions[0].end, mentions[0].after = last.high, last.end, last.after
        # Under "n (%)", the unit is the bracketed number's.
        first = int(place.measure.words[-1:] == ("n",) and place.measure.unit == "percent")
        has_words = bool(_WORD.search(cell.text))
        for mention in mentions[first : first + 1 if has_words else None]:
            is_bare = mention.kind == "count" and not mention.unit
            has_magnitude = _MAGNITUDE.search(self.reading.text, mention.start, mention.end)
            if (is_bare or (mention.kind == "money" and not has_words)) and not has_magnitude:
                value = mention.low or mention.high or 0.0
                self._complete(mention, Figure(value, mention.unit, 2 if value % 1 else 0, 0), place)
        return mentions

    def _complete(self, mention: Mention, figure: Figure, place: Place) -> None:
        unit, power = unit_and_power(figure, place, self.scale)
        unit = with_period(unit, place.measure, self.reading.settings)
        mention.unit, mention.kind = unit, self.reading.resolve(unit).kind
        mention.low, mention.high = (None if end is None else scaled(end, power) for end in (mention.low, mention.high))


def _name_items(mentions: list[Mention], *, by_row: bool) -> None:
    """Rows, or else columns, are things if each has measures of several kinds. Those of accounts are all sums."""
    things: dict[str, list[Mention]] = {}
    for mention in mentions:
        if mention.headers and (name := mention.headers.column if by_row else mention.headers.row):
            things.setdefault(name, []).append(mention)
    kinds = [{one.kind for one in own if one.unit} - {"percent"} for own in things.values()]
    if len(things) > 1 and 2 * sum(len(own) > 1 for own in kinds) > len(things):
        for name, own in things.items():
            for mention in own if not (by_row and names_period(name)) else ():
                mention.item = name


def _is_stated_in_header(mention: Mention, cell: Cell) -> bool:
    """Whether a header's quantity is a fact, as in a column for the "128 GB" model, and not a period or a basis."""
    is_basis = "per" in cell.text.lower().split() or names_scale(cell.text)
    return bool(mention.unit) and mention.kind not in ("year", "date", "duration") and not is_basis
