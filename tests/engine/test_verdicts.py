"""What a condition means: the verdict table of docs/ranking.md, and how units, currencies and periods compare."""

import pytest

from numseek import Condition, Plan, Settings

BYSTANDERS = {"sandwich": "Cheddar sandwich on rye.", "hill": "A grassy hill above the village."}


@pytest.fixture
def match(indexed):
    def judge(text, query, **options):
        results = indexed({"it": text, **BYSTANDERS}, **options).search(query)
        hit = next(hit for hit in results if hit.id == "it")
        assert hit.satisfied == all(match.verdict == "met" for match in hit.matches)
        assert results.total == hit.satisfied
        return hit.matches[0]

    return judge


@pytest.mark.parametrize(
    ("text", "query", "verdict", "deciding"),
    [
        ("Laptop, $480.", "laptop under $500", "met", "$480"),
        ("Laptops at $900–1,200.", "laptop under $1000", "met", "$900–1,200"),
        ("Trial for adults aged 18 or older.", "trial for age under 30 years", "met", "18"),
        ("Flat with 2 bedrooms.", "flat with more than 2 bedrooms", "boundary", "2 bedrooms"),
        ("Laptops at $1000–1,200.", "laptop under $1000", "boundary", "$1000–1,200"),
        ("Trial for adults aged 18 or older.", "trial for 40 years old", "weak", "18"),
        ("Shelf holds up to 50 kg.", "shelf for 20 to 30 kg", "weak", "50 kg"),
        ("The film cost $200M.", "film with revenue over $100M", "weak", "$200M"),
        ("Laptop, $520.", "laptop under $500", "missed", "$520"),
        ("Shelf holds up to 50 kg.", "shelf for over 60 kg", "missed", "50 kg"),
        ("The film cost $200M, grossed $5M.", "film with revenue over $100M", "missed", "$5M"),
        ("Laptop, 1.2 kg.", "laptop under $500", "unstated", None),
        ("The film cost $20M.", "film with revenue over $100M", "unstated", None),
    ],
)
def test_verdict_table(match, text, query, verdict, deciding):
    found = match(text, query)
    assert found.verdict == verdict
    assert (found.quantity is None) if deciding is None else (deciding in found.quantity.text)


@pytest.mark.parametrize(
    ("text", "query", "verdict"),
    [
        ("Kettlebell, 16 kg.", "16 kg kettlebell", "met"),
        ("Kettlebell, 16.1 kg.", "16 kg kettlebell", "missed"),
        ("Kettlebell, 16,100 g.", "16 kg kettlebell", "missed"),
        ("Kettlebell, 11 lb.", "5 kg kettlebell", "met"),
        ("Kettlebell, 11.2 lb.", "5 kg kettlebell", "missed"),
        ("Drive, 1024 GB.", "1 TB drive", "met"),
        ("Drive, 1000 GB.", "1 TB drive", "met"),
        ("Drive, 1 TB.", "1024 GB drive", "met"),
        ("Drive, 1010 GB.", "1 TB drive", "missed"),
        ("Bag of flour, 300 g.", "flour under 0.3 kg", "boundary"),
        ("Bag of flour, 300 g.", "flour at most 0.3 kg", "met"),
        ("Chair, $85.", "chair around $100", "met"),
        ("Chair, $115.", "chair around $100", "met"),
        ("Chair, $115.01.", "chair around $100", "missed"),
        ("The film grossed $2,787,965,088.", "film that grossed exactly $2,787,965,087", "missed"),
        ("Water at 32 °F.", "water at exactly 0 °C", "met"),
        ("Freezer at -4 °F.", "freezer below -18 °C", "met"),
        ("Freezer at -4 °F.", "freezer below -20 °C", "boundary"),
        ("Line speed 100 Mbit/s.", "motor over 50 rpm", "unstated"),
        ("Drive, 500 GB.", "discount over 10%", "unstated"),
        ("House with 3 bathrooms.", "house with 3 bedrooms", "unstated"),
        ("Laptop, 8 GB, 512 GB SSD.", "laptop with over 16 GB of RAM", "missed"),
        ("Laptop, 8 GB, 512 GB SSD.", "laptop with 8 GB of RAM", "met"),
        ("Laptop, 8 GB, 512 GB SSD.", "laptop over 16 GB", "met"),
        ("Lamp, €20.", "lamp under $50", "unstated"),
        ("Stamp, 60 cents.", "stamp under $1", "met"),
        ("Flat, rent £300 a week.", "flat under £1,250 a month", "missed"),
        ("Flat, £1,200 per month.", "flat under £1,250", "met"),
        ("Patient with heart rate 112.", "heart rate over 100 bpm", "met"),
        ("Patient with heart rate 112 bpm.", "heart rate over 100", "met"),
        ("Parcel, weight: 3.", "parcel with weight under 5 kg", "weak"),
        ("Cordless drill, $129.", "salary over $150,000", "missed"),
        ("The plant emits 500 tons.", "plant that emits over 100 tons per year", "weak"),
    ],
)
def test_comparisons(match, text, query, verdict):
    assert match(text, query).verdict == verdict


@pytest.mark.parametrize(
    ("text", "query", "verdict", "period", "converted"),
    [
        ("Cook, pay: $25.", "jobs over $20 an hour", "met", "hour", 25),
        ("Cook, salary $60,000.", "jobs over $40 an hour", "missed", "year", 60_000 / 2080),
        ("Cook, $50 per hour.", "jobs over $100,000 a year", "met", None, 104_000),
        ("Cook, $50 per hour.", "jobs with a salary over $100,000", "met", None, 104_000),
        ("Cook, pay: $25.", "jobs with a salary over $50,000", "met", "hour", 52_000),
        ("Cook, $5,200 a month.", "jobs at exactly $30 an hour", "met", None, 30),
        ("The film earned $250.", "films that earned over $100,000", "missed", None, 250),
    ],
)
def test_pay_converts_at_2080_hours(match, text, query, verdict, period, converted):
    found = match(text, query)
    assert (found.verdict, found.period) == (verdict, period)
    assert found.low == pytest.approx(converted)


def test_a_match_gives_the_quantity_as_written_and_converted(match):
    found = match("Tent, 1.2 kg.", "tent lighter than 3 lbs")
    assert (found.quantity.low, found.quantity.unit, found.quantity.start, found.quantity.end) == (
        1.2,
        "kilogram",
        6,
        12,
    )
    assert (found.low, found.unit) == (pytest.approx(2.64555, abs=1e-5), "pound")


def test_settings_include_the_bound(match):
    settings = Settings(inclusive=True)
    assert match("Flat with 2 bedrooms.", "more than 2 bedrooms", settings=settings).verdict == "met"


def test_currencies_convert_with_rates(match):
    found = match("Lamp, €40.", "lamp under $50", settings=Settings(rates={"USD": 1, "EUR": 1.3}))
    assert (found.verdict, found.low) == ("missed", 52)


def test_a_hand_made_plan_may_use_any_spelling_of_a_unit(match):
    assert match("Tent, 900 g.", Plan(conditions=[Condition(op="less", high=1, unit="kg")])).verdict == "met"


def test_numeric_fields_are_quantities(indexed):
    index = indexed([{"id": "a", "text": "Solo tent", "weight_kg": 0.9, "Price ($)": 250}])
    (hit,) = index.search("tent lighter than 2.5 lb under $300", strict=True)
    assert [(match.quantity.field, match.quantity.text) for match in hit.matches] == [
        ("weight_kg", "0.9"),
        ("Price ($)", "250"),
    ]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("laptop under 600", ["cheap"]),
        ("laptop with weight under 2", ["dear"]),
        ("mountains over 3000", ["alp"]),
        ("hotel with rating above 4.5", ["inn"]),
    ],
)
def test_a_missing_unit_comes_from_the_attribute_or_the_topic(indexed, query, expected):
    index = indexed(
        {
            "cheap": "Budget laptop, weighs 2.4 kg, $450.",
            "dear": "Slim laptop, weighs 1.1 kg, $1,300.",
            "alp": "This mountain rises to 4,100 m.",
            "fell": "A low mountain of 950 m.",
            "inn": "Quiet hotel, rating 4.7.",
            "motel": "Roadside hotel, rating 3.1.",
        }
    )
    assert [hit.id for hit in index.search(query, strict=True)] == expected


def test_a_condition_that_nothing_can_answer_is_reported_and_leaves_the_rest_in_order(indexed):
    index = indexed({"dear": "Lamp, €90, 2 kg.", "light": "Lamp, €40, 400 g."})
    results = index.search("lamp under $50 and under 1 kg")
    assert "EUR" in results.plan.notes[0]
    assert (results.total, [(hit.id, hit.satisfied) for hit in results]) == (0, [("light", False), ("dear", False)])
    assert not index.search("lamp under $50 and under 1 kg", strict=True)


def test_one_alternative_is_enough_for_a_group(indexed):
    index = indexed({"small": "Parcel, 1 kg.", "middling": "Parcel, 5 kg.", "large": "Parcel, 20 kg."})
    assert {hit.id for hit in index.search("parcel under 3 kg or over 12 kg", strict=True)} == {"small", "large"}


def test_an_age_column_is_in_years(indexed):
    index = indexed(
        [{"id": "old", "text": "Patient", "age": 71}, {"id": "young", "text": "Patient", "age": 9, "age_group": 70}]
    )
    assert [hit.id for hit in index.search("patients older than 65", strict=True)] == ["old"]


@pytest.mark.parametrize(
    "extra", ["$5,000 sign-on bonus", "$5,000 Sign On Bonus", "$5,000 Sign-On Bonus", "$500 move-in fee"]
)
def test_a_compound_names_its_measure(match, extra):
    assert match(f"Nurse, {extra}.", "nurse with a salary over $60,000").verdict in ("weak", "unstated")
