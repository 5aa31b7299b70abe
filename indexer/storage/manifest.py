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
from numseek.indexer.storage.files import Fingerprint, damaged, read_file, replace_file, sync_directory, write_file

FORMAT_VERSION = 3
MANIFEST = "numseek.json"
LOCK = "numseek.lock"
# Nothing with another name is ever opened or removed.
SEGMENT_FILE = re.compile(r"numseek-[0-9a-f]{16}\.(arrays|records|jsonl|passages\.faiss|numbers\.faiss|codes|deleted)")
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
    format: int = FORMAT_VERSION

    @property
    def files(self) -> dict[str, Fingerprint]:
        """Every file of this commit."""
        return {name: fingerprint for segment in self.segments for name, fingerprint in segment.files.items()}


def names_in(directory: Path) -> list[str]:
    """What a folder holds, which is nothing if it does not exist."""
    try:
        return [path.name for path in directory.iterdir()]
    except (FileNotFoundError, NotADirectoryError):
        return []


def read_manifest_bytes(directory: Path) -> bytes | None:
    """The manifest as stored, or None where no index has been started."""
    for _ in range(2):  # a first writer may start between the read and the listing
        try:
            return read_file(directory / MANIFEST)
        except FileNotFoundError:
            if not any(map(SEGMENT_FILE.fullmatch, names_in(directory))):
                return None
        except NotADirectoryError:
            raise NumseekError(f"{directory} is a file, or is under one, and an index is a folder") from None
    raise damaged(directory / MANIFEST, "is missing")


def parse_manifest(directory: Path, stored: bytes) -> Manifest:
    """Check a manifest's version and checksum, and read it."""
    try:
        values = json.loads(stored)
        if "sha256" in values and values["format"] > FORMAT_VERSION and not _only_the_format_differs(values):
            raise NumseekError(
                f"the index {directory} has format {values['format']}, and this numseek reads up to format "
                f"{FORMAT_VERSION}. Upgrade numseek to open it."
            )
        del values["sha256"]
        whole = _serialised(values) == stored
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        if any(map(SEGMENT_FILE.fullmatch, names_in(directory))):
            raise damaged(directory / MANIFEST, "cannot be read as a manifest") from error
        raise NumseekError(
            f"{directory} is not a numseek index: its {MANIFEST} is some other file, or is damaged. "
            "Name a new or empty folder."
        ) from error
    if not whole:
        raise damaged(directory / MANIFEST, "does not match its checksum")
    try:
        return _manifest_of(values)
    except (ValueError, KeyError, TypeError, AttributeError, NumseekError) as error:
        raise NumseekError(
            f"the index {directory} has a {MANIFEST} that this numseek does not understand ({error}). "
            "If a newer numseek wrote it, upgrade."
        ) from error


def _only_the_format_differs(values: dict[str, Any]) -> bool:
    """Whether the checksum is that of a known format, so that its digit is damage and not a newer release's."""
    rest = {name: value for name, value in values.items() if name != "sha256"}
    known = (json.loads(_serialised(rest | {"format": version})) for version in range(1, FORMAT_VERSION + 1))
    return any(manifest["sha256"] == values["sha256"] for manifest in known)


def _manifest_of(values: dict[str, Any]) -> Manifest:
    segments = tuple(
        SegmentEntry(**entry | {"files": {name: Fingerprint(**file) for name, file in entry["files"].items()}})
        for entry in values["segments"]
    )
    manifest = Manifest(values["generation"], Header.from_dict(values["header"]), segments, values["format"])
    if not all(map(SEGMENT_FILE.fullmatch, manifest.files)) or any(
        segment.deleted not in (None, *segment.files) or f"{segment.stem}.arrays" not in segment.files
        for segment in segments
    ):
        raise ValueError("it names a file that is not the index's own")
    counts = manifest.generation, *(file.size for file in manifest.files.values())
    if manifest.format not in range(1, FORMAT_VERSION + 1) or any(
        type(count) is not int or count < 0 for count in counts
    ):
        raise ValueError("its format, its generation or a size is wrong")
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
    replace_file(pending, directory / MANIFEST)
    try:
        sync_directory(directory)
    except OSError as error:
        if not manifest.generation:
            raise
        raise NumseekError(
            f"the change to the index {directory} is visible, but may not survive a power cut: {error}"
        ) from error


def _serialised(values: dict[str, Any]) -> bytes:
    checksum = hashlib.sha256(json.dumps(values).encode()).hexdigest()
    return json.dumps(values | {"sha256": checksum}, indent=1).encode() + b"\n"
