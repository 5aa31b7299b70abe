"""Checks a search's arguments, and fits the fields that they name to an index."""

import operator
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, get_args

import numpy as np

from numseek.engine.backends.filters import Filter
from numseek.engine.backends.protocol import Snapshot
from numseek.engine.query.plan import Sort
from numseek.engine.search.field_order import FieldOrder
from numseek.engine.search.where import Where, where_filter
from numseek.indexer.errors import NumseekError
from numseek.indexer.limits import MAX_DEPTH
from numseek.indexer.settings import Settings

MAX_FACETS = 50

Mode = Literal["full", "intervals", "nekg", "text", "dense"]


class Request(NamedTuple):
    """Everything about a search but its query. `facets` has each name as it was asked, and as it is stored."""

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
    sort: str | Sort | None = None,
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
    order = None if sort is None else _sort(sort)
    return Request(
        k=k,
        offset=offset,
        strict=bool(strict),
        where=scope,
        mode=mode,
        passages=bool(passages),
        on_topic=None if on_topic is None else bool(on_topic),
        facets={name: names.resolve(name) for name in _facet_names(facets)},
        group_by=None if group_by is None else names.resolve(_field_name("group_by", group_by)),
        sort=order,
        field_order=FieldOrder.of(order, names, snapshot) if order and snapshot and snapshot.size else None,
        notes=tuple(names.notes),
        check=bool(check) and mode not in ("text", "dense"),
    )


def _sort(sort: object) -> Sort:
    if isinstance(sort, Sort):
        return sort
    if not isinstance(sort, str) or not sort.strip().removeprefix("-").strip():
        raise NumseekError('sort must be a name such as "price", "-price" for the highest first, or a numseek.Sort')
    return Sort(attribute=sort.strip().removeprefix("-"), descending=sort.strip().startswith("-"))


def _facet_names(facets: object) -> list[str]:
    given = (
        [] if facets is None else facets if isinstance(facets, Iterable) and not isinstance(facets, str) else [facets]
    )
    names = [_field_name("each of facets", name) for name in given]
    if len(names) > MAX_FACETS:
        raise NumseekError(f"a search can count at most {MAX_FACETS} facets; this has {len(names)}")
    return names


def _field_name(argument: str, name: object) -> str:
    if not isinstance(name, str) or not name.strip():
        raise NumseekError(f'{argument} must be the name of a field, such as "brand"')
    return name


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
