"""The index's mapping and settings. The mapping is fixed: no name from a user's records ever becomes a field."""

import re

from numseek.engine.backends.opensearch.client import Client, Json
from numseek.indexer.errors import NumseekError

FORMAT_VERSION = 3

# The header is a document too, so that racing writers can settle it by compare-and-set.
HEADER_ID = "header"
NO_KEY = -1  # that of the header and the atlases. No id has a negative key
DOCUMENTS: Json = {"range": {"key": {"gte": 0}}}

PACKED_FIELDS = ("spans", "facts", "postings", "codes", "vectors", "contexts", "fields")

# A cluster that enforces zone awareness wants a copy for each zone. Only its administrators may ask how many that is.
_ZONES = re.compile(r"auto expand to be a multiple of total awareness attributes \[(\d+)\]")

# A field never changes its type, since an older format's mapping is brought up to date by adding to it.
_MAPPING: Json = {
    "_meta": {"numseek": {"format": FORMAT_VERSION}},
    "properties": {
        "key": {"type": "long"},
        "record": {"type": "object", "enabled": False},
        **{name: {"type": "integer"} for name in ("passages", "cells")},
        **{name: {"type": "integer", "index": False} for name in ("format", "checksum", "length")},
        **{name: {"type": "keyword"} for name in ("entries", "names", "labels")},
        **{name: {"type": "keyword", "doc_values": False} for name in ("terms", "values", "cues")},
        "sizes": {"type": "ip"},
        **{name: {"type": "ip", "doc_values": False} for name in ("points", "amounts")},
        **{name: {"type": "binary", "doc_values": True} for name in PACKED_FIELDS},
    },
}


def create(client: Client) -> None:
    """Return once the index is there, whichever writer made it."""
    address = client.address
    # One replica where there is a second node to hold it, so that a single node's health is green.
    copies = {"auto_expand_replicas": "0-1"} if address.replicas is None else {"number_of_replicas": address.replicas}
    # Commits refresh at once. Each refresh in between makes every reader fetch the vocabulary again.
    settings = {
        "number_of_shards": address.shards,
        "refresh_interval": "30s",
        "translog.durability": "request",
        **copies,
    }
    definition = {
        "settings": settings,
        "mappings": _MAPPING | {"dynamic": "strict", "_source": {"includes": ["record"]}},
    }
    status, reply = client.request("PUT", "/{index}", definition, accept=[400])
    if zones := _ZONES.search(client.reason(reply.get("error"))):
        settings["auto_expand_replicas"] = f"0-{int(zones[1]) - 1}"
        status, reply = client.request("PUT", "/{index}", definition, accept=[400])
    # Another writer may have been first, which is fine if the index is numseek's.
    if status == 400 and not exists(client):
        raise client.refusal(status, reply)
    # Creation waits for the shards to start only for the writer that won, and searches fail until they have.
    client.search({"size": 0})


def exists(client: Client) -> bool:
    """Whether the index is there. Raises if something else has its name."""
    return stored_format(client) is not None


def upgrade(client: Client) -> None:
    """Bring an older format's mapping up to date. Its documents stay as they are."""
    client.request("PUT", "/{index}/_mapping", _MAPPING)


def stored_format(client: Client) -> int | None:
    """The index's format, or None if it is not there."""
    location = client.address.location
    status, reply = client.request("GET", "/{index}/_mapping", accept=[404])
    if status == 404:
        if "index_not_found" in client.reason(reply.get("error")):
            return None
        raise client.refusal(status, reply)
    if len(reply) > 1 and all(isinstance(index, dict) and "mappings" in index for index in reply.values()):
        raise NumseekError(f"{location} is an alias for {len(reply)} indexes, and numseek needs exactly one")
    version = _inside(next(iter(reply.values()), None), "mappings", "_meta", "numseek", "format")
    if version is None:
        raise NumseekError(f"{location} has a mapping that numseek did not make, and is left alone. Use another name.")
    if not isinstance(version, int) or not 1 <= version <= FORMAT_VERSION:
        raise NumseekError(f"{location} has format {version!r}, and this numseek reads up to format {FORMAT_VERSION}")
    return version


def _inside(value: object, *names: str) -> object:
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value
