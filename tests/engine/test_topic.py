"""Which documents are on a topic: docs/matching.md."""

import gc
import weakref

import numpy as np
import pytest

import numseek
from numseek.indexer.encoders.loading import load_encoder
from numseek.indexer.profile.nouns import noun_key, sorts_of
from numseek.indexer.profile.things import naming_of

GOODS = [
    ("tv", "Arvo 55-inch 4K TV", "Televisions", "Arvo", 480),
    ("television", "Belmo 43-inch LED Television with Remote", "Televisions", "Belmo", 260),
    ("bracket", "Arvo TV Wall Bracket", "Mounts", "Arvo", 25),
    ("mount", "Belmo Tilting Mount for TVs", "Mounts", "Belmo", 35),
    ("cable", "Belmo HDMI Cable for TV", "Cables", "Belmo", 8),
    ("board", "Arvo Ridge Snowboard", "Snowboards", "Arvo", 390),
    ("bindings", "Arvo Ridge Snowboard Bindings", "Snowboard Bindings", "Arvo", 140),
    ("pens", "Belmo Gel Pens, 12 Pack", "Stationery", "Belmo", 4),
]
FILMS = [
    f"{first} {second} ({1980 + 6 * row + column}). {genre}. Directed by {name}. Grossed ${20 + 9 * row + column}M."
    for row, (first, genre) in enumerate(
        zip(
            ["Silent", "The Last", "Crimson", "Paper", "Wild", "Hollow"],
            ["Thriller", "Western", "Horror", "Comedy", "Adventure", "Drama"],
            strict=True,
        )
    )
    for column, (second, name) in enumerate(
        zip(["Harbour", "Orchard", "Summer", "Kings", "Road"], ["Ames", "Bell", "Cruz", "Dunn", "Egan"], strict=True)
    )
]


def on_topic(index, query):
    return {hit.id for hit in index.search(query, k=len(index)) if hit.on_topic}


@pytest.fixture(scope="module", params=["categories", "titles", "text"])
def shop(request, locations, backend):
    def record(id_, title, category, brand, price):
        if request.param == "text":
            return {"id": id_, "text": f"{title}. ${price}."}
        fields = {"id": id_, "title": title, "brand": brand, "price": f"${price}"}
        return fields | ({"category": category} if request.param == "categories" else {})

    with numseek.Index(locations(backend)) as index:
        index.add(record(*row) for row in GOODS)
        yield index


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("tv under $1000", {"tv", "television"}),
        ("television", {"tv", "television"}),
        ("snowboard under $500", {"board"}),
        ("snowboard bindings under $500", {"bindings"}),
        ("lawnmower under $500", set()),
        ("xqzzy under $500", set()),
    ],
)
def test_a_thing_is_told_from_what_is_made_for_it(shop, query, expected):
    assert on_topic(shop, query) == expected


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_filter_that_nothing_passes_is_no_cause_for_a_warning(shop):
    assert not shop.search("jobs under $500", where={"id": "absent"})


def test_the_cheapest_is_the_thing_itself(shop):
    results = shop.search("cheapest tv")
    assert [hit.id for hit in results[:2]] == ["television", "tv"]
    assert [hit.score for hit in results] == sorted((hit.score for hit in results), reverse=True)


@pytest.mark.parametrize(
    ("title", "noun", "expected"),
    [
        ("Gaming Laptop (16 GB) with Charger", "laptop", True),
        ("Phone 5000mAh Battery Dual SIM", "phone", True),
        ("Wool Beanie Hat", "beanie", True),
        ("Anchovies in Olive Oil, 2 oz", "oil", False),
        ("Wireless In-Ear Earbuds with Mic", "earphones", True),
        ("Tolva 108 cm (43 inches) Smart LED TV X43 (Black)", "television", True),
        ("Harvest Farms, Protein Bars Chocolate Brownie", "bar", True),
        ("Dark Roast Coffee Pods", "coffee", True),
        ("Vanilla Ice Cream", "cream", False),
        ("Trail Rucksack 30 L", "backpack", True),
        ("Folding Bicycle", "bike", True),
        ("LED Desk Lamp", "desk", False),
        ("Pear 15 Pro Max Case", "pear", False),
        ("Tablet with Case", "case", False),
        ("Looking for an apartment", "apartment", False),
    ],
)
def test_a_title_says_what_it_sells(title, noun, expected):
    assert bool(naming_of(title).things.intersection(sorts_of(noun_key(noun)))) is expected


def test_accessories_are_told_by_their_nouns(indexed):
    sets = [{"id": f"tv{n}", "title": f"Arvo {30 + n}-inch TV", "price": f"${200 + n}"} for n in range(20)]
    brackets = [{"id": f"bracket{n}", "title": f"Arvo TV Bracket B{n}", "price": f"${10 + n}"} for n in range(20)]
    assert on_topic(indexed(sets + brackets), "tv under $900") == {each["id"] for each in sets}


def test_a_field_names_a_brand_or_a_model_in_any_case_and_by_its_nickname(indexed):
    models = [("Chevrolet", "Camaro LT"), ("Chevrolet", "Malibu"), ("Chevrolet", "Tahoe LS"), ("Ford", "Mustang GT")]
    rows = [
        {"id": f"{model} {year}", "text": f"{year} {make} {model}", "make": make, "model": model, "price": "$9,000"}
        for make, model in [*models, ("Ford", "Focus")]
        for year in (2012, 2015, 2018)
    ]
    index = indexed(rows)
    assert on_topic(index, "mustang under $20000") == {row["id"] for row in rows if "Mustang" in row["model"]}
    assert on_topic(index, "chevy under $20000") == {row["id"] for row in rows if row["make"] == "Chevrolet"}


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    with numseek.Index(tmp_path_factory.mktemp("films")) as index:
        index.add(FILMS)
        yield index


@pytest.mark.parametrize("noun", ["films", "movies"])
def test_a_film_is_a_film_whether_or_not_it_says_so(films, noun):
    assert len(on_topic(films, f"{noun} that grossed over $30 million")) == len(FILMS)


@pytest.mark.parametrize("query", ["saxophone", "vrrgle drax", "dishwasher that grossed over $30 million"])
def test_nothing_is_on_an_absent_topic_in_a_collection_of_one_kind(films, query):
    assert not on_topic(films, query)


def test_a_code_that_the_encoder_cannot_place_finds_the_documents_that_have_it(indexed):
    index = indexed({"part": "Order ZX9Q7 before Friday, as the depot closes early.", "other": "The river froze."})
    assert on_topic(index, "zx9q7") == {"part"}


def test_another_encoder_makes_its_own_landmarks(indexed):
    class Renamed:
        name = "renamed"

        def encode(self, texts):
            return np.asarray(load_encoder(None).encode(texts))

    texts = {"tent": "Dome tent for two, $90.", "soup": "Tomato soup, $4.", "violin": "Student violin, $240."}
    index = indexed(texts, encoder=Renamed())
    assert (on_topic(index, "tent under $100"), on_topic(index, "xqzzy under $100")) == ({"tent"}, set())


def test_what_is_learned_of_a_snapshot_does_not_keep_it_alive(indexed):
    index = indexed({"tent": "Dome tent, $90."})
    index.search("tent under $100")
    snapshot = weakref.ref(index._backend.snapshot())
    index.add([{"id": "new", "text": "Ridge tent, $70."}])
    assert on_topic(index, "tent under $100") == {"tent", "new"}
    gc.collect()
    assert snapshot() is None


def test_a_company_s_figures_are_about_a_company_though_they_never_say_so(indexed):
    index = indexed(["GAAP EPS was $(0.66).", "GAAP EPS was $0.20."])
    assert index.search("companies with negative GAAP EPS", on_topic=True).total == 1
    assert index.search("giraffes with negative GAAP EPS", on_topic=True).total == 0
