"""Chooses what gives a file's records their ids, so that they neither repeat nor overwrite what an index holds."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from typing import Any, Protocol

import numpy as np

from numseek.indexer.analysis import Embedded
from numseek.indexer.document import Document
from numseek.indexer.errors import NumseekError
from numseek.indexer.origins import Keying, Origin, origin_key, origins_of, same_content
from numseek.indexer.records.names import ID_NAMES, KEY_WORDS, field_key, name_words
from numseek.indexer.records.text_fields import as_text
from numseek.indexer.records.values import leaves
from numseek.indexer.records.variants import Variants
from numseek.indexer.sources.formats import read_rows
from numseek.indexer.sources.records import Mapped, find_field, map_row
from numseek.indexer.sources.scope import Scope
from numseek.indexer.sources.seen import Seen
from numseek.indexer.sources.source import Row, Source

Record = dict[str, Any]

BY_CONTENT = Keying(None, "usual")
_BY_USUAL_FIELD = Keying("id", "usual")
_LOOKED_UP_TOGETHER = 512
_PROBED_RECORDS, _PROBED_FIELDS = 20, 50


class Held(Protocol):
    """What the index held when the run began."""

    def lookup(self, ids: Sequence[str]) -> dict[str, Embedded]:
        """Those of the documents that are there."""
        ...

    def one_with(self, keys: Sequence[int]) -> Document | None:
        """Any document that has a field value with one of these keys."""
        ...


@dataclass
class _Overlap:
    """What else has a file's ids: different records from these files, from none or from this run, or its own."""

    origins: dict[Origin, None]
    unchanged: bool = False
    unsourced: bool = False
    in_run: bool = False
    shares_text: bool = False


class Keys:
    """One run's choices. `chosen` is the user's, if they made one."""

    def __init__(self, scope: Scope, chosen: Keying | None, held: Held | None, seen: Seen) -> None:
        self._scope, self._chosen, self._held, self._seen = scope, chosen, held, seen

    def choose(self, source: Source, file: str | None, records: Sequence[Record]) -> Keying:
        """The keying of a source, given its first records. `file` is its lasting name, which a pipe lacks."""
        if not records:
            return self._chosen or BY_CONTENT
        known = self._remembered(source, file)
        if self._chosen:
            keying = self._chosen
        elif known and known.manner != "usual":
            keying = _continued(source, known, records)
        else:
            keying = _found(source, records)
        if known and _identity(known) != _identity(keying) and not (self._chosen and self._scope.sync):
            raise _rekeyed(source, known, f"they would now come from {_ids_from(keying)}")
        if keying.manner == "guessed" and self._must_part(source, file, keying, is_new=not known):
            source.note(f'another file has other records with its "{keying.field}", so its ids start with "{file}#"')
            return keying._replace(manner="per file")
        if keying == _BY_USUAL_FIELD and file and not known and (field := self._numbered_afresh(source, records)):
            source.note(f'another file numbers other records in "{field}", so its ids start with "{file}#"')
            return Keying(field, "per file")
        if not known and keying != _BY_USUAL_FIELD:
            self._refuse_second_copies(source, keying, records[:_PROBED_RECORDS])
        return keying

    def holds(self, file: str | None) -> bool:
        """Whether the index has a document from a file."""
        return any(self._one_from(file, part) for part in {"", self._scope.part})

    def held_fields(self, file: str | None) -> list[str] | None:
        """The field names of some record that the index has from a file, from a run that named no part of it."""
        found = self._one_from(file, "")
        return list(found[0].fields) if found else None

    def _remembered(self, source: Source, file: str | None) -> Keying | None:
        found = self._one_from(file, self._scope.part)
        if not found and self._scope.part and source.parts.covers(""):
            found = self._one_from(file, "")
        return found[1] if found and found[1].manner != "whole file" else None

    def _one_from(self, file: str | None, part: str) -> tuple[Document, Keying] | None:
        if not self._held or file is None:
            return None
        # An index that was copied from another folder has the file's full name.
        names = file, self._scope.home.path_of(file).as_posix()
        if not (document := self._held.one_with([origin_key(name, part) for name in names])):
            return None
        return next(((document, o.keying) for o in origins_of(document) if o.file in names and o.part == part), None)

    def _numbered_afresh(self, source: Source, records: Sequence[Record]) -> str | None:
        """The field in which a file counts its rows from the start, as another of the run does for other things."""
        field = next(name for name in records[0] if field_key(name) in ID_NAMES)
        if str(records[0][field]) not in ("0", "1") or not (self._scope.has_several and (self._held or self._seen.ids)):
            return None
        overlap = self._overlap(source, Keying(field, "guessed"))
        together = overlap.in_run or any(map(self._scope.reads, overlap.origins))
        return field if together and not overlap.shares_text and not _fault(field, _rows(source)) else None

    def _must_part(self, source: Source, file: str | None, keying: Keying, *, is_new: bool) -> bool:
        """Whether guessed ids are those of another file's records. Stops if they may be meant to replace those."""
        if not self._held and not self._seen.ids:
            return False
        overlap = self._overlap(source, keying)
        # A `sku` names a thing, whose new record is an update. A `store_id` only says whose figures follow.
        is_update = overlap.unchanged or name_words(keying.field or "")[-1] != "id"
        others = [origin for origin in overlap.origins if not self._scope.drops(origin)]
        together = overlap.in_run or (is_new and any(map(self._scope.reads, overlap.origins)))
        if file and is_new and (together or (others and not is_update)):
            return True
        if together or others or (overlap.unsourced and not is_update):
            raise NumseekError(
                f'{source.name}: "{keying.field}" was guessed to be its id, but different records from '
                f"{others[0].file if others else 'another source'} have the same ids. "
                f"To replace those, pass {_flag(keying)}. To keep both, pass --content-ids. "
                "To change only this file's columns in them, pass --update"
            )
        return False

    def _overlap(self, source: Source, keying: Keying) -> _Overlap:
        overlap, own = _Overlap({}), Seen()
        is_own = cache(partial(self._scope.reads, file=source.path))
        for document, old in self._beside_held(_documents(source, keying, (row.value for row in _rows(source)))):
            own.add(document)
            overlap.shares_text |= old is not None and old.text == document.text
            if old and _same_record(old, document):
                overlap.unchanged = True
            elif old and not any(map(is_own, origins := origins_of(old))):
                overlap.origins |= dict.fromkeys(origins)
                overlap.unsourced |= not origins
        overlap.in_run = self._seen.differs_from(own)
        overlap.shares_text |= self._seen.shares_text(own)
        return overlap

    def _refuse_second_copies(self, source: Source, keying: Keying, records: Sequence[Record]) -> None:
        """Look for the records under other ids, as when the file was renamed, or its source was not recorded."""
        if not self._held or any(old for _, old in self._beside_held(_documents(source, keying, records))):
            return
        others = [BY_CONTENT, *(Keying(name, "guessed") for name in islice(records[0], _PROBED_FIELDS))]
        probes = [(other, document) for other in others for document in _documents(source, other, records)]
        for (other, _), (document, old) in zip(probes, self._beside_held(probe for _, probe in probes), strict=True):
            if old and self._is_earlier_copy(old, document, other.field):
                raise NumseekError(
                    f"{source.name}: the index holds its records with ids from {_ids_from(other)}, and they would be "
                    f"added again with ids from {_ids_from(keying)}{_flaw(source, other.field)}. "
                    f"To keep the ids, pass {_flag(other)}"
                )

    def _is_earlier_copy(self, old: Document, new: Document, field: str | None) -> bool:
        if origins := origins_of(old):
            return _same_record(old, new) and not self._chosen and not all(map(self._scope.drops, origins))
        if _same_record(old, new):
            return True
        if self._chosen or field is None or not _may_be_key(field):
            return False
        return old.fields.keys() == new.fields.keys() and old.fields.get(field) == new.fields.get(field)

    def _beside_held(self, documents: Iterator[Document]) -> Iterator[tuple[Document, Document | None]]:
        while batch := list(islice(documents, _LOOKED_UP_TOGETHER)):
            held = self._held.lookup(list({document.id: None for document in batch})) if self._held else {}
            yield from ((new, old.document if (old := held.get(new.id)) else None) for new in batch)


def map_keyed(source: Source, keying: Keying, record: Any, variants: Variants) -> Mapped | None:
    """`map_row`, for a record of a file."""
    return map_row(
        record,
        variants,
        id_field=None if keying.manner == "usual" else keying.field,
        text_fields=source.options.text_fields,
        settings=source.options.settings,
        allow_blank=True,
        by_content=keying == (None, "chosen"),
    )


def _found(source: Source, records: Sequence[Record]) -> Keying:
    """A field called "id", or else the first like `sku` or `job_id` that differs in every record of the file."""
    if any(field_key(name) in ID_NAMES for name in records[0]):
        return _BY_USUAL_FIELD
    sample = [Row("", 0, record) for record in records]
    key = next((name for name in records[0] if _may_be_key(name) and not _fault(name, sample)), None)
    # A repeat further down would lose a record, and reading twice costs little beside embedding.
    return Keying(key, "guessed") if key and not _fault(key, _rows(source)) else BY_CONTENT


def _continued(source: Source, known: Keying, records: Sequence[Record]) -> Keying:
    if known.field is None:
        return known
    field = find_field({name: None for record in records for name in record}, known.field)
    if field is None:
        raise _rekeyed(source, known, "it has no such field now")
    if known.manner != "chosen" and (fault := _fault(field, _rows(source))):
        raise _rekeyed(source, known, f"that now {fault}")
    return known._replace(field=field)


def _may_be_key(name: str) -> bool:
    return not set(name_words(name)[-1:]).isdisjoint(KEY_WORDS)


def _fault(name: str, rows: Iterable[Row]) -> str | None:
    """Why a field does not tell records apart, if it doesn't."""
    hashes, numbers, unit = array("q"), array("q"), ""
    for unit, number, record in rows:
        value = record.get(name)
        if type(value) not in (str, int) or not str(value).strip():
            return f"has no id at {unit} {number}"
        hashes.append(hash(str(value)))
        numbers.append(number)
    repeats = np.delete(numbers, np.unique(hashes, return_index=True)[1])
    return f"repeats at {unit} {repeats[0]}" if len(repeats) else None


def _flaw(source: Source, field: str | None) -> str:
    fault = field and _fault(field, _rows(source))
    return f', since "{field}" {fault}' if fault else ""


def _rows(source: Source) -> Iterator[Row]:
    return (row for row in read_rows(replace(source, note=lambda note: None)) if isinstance(row.value, dict))


def _documents(source: Source, keying: Keying, records: Iterable[Record]) -> Iterator[Document]:
    variants = Variants(source.options.settings)
    for record in records:
        with suppress(NumseekError):  # it is reported when its turn comes
            if mapped := map_keyed(source, keying, record, variants):
                yield mapped.document


def _same_record(old: Document, new: Document) -> bool:
    """Whether two documents were made of one record, though other fields may have been chosen for their texts."""
    if same_content(old, new):
        return True
    kept = {name: value for name, value in new.fields.items() if name in old.fields or value != old.text}
    if not same_content(old, replace(old, fields=kept)):
        return False
    words = set(" ".join(map(_all_text, new.fields.values())).split())
    return words.issuperset(old.text.split())


def _all_text(value: Any) -> str:
    return f"{as_text(value)} {' '.join(str(leaf) for _, leaf in leaves(value))}"


def _identity(keying: Keying) -> tuple[str, bool]:
    """Equal for keyings that give equal ids."""
    key = field_key(keying.field or "")
    return "id" if key in ID_NAMES else key, keying.manner == "per file"


def _ids_from(keying: Keying) -> str:
    if keying.field is None:
        return "their content"
    return f'"{keying.field}"' + " and the file's name" * (keying.manner == "per file")


def _flag(keying: Keying) -> str:
    return "--content-ids" if keying.field is None else f'--id "{keying.field}"'


def _rekeyed(source: Source, known: Keying, change: str) -> NumseekError:
    keep = "pass --content-ids" if known.field is None else "mend the file or the flags"
    return NumseekError(
        f"{source.name}: its records are in the index with ids from {_ids_from(known)}, and {change}, so old records "
        f"would stay beside new ones. To keep the ids, {keep}. To change them, pass --sync with --id FIELD or "
        "--content-ids"
    )
