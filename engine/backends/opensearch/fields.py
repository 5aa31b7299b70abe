"""The names and values of records' fields. Documents of format 1 don't store them apart, so their records are read."""

import json
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from numseek.engine.backends.filters import HasAmount
from numseek.engine.backends.opensearch.client import Client, Json
from numseek.engine.backends.opensearch.documents import STORED_VALUE, record_of, stored_values, unpacked
from numseek.engine.backends.opensearch.queries import among
from numseek.engine.backends.opensearch.reading import BY_KEY, PAGE, WITH_SOURCE, WITHOUT_SOURCE, pages
from numseek.engine.backends.opensearch.schema import DOCUMENTS
from numseek.engine.backends.protocol import Array, Column
from numseek.indexer.records.values import field_names
from numseek.indexer.storage.arrays import rows_of

_NAMES_PER_PAGE = 10_000
_SAMPLED = 50
_OLDER: Json = {
    "query": {"bool": {"filter": DOCUMENTS, "must_not": {"exists": {"field": "names"}}}},
    "sort": [BY_KEY],
    "track_total_hits": False,
    **WITH_SOURCE,
}


class ClusterFields:
    """What is fetched of the whole index is kept for as long as its state is the same."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def names(self) -> Iterator[str]:
        """The names that are cheap to find come first."""
        yield from self._stored_names
        yield from self._sampled_names
        yield from self._older[0]

    def values(self, handles: Array) -> tuple[Array, Array]:
        """The handle of each value that some documents have, and the values as STORED_VALUE. The handles ascend."""
        packed: dict[int, bytes] = {}
        for start in range(0, len(handles), PAGE):
            keys = handles[start : start + PAGE].tolist()
            body = {"query": among("key", keys), "sort": [BY_KEY], "docvalue_fields": ["fields"], **WITHOUT_SOURCE}
            for reply in pages(self._client, body, len(keys)):
                packed |= {hit["sort"][0]: unpacked(hit, "fields") for hit in reply["hits"]["hits"]}
        older = self._older[1]
        return _unpacked({key: values or older.get(key, b"") for key, values in packed.items()})

    def older_with(self, leaf: HasAmount) -> list[int]:
        """The keys of the documents of format 1 for which a leaf holds."""
        handles, values = self._older_amounts
        keys: list[int] = handles[(values["name"] == leaf.key) & leaf.holds(values["number"])].tolist()
        return keys

    @cached_property
    def _stored_names(self) -> list[str]:
        page: Json = {"size": _NAMES_PER_PAGE, "sources": [{"name": {"terms": {"field": "names"}}}]}
        names = []
        while True:
            found = self._client.search({"size": 0, "aggs": {"names": {"composite": page}}})["aggregations"]["names"]
            names += [json.loads(bucket["key"]["name"]) for bucket in found["buckets"]]
            if len(found["buckets"]) < _NAMES_PER_PAGE:
                return names
            page = page | {"after": found["after_key"]}

    @cached_property
    def _sampled_names(self) -> set[str]:
        hits = self._client.search(_OLDER | {"size": _SAMPLED})["hits"]["hits"]
        return {name for hit in hits for name in field_names(record_of(hit).fields)}

    @cached_property
    def _older(self) -> tuple[set[str], dict[int, bytes]]:
        """The names in documents of format 1, and each one's packed values."""
        names, packed = set(), {}
        for reply in pages(self._client, _OLDER):
            for hit in reply["hits"]["hits"]:
                fields = record_of(hit).fields
                names |= field_names(fields)
                packed[hit["sort"][0]] = stored_values(fields).tobytes()
        return names, packed

    @cached_property
    def _older_amounts(self) -> tuple[Array, Array]:
        handles, values = _unpacked(self._older[1])
        return handles[values["is_amount"]], values[values["is_amount"]]


def column_of(key: int, handles: Array, holders: Array, values: Array) -> Column:
    """Some documents' values of one field. `holders` has the handle of each of the `values`, and ascends."""
    distinct, own = np.unique(handles), values["name"] == key
    own[own] = np.isin(holders[own], distinct)
    offsets = np.append(holders[own].searchsorted(distinct), np.count_nonzero(own))
    rows, owners = rows_of(offsets, distinct.searchsorted(handles))
    return Column.of(owners, values[own].take(rows))


def _unpacked(packed: dict[int, bytes]) -> tuple[Array, Array]:
    sizes = np.array([len(values) // STORED_VALUE.itemsize for values in packed.values()], np.int64)
    return np.array(list(packed), np.int64).repeat(sizes), np.frombuffer(b"".join(packed.values()), STORED_VALUE)
