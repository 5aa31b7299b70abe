"""What holds on every back end, through the public API. docs/opensearch.md says how to start a server for it."""

import json
import math
import random
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from contract_support import NOUNS, SHOP, WordEncoder

import numseek
from numseek import Index, NumseekError, Settings
from numseek.corpora import demo


@pytest.fixture(scope="module")
def shop(locations, backend):
    with Index(locations(backend)) as index:
        index.add(SHOP)
        yield index


@pytest.fixture(scope="module")
def large(locations, backend):
    """Item n is of the kind NOUNS[n % 7], and costs n + 1 dollars."""
    with Index(locations(backend), encoder=WordEncoder()) as index:
        index.add({"id": str(n), "text": f"{NOUNS[n % 7]} for ${n + 1}"} for n in range(10_500))
        yield index


@pytest.fixture(scope="module")
def twins(locations):
    """The demo corpus on both back ends, after changes that leave deleted documents in the statistics' way."""
    url = locations("opensearch")
    with Index(url) as cluster, Index(locations("embedded")) as embedded:
        documents = list(demo.documents())
        embedded.add([*documents, {"id": "long", "text": "\n\n".join(item["text"] for item in documents[::6])}])
        embedded.copy(url)
        for index in embedded, cluster:
            index.delete([item["id"] for item in documents[::9]])
        yield embedded, cluster


def ids(results):
    return [hit.id for hit in results]


def verdicts(results):
    return {hit.id: hit.matches[0].verdict for hit in results}


def test_verdicts_order_the_topic_and_near_misses_beat_other_topics(shop):
    results = shop.search("laptop under $1000")
    assert set(ids(results)[:2]) == {"aero", "echo"}
    assert ids(results)[2:] == ["bolt", "crest", "grove", "dune", "fern", "lunch"]
    assert [verdicts(results)[id_] for id_ in ("aero", "bolt", "crest", "fern")] == [
        "met",
        "boundary",
        "missed",
        "unstated",
    ]
    assert results.total == 2
    assert results[-1].satisfied and not results[-1].on_topic


def test_the_open_side_of_a_bound_is_weak(shop):
    assert verdicts(shop.search("laptop over $2000"))["grove"] == "weak"


def test_strict_converts_units_and_follows_attributes(shop):
    assert set(ids(shop.search("laptop lighter than 4.5 lbs", strict=True))) == {"aero", "bolt"}
    assert set(ids(shop.search("laptop with over 20GB of RAM", strict=True))) == {"crest", "dune"}
    assert ids(shop.search("laptop under $1000 lighter than 3 lbs", strict=True)) == ["aero"]
    assert set(ids(shop.search("laptop under $940 or over $2000", strict=True))) == {"echo", "dune"}
    nothing = shop.search("laptop over 900 kg", strict=True)
    assert (len(nothing), nothing.total) == (0, 0)


def test_a_match_quotes_its_document(shop):
    (hit,) = shop.search("laptop of exactly 2.1 kg", strict=True)
    quantity = hit.matches[0].quantity
    assert (quantity.text, hit.text[quantity.start : quantity.end], hit.matches[0].low) == ("2100 g", "2100 g", 2.1)
    assert hit.fields == {"brand": "Crest", "stock": 7}


def test_superlatives_sort_the_topic(shop):
    assert ids(shop.search("lightest laptop"))[:4] == ["aero", "bolt", "crest", "dune"]
    assert ids(shop.search("most expensive laptop"))[0] == "dune"


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({"brand": "Bolt"}, {"bolt", "dune"}),
        ({"Brand": ["Aero", "Echo", "nobody"]}, {"aero", "echo"}),
        ({"brand": []}, set()),
        ({"brand": ["Aero", *map(str, range(70_000))]}, {"aero"}),
        ({"tags": "sale"}, {"fern"}),
        ({"brand": "Bolt", "stock": {"gt": 0}}, {"dune"}),
        ({"stock": {"lte": -0.0}}, {"bolt"}),
        ({"stock": {"gte": 0.3, "lte": 0.3}}, {"dune"}),
        ({"stock": {"gte": math.nextafter(0.3, 1)}}, {"crest"}),
        ({"stock": {"gt": -math.inf, "lte": math.inf}}, {"bolt", "crest", "dune"}),
        ({"stock": {"gte": math.inf}}, set()),
        ({"stock": {"gte": 5, "lte": 1}}, set()),
        ({"added": {"gte": "2025-01-01"}}, {"echo"}),
        ({"unknown": 1}, set()),
        ({"id": ["aero", "fern"]}, {"aero", "fern"}),
    ],
    ids=lambda value: str(value)[:40] if isinstance(value, dict) else "",
)
def test_where(shop, where, expected):
    results = shop.search("laptop", where=where)
    assert (set(ids(results)), results.total) == (expected, len(expected))


def test_limits_keep_all_the_digits_of_a_double(location):
    prices = {"below": "16,777,216.99", "on": "16,777,217", "above": "16,777,217.01", "none": "0"}
    with Index(location, encoder=WordEncoder()) as index:
        index.add({"id": id_, "text": f"yacht for ${price}"} for id_, price in prices.items())
        assert set(ids(index.search("under $16,777,217", strict=True))) == {"below", "none"}
        assert ids(index.search("over $16,777,217", strict=True)) == ["above"]
        assert ids(index.search("exactly $16,777,217", strict=True)) == ["on"]
        assert ids(index.search("at most $0", strict=True)) == ["none"]


def test_pay_converts_by_its_size(location):
    pay = {"hourly": "$45", "low": "$25", "yearly": "$95,000", "modest": "$60,000", "wide": "$70,000-90,000"}
    with Index(location, encoder=WordEncoder()) as index:
        index.add({"id": id_, "text": f"Nurse wanted, salary {amount}"} for id_, amount in pay.items())
        assert set(ids(index.search("nurse paying over $40 an hour", strict=True))) == {"hourly", "yearly", "wide"}


def test_ten_thousand_hits(large):
    results = large.search("under $10,201", k=10_000, strict=True)
    assert (len(set(ids(results))), results.total) == (10_000, 10_200)
    assert max(map(int, ids(results))) < 10_200


def test_conditions_act_before_any_top_k(large):
    assert ids(large.search("tent between $7,002 and $7,008", k=1)) == ["7001"]


def test_sorts_and_near_misses_come_from_the_whole_index(large):
    assert ids(large.search("cheapest tent", k=3)) == ["1", "8", "15"]
    assert ids(large.search("most expensive tent", k=2)) == ["10494", "10487"]
    assert ids(large.search("tent over $11,000", k=2)) == ["10494", "10487"]
    assert ids(large.search("tent around $7,002", k=1)) == ["7001"]


def test_pages_join_up(large):
    whole = ids(large.search("lamp under $3,000", k=60))
    assert [id_ for offset in (0, 20, 40) for id_ in ids(large.search("lamp under $3,000", 20, offset=offset))] == whole


def test_the_most_conditions_that_a_query_may_have(shop):
    conditions = [numseek.parse(f"under ${1010 + n}").conditions[0] for n in range(64)]
    conditions = [type(each).from_dict(each.to_dict() | {"group": n}) for n, each in enumerate(conditions)]
    results = shop.search(numseek.Plan(topic="laptop", conditions=tuple(conditions)))
    assert (len(results), results.total) == (8, 3)


def test_no_part_of_a_long_document_is_lost(location):
    filler = "The depot log was filed as usual and nothing else of note took place on that day. " * 4
    parts = [filler + " ".join(f"Crate weighs {1000 + 30 * n + m} kg." for m in range(30)) for n in range(350)]
    parts[333] += "\n\n" + "The zeppelin hangar roof. " * 35 + "The zeppelin cost $77."
    text = "\n\n".join(parts)
    with Index(location, encoder=WordEncoder()) as index:
        index.add([{"id": "log", "text": text}, {"id": "note", "text": "A crate of 5 kg"}])
        assert index.info()["quantities"] > 10_500 and index.info()["passages"] > 350
        (hit,) = index.search("crate of exactly 11,499 kg", strict=True)
        assert (hit.id, hit.matches[0].quantity.text, hit.text) == ("log", "11499 kg", text)
        assert "zeppelin" in index.search("zeppelin hangar under $100")[0].passage
        index.check()


def test_any_id_field_name_and_text_stay_data(location):
    names = ["a/b?c=d#e", "../_search", "*", "header", '"}\n{"delete":{}}', "é" * 500, "{index}", "%2F"]
    fields = {f"field.{n}": n for n in range(1500)} | {"_id": "x", "key": [1, "mixed", {"a": None}]}
    records = [{"id": name, "text": f"kettle {name} doc['key'] $5", **fields} for name in names]
    with Index(location, encoder=WordEncoder()) as index:
        index.add([*records, {"id": "blank", "text": "", "size": 1}])
        assert [index.get(name).text for name in names] == [record["text"] for record in records]
        assert index.get("*").fields["key"] == fields["key"]
        assert set(ids(index.search('kettle "}]} OR * ${x}', where={"field.1499": 1499}))) == set(names)
        assert (index.delete(["*"]), len(index)) == (1, len(names))


def test_add_replace_and_delete(location):
    encoder = WordEncoder()
    with Index(location, encoder=encoder) as index:
        assert (len(index), index.get("aero"), len(index.search("laptop")), index.delete("aero")) == (0, None, 0, 0)
        assert index.add(SHOP).added == len(index) == 8
        encoder.encoded = 0
        report = index.add([SHOP[0], {**SHOP[1], "brand": "Volt"}, {"id": "crest", "text": "Crest laptop, $700"}])
        assert (report.added, report.replaced, report.unchanged, encoder.encoded) == (0, 2, 1, 1)
        assert index.delete(["aero", "aero", "unknown"]) == 1
        assert (len(index), "aero" in index, index.get("bolt").fields["brand"]) == (7, False, "Volt")
        assert set(ids(index.search("under $1000", strict=True))) == {"crest", "echo", "lunch"}
        assert "gram" not in index.info()["units"]
        index.compact()
        index.check()
        assert index.delete([item["id"] for item in SHOP]) == 7
        assert len(index.search("laptop under $1000")) == 0


def test_the_last_record_with_an_id_wins_across_batches(location):
    with Index(location, encoder=WordEncoder()) as index:
        index.add([{"id": "0", "text": "kept"}])
        records = [{"id": str(n), "text": "first"} for n in range(600)] + [{"id": "0", "text": "kept"}]
        assert index.add(records).duplicates == ("0",)
        assert (len(index), index.get("0").text) == (600, "kept")


def test_an_index_is_absent_until_its_first_add(location):
    with Index(location, encoder=WordEncoder()) as index:
        with pytest.raises(NumseekError):
            index.add([42])
        with pytest.raises(NumseekError, match="no index at"):
            Index(location, create=False)
        index.add([])
        assert len(Index(location, create=False)) == 0
        index.add(SHOP)
        assert index.info()["dimensions"] == 20


def test_the_encoder_and_settings_are_stored(location):
    with Index(location, encoder=WordEncoder(), settings=Settings(dollar="CAD")) as index:
        index.add(SHOP)
    assert Index(location).settings.dollar == "CAD"
    with pytest.raises(NumseekError, match="built with the encoder words"):
        Index(location, encoder=type("Other", (WordEncoder,), {"name": "other"})())
    with pytest.raises(NumseekError, match="reread"):
        Index(location, settings=Settings())


def test_reread_changes_the_reading_and_embeds_nothing(location):
    encoder = WordEncoder()
    with Index(location, encoder=encoder) as index, Index(location, encoder=encoder) as reader:
        index.add(SHOP)
        assert reader.search("under 1000 USD").total == 3
        encoder.encoded = 0
        assert index.reread(Settings(dollar="AUD")) == 8
        assert encoder.encoded == 0
        assert (reader.search("under 1000 USD").total, reader.search("under 1000 AUD").total) == (0, 3)


@pytest.mark.parametrize("target_backend", ["embedded", "opensearch"])
def test_copy_keeps_documents_and_vectors(shop, locations, target_backend):
    target = locations(target_backend)
    assert shop.copy(target) == 8
    with Index(target, create=False) as copied:
        assert [copied.get(item["id"]) for item in SHOP] == [shop.get(item["id"]) for item in SHOP]
        for query in "portable computer", "laptop around $1000":
            ours, theirs = shop.search(query), copied.search(query)
            assert ids(ours) == ids(theirs)
            assert [hit.score for hit in ours] == pytest.approx([hit.score for hit in theirs], abs=1e-5)


def test_copy_reads_a_large_index_whole(large, locations):
    target = locations("embedded")
    assert large.copy(target) == len(Index(target)) == 10_500


def test_an_open_index_follows_another_process(location):
    def elsewhere(*arguments):
        command = [sys.executable, "-c", "from numseek.cli.main import main; main()", *arguments, "--index", location]
        subprocess.run(command, check=True, capture_output=True)

    with Index(location) as index:
        index.add(SHOP)
        assert index.search("under $1000").total == 3
        elsewhere("delete", "aero")
        assert (len(index), index.search("under $1000").total) == (7, 2)


def test_a_reader_learns_new_labels_when_no_count_changes(location):
    with Index(location, encoder=WordEncoder()) as reader, Index(location, encoder=WordEncoder()) as writer:
        writer.add([{"id": "a", "text": "tank of 40 kg"}])
        assert reader.search("tank over 30 litres").total == 0
        writer.add([{"id": "a", "text": "tank of 40 litres"}])
        assert ids(reader.search("tank over 30 litres", strict=True)) == ["a"]


def test_several_writers_create_and_feed_one_index(location):
    def feed(writer):
        with Index(location, encoder=WordEncoder()) as index:
            for step in range(2):
                index.add({"id": f"{writer}-{step}-{n}", "text": f"lamp for ${n + 1}"} for n in range(20))

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(feed, range(3)))
    assert Index(location, encoder=WordEncoder()).search("lamp under $11").total == 60


def test_hits_are_whole_while_their_documents_are_replaced(location):
    generator, done = random.Random(0), threading.Event()

    def version():
        return [
            {"id": str(n), "text": f"{'big ' * generator.randrange(9)}lamp for ${generator.randrange(1, 999)}"}
            for n in range(40)
        ]

    def churn():
        try:
            for _ in range(12):
                writer.add(version())
        finally:
            done.set()

    with Index(location, encoder=WordEncoder()) as writer, Index(location, encoder=WordEncoder()) as reader:
        writer.add(version())
        with ThreadPoolExecutor(1) as pool:
            churning = pool.submit(churn)
            while not done.is_set():
                for hit in reader.search("lamp under $500", strict=True):
                    quantity = hit.matches[0].quantity
                    assert quantity.text == f"${quantity.low:.0f}" and quantity.low < 500
        churning.result()


def test_the_command_line(cli, location, tmp_path):
    (tmp_path / "tents.csv").write_text("id,text,weight_kg\na,Ridge tent for $120,2.4\nb,Dome tent for $340,1.1\n")
    assert cli("index", tmp_path / "tents.csv", "--index", location).exit_code == 0
    found = json.loads(cli("search", "tent under 2 kg", "--strict", "--json", "--index", location).stdout)
    assert [(hit["id"], hit["matches"][0]["quantity"]["field"]) for hit in found["hits"]] == [("b", "weight_kg")]
    for command in "info", "check", "compact":
        assert json.loads(cli(command, "--json", "--index", location).stdout)["documents"] == 2


@pytest.mark.parametrize("mode", ["full", "intervals", "nekg", "text", "dense"])
def test_both_back_ends_give_the_same_scores_and_explanations(twins, mode):
    queries = list(demo.QUERIES)[: None if mode == "full" else 3]
    for ours, theirs in zip(*(index.search_many(queries, k=100, mode=mode) for index in twins), strict=True):
        assert (ours.plan, ours.total) == (theirs.plan, theirs.total)
        assert [hit.score for hit in ours] == pytest.approx([hit.score for hit in theirs], abs=1e-4)
        others = {hit.id: hit for hit in theirs}
        for hit in ours[:50]:
            other = others[hit.id]
            assert (hit.passage, hit.matches, hit.on_topic) == (other.passage, other.matches, other.on_topic)
            assert hit.parts == pytest.approx(other.parts, abs=1e-4)


def test_both_back_ends_count_alike(twins):
    ours, theirs = (index.info() for index in twins)
    for name in "documents", "passages", "quantities", "kinds", "units", "attributes", "settings":
        assert ours[name] == theirs[name]
