"""What the page shows of a record's fields: a title, a link, a few at a glance, and all of them on demand."""

import json
import re
from collections.abc import Collection, Mapping
from typing import Any

from numseek.indexer.document import Document
from numseek.indexer.records.hidden import without_hidden
from numseek.indexer.records.names import Role, field_key, listed, name_words, role_of
from numseek.indexer.records.siblings import Siblings, naming_fields
from numseek.indexer.records.values import leaves
from numseek.indexer.settings import DEFAULT_SETTINGS
from numseek.server.excerpts import whole_text

_GLANCE, _GLANCE_LENGTH = 5, 60
_TITLES = ("title", "name", "productname", "headline")
_WEB_ADDRESS = re.compile(r"https?://(?:[^\s/\\?#]*@)?(?P<host>[^\s/\\?#@]+)(?P<path>/[^\s?#]*)?(?:[?#]\S*)?", re.I)
_PICTURE_WORD = re.compile(r"(?:image|img|photo|picture|thumbnail|logo|poster)s?")
_PICTURE_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg)$", re.IGNORECASE)


def title_of(fields: Mapping[str, Any]) -> str | None:
    """The record's own name, if a field holds one."""
    titles = {field_key(name): value.strip() for name, value in fields.items() if isinstance(value, str)}
    return next((titles[key] for key in _TITLES if titles.get(key)), None)


def link_of(fields: Mapping[str, Any]) -> dict[str, Any] | None:
    """The first web address among the fields. That of a picture is taken only if there is no other."""
    links: list[dict[str, Any]] = [
        {"href": found[0], "label": cut(found["host"].removeprefix("www.")), "picture": _is_picture(name, found)}
        for name, value in leaves(without_hidden(fields))
        if (found := _address(value))
    ]
    return min(links, key=lambda link: link["picture"], default=None)


def at_a_glance(
    fields: Mapping[str, Any], shown: Collection[str | None], first: Collection[str]
) -> list[tuple[str, str]]:
    """A few short fields whose values are not `shown` already. Those in `first` lead; codes and flags come last."""
    visible = without_hidden(fields)
    label, naming = Siblings(visible, DEFAULT_SETTINGS).label, naming_fields(tuple(visible))

    def rank(name: str) -> tuple[bool, bool, bool]:
        is_minor = role_of(name) is Role.CODE or is_group_key(name) or isinstance(visible[name], bool)
        return name not in first, label(name) == name, is_minor

    texts = ((name, written(visible[name])) for name in sorted(visible, key=rank) if name not in naming)
    kept = [(name, text) for name, text in texts if 0 < len(text) <= _GLANCE_LENGTH and text not in shown]
    return [(cut(label(name)), text) for name, text in kept if any(map(str.isalnum, text)) and not _address(text)][
        :_GLANCE
    ]


def is_group_key(name: str) -> bool:
    """Whether shops' exports use this name for what the variants of a product share."""
    words = set(name_words(name))
    return bool(words & listed("handle") or (words & listed("product group") and words & listed("product key")))


def in_full(document: Document) -> dict[str, Any]:
    """A document's whole text, and every field that has a value."""
    fields = [
        {"name": name, "value": text, "href": found[0] if (found := _address(value)) else None}
        for name, value in document.fields.items()
        if (text := written(value))
    ]
    return {"text": whole_text(document.text), "fields": fields}


def written(value: object) -> str:
    """A field's value as text."""
    if isinstance(value, list):
        return ", ".join(map(written, value))
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)


def cut(text: str, length: int = _GLANCE_LENGTH) -> str:
    """The text, ending in an ellipsis if it is too long."""
    return text if len(text) <= length else f"{text[: length - 1]}…"


def _address(value: object) -> re.Match[str] | None:
    return _WEB_ADDRESS.fullmatch(value.strip()) if isinstance(value, str) else None


def _is_picture(name: str, address: re.Match[str]) -> bool:
    return any(map(_PICTURE_WORD.fullmatch, name_words(name))) or bool(_PICTURE_FILE.search(address["path"] or ""))
