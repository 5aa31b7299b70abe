"""The write lock. The operating system holds it, and drops it when its process dies."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from numseek.indexer.errors import NumseekError
from numseek.indexer.storage.files import reporting
from numseek.indexer.storage.manifest import LOCK

if TYPE_CHECKING:
    from filelock import BaseFileLock

LOCK_TIMEOUT = 30.0  # seconds
_ATTEMPTS = 100


@contextmanager
def locked(directory: Path, *, patient: bool = False) -> Iterator[list[Path]]:
    """Hold the lock, and give the folders that had to be made for it. Those that end up empty are removed again."""
    made: list[Path] = []
    try:
        with reporting(directory, "write"):
            lock = _acquire(directory, made, -1 if patient else LOCK_TIMEOUT)
        try:
            yield made
        finally:
            # Removed while still held: a waiter that then wins the old file sees that it has no name, and tries again.
            with suppress(OSError):
                (directory / LOCK).unlink()
            lock.release()
    finally:
        for folder in sorted(set(made), reverse=True):
            with suppress(OSError):
                folder.rmdir()


def _acquire(directory: Path, made: list[Path], timeout: float, attempts: int = _ATTEMPTS) -> "BaseFileLock":
    from filelock import FileLock, Timeout

    lock = FileLock(directory / LOCK)
    try:
        made += [folder for folder in (directory, *directory.parents) if not folder.exists()]
        directory.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=timeout, poll_interval=0.01)
    except Timeout:
        raise NumseekError(
            f"another writer has held the index {directory} for {LOCK_TIMEOUT:g} seconds; try again when it is done"
        ) from None
    except (FileNotFoundError, FileExistsError):  # another writer's first add failed, and it took the folder away
        if attempts == 1:
            raise
        return _acquire(directory, made, timeout, attempts - 1)
    return lock
