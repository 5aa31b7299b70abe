"""An embedded index's folder: one writer at a time, and any number of readers that never wait for it."""

import stat
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from numseek.indexer.errors import NumseekError
from numseek.indexer.header import Header
from numseek.indexer.storage.commit import Commit
from numseek.indexer.storage.files import damaged, reporting, sync_directory, verify_all
from numseek.indexer.storage.lock import locked
from numseek.indexer.storage.manifest import (
    FORMAT_VERSION,
    LOCK,
    MANIFEST,
    SCRATCH_FILE,
    SEGMENT_FILE,
    Manifest,
    names_in,
    parse_manifest,
    publish,
    read_manifest_bytes,
)
from numseek.indexer.storage.segment import OlderSegment, Segment
from numseek.indexer.storage.writer import SegmentWriter

_LEFT_BY_FILE_MANAGERS = {".DS_Store", "Thumbs.db", "desktop.ini", "lost+found", ".gitkeep"}


class IndexDirectory:
    """Safe to share between threads."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._opened: tuple[bytes | None, Commit | None] = None, None
        self._opening = threading.Lock()

    def latest(self) -> Commit | None:
        """The newest commit, or None if there has been none."""
        with reporting(self.path, "read"):
            stored, commit = self._opened
            if read_manifest_bytes(self.path) == stored:
                return commit
            with self._opening:
                stored, commit = self._opened
                if read_manifest_bytes(self.path) != stored:  # or another thread has just opened it
                    _, commit = self._opened = self._open()
            return commit

    def release(self) -> None:
        """Let go of the open files. Searches in progress keep theirs."""
        self._opened = None, None

    def check(self) -> None:
        """Read every byte of the newest commit against its checksums."""
        with reporting(self.path, "read"):
            if self._on_newest(lambda manifest: verify_all(self.path, manifest.files)) is None:
                raise damaged(self.path / MANIFEST, "is missing")

    def _open(self) -> tuple[bytes | None, Commit | None]:
        _, previous = self._opened
        known = {segment.entry.stem: segment for segment in previous.segments} if previous else {}
        commits = []

        def open_segments(manifest: Manifest) -> None:
            opened = Segment if manifest.format == FORMAT_VERSION else OlderSegment
            segments = [
                known[entry.stem].at(entry) if entry.stem in known else opened(self.path, entry, manifest.header)
                for entry in manifest.segments
            ]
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
    def writer(
        self, choose_header: Callable[[Header | None], Header], *, patient: bool = False
    ) -> Iterator[SegmentWriter]:
        """Take the write lock. `choose_header` sees the stored header, if any, and gives the one to write.

        A `patient` caller waits for the lock for as long as it is held.
        """
        self.require_usable()
        with locked(self.path, patient=patient) as made:
            base = self.latest()
            header = choose_header(base.manifest.header if base else None)
            try:
                with reporting(self.path, "write"):
                    base = base or self._claim(header, made)
                    self._sweep()
                yield SegmentWriter(self.path, base, header)
            finally:
                with suppress(OSError, NumseekError):  # the next writer sweeps what is left
                    self._sweep()
                    self._withdraw_if_unused()

    def discard_journals(self) -> None:
        """Remove the embeddings that interrupted runs left. The caller holds the write lock."""
        with reporting(self.path, "write"):
            for name in filter(SCRATCH_FILE.fullmatch, names_in(self.path)):
                (self.path / name).unlink()

    def require_usable(self) -> None:
        """Refuse a folder of other things, so that numseek's files are never mixed with the user's."""
        with reporting(self.path, "read"):
            names = names_in(self.path)
            if (stored := read_manifest_bytes(self.path)) is not None:
                parse_manifest(self.path, stored)
                return
            others = [
                name for name in names if name not in _LEFT_BY_FILE_MANAGERS and not _is_leftover(self.path / name)
            ]
        if others:
            raise NumseekError(
                f"{self.path} is not a numseek index, and it holds other files, such as {min(others)}. "
                "Name a new or empty folder."
            )

    def _claim(self, header: Header, made: list[Path]) -> Commit:
        """Start an index. From here on, segments without a manifest mean damage, not a first commit that crashed."""
        for folder in {self.path, *made}:  # a writer that died may have made the folder
            with suppress(PermissionError):  # a parent need not be readable
                sync_directory(folder.parent)
        claim = Commit(Manifest(0, header))
        publish(self.path, claim.manifest)
        return claim

    def _sweep(self) -> None:
        """Remove our files that the stored manifest does not name. Only that tells if a failed swap took effect."""
        stored = read_manifest_bytes(self.path)
        needed = parse_manifest(self.path, stored).files if stored else {}
        unneeded = [name for name in names_in(self.path) if _is_swept(name) and name not in needed]
        if unneeded:
            sync_directory(self.path)  # the old manifest must not come back after its files have gone
        for name in unneeded:
            with suppress(OSError):  # Windows keeps a file that a reader has mapped
                (self.path / name).unlink()

    def _withdraw_if_unused(self) -> None:
        stored = read_manifest_bytes(self.path)
        if stored and not parse_manifest(self.path, stored).generation and not any(map(_is_swept, names_in(self.path))):
            sync_directory(self.path)  # nor must the files come back after the manifest has gone
            (self.path / MANIFEST).unlink()


def _is_swept(name: str) -> bool:
    return bool(SEGMENT_FILE.fullmatch(name) or (SCRATCH_FILE.fullmatch(name) and name.endswith(".pending")))


def _is_leftover(path: Path) -> bool:
    """Whether a first add may have made this, and then died or withdrawn. It makes no links, and an empty lock."""
    if path.name not in (MANIFEST, LOCK) and not SCRATCH_FILE.fullmatch(path.name):
        return _is_swept(path.name)
    try:
        status = path.lstat()
    except FileNotFoundError:
        return True
    return stat.S_ISREG(status.st_mode) and not (path.name == LOCK and status.st_size)
