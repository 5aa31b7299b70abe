"""`numseek serve`."""

import os
import re
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

import click

from numseek.cli.options import index_option
from numseek.cli.terminal import printable
from numseek.engine.index import Index
from numseek.indexer.errors import NumseekError, require

TOKEN_VARIABLE = "NUMSEEK_TOKEN"

_ORIGIN = re.compile(r"\*|[a-z][a-z0-9+.-]*://(?:[a-z0-9_.-]+|\[[0-9a-f:]+\])(?::\d{1,5})?")
_USUAL_PORT = re.compile(r"^(http://.*):80$|^(https://.*):443$")

port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="The port. 0 takes any free one."
)


def _origins(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> list[str]:
    """As browsers write them."""
    origins = [_USUAL_PORT.sub(r"\1\2", each.lower().removesuffix("/")) for each in given]
    if wrong := [each for each in origins if not _ORIGIN.fullmatch(each)]:
        raise click.BadParameter(f"{wrong[0]!r} is not an origin, such as https://shop.example, or * for every site")
    return origins


@click.command("serve")
@index_option
@port_option
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. Anyone who can reach it can read the whole index.",
)
@click.option(
    "--allow-host",
    "names",
    multiple=True,
    metavar="NAME",
    help="A name that requests may use besides localhost, such as a reverse proxy's. Repeat it for more.",
)
@click.option(
    "--allow-origin",
    "origins",
    multiple=True,
    callback=_origins,
    metavar="URL",
    help="A site whose pages may read the whole index (CORS), such as https://shop.example. Repeat it for more.",
)
@click.option("--writable", is_flag=True, help=f"Allow changes, with the bearer token in {TOKEN_VARIABLE}.")
def serve_command(
    location: str, port: int, host: str, names: tuple[str, ...], origins: list[str], writable: bool
) -> None:
    """Serve a search page and an HTTP API.

    The page is at /, and the API is described at /docs. Other processes' commits show up without a restart.

    \b
      numseek serve --index shop.idx
      curl -G localhost:8000/search --data-urlencode 'q=laptop under $1000'
    """
    require_server()
    token = _token() if writable else None
    with Index(location, create=writable) as index:
        serve(index, port, host=host, names=names, origins=origins, token=token)


def require_server() -> None:
    """Fail before any slow work if the extra is missing."""
    for module in "fastapi", "uvicorn":
        require(module, "server")


def serve(
    index: Index,
    port: int,
    *,
    host: str = "127.0.0.1",
    names: Sequence[str] = (),
    origins: Sequence[str] = (),
    token: str | None = None,
    examples: Sequence[str] = (),
    open_browser: bool = False,
) -> None:
    """Answer requests until the process is interrupted or terminated."""
    from numseek.server.application import create_app
    from numseek.server.guard import is_loopback
    from numseek.server.listening import listen, server_for, url_of

    with listen(host, port) as listener, suppress(KeyboardInterrupt):
        # uvicorn passes the signal on once it has finished its requests, and callers have files to clear away.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        local, url = is_loopback(listener.getsockname()[0]), url_of(listener)
        hosts = [host, *names] if local or names else None
        server = server_for(create_app(index, token=token, hosts=hosts, examples=examples, origins=origins))
        index.search("tent under 2 kg")  # loads the encoder, or fails now and not at the first request
        if not local:
            click.echo(f"Anyone who can reach {printable(host)} can read this index, over plain HTTP.", err=True)
        access = "writable" if token else "read-only"
        click.echo(f"Serving {len(index):,} documents, {access}, at {url} (Ctrl+C stops it)")
        if open_browser and sys.stdout.isatty():
            click.launch(url)
        server.run([listener])


def _token() -> str:
    # Not a flag, since other users of a machine can read a command line.
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not token:
        raise NumseekError(f"--writable needs a secret token, as in: export {TOKEN_VARIABLE}=$(openssl rand -hex 32)")
    if not (token.isascii() and token.isprintable()):
        raise NumseekError(f"{TOKEN_VARIABLE} is sent in a header, so it must be printable ASCII")
    return token
