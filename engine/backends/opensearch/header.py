"""The header document, which writers settle among themselves by compare-and-set."""

import json
from typing import NamedTuple

from numseek.engine.backends.opensearch.client import Client, Json
from numseek.engine.backends.opensearch.reading import version_of
from numseek.engine.backends.opensearch.schema import HEADER_ID, NO_KEY
from numseek.indexer.errors import NumseekError
from numseek.indexer.header import Header

_PATH = f"/{{index}}/_doc/{HEADER_ID}"


class StoredHeader(NamedTuple):
    """A header, and the request parameters that let a write replace only this version of it."""

    header: Header
    version: Json


def parse_header(record: str, location: str) -> Header:
    """The header in a stored record."""
    try:
        return Header.from_dict(json.loads(record))
    except (ValueError, TypeError, KeyError) as error:
        raise NumseekError(f"the index {location} is damaged: its header cannot be read") from error


def read_header(client: Client) -> StoredHeader | None:
    """The latest header, refreshed or not."""
    status, reply = client.request("GET", _PATH, accept=[404])
    if status == 404:
        return None
    header = parse_header(reply["_source"]["record"], client.address.location)
    return StoredHeader(header, version_of(reply))


def swap_header(client: Client, old: StoredHeader | None, new: Header) -> bool:
    """Store a header, unless another writer has stored one since `old` was read."""
    source = {"key": NO_KEY, "record": json.dumps(new.to_dict())}
    params = (old.version if old else {"op_type": "create"}) | {"refresh": "true"}
    return client.request("PUT", _PATH, source, params=params, accept=[409])[0] != 409
