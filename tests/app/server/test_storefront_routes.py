import pytest

import numseek

BEARER = {"Authorization": "Bearer sesame"}
SITE = "https://shop.example"


def test_each_route_gives_what_python_does(client, shop_path):
    index, where = numseek.Index(shop_path), {"brand": "Fell"}
    asked = {"q": "", "ranges": ["weight"], "sort": ["-weight", "price"], "fields": ["brand"]}
    browsed = index.search("", ranges=["weight"], sort=["-weight", "price"]).to_dict(["brand"])
    assert browsed["ranges"]["weight"] and client.get("/search", params=asked).json() == browsed
    assert client.post("/search", json=asked).json() == browsed
    ranges = client.post("/search", json={"q": "", "ranges": {"price": [None, 200, None]}}).json()["ranges"]
    assert [own["count"] for own in ranges["price"]] == [2, 2]
    similar = client.get("/similar", params={"id": "solo", "q": "under $300", "where": '{"brand": "Fell"}'}).json()
    assert similar["hits"][0]["differences"]
    assert similar == index.similar("solo", query="under $300", where=where).to_dict()
    assert client.get("/suggest", params={"q": "rye b"}).json() == ["rye bread"]
    assert client.get("/suggest", params={"q": "rye b", "where": '{"brand": "Fell"}'}).json() == []
    assert client.get("/similar", params={"id": "none"}).status_code == 404


def test_patch_needs_the_token_and_merges(start, shop_copy, client):
    writable, change = start(shop_copy, token="sesame"), [{"id": "solo", "stock": 2}, {"id": "none", "stock": 1}]
    for path, body in ("/documents", change), ("/documents/solo", {"stock": 2}):
        assert client.patch(path, json=body, headers=BEARER).status_code == 403
        assert writable.patch(path, json=body).status_code == 401
    report = writable.patch("/documents", json=change, headers=BEARER).json()
    assert report == {"updated": 1, "unchanged": 0, "unknown": ["none"]}
    assert writable.patch("/documents/solo", content='{"size": "S"}', headers=BEARER).json()["updated"] == 1
    assert writable.get("/documents/solo").json()["fields"] == {"brand": "Fell", "stock": 2, "size": "S"}
    assert writable.patch("/documents/none", json={"stock": 1}, headers=BEARER).status_code == 404
    assert writable.patch("/documents/solo", json={"id": "duo"}, headers=BEARER).status_code == 400


def test_only_listed_origins_may_read_and_none_may_send_the_token(start, shop_path, client):
    shared = start(shop_path, origins=[SITE], token="sesame")

    def allowed(server, origin, query="tent"):
        response = server.get("/search", params={"q": query}, headers={"Origin": origin})
        return response.headers.get("access-control-allow-origin")

    def preflight(method, header):
        asking = {"Origin": SITE, "Access-Control-Request-Method": method, "Access-Control-Request-Headers": header}
        return shared.options("/search", headers=asking).status_code

    assert allowed(shared, SITE) == allowed(shared, SITE, "x" * 5000) == SITE
    assert allowed(shared, f"{SITE}.example") is allowed(client, SITE) is None
    assert preflight("POST", "content-type") == 200
    assert preflight("POST", "authorization") == preflight("PATCH", "content-type") == 400


@pytest.mark.parametrize("origin", ["shop.example", f"{SITE}/page", "null", "https://*.example"])
def test_what_is_no_origin_is_refused(cli, shop_path, origin):
    assert "is not an origin" in cli("serve", "--index", shop_path, "--allow-origin", origin).stderr
