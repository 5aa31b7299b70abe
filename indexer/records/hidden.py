"""Fields that are stored and filtered on, but are neither evidence nor shown to a language model."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from numseek.indexer.document import Document

# A record lists the names of its hidden fields under this one.
HIDDEN_FIELDS = "_hidden_fields"


def without_hidden(fields: Mapping[str, Any]) -> Mapping[str, Any]:
    """A record's fields without those that it hides, and without their list."""
    names = fields.get(HIDDEN_FIELDS)
    if not isinstance(names, list):
        return fields
    hidden = {HIDDEN_FIELDS, *map(str, names)}
    return {name: value for name, value in fields.items() if name not in hidden}


def shown(document: Document) -> Document:
    """A document as anybody but a Python caller sees it."""
    return replace(document, fields=without_hidden(document.fields))
