"""`numseek extract` and `numseek parse`: show how text and queries are read, with no model and no index."""

import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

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


@click.command("extract", context_settings=_TEXT_MAY_LOOK_LIKE_A_FLAG)
@click.argument("text")
@click.option("--json", "as_json", is_flag=True, help="Print the quantities as a JSON list.")
@settings_options
def extract_command(text: str, as_json: bool, settings: Settings | None) -> None:
    """Show the quantities in TEXT.

    With - for TEXT, it reads standard input. Use single quotes, or the shell will take $5 for a variable.

    \b
      numseek extract 'Aero 14, 16GB RAM, 1.3 kg, from $949'
      numseek extract --locale de-DE --json - < listing.txt
    """
    import numseek

    quantities = numseek.extract(_standard_input() if text == "-" else _not_a_flag(text), settings or DEFAULT_SETTINGS)
    if as_json:
        print_json([quantity.to_dict() for quantity in quantities])
    elif quantities:
        rows = [(item.text, _value(item), item.unit, item.kind, item.attribute) for item in quantities]
        _print_table(("Text", "Value", "Unit", "Kind", "Attribute"), rows)
    else:
        click.echo("No quantities found.")


@click.command("parse", context_settings=_TEXT_MAY_LOOK_LIKE_A_FLAG)
@click.argument("query")
@click.option("--json", "as_json", is_flag=True, help="Print the plan as JSON.")
@settings_options
def parse_command(query: str, as_json: bool, settings: Settings | None) -> None:
    """Show the topic, conditions and sort order in QUERY.

    Use single quotes, or the shell will take $5 for a variable.

    \b
      numseek parse 'cheapest laptop with 16GB+ RAM, lighter than 3 lbs'
    """
    from numseek.engine.query.parser import parse
    from numseek.engine.query.wording import describe_interval

    plan = parse(_not_a_flag(query), settings or DEFAULT_SETTINGS)
    if as_json:
        print_json(plan.to_dict())
        return
    click.echo(f"Topic: {printable(plan.topic) or '(anything)'}")
    if plan.sort:
        click.echo(f"Sort:  {printable(str(plan.sort))}")
    rows: list[tuple[str, ...]] = []
    for group in plan.groups:
        for position in group:
            condition = plan.conditions[position]
            join = "or" if position != group[0] else "and" if rows else ""
            words = query[condition.start : condition.end]
            rows.append((join, condition.attribute or "(any)", describe_interval(condition), words))
    if rows:
        _print_table(("", "Attribute", "Condition", "Read from"), rows)
    else:
        click.echo("No numeric conditions.")
    for note in plan.notes:
        click.echo(f"Note:  {printable(note)}")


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

    year = quantity.kind == "year"
    low, high = ("" if end is None else describe_number(end, year=year) for end in (quantity.low, quantity.high))
    if not low or not high:
        return f"{low} or more" if low else f"up to {high}"
    return low if low == high else f"{low} to {high}"


def _print_table(headers: Sequence[str], rows: Iterable[Sequence[str | None]]) -> None:
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="bold")
    for header in headers:
        table.add_column(header, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell or "")) for cell in row))
    console().print(table)
