"""`numseek search`."""

import re
from typing import Any

import click

from numseek.cli.options import index_option, json_option
from numseek.cli.terminal import console, print_json
from numseek.engine.index import Index

_CLAUSE = re.compile(r"([^<>=]+)(<=|>=|<|>|=)(.*)", re.DOTALL)
_LIMITS = {"<": "lt", "<=": "lte", ">": "gt", ">=": "gte"}


def _read_where(ctx: click.Context, param: click.Parameter, clauses: tuple[str, ...]) -> dict[str, Any]:
    where: dict[str, Any] = {}
    for clause in clauses:
        parts = _CLAUSE.fullmatch(clause)
        if not parts:
            raise click.BadParameter(f"{clause!r} is not FIELD=VALUE, FIELD<=NUMBER or the like")
        name, operator, value = (part.strip() for part in parts.groups())
        wanted = where.setdefault(name, [] if operator == "=" else {})
        if isinstance(wanted, list) != (operator == "="):
            raise click.BadParameter(f"give {name!r} either values or a range, not both")
        if operator == "=":
            wanted.append(value)
        else:
            wanted[_LIMITS[operator]] = value
    return where


@click.command("search")
@click.argument("query")
@index_option
@click.option("-k", default=10, show_default=True, help="How many hits to show.")
@click.option("--offset", default=0, help="How many better hits to skip.")
@click.option("--strict", is_flag=True, help="Show only documents that meet the conditions.")
@click.option(
    "--where",
    multiple=True,
    callback=_read_where,
    metavar="CLAUSE",
    help="Filter on a field: brand=Aero or 'year>=2020'. Repeat it for alternative values, or for more fields.",
)
@click.option("--explain", is_flag=True, help="Show why each number decided, the parts of each score, and the scan.")
@json_option
def search_command(
    query: str, location: str, k: int, offset: int, strict: bool, where: dict[str, Any], explain: bool, as_json: bool
) -> None:
    """Search an index.

    Put QUERY in single quotes, or the shell will take $1000 for a variable.

    \b
      numseek search 'laptop under $1000 lighter than 3 lbs' --index shop.idx
      numseek search 'cheapest tent' --index shop.idx --where brand=Aero --json
    """
    with Index(location, create=False) as index:
        results = index.search(query, k, offset=offset, strict=strict, where=where)
    if as_json:
        print_json(results.to_dict())
    else:
        from numseek.cli.hits import show_results

        show_results(console(), results, offset=offset, explain=explain)
