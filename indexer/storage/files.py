"""Every write, sync and rename of an index goes through here, and so does every check of a stored file."""

import hashlib
import mmap
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from numseek.indexer.errors import NumseekError

Chunk = bytes | memoryview

_HEAD = 1 << 16


class Fingerprint(NamedTuple):
    """A file's size, its SHA-256, and that of its first 64 KiB, which is cheap to check in a file of any size."""

    size: int
    sha256: str
    head_sha256: str


def damaged(path: Path, cause: str) -> NumseekError:
    """The error for a stored file that is not as it was written."""
    return NumseekError(
        f"the index {path.parent} is damaged: {path.name} {cause}. Restore it from a backup, or rebuild it."
    )


def write_file(path: Path, chunks: Iterable[Chunk]) -> Fingerprint:
    """Create a file, never over another, and sync it."""
    digest, head, size = hashlib.sha256(), hashlib.sha256(), 0
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), 0o666)
    try:
        for chunk in chunks:
            view = memoryview(chunk)
            digest.update(view)
            head.update(view[: max(_HEAD - size, 0)])
            size += len(view)
            while view:
                view = view[os.write(descriptor, view) :]
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
    return Fingerprint(size, digest.hexdigest(), head.hexdigest())


def sync_directory(path: Path) -> None:
    """Make the names in a folder durable. Windows has no such step."""
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def verify(path: Path, expected: Fingerprint, *, whole: bool) -> None:
    """Check a file's size, and its whole content or just its head."""
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        if size != expected.size:
            raise damaged(path, f"has {size:,} bytes and should have {expected.size:,}")
        digest = hashlib.file_digest(file, "sha256") if whole else hashlib.sha256(file.read(_HEAD))
    if digest.hexdigest() != (expected.sha256 if whole else expected.head_sha256):
        raise damaged(path, "does not match its checksum")


def map_file(path: Path) -> mmap.mmap:
    """A read-only mapping, which stays valid after a later commit has removed the file."""
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
