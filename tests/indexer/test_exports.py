"""Shops', job boards' and recipe sites' exports: their text, their variants, and the meanings of their columns."""

import csv
import json
from pathlib import Path

import openpyxl
import pytest

import numseek
from numseek import Settings
from numseek.indexer.content_ids import content_id
from numseek.indexer.records.columns import field_quantities
from numseek.indexer.records.dates import date_quantities
from numseek.indexer.records.principal import outranked
from numseek.indexer.sources.reader import Reader
from numseek.indexer.sources.records import to_documents
from numseek.indexer.terms import terms

EXPORTS = Path(__file__).parent / "exports"


def read(name):
    return list(Reader([str(EXPORTS / f"{name}.csv")]))


def texts(*records, **meanings):
    return [document.text for document in to_documents(records, Settings(fields=meanings))]


def facts(record, **meanings):
    return [(q.attribute, q.low, q.unit, q.status) for q in field_quantities(record, Settings(fields=meanings))]


@pytest.mark.parametrize(
    ("name", "titles"),
    [
        ("shopify", ["Ridge board", "Ridge board", "Wool beanie"]),
        ("woocommerce", ["Trail Hoodie", "Trail guide", "Trail Hoodie - Red", "Trail Hoodie - Blue"]),
        ("ebay", ["Fleet running shoe"] * 3 + ["Steel kettle 1.7 L"]),
        ("squarespace", ["Stoneware mug", "Stoneware mug", "Bud vase"]),
        ("amazon", ["Volt braided USB-C cable 1.5 m", "Hush wireless earbuds (save ₹500)"]),
        ("auction", ["Kia Sorento LX", "Porsche 911 Carrera"]),
        ("zillow", ["SINGLE_FAMILY", "CONDO"]),
        ("indeed", ["Line cook", "Records clerk"]),
        ("recipes", ["Lentil soup", "Greek salad"]),
    ],
)
def test_a_text_opens_with_what_the_thing_is(name, titles):
    assert [document.text.partition("\n")[0] for document in read(name)] == titles
    with (EXPORTS / f"{name}.csv").open(encoding="utf-8") as file:
        assert [text.partition("\n")[0] for text in texts(*csv.DictReader(file))] == titles


@pytest.mark.parametrize(
    ("record", "text"),
    [
        ({"clean_title": "Yes", "fuel_type": "Gas", "model": "Mustang GT", "brand": "Ford"}, "Ford Mustang GT\nGas"),
        ({"make": "Ford", "model": "Ford Focus", "description": "One owner"}, "Ford Focus\nOne owner"),
        ({"brand_name": "Alp", "product_name": "Tent"}, "Tent\nAlp"),
        ({"title": "Yes", "artist": "Morphine"}, "Yes\nMorphine"),
        ({"position": 3, "name": "Tent", "price": "Call us"}, "Tent"),
        ({"name": "Cola", "contents": "500 ml", "price": 2}, "Cola"),
        ({"subject": "Lunch", "body": "On my way"}, "On my way"),
        ({"policy": "Refunds", "shipping": "Sent soon. " * 20}, "Refunds\n" + "Sent soon. " * 20),
    ],
)
def test_text_by_names_and_values(record, text):
    assert texts(record) == [text]


def test_a_variant_takes_its_products_cells_but_not_its_prices():
    first, second, _ = read("shopify")
    assert second.text == first.text == "Ridge board\n<p>A stiff board for deep snow.</p>\nSnowboards"
    assert (second.fields["Vendor"], second.fields["Variant Compare At Price"]) == ("Alp", None)
    assert ("size", 158, "centimeter", None) in facts(second.fields)
    for variation in read("woocommerce")[2:]:
        assert variation.fields["Categories"] == "Clothing > Hoodies"


def test_a_variants_id_comes_from_its_own_row():
    variant = {"Handle": "a", "Option1 Value": "L", "Price": 6}
    _, document = to_documents([{"Handle": "a", "Title": "Cap", "Price": 5}, variant])
    assert (document.text, document.id) == ("Cap", content_id(variant))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"store_id": 1, "title": "Cap", "price": 5}, {"store_id": 1, "title": "", "price": 6}),
        ({"handle": "a", "title": "Cap", "price": 5}, {"handle": "b", "title": "", "price": 6}),
        ({"product_id": 1, "title": "Cap", "rating": 5}, {"product_id": 1, "title": "", "rating": 1}),
        ({"product_id": 1, "title": "Cap", "price": 5}, {"product_id": 1, "title": "", "review": "Bad", "price": 5}),
    ],
)
def test_other_rows_without_a_title_take_nothing(first, second):
    assert list(to_documents([first, second]))[1].fields["title"] == ""


def test_meanings_choose_the_text():
    record = {"name": "Row 7", "label": "Tent", "blurb": "Sleeps two", "aisle": "Camping", "summary": "Internal"}
    assert texts(record, Label="title", blurb="text", aisle="category") == ["Tent\nSleeps two\nCamping"]
    assert texts(record, summary="ignore", name="ignore") == ["Camping\nSleeps two\nTent"]


def test_meanings_replace_columns_names():
    assert facts({"ref": "1.5"}, ref="weight in kg") == [("weight", 1.5, "kilogram", None)]
    assert facts({"A (€)": 80, "b": {"c": 3}}, a="price", b="ignore") == [("price", 80, "EUR", None)]
    assert facts({"price": 70, "x": 80}, x="price") == [("price", 70, None, "former"), ("price", 80, None, None)]
    assert date_quantities({"sold": "2024-05-02"}, Settings(fields={"sold": "ignore"})) == []


def test_a_sale_price_that_is_switched_off_is_not_the_price():
    assert facts({"Price": 24, "Sale Price": 20, "On Sale": "No"}) == [("price", 24, None, None)]


@pytest.mark.parametrize(
    ("record", "unit"),
    [({"mileage": 42000}, "mile"), ({"mileage": 23.4}, None), ({"odometer": 42000, "price": "€900"}, None)],
)
def test_a_bare_mileage(record, unit):
    assert facts(record)[0][2] == unit


def test_stages_add_up_to_a_total_time_only_if_none_is_given():
    stages = {"prep_time": "10 min", "cook_time": "1 h"}
    assert facts(stages)[2:] == [("total time", 70, "minute", None)]
    assert facts(stages | {"total_time": "2 h"})[2:] == [("total time", 2, "hour", None)]


@pytest.mark.parametrize(
    ("record", "fields"),
    [
        ({"Cost per item": 140, "Variant Price": 300, "cost_price": 9}, ["Cost per item", "cost_price"]),
        ({"prep_minutes": 5, "readyInMinutes": 45}, ["prep_minutes"]),
        ({"budget": 5, "revenue": 9}, []),
    ],
)
def test_what_the_selling_price_and_the_total_time_outrank(record, fields):
    found = field_quantities(record, Settings())
    assert [found[at].field for at in outranked(found)] == fields


def test_the_report_tells_the_columns_and_reread_corrects_them(cli, tmp_path):
    (tmp_path / "shop.csv").write_text("name,type,price,deal,weight_kg,url\nTent,Tents,Call us,80,2,http://a.example\n")
    index = tmp_path / "shop.idx"
    result = cli("index", tmp_path / "shop.csv", "--index", index, "--field", "wieght_kg=ignore")
    assert result.stderr.splitlines()[-4:] == [
        '  title: "name"',
        '  category: "type"',
        '  measures: "deal" as deal; "weight_kg" as weight in kg',
        '  not read for numbers: "price"; "url"',
    ]
    assert "'price' seems to hold prices, but values such as 'Call us'" in result.stderr
    assert "no field has that name; the nearest is 'weight_kg'" in result.stderr
    assert not numseek.Index(index).search("tent under $100", strict=True)
    assert "the nearest is 'url'" in cli("reread", "--index", index, "--field", "deal=price", "--field", "ulr=x").stderr
    assert len(numseek.Index(index).search("tent under $100", strict=True)) == 1


def test_a_guessed_id_survives_another_choice_of_text(cli, tmp_path):
    fields = {"listing_id": "a1", "make": "Ford", "model": "Focus", "clean_title": "Yes"}
    with numseek.Index(tmp_path / "cars.idx") as index:
        index.add(numseek.Document("a1", "Yes\nFord", fields))
    (tmp_path / "cars.jsonl").write_text(json.dumps(fields) + "\n")
    report = json.loads(cli("index", tmp_path / "cars.jsonl", "--index", tmp_path / "cars.idx", "--json").stdout)
    assert (report["added"], report["replaced"]) == (0, 1)


def test_a_cells_format_does_not_change_a_content_id(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["name", "price"])
    book.active.append(["Tent", 95])
    book.active["B2"].number_format = '"$"#,##0.00'
    book.save(tmp_path / "shop.xlsx")
    (document,) = Reader([str(tmp_path / "shop.xlsx")])
    assert (document.fields["price"], document.id) == ("$95", content_id({"name": "Tent", "price": 95}))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Put <script> <name>", ["put", "script", "name"]),
        ("<p>Tent<br><script>pole</script><ul><li>peg", ["tent", "pole", "peg"]),
    ],
)
def test_a_tag_that_nothing_closes_is_a_word(text, expected):
    assert terms(text) == expected
