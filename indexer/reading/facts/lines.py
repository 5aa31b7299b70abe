"""Gives each cell of a table its whole name: its row, its column, its section, and the measure over it."""

import re
from collections.abc import Sequence
from functools import lru_cache

from numseek.indexer.reading.facts.cell_labels import without_footnotes, without_note
from numseek.indexer.reading.facts.scale_notes import without_scale
from numseek.indexer.reading.line_items import listed, measures_in, terms_in
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.quantity import Line, Mention
from numseek.indexer.reading.text.shapes import MONTH, names_period
from numseek.indexer.reading.text.tables import Table

_PERIOD = deferred(
    rf"""(?:for\ the\ )?(?:fiscal\ )?(?:[\w-]+[\ -](?:fiscal\ )?(?:months?|weeks?)|(?:\w+\ )?quarters?|years?|periods?)
      (?:\ periods?)?\ (?:end(?:ed|ing)|to(?=\ \d))
    | \b(?:first|second|third|fourth)\ (?:quarter|half) | \b(?:first\ )?(?:three|six|nine|twelve)\ months
    | \byear[\ -]to[\ -]date
    | \b(?:as\ (?:of|at)\ )?(?:\d\d?(?:st|nd|rd|th)?\ )?{MONTH}\b\.?(?:\ \d\d?\b)?,?
    | \b(?:fy\ ?)?(?:19|20)\d\d(?:/\d\d)?\b
    | \b\d\d?/\d\d?/\d+ | \b(?:fy|[qh])\d+\b | \bytd\b""",
    re.VERBOSE,
)
_TOTAL = deferred(
    r"(?:sub-?)?total\b|(?:net )?cash (?:flows? )?\(?(?:provided|used|generated|from)\b|consolidated\b|worldwide$|$"
)
_JOINED = deferred(r" and [a-z]+")
_CENTS = deferred(r"\.\d\d")
_PER_SHARE = deferred(r"per (?:\w+ )?share|\beps\b")
_LONGEST = 160  # characters


@lru_cache(maxsize=4096)
def tidy(header: str) -> str:
    """A header in lower case, without its footnote marks, its scale and its period."""
    text = without_footnotes(without_scale(without_note(header))).lower()
    return " ".join((_PERIOD.sub(" ", text) if names_period(text) else text).split()).strip(" :,-–—")[:_LONGEST]


def row_lines(
    table: Table, labels: Sequence[str], values: Sequence[float | None], caption: str, *, are_things: bool
) -> list[Line]:
    """The line of each row, which has no column yet. `values` has a figure of each, to tell where a section is summed.

    Rows that are things, and no parts of a total, are left to their contexts: any of them may be meant.
    """
    if are_things and not any(_TOTAL.match(label.lower()) for label in labels):
        return [Line(is_cell=True)] * len(labels)
    names = list(map(tidy, labels))
    over_all = _named_in(caption) or _named_in(" ".join(table.lead.strip().splitlines()[-3:])[-300:])
    lines, sections, total = [], list[str](), 0.0
    count, is_accounts = 0, bool(over_all) or any(map(measures_in, names))
    for at, (row, name, value) in enumerate(zip(table.rows, names, values, strict=True)):
        if titles := [title for title in map(tidy, row.titles) if title]:
            # A measure's section holds those of its parts, and the other way round.
            outer = [one for one in sections[:1] if bool(measures_in(one)) != bool(measures_in(titles[0]))]
            sections, total, count = [*outer[: len(sections) > 1 or not count], *titles], 0.0, 0
        is_sum = count > 1 and value is not None and abs(total - value) <= 0.002 * abs(value)
        closes = bool(_TOTAL.match(name)) or (is_sum and bool(measures_in(name)))
        lines.append(_line(name, sections, _total_below(names, table, at, is_accounts), over_all, closes))
        total, count = total + (value or 0.0), count + 1
        if closes:
            sections, total = sections[:-1], value or 0.0
    return lines


def cell_line(line: Line, column: str, mention: Mention, text: str, is_alone: bool) -> Line:
    """A row's line for one of its quantities. One among words has a name of its own too."""
    row = line.row if is_alone else f"{line.row} {mention.attribute or ''}"[:_LONGEST]
    is_per_share = mention.kind == "money" and _CENTS.search(text) and "per " not in row
    if is_per_share and measures_in(row) and _PER_SHARE.search(f"{line.section} {line.group}"):
        row += " per share"
    column = f"{tidy(column)}{' change' * bool(mention.change)}".strip()
    return line._replace(
        row=row.strip(),
        column=column,
        group=""
        if measures_in(column) and measures_in(line.group) and not measures_in(row) and "share" not in column
        else line.group,
    )


def _line(name: str, sections: list[str], total: str, over_all: str, closes: bool) -> Line:
    """The nearest header that names a measure is the group, and the nearest that names none the section."""
    measured = [title for title in sections if measures_in(title)]
    parts = [
        title for title in sections if title not in measured and not all(term.is_light for term in terms_in(title))
    ]
    if any(
        term.item and term.item.name.endswith("_cash_flow") and not term.is_loose for term in measures_in(name)
    ) and not (parts and parts[-1:] == sections[-1:] and len(sections) == 1 and not closes):
        return Line(name, is_cell=True)
    if name.startswith("total") and measures_in(name) and measured[-1:] != sections[-1:] and len(sections) > 1:
        parts = []
    group = measured[-1] if measured else "" if closes and measures_in(name) else total or over_all
    return Line(name, "", parts[-1] if parts else "", group, is_cell=True)


def _total_below(names: Sequence[str], table: Table, at: int, is_accounts: bool) -> str:
    """The next total that says what it sums. In accounts, that takes a line of the accounts."""
    for row, name in zip(table.rows[at + 1 :], names[at + 1 :], strict=True):
        if any(map(measures_in, row.titles)):
            break
        if name.startswith(("total", "consolidated")) and (measures_in(name) or (" " in name and not is_accounts)):
            return name
    return ""


def _named_in(caption: str) -> str:
    """The measure that a caption names, with any words that alter it. Of several, a row could be either."""
    text = without_note(caption).lower()
    if any(term.item and term.item.name == "statement" for term in terms_in(text)):
        return ""
    measures = {term.item: term for term in measures_in(text)}
    altering = [term for term in terms_in(text) if not term.is_measure and term.stems[0] in listed("altering")]
    if len(measures) > 1 and not altering:
        first, *others = measures.values()
        if not any(text[first.end : other.start].strip() in ("and", ",") for other in others):
            measures = {first.item: first}
        else:
            return ""
    joined = [found[0] for term in measures.values() if (found := _JOINED.match(text, term.end))][:1]
    return " ".join(
        text[term.start : term.end]
        for term in sorted([*altering, *list(measures.values())[:1]], key=lambda term: term.start)
    ) + "".join(joined)
