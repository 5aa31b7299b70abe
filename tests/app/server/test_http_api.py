import json
import shutil
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import numseek
from numseek.indexer.storage import directory, lock
from numseek.server.guard import MAX_DOCUMENTS_BYTES, MAX_QUERY_BYTES

QUERY = "tent under 2 kg"
BEARER = {"Authorization": "Bearer sesame"}


def ids(response):
    assert response.status_code == 200, response.text
    return [hit["id"] for hit in response.json()["hits"]]


@pytest.mark.parametrize(
    ("parameters", "flags"),
    [
        ({}, []),
        ({"k": 2, "offset": 1}, ["-k", 2, "--offset", 1]),
        ({"strict": "true"}, ["--strict"]),
        ({"where": '{"brand": "Fell"}'}, ["--where", "brand=Fell"]),
        (
            {
                "on_topic": "true",
                "passages": "true",
                "facets": ["brand", "size"],
                "group_by": "brand",
                "sort": "-weight",
            },
            [
                "--on-topic",
                "--passages",
                "--facet",
                "brand",
                "--facet",
                "size",
                "--group-by",
                "brand",
                "--sort",
                "-weight",
            ],
        ),
    ],
)
def test_search_returns_the_json_of_the_command(client, cli, shop_path, parameters, flags):
    printed = json.loads(cli("search", QUERY, "--index", shop_path, "--json", *flags).stdout)
    assert printed["hits"]
    assert client.get("/search", params={"q": QUERY, **parameters}).json() == printed


def test_an_edited_plan_is_searched(client):
    plan = client.get("/parse", params={"q": QUERY}).json()
    assert plan == numseek.parse(QUERY).to_dict()
    assert set(ids(client.post("/search", json={"plan": plan, "strict": True}))[:2]) == {"solo", "duo"}
    plan["conditions"][0]["high"] = 3
    body = {"plan": plan, "strict": True, "where": {"brand": ["Fell"]}}
    assert set(ids(client.post("/search", json=body))) == {"solo", "trio"}


def test_a_body_takes_facets_and_a_sort_as_an_object(client):
    body = {"q": QUERY, "facets": ["brand"], "sort": {"attribute": "weight", "descending": True}}
    response = client.post("/search", json=body)
    assert ids(response)[:2] == ["duo", "solo"] and sum(response.json()["facets"]["brand"].values()) == 2


def test_a_body_is_json_whatever_its_content_type(client):
    as_curl_sends_it = {"Content-Type": "application/x-www-form-urlencoded"}
    assert len(ids(client.post("/search", content='{"q": "tent", "k": 2}', headers=as_curl_sends_it))) == 2


def test_reading_uses_the_settings_of_the_index(start, tmp_path):
    with numseek.Index(tmp_path / "ca.idx", settings=numseek.Settings(dollar="CAD")) as index:
        index.add(["A canoe for $900."])
    client = start(tmp_path / "ca.idx")
    (found,) = client.post("/extract", json={"text": "🛶 for $900"}).json()
    assert (found["low"], found["unit"], found["start"]) == (900, "CAD", 6)
    assert client.get("/parse", params={"q": "under $5"}).json()["conditions"][0]["unit"] == "CAD"


def test_documents_are_found_by_any_id(client):
    assert client.get("/documents/solo").json()["fields"] == {"brand": "Fell"}
    assert "caraway" in client.get(f"/documents/{quote('bread/rye ü?#', safe='')}").json()["text"]
    assert client.get("/documents/solo%0A").status_code == 404
    missing = client.get("/documents/nothing")
    assert (missing.status_code, missing.json()) == (404, {"detail": "there is no document with the id 'nothing'"})


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("/search", None, "q: Field required"),
        ("/parse?q=", None, "empty"),
        ("/search?q=a&k=0", None, "k: "),
        ("/search?q=a&k=10001", None, "10000"),
        ("/search?q=a&k=ten", None, "k: "),
        ("/search?q=a&offset=100000000000000000000000", None, "offset"),
        ("/search?q=a&strict=perhaps", None, "strict: "),
        ("/search?q=a&stict=1", None, "stict: there is no such option"),
        ("/search?q=a&mode=fast", None, "mode: "),
        ("/search?q=a&where=brand", None, "where: Invalid JSON"),
        ("/search?q=a&where=[1]", None, "where must map"),
        (f"/parse?q={'a' * 4001}", None, "4,000"),
        ("/search", "", "body"),
        ("/search", "{", "the body is not JSON"),
        ("/search", "[]", "body: "),
        ("/search", b"\xff\xff", "body"),
        ("/search", "[" * 100_000, "body"),
        ("/search", "{}", "either q or plan"),
        ("/search", '{"q": "a", "plan": {}}', "either q or plan"),
        ("/search", '{"q": "a", "k": true}', "k: "),
        ("/search", '{"plan": {"conditions": [{"op": "near"}]}}', "op must be one of"),
        ("/search", '{"plan": {"conditions": [{"op": "less", "high": NaN}]}}', "finite"),
        ("/search", '{"q": "a", "where": {"year": {"after": 3}}}', "gte"),
        ("/extract", '{"text": 5}', "text: "),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_bad_request_gets_400_and_its_cause(client, path, body, cause):
    response = client.get(path) if body is None else client.post(path, content=body)
    assert response.status_code == 400
    assert cause in response.json()["detail"]


_TEXTS = st.text(st.characters(), max_size=8) | st.sampled_from(["kilogram", "USD", "year", "tent", "\ud83d", "a\0"])
_NUMBERS = st.floats() | st.integers() | st.just(10**400)
_CONDITIONS = st.fixed_dictionaries(
    {"op": st.sampled_from(["less", "more", "equal", "around"]), "target": _NUMBERS},
    optional={"unit": _TEXTS, "attribute": _TEXTS},
)
_PLANS = st.fixed_dictionaries(
    {"topic": _TEXTS, "conditions": st.lists(_CONDITIONS, max_size=2)},
    optional={"query": _TEXTS, "sort": st.fixed_dictionaries({"attribute": _TEXTS})},
)


@settings(max_examples=60)
@given(plan=_PLANS, text=_TEXTS, value=_TEXTS | _NUMBERS)
def test_no_request_is_an_internal_error(client, plan, text, value):
    for path, body in [
        ("/search", {"plan": plan}),
        ("/search", {"q": f"tent {text}", "where": {text: value}}),
        ("/extract", {"text": f"5 {text}"}),
        ("/ui/search", {"plan": plan, "compare": True}),
        ("/ui/edit", {"plan": plan}),
    ]:
        assert client.post(path, content=json.dumps(body)).status_code in (200, 400), (path, body)


@pytest.mark.parametrize("odd", ["\ud83d", "\0"], ids=ascii)
def test_odd_characters_are_no_internal_error(client, odd):
    for body in {"q": f"tent {odd} under 2 kg"}, {"plan": {"topic": f"tent {odd}"}}, {"q": "a", "where": {odd: odd}}:
        assert client.post("/search", content=json.dumps(body)).status_code in (200, 400), body


def test_bodies_have_a_size_limit_with_or_without_a_stated_length(client):
    body = json.dumps({"text": "a" * MAX_QUERY_BYTES}).encode()
    for content in body, iter([body[:1000], body[1000:]]):
        response = client.post("/extract", content=content)
        assert (response.status_code, response.json()["detail"]) == (413, "the body is larger than 1,000,000 bytes")


def test_documents_have_a_larger_limit(start, shop_copy):
    client = start(shop_copy, token="sesame")
    for padding, status in (MAX_QUERY_BYTES, 200), (MAX_DOCUMENTS_BYTES, 413):
        assert client.post("/documents", content='["A kite."]' + " " * padding, headers=BEARER).status_code == status


def test_the_server_is_read_only_by_default(client):
    for response in client.post("/documents", json=["A kite."], headers=BEARER), client.delete("/documents/solo"):
        assert response.status_code == 403
        assert "--writable" in response.json()["detail"]
    assert client.get("/health").json() == {"status": "ok", "documents": 6, "writable": False}


def test_changes_need_the_token(start, shop_copy):
    client = start(shop_copy, token="sesame")
    for header in b"", b"Bearer", b"Bearer sesam", b"Bearer sesame2", b"Basic sesame", b"sesame", b"Bearer s\xe9same":
        headers = {"Authorization": header}
        for response in (
            client.post("/documents", content="not even JSON", headers=headers),
            client.delete("/documents/solo", headers=headers),
        ):
            assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")
    assert client.get("/health").json()["documents"] == 6

    records = [{"id": "bivy", "text": "Bivy tent for hikers, weighs 400 g."}, {"id": "duo", "text": "Sold."}]
    report = client.post("/documents", json=records, headers=BEARER).json()
    assert (report["added"], report["replaced"]) == (1, 1)
    assert ids(client.get("/search", params={"q": "tent under 500 g", "strict": 1})) == ["bivy"]
    assert [client.delete("/documents/bivy", headers=BEARER).json()["deleted"] for _ in range(2)] == [1, 0]


def test_a_bad_record_adds_nothing(start, shop_copy):
    client = start(shop_copy, token="sesame")
    response = client.post("/documents", json=["A kite.", 5], headers=BEARER)
    assert response.status_code == 400
    assert "record 2" in response.json()["detail"]
    assert client.get("/health").json()["documents"] == 6


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *((host, 200) for host in ("localhost", "LOCALHOST:80", "127.0.0.1:9", "[::1]:8000")),
        *((host, 403) for host in ("shop.example", "localhost.example", "127.0.0.1.example:80", "")),
    ],
)
def test_only_loopback_names_are_answered(client, host, status):
    assert client.get("/health", headers={"Host": host}).status_code == status


def test_other_names_can_be_allowed(start, shop_path):
    client = start(shop_path, hosts=["Shop.example"])
    statuses = [client.get("/", headers={"Host": host}).status_code for host in ("shop.example:443", "other.example")]
    assert statuses == [200, 403]


@pytest.mark.parametrize("path", ["/", "/docs", "/static/search.js", "/health", "/search", "/static/none.js"])
def test_every_response_forbids_other_hosts(client, path):
    headers = client.get(path, headers={"Origin": "https://shop.example"}).headers
    assert headers["content-security-policy"].startswith("default-src 'none'")
    assert "unsafe" not in headers["content-security-policy"]
    assert headers["x-content-type-options"] == "nosniff"
    assert "access-control-allow-origin" not in headers


def test_only_the_pages_files_are_served(client):
    assert client.get("/static/..%2Fpage.py").status_code == 404


def test_a_damaged_index_is_503_until_it_is_mended(start, shop_copy, shop_path):
    client = start(shop_copy)
    (shop_copy / directory.MANIFEST).write_text("{")
    assert [client.get(path).status_code for path in ("/health", "/search?q=tent")] == [503, 503]
    shutil.copy(shop_path / directory.MANIFEST, shop_copy)
    assert client.get("/health").status_code == 200


def test_a_held_lock_is_503(start, shop_copy, monkeypatch):
    monkeypatch.setattr(lock, "LOCK_TIMEOUT", 0.05)
    client = start(shop_copy, token="sesame")
    with directory.IndexDirectory(shop_copy).writer(lambda header: header):
        assert client.delete("/documents/solo", headers=BEARER).status_code == 503
        assert ids(client.get("/search?q=tent"))


def test_openapi_describes_the_public_routes_as_they_answer(client):
    api = client.get("/openapi.json").json()
    routes = {f"{method} {path}" for path, methods in api["paths"].items() for method in methods}
    assert routes == {
        *("get /search", "post /search", "get /parse", "post /extract", "get /health"),
        *("get /documents/{id}", "post /documents", "delete /documents/{id}"),
        *("get /similar", "get /suggest", "patch /documents", "patch /documents/{id}"),
    }
    results = client.get("/search", params={"q": QUERY}).json()
    hit = results["hits"][0]
    match = hit["matches"][0]
    plan = client.get("/search", params={"q": "cheap tents without poles"}).json()["plan"]  # it has the optional keys
    samples = {"Results": results, "Plan": plan, "Hit": hit, "Match": match, "CitedQuantity": match["quantity"]}
    for name, sample in samples.items():
        assert api["components"]["schemas"][name]["properties"].keys() == sample.keys()
