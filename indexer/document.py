"""A document as an index stores it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Document:
    """One searchable record.

    Attributes:
        id: Unique in an index.
        text: What is split into passages, embedded and read for quantities.
        fields: The record's other JSON values. They are stored, and `where` filters on them.
    """

    id: str
    text: str
    fields: Mapping[str, Any] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        """This document as JSON values."""
        return {"id": self.id, "text": self.text, "fields": dict(self.fields)}
