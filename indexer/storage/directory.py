"""An embedded index's folder: one writer at a time, and any number of readers that never wait for it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from numseek.indexer.errors import NumseekError
from numseek.indexer.header import Header
from numseek.indexer.storage.commit import Commit
from numseek.indexer.storage.files import damaged, sync_directory, verify
from numseek.indexer.storage.manifest import (
    LOCK,
    MANIFEST,
    SCRATCH_FILE,
    SEGMENT_FILE,
    Manifest,
    parse_manifest,
    publish,
    read_manifest_bytes,
)
from numseek.indexer.storage.segment import Segment
from numseek.indexer.storage.writer import SegmentWriter

LOCK_TIMEOUT = 30.0  # seconds
_LEFT_BY_FILE_MANAGERS = {".DS_Store", "Thumbs.db", "desktop.ini", "lost+found", ".gitkeep"}


class IndexDirectory:
    """Safe to share between threads."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._opened: tuple[bytes | None, Commit | None] = None, None
        self._opening = threading.Lock()

    def latest(self) -> Commit | None:
        """The newest commit, or None if there has been none."""
        with self._reporting("read"):
            stored, commit = self._opened
            if read_manifest_bytes(self.path) != stored:
                with self._opening:
                    _, commit = self._opened = self._open()
            return commit

    def release(self) -> None:
        """Let go of the open files. Searches in progress keep theirs."""
        self._opened = None, None

    def check(self) -> None:
        """Read every byte of the newest commit against its checksums."""

        def verify_all(manifest: Manifest) -> None:
            for name, fingerprint in manifest.files.items():
                verify(self.path / name, fingerprint, whole=True)

        with self._reporting("read"):
            self._on_newest(verify_all)

    def _open(self) -> tuple[bytes | None, Commit | None]:
        _, previous = self._opened
        known = {segment.entry.stem: segment for segment in previous.segments} if previous else {}
        commits = []

        def open_segments(manifest: Manifest) -> None:
            segments = [known[e.stem].at(e) if e.stem in known else Segment(self.path, e) for e in manifest.segments]
            commits.append(Commit(manifest, tuple(segments)))

        stored = self._on_newest(open_segments)
        return stored, commits[-1] if commits and commits[-1].manifest.generation else None

    def _on_newest(self, action: Callable[[Manifest], None]) -> bytes | None:
        """Run an action on a commit's files, again if a newer commit removes some of them meanwhile."""
        while (stored := read_manifest_bytes(self.path)) is not None:
            try:
                action(parse_manifest(self.path, stored))
                break
            except (FileNotFoundError, NumseekError) as error:
                if read_manifest_bytes(self.path) != stored:
                    continue
                if isinstance(error, FileNotFoundError):
                    raise damaged(Path(error.filename), "is missing") from error
                raise
        return stored

    @contextmanager
    def writer(self, choose_header: Callable[[Header | None], Header]) -> Iterator[SegmentWriter]:
        """Take the write lock. `choose_header` sees the stored header, if any, and gives the one to write."""
        with self._reporting("write"), self._locked():
            base = self.latest()
            header = choose_header(base.manifest.header if base else None)
            try:
                if base is None:
                    # From here on, segments without a manifest mean damage, and not a first commit that crashed.
                    base = Commit(Manifest(0, header))
                    publish(self.path, base.manifest)
                self._sweep()
                yield SegmentWriter(self.path, base, header)
            finally:
                with suppress(OSError, NumseekError):  # the next writer sweeps what is left
                    self._sweep()
                    self._withdraw_if_unused()

    def discard_journals(self) -> None:
        """Remove the embeddings that interrupted runs left. The caller holds the write lock."""
        for path in self.path.iterdir():
            if SCRATCH_FILE.fullmatch(path.name):
                path.unlink()

    def require_usable(self) -> None:
        """Refuse a folder of other things, so that numseek's files are never mixed with the user's."""
        with self._reporting("read"):
            names = [path.name for path in self.path.iterdir()] if self.path.is_dir() else []
            if read_manifest_bytes(self.path) is not None:
                return
        others = [name for name in names if not (_is_ours(name) or name in _LEFT_BY_FILE_MANAGERS)]
        if others:
            raise NumseekError(
                f"{self.path} is not a numseek index, and it holds other files, such as {min(others)}. "
                "Name a new or empty folder."
            )

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        self.require_usable()
        missing = [folder for folder in (self.path, *self.path.parents) if not folder.exists()]
        self.path.mkdir(parents=True, exist_ok=True)
        for folder in missing:
            sync_directory(folder.parent)
        # The operating system holds this lock, and drops it when its process dies.
        lock = FileLock(self.path / LOCK)
        try:
            lock.acquire(timeout=LOCK_TIMEOUT, poll_interval=0.01)
        except Timeout:
            raise NumseekError(
                f"another writer has held the index {self.path} for {LOCK_TIMEOUT:g} seconds; try again when it is done"
            ) from None
        try:
            yield
        finally:
            lock.release()

    def _sweep(self) -> None:
        """Remove our files that the stored manifest does not name. Only that tells if a failed swap took effect."""
        stored = read_manifest_bytes(self.path)
        needed = parse_manifest(self.path, stored).files if stored else {}
        unneeded = [
            path
            for path in self.path.iterdir()
            if _is_ours(path.name) and path.name not in (*needed, MANIFEST, LOCK) and path.suffix != ".resume"
        ]
        if unneeded:
            sync_directory(self.path)  # the old manifest must not come back after its files have gone
        for path in unneeded:
            with suppress(PermissionError):  # Windows keeps a file that a reader has mapped
                path.unlink()

    def _withdraw_if_unused(self) -> None:
        stored = read_manifest_bytes(self.path)
        if stored and parse_manifest(self.path, stored).generation == 0:
            (self.path / MANIFEST).unlink()

    @contextmanager
    def _reporting(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise NumseekError(f"cannot {verb} the index {self.path}: {error}") from error


def _is_ours(name: str) -> bool:
    return name in (MANIFEST, LOCK) or bool(SEGMENT_FILE.fullmatch(name) or SCRATCH_FILE.fullmatch(name))
