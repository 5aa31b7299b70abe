"""Records to documents: finding each one's id and text."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from numseek.indexer.content_ids import content_id
from numseek.indexer.document import Document
from numseek.indexer.errors import NumseekError
from numseek.indexer.limits import MAX_ID_CHARACTERS
from numseek.indexer.records.hidden import without_hidden
from numseek.indexer.records.names import ID_NAMES, TEXT_NAMES, Role, field_key, role_of
from numseek.indexer.records.text_fields import Text, as_text, text_of
from numseek.indexer.records.variants import Variants
from numseek.indexer.settings import DEFAULT_SETTINGS, Settings
from numseek.indexer.sources.values import as_mapping, plain_record

Patch = tuple[str, dict[str, Any]]  # an id, and the fields to set


class Mapped(NamedTuple):
    """A document, and the fields of its record that gave its id, its text and its title, and that it took over."""

    document: Document
    id_field: str | None
    text_fields: tuple[str, ...]
    title_fields: tuple[str, ...]
    taken_fields: tuple[str, ...]


def to_documents(records: Any, settings: Settings = DEFAULT_SETTINGS) -> Iterator[Document]:
    """Lazily turn strings, dicts, Documents or the rows of a DataFrame into documents.

    A lone string, dict or Document is one record. An error names the position of its record, from 1.
    """
    variants = Variants(settings)
    for position, record in enumerate(_each(records), 1):
        try:
            if isinstance(record, Document):
                yield checked_document(record)
            elif mapped := map_row(record, variants, settings=settings):
                yield mapped.document
        except NumseekError as error:
            raise NumseekError(f"record {position}: {error}") from None


def to_patches(records: Any) -> Iterator[Patch]:
    """The same for records that have an id and some fields."""
    for position, record in enumerate(_each(records), 1):
        try:
            yield patch_of(record.to_dict() if isinstance(record, Document) else record)
        except NumseekError as error:
            raise NumseekError(f"record {position}: {error}") from None


def patch_of(record: Any, id_field: str | None = None) -> Patch:
    """A record's id, and its other fields."""
    fields = _fields_of(record)
    names = [find_field(fields, id_field)] if id_field else _conventional_names(tuple(fields))[0]
    name = next((name for name in names if name and fields[name] is not None), None)
    if name is None:
        raise NumseekError(f"it has no {id_field or 'id'!r} to say which document to change")
    return _as_id(fields.pop(name)), fields


def map_row(record: Any, variants: Variants, **choices: Any) -> Mapped | None:
    """`map_record` for one of a source's records, which may continue a product. None if it only adds an image."""
    fields = _fields_of(record)
    taken = variants.taken_by(fields)
    return None if taken is None else _map_fields(fields, taken, **choices)


def map_record(record: Any, **choices: Any) -> Mapped:
    """Make a document of one record, on its own. The choices are those of `_map_fields`."""
    return _map_fields(_fields_of(record), {}, **choices)


def _fields_of(record: Any) -> dict[str, Any]:
    source = {"text": record} if isinstance(record, str) else as_mapping(record)
    if source is None:
        found = "null" if record is None else f"a value of type {type(record).__name__}"
        raise NumseekError(f"expected a string or a record with named fields, but found {found}")
    fields = plain_record(source)
    if fields.keys() == {"id", "text", "fields"} and isinstance(fields["fields"], dict):
        # What `Document.to_dict` wrote.
        inner = fields["fields"]
        if inner.keys().isdisjoint(("id", "text")):
            fields = {"id": fields["id"], "text": fields["text"], **inner}
    return fields


def _map_fields(
    fields: dict[str, Any],
    taken: Mapping[str, Any],
    *,
    id_field: str | None = None,
    text_fields: Sequence[str] = (),
    settings: Settings = DEFAULT_SETTINGS,
    allow_blank: bool = False,
    by_content: bool = False,
) -> Mapped:
    """Make a document of a record's own fields and those `taken` from its product. What is not named is found.

    A field that is only the id or only the text leaves the record. All others stay, for `where` to filter on.
    `allow_blank` accepts a record whose fields are all null, as a table's row with nothing but an id is.
    `by_content` makes the id from the record's own content even where a field is called "id".
    """
    own, fields = fields, {**fields, **taken}
    own_ids, own_texts = _conventional_names(tuple(fields))

    if id_field is not None:
        id_name = find_field(fields, id_field)
        if id_name is None or fields[id_name] is None:
            raise NumseekError(f"it has no {id_field!r} to serve as its id")
    else:
        id_name = next((name for name in own_ids if fields[name] is not None and not by_content), None)

    if text_fields:
        text, names, title = _chosen_text(fields, text_fields)
    else:
        shown = {name: value for name, value in without_hidden(fields).items() if name != id_name}
        text, names, title = text_of(shown, settings)
        if not names and not _may_lack_text(fields, id_name, allow_blank):
            hint = " (to change only these in stored records, use Index.update, PATCH or --update)"
            raise NumseekError(f"it has no text; its fields are {list_names(fields)}{hint}")

    document_id = content_id(own) if id_name is None else _as_id(fields[id_name])
    for name in own_ids:
        if name == id_name or fields[name] is None:
            del fields[name]
    if len(names) == 1 and names[0] in own_texts:
        fields.pop(names[0], None)
    elif own_texts and not fields.get(own_texts[0]):
        fields.pop(own_texts[0], None)
    return Mapped(Document(document_id, text, fields), id_name, names, title, tuple(taken))


def _chosen_text(fields: Mapping[str, Any], wanted: Sequence[str]) -> Text:
    names = tuple(name for each in wanted if (name := find_field(fields, each)) is not None)
    if not names:
        raise NumseekError(f"it has no {' or '.join(map(repr, wanted))} to serve as its text")
    return Text("\n".join(part for name in names if (part := as_text(fields[name]))), names)


def find_field(names: Iterable[str], wanted: str) -> str | None:
    """The name that is `wanted`, exactly or else apart from case and spacing."""
    matches = [name for name in names if field_key(name) == field_key(wanted)]
    return wanted if wanted in matches else next(iter(matches), None)


def list_names(names: Iterable[str]) -> str:
    """Field names for a message."""
    shown = [repr(name[:40]) for name in names]
    return ", ".join(shown[:20]) + (", ..." if len(shown) > 20 else "") or "none"


def _each(records: Any) -> Iterator[Any]:
    if isinstance(records, str | Mapping | Document):
        yield records
    elif hasattr(records, "itertuples"):  # pandas
        if any(name is not None and name not in records.columns for name in records.index.names):
            records = records.reset_index(allow_duplicates=True)
        if not records.columns.is_unique:
            raise NumseekError("the DataFrame has two columns of one name; rename or drop one")
        names = list(records.columns)
        # Unlike itertuples, a column's array keeps each value's own type.
        for row in zip(*(records[name].array for name in names), strict=True):
            yield dict(zip(names, row, strict=True))
    elif hasattr(records, "iter_rows"):  # polars
        yield from records.iter_rows(named=True)
    elif hasattr(records, "to_batches"):  # pyarrow
        for batch in records.to_batches(1024):
            yield from batch.to_pylist()
    elif isinstance(records, Iterable) and not isinstance(records, bytes | bytearray):
        yield from records
    else:
        raise NumseekError(f"expected strings, dicts or a DataFrame, but found a {type(records).__name__}")


def checked_document(document: Document) -> Document:
    """The same with plain values. Raises if it passes a limit."""
    if not isinstance(document.text, str) or not isinstance(document.fields, Mapping):
        raise NumseekError("a Document's text must be a string, and its fields a dict")
    # One record, so that they count together against the limits. No field has these names.
    plain = plain_record({**document.fields, "\0id": document.id, "\0text": document.text})
    return Document(_as_id(plain.pop("\0id")), plain.pop("\0text"), plain)


@lru_cache(maxsize=256)
def _conventional_names(names: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """The names that mean "id" and those that mean "text", best first."""
    ordered = sorted(names, reverse=True)  # "id" before "_id"
    ids, texts = (
        [name for key in keys for name in ordered if field_key(name) == key] for keys in (ID_NAMES, TEXT_NAMES)
    )
    return ids, texts


def _may_lack_text(fields: Mapping[str, Any], id_name: str | None, allow_blank: bool) -> bool:
    """Whether the record has a place for text that was left empty, as opposed to no such place."""
    others = {name: value for name, value in fields.items() if name != id_name}
    return (allow_blank or any(value is not None for value in others.values())) and any(
        value in (None, "") or role_of(name) in (Role.TITLE, Role.PROSE) for name, value in others.items()
    )


def _as_id(value: Any) -> str:
    if isinstance(value, dict) and value.keys() == {"$oid"}:  # a MongoDB export
        value = value["$oid"]
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise NumseekError(f"its id must be a string or a number, not {json.dumps(value)[:40]}")
    text = str(value)
    if not text.strip():
        raise NumseekError("its id is empty")
    if len(text) > MAX_ID_CHARACTERS:
        raise NumseekError(f"its id is over the limit of {MAX_ID_CHARACTERS} characters")
    return text
