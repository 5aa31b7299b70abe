"""`numseek search`, `numseek similar` and `numseek suggest`."""

import re
from typing import Any

import click

from numseek.cli.brief import briefly_opened
from numseek.cli.options import index_option, json_option
from numseek.cli.terminal import console, print_json, printable

_CLAUSE = re.compile(r"([^<>=]+?)(<=|>=|!=|<|>|=)(.*)", re.DOTALL)
_LIMITS = {"<": "lt", "<=": "lte", ">": "gt", ">=": "gte"}


def _read_where(ctx: click.Context, param: click.Parameter, clauses: tuple[str, ...]) -> dict[str, Any]:
    where: dict[str, Any] = {}
    for clause in clauses:
        parts = _CLAUSE.fullmatch(clause)
        if not parts:
            raise click.BadParameter(f"{clause!r} is not FIELD=VALUE, FIELD!=VALUE, FIELD<=NUMBER or the like")
        name, operator, value = (part.strip() for part in parts.groups())
        wanted = where.setdefault(name, [] if operator == "=" else {})
        if isinstance(wanted, list) != (operator == "="):
            raise click.BadParameter(
                f"give {name!r} either values to keep or a range and values to leave out, not both"
            )
        if operator == "=":
            wanted.append(value)
        elif operator == "!=":
            wanted.setdefault("not", []).append(value)
        else:
            wanted[_LIMITS[operator]] = value
    return where


_where_option = click.option(
    "--where",
    multiple=True,
    callback=_read_where,
    metavar="CLAUSE",
    help="Filter on a field: brand=Aero, 'brand!=Aero' or 'year>=2020'. Repeat it for more values or fields.",
)
_field_option = click.option(
    "--return", "fields", multiple=True, metavar="NAME", help='With --json, a field to return, or "text". Repeatable.'
)


@click.command("search")
@click.argument("query")
@index_option
@click.option("-k", default=10, show_default=True, help="How many hits to show.")
@click.option("--offset", default=0, help="How many better hits to skip.")
@click.option("--strict", is_flag=True, help="Show only matches: on the topic, and meeting the conditions.")
@_where_option
@click.option("--passages", is_flag=True, help="Show a hit for each passage, judged on its own numbers.")
@click.option(
    "--on-topic/--any-topic",
    default=None,
    help="Leave out what is off the topic, or have the conditions alone decide what matches.",
)
@click.option(
    "--facet", "--facets", "facets", multiple=True, metavar="FIELD", help="Count the matches by a field. Repeatable."
)
@click.option("--group-by", metavar="FIELD", help="Show only the best hit with each value of a field.")
@click.option(
    "--sort",
    multiple=True,
    callback=lambda context, parameter, keys: keys or None,
    metavar="NAME",
    help="Order the matches by a measure or a field: price, or -price for highest first. Repeat it to break ties.",
)
@click.option("--check/--no-check", default=True, help="Have the reader of prose judge what the rules leave in doubt.")
@click.option(
    "--range", "ranges", multiple=True, metavar="NAME", help="Count the matches in buckets of a field or a measure."
)
@_field_option
@click.option(
    "--second-look", "rereads", is_flag=True, help="Have a larger model choose the answers. Needs the models extra."
)
@click.option("--explain", is_flag=True, help="Show why each number decided, and how each hit was scored.")
@json_option
def search_command(
    query: str, location: str, rereads: bool, explain: bool, as_json: bool, fields: tuple[str, ...], **options: Any
) -> None:
    """Search an index.

    Put QUERY in single quotes, or the shell will take $1000 for a variable. An empty one matches everything.

    \b
      numseek search 'laptop under $1000 lighter than 3 lbs' --index shop.idx
      numseek search 'cheapest tent' --index shop.idx --where brand=Aero --json
      numseek search 'tent' --index shop.idx --on-topic --facet brand --sort -price
    """
    with briefly_opened(location, encodes=bool(query.strip())) as index:
        results = index.search(query, **options)
        if rereads:
            from numseek.engine.search.second_look import second_look

            results = second_look(results, settings=index.settings)
    if as_json:
        print_json(results.to_dict(fields or None))
    else:
        from numseek.cli.hits import show_results

        counted = "group" if options["group_by"] else "passage" if options["passages"] else "document"
        show_results(
            console(), results, offset=options["offset"], explain=explain, counted=counted, on_topic=options["on_topic"]
        )


@click.command("similar")
@click.argument("id_", metavar="ID")
@click.argument("query", default="")
@index_option
@click.option("-k", default=10, show_default=True, help="How many hits to show.")
@_where_option
@click.option("--group-by", metavar="FIELD", help="Show one hit for each value of a field, but the document's own.")
@_field_option
@json_option
def similar_command(id_: str, location: str, as_json: bool, fields: tuple[str, ...], **options: Any) -> None:
    """Find the documents most like one, in their text and their numbers.

    Every hit matches QUERY, if one is given, and says how it differs.

    \b
      numseek similar a1 'under $900' --index shop.idx
    """
    with briefly_opened(location) as index:
        results = index.similar(id_, **options)
    if as_json:
        print_json(results.to_dict(fields or None))
    else:
        from numseek.cli.hits import show_results

        show_results(console(), results, counted="group" if options["group_by"] else "document")


@click.command("suggest")
@click.argument("text")
@index_option
@click.option("-k", default=8, show_default=True, help="How many completions to show.")
@_where_option
@json_option
def suggest_command(text: str, location: str, as_json: bool, **options: Any) -> None:
    """Complete the last word of a query. Every completion has matches.

    \b
      numseek suggest 'paper tow' --index shop.idx
    """
    with briefly_opened(location) as index:
        completions = index.suggest(text, **options)
    if as_json:
        print_json(completions)
    else:
        click.echo("".join(f"{printable(each)}\n" for each in completions), nl=False)
