"""The index's mapping and settings. The mapping is fixed: no name from a user's records ever becomes a field."""

from numseek.engine.backends.opensearch.address import Address
from numseek.engine.backends.opensearch.client import Client, Json
from numseek.indexer.errors import NumseekError
from numseek.indexer.limits import MAX_DOCUMENT_CHARACTERS

FORMAT_VERSION = 2

# The header is a document too, so that racing writers can settle it by compare-and-set. No id has a negative key.
HEADER_ID = "header"
HEADER_KEY = -1
DOCUMENTS: Json = {"range": {"key": {"gte": 0}}}

_SEARCHED = {"type": "keyword", "doc_values": False}
_SUMMED = {"type": "integer", "index": False}
_PACKED = {"type": "binary", "doc_values": True}

MAPPING: Json = {
    "_meta": {"numseek": {"format": FORMAT_VERSION}},
    "dynamic": "strict",
    "_source": {"includes": ["record"]},
    "properties": {
        "key": {"type": "long"},
        "record": {"type": "object", "enabled": False},
        "checksum": _SUMMED,
        "passages": {"type": "integer"},
        "length": _SUMMED,
        "terms": _SEARCHED,
        "values": _SEARCHED,
        "names": {"type": "keyword"},
        "numbers": {
            "type": "nested",
            "properties": {"name": _SEARCHED, "value": {"type": "double", "doc_values": False}},
        },
        "quantities": {
            "type": "nested",
            "properties": {
                "label": _SEARCHED,
                "name": {"type": "keyword", "index": False},
                "interval": {"type": "double_range", "doc_values": False},
                "first": {"type": "double"},
                "last": {"type": "double", "index": False},
                "open": _SEARCHED,
            },
        },
        **dict.fromkeys(("spans", "facts", "postings", "codes", "vectors", "contexts", "fields"), _PACKED),
    },
}


def definition(address: Address) -> Json:
    """The body of the request that creates the index."""
    # One replica where there is a second node to hold it, so that a single node's health is green.
    copies = {"auto_expand_replicas": "0-1"} if address.replicas is None else {"number_of_replicas": address.replicas}
    settings = {
        "number_of_shards": address.shards,
        **copies,
        # Commits refresh at once. Each refresh in between makes every reader fetch the vocabulary again.
        "refresh_interval": "30s",
        "translog.durability": "request",
        "mapping.nested_objects.limit": MAX_DOCUMENT_CHARACTERS,
    }
    return {"settings": {"index": settings}, "mappings": MAPPING}


def exists(client: Client) -> bool:
    """Whether the index is there. Raises if something else has its name."""
    return stored_format(client) is not None


def upgrade(client: Client) -> None:
    """Bring an older format's mapping up to date. Formats only add fields, so its documents stay as they are."""
    client.request("PUT", "/{index}/_mapping", {name: MAPPING[name] for name in ("_meta", "properties")})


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
