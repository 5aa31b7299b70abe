"""Opens the back end that a location names."""

import os
from collections.abc import Iterator
from pathlib import Path

from numseek.engine.backends.protocol import Backend
from numseek.indexer.analysis import Embedded
from numseek.indexer.errors import NumseekError

Location = str | os.PathLike[str]


def folder_of(location: Location) -> Path | None:
    """An index's folder, or None if it is on a cluster."""
    if isinstance(location, str) and location.lower().startswith(("http://", "https://")):
        return None
    return Path(os.path.expanduser(location))  # noqa: PTH111  unlike Path's, it never raises


def stored_batches(backend: Backend) -> Iterator[list[Embedded]]:
    """Every document of the latest commit, with its vectors."""
    snapshot = backend.snapshot()
    return snapshot.scan() if snapshot and snapshot.size else iter(())


def open_backend(path: Location) -> Backend:
    """The embedded back end for a folder, and OpenSearch for a URL."""
    if not isinstance(path, str | os.PathLike) or not os.fspath(path) or "\0" in os.fspath(path):
        raise NumseekError(f"an index is named by a folder's path or a cluster's URL, not {path!r}")
    if folder_of(path) is None:
        from numseek.engine.backends.opensearch.backend import OpenSearchBackend

        return OpenSearchBackend(str(path))
    from numseek.engine.backends.embedded.backend import EmbeddedBackend

    return EmbeddedBackend(Path(path))
