"""Makes one call of the Python API through each interface of an index."""

import json
import os
import re
import secrets
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

from numseek.engine.index import Index
from numseek.engine.search.results import Results
from numseek.eval.bench import probes
from numseek.indexer.errors import NumseekError, require

# Takes the name of a method of `Index`, and its keyword arguments.
Client = Callable[[str, dict[str, Any]], object]

_QUERIES = "query", "text"


class Server(NamedTuple):
    """A running `numseek serve --writable`."""

    pid: int
    port: int
    token: str

    def connection(self) -> HTTPConnection:
        """A new one, which is kept alive between requests."""
        return HTTPConnection("127.0.0.1", self.port, timeout=120)

    def ask(self, connection: HTTPConnection, verb: str, path: str, body: object = None) -> bytes:
        """The body of the answer. Raises if the request is refused."""
        sent = None if body is None else json.dumps(body).encode()
        connection.request(verb, path, sent, {"Authorization": f"Bearer {self.token}"})
        if (response := connection.getresponse()).status != 200:
            raise NumseekError(f"the server refused {verb} {path}: {response.read().decode()}")
        return response.read()


@contextmanager
def served(path: Path) -> Iterator[Server]:
    """A server in a process of its own."""
    token = secrets.token_hex()
    command = [*probes.NUMSEEK, "serve", "--index", str(path), "--port", "0", "--writable"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | {"NUMSEEK_TOKEN": token}
    ) as child:
        try:
            if not (address := re.search(r"127\.0\.0\.1:(\d+)", child.stdout.readline() if child.stdout else "")):
                raise NumseekError("numseek serve did not start; its message is above")
            yield Server(child.pid, int(address[1]), token)
        finally:
            child.terminate()


@contextmanager
def clients_of(path: Path) -> Iterator[dict[str, Client]]:
    """By the name of the interface."""
    require("fastapi", "server")
    with Index(path, create=False) as index, served(path) as server, _mcp(path) as mcp:
        yield {
            "Python": partial(_python, index),
            "CLI": partial(_command, path),
            "HTTP": partial(_http, server),
            "MCP": mcp,
            "page": partial(_page, server),
        }


def _python(index: Index, method: str, arguments: dict[str, Any]) -> object:
    found = getattr(index, method)(**arguments)
    return found.to_dict() if isinstance(found, Results) else found


def _command(path: Path, method: str, arguments: dict[str, Any]) -> object:
    if method == "update":
        command = [*probes.NUMSEEK, "index", "-", "--format", "json", "--update", "--index", path]
        return probes.timed(command, json.dumps(arguments["records"]))
    words: list[object] = []
    for name, value in arguments.items():
        if name in ("id", *_QUERIES):
            words.append(value)
        elif value is True:
            words.append(f"--{name}")
        else:
            words += [f"--{name.removesuffix('s')}={each}" for each in value]
    return probes.timed([*probes.NUMSEEK, method, *words, "--index", path])


def _http(server: Server, method: str, arguments: dict[str, Any]) -> object:
    with closing(server.connection()) as connection:
        if method == "update":
            return server.ask(connection, "PATCH", "/documents", arguments["records"])
        return server.ask(connection, "GET", f"/{method}?{urlencode(_with_q(arguments), doseq=True)}")


def _page(server: Server, method: str, arguments: dict[str, Any]) -> object:
    with closing(server.connection()) as connection:
        if arguments == {"query": ""}:  # the page has no query yet
            return server.ask(connection, "GET", "/ui/start")
        return server.ask(connection, "POST", f"/ui/{method}", {"q": ""} | _with_q(arguments))


def _with_q(arguments: dict[str, Any]) -> dict[str, Any]:
    return {"q" if name in _QUERIES else name: value for name, value in arguments.items()}


@contextmanager
def _mcp(path: Path) -> Iterator[Client]:
    sdk = require("mcp", "mcp")
    program, *words = *probes.NUMSEEK, "mcp", "--index", str(path), "--writable"
    command = sdk.StdioServerParameters(command=program, args=words, env=dict(os.environ))
    client = sdk.Client(sdk.stdio_client(command, errlog=sys.__stderr__))  # sys.stderr may be no real file

    def call(method: str, arguments: dict[str, Any]) -> object:
        given = {name: value for name, value in arguments.items() if name != "passages"}  # it always gives passages
        result = portal.call(client.call_tool, method, given | ({"k": 10} if method in ("search", "similar") else {}))
        if result.is_error:
            raise NumseekError(f"the MCP server refused {method}: {result.content[0].text}")
        return result

    with (
        require("anyio.from_thread", "mcp").start_blocking_portal() as portal,
        portal.wrap_async_context_manager(client),
    ):
        yield call
