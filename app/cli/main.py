"""The `numseek` command: finds subcommands, and turns errors into a line on standard error."""

import atexit
import gc
import importlib
import os
import sys
import warnings
from typing import Any

import click

from numseek.cli.terminal import printable, write_any_character
from numseek.indexer.errors import NumseekError

# Command name to module. Each is imported only when it runs, which keeps a cold search fast.
COMMANDS = {
    "demo": "demo",
    "index": "index",
    "search": "search",
    "similar": "search",
    "suggest": "search",
    "extract": "reading",
    "parse": "reading",
    "serve": "serve",
    "mcp": "mcp",
    "delete": "maintenance",
    "info": "maintenance",
    "check": "maintenance",
    "compact": "maintenance",
    "reread": "maintenance",
    "copy": "maintenance",
    "corpus": "corpus",
    "eval": "evaluate",
    "bench": "bench",
}


class _LazyGroup(click.Group):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return self.main(*args, **kwargs)
        except SystemExit as end:
            # A search leaves nothing to clear away, and taking Python apart would be a twentieth of its time.
            if end.code == 0 and sys.argv[1:2] == ["search"]:
                os._exit(0)
            raise

    def main(self, *args: Any, **kwargs: Any) -> Any:
        write_any_character()
        atexit.register(gc.freeze)  # the last collection is slow, and frees nothing that matters
        return super().main(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(
            importlib.import_module(f"numseek.cli.{COMMANDS[cmd_name]}"), f"{cmd_name}_command"
        )
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_: click.echo(printable(f"Warning: {message}"), err=True)
                return super().invoke(ctx)
        except NumseekError as error:
            raise click.ClickException(printable(str(error), lines=True)) from error
        except BrokenPipeError:
            # The reader, such as `head`, has seen enough. Python would complain again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(141)
        except OSError as error:
            raise click.ClickException(printable(str(error))) from error


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="numseek")
def main() -> None:
    """Search text by what its numbers mean.

    \b
      numseek index products.csv --index shop.idx
      numseek search 'laptop under $1000 lighter than 3 lbs' --index shop.idx
    """
