"""A hit is explained only when it is asked, and is plain data all the same."""

import copy
import dataclasses
import gc
import shutil

import pytest

import numseek
from numseek.engine.search import explanation

TENTS = [
    {"id": "light", "text": "Solo tent, weighs 900 g. $240", "brand": "Fell"},
    {"id": "heavy", "text": "Family tent, weighs 7.5 kg. $410", "brand": "Moor"},
]
QUERY = "cheapest tent under 2 kg"


@pytest.fixture
def index(tmp_path):
    index = numseek.Index(tmp_path / "tents")
    index.add(TENTS)
    return index


def test_no_quantity_is_built_until_it_is_read(index, monkeypatch):
    built = []
    build = explanation.stored_quantity
    monkeypatch.setattr(explanation, "stored_quantity", lambda *given: built.append(given) or build(*given))
    hits = index.search(QUERY)
    assert [(hit.id, hit.satisfied) for hit in hits] == [("light", True), ("heavy", False)]
    assert not built
    assert hits[1].matches is hits[1].matches
    assert (hits[1].matches[0].quantity.text, len(built)) == ("7.5 kg", 1)


def test_hits_outlive_their_documents_and_their_index(index, tmp_path):
    expected = index.search(QUERY).to_dict()
    results = index.search(QUERY)
    index.delete(["light", "heavy"])
    index.compact()
    index.close()
    shutil.rmtree(tmp_path / "tents")
    gc.collect()
    assert results.to_dict() == expected
    assert results[0].sorted_by.text == "$240"


@pytest.mark.parametrize("twin", [copy.copy, copy.deepcopy, dataclasses.replace])
def test_a_copy_of_an_unread_hit_is_whole(index, twin):
    copied = twin(index.search(QUERY)[0])
    assert copied == index.search(QUERY)[0]
    assert copied.matches[0].verdict == "met"
    assert dataclasses.asdict(copied)["parts"].keys() == {"dense", "lexical", "numeric"}


def test_a_hit_can_be_changed_and_has_no_other_attributes(index):
    hit = index.search(QUERY)[0]
    hit.parts, hit.text = {"mine": 1.0}, "redacted"
    assert hit.parts == {"mine": 1.0}
    assert hit.matches[0].quantity.text == "900 g"
    with pytest.raises(AttributeError, match="verdict"):
        _ = hit.verdict
