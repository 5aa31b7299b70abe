"""Every write, sync and rename of an index goes through here, and so does every check of a stored file."""

import errno
import hashlib
import math
import mmap
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from numseek.indexer.cores import side_by_side
from numseek.indexer.errors import NumseekError
from numseek.indexer.retries import attempts

Chunk = bytes | memoryview
_Result = TypeVar("_Result")

SHARING_PATIENCE = 2.0  # seconds
_HEAD = 1 << 16
_WORTH_THREADS = 1 << 22  # bytes
_THREADS = 8  # counting the cores would slow a cold search
_CREATE = os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0)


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


@contextmanager
def reporting(directory: Path, verb: str) -> Iterator[None]:
    """Turn the system's errors into ours. Keep the caller's code outside it, so that its own errors stay its own."""
    try:
        yield
    except OSError as error:
        raise NumseekError(f"cannot {verb} the index {directory}: {error}") from error


def write_file(path: Path, chunks: Iterable[Chunk]) -> Fingerprint:
    """Create a file, never over another, and sync it."""
    digest, head, size = hashlib.sha256(), hashlib.sha256(), 0
    descriptor = os.open(path, _CREATE | os.O_EXCL, 0o666)
    try:
        for chunk in chunks:
            view = memoryview(chunk)
            digest.update(view)
            head.update(view[: max(_HEAD - size, 0)])
            size += len(view)
            _write_all(descriptor, view)
        _sync(descriptor)
    finally:
        os.close(descriptor)
    return Fingerprint(size, digest.hexdigest(), head.hexdigest())


def append(path: Path, data: bytes) -> None:
    """Add to a scratch file, without syncing it."""
    descriptor = os.open(path, _CREATE | os.O_APPEND | getattr(os, "O_NOFOLLOW", 0), 0o666)
    try:
        _write_all(descriptor, memoryview(data))
    finally:
        os.close(descriptor)


def replace_file(source: Path, target: Path) -> None:
    """Put one file in another's place, atomically."""
    _when_shared(lambda: source.replace(target))


def read_file(path: Path) -> bytes:
    """The content of a file that `replace_file` may be replacing."""
    return _when_shared(path.read_bytes)


def _when_shared(action: Callable[[], _Result]) -> _Result:
    """Windows refuses to replace a file while it is open, and to open one while it is replaced. Both soon pass."""
    for _ in attempts(SHARING_PATIENCE, pause=0.001, longest_pause=0.02):
        with suppress(PermissionError):
            return action()
    return action()


def _write_all(descriptor: int, view: memoryview) -> None:
    while view:
        view = view[os.write(descriptor, view) :]


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # there, fsync leaves the data in the drive's cache
        import fcntl

        with suppress(OSError):  # not every file system offers this
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def sync_directory(path: Path) -> None:
    """Make the names in a folder durable. Windows has no such step, and nor do some network file systems."""
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            _sync(descriptor)
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.ENOTSUP):
                raise
        finally:
            os.close(descriptor)


def verify(path: Path, expected: Fingerprint, *, whole: bool) -> None:
    """Check a file's size, and its whole content or just its head."""
    if (size := path.stat().st_size) != expected.size:
        raise damaged(path, f"has {size:,} bytes and should have {expected.size:,}")
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256") if whole else hashlib.sha256(file.read(_HEAD))
    if digest.hexdigest() != (expected.sha256 if whole else expected.head_sha256):
        raise damaged(path, "does not match its checksum")


def verify_all(directory: Path, files: Mapping[str, Fingerprint], *, whole_up_to: float = math.inf) -> None:
    """`verify` some files, side by side if they are large."""

    def check(name: str) -> None:
        verify(directory / name, files[name], whole=files[name].size <= whole_up_to)

    side_by_side(check, files, _THREADS if sum(file.size for file in files.values()) >= _WORTH_THREADS else 1)


def map_file(path: Path) -> mmap.mmap:
    """A read-only mapping, which stays valid after a later commit has removed the file."""
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
