"""`numseek extract` and `numseek parse`: show how text and queries are read, with no model and no index."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from numseek.cli.settings_options import settings_options
from numseek.cli.terminal import console, print_json, printable
from numseek.indexer.errors import NumseekError
from numseek.indexer.limits import MAX_DOCUMENT_CHARACTERS
from numseek.indexer.settings import DEFAULT_SETTINGS, Settings

if TYPE_CHECKING:
    from numseek.indexer.reading.quantity import Quantity

# Lets text start with a minus sign: numseek extract "-5 °C".
_TEXT_MAY_LOOK_LIKE_A_FLAG = {"ignore_unknown_options": True, "help_option_names": ["--help"]}
# These columns appear only when some quantity fills them.
_CIRCUMSTANCES = ("entity", "time", "status", "event")

_rules_option = click.option("--rules", is_flag=True, help="Also show the names of the rules that fired.")


@click.command("extract", context_settings=_TEXT_MAY_LOOK_LIKE_A_FLAG)
@click.argument("text")
@click.option("--json", "as_json", is_flag=True, help="Print the quantities as a JSON list.")
@_rules_option
@settings_options
def extract_command(text: str, as_json: bool, rules: bool, settings: Settings | None) -> None:
    """Show the quantities in TEXT.

    With - for TEXT, it reads standard input. Use single quotes, or the shell will take $5 for a variable.

    \b
      numseek extract 'Aero 14, 16GB RAM, 1.3 kg, from $949'
      numseek extract --locale de-DE --json - < listing.txt
    """
    import numseek
    from numseek.indexer.reading.reader import read

    text, settings = _standard_input() if text == "-" else _not_a_flag(text), settings or DEFAULT_SETTINGS
    quantities = numseek.extract(text, settings)
    fired = [(mention.rule, *mention.later_rules) for mention in read(text, settings)] if rules else []
    if as_json:
        print_json(_with_rules([quantity.to_dict() for quantity in quantities], fired))
    elif quantities:
        stated = [name for name in _CIRCUMSTANCES if any(getattr(item, name) for item in quantities)]
        rows = [
            (item.text, _value(item), item.unit, item.kind, item.attribute, *(getattr(item, name) for name in stated))
            for item in quantities
        ]
        _print_table(("Text", "Value", "Unit", "Kind", "Attribute", *map(str.title, stated)), rows, fired)
    else:
        click.echo("No quantities found.")


@click.command("parse", context_settings=_TEXT_MAY_LOOK_LIKE_A_FLAG)
@click.argument("query")
@click.option("--json", "as_json", is_flag=True, help="Print the plan as JSON.")
@_rules_option
@settings_options
def parse_command(query: str, as_json: bool, rules: bool, settings: Settings | None) -> None:
    """Show the topic, conditions and sort order in QUERY.

    Use single quotes, or the shell will take $5 for a variable.

    \b
      numseek parse 'cheapest laptop with 16GB+ RAM, lighter than 3 lbs'
    """
    from numseek.engine.query.parser import parse_with_rules
    from numseek.engine.query.wording import describe_attribute, describe_interval

    plan, fired = parse_with_rules(_not_a_flag(query), settings or DEFAULT_SETTINGS)
    fired = fired if rules else []
    if as_json:
        values = plan.to_dict()
        print_json(values | {"conditions": _with_rules(values["conditions"], fired)})
        return
    click.echo(f"Topic: {printable(plan.topic) or '(anything)'}")
    if plan.sort:
        click.echo(f"Sort:  {printable(str(plan.sort))}")
    elif plan.leaning:
        click.echo(f"Leans: {printable(str(plan.leaning))}")
    if plan.excluded:
        click.echo(f"Not:   {printable(', '.join(plan.excluded))}")
    rows: list[tuple[str, ...]] = []
    for group in plan.groups:
        for position in group:
            condition = plan.conditions[position]
            join = "or" if position != group[0] else "and" if rows else ""
            words = query[condition.start : condition.end]
            rows.append((join, describe_attribute(condition) or "(any)", describe_interval(condition), words))
    if rows:
        _print_table(("", "Attribute", "Condition", "Read from"), rows, fired)
    else:
        click.echo("No numeric conditions.")
    for note in plan.notes:
        click.echo(f"Note:  {printable(note)}")


def _with_rules(items: list[dict[str, Any]], fired: Sequence[Sequence[str]]) -> list[dict[str, Any]]:
    return [item | {"rules": list(names)} for item, names in zip(items, fired, strict=True)] if fired else items


def _not_a_flag(text: str) -> str:
    if text.startswith("--") and text[2:3].isalpha() and " " not in text:
        raise click.NoSuchOption(printable(text))
    return text


def _standard_input() -> str:
    try:
        text = sys.stdin.read(MAX_DOCUMENT_CHARACTERS + 1)
    except UnicodeDecodeError as error:
        raise NumseekError(f"standard input is not {error.encoding} text: {error.reason}") from error
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise NumseekError(f"standard input has more than {MAX_DOCUMENT_CHARACTERS:,} characters")
    return text


def _value(quantity: "Quantity") -> str:
    from numseek.engine.query.wording import describe_number

    year = quantity.kind in ("year", "date")
    low, high = ("" if end is None else describe_number(end, year=year) for end in (quantity.low, quantity.high))
    if not low or not high:
        return f"{low} or more" if low else f"up to {high}"
    return low if low == high else f"{low} to {high}"


def _print_table(headers: Sequence[str], rows: Sequence[Sequence[str | None]], fired: Sequence[Sequence[str]]) -> None:
    from rich.table import Table
    from rich.text import Text

    if fired:
        headers = (*headers, "Rules")
        rows = [(*row, ", ".join(names)) for row, names in zip(rows, fired, strict=True)]
    table = Table(box=None, pad_edge=False, header_style="bold")
    for header in headers:
        table.add_column(header, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell or "")) for cell in row))
    console().print(table)
