"""Finds the scale and currency of each table, from the nearest place that states them."""

from collections import Counter
from collections.abc import Iterator

from numseek.indexer.reading.facts.scale_notes import Scale, currency_named, read_scale
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.text.shapes import SIGN, names_period
from numseek.indexer.reading.text.tables import Table

# These make a note hold for all the tables that follow.
_STANDING = deferred(
    r"(?i)\b(?:unless|tabular|all (?:amounts|figures|tables)|except (?:as|where)|(?:with)?in (?:the )?tables)\b"
)
_SUM = deferred(rf"({SIGN}) ?\(?\d")
_IN_FULL = deferred(rf"{SIGN} ?\(?(?:\d+,\d+,\d|\d+\.\d\d\b)")
_FOOTNOTE = deferred(r"(?m)^[(⁽]\w[)⁾].*")
_WORD = deferred(r"[^\W\d]{3,}")
_NEAR = 300  # characters before a table


def table_scales(reading: Reading) -> Iterator[Scale]:
    """Each table's scale: its own, else that of the text before it, its headings, its like above, or all tables.

    In a report, an account with none of these has the scale most often stated so far.
    """
    settings, outline = reading.settings, reading.plain.outline
    standing = scale = Scale()
    usual: Counter[Scale] = Counter()
    previous = None
    for table in reading.plain.tables:
        for line in filter(_STANDING.search, reading.text[previous.end if previous else 0 : table.start].splitlines()):
            standing = stated if (stated := read_scale(line, settings)).power is not None else standing
        headings = outline.at(table.start)
        lead = table.lead[max(outline.start_at(table.start) - (table.start - len(table.lead)), 0) :]
        lead = _FOOTNOTE.sub("", lead)  # "(a) In billions" is the last table's
        texts = [*table.titles, table.rows[0].columns[0], table.caption, lead[-_NEAR:]]
        if is_account := _is_account(table):
            texts += lead, *reversed(headings)
        notes = [read_scale(text, settings) for text in texts]
        notes += [scale] if previous and _goes_on(previous, table) else []
        notes += [standing] if is_account else []
        scale = next((note for note in notes if note.power is not None), Scale())
        if scale.power is None and is_account and reading.calendar and _is_like(previous, table, reading.text):
            scale = max(usual, key=usual.__getitem__, default=scale)
        elif scale.power:
            usual[Scale(scale.power, scale.currency)] += 1
        scale = scale._replace(
            shares=scale.shares or next((note.shares for note in notes[:5] if note.power is None), 0)
        )
        currency = scale.currency or next((note.currency for note in notes if note.currency), None)
        if not currency and scale.power and not _SUM.search(reading.text, table.start, table.end):
            currency = currency_named("".join(_SUM.findall(lead)[-1:]), settings)
        scale, previous = scale._replace(currency=currency), table
        yield scale


def _is_account(table: Table) -> bool:
    """Whether a table is of the sort that a note farther off speaks of: one with periods or a total."""
    labels = [row.cells[0].text for row in table.rows]
    return any(names_period(text) or "total" in text.lower() for text in (*table.rows[0].columns, *labels))


def _is_like(previous: Table | None, table: Table, text: str) -> bool:
    """Whether a report's table with no note has sums like the others': short of a million, and not to the cent."""
    if _IN_FULL.search(text, table.start, table.end):
        return False
    return bool(
        _SUM.search(text, table.start, table.end) or (previous and previous.rows[0].columns == table.rows[0].columns)
    )


def _goes_on(previous: Table, table: Table) -> bool:
    """Whether a table is the rest of the one before, or its like for another period."""
    lead = table.lead.strip()
    is_break = len(lead) < _NEAR and not lead.endswith((".", ":")) and ("\f" in table.lead or not lead)
    if is_break and not table.header_cells:
        return len(table.rows[0].cells) == len(previous.rows[0].cells) or not lead
    if lead.endswith(":") and table.rows[0].cells[0].text != previous.rows[0].cells[0].text:
        return False
    one, other = (
        {word for text in each.rows[0].columns[1:] for word in _WORD.findall(text) if not names_period(word)}
        for each in (previous, table)
    )
    has_like_headers = len(one & other) >= 3 and 3 * len(one & other) >= 2 * len(one | other)
    return has_like_headers or (not lead and any(map(names_period, table.rows[0].columns)))
