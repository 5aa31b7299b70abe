"""Fields that are stored and filtered on, but are neither evidence nor shown to a language model."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from numseek.indexer.document import Document
from numseek.indexer.records.values import name_key

# A record lists the names of its hidden fields under this one.
HIDDEN_FIELDS = "_hidden_fields"
_BETWEEN_NAMES = re.compile(r"""[][,;|"']""")


def without_hidden(fields: Mapping[str, Any]) -> Mapping[str, Any]:
    """A record's fields without those that it hides, and without their list.

    Names are matched as `where` matches them, and a cell may list them as text, since a slip here would be a leak.
    """
    names = fields.get(HIDDEN_FIELDS)
    if names is None:
        return fields
    listed = names if isinstance(names, list) else [names, *_BETWEEN_NAMES.split(str(names))]
    shown: Mapping[str, Any] = _without(fields, {name_key(str(name)) for name in (HIDDEN_FIELDS, *listed)}, "")
    return shown


def _without(value: Any, hidden: set[int], path: str) -> Any:
    if isinstance(value, list):
        return [_without(item, hidden, path) for item in value]
    if not isinstance(value, Mapping):
        return value
    kept = (name for name in value if name_key(f"{path}{name}") not in hidden)
    return {name: _without(value[name], hidden, f"{path}{name}.") for name in kept}


def shown(document: Document) -> Document:
    """A document as anybody but a Python caller sees it."""
    return replace(document, fields=without_hidden(document.fields))
