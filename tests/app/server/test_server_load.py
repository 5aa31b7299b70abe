import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager

import pytest

import numseek
from numseek.server import long_texts, workers

LONG = "The Aero 14 weighs 1.3 kg and costs $949. 🛶\n" * 150
SLOWEST = "1 " * 499_000  # within the size limit, and most of a minute's work


@contextmanager
def abandoned(client, request_line, body="", headers=""):
    """Sends a request, and leaves without its answer when the block ends."""
    with socket.create_connection((client.base_url.host, client.base_url.port)) as connection:
        head = f"{request_line} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n{headers}\r\n"
        connection.sendall((head + body).encode())
        yield


class Calls:
    """Tells a test when calls of an async method begin, and how they end."""

    def __init__(self, monkeypatch, owner, name):
        self._begun, self._ended, self.outcomes = threading.Semaphore(0), threading.Semaphore(0), []
        method = getattr(owner, name)

        async def watched(*arguments):
            self._begun.release()
            outcome = "done"
            try:
                return await method(*arguments)
            except BaseException as error:
                outcome = type(error).__name__
                raise
            finally:
                self.outcomes.append(outcome)
                self._ended.release()

        monkeypatch.setattr(owner, name, watched)

    def begun(self, count=1):
        assert all(self._begun.acquire(timeout=60) for _ in range(count))

    def ended(self, count=1):
        assert all(self._ended.acquire(timeout=60) for _ in range(count))


def test_a_long_text_is_read_as_the_library_reads_it(start, tmp_path):
    settings = numseek.Settings(dollar="CAD")
    numseek.Index(tmp_path / "ca.idx", settings=settings).add(["A canoe."])
    client = start(tmp_path / "ca.idx")
    texts = [f"{number} m. {LONG}" for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda text: client.post("/extract", json={"text": text}).json(), texts))
    assert answers == [[found.to_dict() for found in numseek.extract(text, settings)] for text in texts]


def test_eight_huge_texts_starve_nothing_and_leave_with_their_clients(start, shop_path, monkeypatch):
    reads = Calls(monkeypatch, workers.Workers, "extract")
    client, body = start(shop_path), json.dumps({"text": SLOWEST})
    with ExitStack() as clients:
        for _ in range(3):
            clients.enter_context(abandoned(client, "POST /extract", body))
        reads.begun(3)
        for _ in range(5):
            refusal = client.post("/extract", content=body)
            assert (refusal.status_code, refusal.headers["retry-after"]) == (503, "2")
        assert client.get("/health").json()["status"] == "ok"
        assert client.get("/search?q=tent").json()["hits"]
        assert client.post("/extract", json={"text": "5 kg"}).json()[0]["low"] == 5
        assert len(reads.outcomes) == 6
    reads.ended(9)
    assert reads.outcomes[6:] == ["CancelledError"] * 3
    padded = client.post("/extract", json={"text": LONG + " " * 900_000})
    assert len(padded.json()) == len(numseek.extract(LONG))


def test_a_text_that_takes_too_long_is_stopped(start, shop_path, monkeypatch):
    client = start(shop_path)
    with monkeypatch.context() as patch:
        patch.setattr(long_texts, "MAX_SECONDS", 0.2)
        refusal = client.post("/extract", json={"text": SLOWEST})
    assert refusal.status_code == 413 and "in parts" in refusal.json()["detail"]
    assert client.post("/extract", json={"text": LONG}).json()[0]["text"] == numseek.extract(LONG)[0].text


@pytest.fixture
def held(monkeypatch):
    """Makes `Index.get` and `Index.delete` wait until the test lets them go, and notes the ids that they were given."""
    gate = threading.Event()
    gate.ids = []

    def holding(method):
        def wait(index, id_):
            gate.ids.append(id_)
            gate.wait(60)
            return method(index, id_)

        return wait

    for name in "get", "delete":
        monkeypatch.setattr(numseek.Index, name, holding(getattr(numseek.Index, name)))
    yield gate
    gate.set()


def test_a_full_queue_sheds_and_drops_those_who_left_but_health_answers(start, shop_path, monkeypatch, held):
    monkeypatch.setattr(workers, "MAX_READS", 9)
    reads, client = Calls(monkeypatch, workers.Workers, "read"), start(shop_path)
    with ThreadPoolExecutor(8) as pool:
        running = [pool.submit(client.get, "/documents/solo") for _ in range(8)]
        reads.begun(8)
        with abandoned(client, "GET /documents/duo"):
            reads.begun()
            refusal = client.get("/search?q=tent")
            assert (refusal.status_code, refusal.headers["retry-after"]) == (503, "2")
            assert client.get("/health").status_code == 200
        reads.ended(2)
        client.get("/health")  # the cancellation reaches the queue on the event loop's next turn
        held.set()
        assert {done.result().status_code for done in as_completed(running)} == {200}
    assert client.get("/documents/trio").status_code == 200
    assert "duo" not in held.ids


def test_a_change_is_made_even_if_its_client_leaves(start, shop_copy, monkeypatch, held):
    monkeypatch.setattr(workers, "MAX_WRITES", 2)
    writes, client = Calls(monkeypatch, workers.Workers, "write"), start(shop_copy, token="sesame")
    for id_ in "solo", "duo":
        with abandoned(client, f"DELETE /documents/{id_}", headers="Authorization: Bearer sesame\r\n"):
            writes.begun()
    assert client.delete("/documents/trio", headers={"Authorization": "Bearer sesame"}).status_code == 503
    held.set()
    writes.ended(3)
    assert client.get("/health").json()["documents"] == 4
