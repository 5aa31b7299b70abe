"""Telling a file's format, and handing it to that format's reader."""

import os
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePath

from numseek.indexer.errors import NumseekError
from numseek.indexer.sources import prose
from numseek.indexer.sources.office.package import office_format
from numseek.indexer.sources.office.slides import read_slides
from numseek.indexer.sources.office.word import read_word
from numseek.indexer.sources.pdf.document import read_pdf
from numseek.indexer.sources.sheets.workbooks import read_workbook
from numseek.indexer.sources.source import Row, Source
from numseek.indexer.sources.streams import CHUNK, check_gzip, find_encoding, is_gzip, open_bytes, read_head
from numseek.indexer.sources.tables.delimited import looks_like_table, read_delimited
from numseek.indexer.sources.tables.json_records import read_json
from numseek.indexer.sources.tables.parquet import read_parquet
from numseek.indexer.sources.web.markdown import read_markdown
from numseek.indexer.sources.web.pages import declared_encoding, read_html

STANDARD_INPUT = "standard input"
_SUFFIXES = {
    "csv": (".csv", ".tsv", ".tab", ".psv"),
    "xlsx": (".xlsx", ".xlsm"),
    "json": (".json",),
    "jsonl": (".jsonl", ".ndjson"),
    "parquet": (".parquet", ".pq"),
    "text": (".txt", ".text", ".rst"),
    "markdown": (".md", ".markdown"),
    "html": (".html", ".htm", ".xhtml"),
    "pdf": (".pdf",),
    "docx": (".docx", ".docm"),
    "pptx": (".pptx", ".pptm", ".ppsx"),
}
_BY_SUFFIX = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes}
_BY_MAGIC = {b"PAR1": "parquet", b"%PDF": "pdf"}
_ZIP_MAGIC = b"PK\x03\x04"
_BINARY_DOCUMENT_READERS = {"pdf": read_pdf, "docx": read_word, "pptx": read_slides}
_BINARY = ("xlsx", "parquet", *_BINARY_DOCUMENT_READERS)
_SAVE_AS = {
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "save it as xlsx or CSV"),
    **dict.fromkeys((".doc", ".odt", ".rtf", ".pages", ".epub"), "save it as docx, PDF or text"),
    **dict.fromkeys((".ppt", ".odp"), "save it as pptx or PDF"),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".7z", ".bz2", ".xz", ".zst"), "unpack it first"),
    ".xml": "convert it to JSON or CSV, or pass --format html to index its text as one document",
}
_WHOLE_FILE_READERS = {"text": prose.read_text, "markdown": read_markdown, "html": read_html}


def format_by_name(name: str) -> str | None:
    """The format that a file name's ending stands for."""
    return _BY_SUFFIX.get(_suffix(name))


def estimate_records(name: str) -> int | None:
    """About how many records a file has, for a progress bar. None if only reading it would tell."""
    kind, path = format_by_name(name), Path(name)
    if kind in (*_WHOLE_FILE_READERS, *_BINARY_DOCUMENT_READERS):
        return 1
    if (
        kind not in ("csv", "jsonl")
        or name.lower().endswith(".gz")
        or not os.access(path, os.R_OK)
        or not path.is_file()
    ):
        return None
    records, in_quotes = 0, False
    with path.open("rb") as file:
        while chunk := file.read(CHUNK):
            parts = chunk.split(b'"') if kind == "csv" else [chunk]
            records += b"".join(parts[in_quotes::2]).count(b"\n")
            in_quotes ^= len(parts) % 2 == 0
    return max(records - (kind == "csv"), 1)


def is_unwritten(source: Source) -> bool:
    """Whether a file has no bytes, in a format where people don't empty one on purpose."""
    kind = source.options.format or format_by_name(source.name)
    return kind not in ("text", "markdown", "lines", None) and not source.path.stat().st_size


def read_rows(source: Source) -> Iterator[Row]:
    """A file's records. Whatever stops it from being read is a NumseekError that names it."""
    try:
        yield from _read(source)
    except UnicodeError as error:
        raise NumseekError(
            f"{source.name}: it cannot be decoded ({error}); name its encoding with --encoding"
        ) from None
    except (OSError, EOFError, zlib.error) as error:
        raise NumseekError(f"{source.name}: it cannot be read ({getattr(error, 'strerror', None) or error})") from None


def _suffix(name: str) -> str:
    return PurePath(name.lower().removesuffix(".gz")).suffix


def _read(source: Source) -> Iterator[Row]:
    chosen = source.options.format
    if chosen is None and (advice := _SAVE_AS.get(_suffix(source.name))):
        raise NumseekError(f"{source.name}: {_suffix(source.name)} files are not supported; {advice}")
    if compressed := is_gzip(source):
        check_gzip(source)
    with open_bytes(source) as stream:
        magic = stream.read(4)
    if not magic:
        return
    name = chosen or _BY_MAGIC.get(magic) or format_by_name(source.name)
    if magic == _ZIP_MAGIC and not chosen:
        name = office_format(source) or (name if name in _BINARY else "xlsx")
    if name in _BINARY:
        if compressed:
            raise NumseekError(f"{source.name}: only text formats are read through gzip; unpack it first")
        yield from _read_binary(source, name)
        return

    encoding = find_encoding(source, declared_encoding(source) if name == "html" else None)
    head = read_head(source, encoding).lstrip()
    if name in (None, "text") and "\x00" in head:
        raise NumseekError(f"{source.name}: it is not text, nor in a format that numseek reads")
    if name is None:
        name = _guess(source, head)
        source.note(f"read as {name} (--format names another)")
    elif name == "text" and chosen is None and looks_like_table(head, "\t"):
        name = "csv"  # Excel saves tab-separated tables as .txt.
        source.note("read as a table (--format text makes it one document)")

    if name == "csv":
        yield from read_delimited(source, encoding)
    elif name in ("json", "jsonl"):
        yield from read_json(source, encoding, lines=name == "jsonl")
    elif name == "lines":
        yield from prose.read_each_line(source, encoding)
    elif any((record := _WHOLE_FILE_READERS[name](source, encoding)).values()):
        yield Row("", 0, record)


def _guess(source: Source, head: str) -> str:
    if head[:1] == "{" or (head[:1] == "[" and head[1:].lstrip()[:1] in '{"]'):
        return "json" if head[0] == "[" or "\n" not in head.rstrip() or source.options.records else "jsonl"
    if head[:14].lower().startswith(("<!doctype html", "<html")):
        return "html"
    options = source.options
    if options.delimiter or options.id_field or options.text_fields or looks_like_table(head):
        return "csv"
    return "lines" if source.name == STANDARD_INPUT else "text"


def _read_binary(source: Source, name: str) -> Iterator[Row]:
    try:
        if name in _BINARY_DOCUMENT_READERS:
            yield Row("", 0, _BINARY_DOCUMENT_READERS[name](source))
        else:
            yield from read_workbook(source) if name == "xlsx" else read_parquet(source)
    except NumseekError:
        raise
    except Exception as error:  # On a damaged file, these libraries raise errors of every type.
        cause = str(error).partition("\n")[0][:200] or type(error).__name__
        raise NumseekError(f"{source.name}: it cannot be read as {name}, and may be damaged ({cause})") from error
