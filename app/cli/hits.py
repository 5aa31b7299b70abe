"""Shows a plan and its hits in a terminal."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from numseek.cli.terminal import printable
from numseek.engine.query.plan import Plan
from numseek.engine.query.wording import describe_amount
from numseek.engine.search.citations import lacking
from numseek.engine.search.ranges import describe_ranges
from numseek.engine.search.results import Hit, Match, Results
from numseek.engine.search.surroundings import heading_at
from numseek.indexer.document import Document
from numseek.indexer.pages import page_at
from numseek.indexer.reading.quantity import DATE_KINDS, Quantity

MARKS = {
    "met": ("✓", "green"),
    "boundary": ("≈", "yellow"),
    "weak": ("?", "yellow"),
    "missed": ("✗", "red"),
    "unstated": ("–", "dim"),
}
_REMARKS = {"boundary": "on the bound", "weak": "uncertain", "missed": "misses", "unstated": "not stated"}
_EXCERPT_LENGTH = 260
_FACET_VALUES = 20


def show_results(
    console: Console,
    results: Results,
    *,
    offset: int = 0,
    explain: bool = False,
    counted: str = "document",
    on_topic: bool | None = None,
) -> None:
    """The plan and the counts, then the hits under headings that set near misses and other topics apart."""
    plan = results.plan
    console.print(Text.assemble(("Plan  ", "bold"), (printable(str(plan)), "cyan")))
    for note in plan.notes:
        console.print(Text.assemble(("Note  ", "bold"), (printable(note), "yellow")))
    if explain:
        console.print(Text.assemble(("Scan  ", "bold"), "; ".join(results.strategies)))
    if plan.conditions or on_topic is not False:
        console.print(f"      {_total(results, counted, on_topic)}", style="dim")
    for name, counts in results.facets.items():
        console.print(Text.assemble(("Facet ", "bold"), printable(f"{name}: {_counts(counts)}")))
    for name, ranges in results.ranges.items():
        console.print(Text.assemble(("Range ", "bold"), printable(f"{name}: {describe_ranges(ranges)}")))
    if not results:
        console.print("\nNo hits.")
    section = ""
    for rank, hit in enumerate(results, offset + 1):
        console.print()
        if section != (section := _section(hit)) and section:
            console.print(section, style="bold yellow")
        row = Table.grid(padding=(0, 1))
        row.add_column(justify="right", width=4)
        row.add_column(overflow="fold")
        row.add_row(Text(f"{rank}.", "dim"), Text("\n").join(_lines(hit, plan, explain)))
        console.print(row)


def excerpt(hit: Hit, length: int = _EXCERPT_LENGTH) -> Text:
    """The passage, cut down to the part around the deciding quantities, which are highlighted."""
    text = Text(printable(hit.passage))
    marked = [(match.quantity, MARKS[match.verdict][1]) for match in hit.matches] + [
        (hit.sorted_by, "cyan"),
        (hit.answer, "cyan"),
    ]
    spans = [
        (quantity.start - hit.passage_start, quantity.end - hit.passage_start, colour)
        for quantity, colour in marked
        if quantity and quantity.field is None and 0 <= quantity.start - hit.passage_start < len(text)
    ]
    for start, end, colour in spans:
        text.stylize(f"bold underline {colour}", start, end)
    if len(text) <= length:
        return text
    if not spans or spans[0][1] < length:
        return text[:length] + "…"
    opening = length // 3
    start = max(min(spans[0][0] - opening, len(text) - length + opening), opening)
    stop = start + length - opening
    return text[:opening] + " … " + text[start:stop] + ("…" if stop < len(text) else "")


def _total(results: Results, counted: str, on_topic: bool | None) -> str:
    one = results.total == 1
    verb = f"{'meets' if one else 'meet'} the conditions" if on_topic is False else "matches" if one else "match"
    return f"{results.total:,} {counted}{'' if one else 's'} {verb}"


def _counts(counts: Mapping[Any, int]) -> str:
    shown = ", ".join(f"{str(value)[:60]} ({count:,})" for value, count in islice(counts.items(), _FACET_VALUES))
    return f"{shown} and {len(counts) - _FACET_VALUES:,} more" if len(counts) > _FACET_VALUES else shown or "none"


def _place(page: int | None, heading: str | None) -> str:
    return ", ".join(filter(None, (f"page {page}" if page else "", f'under "{heading}"' if heading else "")))


def _elsewhere(hit: Hit, quantity: Quantity | None) -> str:
    """Says where a quantity is, if the passage does not hold it."""
    if quantity is None or quantity.field or 0 <= quantity.start - hit.passage_start < len(hit.passage):
        return ""
    page = page_at(Document(hit.id, hit.text, hit.fields), quantity.start)
    line = hit.text.count("\n", 0, quantity.start) + 1
    return f" — elsewhere: {_place(page, heading_at(hit.text, quantity.start)) or f'line {line:,}'}"


def _section(hit: Hit) -> str:
    return "Off the topic" if not hit.on_topic else "" if hit.satisfied else "Near misses"


def _lines(hit: Hit, plan: Plan, explain: bool) -> Iterator[Text]:
    yield Text.assemble((printable(hit.id), "bold"), "  ", excerpt(hit))
    if place := _place(hit.page, hit.heading):
        yield Text(printable(place), "dim")
    if hit.missing:
        yield Text(printable(lacking(hit, plan)), "yellow")
    if hit.answer:
        answer = hit.figure(hit.answer) if hit.answer.line else _with_circumstances(hit, hit.answer)
        yield Text(printable(f"→ {answer}"), "bold cyan")
    for match in hit.matches:
        mark, colour = MARKS[match.verdict]
        yield Text(printable(f"{mark} {_describe(hit, match)}{_elsewhere(hit, match.quantity)}"), colour)
        if explain and match.why:
            reasons = ", ".join(f"{name} {weight:+.1f}" for name, weight in match.why.items())
            yield Text(f"  link {sum(match.why.values()):+.1f}: {reasons}", "dim")
    if hit.differences:
        yield Text(printable("; ".join(map(str, hit.differences))), "cyan")
    if hit.sorted_by:
        by = hit.sorted_by
        amount = hit.figure(by) if by.line else by.derivation or by.text
        yield Text(printable(f"↕ {amount}{_elsewhere(hit, by)}"), "cyan")
    if explain:
        parts = ", ".join(f"{name} {value:.2f}" for name, value in hit.parts.items())
        yield Text(f"score {hit.score:.4f}: {parts}", "dim")


def _describe(hit: Hit, match: Match) -> str:
    quantity = match.quantity
    if quantity is None:
        return f"{match.condition}: not stated"
    stated = _with_circumstances(hit, quantity)
    if match.period:
        stated += f", taken as per {match.period}"
    if (match.low, match.high) != (quantity.low, quantity.high):
        ends = dict.fromkeys(_rounded(end) for end in (match.low, match.high) if end is not None)
        stated += f" = {' to '.join(describe_amount(end, match.unit) for end in ends)}"
    return stated if match.verdict == "met" else f"{stated} ({_REMARKS[match.verdict]}: {match.condition})"


def _with_circumstances(hit: Hit, quantity: Quantity) -> str:
    figure = hit.figure(quantity)
    if quantity.line:
        return f"{figure.label}: {figure.amount}{f' [{figure.period}]' if figure.period else ''}"
    amount = quantity.text if quantity.field else figure.amount
    source = quantity.field or quantity.event or quantity.attribute
    stated = f"{source}: {amount}" if source and source not in amount.lower() else amount
    stated = quantity.derivation or stated
    time = None if quantity.kind in DATE_KINDS else quantity.time
    circumstances = ", ".join(filter(None, dict.fromkeys((quantity.item, quantity.entity, time, quantity.status))))
    return f"{stated} [{circumstances}]" if circumstances else stated


def _rounded(value: float) -> float:
    return round(value) if abs(value) >= 1000 else float(f"{value:.4g}")
