import shutil
import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest

import numseek
from numseek.server.application import create_app
from numseek.server.listening import listen, server_for, url_of

RECORDS = [
    {"id": "solo", "text": "Solo tent for hikers, weighs 900 g. Price $240.", "brand": "Fell"},
    {"id": "duo", "text": "Duo tent for hikers, weighs 3 lb. Price $310.", "brand": "Tarn"},
    {"id": "trio", "text": "Trio tent for hikers, weighs 2.2 kg. Price $180.", "brand": "Fell"},
    {"id": "dome", "text": "Dome tent for hikers, weighs 6 kg. Price $95.", "brand": "Tarn"},
    {"id": "tarp", "text": "Tarp tent for hikers, in green."},
    {"id": "bread/rye ü?#", "text": "A recipe for rye bread with caraway. The loaf weighs 800 g."},
]


@contextmanager
def _running(index, **options):
    with listen("127.0.0.1", 0) as listener:
        url, server = url_of(listener), server_for(create_app(index, **options))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                client.get("/health")
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="package")
def shop_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("served") / "shop.idx"
    with numseek.Index(path) as index:
        index.add(RECORDS)
    return path


@pytest.fixture(scope="package")
def client(shop_path):
    """A client of a real, read-only server on loopback."""
    with numseek.Index(shop_path) as index, _running(index, examples=["tent under 2 kg"]) as client:
        yield client


@pytest.fixture
def shop_copy(shop_path, tmp_path):
    return shutil.copytree(shop_path, tmp_path / "copy.idx")


@pytest.fixture
def start():
    """Starts a server of the test's own on an index folder, and gives its client."""
    with ExitStack() as stack:
        yield lambda path, **options: stack.enter_context(_running(stack.enter_context(numseek.Index(path)), **options))
