"""Runs a test on each back end."""

import os
import urllib.request
import uuid

import pytest


@pytest.fixture(scope="module")
def locations(tmp_path_factory):
    """Gives a new location on any back end."""
    server, urls = os.environ.get("NUMSEEK_TEST_OPENSEARCH", "").rstrip("/"), []

    def new(backend):
        if backend == "embedded":
            return str(tmp_path_factory.mktemp("contract") / "index")
        if not server:
            pytest.skip("needs a server: NUMSEEK_TEST_OPENSEARCH=$(scripts/opensearch.sh start)")
        urls.append(f"{server}/numseek-test-{uuid.uuid4().hex}")
        return urls[-1]

    yield new
    for url in urls:
        urllib.request.urlopen(urllib.request.Request(f"{url}?ignore_unavailable=true", method="DELETE")).close()


@pytest.fixture(scope="module", params=["embedded", "opensearch"])
def backend(request):
    return request.param


@pytest.fixture
def location(locations, backend):
    return locations(backend)
