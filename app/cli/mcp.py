"""`numseek mcp`."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import click

from numseek.cli.options import index_option
from numseek.engine.index import Index
from numseek.indexer.errors import require


@click.command("mcp")
@index_option
@click.option("--writable", is_flag=True, help="Also offer a tool that changes the fields of stored documents.")
def mcp_command(location: str, writable: bool) -> None:
    """Let a language model search an index, over the Model Context Protocol.

    An MCP client starts this command, and talks to it on standard input and output. By default it only reads.

    \b
      numseek mcp --index reports.idx
    """
    require("mcp.server.mcpserver", "mcp")
    from numseek.mcp_server import create_server

    with Index(location, create=False) as index, suppress(KeyboardInterrupt), ThreadPoolExecutor(1) as pool:
        pool.submit(index.search, "tent under 2 kg")  # loads the encoder; a failure is told to the first tool call
        create_server(index, writable=writable).run("stdio")
