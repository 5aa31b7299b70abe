"""Which of a record's numbers answers a query that names no measure."""

import pytest

from numseek import Index, NumseekError, Settings, rerank


@pytest.mark.parametrize(
    ("record", "met", "unmet"),
    [
        ({"Title": "TV", "Variant Price": 300, "Cost per item": 140}, "tv under $350", "tv under $200"),
        ({"title": "TV with a $25 gift card", "price": 300}, "tv under $350", "tv under $100"),
        ({"title": "TV", "wholesale_price": 80, "retail_price": 300}, "tv under 350", "tv under 100"),
        ({"name": "10 minute soup", "prep_minutes": 5, "total_minutes": 45}, "soup under 1 hour", "soup under 30 min"),
        ({"name": "Soup", "prep_time": "10 min", "cook_time": "40 min"}, "prep under 12 min", "soup under 45 min"),
        ({"title": "Amp", "price": "Call us", "reviews": 57}, "amp under 100 reviews", "amp under 100"),
    ],
)
def test_the_selling_price_and_the_total_time_decide(record, met, unmet):
    assert [rerank(query, [record])[0].satisfied for query in (met, unmet)] == [True, False]


def test_meanings_choose_the_text_and_change_only_by_rereading(tmp_path):
    with Index(tmp_path, settings=Settings(fields={"blurb": "text"})) as index:
        index.add({"id": "a", "blurb": "A tent", "colour": "Green"})
        assert index.get("a").text == "A tent"
    with pytest.raises(NumseekError, match="reread"):
        Index(tmp_path, settings=Settings(fields={"blurb": "ignore"}))
