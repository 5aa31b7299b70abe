"""Writing to a terminal without letting users' text control it."""

import codecs
import io
import json
import re
import sys
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress

# C0 and C1 controls, bidirectional overrides and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SPELLED = str.maketrans({"✓": "+", "✗": "x", "≤": "<=", "≥": ">=", "≈": "~", "−": "-", "…": "..."})


def write_any_character() -> None:
    """Have standard output spell or escape the characters that its encoding lacks."""

    def spelled(error: UnicodeError) -> tuple[bytes, int]:
        assert isinstance(error, UnicodeEncodeError)
        return error.object[error.start : error.end].translate(_SPELLED).encode("ascii", "backslashreplace"), error.end

    codecs.register_error("numseek", spelled)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="numseek")


def printable(text: str, *, lines: bool = False) -> str:
    """Replace each control character with a space, so that offsets still hold. `lines` keeps line feeds."""
    return _UNPRINTABLE.sub(lambda found: "\n" if lines and found[0] == "\n" else " ", text)


def print_json(value: object) -> None:
    """Print ASCII-only JSON, in which control characters are escaped."""
    click.echo(json.dumps(value, indent=2, allow_nan=False).replace("\x7f", "\\u007f"))


def console(*, stderr: bool = False) -> "Console":
    """A console that never reads markup or emoji codes in what it prints."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def progress_bar() -> "Progress":
    """A progress display on standard error, which is silent when that is not a terminal."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    errors = console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    return Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)
