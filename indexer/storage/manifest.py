"""The one file that says which segments make up an index. Replacing it is the commit."""

import hashlib
import json
import re
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numseek.indexer.errors import NumseekError
from numseek.indexer.header import Header
from numseek.indexer.storage.files import Fingerprint, damaged, sync_directory, write_file

FORMAT_VERSION = 1
MANIFEST = "numseek.json"
LOCK = "numseek.lock"
# Nothing with another name is ever opened or removed.
SEGMENT_FILE = re.compile(r"numseek-[0-9a-f]{16}\.(arrays|jsonl|passages\.faiss|numbers\.faiss|codes|deleted)")
SCRATCH_FILE = re.compile(r"numseek-[0-9a-f]{16}\.(pending|resume)")


def new_stem() -> str:
    """A file name that no commit has used, so that a reader can never mistake one file for another."""
    return f"numseek-{secrets.token_hex(8)}"


@dataclass(frozen=True)
class SegmentEntry:
    """A segment's files by name. `deleted` names the one that marks its deleted documents, if any are."""

    stem: str
    files: dict[str, Fingerprint]
    nekg_version: int
    deleted: str | None = None


@dataclass(frozen=True)
class Manifest:
    """One commit. Generation 0 only claims the folder, while the first commit is being written."""

    generation: int
    header: Header
    segments: tuple[SegmentEntry, ...] = ()

    @property
    def files(self) -> dict[str, Fingerprint]:
        """Every file of this commit."""
        return {name: fingerprint for segment in self.segments for name, fingerprint in segment.files.items()}


def read_manifest_bytes(directory: Path) -> bytes | None:
    """The manifest as stored, or None where no index has been started."""
    for _ in range(2):  # a first writer may start between the read and the listing
        try:
            return (directory / MANIFEST).read_bytes()
        except FileNotFoundError:
            if not directory.is_dir() or not any(SEGMENT_FILE.fullmatch(path.name) for path in directory.iterdir()):
                return None
        except NotADirectoryError:
            raise NumseekError(f"{directory} is a file, and an index is a folder") from None
    raise damaged(directory / MANIFEST, "is missing")


def parse_manifest(directory: Path, stored: bytes) -> Manifest:
    """Check a manifest's version and checksum, and read it."""
    try:
        values = json.loads(stored)
        if values["format"] > FORMAT_VERSION:
            raise NumseekError(
                f"the index {directory} has format {values['format']}, and this numseek reads up to format "
                f"{FORMAT_VERSION}. Upgrade numseek to open it."
            )
        del values["sha256"]
        if _serialised(values) != stored:
            raise damaged(directory / MANIFEST, "does not match its checksum")
        segments = tuple(
            SegmentEntry(**entry | {"files": {name: Fingerprint(**file) for name, file in entry["files"].items()}})
            for entry in values["segments"]
        )
        manifest = Manifest(values["generation"], Header.from_dict(values["header"]), segments)
        if not all(map(SEGMENT_FILE.fullmatch, manifest.files)):
            raise damaged(directory / MANIFEST, "names a file that is not the index's own")
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise damaged(directory / MANIFEST, "cannot be read as a manifest") from error
    return manifest


def publish(directory: Path, manifest: Manifest) -> None:
    """Swap the manifest in, once everything that it names is durable."""
    segments = [
        vars(segment) | {"files": {name: fingerprint._asdict() for name, fingerprint in segment.files.items()}}
        for segment in manifest.segments
    ]
    values = {
        "format": FORMAT_VERSION,
        "generation": manifest.generation,
        "header": manifest.header.to_dict(),
        "segments": segments,
    }
    pending = directory / f"{new_stem()}.pending"
    write_file(pending, [_serialised(values)])
    sync_directory(directory)
    pending.replace(directory / MANIFEST)
    sync_directory(directory)


def _serialised(values: dict[str, Any]) -> bytes:
    checksum = hashlib.sha256(json.dumps(values).encode()).hexdigest()
    return json.dumps(values | {"sha256": checksum}, indent=1).encode() + b"\n"
