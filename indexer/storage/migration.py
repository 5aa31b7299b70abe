"""Brings an index of an older format up to date, from its stored text and vectors. Nothing is embedded again."""

import os
import tempfile
from pathlib import Path

from numseek.indexer.header import Header
from numseek.indexer.ingestion import rewrite
from numseek.indexer.storage.commit import Commit
from numseek.indexer.storage.directory import IndexDirectory
from numseek.indexer.storage.manifest import FORMAT_VERSION


def is_older(commit: Commit | None) -> bool:
    """Whether a commit has to be migrated before it can be searched or changed."""
    return commit is not None and commit.manifest.format < FORMAT_VERSION


def migrate(directory: IndexDirectory) -> None:
    """Rewrite the index in one commit, so that a crash leaves the older one whole."""
    with directory.writer(lambda stored: _renewed(directory.latest(), stored), patient=True) as writer:
        if (older := directory.latest()) and is_older(older):  # or another process was first
            writer.start_afresh()
            rewrite(older.scan(), writer)
            writer.commit()


def migrated_copy(older: Commit) -> Commit | None:
    """A private copy in today's format, for a folder that cannot be written. Its open files outlive their names."""
    with tempfile.TemporaryDirectory(prefix="numseek-", ignore_cleanup_errors=True) as scratch:
        copy = IndexDirectory(Path(scratch))
        with copy.writer(lambda _: older.manifest.header.read_afresh()) as writer:
            rewrite(older.scan(), writer)
            writer.commit()
        return copy.latest()


def is_writable(directory: IndexDirectory) -> bool:
    """Whether the folder may be changed. One that nobody may write to is left alone even by the superuser."""
    return os.access(directory.path, os.W_OK) and bool(directory.path.stat().st_mode & 0o222)


def _renewed(commit: Commit | None, stored: Header | None) -> Header:
    assert stored is not None
    return stored.read_afresh() if is_older(commit) else stored
