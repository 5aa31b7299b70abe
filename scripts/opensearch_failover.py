"""Kills one node of three while two processes index and a third searches, and looks for lost documents.

It starts its own cluster on loopback and stops it afterwards. The exit status is 0 only if no acknowledged document
was lost, no search returned too few, and work went on after the kill.
"""

import json
import os
import subprocess
import sys
import time
import urllib.request
import zlib
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numseek import Index, NumseekError

PORT = 9210
SERVER_SCRIPT = Path(__file__).with_name("opensearch.sh")
NAME = "failover"
WRITERS, BATCH = 2, 100
SECONDS_BEFORE, SECONDS_AFTER = 30, 40


class StandInEncoder:
    """Keeps the cores for the cluster. What is tested here does not depend on the vectors' meaning."""

    name = "stand-in"

    def encode(self, texts: Sequence[str], /) -> NDArray[np.float32]:
        """A random vector for each text, the same every time."""
        return np.array([np.random.default_rng(zlib.crc32(text.encode())).normal(size=384) for text in texts], "f4")


def servers(*arguments: str) -> None:
    """Run opensearch.sh on this script's own ports."""
    subprocess.run([SERVER_SCRIPT, *arguments], env=os.environ | {"NUMSEEK_OPENSEARCH_PORT": str(PORT)}, check=True)


def node_url(node: int) -> str:
    """The URL of node 1, 2 or 3."""
    return f"http://127.0.0.1:{PORT + node - 1}"


def ask(node: int, path: str) -> Any:
    """A node's reply."""
    with urllib.request.urlopen(node_url(node) + path) as reply:
        return json.load(reply)


def batch(name: str) -> list[dict[str, str]]:
    """The documents of one `add`."""
    return [{"id": f"{name}-{n}", "text": f"Crate {name} weighs {n + 1} kg"} for n in range(BATCH)]


def write(url: str, writer: int, until: float) -> tuple[list[tuple[str, float, float]], list[str]]:
    """The name, start and end of each acknowledged batch, and the errors."""
    acknowledged, errors = [], []
    with Index(url, encoder=StandInEncoder()) as index:
        while (started := time.time()) < until:
            name = f"w{writer}b{len(acknowledged) + len(errors)}"
            try:
                index.add(batch(name))
                acknowledged.append((name, started, time.time()))
            except NumseekError as error:
                errors.append(str(error))
    return acknowledged, errors


def search(url: str, until: float) -> tuple[list[tuple[float, float, int]], list[str]]:
    """The start, end and total of each search that answered, and the errors."""
    answers, errors = [], []
    with Index(url, encoder=StandInEncoder()) as index:
        while (started := time.time()) < until:
            try:
                total = index.search("crate under 500 kg", strict=True).total
                answers.append((started, time.time(), total))
            except NumseekError as error:
                errors.append(str(error))
    return answers, errors


def missing_from(url: str, names: list[str]) -> int:
    """How many documents of these batches are absent or altered."""
    with Index(url, encoder=StandInEncoder()) as index:
        index.check()
        held = {hit.id: hit.text for hit in index.search("under 500 kg", len(index), strict=True)}
    return sum(held.get(record["id"]) != record["text"] for name in names for record in batch(name))


def run() -> bool:
    """Whether the cluster came through."""
    # The worst node to lose is the one that manages the cluster. Clients talk to another, as a load balancer would.
    victim = int(ask(1, "/_cat/cluster_manager?format=json")[0]["node"].removeprefix("node"))
    survivor = victim % 3 + 1
    url = f"{node_url(survivor)}/{NAME}?shards=3&replicas=1"
    with Index(url, encoder=StandInEncoder()) as index:
        index.add(batch("first"))
    ask(survivor, f"/_cluster/health/{NAME}?wait_for_status=green&timeout=120s")
    held = [
        row["prirep"] for row in ask(survivor, f"/_cat/shards/{NAME}?format=json") if row["node"] == f"node{victim}"
    ]

    until = time.time() + SECONDS_BEFORE + SECONDS_AFTER
    with ProcessPoolExecutor(WRITERS + 1) as pool:
        writing = [pool.submit(write, url, writer, until) for writer in range(WRITERS)]
        searching = pool.submit(search, url, until)
        time.sleep(SECONDS_BEFORE)
        servers("kill", str(victim))
        killed = time.time()
    batches = [each for writer in writing for each in writer.result()[0]]
    write_errors = [error for writer in writing for error in writer.result()[1]]
    answers, search_errors = searching.result()

    names = ["first", *(name for name, _, _ in batches)]
    short = sum(total < BATCH * (1 + sum(end < start for _, _, end in batches)) for start, _, total in answers)
    later = sum(start > killed for _, start, _ in batches), sum(start > killed for start, _, _ in answers)
    lost = missing_from(url, names)

    print(f"killed the cluster manager, which held {held.count('p')} primary and {held.count('r')} replica shards")
    print(f"acknowledged: {BATCH * len(names):,} documents, {BATCH * later[0]:,} of them after the kill")
    print(f"lost: {lost}")
    print(f"adds: {len(write_errors)} failed, the slowest took {max(end - start for _, start, end in batches):.1f} s")
    print(f"searches: {len(answers)} answered ({later[1]} after the kill), {len(search_errors)} failed, {short} short")
    print(*dict.fromkeys(write_errors + search_errors), sep="\n")

    servers("start", "3")
    ask(victim, f"/_cluster/health/{NAME}?wait_for_status=green&timeout=180s")
    lost_later = missing_from(f"{node_url(victim)}/{NAME}", names)
    print(f"lost, as the killed node tells it once it is back: {lost_later}")
    return not (lost or lost_later or short) and all(later)


if __name__ == "__main__":
    try:
        servers("start", "3")
        sys.exit(0 if run() else 1)
    finally:
        servers("stop")
