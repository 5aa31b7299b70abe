"""The NumQ study's BM25: Lucene through pyserini, with pyserini's defaults.

Java runs in a child process, which is this module, so that its logging and its failures stay out of ours.
"""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from numseek.indexer.errors import NumseekError

_JAVA = 21
_K1, _B = 0.9, 0.4


def java_home() -> Path:
    """Where a Java that pyserini can use is installed: JAVA_HOME, or else that of `java` on the PATH."""
    advice = f"pyserini needs Java {_JAVA} or newer (conda-forge has openjdk={_JAVA}), in JAVA_HOME or on the PATH"
    home = os.environ.get("JAVA_HOME")
    if not (java := shutil.which("java", path=Path(home, "bin") if home else None)):
        raise NumseekError(f"{advice}; found none{' in JAVA_HOME' if home else ''}")
    about = subprocess.run([java, "-XshowSettings:properties", "-version"], capture_output=True, text=True).stderr
    version, folder = re.search(r"java\.specification\.version = (\d+)", about), re.search(r"java\.home = (.+)", about)
    if not version or not folder or int(version[1]) < _JAVA:
        raise NumseekError(f"{advice}; {java} is {f'Java {version[1]}' if version else 'not a working Java'}")
    return Path(folder[1].strip())


class Pyserini:
    """Talks to the child process, one line of JSON each way."""

    def __init__(self) -> None:
        if not all(map(importlib.util.find_spec, ("pyserini", "jnius"))):
            raise NumseekError('pyserini is not installed. In the numseek checkout, run: pip install ".[pyserini]"')
        environment = os.environ | {"JAVA_HOME": str(java_home())}
        self._folder = TemporaryDirectory(prefix="numseek-lucene-")
        self._log = Path(self._folder.name) / "log"
        with self._log.open("wb") as log:
            command = [sys.executable, "-P", "-m", __name__, self._folder.name]
            self._child = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, env=environment
            )

    def index(self, documents: Mapping[str, str], /) -> None:
        """Take a new corpus."""
        self._ids = list(documents)
        self._ask({"texts": list(documents.values())})

    def search(self, queries: Sequence[str], k: int, /) -> list[list[str]]:
        """The best ids for each query. Lucene leaves out documents that share no word with it."""
        return [[self._ids[position] for position in row] for row in self._ask({"queries": list(queries), "k": k})]

    def close(self) -> None:
        """Stop Java and delete its index."""
        self._child.kill()
        with suppress(BrokenPipeError):
            self._child.communicate()
        self._folder.cleanup()

    def _ask(self, request: Mapping[str, Any]) -> Any:
        assert self._child.stdin and self._child.stdout
        with suppress(BrokenPipeError):
            self._child.stdin.write(json.dumps(request).encode() + b"\n")
            self._child.stdin.flush()
        if not (reply := self._child.stdout.readline()):
            last_words = self._log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise NumseekError(f"pyserini stopped: {last_words[:300]}")
        return json.loads(reply)


def _serve(folder: Path) -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Java logs to standard output
    # These are the classes that pyserini's LuceneIndexer and LuceneSearcher wrap. Importing the wrappers would
    # load torch, transformers and openai, which BM25 does not use.
    from pyserini.pyclass import autoclass

    searcher: Any = None
    for line in sys.stdin:
        request, reply = json.loads(line), []
        if "texts" in request:
            if searcher is not None:
                searcher.close()
            indexer = autoclass("io.anserini.index.SimpleIndexer")(str(folder / "index"), False, 1)
            for position, text in enumerate(request["texts"]):
                # Lucene breaks ties by id as text, so padding makes them keep the corpus's order.
                indexer.addRawDocument(json.dumps({"id": f"{position:010}", "contents": text}))
            indexer.close()
            searcher = autoclass("io.anserini.search.SimpleSearcher")(str(folder / "index"))
            searcher.set_bm25(_K1, _B)
        else:
            reply = [[int(hit.docid) for hit in searcher.search(query, request["k"])] for query in request["queries"]]
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
