"""`search_many`, which encodes its queries together."""

import threading

import pytest

import numseek
from numseek.eval.bench import products

QUERIES = [f"{topic} under ${20 + at}" for at, topic in enumerate(products.topics(70))]


class Watched(products.StandInEncoder):
    def __init__(self):
        self.threads = set()

    def encode_queries(self, texts):
        self.threads.add(threading.current_thread())
        if "poison" in texts:
            raise OSError("the encoder is down")
        return super().encode_queries(texts)


@pytest.fixture
def shop(tmp_path):
    encoder = Watched()
    index = numseek.Index(tmp_path / "shop", encoder=encoder)
    index.add(products.Catalogue(300).texts())
    return index, encoder


def test_results_keep_their_order_and_the_encoder_its_thread(shop):
    index, encoder = shop
    for query, batched in zip(QUERIES, index.search_many(QUERIES), strict=True):
        alone = index.search(query)
        assert (batched.plan, batched.total) == (alone.plan, alone.total)
        assert [hit.score for hit in batched] == pytest.approx([hit.score for hit in alone], abs=1e-4)
    assert encoder.threads == {threading.current_thread()}


def test_a_failure_part_way_reaches_the_caller_and_leaves_no_thread(shop):
    index, _ = shop
    before = set(threading.enumerate())
    with pytest.raises(OSError, match="the encoder is down"):
        index.search_many([*QUERIES, "poison"])
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize("queries", [QUERIES[:1], QUERIES], ids=len)
def test_only_a_failed_search_has_the_index_checked(shop, queries, monkeypatch):
    def fail(*_, **__):
        raise RuntimeError("broken")

    index, encoder = shop
    checks = []
    monkeypatch.setattr(index._backend, "check", lambda: checks.append(True))
    with monkeypatch.context() as patch, pytest.raises(RuntimeError, match="broken"):
        patch.setattr(encoder, "encode_queries", fail)
        index.search_many(queries)
    assert not checks
    monkeypatch.setattr("numseek.engine.index.search_all", fail)
    with pytest.raises(RuntimeError, match="broken"):
        index.search_many(queries)
    assert len(checks) == 1
