"""Which files a stored document came from, and how it got its id."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from numseek.indexer.document import Document
from numseek.indexer.terms import key_of

StoredOrigins = list[list[Any]]

_MOST_ORIGINS = 8  # a row that every daily export repeats remembers only the latest


class Keying(NamedTuple):
    """How a file's records get their ids: from `field`, or from their content if that is None.

    A "usual" field has a name such as `id`. A "per file" one was guessed, and its values follow the file's name.
    """

    field: str | None
    manner: Literal["usual", "guessed", "per file", "chosen", "whole file"]


class Origin(NamedTuple):
    """A file as `Home` names it, and the sheets or the list that were picked in it, if any were.

    `route` is the full path by which it was reached, links and all. It still holds after the index has moved alone, or
    a link has been repointed.
    """

    file: str
    part: str
    keying: Keying
    route: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class FileDocument(Document):
    """A document as it is stored when it was read from files. Several hold it if they have the very same record."""

    origins: tuple[Origin, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """This document as JSON values, for `stored_document`."""
        origins = [[file, part, *keying, route] for file, part, keying, route in self.origins]
        return Document.to_dict(self) | {"origins": origins}


class Home:
    """Names files from the folder that holds the index, so that the two can move together, or else in full."""

    def __init__(self, index: Path | None) -> None:
        self._folder = Path(os.path.realpath(index)).parent if index else None

    def name_of(self, path: Path) -> str:
        """A file's name, whichever path leads to its folder."""
        path = path.parent.resolve() / path.name
        if self._folder and path.is_relative_to(self._folder):
            path = path.relative_to(self._folder)
        return storable(path.as_posix())

    def path_of(self, name: str) -> Path:
        """The inverse of `name_of`."""
        return self._folder / name if self._folder else Path(name)


def route_to(name: str | Path) -> str:
    """An `Origin`'s route."""
    return storable(Path(os.path.abspath(name)).as_posix())  # noqa: PTH100 (Path's own would follow links)


def storable(path: str) -> str:
    """A path with the bytes that are not text escaped."""
    return path.encode(errors="surrogateescape").decode(errors="backslashreplace")


def stored_document(id_: str, text: str, fields: Mapping[str, Any], origins: StoredOrigins | None) -> Document:
    """The inverse of `to_dict`, for either kind of document."""
    if origins is None:
        return Document(id_, text, fields)
    read = (Origin(file, part, Keying(field, manner), *route) for file, part, field, manner, *route in origins)
    return FileDocument(id_, text, fields, tuple(read))


def origins_of(document: Document) -> tuple[Origin, ...]:
    """There are none for a document from Python, HTTP or a pipe, or from a numseek that did not record them."""
    return document.origins if isinstance(document, FileDocument) else ()


def with_origins(document: Document, origins: tuple[Origin, ...] = ()) -> Document:
    """The same content, from these files."""
    parts = document.id, document.text, document.fields
    return FileDocument(*parts, origins) if origins else Document(*parts)


def joined_origins(old: Document, new: Document) -> tuple[Origin, ...]:
    """The origins of a document that was read again without a change."""
    by_source = {origin[:2]: origin for origin in (*origins_of(old), *origins_of(new))}
    return tuple(by_source.values())[-_MOST_ORIGINS:]


def origin_key(file: str, part: str) -> int:
    """The key that finds a source's documents among field values. No `where` can give it."""
    return key_of(f"origin {file}\0{part}")


def same_content(old: Document, new: Document) -> bool:
    """Whether two documents have equal text and fields."""
    # Python takes True for 1, and a filter does not.
    return (old.text, old.fields) == (new.text, new.fields) and (
        repr(sorted(old.fields.items())) == repr(sorted(new.fields.items()))
    )
