"""Opens the port, and runs uvicorn on it."""

import socket

import uvicorn
from starlette.types import ASGIApp

from numseek.indexer.errors import NumseekError


def listen(host: str, port: int) -> socket.socket:
    """A socket that already queues connections. Port 0 takes any free one."""
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=1024)
    except (OSError, UnicodeError) as error:
        raise NumseekError(f"cannot listen on {host} port {port}: {error}. Choose another --port or --host.") from None
    # Connections inherit this. Without it, each small response waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    """Where a browser on this machine finds the server."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: ASGIApp) -> uvicorn.Server:
    """A server that logs only faults, since queries may be private."""
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, server_header=False, proxy_headers=False, ws="none", lifespan="on"
    )
    return uvicorn.Server(config)
