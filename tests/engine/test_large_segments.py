"""The short cuts that a large segment takes, each beside the plain way."""

import zlib
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import numseek
from numseek.engine.backends.embedded import facts, lexical, measuring, strategy, tables
from numseek.engine.backends.embedded.strategy import forced
from numseek.engine.search import run
from numseek.eval.bench import products
from numseek.indexer.storage import codes
from numseek.indexer.storage.vectors import FlatVectors

SIZE = 8_000
STRATEGIES = ("exact", "pruned", "scanned")
TOPICS = products.topics(12)


@pytest.fixture(scope="module", autouse=True)
def _small_counts_as_large():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(codes, "MIN_PASSAGES", 1_000)
        yield


@pytest.fixture(scope="module")
def catalogue():
    return products.Catalogue(SIZE)


@pytest.fixture(scope="module")
def shop(catalogue, tmp_path_factory):
    """Every seventh product is deleted."""
    index = numseek.Index(tmp_path_factory.mktemp("shop"), encoder=products.StandInEncoder())
    index.add({"id": str(number), "text": text} for number, text in enumerate(catalogue.texts()))
    index.delete([str(number) for number in range(0, SIZE, 7)])
    return index


def ids(results):
    return [int(hit.id) for hit in results]


def condition(catalogue, column, share):
    """The wording of a limit, and the live products that are under it."""
    values, wording = {"price": (catalogue.prices, "under ${:.4f}"), "weight": (catalogue.weights, "under {:.4f} kg")}[
        column
    ]
    limit = np.quantile(values, share) + 0.0002
    return wording.format(limit), (values < limit) & (np.arange(SIZE) % 7 > 0)


@pytest.mark.parametrize("name", STRATEGIES)
@pytest.mark.parametrize(("column", "share"), [("price", 0.1), ("price", 1.0), ("weight", 0.1), ("weight", 0.5)])
def test_each_strategy_finds_the_nearest_that_pass(shop, catalogue, name, column, share):
    encoder = products.StandInEncoder()
    vectors = encoder.encode(list(catalogue.texts()))
    wording, passing = condition(catalogue, column, share)
    recalls = []
    for query in (f"{topic} {wording}" for topic in TOPICS):
        nearest = np.argsort(-np.where(passing, vectors @ encoder.encode_queries([query])[0], -2))[:50]
        with forced(name):
            results = shop.search(query, 50, strict=True, on_topic=False, mode="dense")
        assert passing[ids(results)].all()
        assert results.total == passing.sum()
        assert results.strategies[0].startswith("exact" if name == "exact" else "approximate")
        recalls.append(np.isin(nearest, ids(results)).mean())
    assert np.mean(recalls) >= (1 if name == "exact" else 0.97)


@pytest.mark.parametrize("name", STRATEGIES[1:])
@pytest.mark.parametrize(("column", "share"), [("price", 0.1), ("price", 1.0), ("weight", 0.2)])
def test_each_strategy_gives_the_exhaustive_ranking(shop, catalogue, name, column, share):
    queries = [f"{topic} {condition(catalogue, column, share)[0]}" for topic in TOPICS]
    with forced("exact"):
        expected = shop.search_many(queries, 100)
    with forced(name):
        found = shop.search_many(queries, 100)
    assert np.mean([np.isin(ids(want), ids(got)).mean() for want, got in zip(expected, found, strict=True)]) >= 0.98


@pytest.mark.parametrize("name", STRATEGIES)
@pytest.mark.parametrize("share", [0.002, 0.05, 0.3])
def test_if_k_documents_qualify_k_come_back(shop, catalogue, name, share):
    wording, passing = condition(catalogue, "weight", share)
    heaviest = list(catalogue.texts())[catalogue.weights.argmax()].split("$")[0]
    plan = numseek.Plan(topic=heaviest, conditions=shop.parse(f"kettle {wording}").conditions)
    for k in 10, int(passing.sum()) // 3, int(passing.sum()):
        with forced(name):
            found = ids(shop.search(plan, k, strict=True, on_topic=False))
        assert len(set(found)) == k
        assert passing[found].all()


def test_the_strategy_follows_the_number_that_pass(shop, catalogue):
    assert [strategy.choose(passing, 1_000_000, 200) for passing in (1_000, 10_000, 100_000)] == list(STRATEGIES)
    assert strategy.choose(100_000, 1_000_000, 50_000) == "exact"
    few, many = (
        shop.search(f"kettle {condition(catalogue, 'price', share)[0]}", strict=True, on_topic=False, mode="text")
        for share in (0.05, 0.9)
    )
    assert few.strategies == (f"exact: {few.total:,} of {SIZE:,} passages",)
    assert many.strategies == (f"approximate: {many.total:,} of {SIZE:,} passages",)


def test_sorting_and_near_misses_reach_past_the_first_rows(shop, catalogue):
    live = np.arange(SIZE) % 7 > 0
    dearest = np.sort(catalogue.prices[live])[::-1][:30]
    assert catalogue.prices[ids(shop.search("most expensive products", 30))].tolist() == dearest.tolist()
    cheapest = np.sort(catalogue.prices[live & (catalogue.weights > 20)])[:30]
    assert catalogue.prices[ids(shop.search("cheapest products over 20 kg", 30))].tolist() == cheapest.tolist()
    nearest = np.sort(catalogue.prices[live])[:30]
    assert catalogue.prices[ids(shop.search("products under $0.10", 30))].tolist() == nearest.tolist()


def test_common_terms_score_as_rare_ones_do(shop, monkeypatch):
    queries = ["ideal", "ideal suits", "kettle made ideal", "steel kettle price", "kg weighs"]
    with forced("exact"):
        expected = shop.search_many(queries, 30)
        monkeypatch.setattr(lexical, "_COMMON_BEYOND", 0)
        found = numseek.Index(shop.info()["location"]).search_many(queries, 30)
    for want, got in zip(expected, found, strict=True):
        assert [hit.score for hit in got] == pytest.approx([hit.score for hit in want], abs=1e-5)
        assert any(hit.parts["lexical"] for hit in got)


class Scattered:
    """Vectors with no clusters at all, which is the worst case for lists."""

    def __init__(self, dimensions):
        self.dimensions = dimensions

    def encode(self, texts):
        return [np.random.default_rng(zlib.crc32(text.encode())).normal(size=self.dimensions) for text in texts]


def test_wide_ranges_count_documents_with_several_values(indexed):
    random = np.random.default_rng(0)
    weights = [random.integers(1, 400, random.integers(0, 4)).tolist() for _ in range(1_500)]
    texts = {str(at): "Crate. " + " ".join(f"It is {weight} kg." for weight in own) for at, own in enumerate(weights)}
    index = indexed(texts, encoder=Scattered(4))
    for low, high in [(1, 399), (1, 200), (200, 399), *np.sort(random.integers(1, 400, (20, 2))).tolist()]:
        expected = {at for at, own in enumerate(weights) if any(low <= weight <= high for weight in own)}
        results = index.search(f"between {low} and {high} kg", 1_500, strict=True)
        assert (results.total, set(ids(results))) == (len(expected), expected)


def test_documents_with_rival_numbers_are_judged_alike_in_blocks(indexed, monkeypatch):
    monkeypatch.setattr(facts, "_WEIGHED_TOGETHER", 7)
    texts = {str(at): f"Film f{at} had a budget of ${900 - at}M and revenue of ${at}M." for at in range(1, 400)}
    index = indexed(texts, encoder=Scattered(4))
    results = index.search("revenue under $50.5M", 100, strict=True)
    assert (results.total, set(ids(results))) == (50, set(range(1, 51)))
    assert ids(index.search("highest revenue", 3)) == [399, 398, 397]


def test_verdicts_that_are_kept_between_queries_follow_each_topic(indexed, monkeypatch):
    random, things = np.random.default_rng(0), ("kettle", "lamp", "stool")
    texts = {
        str(at): ", and ".join(
            f"the {thing} is ${random.integers(1, 99)}" for thing in random.permutation(things)[:size]
        )
        for at, size in enumerate(random.integers(1, 4, 300))
    }
    index = indexed(texts, encoder=Scattered(4))

    def matches():
        return [set(ids(index.search(f"{thing} under $50", 300, strict=True, on_topic=False))) for thing in things]

    kept = matches()
    monkeypatch.setattr(tables.Tables, "of", lambda *_: None)
    assert kept == matches() and kept[0] != kept[1]


@pytest.mark.parametrize("afresh", [0, 10_000])
def test_a_table_of_numbers_gives_the_hits_that_weighing_each_document_does(indexed, monkeypatch, afresh):
    """Among plain numbers, rivals, ranges, bounds, lists and deletions, in several segments."""
    monkeypatch.setattr(run, "RANKED_WHOLE_UP_TO", 0)
    monkeypatch.setattr(measuring, "_WEIGHED_AFRESH_UP_TO", afresh)
    random, things = np.random.default_rng(0), ("kettle", "lamp", "stool", "pump")
    shapes = (
        "A {0} for ${2}, weighing {3} kg.",
        "The {0} is ${2}, and the {1} is ${3}.",
        "This {0} was ${3}, and is now ${2}. Weight: {3} lb.",
        "A {0} from ${2} to ${2}0. Its {1} holds {3} kg.",
        "A {0} for over ${2}. Shipping costs ${3}.",
        "A {0} with a {1}.",
    )

    def record(at):
        numbers = random.integers(1, 99, 4).tolist()
        text = shapes[at % len(shapes)].format(*random.permutation(things)[:2], *numbers)
        variants = [{"price": f"${price}", "weight": f"{100 - price} kg"} for price in numbers[2:]]
        return {"id": str(at), "text": text} | ({"variants": variants} if at % 12 == 5 else {})

    index = indexed({"0": "A rug."}, encoder=Scattered(4))
    for start in 1, 700:
        index.add(map(record, range(start, start + 500)))
    index.delete([str(at) for at in range(0, 1200, 7)])
    wordings = "{} under $50", "cheapest {}", "{} around 20 kg", "{} over $60 under 30 kg", "{} shipping under $9"
    queries = [
        wording.format(topic) for wording in wordings for topic in ("", "kettle", "pump", "lamp stool", "shipping box")
    ]

    def hits():
        return [
            (results.total, [(hit.id, hit.score) for hit in results])
            for on_topic in (False, None)
            for results in index.search_many(queries, 400, on_topic=on_topic, check=False)
        ]

    built, table, relabelled, with_labels = [], tables.Table, [], facts.FactTable.with_labels
    monkeypatch.setattr(facts.FactTable, "with_labels", lambda *given: relabelled.append(1) or with_labels(*given))
    monkeypatch.setattr(tables, "Table", lambda *given: built.append(table(*given)) or built[-1])
    kept = hits()
    assert relabelled and any(own.plain.any() and own.blocks for own in built)
    monkeypatch.setattr(tables.Tables, "of", lambda *_: None)
    assert kept == hits()


@pytest.mark.parametrize("dimensions", [2, 7, 100, 258, 770])
def test_any_number_of_dimensions_and_no_clusters(indexed, dimensions, monkeypatch):
    monkeypatch.setattr(run, "RANKED_WHOLE_UP_TO", 0)
    encoder = Scattered(dimensions)
    texts = [f"item{number}" for number in range(1_500)]
    index = indexed({str(at): text for at, text in enumerate(texts)}, encoder=encoder)
    vectors = np.array(encoder.encode(texts))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    recalls = []
    for topic in TOPICS:
        with forced("scanned"):
            results = index.search(topic, 20, mode="dense")
        assert results.strategies[0].startswith("approximate")
        recalls.append(np.isin(np.argsort(-(vectors @ encoder.encode([topic])[0]))[:20], ids(results)).mean())
    assert np.mean(recalls) >= 0.97


@pytest.mark.parametrize("name", STRATEGIES[1:])
def test_one_long_document_does_not_crowd_out_the_rest(indexed, name):
    class Clustered(Scattered):
        def encode(self, texts):
            return [vector + 9 * ("otter" in text) for text, vector in zip(texts, super().encode(texts), strict=True)]

    long_text = "\n\n".join(f"Part p{part}. " + "The otter swims on. " * 40 for part in range(600))
    index = indexed({"0": long_text} | {str(at): f"note{at}" for at in range(1, 1_500)}, encoder=Clustered(16))
    with forced("exact"):
        expected = ids(index.search("otter", 20, mode="dense"))
    with forced(name):
        found = ids(index.search("otter", 20, mode="dense"))
    assert found[0] == 0
    assert len(found) == 20
    assert len(set(found) & set(expected)) >= 18


def test_identical_vectors(indexed):
    index = indexed({str(at): "the same words" for at in range(1_200)}, encoder=Scattered(8))
    with forced("scanned"):
        assert Counter(hit.text for hit in index.search("other words", 25, mode="dense")) == {"the same words": 25}


def test_codes_that_do_not_fit_their_segment_are_refused(shop, indexed, tmp_path):
    other = indexed({"a": "one passage"}, encoder=Scattered(384))
    vectors = FlatVectors(next(Path(other.info()["location"]).glob("*.passages.faiss")))
    (tmp_path / "junk.codes").write_bytes(b"not codes")
    for path in next(Path(shop.info()["location"]).glob("*.codes")), tmp_path / "junk.codes":
        with pytest.raises(numseek.NumseekError, match="damaged"):
            codes.CompressedVectors(path, vectors)
