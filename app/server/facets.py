"""Chooses the fields to offer as facets and to group by, and lays out the facets' counts."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from numseek.indexer.records.hidden import without_hidden
from numseek.indexer.records.names import Role, role_of, without_bookkeeping
from numseek.indexer.records.siblings import naming_fields
from numseek.indexer.records.values import as_number, leaves
from numseek.server.fields import is_group_key, title_of, written

_MOST_FACETS = 5
_MOST_VALUES = 60  # of one field, in the sample
_MOST_LISTED = 200
_LONGEST_VALUE = 48
_LEAST_COVERAGE = 0.3
_MOST_ALIKE = 0.9  # the share of records at which one value, or another field, makes a field useless


def facet_fields(records: Sequence[Mapping[str, Any]]) -> list[str]:
    """Of a sample's fields, those whose values are short words that recur. Categories lead, then the records' order."""
    columns: dict[str, set[tuple[int, object]]] = defaultdict(set)
    for row, record in enumerate(records):
        naming = naming_fields(tuple(record))
        for name, value in leaves(without_bookkeeping(without_hidden(record))):
            if name.strip() and value != "" and name not in naming and not is_group_key(name):
                columns[name].add((row, folded(value) if isinstance(value, str) else value))
    chosen: list[str] = []
    for name in sorted(columns, key=lambda name: role_of(name) is not Role.CATEGORY):
        cells = columns[name]
        repeats = (len(cells & columns[other]) >= _MOST_ALIKE * len(cells) for other in chosen)
        if _divides(name, cells, len(records)) and not any(repeats):
            chosen.append(name)
    return chosen[:_MOST_FACETS]


def variant_key(records: Sequence[Mapping[str, Any]]) -> str | None:
    """The field that holds a shop's variants together, if a sample has one that repeats and keeps to one title."""
    for name in filter(is_group_key, dict.fromkeys(name for record in records for name in record)):
        rows = [(record[name], title_of(record)) for record in records if record.get(name) is not None]
        are_keyed = all(isinstance(key, str | int) and title for key, title in rows)
        if are_keyed and len(dict(rows)) == len(set(rows)) < len(rows):
            return name
    return None


def facet(name: str, counts: Mapping[Any, int], chosen: Sequence[str]) -> dict[str, Any]:
    """A field's commonest values, each in its commonest spelling. Those that are chosen stay, even with no match."""
    totals: Counter[str] = Counter()
    spelled = {folded(value): value for value in chosen}
    for value, count in Counter(counts).most_common():
        totals[folded(value)] += count
        spelled.setdefault(folded(value), written(value))
    commonest = sorted(totals, key=lambda key: (-totals[key], key))[:_MOST_LISTED]
    keys = dict.fromkeys([*filter(None, commonest), *map(folded, chosen)])
    values = [{"value": spelled[key], "count": totals[key], "chosen": spelled[key] in chosen} for key in keys]
    return {"name": name, "values": values}


def folded(value: object) -> str:
    """What "Aero" and "aero " have in common."""
    return " ".join(written(value).casefold().split())


def _divides(name: str, cells: set[tuple[int, object]], rows: int) -> bool:
    counts = Counter(value for _, value in cells)
    filled = len({row for row, _ in cells})
    return (
        role_of(name) not in (Role.CODE, Role.PROSE)
        and filled >= _LEAST_COVERAGE * rows
        and 2 <= len(counts) <= min(_MOST_VALUES, len(cells) / 2)
        and max(counts.values()) < _MOST_ALIKE * rows
        and sum(count for value, count in counts.items() if _is_label(value)) >= _MOST_ALIKE * len(cells)
    )


def _is_label(value: object) -> bool:
    """Numbers and dates are left to conditions."""
    if isinstance(value, str):
        is_worded = any(map(str.isalpha, value)) and "://" not in value
        return is_worded and len(value) <= _LONGEST_VALUE and as_number(value) is None
    return isinstance(value, bool)
