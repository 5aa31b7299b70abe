"""Columns that win, items of lists, packs and ratios, on each back end. The catalogues are made up."""

import random

import pytest
from index_support import ENCODER

from numseek import Index, rerank
from numseek.engine.search import run


def home(description, bedrooms, area, lot, built, price, **more):
    lot_value, lot_units = lot
    return {
        "description": description,
        "bedrooms": bedrooms,
        "livingArea": area,
        "livingAreaUnits": "Square Feet",
        "lotAreaValue": lot_value,
        "lotAreaUnits": lot_units,
        "yearBuilt": built,
        "price": price,
        **more,
    }


def variants(title, *rows, **more):
    names = "colour", "capacity_gb", "price"
    return {"title": title, "variants": [dict(zip(names, row, strict=True)) for row in rows], **more}


def made_of(title, **shares):
    return {"title": title, "materials": [{"material": name, "percentage": own} for name, own in shares.items()]}


PLANS = {"basic": {"price": 5, "storage_gb": 10}, "pro": {"price": 50, "storage_gb": 500}}
TABLE = "Desk fans\n\n| Model | Power | Price |\n|---|---|---|\n| Breeze | 20 W | $30 |\n| Gale | {} W | ${} |"
PANEL = "{} crisps\n\n| | Per 100 g | Per serving |\n|---|---|---|\n| Fat | {} g | {} g |\n| Salt | 1.4 g | 0.4 g |"
HOME = {
    "title": "Home",
    "year_built": 1939,
    "remarks": "The garage was built in 2019 and has a loft with room to spare.",
}
KIBBLE = {"title": "Dry dog food", "description": "Kibble for adult dogs over 50 lb.", "size": "4 lb"}
RECORDS = {
    "farm": home(
        "Farm house. Three further bedrooms, and a barn built in 2018.", 5, 3000, (12, "acres"), 1920, 450_000
    ),
    "town": home("Town house by two tennis courts.", 3, 1500, (4000, "sqft"), 2019, 900_000, listed_at=1710504000),
    "mews": home("Mews house with a 200 sq ft patio.", 2, 900, (1200, "SQUARE_FEET"), 1985, 270_000)
    | {"listed_at": "1571140800000"},
    "plans": {
        "name": "Alder Court apartments",
        "floorPlans": [{"beds": 1, "sqft": 600, "rent": 1400}, {"beds": 2, "sqft": 1000, "rent": 2100}],
    },
    "plans2": {
        "name": "Birch Row apartments",
        "floorPlans": [{"beds": 1, "sqft": 500, "rent": 1100}, {"beds": 2, "sqft": 800, "rent": 1450}],
    },
    "nova": variants("Nova portable SSD", ("red", 500, 60), ("blue", 2000, 190), price=60),
    "orbit": variants("Orbit portable SSD", ("blue", 500, 45), ("red", 2000, 95)),
    "pico": variants("Pico portable SSD", ("red", 250, 20), ("red", 1000, 120), description="From 250 GB to 1 TB."),
    "fans": {"text": TABLE.format(60, 90)},
    "fans2": {"text": TABLE.format(55, 45)},
    "fleece": made_of("Fell sweater", wool=20, acrylic=80),
    "merino": made_of("Tarn sweater", wool=85, nylon=15),
    "sack": {"title": "House Blend coffee, 5 lb", "price": 30},
    "tin": {"title": "Estate coffee, 4 oz", "price": 7},
    "twin": {"title": "Island coffee, 2.5 lb, 2-pack", "price": "$45.00"},
    "loose": {"text": "Kenya coffee at $1.50 per 100 g."},
    "sample": {"title": "Sample coffee", "price": 3},
    "cans": {"title": "Lime seltzer, 12 fl oz, 24-count", "price": 12},
    "crate": {"title": "Plain seltzer 6 x 1.5 l", "price": 4.5},
    "single": {"title": "Peach seltzer 16 oz", "price": 2},
    "pots": {"product_name": "Plain yogurt", "net_weight": "8 x 125 g", "price": 4},
    "tub": {"product_name": "Greek yogurt", "net_weight": "450 g", "price": 3, "price_per_kg": 6.67},
    "bolts": {"title": "M6 hex bolts (pack of 50)", "price": 10},
    "bolts2": {"title": "M8 hex bolts", "pack_qty": 200, "price": 18},
    "bolt": {"title": "M20 anchor bolt", "price": 0.9},
    "reel": {"title": "Speaker cable", "length_value": 100, "length_uom": "m", "price": 40},
    "lead": {"title": "Speaker cable, 6 ft", "price": 9},
    "salted": {"text": PANEL.format("Salted", 34, 9)},
    "baked": {"text": PANEL.format("Baked", 13, 3)},
    "lentil": {"title": "Lentil crisps", "serving_size": "25 g", "fat_g_per_serving": 2},
    "ridged": {"text": "Ridged crisps, 150 g. Only 8 g of fat per serving."},
    "dome": {"text": "Dome tent. The poles alone weigh 1.5 kg.", "weight": "8.5 kg"},
    "solo": {"text": "Solo tent", "weight": "1.2 kg"},
}
MATCHES = {
    "3 bedroom house": "town",
    "house built after 2015": "town",
    "house newer than 2015": "town",
    "house on 5+ acres": "farm",
    "house under 800k": "farm mews",
    "house listed after 2022": "town",
    "house listed in 2019": "mews",
    "house under $200 per square foot": "farm",
    "house with price per sq ft over 250": "town mews",
    "house under $2000 per square metre": "farm",
    "house under $50,000 per acre": "farm",
    "house under $100k per bedroom": "farm",
    "2 bed apartments under $1500": "plans2",
    "apartments under $2 per sq ft": "plans2",
    "tent under 2 kg": "solo",
    "ssd with at least 1000 GB under $100": "orbit",
    "ssd with at least 1000 GB under $150": "orbit pico",
    "ssd with 2000 GB or 250 GB, under $50": "pico",
    "blue ssd under $100": "orbit",
    "ssd under $0.05 per GB": "orbit",
    "fans over 50 W under $50": "fans2",
    "fans under $1 per watt": "fans2",
    "sweater at least 80% wool": "merino",
    "sweater with wool under 30% and acrylic over 70%": "fleece",
    "coffee under $8 per lb": "sack loose",
    "coffee under $10 a pound": "sack twin loose",
    "coffee over $5 per 100 g": "tin",
    "coffee under $5": "loose sample",
    "coffee over 4 lb": "sack",
    "seltzer 24 pack": "cans",
    "pack of 6 seltzer": "crate",
    "seltzer 6 x 1.5 l": "crate",
    "12 oz seltzer": "cans",
    "seltzer under 500 ml": "cans single",
    "seltzer under $1 per litre": "crate",
    "seltzer under 60 cents per can": "cans",
    "yogurt with net weight over 800 g": "pots",
    "125 g yogurt": "pots",
    "yogurt under $5 per kg": "pots",
    "yogurt over $6 per kg": "tub",
    "50 count bolts": "bolts",
    "bolts under 10 cents each": "bolts2",
    "bolts over 15 cents each": "bolts bolt",
    "bolts under $0.25 per bolt": "bolts bolts2",
    "bolts under $10 per 100": "bolts2",
    "cable under $0.50 per foot": "reel",
    "crisps with fat under 15 g per 100 g": "baked lentil",
    "crisps with less than 10g fat per 100g": "lentil",
    "crisps with fat over 5 g per serving": "salted ridged",
}


@pytest.fixture(scope="module")
def index(locations, backend):
    with Index(locations(backend), encoder=ENCODER) as index:
        index.add({"id": id_, **record} for id_, record in RECORDS.items())
        yield index


@pytest.mark.parametrize(("query", "expected"), MATCHES.items(), ids=MATCHES)
def test_only_the_right_records_match(index, query, expected):
    for passages in (False, True):
        results = index.search(query, k=len(RECORDS), passages=passages)
        assert {hit.id for hit in results if hit.on_topic and hit.satisfied} == set(expected.split())
        assert results.total == len(expected.split())


@pytest.mark.parametrize(
    ("query", "order"),
    [
        ("cheapest coffee per lb", "sack loose twin tin sample"),
        ("house by price per square foot, high to low", "town mews farm"),
        ("seltzer with the lowest price per litre", "crate cans single"),
        ("cheapest ssd with at least 1000 GB", "orbit pico nova"),
    ],
)
def test_a_sort_is_by_the_ratio_or_by_the_item_that_matches(index, query, order):
    assert [hit.id for hit in index.search(query, strict=True)] == order.split()


@pytest.mark.parametrize(
    ("query", "id_", "derivation"),
    [
        ("coffee under $8 per lb", "sack", "$30 / 5 lb = $6 per lb"),
        ("coffee under $8 per lb", "twin", "$45 / (2 × 2.5 lb) = $9 per lb"),
        ("coffee under $8 per lb", "loose", None),
        ("seltzer under $1 per litre", "crate", "$4.50 / (6 × 1.5 l) = $0.50 per L"),
        ("yogurt with net weight over 800 g", "pots", "8 × 125 g = 1,000 g"),
        ("crisps with fat under 15 g per 100 g", "lentil", "2 g / 25 g = 8 g per 100 g"),
    ],
)
def test_a_hit_shows_the_sum(index, query, id_, derivation):
    (hit,) = index.search(query, where={"id": id_})
    assert hit.matches[0].derivation == derivation


@pytest.mark.parametrize(
    ("title", "price", "query", "derivation"),
    [
        ("Flat of 1,010 sq ft", 215_000, "under $220 per sq ft", "$215,000 / 1,010 sq ft = $212.87 per sq ft"),
        ("Kibble, 6 lb", 11.99, "under $2 per lb", "$11.99 / 6 lb = $1.998 per lb"),
        ("Tea, 80 count", 4, "under 10 cents each", "$4 / pack of 80 = $0.05 per item"),
    ],
)
def test_a_sum_is_right_to_the_cent_and_never_rounded_onto_a_limit(title, price, query, derivation):
    assert rerank(query, [{"title": title, "price": price}])[0].matches[0].derivation == derivation


def test_a_ratio_is_given_in_the_conditions_unit(index):
    (match,) = index.search("coffee under $20 per kg", where={"id": "sack"})[0].matches
    assert (match.verdict, match.unit, match.low) == ("met", "USD / kilogram", pytest.approx(13.228, abs=1e-3))


def test_a_price_with_no_size_is_in_doubt(index):
    assert index.search("coffee under $8 per lb", where={"id": "sample"})[0].matches[0].verdict == "weak"


def test_a_hit_names_one_item_for_all_its_conditions(index):
    hits = {hit.id: hit for hit in index.search("ssd with at least 1000 GB under $100")}
    assert [(match.item, match.verdict) for match in hits["orbit"].matches] == [("variants[1]", "met")] * 2
    assert sorted(match.verdict for match in hits["nova"].matches) == ["met", "missed"]
    assert len({match.item or "variants[0]" for match in hits["nova"].matches}) == 1
    assert [match.item for match in index.search("fans over 50 W under $50")[0].matches] == ["Gale"] * 2


def test_the_reasons_name_the_column(index):
    assert index.search("tent under 2 kg")[0].matches[0].why["a column gives it"] > 0


@pytest.mark.parametrize(
    ("document", "query", "satisfied"),
    [
        ("Vitamin C 500 mg, 100 tablets", "over 400 mg per tablet", True),
        ("Trash bags, 13 gallon, 200-count", "over 50 gallons", False),
        ("Steel water bottle, 32 fl oz", "weighing over 20 oz", False),
        ("Oats: 500 g for $2, or 2 kg for $6.", "under $3.50 per kg", True),
        ("Oats: 500 g for $2, or 2 kg for $6.", "under $2 per kg", False),
        ("Cheddar $6 ($2.40 per 100 g)", "under $3", False),
        ("Cheddar $6 ($2.40 per 100 g)", "under $25 per kg", True),
        ("Earnings were $1.20 on 40 million shares.", "over $1 per share", True),
        ("Acme has revenue of $50 million and 200 employees.", "revenue per employee over $200k", True),
        ("Acme has revenue of $50 million and 200 employees.", "revenue per employee over $300k", False),
        ("A 500 W motor that weighs 2 kg.", "over 200 W/kg", True),
        ("Hook-up wire 22 AWG, 100 ft spool, $25", "under 30 cents per foot", True),
        ("Solar panel 400 W, $200", "under $0.60/W", True),
        ("Screws 100/box, $6", "under 10 cents each", True),
        ("Eggs, 18 ct, $5.40", "under $4 a dozen", True),
        ("Whey protein 5 lb, 25 g protein, $60", "under $15 per lb", True),
        ("Cola 330ml (pack of 24)", "over 5 litres total", True),
        ({"title": "Home", "price": 425, "priceHistory": [{"price": 300}, {"price": 425}]}, "under $350", False),
        ({"title": "Home", "area_sqft": 1500, "garage": {"area_sqft": 400}}, "area under 500 sq ft", False),
        ({"title": "Home", "yearBuilt": 1990, "dateSold": 1700000000}, "home sold after 2022", True),
        ({"name": "Hosting", "plans": PLANS}, "at least 100 GB under $10", False),
        ({"name": "Hosting", "plans": PLANS}, "at least 100 GB under $60", True),
        ({"title": "Steaks, 12 packs, 10 lbs. total", "price": 200}, "under $10 per lb", False),
        ({"title": "Steaks 8 oz, 20-pack, 10 lbs", "price": 200}, "$20 per lb", True),
        ({"title": "Golf balls x 50", "price": 25}, "under $1 each", True),
        ({"title": "Gloves", "qty_per_box": 100, "price": 9}, "under 10 cents each", True),
        ({"title": "Bearing", "weightAmount": 32, "weightUnit": "g"}, "lighter than 50 g", True),
        ("Date bar: sugars 12 g per serving (20 g).", "sugars over 50 g per 100 g", True),
        (
            {"title": "Toffees, 56 oz", "features": "Wrapped, and about 330 count in a bag", "price": 14},
            "$4 per lb",
            True,
        ),
        ("Cabin for 4 guests, $200 a night.", "under $250 per night", True),
        (HOME, "built after 2010", False),
        (HOME, "built before 1950", True),
        (KIBBLE, "dog food over 35 lb", False),
        (KIBBLE, "dog food under 10 lb", True),
        ({"text": "Cat litter for cats over 3 kg.", "net_weight": "10 kg"}, "cat litter under 5 kg", False),
        ({"title": "Cat litter", "net_weight": "10 kg", "weight": "11 kg"}, "litter under 10.5 kg", False),
        ({"title": "Cat food", "size": "5.5 oz can, case of 24", "price": 24}, "24 pack under 20 cents per oz", True),
        ({"title": "Drawstring trash bags", "pack_size": 20, "price": 5}, "under $0.30 per bag", True),
        ("Green tea bags, 80 count, $4", "under $0.10 per bag", True),
        ("Dog treats, 50 count, $12", "under $10 per bag", False),
        ("Dog treats, 50 count, $12", "under $15 per bag", True),
        ("Mulch at $4 per bag.", "under $5 per bag", True),
        ("Mulch at $4 per bag.", "under $5", True),
        ({"title": "Detergent", "size": "92 fl oz", "price": 9}, "under 12 cents per oz", True),
        ({"title": "Soap 10 fl oz", "shipping_weight": "2 lb", "price": 9}, "under 50 cents per oz", False),
        ({"title": "Almonds", "weight": "1 lb", "price": 8}, "under 60 cents per oz", True),
    ],
)
def test_one_document(document, query, satisfied):
    assert rerank(query, [document])[0].satisfied is satisfied


def random_product(chance, number):
    def some(make):
        return [make() for _ in range(chance.randrange(1, 4))]

    return {
        "id": str(number),
        "title": "Paint",
        "tins": some(lambda: {"volume_l": chance.randrange(1, 9), "price": chance.randrange(5, 60)}),
        "coats": some(lambda: {"power_w": chance.randrange(1, 9), "drying_hours": chance.randrange(1, 9)}),
    }


def test_counts_and_hits_agree_with_brute_force(location):
    chance = random.Random(0)
    products = [random_product(chance, number) for number in range(200)]
    with Index(location, encoder=ENCODER) as index:
        index.add(products[:120])
        index.add(products[120:])
        for _ in range(6):
            litres, rate, watts, hours = (chance.randrange(2, 8) + 0.51 for _ in range(4))
            expected = {
                product["id"]
                for product in products
                if any(
                    tin["volume_l"] < litres and tin["price"] / tin["volume_l"] < 2 * rate for tin in product["tins"]
                )
                and any(coat["power_w"] > watts and coat["drying_hours"] < hours for coat in product["coats"])
            }
            query = f"under {litres} litres, under ${2 * rate} per litre, over {watts} W, under {hours} hours"
            results = index.search(query, k=len(products))
            assert results.total == len(expected) > 0
            assert [hit.id in expected for hit in results] == [hit.satisfied for hit in results]
            assert {hit.id for hit in results[: len(expected)]} == expected


def test_a_pack_is_one_measure_of_likeness(location):
    with Index(location, encoder=ENCODER) as index:
        index.add({"id": str(count), "title": "Chicken cat food", "size": f"{count} x 85 g"} for count in (12, 24))
        differences = index.similar("12")[0].differences
    assert [each.change for each in differences if each.quantity.kind == "count"] == [12]


def test_ranges_end_with_the_last_bucket_that_counts_a_product(index):
    buckets = index.search("ssd", ranges=["capacity"]).ranges["capacity"]
    assert (sum(bucket["count"] for bucket in buckets), buckets[-1]["count"]) == (3, 2)


def test_an_alternative_that_is_met_outside_a_list_ties_no_item(location):
    """No one variant is both cheap and light, but the power is the record's own."""
    items = [{"price": "$20", "weight": "9 kg"}, {"price": "$90", "weight": "1 kg"}]
    index = Index(location)
    index.add({"id": str(watts), "text": "Heater", "power": f"{watts} W", "variants": items} for watts in (5, 500))
    found = index.search("price under $50 or power over 100 W, weight under 2 kg", strict=True)
    assert [hit.id for hit in found] == ["500"]


@pytest.mark.parametrize("sort", ["price", ["price", "-capacity"]])
def test_a_sort_of_many_records_goes_by_the_item_that_matches(location, monkeypatch, sort):
    """The cheaper a record's small drive, the dearer its large one."""
    monkeypatch.setattr(run, "RANKED_WHOLE_UP_TO", 0)
    index = Index(location)
    index.add(variants("SSD", ("red", 500, 10 + at), ("red", 2000, 2000 - at), id=str(at)) for at in range(700))
    found = index.search("ssd over 1 TB", 250, sort=sort, strict=True)
    assert [int(hit.id) for hit in found] == list(range(699, 449, -1))
    assert [hit.id for hit in index.search("ssd over 1 TB", 5, offset=98, sort=sort)] == [h.id for h in found[98:103]]
