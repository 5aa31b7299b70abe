"""What goes wrong with a cluster. Faults come from a loopback server that answers itself or relays to a real node."""

import base64
import json
import os
import shutil
import socket
import ssl
import subprocess
import threading
import traceback
import urllib.error
import urllib.request
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from numseek import Index, NumseekError, Settings

pytest.importorskip("opensearchpy", reason='needs pip install ".[opensearch]"')

OURS = {"shop": {"mappings": {"_meta": {"numseek": {"format": 1}}}}}
ABSENT = 404, {"error": {"type": "index_not_found_exception", "reason": "no such index"}}
BUSY = {"type": "rejected_execution_exception", "reason": "queue is full"}
RECORDS = [{"id": f"lamp{n}", "text": f"lamp for ${n}"} for n in range(1, 41)]


class FlatEncoder:
    name = "flat"

    def encode(self, texts):
        return np.full((len(texts), 4), 0.5, np.float32)


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.requests.append(self)
        if (outcome := self.server.respond(self)) is None:
            return  # hangs up
        status, reply = outcome
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_PUT = do_POST = answer  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def no_credentials(monkeypatch):
    for name in "USER", "PASSWORD", "CA_FILE":
        monkeypatch.delenv(f"NUMSEEK_OPENSEARCH_{name}", raising=False)


@pytest.fixture
def serve():
    """Starts a server that answers with `respond(request)`."""
    servers = []

    def start(respond, tls=None):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.respond, server.requests = respond, []
        server.url = f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


class Node:
    """The real server, and the name of an index on it."""

    def __init__(self, server):
        self.server, self.name = server, f"numseek-test-{uuid.uuid4().hex}"
        self.url = f"{server}/{self.name}"

    def send(self, method, path, body=None):
        data = json.dumps(body).encode() if isinstance(body, dict) else body or None
        request = urllib.request.Request(self.server + path, data, {"content-type": "application/json"}, method=method)
        try:
            with urllib.request.urlopen(request) as reply:
                return reply.status, json.load(reply)
        except urllib.error.HTTPError as error:
            return error.code, json.load(error)

    def relay(self, request):
        return self.send(request.command, request.path, request.body)

    def relay_bulk(self, request, refuse):
        """`refuse(id)` gives the status and error for a document, or None to let it through."""
        if "_bulk" not in request.path:
            return self.relay(request)
        lines = request.body.splitlines(keepends=True)
        pairs = list(zip(lines[::2], lines[1::2], strict=True))
        refusals = [refuse(json.loads(json.loads(source)["record"])["id"]) for _, source in pairs]
        passed = b"".join(b"".join(pair) for pair, refusal in zip(pairs, refusals, strict=True) if not refusal)
        items = iter(self.send("POST", request.path, passed)[1]["items"] if passed else ())
        return 200, {
            "items": [{"index": {"status": no[0], "error": no[1]}} if no else next(items) for no in refusals],
        }


@pytest.fixture
def node():
    if not (server := os.environ.get("NUMSEEK_TEST_OPENSEARCH", "").rstrip("/")):
        pytest.skip("needs a server: NUMSEEK_TEST_OPENSEARCH=$(scripts/opensearch.sh start)")
    node = Node(server)
    yield node
    node.send("DELETE", f"/{node.name}")


def failure(action, *arguments, **options):
    """All that a traceback would show of the error, without the source lines."""
    with pytest.raises(NumseekError) as caught:
        action(*arguments, **options)
    return "".join(line for line in traceback.format_exception(caught.value) if not line.startswith("  File"))


@pytest.mark.parametrize(
    ("tail", "advice"),
    [
        ("", "must end in an index's name"),
        ("/Shop", "must end in an index's name"),
        ("/shop*", "must end in an index's name"),
        ("/a,b", "must end in an index's name"),
        ("/_all", "must end in an index's name"),
        ("/../shop", "must end in an index's name"),
        ("/shop#hunter2", "must end in an index's name"),
        ("/shop?token=hunter2", "only the options shards"),
        ("/shop?shards=0", "from 1 to 1,024"),
        ("/shop?timeout=hunter2", "whole number"),
        ("hunter2/shop", "host and port"),
    ],
)
def test_a_bad_url_is_refused_unsent_and_unquoted(serve, tail, advice):
    server = serve(lambda _: ABSENT)
    message = failure(Index, server.url + tail)
    assert advice in message and "hunter2" not in message and not server.requests


@pytest.mark.parametrize("password", ["hunter2", "hunter2/x", "hunter2#x"])
def test_credentials_in_a_url_are_refused(serve, cli, password):
    server = serve(lambda _: ABSENT)
    result = cli("info", "--index", server.url.replace("//", f"//ada:{password}@") + "/shop")
    assert result.exit_code and "NUMSEEK_OPENSEARCH_PASSWORD" in result.stderr
    assert "hunter2" not in result.output and not server.requests


@pytest.mark.parametrize("status", [401, 403, 500])
def test_credentials_are_sent_and_never_shown(serve, monkeypatch, status):
    monkeypatch.setenv("NUMSEEK_OPENSEARCH_USER", "lovelace")
    monkeypatch.setenv("NUMSEEK_OPENSEARCH_PASSWORD", "hunter2é")
    token = base64.b64encode("lovelace:hunter2é".encode()).decode()
    kind = "security_exception" if status == 403 else "exception"
    server = serve(lambda _: (status, {"error": {"type": kind, "reason": f"lovelace hunter2é {token}"}}))
    message = failure(Index, f"{server.url}/search/shop")
    assert f"HTTP {status}" in message and not any(secret in message for secret in ("lovelace", "hunter2", token))
    assert [(each.path, each.headers["authorization"]) for each in server.requests] == [
        ("/search/shop/_mapping", f"Basic {token}")
    ]


def test_credentials_need_tls_beyond_loopback(serve, monkeypatch):
    monkeypatch.setattr("numseek.engine.backends.opensearch.client._is_loopback", lambda host: False)
    monkeypatch.setenv("NUMSEEK_OPENSEARCH_USER", "lovelace")
    server = serve(lambda _: ABSENT)
    assert "set both" in failure(Index, f"{server.url}/shop")
    monkeypatch.setenv("NUMSEEK_OPENSEARCH_PASSWORD", "hunter2")
    assert "Use https" in failure(Index, f"{server.url}/shop") and not server.requests


@pytest.mark.parametrize("name", ["IP:127.0.0.1", "DNS:elsewhere.invalid"])
def test_tls_is_verified(serve, monkeypatch, tmp_path, name):
    if not shutil.which("openssl"):
        pytest.skip("needs the openssl program, to make a certificate")
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    options = (
        f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName={name}"
    )
    subprocess.run(["openssl", *options.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    server = serve(lambda _: ABSENT, tls)
    assert "no verified TLS connection" in failure(Index, f"{server.url}/shop")
    monkeypatch.setenv("NUMSEEK_OPENSEARCH_CA_FILE", str(tmp_path / "missing.pem"))
    assert "cannot read certificates" in failure(Index, f"{server.url}/shop")
    monkeypatch.setenv("NUMSEEK_OPENSEARCH_CA_FILE", str(certificate))
    if name.startswith("IP"):
        assert len(Index(f"{server.url}/shop")) == 0
    else:
        assert "no verified TLS connection" in failure(Index, f"{server.url}/shop") and not server.requests


def test_an_unreachable_cluster(cli):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = cli("search", "lamp", "--index", f"http://127.0.0.1:{deaf.getsockname()[1]}/shop")
    assert result.exit_code and "cannot reach the cluster" in result.stderr and "refused" in result.stderr


@pytest.mark.parametrize("status", [429, 502, 503, 504])
def test_a_passing_failure_is_tried_again(serve, status):
    answers = [ABSENT, (status, b"<html>Try later</html>")]
    Index(f"{serve(lambda _: answers.pop()).url}/shop")
    assert not answers


def test_a_timeout_is_not_tried_again(serve):
    released = threading.Event()
    server = serve(lambda _: released.wait() and None)
    try:
        assert "timed out after 1 s" in failure(Index, f"{server.url}/shop?timeout=1")
    finally:
        released.set()
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("status", "reply", "expected"),
    [
        (200, b"<html>Welcome</html>", "does not answer as OpenSearch"),
        (404, b"<html>Not here</html>", "does not answer as OpenSearch"),
        (200, b"\xff\xfe", "does not answer as OpenSearch"),
        (404, {"detail": "Not Found"}, "HTTP 404"),
        (302, b"", "HTTP 302"),
        (429, {"error": BUSY}, "still too busy"),
        (200, {"shop": {"mappings": {"properties": {}}}}, "a mapping that numseek did not make"),
        (200, {"shop": {"mappings": {"_meta": {"numseek": {"format": 99}}}}}, "has format 99"),
        (200, OURS | {"other": OURS["shop"]}, "an alias for 2 indexes"),
        (200, OURS, "does not answer as OpenSearch"),
    ],
)
def test_something_else_at_the_url(serve, status, reply, expected):
    assert expected in failure(Index, f"{serve(lambda _: (status, reply)).url}/shop?timeout=1")


@pytest.mark.parametrize(
    ("damage", "expected"),
    [
        ({"timed_out": True}, "results are incomplete"),
        ({"_shards": {"total": 3, "successful": 2, "failed": 0}}, "1 of 3 shards failed"),
        ({"_shards": {"total": 3, "successful": 1, "failed": 2, "failures": [{"reason": BUSY}]}}, "queue is full"),
    ],
)
def test_partial_results_are_an_error(serve, damage, expected):
    reply = {"_shards": {"total": 3, "successful": 3, "failed": 0}, "hits": {"hits": []}} | damage
    server = serve(lambda request: (200, {"responses": [reply]} if "_msearch" in request.path else OURS))
    assert expected in failure(Index, f"{server.url}/shop?timeout=1")


def test_a_shard_that_is_really_missing(node):
    Index(node.url, encoder=FlatEncoder()).add(RECORDS)
    definition = node.send("GET", f"/{node.name}")[1][node.name]
    node.send("DELETE", f"/{node.name}")
    shards = node.send("GET", "/_cluster/health")[1]["number_of_data_nodes"] + 1
    settings = {"number_of_shards": shards, "number_of_replicas": 0, "routing.allocation.total_shards_per_node": 1}
    body = {"mappings": definition["mappings"], "settings": settings}
    assert node.send("PUT", f"/{node.name}?wait_for_active_shards=0", body)[0] == 200
    assert "shards failed" in failure(Index, f"{node.url}?timeout=3")


def test_a_foreign_index_is_left_alone(node):
    index = Index(node.url, encoder=FlatEncoder())
    index.add(RECORDS)
    assert len(index) == 40
    node.send("DELETE", f"/{node.name}")
    node.send("PUT", f"/{node.name}/_doc/1?refresh=true", {"key": "theirs", "checksum": "text"})
    for action in len, lambda index: index.add(RECORDS):
        assert "a mapping that numseek did not make" in failure(action, index)
    assert node.send("GET", f"/{node.name}/_count")[1]["count"] == 1
    node.send("DELETE", f"/{node.name}")
    assert len(index) == 0


def test_bulk_writes_outlast_pressure_and_lost_replies(serve, node):
    script, refused = [429, 504, 429, None], set()

    def once(id_):
        if id_.endswith("7") and id_ not in refused:
            refused.add(id_)
            return 429, BUSY
        return None

    def respond(request):
        if "_bulk" in request.path and request.body.count(b"\n") > 50:
            return 413, b""
        if "_bulk" in request.path and script:
            return (status, {"error": BUSY}) if (status := script.pop()) else node.relay_bulk(request, once) and None
        return node.relay_bulk(request, once)

    server = serve(respond)
    index = Index(f"{server.url}/{node.name}", encoder=FlatEncoder())
    assert index.add(RECORDS).added == len(index) == 40
    assert len(refused) == 4 and not script


def test_a_cluster_that_enforces_three_zones_gets_three_copies(serve, node):
    reason = "Validation Failed: 1: expected max cap on auto expand to be a multiple of total awareness attributes [3];"
    refusal = 400, {"error": {"type": "validation_exception", "reason": reason}}
    server = serve(lambda request: refusal if b'"0-1"' in request.body else node.relay(request))
    assert Index(f"{server.url}/{node.name}", encoder=FlatEncoder()).add(RECORDS).added == 40
    settings = node.send("GET", f"/{node.name}/_settings")[1][node.name]["settings"]["index"]
    assert settings["auto_expand_replicas"] == "0-2"


def test_each_rejected_document_is_named_and_the_rest_are_kept(serve, node):
    refusals = {"lamp3": (400, {"type": "mapper_parsing_exception", "reason": "bad"}), "lamp9": (429, BUSY)}
    server = serve(lambda request: node.relay_bulk(request, refusals.get))
    index = Index(f"{server.url}/{node.name}?timeout=5", encoder=FlatEncoder())
    message = failure(index.add, RECORDS)
    assert "rejected 2 documents" in message
    assert "'lamp3': mapper_parsing_exception: bad" in message and "'lamp9': rejected_execution" in message
    refusals.clear()
    report = index.add(RECORDS)
    assert (report.added, report.unchanged) == (2, 38)


def test_a_document_that_the_real_cluster_rejects(node):
    index = Index(f"{node.url}?shards=1&replicas=0", encoder=FlatEncoder())
    index.add(RECORDS[:1])
    pipeline = f"/_ingest/pipeline/{node.name}"
    node.send("PUT", pipeline, {"processors": [{"fail": {"if": "ctx.length > 5", "message": "too long"}}]})
    node.send("PUT", f"/{node.name}/_settings", {"default_pipeline": node.name})
    assert "'many': " in failure(index.add, [*RECORDS, {"id": "many", "text": "lamp of 1 kg, 2 m and 3 W for $4"}])
    node.send("PUT", f"/{node.name}/_settings", {"default_pipeline": None})
    node.send("DELETE", pipeline)
    assert (len(index), index.info()["shards"], index.info()["replicas"]) == (40, 1, 0)


def test_an_interrupted_run_is_finished_by_the_next(node):
    def records(broken):
        yield from ({"id": str(n), "text": f"lamp for ${n}"} for n in range(1100))
        if broken:
            raise KeyboardInterrupt

    index = Index(node.url, encoder=FlatEncoder())
    with pytest.raises(KeyboardInterrupt):
        index.add(records(broken=True))
    report = index.add(records(broken=False))
    assert report.unchanged >= 512 and report.added + report.unchanged == len(index) == 1100


def test_the_loser_of_a_race_to_create_does_not_mix_settings(node):
    def records():
        yield from ({"id": str(n), "text": "lamp for $5"} for n in range(600))
        Index(node.url, encoder=FlatEncoder(), settings=Settings(dollar="CAD")).add(RECORDS)

    assert "different settings" in failure(Index(node.url, encoder=FlatEncoder()).add, records())
    assert len(Index(node.url)) == 40


def test_a_document_replaced_in_mid_search_is_judged_as_it_is_shown(serve, node):
    writer = Index(node.url, encoder=FlatEncoder())
    writer.add(RECORDS)
    changes = [[{"id": item["id"], "text": f"Sale! {item['text']}0"} for item in RECORDS]]

    def respond(request):
        if b'{"terms":{"key"' in request.body and changes:  # the request for the page's records
            writer.add(changes.pop())
        return node.relay(request)

    results = Index(f"{serve(respond).url}/{node.name}", encoder=FlatEncoder()).search("under $45", strict=True)
    assert sorted(hit.matches[0].quantity.text for hit in results) == ["$10", "$20", "$30", "$40"] and not changes


def test_reread_undoes_no_write_or_delete_that_overtakes_it(serve, node):
    writer = Index(node.url, encoder=FlatEncoder())
    writer.add(RECORDS)
    changes = [lambda: writer.delete("lamp2"), lambda: writer.add([{"id": "lamp1", "text": "lamp for $99"}])]

    def respond(request):
        while "_bulk" in request.path and changes:  # the documents have been read, and are on their way back
            changes.pop()()
        return node.relay(request)

    Index(f"{serve(respond).url}/{node.name}", encoder=FlatEncoder()).reread(Settings(dollar="CAD"))
    assert (len(writer), writer.get("lamp1").text, writer.get("lamp2")) == (39, "lamp for $99", None)
    assert writer.search("under 50 CAD").total == 38
    assert writer.search("99 CAD").total == 1  # it was written with the old settings


def test_an_update_is_laid_over_a_write_that_overtakes_it(serve, node):
    writer = Index(node.url, encoder=FlatEncoder())
    writer.add(RECORDS)
    changes = [lambda: writer.delete("lamp2"), lambda: writer.add([{"id": "lamp1", "text": "lamp for $99"}])]

    def respond(request):
        while "_bulk" in request.path and changes:
            changes.pop()()
        return node.relay(request)

    patches = [{"id": f"lamp{n}", "stock": n} for n in (1, 2, 3)]
    report = Index(f"{serve(respond).url}/{node.name}", encoder=FlatEncoder()).update(patches)
    assert (report.updated, report.unknown, writer.get("lamp2")) == (2, ("lamp2",), None)
    assert (writer.get("lamp1").text, writer.get("lamp1").fields) == ("lamp for $99", {"stock": 1})


def test_check_finds_a_document_that_was_altered(node):
    index = Index(node.url, encoder=FlatEncoder())
    index.add(RECORDS)
    index.check()
    (hit,) = node.send("POST", f"/{node.name}/_search", {"size": 1, "sort": {"key": "desc"}})[1]["hits"]["hits"]
    altered = hit["_source"] | {"key": hit["sort"][0], "passages": 1, "checksum": 1}
    node.send("PUT", f"/{node.name}/_doc/{hit['_id']}?refresh=true", altered)
    assert hit["_id"] in failure(index.check)
