"""Ids for records that have none."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from numseek.indexer.document import Document
from numseek.indexer.records.names import TEXT_NAMES, field_key
from numseek.indexer.text_cache import text_cache

_CONTENT_ID = re.compile("[0-9a-f]{20}")
# What `field_key` drops of a unit, besides currency signs: other signs, the case of mW and Gb, and the stroke of (m/s).
_UNIT_MARK = re.compile(r"""[%‰°′″]|\bm(?=[A-ZΩ][a-z]{0,2}\b)|(?<=\b[KMGT])b\b|[/'"](?=[^()\[\]]{0,20}[)\]])""")


def content_id(fields: Mapping[str, Any]) -> str:
    """The same for the same content, however its columns are ordered, spelled or typed."""
    content = sorted(
        json.dumps([field_key(name), _bare(value)], sort_keys=True)
        for name, value in fields.items()
        if value not in (None, "")
    )
    return _digest("".join(content))


def id_with_units(document: Document) -> str | None:
    """The id to take if a record that differs only in a header's unit has the content id. None if it can't be one.

    `content_id` is blind to the difference between `Price ($)` and `Price (€)`, and stored ids depend on it.
    """
    if not _CONTENT_ID.fullmatch(document.id):
        return None
    marked = [_marked(name) for name, value in document.fields.items() if value not in (None, "")]
    return _digest(json.dumps([document.id, sorted(filter(None, marked))]))


def has_content_id(document: Document) -> bool:
    """Whether a document's id was made from its record, whose text may have had a field of its own."""
    records = document.fields, *({**document.fields, name: document.text} for name in TEXT_NAMES)
    return any(content_id(record) == document.id for record in records)


def _bare(value: Any) -> Any:
    value = getattr(value, "bare", value)  # a workbook's number, without the unit of its cell's format
    return int(value) if isinstance(value, float) and value.is_integer() else value


@text_cache
def _marked(name: str) -> str:
    signs = [sign for sign in unicodedata.normalize("NFKC", name) if unicodedata.category(sign) == "Sc"]
    marks = "".join(signs + _UNIT_MARK.findall(name))
    return marks and f"{field_key(name)} {marks}"


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=10).hexdigest()
