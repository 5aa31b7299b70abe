"""Nothing is embedded twice, and nothing is embedded by the wrong encoder."""

import numpy as np
import pytest
from index_support import Counting, contents, forge, manifest_of, opened, record, records, shrink, strays, texts_of

from numseek import AddReport, Index, NumseekError, Settings
from numseek.indexer.encoders.loading import CheckedEncoder

MANY = records(range(30))
TEXTS = [item["text"] for item in MANY]
CHAPTERS = [f"Day {day}. " + f"We walked to the {place} and rested there. " * 22 for day, place in enumerate("ABCD")]


class Unnamed(Counting):
    """Known only by its class, as a SentenceTransformer object is. `turn` makes it another model of the same size."""

    def __init__(self, turn=0, dimensions=384, name=None):
        super().__init__(name)
        self.turn, self.dimensions = turn, dimensions

    def encode_queries(self, texts):
        return np.roll(super().encode_queries(texts), self.turn, axis=1)[:, : self.dimensions]


@pytest.fixture(autouse=True)
def small(monkeypatch):
    shrink(monkeypatch.setattr)


def embedded_by(path, items, encoder=None):
    encoder = encoder or Counting()
    report = Index(path, encoder=encoder).add(items)
    return encoder.seen, report


def interrupted(path, items, encoder=None):
    """What a run embedded before its last record turned out to be bad."""
    encoder = encoder or Counting()
    with pytest.raises(NumseekError, match="found null"):
        Index(path, encoder=encoder).add([*items, None])
    return encoder.seen


def test_unchanged_documents_are_neither_embedded_nor_written(tmp_path):
    assert embedded_by(tmp_path, MANY) == (TEXTS, AddReport(added=30))
    before = manifest_of(tmp_path)
    assert embedded_by(tmp_path, MANY[::-1]) == ([], AddReport(unchanged=30))
    assert manifest_of(tmp_path) == before
    changes = [MANY[0], MANY[1] | {"version": False}, record(2, 40), record(30)]
    expected = [changes[2]["text"], changes[3]["text"]], AddReport(added=1, replaced=2, unchanged=1)
    assert embedded_by(tmp_path, changes) == expected
    assert opened(tmp_path).get("d1").fields["version"] is False


def test_only_the_changed_passage_of_a_long_document_is_embedded(tmp_path):
    seen, _ = embedded_by(tmp_path, [{"id": "a", "text": "\n\n".join(CHAPTERS)}])
    assert len(seen) >= 4
    seen, _ = embedded_by(tmp_path, [{"id": "a", "text": "\n\n".join(CHAPTERS).replace("Day 2", "Day 9")}])
    assert [text[:6] for text in seen] == ["Day 9."]


def test_a_changed_title_is_embedded_with_the_text(tmp_path):
    embedded_by(tmp_path, [{"id": "a", "text": "Sleeps 2", "title": "Tent"}])
    assert embedded_by(tmp_path, [{"id": "a", "text": "Sleeps 2", "title": "Van"}])[0] == ["Van\nSleeps 2"]


def test_the_last_duplicate_wins_within_and_across_batches_and_spills(tmp_path):
    opened(tmp_path).add(records([0, 1]))
    run = [
        record(0, 1),
        record(1),
        record(2, 1),
        *records(range(3, 20)),
        record(0),
        record(1, 2),
        record(2),
        record(2, 2),
    ]
    assert opened(tmp_path).add(run) == AddReport(added=18, replaced=1, unchanged=1, duplicates=("d0", "d2", "d1"))
    assert contents(tmp_path) == texts_of(run)


@pytest.mark.parametrize("existing", [[], [record(50)]], ids=["first add", "later add"])
def test_an_interrupted_run_resumes_without_redoing_its_embeddings(tmp_path, existing):
    if existing:
        opened(tmp_path).add(existing)
    first, second = interrupted(tmp_path, MANY[:12]), interrupted(tmp_path, MANY[:24])
    assert contents(tmp_path) == (texts_of(existing) or None)
    assert len(first) >= 9
    assert first + second + embedded_by(tmp_path, MANY)[0] == TEXTS
    assert not strays(tmp_path)
    assert_has_the_right_vectors(tmp_path, Counting())


def assert_has_the_right_vectors(path, encoder):
    stored = Index(path)._backend.snapshot().lookup([item["id"] for item in MANY])
    vectors = np.concatenate([stored[item["id"]].vectors for item in MANY])
    np.testing.assert_allclose(vectors, CheckedEncoder(encoder).encode(TEXTS), atol=1e-6)


def test_a_run_with_few_changes_in_each_batch_resumes_too(tmp_path):
    opened(tmp_path).add(MANY)
    update = [record(number, 40 * (number % 3 == 0)) for number in range(30)]
    assert len(interrupted(tmp_path, update)) >= 9
    assert len(embedded_by(tmp_path, update)[0]) <= 2


def test_other_commits_keep_what_an_interrupted_run_left_and_compact_removes_it(tmp_path):
    done = interrupted(tmp_path, MANY)
    (journal,) = tmp_path.iterdir()
    left = journal.read_bytes()
    opened(tmp_path).add([MANY[0], *records(range(40, 49))])
    opened(tmp_path).delete("d0")
    assert journal.read_bytes() == left
    assert done + interrupted(tmp_path, MANY) in (TEXTS, TEXTS[:-3])
    opened(tmp_path).compact()
    assert not strays(tmp_path)


@pytest.mark.parametrize(
    ("harm", "most_redone"),
    [
        (lambda data: data[:-5], 1),
        (lambda data: data + b"torn", 0),
        (lambda data: data[:2000] + bytes(8) + data[2008:], 1),
        (lambda data: data[:2], 30),
        (lambda data: bytes(len(data)), 30),
        (lambda data: b"\x07\0\0\0" + data[4:], 30),
        (lambda data: b"\xff" * 4 + data[4:], 30),
    ],
)
def test_a_damaged_journal_costs_only_its_damaged_rows(tmp_path, harm, most_redone):
    done = interrupted(tmp_path, MANY[:15])
    (journal,) = tmp_path.iterdir()
    journal.write_bytes(harm(journal.read_bytes()))
    again = interrupted(tmp_path, MANY[:24])
    assert len(set(done) & set(again)) <= most_redone
    assert not set(done + again) & set(embedded_by(tmp_path, MANY)[0])
    assert_has_the_right_vectors(tmp_path, Counting())


@pytest.mark.parametrize(
    ("before", "now"),
    [({}, {"turn": 1}), ({}, {"dimensions": 64}), ({"name": "our/model"}, {"name": "our/model", "dimensions": 64})],
)
def test_a_run_is_not_resumed_with_another_encoders_vectors(tmp_path, before, now):
    interrupted(tmp_path, MANY[1:15], Unnamed(**before))
    embedded_by(tmp_path, MANY, Unnamed(**now))
    assert_has_the_right_vectors(tmp_path, Unnamed(**now))


def test_an_unnamed_encoder_resumes_at_the_cost_of_one_passage(tmp_path):
    done = interrupted(tmp_path, MANY[:15], Unnamed())
    assert len(done + embedded_by(tmp_path, MANY, Unnamed())[0]) == len(MANY) + 1
    assert embedded_by(tmp_path, MANY, Unnamed())[0] == []


def test_an_encoder_of_another_name_is_refused_on_opening(tmp_path):
    opened(tmp_path).add(MANY)
    for other in Counting("our/model"), "intfloat/e5-small-v2":
        with pytest.raises(NumseekError, match=r"built with the encoder \S+all-MiniLM-L6-v2-int8, not"):
            Index(tmp_path, encoder=other)


@pytest.mark.parametrize(
    ("name", "change"), [(None, {"turn": 1}), (None, {"dimensions": 64}), ("our/model", {"dimensions": 64})]
)
def test_another_encoder_of_the_same_name_is_refused_on_use(tmp_path, name, change):
    embedded_by(tmp_path, MANY, Unnamed(name=name))
    index = Index(tmp_path, encoder=Unnamed(name=name, **change))
    for attempt in (lambda: index.search("tent")), lambda: index.add([record(40)]):
        with pytest.raises(NumseekError, match="built with"):
            attempt()
    assert len(index) == 30
    assert "tent" in Index(tmp_path, encoder=Unnamed(name=name)).search("tent")[0].text


def test_an_index_of_your_own_encoder_asks_for_it_only_to_embed(tmp_path):
    embedded_by(tmp_path / "a", MANY, Unnamed())
    index = Index(tmp_path / "a")
    assert (index.delete("d0"), index.reread(), index.copy(tmp_path / "b")) == (1, 29, 29)
    with pytest.raises(NumseekError, match=r"your own encoder, Unnamed. Pass it"):
        index.search("tent")


def test_a_model_folder_may_move_but_not_change(tmp_path):
    path, old, new = tmp_path / "i", str(tmp_path / "old"), str(tmp_path / "new")
    embedded_by(path, MANY, Unnamed(name=old))
    with pytest.raises(NumseekError, match="another encoder"):
        Index(path, encoder=Unnamed(name=old, turn=1)).search("tent")
    with pytest.raises(NumseekError, match="another encoder"):
        Index(path, encoder=Unnamed(name=new, turn=1))
    Index(path, encoder=Unnamed(name=new)).add([])
    assert Index(path).info()["encoder"] == new


def test_reread_applies_new_settings_and_embeds_nothing(tmp_path):
    opened(tmp_path).add([{"id": "a", "text": "A kayak for $900", "colour": "red"}, *MANY])
    canadian = Settings(dollar="CAD")
    with pytest.raises(NumseekError, match=r"dollar='USD'.*reread"):
        opened(tmp_path, settings=canadian)
    encoder = Counting()
    assert Index(tmp_path, encoder=encoder).reread(canadian) == 31
    assert encoder.seen == []
    index = opened(tmp_path)
    assert index.settings == canadian
    assert [hit.id for hit in index.search("under 1000 CAD", strict=True, where={"colour": "red"})] == ["a"]
    assert_has_the_right_vectors(tmp_path, Counting())


def test_settings_for_queries_may_differ_and_are_stored_by_the_next_change(tmp_path):
    opened(tmp_path).add(MANY)
    index = opened(tmp_path, settings=Settings(inclusive=True))
    assert (index.search("under 3 kg").total, opened(tmp_path).search("under 3 kg").total) == (3, 2)
    index.add([])
    assert opened(tmp_path).settings.inclusive


def test_the_extractor_version_is_that_of_the_oldest_quantities(tmp_path):
    opened(tmp_path).add(MANY)
    current = opened(tmp_path).info()["extractor_version"]
    for version, after_add in (current + 1, current), (current - 1, current - 1):
        forge(tmp_path, lambda manifest, version=version: manifest["header"].update(extractor_version=version))
        opened(tmp_path).add([record(40, version)])
        assert opened(tmp_path).info()["extractor_version"] == after_add
    opened(tmp_path).reread()
    assert opened(tmp_path).info()["extractor_version"] == current


def test_copy_embeds_nothing_and_adds_to_its_target(tmp_path, monkeypatch):
    source = opened(tmp_path / "a", settings=Settings(ton="metric"))
    source.add(MANY)
    opened(tmp_path / "c").add([record(0, 1), record(40)])
    Index(tmp_path / "d", encoder=Unnamed()).add([record(40)])
    with monkeypatch.context() as patch:
        patch.setattr(CheckedEncoder, "encode", lambda *_: pytest.fail("a copy embedded something"))
        assert [source.copy(tmp_path / name) for name in "abc"] == [30, 30, 30]
        with pytest.raises(NumseekError, match="the target was built with Unnamed"):
            source.copy(tmp_path / "d")
    assert contents(tmp_path / "a") == contents(tmp_path / "b") == texts_of(MANY)
    assert contents(tmp_path / "c") == texts_of([*MANY, record(40)])
    assert [opened(tmp_path / name).settings.ton for name in "bc"] == ["metric", "short"]
    assert_has_the_right_vectors(tmp_path / "b", Counting())
