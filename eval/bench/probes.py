"""Measurements that need a process of their own. `run` starts one, which comes back here as the main module."""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from numseek.indexer.errors import NumseekError

# The same as the installed `numseek` script, wherever that was put.
NUMSEEK = (sys.executable, "-P", "-c", "from numseek.cli.main import main; main()")

_STATUS = Path("/proc/self/status")
_SAMPLE_EVERY = 0.02  # seconds


def timed(command: Sequence[object], given: str = "") -> tuple[float, str]:
    """A command's wall time and its output."""
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), input=given, capture_output=True, text=True, check=False)
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
        raise NumseekError(f"a benchmark's process failed: {cause}")
    return time.perf_counter() - start, done.stdout


def run(probe: Callable[..., float | None], **arguments: object) -> dict[str, float]:
    """Call one of this module's probes in a new process. Gives its "seconds" and its peak private "bytes"."""
    request = json.dumps([probe.__name__, arguments], default=str)
    figures: dict[str, float] = json.loads(timed([sys.executable, "-P", "-m", __name__], request)[1].splitlines()[-1])
    return figures


def build(source: str, index: str) -> None:
    """Index a file of generated products."""
    from numseek.engine.index import Index
    from numseek.eval.bench.products import StandInEncoder
    from numseek.indexer.sources.reader import Reader
    from numseek.indexer.sources.source import ReadOptions

    Index(index, encoder=StandInEncoder()).add(Reader([source], ReadOptions()))


def search(index: str, queries: list[str], k: int) -> None:
    """Run queries, with the model loaded to encode them."""
    from numseek.engine.index import Index

    with Index(index, create=False) as opened:
        for query in queries:
            opened.search(query, k)


def encode(source: str) -> float:
    """Encode a file's texts with sentence-transformers. Importing it and loading the model are not counted."""
    from numseek.indexer.encoders.minilm import NAME
    from numseek.indexer.errors import require

    model = require("sentence_transformers", "bench").SentenceTransformer(NAME, device="cpu")
    with Path(source).open(encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    start = time.perf_counter()
    model.encode(texts)
    return time.perf_counter() - start


def _private_bytes() -> int:
    """Memory that is the process's own, without mapped files. Only Linux tells; elsewhere this is all it has held."""
    if _STATUS.exists():
        return 1024 * int(_STATUS.read_text().partition("RssAnon:")[2].split()[0])
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _measured(name: str, arguments: dict[str, Any]) -> dict[str, float]:
    probes: dict[str, Callable[..., float | None]] = {"build": build, "search": search, "encode": encode}
    peak = 0

    def watch() -> None:
        nonlocal peak
        while True:
            peak = max(peak, _private_bytes())
            time.sleep(_SAMPLE_EVERY)

    if name != "encode":
        threading.Thread(target=watch, daemon=True).start()
    start = time.perf_counter()
    seconds = probes[name](**arguments) or time.perf_counter() - start
    return {"seconds": seconds, "bytes": max(peak, _private_bytes())}


if __name__ == "__main__":
    print(json.dumps(_measured(*json.load(sys.stdin))))
