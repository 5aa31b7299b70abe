"""The page asks more of a back end than a search does: an overview, rivals, and the passages of one document."""

import numseek
from numseek.corpora import demo
from numseek.server.screen import Asked, AskedSimilar, Screens


def test_a_screen_has_its_counts_reasons_passages_and_similar_items(location):
    with numseek.Index(location) as index:
        index.add([*demo.reports(), *(each for each in demo.documents() if each["category"] == "tent")])
        screens = Screens(index)
        first, *others = screens.screen(Asked(q=demo.QUESTIONS[0]))["hits"][0]["passages"]
        assert {passage["answer"]["text"] for passage in (first, *others)} == {"$2,998 million"}
        assert others
        assert "Passed over" in dict(first["answer"]["why"]["words"])
        assert "2019" in screens.screen(Asked(q=demo.QUESTIONS[1]))["declined"]

        tents = screens.screen(Asked(q="tent under 2 kg"))
        assert tents["counts"]["met"] == sum(bar["met"] for bar in tents["histograms"][0]["bins"] if bar) > 0
        assert screens.similar(AskedSimilar(q="tent under 2 kg", id=tents["hits"][0]["id"]))["items"]
