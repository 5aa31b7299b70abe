"""`numseek index`: add files and folders to an index."""

import dataclasses
import io
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import click

from numseek.cli.options import index_option
from numseek.cli.settings_options import laid_over, settings_options
from numseek.cli.terminal import print_json, printable, progress_bar
from numseek.indexer.errors import NumseekError
from numseek.indexer.settings import Settings

if TYPE_CHECKING:
    from numseek.engine.index import Index
    from numseek.indexer.sources.reader import FileReport, Reader
    from numseek.indexer.updates import UpdateReport

_FORMATS = (
    "csv",
    "tsv",
    "xlsx",
    "json",
    "jsonl",
    "parquet",
    "text",
    "lines",
    "markdown",
    "html",
    "pdf",
    "docx",
    "pptx",
)
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}
_MOST_LISTED = 10
_MOST_COUNTED = 100  # files whose subjects are looked up
_MOST_COLUMNS = 12
_UNSOURCED = (
    "--sync left alone {documents} with no recorded source: from Python, HTTP or a pipe, or from an earlier numseek. "
    "`numseek delete` removes documents by id."
)
_LOST = (
    "--sync left alone {documents} from missing files in other folders, such as {file}. "
    "To remove them, sync that folder too. If it is gone, make an empty one in its place."
)


def _delimiter(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    delimiter = None if value is None else _DELIMITER_NAMES.get(value, value)
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise click.BadParameter('give one character other than a quotation mark, or "tab"')
    return delimiter


def _encoding(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    try:
        io.TextIOWrapper(io.BytesIO(), "utf-8" if value is None else value)
    except (LookupError, ValueError):
        raise click.BadParameter(f"{value!r} is not an encoding, such as utf-8, cp1252 or shift_jis") from None
    return value


@click.command("index")
@click.argument("paths", metavar="FILE_OR_FOLDER...", nargs=-1, required=True)
@index_option
@click.option("--id", "id_field", metavar="FIELD", help="The field that identifies a record.  [default: found]")
@click.option("--content-ids", is_flag=True, help="Make each record's id from its content, whatever its fields.")
@click.option(
    "--text", "text_fields", metavar="FIELD", multiple=True, help="A field to search; repeat to join several."
)
@click.option(
    "--model",
    metavar="NAME",
    help="For a new index: a sentence-transformers model or folder.  [default: all-MiniLM-L6-v2-int8]",
)
@click.option("--device", metavar="NAME", help="Where to run the model, such as cuda.")
@click.option("--sync", is_flag=True, help="Also remove the documents that these files and folders no longer hold.")
@click.option("--update", is_flag=True, help="Change only these columns of the records with these ids.")
@click.option("--replace", is_flag=True, help="Replace records even with ones that have only a few of their columns.")
@click.option("--skip-bad", is_flag=True, help="Leave bad records out and list them, in place of stopping.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@click.option(
    "--format",
    type=click.Choice(_FORMATS),
    metavar="NAME",
    help=f"One of {', '.join(_FORMATS)}.  [default: by name and content]",
)
@click.option("--encoding", metavar="NAME", callback=_encoding, help="If not UTF-8, UTF-16 or Windows-1252.")
@click.option("--delimiter", metavar="CHAR", callback=_delimiter, help='What separates cells, or "tab".')
@click.option(
    "--decimal", type=click.Choice([".", ","]), help="The decimal mark, where a cell such as 1.234 is unclear."
)
@click.option("--dates", type=click.Choice(["dmy", "mdy"]), help="The order of a date such as 01/02/2024.")
@click.option("--header-row", type=click.IntRange(min=0), metavar="N", help="The row of column names; 0 for none.")
@click.option("--ragged", is_flag=True, help="Accept CSV rows that leave off their last cells.")
@click.option("--sheet", "sheets", metavar="NAME", multiple=True, help="A worksheet to read; repeat for several.")
@click.option("--records", metavar="KEY", help="The list to read in a JSON object, such as hits.items.")
@settings_options
def index_command(
    paths: tuple[str, ...],
    location: str,
    model: str | None,
    device: str | None,
    as_json: bool,
    sync: bool,
    update: bool,
    replace: bool,
    content_ids: bool,
    settings: Settings | None,
    **choices: Any,
) -> None:
    """Add files and folders to an index.

    Reads CSV, TSV, xlsx, JSON, JSON Lines and Parquet as a document per record, and text, Markdown, HTML, PDF, Word
    and PowerPoint as a document per file. Text formats may be gzipped, and "-" is standard input. A document replaces
    the one with its id. The run is one commit: if it fails, the index is as it was.

    \b
      numseek index products.csv --index shop.idx
      numseek index prices.csv --index shop.idx --update
      numseek index reports/ notes.md --index work.idx --sync
      numseek index jobs.jsonl.gz --id ref --text title --text summary --index jobs.idx
    """
    from numseek.engine.backends.opening import folder_of
    from numseek.engine.index import Index
    from numseek.indexer.records.losses import refuse_few_columns
    from numseek.indexer.records.meanings import unknown_fields
    from numseek.indexer.sources.feeds import FeedReader
    from numseek.indexer.sources.reader import Reader
    from numseek.indexer.sources.source import ReadOptions

    if content_ids and choices["id_field"]:
        raise click.UsageError("give --id or --content-ids, not both")
    if update and (sync or replace or content_ids or choices["text_fields"]):
        raise click.UsageError("--update goes with none of --sync, --replace, --content-ids and --text")
    if choices["format"] == "tsv":
        choices |= {"format": "csv", "delimiter": choices["delimiter"] or "\t"}
    bar = progress_bar()

    def tell(note: str) -> None:
        bar.console.print(printable(note), soft_wrap=True)

    options = ReadOptions(**choices)
    reader = (FeedReader if update else Reader)(
        paths, options, index=folder_of(location), on_note=tell, sync=sync, content_ids=content_ids
    )
    meant = list(settings.fields) if settings else []
    if settings:
        with Index(location) as index:
            settings = laid_over(index.settings, settings)
    with Index(location, create=not update, settings=settings, encoder=model, device=device) as index, bar:
        reader.options = dataclasses.replace(reader.options, settings=index.settings)
        task = bar.add_task("Indexing", total=None)
        if isinstance(reader, FeedReader):
            updated = index._update(
                reader.patches(index._existing().lookup), lambda done: bar.update(task, completed=done)
            )
            bar.stop()
            _tell_update(updated, reader, location, len(index), as_json=as_json)
            return
        documents = reader.documents(index._holdings())
        first = list(islice(documents, 1))
        if not first and not (sync and len(index)):
            _list_skipped(reader)
            raise NumseekError(f"no documents were found in {', '.join(paths)}")
        bar.update(task, total=reader.estimate_total())
        guard = None if replace else refuse_few_columns
        report, swept = index._add(
            chain(first, documents), lambda done: bar.update(task, completed=done), reader.scope, guard
        )
        size, ids = len(index), [file.id for file in reader.reports if file.id]
        ids = ids if as_json else _with_subjects(index, ids[:_MOST_COUNTED])
        profiles = _profiles(index, ids[: None if as_json else _MOST_LISTED])

    duplicates = reader.places(report.duplicates)
    _list_skipped(reader)
    _list_duplicates(duplicates)
    counts = {"added": report.added, "replaced": report.replaced, "unchanged": report.unchanged}
    if sync:
        counts["removed"] = swept.removed
    warnings = list(unknown_fields(meant, reader.field_names))
    if swept.unsourced:
        warnings.append(_UNSOURCED.format(documents=_counted(swept.unsourced, "document")))
    if swept.lost:
        warnings.append(_LOST.format(documents=_counted(sum(swept.lost.values()), "document"), file=min(swept.lost)))
    for warning in warnings:
        reader.notes.append(warning)
        click.echo(printable(warning), err=True)
    if as_json:
        files = [dataclasses.asdict(file) for file in reader.reports]
        problems = {"skipped": reader.skipped_count, "bad_records": reader.skipped, "duplicates": duplicates}
        read = {"files": files, "profiles": profiles, "notes": reader.notes}
        print_json({"index": location, "documents": size, **counts, **problems, **read})
        return
    _list_files(reader.reports)
    _print_some([_profile_line(id_, own) for id_, own in profiles.items()], len(ids), indent="  ")
    done = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count or what in ("added", "removed"))
    skipped = f", {reader.skipped_count:,} skipped" if reader.skipped_count else ""
    click.echo(printable(f"{done}{skipped}. {location} has {_counted(size, 'document')}."))


def _tell_update(report: "UpdateReport", reader: "Reader", location: str, size: int, *, as_json: bool) -> None:
    _list_skipped(reader)
    if report.unknown:
        click.echo(f"{_counted(len(report.unknown), 'unknown id')}, for which nothing was added:", err=True)
        _print_some(list(report.unknown), len(report.unknown), indent="  ", err=True)
    if as_json:
        problems = {"skipped": reader.skipped_count, "bad_records": reader.skipped, "notes": reader.notes}
        print_json({"index": location, "documents": size, **dataclasses.asdict(report), **problems})
    else:
        done = f"{report.updated:,} updated, {report.unchanged:,} unchanged, {len(report.unknown):,} unknown"
        click.echo(printable(f"{done}. {location} has {_counted(size, 'document')}."))
    if not report.updated and not report.unchanged:
        raise NumseekError("no record had the id of a document in the index")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _print_some(lines: list[str], total: int, *, indent: str = "", err: bool = False) -> None:
    for line in lines[:_MOST_LISTED]:
        click.echo(indent + printable(line), err=err)
    if total > _MOST_LISTED:
        click.echo(f"{indent}... and {total - _MOST_LISTED:,} more (--json lists them)", err=err)


def _list_files(reports: "list[FileReport]") -> None:
    tables = [file for file in reports if file.documents and not file.is_one_document]
    told: list[str] = []
    for file in tables[:_MOST_LISTED]:
        ids = " or ".join("its content" if name is None else f'"{name}"' for name in file.id_fields)
        texts = ", ".join(f'"{name}"' for name in file.text_fields) or "no field"
        click.echo(printable(f"{file.file}: {_counted(file.documents, 'record')}; id from {ids}; text from {texts}"))
        if (lines := _column_lines(file)) != told:
            _print_some(told := lines, len(lines), indent="  ", err=True)
    _print_some([], len(tables))
    if whole := sum(file.documents for file in reports if file.is_one_document):
        click.echo(f"{_counted(whole, 'file')} read whole, each with its path as its id")


def _with_subjects(index: "Index", ids: list[str]) -> list[str]:
    found = {hit.id for hit in index.search("", len(ids), where={"id": ids}) if hit.subject} if ids else set()
    return [id_ for id_ in dict.fromkeys(ids) if id_ in found]


def _profiles(index: "Index", ids: list[str]) -> dict[str, dict[str, Any]]:
    """What each file with a subject was taken for, by its id. Each is read again, as the index holds only part."""
    from numseek.indexer.profile.subject import profile_of

    documents = filter(None, map(index.get, ids))
    profiles = ((document.id, profile_of(document, index.settings)) for document in documents)
    return {id_: profile.to_dict() for id_, profile in profiles if profile.subject}


def _profile_line(id_: str, profile: dict[str, Any]) -> str:
    period = f", {profile['period']}; its year ends in {profile['year_end']}" if profile["period"] else ""
    return f"{id_}: {profile['subject']}{period}"


def _column_lines(file: "FileReport") -> list[str]:
    columns = file.columns
    uses = {
        "title": [f'"{name}"' for name in columns.title],
        "category": [f'"{name}"' for name in columns.category],
        "price": [f'"{name}"' for name in columns.price],
        "measures": [f'"{name}" as {reading}' for name, reading in columns.measures.items()],
        "ignored": [f'"{name}"' for name in columns.ignored],
        "not read for numbers": [f'"{name}"' for name in columns.other],
    }
    lines = [
        f"{use}: {'; '.join(names[:_MOST_COLUMNS])}"
        + (f"; and {len(names) - _MOST_COLUMNS:,} more (--json lists them)" if len(names) > _MOST_COLUMNS else "")
        for use, names in uses.items()
        if names
    ]
    if file.variant_rows:
        lines.append(f"variants: {_counted(file.variant_rows, 'row')}, filled in from the product's row")
    if file.image_rows:
        lines.append(f"left out: {_counted(file.image_rows, 'row')} with only another image of a product")
    return lines


def _list_skipped(reader: "Reader") -> None:
    if reader.skipped_count:
        click.echo(f"Skipped {_counted(reader.skipped_count, 'bad record')}:", err=True)
        _print_some(reader.skipped, reader.skipped_count, indent="  ", err=True)


def _list_duplicates(duplicates: dict[str, list[str]]) -> None:
    if not duplicates:
        return
    click.echo(f"{_counted(len(duplicates), 'duplicate id')}; the last record of each was kept:", err=True)
    lines = [
        f"{document_id}: {'; '.join(places if len(places) <= 4 else [*places[:2], '...', places[-1]])}"
        for document_id, places in duplicates.items()
    ]
    _print_some(lines, len(lines), indent="  ", err=True)
