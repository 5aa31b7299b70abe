"""An index that any release wrote to a cluster stays usable."""

import gzip
import json
import urllib.request

import pytest
from fixtures.answers import HELD, assert_answers, ids

from numseek import AddReport, Index, NumseekError
from numseek.engine.backends.opensearch import reading
from numseek.engine.backends.opensearch.schema import FORMAT_VERSION
from support import ROOT

OLDER = range(1, FORMAT_VERSION)


def replayed(url, version):
    """A new index, made by the requests that the format's release sent."""
    saved = ROOT / "tests" / "fixtures" / f"format-{version}.opensearch.json.gz"
    for method, path, body in [*json.loads(gzip.decompress(saved.read_bytes())), ("POST", "/{index}/_refresh", "")]:
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        headers = {"Content-Type": "application/json"}
        urllib.request.urlopen(
            urllib.request.Request(path.replace("/{index}", url), data, headers, method=method)
        ).close()
    return Index(url, create=False)


def assert_usable(index):
    assert (len(index), index.settings.dollar, index.info()["format"]) == (len(HELD), "CAD", FORMAT_VERSION)
    assert_answers(index)
    assert index.search("tent", facets=["brand"]).facets["brand"].keys() == {"Fell", "Tarn"}
    report = index.add([*HELD.values(), {"id": "new", "text": "A hammock that is 3 m long"}])
    assert report == AddReport(added=1, unchanged=len(HELD))
    assert ids(index, "over 9 feet") == {"new"}


def test_todays_format_is_checked_searched_and_changed(locations):
    with replayed(locations("opensearch"), FORMAT_VERSION) as index:
        assert_usable(index)


@pytest.mark.parametrize("version", OLDER)
def test_an_older_index_is_read_and_copied_but_asks_for_reread(locations, version):
    with replayed(locations("opensearch"), version) as index:
        for refused in lambda: index.search("tent"), lambda: index.add(["A tent"]), lambda: index.delete("g1"):
            with pytest.raises(NumseekError, match="numseek reread --index http"):
                refused()
        index.check()
        assert (len(index), index.get("g1").text) == (len(HELD), HELD["g1"]["text"])
        index.copy(target := locations("embedded"))
        assert_usable(Index(target))


@pytest.mark.parametrize("version", OLDER)
def test_reread_migrates_without_embedding_though_it_was_interrupted(locations, monkeypatch, cli, version):
    def interrupt(done):
        if done > 8:
            raise KeyboardInterrupt

    with replayed(url := locations("opensearch"), version) as index:
        with monkeypatch.context() as patch:
            patch.setattr(reading, "BATCH_DOCUMENTS", 8)
            patch.setattr("numseek.indexer.encoders.loading.CheckedEncoder.encode", None)
            with pytest.raises(KeyboardInterrupt):
                index.reread(progress=interrupt)
            with pytest.raises(NumseekError, match="numseek reread"):
                index.add(["A tent"])
            assert {id_: index.get(id_).text for id_ in HELD} == {id_: item["text"] for id_, item in HELD.items()}
            assert cli("reread", "--index", url).exit_code == 0
        assert_usable(index)
