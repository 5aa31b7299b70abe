import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from numseek.eval.cache import CachedEncoder
from numseek.eval.retrievers.catalog import find_systems
from numseek.eval.retrievers.colbert import ColBERT
from numseek.eval.retrievers.endpoint import Endpoint
from numseek.eval.retrievers.lucene import Pyserini
from numseek.eval.retrievers.protocol import best_ids
from numseek.eval.retrievers.roster import Roster
from numseek.indexer.encoders.loading import load_encoder
from numseek.indexer.errors import NumseekError

DOCUMENTS = {
    "kettle": "A red kettle that boils water for tea.",
    "tent": "A light tent for hiking in the mountains.",
    "violin": "An old violin with new strings, for playing music.",
}
QUERIES = ["violins and music", "kettles for tea", "hike with tents"]


def firsts(name, cache, documents=DOCUMENTS):
    with Roster() as roster:
        return [ranking[0] for ranking in roster.rank(find_systems([name], cache)[0], documents, QUERIES, 2)]


class Recording:
    """The default encoder, with a note of what it is asked."""

    def __init__(self, name="recording", limit=None):
        self.name, self.limit, self.seen = name, limit, []

    def encode(self, texts):
        if self.limit is not None and len(self.seen) >= self.limit:
            raise KeyboardInterrupt
        self.seen += texts
        return load_encoder().encode(texts)


@pytest.fixture
def server():
    """An embeddings endpoint on loopback. It gives the `planned` answers first."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.server.requests.append((self.path, self.headers["Authorization"], request["model"]))
            rows = [
                {"index": n, "embedding": v.tolist()} for n, v in enumerate(load_encoder().encode(request["input"]))
            ]
            status, body = self.server.planned.pop(0) if self.server.planned else (200, {"data": rows[::-1]})
            if max(map(len, request["input"])) > 1000:
                status, body = 400, {"error": {"message": "This model's maximum context length is 256 tokens"}}
            if status is None:
                return  # hangs up
            self.send_response(status)
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests, running.planned, running.url = [], [], f"http://127.0.0.1:{running.server_port}/v1"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.mark.parametrize("name", ["numseek", "bm25", "dense", "hybrid", "e5-small", "e5-base"])
def test_each_system_finds_the_topic(name, tmp_path):
    assert firsts(name, tmp_path) == ["violin", "kettle", "tent"]


def test_colbert_scores_by_late_interaction(tmp_path):
    colbert, texts = ColBERT(tmp_path), list(DOCUMENTS.values())
    colbert.index(DOCUMENTS)
    model = colbert._model
    expected = model.similarity(model.encode_query(QUERIES), model.encode_document(texts))
    assert np.allclose(list(colbert.scores(QUERIES)), expected, atol=1e-3)
    assert colbert.search(QUERIES, 1) == [["violin"], ["kettle"], ["tent"]]


def test_pyserini_searches_one_corpus_after_another():
    try:
        lucene = Pyserini()
    except NumseekError as error:
        pytest.skip(str(error))
    try:
        lucene.index(DOCUMENTS)
        assert lucene.search([*QUERIES, "the"], 5) == [["violin"], ["kettle"], ["tent"], []]
        lucene.index({"drum": "a drum for music"})
        assert lucene.search(QUERIES, 5) == [["drum"], [], []]
    finally:
        lucene.close()


def test_ties_keep_the_order_of_the_corpus():
    assert best_ids("abcde", np.array([1.0, 2, 1, 2, 1]), 3) == ["b", "d", "a"]


def test_the_cache_embeds_each_text_once_for_each_model_and_role(tmp_path):
    first, again, other = Recording(), Recording(), Recording("other")
    vectors = CachedEncoder(first, tmp_path).encode(["a pear", "fig", "a pear"])
    assert np.allclose(vectors, load_encoder().encode(["a pear", "fig", "a pear"]), atol=1e-5)
    assert np.array_equal(CachedEncoder(again, tmp_path).encode(["fig", "plum"])[0], vectors[1])
    CachedEncoder(again, tmp_path).encode_queries(["fig"])
    CachedEncoder(other, tmp_path).encode(["fig"])
    assert (first.seen, again.seen, other.seen) == (["fig", "a pear"], ["plum", "fig"], ["fig"])


def test_interrupted_embedding_resumes(tmp_path):
    texts, stopped, resumed = [str(n) for n in range(300)], Recording(limit=1), Recording()
    with pytest.raises(KeyboardInterrupt):
        CachedEncoder(stopped, tmp_path).encode(texts)
    CachedEncoder(resumed, tmp_path).encode(texts)
    assert stopped.seen and sorted(stopped.seen + resumed.seen) == sorted(texts)


def test_a_damaged_cache_says_what_to_do(tmp_path):
    encoder = CachedEncoder(Recording(), tmp_path)
    encoder.encode(["fig"])
    next(tmp_path.rglob("*.sqlite")).write_text("not a database " * 100)
    with pytest.raises(NumseekError, match="Delete it"):
        encoder.encode(["fig"])


def test_an_endpoint_is_retried_and_its_answers_are_cached(server, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "test-key")
    server.planned.append((429, {}))
    for _ in range(2):
        assert firsts(f"openai:small@{server.url}", tmp_path) == ["violin", "kettle", "tent"]
    assert server.requests == [("/v1/embeddings", "Bearer test-key", "small")] * 3


def test_an_endpoint_outlasts_a_dropped_connection_and_a_long_text(server):
    server.planned.append((None, None))
    texts = ["fig", "A tent for the hills. " * 200, "pear"]
    cosines = (Endpoint(server.url, "small").encode(texts) * load_encoder().encode(texts)).sum(axis=1)
    assert cosines.min() > 0.9 and not server.planned


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((400, "input is too long"), "answered 400: .input is too long"),
        ((401, "wrong key test-key"), r"answered 401: .wrong key \[key\]"),
        ((200, {"data": []}), "one embedding for each"),
    ],
)
def test_an_endpoint_that_fails_is_explained(server, monkeypatch, answer, message):
    monkeypatch.setenv("OPENAI_API_KEY", "test-key")
    server.planned.append(answer)
    with pytest.raises(NumseekError, match=message):
        Endpoint(server.url, "small").encode(["fig"])


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("[['lamp']] * 3", "'lamp' .* is no document's id"),
        ("[['tent', 'tent']] * 3", "a document twice"),
        ("[]", "0 rankings for 3 queries"),
        ("1 / 0", r"ZeroDivisionError.*mine\.py, line 3"),
    ],
)
def test_a_users_retriever_is_checked(tmp_path, answer, message):
    code = f"class Mine:\n    def index(self, documents): pass\n    def search(self, queries, k): return {answer}"
    (tmp_path / "mine.py").write_text(code)
    with pytest.raises(NumseekError, match=message):
        firsts(f"{tmp_path / 'mine.py'}:Mine", tmp_path)


@pytest.mark.parametrize(
    ("name", "message"), [("bm26", "unknown system"), ("openai:small", "openai:MODEL@URL"), ("openai:a@http:", "URL")]
)
def test_a_bad_name_is_refused(name, message, tmp_path):
    with pytest.raises(NumseekError, match=message):
        find_systems([name], tmp_path)
