"""What every request passes before a route sees it: the Host check, the token, the size limit and the headers."""

import hmac
import ipaddress
from collections.abc import Collection

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from numseek.server.abandonment import answer
from numseek.server.responses import failure

MAX_QUERY_BYTES = 1_000_000
MAX_DOCUMENTS_BYTES = 32_000_000

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' https:; connect-src 'self'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cache-control", b"no-cache"),
]


def is_loopback(host: str) -> bool:
    """Whether a name or address can only mean this machine."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Guard:
    """ASGI middleware.

    Args:
        hosts: The names that the server answers to besides loopback's, or None for any. Refusing the rest stops a web
            page from reaching a local server by pointing its own name at 127.0.0.1 (DNS rebinding).
        token: What a request must bear to change the index. With None, nothing can.
    """

    def __init__(self, app: ASGIApp, hosts: Collection[str] | None, token: str | None) -> None:
        self._app = app
        self._hosts = None if hosts is None else {_name_of(host) for host in hosts}
        self._token = token and token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        headers = Headers(scope=scope)
        writes = scope["method"] in ("POST", "PATCH", "DELETE") and scope["path"].startswith("/documents")
        limit = MAX_DOCUMENTS_BYTES if writes else MAX_QUERY_BYTES
        try:
            self._check_host(headers.get("host", ""))
            if writes:
                self._check_token(headers.get("authorization", ""))
            _check_size(int(headers.get("content-length", 0)), limit)
            body = await _body(Request(scope, receive), limit)
        except ClientDisconnect:
            return
        except HTTPException as refusal:
            await failure(refusal.status_code, refusal.detail, refusal.headers)(scope, receive, send_with_headers)
            return
        if scope["method"] in ("POST", "PATCH"):
            # Every body is JSON, whatever `curl -d` calls it. No cookie has authority, so a form gains nothing.
            others = [header for header in scope["headers"] if header[0] != b"content-type"]
            scope = {**scope, "headers": [*others, (b"content-type", b"application/json")]}
        # A change that has arrived whole is made, as its sender may not mean to wait for it.
        await answer(self._app, scope, body, receive, send_with_headers, droppable=not writes)

    def _check_host(self, header: str) -> None:
        name = _name_of(header)
        if self._hosts is not None and name not in self._hosts and not is_loopback(name):
            raise HTTPException(403, f"this server does not answer to the name {name[:100]!r}; see --allow-host")

    def _check_token(self, header: str) -> None:
        if not self._token:
            raise HTTPException(403, "this server is read-only; to change the index, start it with --writable")
        scheme, _, token = header.partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(token.strip().encode("latin-1"), self._token):
            message = "send the server's token in the header Authorization: Bearer TOKEN"
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


def _name_of(host: str) -> str:
    """A Host header without its port."""
    if host.startswith("["):
        return host[1:].partition("]")[0].lower()
    return (host.partition(":")[0] if host.count(":") == 1 else host).lower()


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPException(413, f"the body is larger than {limit:,} bytes")


async def _body(request: Request, limit: int) -> bytes:
    """A chunked body states no length, so it is counted as it arrives."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        _check_size(len(body), limit)
    return bytes(body)
