"""The page on a catalogue, reports and notices, in a browser."""

import re
from urllib.parse import parse_qs, urlsplit

import page_support
import pytest
from page_support import chips, ids_in
from playwright.sync_api import expect

import numseek
from numseek.server.examples import example_queries

from .conftest import _running

browser, visit = page_support.browser, page_support.visit

BRANDS = "Aero", "Bolt", "Cirrus"
LAPTOPS = [
    {
        "id": f"l{n}",
        "title": f"{BRANDS[n % 3]} Book {'ABCDEFGHIJKLMNOPQRSTUVWX'[n]} laptop",
        "text": f"A laptop with {8 * 2 ** (n % 4)} GB RAM and a {(256, 512)[n % 2]} GB SSD. Price ${500 + 100 * n}.",
        "category": "laptop",
        "brand": BRANDS[n % 3],
        "colour": ("black", "silver")[n % 2],
    }
    for n in range(24)
]
OTHERS = [
    {
        "id": "kettle",
        "title": "Steel kettle",
        "text": "<p>A <b>steel</b> kettle.</p><ul><li>Boils fast</li><li>Price <b>$30</b></li></ul>",
        "image": "https://pictures.example/kettle.png",
        "url": "https://www.shop.example/kettle?a=1&b=2",
        **{f"detail_{letter}": f"{letter} " * 60 + "end" for letter in "abcdefgh"},
    },
    {"id": "toaster", "text": "A toaster for bread. Price $25.", "url": "javascript:window.ran=true"},
    {
        "id": "report",
        "text": "# Overview\n\nA year of change.\f# Results\n\nHalden Mills' revenue was $2.4 billion in 2023, and "
        "$1.9 billion in 2022.",
    },
    *(
        {"id": f"recall{month}", "text": f"Recall notice for a faulty ladder, issued on {day} {month} 2021."}
        for day, month in ((4, "March"), (20, "May"), (9, "August"), (30, "November"))
    ),
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    with numseek.Index(tmp_path_factory.mktemp("page") / "catalogue.idx") as index:
        index.add([*LAPTOPS, *OTHERS])
        yield index


@pytest.fixture(scope="module")
def client(index):
    with _running(index) as client:
        yield client


def facet(page, name):
    return page.get_by_role("group", name=name, exact=True).locator("label")


def count(page, section="met"):
    return page.locator(f"section.{section} .count")


def test_facets_count_the_matches_work_by_keyboard_and_live_in_the_url(visit):
    page = visit(q="laptop under $1200")
    expect(facet(page, "brand")).to_have_text(["Aero 3", "Bolt 2", "Cirrus 2"])
    page.get_by_role("checkbox", name="Aero").focus()
    page.keyboard.press("Space")
    expect(count(page)).to_have_text("3")
    expect(facet(page, "colour")).to_have_text(["black 2", "silver 1"])
    expect(page.locator(".legend")).to_have_text("3 of 8 values in range")
    for key in "Tab", "Space":
        page.keyboard.press(key)
    expect(count(page)).to_have_text("5")
    assert parse_qs(urlsplit(page.url).query)["f.brand"] == ["Aero", "Bolt"]

    page.reload()
    expect(count(page, "near")).to_have_text("11")
    assert ids_in(page, "section.met") == {"l0", "l1", "l3", "l4", "l6"}
    page.get_by_label("Remove brand Aero").click()
    expect(count(page)).to_have_text("2")
    page.go_back()
    expect(page.get_by_role("checkbox", name="Aero")).to_be_checked()


def test_counts_are_true_however_few_hits_are_shown(visit):
    page = visit(q="laptop under $1500")
    expect(count(page)).to_have_text("10")
    expect(page.locator(".foot small")).to_have_text("10 of 24 shown")
    page.get_by_role("button", name="Show more").click()
    expect(count(page, "near")).to_have_text("14")
    expect(page.locator("section.near .hit")).to_have_count(10)


def test_paging_goes_past_five_hundred_to_the_last_hit(visit, start, tmp_path):
    with numseek.Index(tmp_path / "many.idx") as many:
        many.add({"id": f"p{n}", "text": "Tent peg.", "price": n} for n in range(1, 531))
    page = visit(on=start(tmp_path / "many.idx"), q="under $1000")
    for shown in 10, 20, 40, 80, 160, 320, 520:
        expect(page.locator(".foot small")).to_have_text(f"{shown} of 530 shown")
        page.locator(".foot button").click()
    expect(page.locator(".hit")).to_have_count(530)
    assert len(ids_in(page, "#ours")) == 530
    expect(page.locator(".foot")).to_have_count(0)


def test_a_products_variants_are_one_hit_until_each_is_asked_for(visit, start, tmp_path):
    option = {"Option1 Name": "Size"}
    with numseek.Index(tmp_path / "boots.idx") as boots:
        boots.add(
            {"Handle": name, "Title": f"{name} boot", **option, "Option1 Value": size, "Price": price + 10 * step}
            for name, price in (("Fell", 100), ("Tarn", 110), ("Moor", 200))
            for step, size in enumerate(("Small", "Medium", "Large"))
        )
    page = visit(on=start(tmp_path / "boots.idx"), q="under $115")
    expect(page.locator(".count")).to_have_text(["2", "1"])
    expect(page.locator(".hit")).to_have_count(3)
    page.get_by_role("switch", name="Every variant").check()
    expect(page.locator(".count")).to_have_text(["3", "6"])


def test_matches_only_keeps_to_the_topic_and_an_empty_screen_names_its_cause(visit):
    page = visit(q="laptop under $700", strict=1)
    expect(count(page)).to_have_text("2")
    assert ids_in(page, "#ours") == {"l0", "l1"}
    page.get_by_role("searchbox").fill("laptop under $100")
    expect(page.locator(".notice")).to_contain_text("Nothing on this topic meets every condition24 documents are on")
    expect(page.locator(".hit")).to_have_count(0)

    page = visit(q="kettle", **{"f.brand": "Aero"})
    expect(page.locator(".notice")).to_contain_text("Nothing on this topic passes the filters")
    page.get_by_role("button", name="Clear the filters").click()
    expect(page.locator("[data-id=kettle]")).to_be_visible()


def test_nonsense_finds_nothing_unless_the_rest_is_asked_for(visit):
    page = visit(q="xqzv wjkp under $900")
    expect(page.locator("div.notice")).to_contain_text("Nothing found on this topic")
    expect(page.locator(".hit")).to_have_count(0)
    page.get_by_role("button", name="Show documents off the topic").click()
    expect(page.locator("section.off .hit")).to_have_count(10)


def test_comparing_keeps_notices_and_fields(visit):
    page = visit(q="laptop under €100", compare=1)
    expect(page.locator(".note")).to_contain_text("currencies convert only")
    expect(page.get_by_text("Nothing on this topic has a number to compare")).to_be_visible()
    for column in "#ours", "#dense":
        expect(page.locator(f"{column} .field", has_text="brand").first).to_be_visible()


def test_bars_name_sizes_that_exist_and_ask_for_them(visit):
    page = visit(q="laptop with more than 8 GB RAM")
    expect(page.locator(".axis span")).to_have_text(["8", "16", "32", "64"])
    page.get_by_role("button", name="32 GB: 6 documents").click()
    expect(chips(page).last).to_contain_text("≥ 32 GB")
    expect(count(page)).to_have_text("12")
    for key in "ArrowRight", "Enter":
        page.keyboard.press(key)
    expect(count(page)).to_have_text("6")


def test_only_web_addresses_are_links_and_every_field_can_be_seen_in_full(visit):
    page = visit(q="under $40", strict=1)
    kettle, toaster = (page.locator(f"[data-id={id_}]") for id_ in ("kettle", "toaster"))
    expect(kettle.get_by_role("link", name="Steel kettle")).to_have_attribute("href", OTHERS[0]["url"])
    expect(kettle.locator(".passage > .text")).to_contain_text(
        re.compile(r"A steel kettle\.\W+Boils fast\W+Price \$30")
    )
    expect(kettle.locator("mark")).to_have_text("$30")
    for card in kettle, toaster:
        card.get_by_text("All fields").click()
    expect(kettle.locator("dd").last).to_have_text(OTHERS[0]["detail_h"])
    expect(toaster.locator("dd")).to_have_text(OTHERS[1]["url"])
    expect(toaster.locator("a")).to_have_count(0)


def test_a_question_shows_its_answer_and_where_to_cite(visit):
    page = visit(q="What was Halden Mills' revenue in 2022?")
    expect(page.locator("#answer strong")).to_have_text("$1.9 billion")
    expect(page.locator("#answer small")).to_have_text("From report · page 2 · Results")
    expect(page.locator("mark.answer")).to_have_text("$1.9 billion")


def test_a_verdict_says_whose_and_when_and_on_demand_why(visit, index):
    query = "Halden Mills revenue over $2 billion in 2023"
    card = visit(q=query).locator("[data-id=report]")
    expect(card.locator(".citation")).to_have_text("page 2 · Results")
    expect(card.locator(".about")).to_have_text("Halden Mills · 2023")
    reason = card.get_by_text(next(iter(index.search(query)[0].matches[0].why))).first
    card.get_by_text("Why this number").click()
    expect(card.locator("dd")).to_contain_text(["revenue", "Halden Mills", "2023", "$1.9 billion"])
    expect(reason).to_be_hidden()
    card.get_by_text("Weights").click()
    expect(reason).to_be_visible()


def test_dates_are_shown_and_edited_as_dates(visit):
    page = visit(q="ladder recall issued after 2021-06-15")
    expect(chips(page).last).to_have_text("date > 2021-06-15")
    expect(page.locator(".axis span").first).to_have_text(re.compile("^[A-Z][a-z]{2} 2021$"))
    expect(page.locator("[data-id=recallMay] .verdict")).to_contain_text("26 days earlier")
    page.get_by_role("button", name="2021-05-20: 1 document").click()
    expect(count(page)).to_have_text("3")
    chips(page).last.click()
    value = page.get_by_label("Value", exact=True)
    expect(value).to_have_value("2021-05-20")
    value.fill("September 2021")
    value.press("Enter")
    expect(page.get_by_role("searchbox")).to_have_value("ladder recall issued since September 2021")
    expect(count(page)).to_have_text("1")


def test_excluded_and_respelled_words_are_shown(visit):
    page = visit(q="laptpo not aero under $1200")
    expect(page.locator(".note", has_text="laptpo")).to_contain_text("laptop")
    expect(count(page)).to_have_text("4")
    page.get_by_label("Remove not aero").click()
    expect(count(page)).to_have_text("7")


def test_examples_keep_their_attribute_and_are_answered_by_it(visit, index):
    ssd = visit().get_by_role("link", name="ssd")
    expect(ssd).to_have_text(re.compile("(256|512) GB$"))
    for query in example_queries(index):
        results = index.search(query, 1, on_topic=True)
        assert results[0].matches[0].quantity.attribute == results.plan.conditions[0].attribute, query
        assert 0 < results.total < len(LAPTOPS), query
