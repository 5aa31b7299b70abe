"""What a search makes of a query's words: negations, typos, codes, synonyms, "cheap" and model years."""

import json

import pytest

import numseek
from numseek import Plan, Settings

SYNONYMS = {"chevy": "chevrolet", "VW": "Volkswagen", "clock reading": "odometer", "lorry": "pickup truck"}
COLUMNS = "id", "title", "model_year", "accident", "odometer", "price"
VEHICLES = [
    ("wrangler20", "Jeep Wrangler Sport", 2020, "None reported", "21,000 mi", "$31,000"),
    ("wrangler11", "Jeep Wrangler Sahara", 2011, "Minor damage", "98,000 mi", "$14,000"),
    ("f150", "Ford F-150 pickup truck", 2016, "None reported", "70,000 mi", "$25,000"),
    ("f250", "Ford F-250 pickup truck", 2015, "Yes", "88,000 mi", "$27,000"),
    ("rav4", "Toyota RAV4 hybrid", 2019, "None reported", "40,000 mi", "$24,000"),
    ("tacoma", "Toyota Tacoma pickup truck", 2018, "One accident", "66,000 mi", "$22,000"),
    ("malibu", "Chevrolet Malibu sedan", 2017, "None reported", "55,000 mi", "$12,000"),
    ("impala", "Chevy Impala sedan", 2014, "None reported", "91,000 mi", "$9,000"),
    ("golf", "Volkswagen Golf hatchback", 2020, "None reported", "30,000 mi", "$17,000"),
]
CAKES = {
    "sponge": "Sponge cake of flour, sugar and three eggs.",
    "walnut": "Carrot cake with nuts and oil.",
    "vegan": "Egg-free chocolate cake. No nuts.",
    "oil": "Lemon cake of flour, brown sugar and oil.",
    "fridge": "No-bake cheese cake with butter and sugar.",
}


@pytest.fixture(scope="module")
def vehicles(tmp_path_factory):
    with numseek.Index(tmp_path_factory.mktemp("vehicles"), settings=Settings(synonyms=SYNONYMS)) as index:
        index.add([dict(zip(COLUMNS, row, strict=True)) for row in VEHICLES])
        yield index


def matches(index, query):
    return {hit.id for hit in index.search(query, k=50) if hit.on_topic and hit.satisfied}


@pytest.mark.parametrize(
    ("query", "plan"),
    [
        ("toyta tacoma", '"toyota tacoma"'),
        ("jeep wranlger under $20k", '"jeep wrangler"; < $20,000'),
        ("folkswagen", '"folkswagen"'),
        ("volkswagon", '"volkswagen or vw"'),
        ("toyota tac", '"toyota tacoma"'),
        ("wrang", '"wrangler"'),
        ("ford f150", '"ford f150"'),
        ("ford f160", '"ford f160"'),
        ("toyota rav-4", '"toyota rav-4"'),
        ("toyota rav 4", '"toyota rav 4"'),
        ("toyota rav5", '"toyota rav5"'),
        ("sport seat", '"sport seat"'),
        ("lawnmower", '"lawnmower"'),
        ("vw golf", '"vw or volkswagen golf"'),
        ("chevy sedan", '"chevy or chevrolet sedan"'),
        ("ford lorries", '"ford lorries or pickup truck"'),
        ("sedan not vw", '"sedan"; not "vw"; not "volkswagen"'),
        ("truck not toyta", '"truck"; not "toyota"'),
        ("non-hybrid toyota", '"toyota"; not "hybrid"'),
        ("ford no accidents pickup", '"ford pickup"; not "accidents"'),
        ("cheap sedan", '"sedan"; by price, lowest first'),
        ("2020 wrangler", '"wrangler"; year = 2020'),
    ],
)
def test_the_plan_shows_what_was_searched_and_can_be_searched_again(vehicles, query, plan):
    results = vehicles.search(query)
    assert str(results.plan) == plan
    again = vehicles.search(Plan.from_dict(json.loads(json.dumps(results.plan.to_dict()))))
    assert again.plan == results.plan and [hit.id for hit in again] == [hit.id for hit in results]


def test_a_changed_word_gets_a_note(vehicles):
    assert vehicles.search("toyta tacoma").plan.notes == ('"toyta" was taken as "toyota".',)
    assert vehicles.search("toyota tacoma").plan == vehicles.parse("toyota tacoma")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("ford f150 under 30k", {"f150"}),
        ("toyota rav-4", {"rav4"}),
        ("toyota rav 4", {"rav4"}),
        ("toyota rav5", set()),
        ("vw golf", {"golf"}),
        ("ford lorries", {"f150", "f250"}),
        ("jeep with a clock reading of under 50,000 miles", {"wrangler20"}),
        ("2020 jeep wrangler", {"wrangler20"}),
        ("chevrolet under $20,000", {"malibu", "impala"}),
        ("chevy under $20,000", {"malibu", "impala"}),
        ("not ford, over $24,500", {"wrangler20"}),
        ("no accidents, over $24,500", {"f150", "wrangler20"}),
        ("anything except chevy, under $15,000", {"wrangler11"}),
    ],
)
def test_the_matches(vehicles, query, expected):
    assert matches(vehicles, query) == expected


def test_cheap_puts_lower_prices_first(vehicles):
    assert [hit.id for hit in vehicles.search("affordable chevy", k=2)] == ["impala", "malibu"]


def test_what_is_excluded_is_off_the_topic_unless_it_is_denied(indexed):
    index = indexed(CAKES)
    assert matches(index, "cake without eggs") == set(CAKES) - {"sponge"}
    assert matches(index, "cake without nuts or eggs") == {"vegan", "oil", "fridge"}
    assert matches(index, "cake without brown sugar") == set(CAKES) - {"oil"}
    assert matches(index, Plan(topic="cake", excluded=["sugar"])) == {"walnut", "vegan"}
    assert index.search("cake without eggs")[-1].id == "sponge"
    assert index.search("no-bake cake")[0].id == "fridge"


def test_a_fields_value_settles_a_negation(indexed):
    index = indexed([{"id": n, "text": "Double room", "smoking": "Yes" if n < 2 else "No"} for n in range(12)])
    assert matches(index, "non-smoking room") == set(map(str, range(2, 12)))


def test_titles_and_years_in_names_stay_whole(indexed):
    books = [
        ("orwell84", "1984", "George Orwell", 1949),
        ("farm", "Animal Farm", "George Orwell", 1945),
        ("country", "No Country for Old Men", "Cormac McCarthy", 2005),
        ("road", "The Road", "Cormac McCarthy", 2006),
    ]
    index = indexed([dict(zip(("id", "title", "author", "year"), book, strict=True)) for book in books])
    for query, first in ("1984 george orwell", "orwell84"), ("mccarthy no country for old men", "country"):
        results = index.search(query)
        assert (str(results.plan), results[0].id) == (f'"{query}"', first)


def test_without_years_or_prices_the_words_stay_in_the_topic(indexed):
    index = indexed({"jeep": "Jeep Wrangler with a soft top.", "homes": "The council plans more affordable housing."})
    for query, first in ("2020 jeep wrangler", "jeep"), ("affordable housing", "homes"):
        results = index.search(query)
        assert (str(results.plan), results[0].id, results[0].satisfied) == (f'"{query}"', first, True)
