"""The benchmarks by name."""

import os
import platform
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from numseek.eval.bench import (
    batches,
    cluster,
    counting,
    documents,
    indexing,
    interfaces,
    processes,
    prose,
    reading,
    searching,
    storefront,
)
from numseek.eval.bench.report import Report
from numseek.eval.bench.setup import Setup

BENCHMARKS: dict[str, Callable[[Setup], Report]] = {
    "extraction": reading.extraction,
    "parsing": reading.parsing,
    "indexing": indexing.indexing,
    "search": searching.search,
    "recall": searching.recall,
    "facets": counting.facets,
    "storefront": storefront.storefront,
    "ratios": storefront.ratios,
    "updates": storefront.updates,
    "reader": prose.reader,
    "cold": processes.cold,
    "memory": processes.memory,
    "batch": batches.batch,
    "growth": indexing.growth,
    "pdf": documents.pdf,
    "adds": indexing.adds,
    "serving": processes.serving,
    "interfaces": interfaces.interfaces,
    "cluster": cluster.cluster,
}
_PACKAGES = (
    "numseek",
    "numpy",
    "faiss-cpu",
    "onnxruntime",
    "qdrant-edge-py",
    "sentence-transformers",
    "torch",
    "quantulum3",
)


def machine() -> dict[str, str | int | None]:
    """The hardware and the versions that the figures hold for."""
    found: dict[str, str | int | None] = {"processor": platform.machine(), "cores": os.cpu_count()}
    with suppress(OSError, IndexError):
        found["processor"] = Path("/proc/cpuinfo").read_text().split("model name")[1].splitlines()[0].strip(" \t:")
    found["python"] = platform.python_version()
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found
