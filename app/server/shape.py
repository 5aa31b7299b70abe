"""What a sample of an index's documents tells the page: which fields to offer, to sort by and to leave off a card."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from numseek.engine.index import Index
from numseek.engine.query.plan import Plan
from numseek.indexer.extraction import extract
from numseek.indexer.records.columns import field_quantities
from numseek.indexer.records.text_fields import Part, part_of
from numseek.indexer.settings import DEFAULT_SETTINGS, Settings
from numseek.server import fields
from numseek.server.facets import facet_fields, variant_key

_SAMPLE, _MEASURED = 300, 60  # documents
_FEWEST_TO_TELL = 10
_MOST_MEASURES = 4
_LEAST_COVERAGE = 0.3
_LONGEST_LISTING = 2000  # characters


class Shape(NamedTuple):
    """`constant` has the fields that are the same in nearly every record, and `measures` what is worth sorting by."""

    settings: Settings = DEFAULT_SETTINGS
    facets: Sequence[str] = ()
    variant_key: str | None = None
    constant: frozenset[str] = frozenset()
    measures: Sequence[str] = ()


def shape_of(index: Index) -> Shape:
    """Reads the sample."""
    settings, hits = index.settings, index.search(Plan(), _SAMPLE)
    records = [fields.visible(hit.fields, settings) for hit in hits]
    values = Counter((name, fields.written(value)) for record in records for name, value in record.items())
    constant = frozenset(name for (name, _), count in values.items() if count >= max(0.9 * len(hits), _FEWEST_TO_TELL))
    measures: Counter[str] = Counter()
    for hit, record in zip(hits[:_MEASURED], records, strict=False):
        in_fields = field_quantities(record, settings, hit.text)
        in_text = extract(hit.text, settings) if len(hit.text) <= _LONGEST_LISTING else []
        has_price = fields.prices_of(in_fields) or any(each.attribute == "price" for each in in_text)
        columns = (each for each in in_fields if each.status is None and each.field not in constant)
        named = (each.attribute for each in columns if part_of(each.field or "") is not Part.PLUMBING)
        measures.update(dict.fromkeys(filter(None, ["price" if has_price else None, *named]), 1))
    common = [name for name, count in measures.items() if count >= _LEAST_COVERAGE * min(len(hits), _MEASURED)]
    common.sort(key=lambda name: (name != "price", -measures[name]))
    return Shape(settings, facet_fields(records), variant_key(records), constant, common[:_MOST_MEASURES])
