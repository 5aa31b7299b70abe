"""The commands that look after an index."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice

import click

from numseek.cli.options import index_option, json_option
from numseek.cli.settings_options import laid_over, settings_options
from numseek.cli.terminal import print_json, printable, progress_bar
from numseek.engine.index import Index
from numseek.indexer.extraction import EXTRACTOR_VERSION
from numseek.indexer.header import StaleIndexWarning
from numseek.indexer.records.meanings import unknown_fields
from numseek.indexer.records.values import leaves
from numseek.indexer.settings import DEFAULT_SETTINGS, Settings

_SHOWN_PER_LIST = 15


@click.command("delete")
@click.argument("ids", nargs=-1, required=True)
@index_option
@json_option
def delete_command(ids: tuple[str, ...], location: str, as_json: bool) -> None:
    """Delete documents by id."""
    with Index(location, create=False) as index:
        deleted = index.delete(ids)
    unknown = len(set(ids)) - deleted
    message = f"Deleted {_documents(deleted)}."
    if unknown:
        message += f" {unknown:,} of the ids {'was' if unknown == 1 else 'were'} not in the index."
    _report(as_json, message, deleted=deleted, unknown=unknown)


@click.command("info")
@index_option
@json_option
def info_command(location: str, as_json: bool) -> None:
    """Show what an index holds, and how it was built."""
    with Index(location, create=False) as index:
        info = index.info()
    if as_json:
        print_json(info)
        return
    defaults = DEFAULT_SETTINGS.to_dict()
    changed = [f"{name}={value}" for name, value in info["settings"].items() if value != defaults[name]]
    info["settings"] = ", ".join(changed) or "defaults"
    for name, value in info.items():
        if value is None:
            value = "not recorded"
        elif isinstance(value, dict):
            shown = [f"{key} ({count:,})" for key, count in islice(value.items(), _SHOWN_PER_LIST)]
            value = ", ".join(shown + [f"and {len(value) - len(shown):,} more"] * (len(value) > len(shown))) or "none"
        click.echo(printable(f"{name.replace('_', ' '):<18}{f'{value:,}' if isinstance(value, int) else value}"))
    if info["extractor_version"] < EXTRACTOR_VERSION:
        click.echo("This numseek reads quantities better. To use that here, run: numseek reread")


@click.command("check")
@index_option
@json_option
def check_command(location: str, as_json: bool) -> None:
    """Read a whole index, and fail if any of it is damaged."""
    with Index(location, create=False) as index:
        index.check()
        _report(as_json, f"The index is whole: {_documents(len(index))}.", documents=len(index))


@click.command("compact")
@index_option
@json_option
def compact_command(location: str, as_json: bool) -> None:
    """Merge an index's segments, and free unused space."""
    with Index(location, create=False) as index:
        index.compact()
        info = index.info()
    message = f"Compacted: {_documents(info['documents'])} in {info['bytes'] / 1e6:,.1f} MB."
    _report(as_json, message, documents=info["documents"], bytes=info["bytes"])


@click.command("reread")
@index_option
@settings_options
@json_option
def reread_command(location: str, settings: Settings | None, as_json: bool) -> None:
    """Read an index's quantities and words again.

    Use it after an upgrade, or to change settings. A flag changes its one setting, and --settings replaces them all.
    It embeds nothing, unless a new revision of the model gives other vectors.
    """
    with warnings.catch_warnings(action="ignore", category=StaleIndexWarning):
        index = Index(location, create=False)
    with index, _progress("Reading", len(index)) as progress:
        count = index.reread(settings and laid_over(index.settings, settings), progress=progress)
        for warning in unknown_fields(settings.fields, _field_names(index)) if settings and settings.fields else ():
            click.echo(printable(warning), err=True)
    _report(as_json, f"Read {_documents(count)} again.", documents=count)


@click.command("copy")
@click.argument("source")
@click.argument("target")
@json_option
def copy_command(source: str, target: str, as_json: bool) -> None:
    """Copy an index to a folder or a cluster, without re-embedding.

    \b
      numseek copy shop.idx http://localhost:9200/shop
    """
    with Index(source, create=False) as index, _progress("Copying", len(index)) as progress:
        count = index.copy(target, progress=progress)
    _report(as_json, f"Copied {_documents(count)}.", documents=count)


def _field_names(index: Index) -> set[str]:
    records = (item.document.fields for batch in index._existing().scan() for item in batch)
    return {name for fields in records for name in (*fields, *dict(leaves(fields)))}


@contextmanager
def _progress(activity: str, total: int) -> Iterator[Callable[[int], None]]:
    with progress_bar() as bar:
        task = bar.add_task(activity, total=total)
        yield lambda done: bar.update(task, completed=done)


def _documents(count: int) -> str:
    return f"{count:,} document{'' if count == 1 else 's'}"


def _report(as_json: bool, message: str, **values: int) -> None:
    if as_json:
        print_json(values)
    else:
        click.echo(message)
