"""A shop's cards and controls, in a browser, on a desktop and on a phone."""

import re

import page_support
import pytest
from page_support import PICTURES, ids_in
from playwright.sync_api import expect

import numseek

from .conftest import _running

browser, visit, view = page_support.browser, page_support.visit, page_support.view

PRODUCTS = [
    ("Fell hiking boot", "Aero", 249.9, 3),
    ("Tarn hiking boot", "aero", 180, 1),
    ("Moor hiking boot", "Bolt", 95, 2),
    ("Crag hiking boot", "Bolt", 310, 1),
    ("Steel kettle 1.7 L", "Aero", 30, 1),
    ("Copper kettle 1 L", "Bolt", 45, 1),
]
ROWS = [
    {
        "id": f"{title.split()[0].lower()}{step}",
        "Handle": title.lower().replace(" ", "-"),
        "Title": title,
        "Vendor": vendor,
        "Option1 Name": "Size",
        "Option1 Value": size,
        "Variant Inventory Tracker": "shopify",
        "Variant Price": price + 10 * step,
        "Image Src": f"{PICTURES}{vendor}.svg",
        "manual_url": "https://shop.example/manual",
        "url": f"https://shop.example/{title.split()[0]}",
        "supplier": "Wholesale Ltd",
        "shelf": f"Backroom {vendor}",
        "_hidden_fields": ["shelf"],
    }
    for title, vendor, price, sizes in PRODUCTS
    for step, size in enumerate(("Small", "Medium", "Large")[:sizes])
]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    settings = numseek.Settings(fields={"supplier": "ignore"})
    with numseek.Index(tmp_path_factory.mktemp("page") / "cards.idx", settings=settings) as index:
        index.add(ROWS)
        with _running(index) as client:
            yield client


def test_a_card_leads_with_its_title_price_and_picture_and_tells_of_other_variants(view):
    page = view(q="fell boot small", pictures=True)
    card = page.locator("[data-id=fell0]")
    expect(card).to_have_text(re.compile(r"^Fell hiking boot\s*\$?249\.90\s*2 other variants"))
    expect(card.locator("img")).to_have_js_property("naturalWidth", 9)
    expect(card).not_to_contain_text("Tracker")
    card.locator(".document summary").click()
    expect(card.locator("dl")).to_contain_text("Vendor")
    expect(card).not_to_contain_text("Wholesale")
    card.get_by_role("button", name="2 other variants").click()
    expect(page.get_by_role("switch", name="Every variant")).to_be_checked()
    expect(page.locator(".hit")).to_have_count(3)
    assert ids_in(page, "#ours") == {"fell0", "fell1", "fell2"}


def test_a_card_has_the_price_of_the_listed_variant_that_matched(view, start, tmp_path):
    variants = [
        {"weight": {"value": 3, "unit": "kg"}, "price": "$6", "old_price": "$30"},
        {"weight": {"value": 10, "unit": "kg"}, "price": "$16"},
    ]
    with numseek.Index(tmp_path / "nested.idx") as index:
        index.add([{"title": "Cat litter", "variants": variants}])
    server = start(tmp_path / "nested.idx")
    card = view(q="litter over 5 kg", on=server).locator(".hit")
    expect(card.locator(".offer")).to_have_text(re.compile(r"^\$16\s*10 kg\s*1 other variant$"))
    expect(card).to_contain_text("weight.value: 10 kg")
    expect(view(q="litter", on=server).locator(".offer")).to_have_text(re.compile(r"^\$6\s*\$30\s*3 kg"))


def test_a_title_links_to_the_products_page_though_its_number_decides(view):
    title = view(q="kettle over 1.5 L").locator("[data-id=steel0] h3 a")
    expect(title).to_have_attribute("href", "https://shop.example/Steel")
    expect(title.locator("mark")).to_have_text("1.7 L")


def test_browsing_sorts_and_counts_spellings_of_a_value_as_one(view):
    page = view()
    page.get_by_role("link", name="Browse all documents").click()
    page.get_by_label("Order", exact=True).select_option("Highest price first")
    expect(page.locator(".price")).to_have_text(["310.00", "269.90", "180.00", "105.00", "45.00", "30.00"])
    page.reload()
    expect(page.get_by_label("Order", exact=True)).to_have_value("Highest price first")
    if (filters := page.get_by_role("button", name="Filters")).is_visible():
        filters.click()
    expect(page.get_by_role("group", name="Vendor").locator("label")).to_have_text(["Aero 3", "Bolt 3"])
    page.get_by_role("checkbox", name="Aero").check()
    expect(page.locator(".hit h3")).to_have_text([re.compile(each) for each in ("Fell", "Tarn", "Steel")])


def test_a_hit_says_which_word_it_lacks(view):
    page = view(q="acer kettle under $40")
    expect(page.locator("[data-id=steel0] .missing")).to_have_text("Missing: acer")
    expect(page.locator("section.met")).to_have_count(0)


def test_similar_items_keep_to_the_conditions_and_leave_out_the_products_own_variants(view):
    card = view(q="fell boot under $300").locator(".hit").first
    card.get_by_text("Similar items").click()
    expect(card.locator(".alike").first).to_have_text(re.compile(r"^Tarn hiking boot\$?180.*less"))
    expect(card.locator(".similar")).to_contain_text("Within: < $300")
    expect(card.locator(".alike", has_text=re.compile("Fell|Crag"))).to_have_count(0)


def test_suggestions_come_while_typing_and_are_taken_by_key_or_by_touch(view):
    page = view()
    box, options = page.get_by_role("searchbox"), page.get_by_role("listbox").get_by_role("option")
    box.fill("hiking b")
    options.filter(has_text="hiking boot").click()
    expect(box).to_have_value("hiking boot")
    expect(page.locator("section.met .hit")).to_have_count(4)
    box.fill("ket")
    expect(options).to_have_text(["kettle"])
    for key in "ArrowDown", "Enter":
        box.press(key)
    expect(page).to_have_url(re.compile(r"q=kettle$"))
    box.fill("cop")
    expect(options).to_have_text(["copper"])
    box.press("Escape")
    expect(options).to_have_count(0)
    expect(box).to_have_value("cop")


@pytest.mark.parametrize("route", ["search", "similar", "document", "passages"])
def test_nothing_hidden_or_ignored_is_sent_to_the_page(client, route):
    asked = {"search": {"q": "boot under $400"}, "document": {"id": "fell0"}, "similar": {"q": "", "id": "fell0"}}
    response = client.post(f"/ui/{route}", json=asked.get(route, {"q": "boot", "id": "fell0", "shown": []}))
    assert response.status_code == 200
    assert not re.search("Wholesale|Backroom", response.text)
