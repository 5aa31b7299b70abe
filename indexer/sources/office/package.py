"""The zip archives of XML that Word and PowerPoint save."""

import posixpath
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple
from xml.etree.ElementTree import Element

from numseek.indexer.errors import NumseekError, require
from numseek.indexer.limits import MAX_RECORD_CHARACTERS
from numseek.indexer.sources.prose import check_size
from numseek.indexer.sources.source import Source
from numseek.indexer.sources.streams import check_expansion

_FORMATS_BY_FOLDER = {"word": "docx", "ppt": "pptx", "xl": "xlsx"}
_COMPOUND_FILE_MAGIC = b"\xd0\xcf\x11\xe0"
_NODES_ALLOWED, _NODES_PER_BYTE, _MOST_NODES = 500_000, 25, 10_000_000


class Link(NamedTuple):
    """From one part of a package to another, whose `kind` is a word such as "styles"."""

    kind: str
    part: str


class Package:
    """The parts of one file, by their paths."""

    def __init__(self, source: Source, archive: zipfile.ZipFile) -> None:
        self._source, self._archive = source, archive
        self._bytes_read = self._nodes = 0
        self._most_nodes = min(max(_NODES_ALLOWED, _NODES_PER_BYTE * source.path.stat().st_size), _MOST_NODES)

    def count(self, nodes: int) -> None:
        """Refuse a file before its trees fill the memory."""
        self._nodes += nodes
        if self._nodes > self._most_nodes:
            raise NumseekError(
                f"{self._source.name}: it is over the limit of {self._most_nodes:,} XML tags and attributes for a file "
                "of its size"
            )

    def read(self, part: str) -> Element:
        """A part's tree. Names lose their namespaces, which differ between the format's two editions.

        An attribute that holds the id of a link is named "link".
        """
        self._bytes_read += self._archive.getinfo(part).file_size  # A part may be linked to many times.
        check_size(self._source, self._bytes_read, MAX_RECORD_CHARACTERS)
        xml = self._archive.read(part)
        self.count(xml.count(b"<") + xml.count(b"="))
        root: Element = require("defusedxml.ElementTree", "files").fromstring(xml)
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
            element.attrib = {
                "link" if name.endswith(("relationships}id", "relationships}dm")) else name.rpartition("}")[2]: value
                for name, value in element.attrib.items()
            }
        return root

    def links(self, part: str = "") -> dict[str, Link]:
        """The parts that a part refers to, by id. Without one, those of the package itself."""
        folder, name = posixpath.split(part)
        try:
            listed = self.read(posixpath.join(folder, "_rels", f"{name}.rels"))
        except KeyError:
            return {}
        return {
            link.attrib["Id"]: Link(
                posixpath.basename(link.attrib["Type"]),
                posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/"),
            )
            for link in listed
            if link.get("TargetMode") != "External"
        }

    def linked(self, part: str, *kinds: str) -> list[str]:
        """The parts of some kinds that a part refers to."""
        return [link.part for link in self.links(part).values() if link.kind in kinds]


def office_format(source: Source) -> str | None:
    """Which program's file a zip archive is, whatever its name says."""
    # The reader that follows reports a damaged archive. The second error is zipfile's for an unknown zip version.
    with suppress(zipfile.BadZipFile, NotImplementedError, ValueError), zipfile.ZipFile(source.path) as archive:
        folders = (name.partition("/")[0] for name in archive.namelist())
        return next(filter(None, map(_FORMATS_BY_FOLDER.get, folders)), None)
    return None


@contextmanager
def open_package(source: Source) -> Iterator[tuple[Package, str]]:
    """A file's package, and its main part."""
    with source.path.open("rb") as file:
        if file.read(4) == _COMPOUND_FILE_MAGIC:
            raise NumseekError(
                f"{source.name}: it needs a password, or is in the format of Office 2003; "
                "save a copy as docx or pptx without one"
            )
        with zipfile.ZipFile(file) as archive:
            check_expansion(source.name, sum(each.file_size for each in archive.infolist()), source.path.stat().st_size)
            package = Package(source, archive)
            yield package, package.linked("", "officeDocument")[0]


def children(element: Element) -> Iterator[Element]:
    """An element's children. Of content that is stored twice, for newer and older programs, the first."""
    for child in element:
        yield from child[0] if child.tag == "AlternateContent" and len(child) else [child]
