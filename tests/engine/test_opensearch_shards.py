"""What spares the shards work in a large index must change no result. Here a small index counts as large."""

import pytest

from numseek import Index
from numseek.eval.bench import products

pytest.importorskip("opensearchpy", reason='needs pip install ".[opensearch]"')

from numseek.engine.backends.opensearch import nearby, statistics


@pytest.fixture(scope="module")
def url(locations):
    url = locations("opensearch").partition("?")[0]
    with Index(url, encoder=products.StandInEncoder()) as index:
        index.add({"id": str(at), "text": text} for at, text in enumerate(products.Catalogue(1500).texts()))
    return url


@pytest.fixture
def indexes(url, monkeypatch):
    """The index as the shards search it, and as the client does, which scores every document exactly."""
    monkeypatch.setattr(statistics, "RANKED_WHOLE_UP_TO", 0)
    monkeypatch.setattr(nearby, "_FEWEST_PASSAGES", 0)
    monkeypatch.setattr(nearby, "LISTED", 400)
    with Index(f"{url}?hold=0") as on_shards, Index(url) as held:
        yield on_shards, held


@pytest.mark.parametrize("options", [{}, {"mode": "dense"}, {"on_topic": True}, {"strict": True}], ids=str)
def test_scoring_nearby_documents_first_loses_none(indexes, monkeypatch, options):
    ceilings, ceiling = [], nearby.Nearby.ceiling
    monkeypatch.setattr(nearby.Nearby, "ceiling", lambda *own: ceilings.append(own) or ceiling(*own))
    shapes = "{} under $40", "{} under $900", "cheapest {}", "{} around $150", "{}"
    for topic, shape in zip([*products.topics(8), "something to sleep in", "music"], shapes * 2, strict=True):
        ours, exact = (index.search(shape.format(topic), 100, **options) for index in indexes)
        assert ([hit.id for hit in ours], ours.total) == ([hit.id for hit in exact], exact.total)
        assert [hit.score for hit in ours] == pytest.approx([hit.score for hit in exact], abs=1e-4)
    assert ceilings


def test_a_search_with_new_words_takes_few_round_trips(indexes):
    index, _ = indexes
    index.search("tent under $300")
    before = index._backend.round_trips
    assert len(index.search("copper kettle under $900", strict=True)) == 10
    # The state, the words, two for the nearest, those with the noun, two for the matches, the page and the total.
    assert index._backend.round_trips - before <= 9
