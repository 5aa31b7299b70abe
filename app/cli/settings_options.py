"""The flags that choose `Settings`, shared by every command that reads numbers."""

import functools
import json
import tomllib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from numseek.indexer.errors import NumseekError
from numseek.indexer.settings import DEFAULT_SETTINGS, Settings

_FLAGS = ("locale", "extractor", "inclusive", "fields", "synonyms")


def _pairs(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    # A column's name may hold "=", and what it means has no need to.
    parts = [value.rpartition("=") for value in values]
    for left, sign, right in parts:
        if not left.strip() or not right.strip():
            raise click.BadParameter(f"give {parameter.metavar}, not {left + sign + right!r}")
    return {left: right for left, _, right in parts}


_OPTIONS = (
    click.option(
        "--settings",
        "settings_file",
        type=click.Path(path_type=Path),
        metavar="FILE",
        help="A TOML or JSON file of settings, such as your own units and currency rates.",
    ),
    click.option("--locale", metavar="TAG", help="Settles whether 1.234 is a decimal.  [default: en-US]"),
    click.option(
        "--extractor",
        type=click.Choice(["numseek", "quantulum3"]),
        help="What reads quantities in documents.  [default: numseek]",
    ),
    click.option("--inclusive", is_flag=True, help='Let "less than" and "more than" include their bound.'),
    click.option(
        "--field",
        "fields",
        metavar="NAME=MEANING",
        multiple=True,
        callback=_pairs,
        help="What a field means: a phrase such as price, or ignore, text, title or category. Repeat for several.",
    ),
    click.option(
        "--synonym",
        "synonyms",
        metavar="A=B",
        multiple=True,
        callback=_pairs,
        help="Two words or phrases that mean the same in a query. Repeat for several.",
    ),
)


def settings_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the flags to a command, which gets `settings`: None if no flag was given. Flags override the file."""

    @functools.wraps(command)
    def with_settings(*arguments: Any, settings_file: Path | None, **rest: Any) -> Any:
        flags = {name: rest.pop(name) for name in _FLAGS}
        given = {name: value for name, value in flags.items() if value not in (None, False, {})}
        settings = None if settings_file is None else _read_settings(settings_file)
        if given:
            settings = _changed(settings or DEFAULT_SETTINGS, given)
        return command(*arguments, settings=settings, **rest)

    for option in reversed(_OPTIONS):
        option(with_settings)
    return with_settings


def laid_over(stored: Settings, given: Settings) -> Settings:
    """The settings for an existing index. A flag changes its one setting, and a settings file replaces them all."""
    flags = click.get_current_context().params
    if flags["settings_file"]:
        return given
    return _changed(stored, {name: getattr(given, name) for name in _FLAGS if flags[name]})


def _changed(settings: Settings, changes: dict[str, Any]) -> Settings:
    """The settings with these changed. Fields and synonyms are added to those that are there."""
    added: dict[str, Any] = {
        name: {**getattr(settings, name), **changes.get(name, {})} for name in ("fields", "synonyms")
    }
    return replace(settings, **changes | added)


def _read_settings(path: Path) -> Settings:
    try:
        text = path.read_text(encoding="utf-8-sig")
        is_json = path.suffix.lower() == ".json" or text.lstrip().startswith("{")
        values = json.loads(text) if is_json else tomllib.loads(text)
        if not isinstance(values, dict):
            raise NumseekError('expected an object, such as {"locale": "de-DE"}')
        return Settings.from_dict(values)
    except OSError as error:
        raise NumseekError(f"cannot read the settings in {path}: {error.strerror}") from error
    except (ValueError, RecursionError, NumseekError) as error:
        raise NumseekError(f"{path}: {error}") from error
