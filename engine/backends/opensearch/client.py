"""Requests to one index. Every reply is whole, or else a NumseekError that holds no credential."""

import base64
import ipaddress
import json
import os
import re
import secrets
import ssl
from collections.abc import Collection, Sequence
from typing import Any

from numseek.engine.backends.opensearch.address import CA_VARIABLE, PASSWORD_VARIABLE, USER_VARIABLE, Address
from numseek.indexer.errors import NumseekError, require
from numseek.indexer.retries import attempts

Json = dict[str, Any]


# Too many requests, and the answers of a cluster or its proxy while shards move.
PASSING_STATUSES = (429, 502, 503, 504)
_RECONNECTIONS = 2
# Failed shards may be on a node that has just died, or may be lost for good.
_SHARD_PATIENCE = 10.0
_POOL_SIZE = 32
_LONGEST_REASON = 300
_CLAUSE_LIMIT = re.compile("too_many_(?:nested_)?clauses")


class RefusalError(NumseekError):
    """The cluster answered, with an error."""


class Client:
    """Safe to share between threads. Requests are all idempotent, so any can be sent again."""

    def __init__(self, address: Address) -> None:
        self.address = address
        self.round_trips = 0
        self._library = require("opensearchpy", "opensearch")
        self._headers, self._secrets = _credentials(address)
        self._tls = _tls_context() if address.secure else None
        self._open: tuple[int, Any] | None = None
        # Replicas refresh at different moments. Keeping to the same copies keeps one search's requests in step.
        self._preference = secrets.token_hex(8)

    def request(
        self,
        method: str,
        path: str,
        body: Json | bytes | None = None,
        *,
        params: Json | None = None,
        accept: Collection[int] = (),
        timeout: float | None = None,
    ) -> tuple[int, Json]:
        """The status and the reply. `{index}` in a path is the index's name, and bytes are lines of JSON."""
        reconnections = _RECONNECTIONS
        for _ in attempts(self.address.timeout):
            try:
                status, reply = self._send(method, path, body, params, timeout or self.address.timeout)
            except self._library.ConnectionError as error:
                failure = self._unreachable(error, timeout or self.address.timeout)
                # After a timeout the request may still be running, and a second could overtake a later write.
                hopeless = isinstance(error, self._library.ConnectionTimeout | self._library.SSLError)
                if hopeless or (reconnections := reconnections - 1) < 0:
                    break
                continue
            if 200 <= status < 300 or status in accept:
                return status, reply
            failure = self.refusal(status, reply)
            if status not in PASSING_STATUSES:
                break
        raise failure from None

    def on_all_shards(
        self, method: str, path: str, *, params: Json | None = None, timeout: float | None = None
    ) -> Json:
        """A request that goes to every copy of every shard, such as a refresh."""
        for _ in attempts(min(_SHARD_PATIENCE, self.address.timeout)):
            _, reply = self.request(method, path, params=params, timeout=timeout)
            if not reply["_shards"]["failed"]:
                return reply
        raise self._incomplete(reply)

    def search(self, body: Json) -> Json:
        """One search's reply, from every shard."""
        return self.search_many([body])[0]

    def search_many(self, bodies: Sequence[Json]) -> list[Json]:
        """Several searches in one round trip."""
        if not bodies:
            return []
        # A missing shard is then reported, whatever the cluster's default, and `_incomplete` can say which.
        head = to_line({"preference": self._preference, "allow_partial_search_results": True})
        lines = b"".join(head + to_line(body) for body in bodies)
        for _ in attempts(min(_SHARD_PATIENCE, self.address.timeout)):
            replies: list[Json] = self.request("POST", "/{index}/_msearch", lines)[1].get("responses", [])
            if len(replies) != len(bodies):
                raise self._not_opensearch()
            bad = next((reply for reply in replies if not _is_whole(reply)), None)
            if bad is None:
                return replies
            if _is_final(bad):
                break
        raise self._incomplete(bad or {})

    def close(self) -> None:
        """Close the connections. A later request opens new ones."""
        opened, self._open = self._open, None
        if opened:
            opened[1].close()

    def refusal(self, status: int, reply: Json) -> RefusalError:
        """The error for a reply that reports one."""
        location, reason = self.address.location, self.reason(reply.get("error"))
        if status == 401 or "security_exception" in reason:  # that reason names the user
            return RefusalError(
                f"the cluster denied access to {location} (HTTP {status}). "
                f"Check {USER_VARIABLE}, {PASSWORD_VARIABLE} and that user's permissions."
            )
        if "index_not_found" in reason:
            return RefusalError(f"there is no index at {location} any more")
        if _CLAUSE_LIMIT.search(reason):
            return RefusalError(
                f"the search has too many terms and filters for the cluster at {location}. "
                "Use fewer, or raise its indices.query.bool.max_clause_count."
            )
        busy = "is still too busy" if status == 429 else "refused a request"
        return RefusalError(f"the cluster at {location} {busy} (HTTP {status}){': ' if reason else ''}{reason}")

    def reason(self, error: object) -> str:
        """The innermost cause in one of OpenSearch's error objects, on one line."""
        while isinstance(error, dict):
            inner = error.get("caused_by"), *error.get("failed_shards", ()), error.get("reason")
            cause = next((each for each in inner if isinstance(each, dict)), None)
            error = cause or f"{error.get('type')}: {error.get('reason')}"
        text = str(error or "")
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return " ".join(text.split())[:_LONGEST_REASON]

    def _send(
        self, method: str, path: str, body: Json | bytes | None, params: Json | None, timeout: float
    ) -> tuple[int, Json]:
        self.round_trips += 1
        kind = "application/x-ndjson" if isinstance(body, bytes) else "application/json"
        status, _, text = self._connection().perform_request(
            method,
            path.format(index=self.address.index),
            params,
            to_line(body) if isinstance(body, dict) else body,
            timeout=timeout,
            ignore=range(600),
            headers={"content-type": kind, **self._headers},
        )
        try:
            reply = json.loads(text)
        except ValueError:
            reply = None
        if isinstance(reply, dict):
            return status, reply
        if status < 300 or status == 404:
            raise self._not_opensearch()
        return status, {}

    def _connection(self) -> Any:
        opened = self._open
        if opened is None or opened[0] != os.getpid():  # a forked child must not share its parent's sockets
            address = self.address
            connection = self._library.Urllib3HttpConnection(
                address.host,
                address.port,
                url_prefix=address.prefix,
                use_ssl=address.secure,
                ssl_context=self._tls,
                pool_maxsize=_POOL_SIZE,
            )
            opened = self._open = os.getpid(), connection
        return opened[1]

    def _unreachable(self, error: Any, timeout: float) -> NumseekError:
        location = self.address.location
        if isinstance(error, self._library.ConnectionTimeout):
            return NumseekError(
                f"the cluster at {location} timed out after {timeout:g} s. To wait longer, add ?timeout=SECONDS."
            )
        cause = error.info
        if isinstance(cause, UnicodeDecodeError):
            return self._not_opensearch()
        while cause.__cause__ or cause.__context__:
            cause = cause.__cause__ or cause.__context__
        reason = self.reason(getattr(cause, "verify_message", None) or getattr(cause, "strerror", None) or str(cause))
        if isinstance(error, self._library.SSLError):
            return NumseekError(
                f"there is no verified TLS connection to {location}: {reason}. "
                f"For a private certificate authority, set {CA_VARIABLE}."
            )
        return NumseekError(f"cannot reach the cluster at {location}: {reason}")

    def _incomplete(self, reply: Json) -> NumseekError:
        location, shards = self.address.location, reply.get("_shards", {})
        if "error" in reply:
            return self.refusal(reply.get("status", 500), reply)
        if reply.get("timed_out"):
            return NumseekError(f"the search timed out on the cluster at {location}, and its results are incomplete")
        if not shards:
            return self._not_opensearch()
        failure = next(iter(shards.get("failures", ())), None)
        if _CLAUSE_LIMIT.search(reason := self.reason(failure) or "no copy is available"):
            return self.refusal(400, {"error": failure})
        missing = shards["failed"] or shards["total"] - shards["successful"]
        return NumseekError(f"{missing} of {shards['total']} shards failed at {location}: {reason}")

    def _not_opensearch(self) -> NumseekError:
        return NumseekError(f"the server at {self.address.location} does not answer as OpenSearch does")


def to_line(value: Json) -> bytes:
    """One line of JSON."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False).encode() + b"\n"


def _is_whole(reply: Json) -> bool:
    shards = reply.get("_shards")
    if not shards or reply.get("timed_out"):
        return False
    return not shards["failed"] and shards["successful"] == shards["total"]


def _is_final(reply: Json) -> bool:
    """Whether a search that failed so would only fail again."""
    refused = 400 <= reply.get("status", 200) < 500 and reply["status"] not in PASSING_STATUSES
    return refused or bool(reply.get("timed_out")) or _CLAUSE_LIMIT.search(json.dumps(reply)) is not None


def _credentials(address: Address) -> tuple[dict[str, str], list[str]]:
    """The headers that carry the environment's credentials, and the strings to keep out of messages."""
    user, password = os.environ.get(USER_VARIABLE), os.environ.get(PASSWORD_VARIABLE)
    if not user and not password:
        return {}, []
    if not user or not password:
        raise NumseekError(f"set both {USER_VARIABLE} and {PASSWORD_VARIABLE}, or neither")
    if not address.secure and not _is_loopback(address.host):
        raise NumseekError(f"{address.location} is not encrypted, so credentials are not sent to it. Use https.")
    token = base64.b64encode(os.fsencode(f"{user}:{password}")).decode()
    return {"authorization": f"Basic {token}"}, sorted([token, password, user], key=len, reverse=True)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _tls_context() -> ssl.SSLContext:
    path = os.environ.get(CA_VARIABLE) or None
    try:
        return ssl.create_default_context(cafile=path)
    except OSError as error:
        raise NumseekError(f"{CA_VARIABLE}: cannot read certificates from {path}: {error.strerror}") from None
