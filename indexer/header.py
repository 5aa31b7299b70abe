"""What an index records about how it was built."""

from dataclasses import dataclass, fields
from typing import Any, Self

from numseek.indexer.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Header:
    """Vectors and quantities can be compared only with ones that were made the same way.

    `loadable` says whether `encoder` is a model that numseek can load by that name. `dimensions` is 0 until the first
    passage is stored. `extractor_version` is that of the oldest quantities in the index.
    """

    settings: Settings
    encoder: str
    loadable: bool
    dimensions: int
    extractor_version: int

    def to_dict(self) -> dict[str, Any]:
        """This header as JSON values."""
        return {item.name: getattr(self, item.name) for item in fields(self)} | {"settings": self.settings.to_dict()}

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        """The inverse of `to_dict`."""
        values = values | {"settings": Settings.from_dict(values["settings"])}
        header = cls(**values)
        for item in fields(header):
            if type(getattr(header, item.name)) is not item.type:
                raise TypeError(f"{item.name} has the wrong type")
        return header
