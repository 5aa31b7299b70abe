"""An index notices when what it was built with has changed under it."""

import errno
import re
from pathlib import Path

import numpy as np
import pytest
from index_support import Counting, forge, opened, records

from numseek import Index, NumseekError
from numseek.indexer import ingestion, terms
from numseek.indexer.storage import files

ITEMS = records(range(9))


class Revised(Counting):
    """One name for several uploads. `turn` changes the vectors."""

    def __init__(self, revision, turn=0):
        super().__init__("our/model")
        self.revision, self.turn = revision, turn

    def encode_queries(self, texts):
        return np.roll(super().encode_queries(texts), self.turn, axis=1)


def test_another_stemmer_is_noticed_and_reread_mends_it(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(terms, "stem", lambda word: word[:2])
        opened(tmp_path).add(["A university kayak", "A ladder"])
    forge(tmp_path, lambda manifest: manifest["header"].update(stemmers="PyStemmer 1.3"))
    with pytest.warns(UserWarning, match=r"built with PyStemmer 1\.3.*numseek reread"):
        index = Index(tmp_path, encoder=(encoder := Counting()))
    assert not index.search("university")[0].parts["lexical"]
    index.add(["A tent"])
    assert index.info()["stemmers"] == f"PyStemmer 1.3 and {terms.stemmer_name()}"
    encoder.seen.clear()
    index.reread()
    assert not encoder.seen and index.info()["stemmers"] == terms.stemmer_name()
    assert index.search("university")[0].parts["lexical"]


def test_the_default_models_revision_is_recorded(indexed):
    assert re.fullmatch("[0-9a-f]{40}", indexed(ITEMS[:1]).info()["encoder_revision"])


def test_a_revision_with_the_same_vectors_is_taken_up(tmp_path):
    Index(tmp_path, encoder=Revised("one")).add(ITEMS)
    index = Index(tmp_path, encoder=(encoder := Revised("two")))
    assert index.add(ITEMS).unchanged == 9
    assert (len(encoder.seen), index.info()["encoder_revision"]) == (1, "two")


def test_a_revision_with_other_vectors_is_refused_until_reread(tmp_path):
    Index(tmp_path / "a", encoder=Revised("one")).add(ITEMS)
    Index(tmp_path / "a").copy(tmp_path / "b")
    index = Index(tmp_path / "a", encoder=Revised("two", turn=7))
    for attempt in (lambda: index.search("tent")), lambda: index.add(["A stove"]):
        with pytest.raises(NumseekError, match=r"revision two.*numseek reread"):
            attempt()
    assert index.reread() == 9
    assert "tent" in index.search("camping", mode="dense")[0].text
    with pytest.raises(NumseekError, match="different revisions"):
        index.copy(tmp_path / "b")


def test_passages_that_were_cut_otherwise_are_not_embedded_again(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(ingestion, "split_passages", lambda text, *_: [(0, 7), (7, len(text))])
        opened(tmp_path).add(ITEMS)
    report = Index(tmp_path, encoder=(encoder := Counting())).add([*ITEMS[1:], ITEMS[0] | {"version": 5}])
    assert (report.unchanged, report.replaced, encoder.seen) == (8, 1, [])


@pytest.mark.parametrize("refusals", [3, 10**6])
def test_replacing_a_file_waits_for_its_readers_as_windows_needs(tmp_path, monkeypatch, refusals):
    left, replace = iter(range(refusals)), Path.replace

    def busy(source, target):
        if next(left, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", busy)
    monkeypatch.setattr(files, "SHARING_PATIENCE", 2 if refusals == 3 else 0.01)
    (tmp_path / "new").write_bytes(b"new")
    if refusals == 3:
        files.replace_file(tmp_path / "new", tmp_path / "old")
        assert files.read_file(tmp_path / "old") == b"new"
    else:
        with pytest.raises(PermissionError):
            files.replace_file(tmp_path / "new", tmp_path / "old")
