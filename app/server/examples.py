"""Makes example queries that suit an index, from what its documents state most often."""

from collections import defaultdict
from itertools import cycle
from statistics import median_low

from numseek.engine.index import Index
from numseek.engine.query.plan import Condition, Op, Plan
from numseek.indexer.extraction import extract
from numseek.indexer.records.columns import field_quantities
from numseek.server.phrasing import condition_words

_DOCUMENTS = 60
_EXAMPLES = 6
_OPS: tuple[Op, ...] = ("less", "more", "around")


def example_queries(index: Index) -> list[str]:
    """Each has been tried, and finds a document that meets it."""
    settings = index.settings
    values: dict[tuple[str | None, str | None], list[float]] = defaultdict(list)
    for hit in index.search(Plan(), _DOCUMENTS):
        for quantity in (*extract(hit.passage, settings), *field_quantities(hit.fields, settings, text=hit.text)):
            if quantity.low is not None and (quantity.attribute or quantity.unit):
                values[quantity.attribute, quantity.unit].append(quantity.low)

    queries: dict[str | None, str] = {}
    commonest = sorted(values, key=lambda label: -len(values[label]))[: 3 * _EXAMPLES]
    for (attribute, unit), op in zip(commonest, cycle(_OPS)):
        middle = median_low(values[attribute, unit])
        target, op = (middle, "more") if attribute == "year" else (float(f"{middle:.2g}"), op)
        if len(queries) < _EXAMPLES and (attribute or unit) not in queries and abs(target) < 1e15:
            query = condition_words(Condition(op=op, target=target, unit=unit, attribute=attribute))
            results = index.search(query, 1)
            if results.plan.conditions and results.total:
                queries[attribute or unit] = query
    return list(queries.values())
