"""Finds the scale and currency of each table, from the nearest place that states them."""

import re
from collections.abc import Iterator

from numseek.indexer.reading.facts.scale_notes import Scale, currency_named, read_scale
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.text.shapes import SIGN, names_period
from numseek.indexer.reading.text.tables import Table

# A note for all the tables that follow.
_STANDING_WORDS = re.compile(r"(?i)\b(?:unless|tabular|all (?:amounts|figures|tables)|except (?:as|where))\b")
_SUM = re.compile(rf"({SIGN}) ?\d")
_LONGEST_BREAK = 200  # between two parts of one table


def table_scales(reading: Reading) -> Iterator[Scale]:
    """Each table's scale: its own, else that of the lines before it or its headings, else one stated for all."""
    settings, outline = reading.settings, reading.plain.outline
    standing = scale = Scale()
    for table in reading.plain.tables:
        headings = outline.at(table.start)
        lead = (
            table.lead.rpartition(headings[-1])[2]
            if headings and outline.at(table.start - len(table.lead)) != headings
            else table.lead
        )
        for line in table.lead.splitlines():
            if _STANDING_WORDS.search(line) and (stated := read_scale(line, settings)).power is not None:
                standing = stated
        corners = [table.rows[0].columns[0]] if table.rows else []
        notes = [read_scale(text, settings) for text in (*table.titles, *corners, table.caption)]
        if _is_account(table):
            notes += [*(read_scale(text, settings) for text in (lead, *reversed(headings))), standing]
        if _goes_on(table, lead):
            notes.append(scale)
        scale = next((note for note in notes if note.power is not None), Scale())
        currency = next((note.currency for note in notes if note.currency), None)
        if (
            not currency
            and scale.power is not None
            and (sums := _SUM.findall(lead))
            and not _SUM.search(reading.text, table.start, table.end)
        ):
            currency = currency_named(sums[-1], settings)
        scale = scale._replace(currency=scale.currency or currency)
        yield scale


def _is_account(table: Table) -> bool:
    """Whether a table is of the sort that a note farther off speaks of: one with periods or a total."""
    if not table.rows:
        return False
    labels = [row.cells[0].text for row in table.rows]
    return any(map(names_period, (*table.rows[0].columns, *labels))) or any(
        "total" in label.lower() for label in labels
    )


def _goes_on(table: Table, lead: str) -> bool:
    """Whether a table is the rest of the one before, after a page break or a blank line."""
    return (
        not table.header_cells
        and len(lead.strip()) < _LONGEST_BREAK
        and len(lead) == len(table.lead)
        and not lead.rstrip().endswith((".", ":"))
    )
