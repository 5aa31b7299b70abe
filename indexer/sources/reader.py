"""Files and folders to documents, with an account of what was chosen and skipped."""

import shutil
import sys
import tempfile
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from numseek.indexer.document import Document
from numseek.indexer.errors import NumseekError
from numseek.indexer.origins import Home, Keying, Origin, route_to, with_origins
from numseek.indexer.records.names import ID_NAMES, field_key
from numseek.indexer.records.variants import Variants
from numseek.indexer.sources.formats import STANDARD_INPUT, estimate_records, is_unwritten, read_rows
from numseek.indexer.sources.keys import Held, Keys, map_keyed
from numseek.indexer.sources.records import Mapped, find_field, list_names, map_record
from numseek.indexer.sources.scope import Scope
from numseek.indexer.sources.seen import Seen
from numseek.indexer.sources.source import Bad, ReadOptions, Row, Source
from numseek.indexer.sources.survey import Columns, Survey
from numseek.indexer.sources.tables.cells import AmbiguityError
from numseek.indexer.sources.walk import find_files

_SAMPLE_RECORDS = 200
_MOST_TEXT_FIELDS = 50
_MOST_SKIPPED_KEPT = 1000


@dataclass
class FileReport:
    """What was read from one file.

    Attributes:
        id_fields: The fields that gave ids. None stands for ids made from the content.
        is_one_document: Whether the file as a whole was the document, with its path as the id.
        variant_rows: Documents that took cells from their product's row.
        image_rows: Rows that were left out because they only add an image to a product.
    """

    file: str
    documents: int = 0
    id_fields: list[str | None] = field(default_factory=list)
    text_fields: list[str] = field(default_factory=list)
    is_one_document: bool = False
    variant_rows: int = 0
    image_rows: int = 0
    columns: Columns = field(default_factory=Columns)


class Reader:
    """Iterates over the documents in files and folders, once. Making one checks that they all exist.

    Args:
        names: Files and folders, and "-" for standard input.
        index: The index's folder. A walk leaves it out, and the ids of files are paths from the folder it is in,
            so that they don't depend on where the command is run.
        on_note: Is told of each choice that was made for the user, as it is made.
        sync: Whether what these sources no longer hold is to be removed. Nothing can be skipped then.
        content_ids: Whether every record gets its id from its content.
    """

    def __init__(
        self,
        names: Sequence[str],
        options: ReadOptions | None = None,
        *,
        index: Path | None = None,
        on_note: Callable[[str], None] = lambda note: None,
        sync: bool = False,
        content_ids: bool = False,
    ) -> None:
        self.options = options or ReadOptions()
        self.reports: list[FileReport] = []
        self.notes: list[str] = []
        self.skipped: list[str] = []  # the first ones, each with its place and cause
        self.skipped_count = 0
        self.field_names: set[str] = set()  # kept only where the settings give fields meanings
        self._on_note = on_note
        self._files = find_files(names, index.resolve() if index else None, self._note)
        part = ", ".join(sorted(self.options.sheets)) or self.options.records or ""
        self.scope = Scope(names, self._files, part, Home(index), sync=sync)
        self._chosen = Keying(self.options.id_field, "chosen") if content_ids or self.options.id_field else None
        self._seen, self._numbers = Seen(), array("q")  # for finding where duplicates were
        self._runs: list[tuple[int, str, str]] = []  # from this document on: file and unit

    def __iter__(self) -> Iterator[Document]:
        return map(with_origins, self.documents())

    def documents(self, held: Held | None = None) -> Iterator[Document]:
        """The documents with their origins, under ids that fit what the index holds."""
        keys = Keys(self.scope, self._chosen, held, self._seen)
        for name in self._files:
            with self._source(name) as source:
                report = FileReport(source.name)
                self.reports.append(report)
                skipped_before = self.skipped_count
                yield from self._documents(source, keys, report)
                if not report.documents and self.skipped_count == skipped_before:
                    source.note("it has no records")
        if len(self._runs) > 1 and (clash := self._seen.clash([start for start, _, _ in self._runs])):
            raise NumseekError(
                f"{' and '.join(map(self._place, clash))} are different records with one id. Nothing was added. "
                "To keep both, pass --content-ids. To keep the last, name the id's field with --id"
            )

    def estimate_total(self) -> int | None:
        """About how many documents there are, if that is quick to tell."""
        counts = [None if self.options.format else estimate_records(name) for name in self._files]
        return None if None in counts else sum(filter(None, counts))

    def places(self, ids: Sequence[str]) -> dict[str, list[str]]:
        """Where the documents with each of these ids were read."""
        by_hash = {hash(document_id): document_id for document_id in ids}
        places: dict[str, list[str]] = {document_id: [] for document_id in ids}
        for position, id_hash in enumerate(self._seen.ids if ids else ()):
            if id_hash in by_hash:
                places[by_hash[id_hash]].append(self._place(position))
        return places

    def _place(self, position: int) -> str:
        _, name, unit = self._runs[bisect_right(self._runs, position, key=lambda run: run[0]) - 1]
        return Row(unit, self._numbers[position], None).place(name)

    def _note(self, note: str) -> None:
        if note not in self.notes[-20:]:
            self.notes.append(note)
            self._on_note(note)

    @contextmanager
    def _source(self, name: str) -> Iterator[Source]:
        shown, path = STANDARD_INPUT if name == "-" else name, Path(name)
        with ExitStack() as stack:
            if name == "-" or not path.is_file():
                # A pipe can be read only once, and telling a format takes several looks.
                stream = sys.stdin.buffer if name == "-" else stack.enter_context(path.open("rb"))
                path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="numseek-")), "input")
                with path.open("wb") as copy:
                    shutil.copyfileobj(stream, copy)
            yield Source(shown, path, self.options, lambda note: self._note(f"{shown}: {note}"))

    def _documents(self, source: Source, keys: Keys, report: FileReport) -> Iterator[Document]:
        file = self.scope.home.name_of(source.path) if source.path == Path(source.name) else None  # a pipe has none
        source.parts.held = cache(partial(keys.held_fields, file))
        rows = read_rows(source)
        try:
            sample = list(islice(rows, 1))
        except NumseekError as error:
            # One unreadable file among many is a bad record. Later, part of the file is already in the run.
            if not self.options.skip_bad or len(self._files) == 1 or isinstance(error, AmbiguityError):
                raise
            self._skip(str(error))
            return
        self.scope.opened(source.path, source.parts)
        if self.scope.sync and is_unwritten(source) and keys.holds(file):
            self._skip(f"{source.name}: it has zero bytes, as after a failed save. Save it again, or delete it")
        if sample and not sample[0].number:
            report.is_one_document = True
            keying = Keying(None, "whole file")
        else:
            sample += take_records(rows)
            records = [row.value for row in sample if isinstance(row.value, dict)]
            self._check_chosen_fields(source, records)
            keying = keys.choose(source, file, records)
        origins = (Origin(file, self.scope.part, keying, route_to(source.path)),) if file else ()

        has_blank, variants, survey = False, Variants(self.options.settings), Survey(self.options.settings)
        for row in chain(sample, rows):
            try:
                if isinstance(row.value, Bad):
                    raise NumseekError(row.value.cause)
                mapped = _mapped(source, file, keying, row.value, variants)
            except NumseekError as error:
                message = f"{row.place(source.name)}: {error}"
                if not self.options.skip_bad and not self.scope.sync:
                    hint = " (--text names the fields to use)" if str(error).startswith("it has no text") else ""
                    raise NumseekError(f"{message}{hint}. Nothing was added; --skip-bad leaves it out") from None
                self._skip(message)
                continue
            if mapped is None:
                report.image_rows += 1
                continue
            survey.look_at(mapped)
            report.documents += 1
            report.variant_rows += bool(mapped.taken_fields)
            if not mapped.document.text and not has_blank:
                has_blank = True
                source.note(f"some records have no text, the first at {row.unit} {row.number}; they were kept")
            if mapped.id_field not in report.id_fields:
                report.id_fields.append(mapped.id_field)
            if len(report.text_fields) < _MOST_TEXT_FIELDS:
                report.text_fields += [name for name in mapped.text_fields if name not in report.text_fields]
            if not self._runs or self._runs[-1][1:] != (source.name, row.unit):
                self._runs.append((len(self._numbers), source.name, row.unit))
            self._numbers.append(row.number)
            self._seen.add(mapped.document, may_replace=keying.manner == "chosen" or mapped.id_field is None)
            yield with_origins(mapped.document, origins)
        report.columns = survey.columns()
        self.field_names |= survey.names
        for warning in survey.warnings():
            source.note(warning)

    def _skip(self, message: str) -> None:
        if self.scope.sync:
            raise NumseekError(f"{message}. Nothing was removed, since --sync cannot tell what is gone from the unread")
        self.skipped_count += 1
        if len(self.skipped) < _MOST_SKIPPED_KEPT:
            self.skipped.append(message)

    def _check_chosen_fields(self, source: Source, records: Sequence[dict[str, Any]]) -> None:
        """A mistyped --id or --text is not a bad record to skip."""
        names = dict.fromkeys(name for record in records for name in record)
        for flag, wanted in [("--id", self.options.id_field), *(("--text", name) for name in self.options.text_fields)]:
            if wanted is not None and records and find_field(names, wanted) is None:
                raise NumseekError(f"{source.name}: {flag} names {wanted!r}, but the fields are {list_names(names)}")


def _mapped(source: Source, file: str | None, keying: Keying, record: Any, variants: Variants) -> Mapped | None:
    if keying.manner == "whole file":
        if file:
            # Front matter may have an id of its own, which other files may share.
            kept = {f"own {name}" if field_key(name) in ID_NAMES else name: value for name, value in record.items()}
            record = kept | {"id": file}
        return map_record(record, text_fields=("text",), allow_blank=True)
    mapped = map_keyed(source, keying, record, variants)
    if mapped and keying.manner == "per file":
        return mapped._replace(document=replace(mapped.document, id=f"{file}#{mapped.document.id}"))
    return mapped


def take_records(rows: Iterator[Row]) -> list[Row]:
    """The next records, or fewer if they are large."""
    sample, characters = [], 0
    for row in islice(rows, _SAMPLE_RECORDS):
        sample.append(row)
        values = row.value.values() if isinstance(row.value, dict) else [row.value]
        characters += sum(len(value) for value in values if isinstance(value, str))
        if characters > 8_000_000:
            break
    return sample
