"""Reads an index's URL. No message repeats a URL before it is known to hold no secret."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from numseek.indexer.errors import NumseekError

USER_VARIABLE = "NUMSEEK_OPENSEARCH_USER"
PASSWORD_VARIABLE = "NUMSEEK_OPENSEARCH_PASSWORD"
CA_VARIABLE = "NUMSEEK_OPENSEARCH_CA_FILE"

# Narrower than OpenSearch's own rule, so that a name never needs quoting and never stands for several indexes.
_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,199}")
_PREFIX = re.compile(r"(?:/[\w~-][\w.~-]*)*", re.ASCII)
_HOST = re.compile(r"[\w.:-]+", re.ASCII)
_OPTION_RANGES = {"shards": range(1, 1025), "replicas": range(100), "timeout": range(1, 86_401)}
_EXAMPLE = "as in http://localhost:9200/products"


@dataclass(frozen=True, kw_only=True)
class Address:
    """`shards` and `replicas` act only when the index is created. `prefix` is the path of a reverse proxy."""

    location: str
    secure: bool
    host: str
    port: int
    prefix: str
    index: str
    shards: int = 3
    replicas: int | None = None
    timeout: int = 60


def parse_address(url: str) -> Address:
    """The parts of a URL such as https://host:9200/products?shards=6."""
    if "@" in url:
        raise NumseekError(
            f"a cluster's URL must not hold credentials. Set {USER_VARIABLE} and {PASSWORD_VARIABLE} instead."
        )
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        raise NumseekError(f"the cluster's URL has no valid host and port, {_EXAMPLE}") from None
    if not _HOST.fullmatch(parts.hostname or "") or port == 0:
        raise NumseekError(f"the cluster's URL has no valid host and port, {_EXAMPLE}")
    path = parts.path.rstrip("/")
    prefix, _, index = path.rpartition("/")
    if not _NAME.fullmatch(index) or not _PREFIX.fullmatch(prefix) or parts.fragment:
        raise NumseekError(
            f"the cluster's URL must end in an index's name, {_EXAMPLE}. "
            "A name has lower-case letters and digits, and after the first also . _ and -"
        )
    secure = parts.scheme == "https"
    return Address(
        location=f"{parts.scheme}://{parts.netloc}{path}",
        secure=secure,
        host=parts.hostname or "",
        port=port or (443 if secure else 80),
        prefix=prefix,
        index=index,
        **_options(parts.query),
    )


def _options(query: str) -> dict[str, int]:
    options = {}
    for name, value in parse_qsl(query, keep_blank_values=True):
        if name not in _OPTION_RANGES:
            raise NumseekError(f"a cluster's URL takes only the options {', '.join(_OPTION_RANGES)}")
        allowed = _OPTION_RANGES[name]
        if not re.fullmatch("[0-9]{1,6}", value) or int(value) not in allowed:
            raise NumseekError(f"in a cluster's URL, {name} is a whole number from {allowed[0]} to {allowed[-1]:,}")
        options[name] = int(value)
    return options
