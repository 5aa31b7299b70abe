"""Searches over HTTP and in process while the index changes, and checks every answer that the server gave."""

import json
import math
import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

import numpy as np

from numseek.engine.index import Index
from numseek.engine.search.results import Results
from numseek.eval.bench.clients import served

Batch = Sequence[Mapping[str, Any]]
Search = Callable[[str], bytes | None]

_K = 10
_ADDS = 10
_SCORE_TOLERANCE = 1e-4  # float32 sums differ in their last digits from one layout of segments to another


class _Answer(NamedTuple):
    """`states` are the numbers of adds that it may reflect, which include all that were done when it was asked."""

    query: str
    states: range
    body: bytes | None
    seconds: float


@dataclass
class _Run:
    adds_begun: int = 0
    adds_done: int = 0
    finished: bool = False
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    answers: list[_Answer] = field(default_factory=list)

    @property
    def rate(self) -> float:
        return len(self.answers) / self.seconds

    @property
    def cpu_ms(self) -> float:
        return 1000 * self.cpu_seconds / max(len(self.answers), 1)


def measure_serving(
    index: Path, queries: Sequence[str], additions: Batch, *, clients: int = 8, seconds: float = 20.0
) -> dict[str, Any]:
    """Three runs on copies of an index: one thread, `clients` threads, and `clients` connections to `numseek serve`.

    During each, `additions` arrive in ten commits and the index is compacted. The server's throughput is compared with
    the better of the other two. Its memory is read before each commit and at the end. CPU time includes the changes,
    and for HTTP both the server and its clients; unlike throughput, it hardly depends on what else a machine is doing.
    """
    batches = [additions[start::_ADDS] for start in range(_ADDS)]
    with tempfile.TemporaryDirectory() as scratch:
        one, many, remote, replayed = (Path(shutil.copytree(index, Path(scratch, name))) for name in "abcd")
        direct = [_in_process(path, queries, batches, count, seconds) for path, count in ((one, 1), (many, clients))]
        run, memory = _over_http(remote, queries, batches, clients, seconds)
        wrong = _count_wrong(replayed, batches, run.answers)
    median, slow = np.percentile([answer.seconds * 1000 for answer in run.answers], [50, 99]).tolist()
    return {
        "clients": clients,
        "requests": len(run.answers),
        "errors": sum(answer.body is None for answer in run.answers),
        "wrong_results": wrong,
        "queries_per_second": {"one_thread": direct[0].rate, "threads": direct[1].rate, "http": run.rate},
        "share_of_in_process": run.rate / max(other.rate for other in direct),
        "cpu_ms_per_query": {"one_thread": direct[0].cpu_ms, "threads": direct[1].cpu_ms, "http": run.cpu_ms},
        "latency_ms": {"p50": median, "p99": slow},
        "memory_mb": memory,
    }


def _in_process(path: Path, queries: Sequence[str], batches: list[Batch], clients: int, seconds: float) -> _Run:
    with Index(path, create=False) as index:

        def search(query: str) -> bytes:
            index.search(query, _K)
            return b""

        for query in queries:
            search(query)
        return _load([search] * clients, queries, batches, index.add, index.compact, seconds)


def _over_http(
    path: Path, queries: Sequence[str], batches: list[Batch], clients: int, seconds: float
) -> tuple[_Run, list[float]]:
    """Adds go through the server. The compaction is another process's commit to it."""
    memory = []
    with served(path) as server, Index(path, create=False) as index:

        def add(batch: Batch) -> None:
            memory.extend(_resident_mb(server.pid))
            with closing(server.connection()) as connection:
                server.ask(connection, "POST", "/documents", batch)

        connections = [server.connection() for _ in range(clients)]
        searches = [_client(connection) for connection in connections]
        for query in queries:
            searches[0](query)
        warm = _cpu_seconds(server.pid)
        run = _load(searches, queries, batches, add, index.compact, seconds)
        run.cpu_seconds += _cpu_seconds(server.pid) - warm
        memory.extend(_resident_mb(server.pid))
        for connection in connections:
            connection.close()
    return run, memory


def _client(connection: HTTPConnection) -> Search:
    def search(query: str) -> bytes | None:
        try:
            connection.request("GET", f"/search?{urlencode({'q': query, 'k': _K})}")
            response = connection.getresponse()
            body = response.read()
        except (OSError, HTTPException):
            connection.close()
            return None
        return body if response.status == 200 else None

    return search


def _load(
    clients: list[Search],
    queries: Sequence[str],
    batches: list[Batch],
    add: Callable[[Batch], object],
    compact: Callable[[], None],
    seconds: float,
) -> _Run:
    """Every client searches without pause, while the changes are made at even intervals."""
    run = _Run()

    def keep_searching(number: int) -> None:
        position = number * len(queries) // len(clients)
        while not run.finished:
            query, oldest, asked = queries[position % len(queries)], run.adds_done, time.perf_counter()
            body = clients[number](query)
            run.answers.append(_Answer(query, range(oldest, run.adds_begun + 1), body, time.perf_counter() - asked))
            position += 1

    with ThreadPoolExecutor(len(clients)) as pool:
        start, cpu_start = time.perf_counter(), time.process_time()
        searching = pool.map(keep_searching, range(len(clients)))
        try:
            for number, batch in enumerate(batches, 1):
                time.sleep(max(start + seconds * number / (len(batches) + 1) - time.perf_counter(), 0))
                run.adds_begun = number
                add(batch)
                run.adds_done = number
                if number == len(batches) // 2:
                    compact()
            time.sleep(max(start + seconds - time.perf_counter(), 0))
        finally:
            run.finished = True
        list(searching)
    run.seconds, run.cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    return run


def _count_wrong(path: Path, batches: list[Batch], answers: list[_Answer]) -> int:
    """Make the same changes on a quiet index, and count the answers that fit no state they could have seen."""
    unexplained = [answer for answer in answers if answer.body is not None]
    with Index(path, create=False) as index:
        for state in range(len(batches) + 1):
            if state:
                index.add(batches[state - 1])
            unexplained = _not_from(index, state, unexplained)
            if state == len(batches) // 2:
                index.compact()
                unexplained = _not_from(index, state, unexplained)
    return len(unexplained)


def _not_from(index: Index, state: int, answers: list[_Answer]) -> list[_Answer]:
    given = {(answer.query, answer.body) for answer in answers if state in answer.states}
    expected = {query: index.search(query, 2 * _K) for query in {query for query, _ in given}}
    right = {(query, body) for query, body in given if body and _agrees(json.loads(body), expected[query])}
    return [answer for answer in answers if state not in answer.states or (answer.query, answer.body) not in right]


def _agrees(served: dict[str, Any], expected: Results) -> bool:
    """The same total, scores, texts and verdicts. Hits whose scores tie may change places."""
    by_id = {hit.id: hit.to_dict() for hit in expected}
    if served["total"] != expected.total or len({hit["id"] for hit in served["hits"]}) != len(expected[:_K]):
        return False
    return all(
        (own := by_id.get(hit["id"])) is not None
        and all(hit[name] == own[name] for name in ("text", "satisfied", "matches"))
        and all(math.isclose(hit["score"], score, abs_tol=_SCORE_TOLERANCE) for score in (own["score"], ranked.score))
        for hit, ranked in zip(served["hits"], expected, strict=False)
    )


def _resident_mb(pid: int) -> list[float]:
    """One reading, or none on a system without /proc."""
    status = Path(f"/proc/{pid}/status")
    return [int(size) / 1024 for size in re.findall(r"VmRSS:\s*(\d+)", status.read_text() if status.exists() else "")]


def _cpu_seconds(pid: int) -> float:
    """User and system time so far, or 0 on a system without /proc."""
    stat = Path(f"/proc/{pid}/stat")
    if not stat.exists():
        return 0.0
    return sum(map(int, stat.read_text().rpartition(")")[2].split()[11:13])) / os.sysconf("SC_CLK_TCK")
