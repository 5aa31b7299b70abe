import math
from dataclasses import replace

import pytest

import numseek
from numseek.engine.search import surroundings
from numseek.server import page
from numseek.server.amounts import in_words
from numseek.server.chips import Typed, retyped
from numseek.server.examples import example_queries
from numseek.server.facets import facet_fields
from numseek.server.fields import link_of
from numseek.server.phrasing import rephrase
from numseek.server.samples import remembered
from numseek.server.shape import Shape
from numseek.server.views import card


def shown_for(query, record):
    """A record's card."""
    return card(numseek.rerank(query, [record])[0], numseek.parse(query), Shape())


def edited(query, position, **changes):
    plan = numseek.parse(query)
    conditions = list(plan.conditions)
    old = conditions.pop(position)
    if changes:
        kept = {name: getattr(old, name) for name in ("unit", "attribute", "start", "end", "group")}
        conditions.insert(position, numseek.Condition(**kept | changes))
    return replace(plan, conditions=conditions)


@pytest.mark.parametrize(
    ("query", "position", "changes", "expected"),
    [
        ("kayak under $900 lighter than 40 lbs", 0, {}, "kayak lighter than 40 lbs"),
        ("kayak under $900 and lighter than 40 lbs", 1, {}, "kayak under $900"),
        ("kayak under $900, lighter than 40 lbs", 0, {}, "kayak lighter than 40 lbs"),
        ("cheapest van with at least 7 seats", 0, {}, "cheapest van"),
        ("🛶 kayak under $900", 0, {"op": "more", "low": 1500}, "🛶 kayak over $1,500"),
        ("kayak lighter than 40 lbs", 0, {"op": "around", "target": 35}, "kayak weight around 35 lb"),
        ("kayak under 4 m", 0, {"op": "between", "low": 3, "high": 3.5}, "kayak between 3 m and 3.5 m"),
        ("films from the 1990s", 0, {"op": "more", "low": 2004}, "films after 2004"),
        ("films from the 1990s", 0, {"op": "between", "low": 1985, "high": 1995}, "films between 1985 and 1995"),
        ("films from the 1990s", 0, {"op": "less", "high": 1985, "high_inclusive": True}, "films no later than 1985"),
        ("barns built in 1990", 0, {"op": "more", "low": 2004}, "barns built after 2004"),
        ("kayak not red under $900", 0, {"op": "less", "high": 50}, "kayak not red under $50"),
        ("under $5", 0, {}, ""),
    ],
)
def test_an_edit_rewrites_only_its_own_words(query, position, changes, expected):
    assert rephrase(edited(query, position, **changes), numseek.parse) == (expected, True)


def test_a_reversed_sort_is_written_out():
    plan = numseek.parse("cheapest kayak under 4 m")
    query, exact = rephrase(replace(plan, sort=replace(plan.sort, descending=True)), numseek.parse)
    assert (query, exact) == ("kayak, under 4 m, highest price first", True)


def test_a_plan_that_no_query_gives_is_not_called_exact():
    assert not rephrase(edited("kayak under 4 m", 0, op="around", low=1, high=9, target=4), numseek.parse).exact


def test_a_long_text_is_cut_down_to_the_sentences_of_its_deciding_quantities():
    filler = "The crew 🚣 paddled on through the reeds. " * 200
    text = f"Kayak, priced at $640. {filler}It weighs 42 lb. {filler}"
    (shown,) = shown_for("under 20 kg over $500", text)["passages"]
    pieces = [piece for block in shown["blocks"] for piece in block["pieces"]]
    marks = [(piece["text"], piece["converted"]) for piece in pieces if "verdict" in piece]
    assert marks == [("$640", None), ("42 lb", "19.1 kg")]
    assert not shown["whole"]
    assert sum(len(piece.get("text", "")) for piece in pieces) < 1000


@pytest.mark.parametrize(
    ("query", "record", "remark"),
    [
        ("under $500", "Costs $520.", "$20 over"),
        ("under $500", "Costs $507.50.", "$7.50 over"),
        ("under 3 lb", {"text": "A tent.", "weight_g": 1360}, "weight_g: 1,360 g = 2.998 lb"),
        ("at least 4 bedrooms", "Has 3 bedrooms.", "1 bedroom short"),
        ("more than 3 bedrooms", "Has 3 bedrooms.", "exactly on the limit"),
        ("built after 2010", "Built in 2004.", "6 years earlier"),
        ("under 2 kg", "It is green.", "not stated"),
        ("under 2 kg", {"text": "A tent.", "weight_g": 1500}, "weight_g: 1,500 g = 1.5 kg"),
    ],
)
def test_a_verdict_says_by_how_much_and_from_which_field(query, record, remark):
    assert shown_for(query, record)["passages"][0]["verdicts"][0]["remark"] == remark


def test_a_card_says_nothing_twice_and_leaves_out_alternatives_that_were_not_needed():
    record = {"name": "Roadster bicycle", "weight_kg": 8, "gears": 22, "sizes": [52, 56], "note": None}
    shown = shown_for("under 9 kg or under $500", record)
    assert [verdict["label"] for verdict in shown["passages"][0]["verdicts"]] == ["< 9 kg"]
    assert shown["fields"] == [("gears", "22"), ("sizes", "52, 56")]


def test_examples_are_made_from_the_index_and_find_something(shop_path):
    index = numseek.Index(shop_path)
    examples = example_queries(index)
    assert {index.parse(query).conditions[0].unit for query in examples} >= {"USD"}
    assert all(index.search(query)[0].satisfied for query in examples)


@pytest.mark.parametrize(
    ("query", "comparison", "values", "expected"),
    [
        ("van under $300", "under", ["2k"], "< $2,000"),
        ("firm over £3 billion", "over", ["5m"], "> £5,000,000"),
        ("van under $300", "at most", ["€1,500"], "≤ €1,500"),
        ("van under 900 kg", "between", ["2k", "1,200"], "1,200 to 2,000 kg"),
        ("tent under 2 kg", "under", ["3 lb"], "< 3 lb"),
        ("flat under £900 a month", "under", ["£1,500"], "< £1,500/month"),
        ("flat under £900 a month", "under", ["300 a week"], "< £300/week"),
        ("rice under $2 per lb", "under", ["3"], "< $3/lb"),
        ("freezer under 2 °C", "under", ["-18"], "< -18 °C"),
        ("van under 900 kg", "exactly", ["2020"], "= 2,020 kg"),
        ("films after 2001", "under", ["1999"], "year < 1999"),
        ("films after 2001", "exactly", ["March 2021"], "date = 2021-03"),
        ("films after 2001", "over", ["2021-03-04"], "date > 2021-03-04"),
    ],
)
def test_what_is_typed_in_a_chip_is_read_as_in_a_query(query, comparison, values, expected):
    plan = retyped(numseek.parse(query), 0, Typed(comparison, values, ""), numseek.Settings())
    assert str(plan.conditions[0]) == expected


@pytest.mark.parametrize("values", [["lots"], [" "], ["2 or 3"], ["2 kg", "9 lb"], ["2x"], ["$5"]])
def test_a_chip_refuses_what_it_would_have_to_guess_at(values):
    with pytest.raises(numseek.NumseekError):
        retyped(numseek.parse("tent under 2 kg"), 0, Typed("between", values, ""), numseek.Settings())


def test_facets_are_the_short_fields_with_a_few_values_that_recur():
    records = [
        {
            "name": f"Item {n}",
            "maker": "ABC"[n % 3],
            "stock": n % 4,
            "status": "active",
            "type": ("boot", "ski")[n % 2],
            "tags": [("boot", "ski")[n % 2]],
            "sku": f"X{n % 5}",
            "blurb": "AB"[n % 2] * 80,
            "on_sale": n % 5 == 0,
            "rare": "ab"[n % 2] if n < 4 else None,
        }
        for n in range(40)
    ]
    assert facet_fields(records) == ["type", "maker", "on_sale"]


@pytest.mark.parametrize(
    "value", ["javascript:alert(1)", "data:text/html,x", "//a.example", "ftp://a.example", "see https://a.example", 5]
)
def test_only_a_whole_http_address_is_a_link(value):
    assert link_of({"url": value}) is None


def test_a_link_is_labelled_by_the_host_that_it_leads_to():
    assert link_of({"url": "HTTPS://bank.example@other.example/a"})["label"] == "other.example"


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("> $3,000,000,000", "> $3 billion"),
        ("1,250,000 to 2,000,000 kg", "1.25 million to 2 million kg"),
        ("> $1,234,567", "> $1,234,567"),
        ("> $1,000,000.50", "> $1,000,000.50"),
    ],
)
def test_a_round_limit_is_shown_in_words_and_never_rounded(written, shown):
    assert in_words(written) == shown


def test_a_verdict_names_the_variant_and_shows_the_sum():
    variants = [{"title": "Small", "price": "$90"}, {"title": "Large", "price": "$140"}]
    (verdict,) = shown_for("over $100", {"title": "Fell boot", "variants": variants})["passages"][0]["verdicts"]
    assert verdict["about"] == ["Large"]
    (verdict,) = shown_for("under $8 per lb", {"title": "Almonds, 5 lb", "price": "$30"})["passages"][0]["verdicts"]
    assert verdict["remark"] == "$30 / 5 lb = $6 per lb"


def test_a_long_report_is_shown_the_same_from_the_parts_around_its_numbers(start, tmp_path, monkeypatch):
    prose = "The millers swept the floors and oiled the rollers, as they do in each week of the year, if it is dry.\n\n"
    table = "Flour (in millions)\n\n| | {} |\n|---|---|\n| {} | ${} |\n\n"
    parts = "# Mills\n\n", table.format(2024, "Net sales", 900), table.format(2023, "Cost of sales", 700), ""
    with numseek.Index(tmp_path / "long.idx") as index:
        index.add([(prose * 100).join(parts)])
    client = start(tmp_path / "long.idx")

    def cards():
        queries = "net sales over $800 million", "What was the cost of sales in 2023?", "rollers"
        return [client.post("/ui/search", json={"q": query}).json()["hits"][0] for query in queries]

    from_parts = cards()
    assert "Passed over" in str(from_parts)
    monkeypatch.setattr(surroundings, "_LONG", math.inf)
    assert from_parts == cards()


def test_the_examples_are_made_again_only_after_a_change(start, shop_copy, monkeypatch):
    made = []
    monkeypatch.setattr(page, "example_queries", lambda index: made.append(len(index)) or ["tent"])
    client = start(shop_copy)
    for _ in range(2):
        assert client.get("/ui/start").json()["examples"] == ["tent"]
    numseek.Index(shop_copy).delete("solo")
    client.get("/ui/start")
    assert made == [6, 5]


def test_a_card_shows_an_escaped_mark_as_text():
    shown = shown_for("tent under $90", "# Tents\n\n\\# 1 in sales\n\nThis tent costs $80.")
    assert "# 1 in sales" in str(shown)


def test_what_was_sampled_is_sampled_again_under_new_settings(shop_copy):
    with numseek.Index(shop_copy) as index:
        dollar = remembered(index, lambda index: index.settings.dollar)
        assert dollar() == "USD"
        index.reread(replace(index.settings, dollar="CAD"))
        assert dollar() == "CAD"
