"""An index that any release wrote to a cluster stays usable."""

import gzip
import json
import urllib.request

import pytest
from fixtures.answers import HELD, assert_answers, ids

from numseek import AddReport, Index
from numseek.engine.backends.opensearch.schema import FORMAT_VERSION
from support import ROOT


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def url(request, locations):
    """A new index, made by the requests that the format's release sent."""
    url, saved = (
        locations("opensearch").partition("?")[0],
        ROOT / "tests" / "fixtures" / f"format-{request.param}.opensearch.json.gz",
    )
    for method, path, body in [*json.loads(gzip.decompress(saved.read_bytes())), ("POST", "/{index}/_refresh", "")]:
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        headers = {"Content-Type": "application/json"}
        urllib.request.urlopen(
            urllib.request.Request(path.replace("/{index}", url), data, headers, method=method)
        ).close()
    return url


@pytest.mark.parametrize("options", ["", "?hold=0"])
def test_an_old_index_is_checked_searched_and_changed(url, options):
    with Index(url + options, create=False) as index:
        assert (len(index), index.settings.dollar) == (len(HELD), "CAD")
        assert_answers(index)
        assert index.search("tent", on_topic=True, facets=["brand"]).facets["brand"].keys() == {"Fell", "Tarn"}
        report = index.add([*HELD.values(), {"id": "new", "text": "A hammock that is 3 m long"}])
        assert report == AddReport(added=1, unchanged=len(HELD))
        assert ids(index, "over 9 feet") == {"new"}
        for change in (lambda: None), index.reread:
            change()
            assert_answers(index)
