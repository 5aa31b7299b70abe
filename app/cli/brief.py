"""Opens an index for a command that asks one thing and exits, so that starting is most of its time."""

import gc
import os
import threading
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from numseek.engine.index import Index


def briefly_opened(location: str, *, encodes: bool = False) -> "Index":
    """The index. If the command `encodes`, the default model loads while the engine is being imported."""
    gc.disable()  # nearly all that starting allocates stays in use
    click.get_current_context().call_on_close(_collect_again)
    # NumPy and FAISS would each start a pool of threads, which spin on the other cores and do nothing for one query.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if encodes:
        from numseek.indexer.encoders.minilm import preload

        threading.Thread(target=preload).start()
    from numseek.engine.index import Index

    return Index(location, create=False)


def _collect_again() -> None:
    gc.freeze()  # or the next allocation would have it all looked through
    gc.enable()
