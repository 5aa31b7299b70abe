"""Checks a search's arguments, and fits the fields that they name to an index."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from math import inf
from typing import Literal, NamedTuple, get_args

import numpy as np

from numseek.engine.backends.filters import Filter
from numseek.engine.backends.protocol import Snapshot
from numseek.engine.query.parser import parse
from numseek.engine.query.plan import Plan, Sort
from numseek.engine.search.field_names import FieldNames
from numseek.engine.search.orders import FieldOrder
from numseek.engine.search.where import Where, where_filter
from numseek.indexer.errors import NumseekError
from numseek.indexer.limits import MAX_DEPTH
from numseek.indexer.records.values import as_number
from numseek.indexer.settings import Settings

MAX_FACETS = MAX_EDGES = 50
MAX_SORT_KEYS = 4

Mode = Literal["full", "intervals", "nekg", "text", "dense"]
Sorts = str | Sort | Sequence[str | Sort]
Ranges = Iterable[str] | Mapping[str, Sequence[float | str | None] | None]


class Request(NamedTuple):
    """Everything about a search but its query. `facets` has each name as it was asked, and as it is stored.

    `then` has the sort's later keys. `ranges` has for each name the field that it stands for, and any given edges.
    """

    k: int
    offset: int
    strict: bool
    where: Filter
    mode: Mode
    passages: bool
    on_topic: bool | None
    facets: Mapping[str, str]
    group_by: str | None
    sort: Sort | None
    field_order: FieldOrder | None
    notes: tuple[str, ...]
    then: tuple[tuple[Sort, FieldOrder | None], ...]
    ranges: Mapping[str, tuple[str | None, list[float | str] | None]]
    check: bool

    @property
    def is_ruled(self) -> bool:
        """Whether the topic and the verdicts set the order, as they do in all but the modes for comparisons."""
        return self.mode in ("full", "intervals")


def request_of(
    snapshot: Snapshot | None,
    k: int = 10,
    offset: int = 0,
    strict: bool = False,
    where: Where | None = None,
    mode: Mode = "full",
    passages: bool = False,
    on_topic: bool | None = None,
    facets: Iterable[str] | str | None = None,
    group_by: str | None = None,
    sort: Sorts | None = None,
    ranges: Ranges | None = None,
    *,
    check: bool = True,
) -> Request:
    """The arguments are those of `Index.search`."""
    try:
        k, offset = operator.index(k), operator.index(offset)
    except TypeError:
        raise NumseekError("k and offset must be whole numbers") from None
    if k < 1 or offset < 0 or k + offset > MAX_DEPTH:
        raise NumseekError(f"k must be at least 1, offset at least 0, and their sum at most {MAX_DEPTH:,}")
    if mode not in get_args(Mode):
        raise NumseekError(f"mode must be one of {', '.join(get_args(Mode))}")
    if (on_topic or sort is not None) and mode not in ("full", "intervals"):
        raise NumseekError(f'mode "{mode}" orders by its own scores alone, so it takes neither on_topic nor sort')
    scope, names = where_filter(where, snapshot)
    keys = [] if sort is None else _orders(sort, names, snapshot)
    first, field_order = keys[0] if keys else (None, None)
    return Request(
        k=k,
        offset=offset,
        strict=bool(strict),
        where=scope,
        mode=mode,
        passages=bool(passages),
        on_topic=None if on_topic is None else bool(on_topic),
        facets={name: names.resolve(name) for name in _names("facets", facets)} if facets is not None else {},
        group_by=None if group_by is None else names.resolve(_field_name("group_by", group_by)),
        sort=first,
        field_order=field_order,
        notes=tuple(names.notes),
        then=tuple(keys[1:]),
        ranges={} if ranges is None else _ranges(ranges, names),
        check=bool(check) and mode not in ("text", "dense"),
    )


def _orders(sort: object, names: FieldNames, snapshot: Snapshot | None) -> list[tuple[Sort, FieldOrder | None]]:
    """Each key, with its order if it names a field."""
    given = sort if isinstance(sort, list | tuple) else [sort]
    if len(given) > MAX_SORT_KEYS:
        raise NumseekError(f"a sort has at most {MAX_SORT_KEYS} keys; this has {len(given)}")
    return [
        (key, FieldOrder.of(key, names, snapshot) if snapshot and snapshot.size else None) for key in map(_sort, given)
    ]


def _ranges(ranges: Ranges, names: FieldNames) -> dict[str, tuple[str | None, list[float | str] | None]]:
    edges = ranges if isinstance(ranges, Mapping) else {}
    return {name: (names.find(name), _edges(name, edges.get(name))) for name in _names("ranges", ranges)}


def _sort(sort: object) -> Sort:
    if isinstance(sort, Sort):
        return sort
    if not isinstance(sort, str) or not sort.strip().removeprefix("-").strip():
        raise NumseekError('sort must be a name such as "price", "-price" for the highest first, or a numseek.Sort')
    return Sort(attribute=sort.strip().removeprefix("-"), descending=sort.strip().startswith("-"))


def _names(argument: str, given: object) -> list[str]:
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    names = [_field_name(f"each of {argument}", name) for name in several]
    if len(names) > MAX_FACETS:
        raise NumseekError(f"a search can have at most {MAX_FACETS} {argument}; this has {len(names)}")
    return names


def _edges(name: str, given: object) -> list[float | str] | None:
    """None at either end leaves it open."""
    if given is None:
        return None
    edges = list(given) if isinstance(given, list | tuple | range) and 2 <= len(given) <= MAX_EDGES else []
    edges = [(inf if at else -inf) if edge is None else edge for at, edge in enumerate(edges)]
    numbers = [number for edge in edges if (number := as_number(edge)) is not None]
    if not edges or len(numbers) < len(edges) or any(low >= high for low, high in pairwise(numbers)):
        raise NumseekError(f"ranges {name[:100]!r}: give 2 to {MAX_EDGES} rising numbers or ISO dates as the edges")
    return [
        edge if isinstance(edge, str | int) else float(edge) if isinstance(edge, float) else str(edge) for edge in edges
    ]


def _field_name(argument: str, name: object) -> str:
    if not isinstance(name, str) or not name.strip():
        raise NumseekError(f'{argument} must be the name of a field, such as "brand"')
    return name


def plan_of(query: str | Plan, settings: Settings) -> Plan:
    """A caller's query. An empty one asks for everything."""
    if isinstance(query, Plan):
        return query
    return Plan() if isinstance(query, str) and not query.strip() else parse(query, settings)


def checked_settings(settings: Settings | None) -> Settings | None:
    """A caller's settings."""
    if not isinstance(settings, Settings | None):
        raise NumseekError(f"settings must be a numseek.Settings, not a {type(settings).__name__}")
    return settings


def checked_id(id_: object) -> str:
    """A caller's id, as a string."""
    if not isinstance(id_, str | int | np.integer) or isinstance(id_, bool):
        raise NumseekError(f"an id is a string, not a {type(id_).__name__}")
    return str(id_)
