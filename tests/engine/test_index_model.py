"""Any sequence of changes leaves what a dict would hold, ranked as one bulk add would rank it."""

import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test
from index_support import opened, record, records, shrink, strays

from numseek import Document, NumseekError

QUERIES = "tent under 9 kg", "heaviest kayak", "ladder of about 12 kg", "footbridge over 20 m"
LONG = "The path follows the river. " * 40 + "A footbridge of 30 m crosses it. " + "Then it climbs a hill. " * 40
NUMBERS = st.integers(0, 15)
RECORDS = st.one_of(
    st.builds(record, NUMBERS, st.integers(0, 2)),
    NUMBERS.map(lambda number: {"id": f"d{number}", "text": LONG, "version": 9}),
    NUMBERS.map(lambda number: {"id": f"d{number}", "text": ""}),
)


@pytest.fixture(autouse=True)
def without_waiting_for_the_disk(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


def assert_same_rankings(index, other):
    for ours, theirs in zip(index.search_many(QUERIES, 200), other.search_many(QUERIES, 200), strict=True):
        assert ours.total == theirs.total
        assert {hit.id: hit.score for hit in ours} == pytest.approx({hit.id: hit.score for hit in theirs}, abs=1e-4)
        assert {hit.id: (hit.passage, hit.matches) for hit in ours} == {
            hit.id: (hit.passage, hit.matches) for hit in theirs
        }


class Machine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name) / "i"
        self.index, self.reader, self.model = opened(self.path), opened(self.path), {}

    @initialize(count=st.sampled_from([14, 0, 5]))
    def create(self, count):
        self.add(records(range(count)))

    @rule(items=st.lists(RECORDS, max_size=12))
    def add(self, items):
        report = self.index.add(items)
        ids = [item["id"] for item in items]
        assert report.added == len(set(ids) - set(self.model))
        assert report.added + report.replaced + report.unchanged == len(set(ids))
        assert set(report.duplicates) == {id_ for id_ in ids if ids.count(id_) > 1}
        self.model |= {item["id"]: item for item in items}

    @rule(items=st.lists(RECORDS, max_size=9))
    def fail_to_add(self, items):
        with pytest.raises(NumseekError):
            self.index.add([*items, None])

    @rule(numbers=st.lists(NUMBERS, max_size=6) | st.just(range(16)))
    def delete(self, numbers):
        ids = [f"d{number}" for number in numbers]
        assert self.index.delete(ids) == sum(self.model.pop(id_, None) is not None for id_ in ids)

    @rule()
    def compact(self):
        self.index.compact()
        assert self.index.info()["segments"] == bool(self.model)
        assert not strays(self.path)

    @rule()
    def reread(self):
        assert self.index.reread() == len(self.model)

    @rule()
    def reopen(self):
        self.index.close()
        self.index = opened(self.path, create=False)
        self.index.check()

    @invariant()
    def holds_what_the_model_does(self):
        assert len(self.index) == len(self.reader) == len(self.model)
        for id_ in map("d{}".format, range(16)):
            item = self.model.get(id_)
            assert self.reader.get(id_) == (
                item and Document(id_, item["text"], {key: item[key] for key in item.keys() & {"version"}})
            )
        found = self.reader.search("under 9 kg", 50, strict=True, where={"version": [0, 2]})
        light = {
            id_
            for id_, item in self.model.items()
            if item.get("version") in (0, 2) and int(item["text"].split()[-2]) < 9
        }
        assert {hit.id for hit in found} == light

    def teardown(self):
        with self.folder:
            if self.model:
                bulk = opened(self.path.with_name("bulk"))
                bulk.add(self.model.values())
                assert_same_rankings(self.reader, bulk)
                for name in "passages", "quantities", "kinds", "units", "attributes":
                    assert self.reader.info()[name] == bulk.info()[name]


def test_an_index_behaves_like_a_dict(monkeypatch):
    shrink(monkeypatch.setattr)
    run_state_machine_as_test(Machine, settings=settings(max_examples=25, stateful_step_count=14))


def test_single_adds_keep_segments_few_and_rank_as_a_bulk_add_does(tmp_path, monkeypatch):
    monkeypatch.setattr("numseek.indexer.storage.writer.ALWAYS_MERGED", 1)  # so that these stand for many more
    items = [record(number % 30) | {"id": f"n{number}"} for number in range(180)]
    index, bulk, most = opened(tmp_path / "single"), opened(tmp_path / "bulk"), 0
    for item in items:
        index.add([item])
        most = max(most, index.info()["segments"])
    assert most == 3
    bulk.add(items)
    assert_same_rankings(index, bulk)


def test_the_space_of_many_deleted_documents_is_freed_without_compacting(tmp_path):
    index = opened(tmp_path)
    index.add(records(range(30)))
    before = index.info()["bytes"]
    index.delete([f"d{number}" for number in range(15)])
    assert index.info()["bytes"] < 0.6 * before


def test_compact_erases_deleted_text_and_is_a_no_op_after_that(tmp_path):
    index = opened(tmp_path)
    index.add([*records(range(9)), {"id": "x", "text": "The hoard is 3 m deep"}])
    index.delete("x")
    index.compact()
    files = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert not any(b"hoard" in data or b"deep" in data for data in files.values())
    index.compact()
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == files


def test_awkward_ids_and_text_are_stored_as_they_are(tmp_path):
    texts = ["", " ", "two\nlines\u2028and\r\0more", "😀 5 kg", '"\\', "9" * 400 + " kg", "1e400 m and -1e400 m"]
    documents = [Document(f"{text}/../{n}"[-400:], text, {"a": [text, {"b": None}]}) for n, text in enumerate(texts)]
    opened(tmp_path).add(documents)
    index = opened(tmp_path)
    assert index.reread() == len(texts)
    assert [index.get(document.id) for document in documents] == documents


@pytest.mark.parametrize("ids", [b"ab", {"id": "97"}, None, [None], [True], [1.5]], ids=repr)
def test_delete_refuses_what_is_not_an_id(tmp_path, ids):
    index = opened(tmp_path)
    index.add([record(0) | {"id": name} for name in (97, "id")])
    with pytest.raises(NumseekError, match="an id is a string"):
        index.delete(ids)
    assert (index.delete(97), index.delete("id")) == (1, 1)
