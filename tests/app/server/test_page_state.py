"""Edits, paging and focus, in a browser, on a desktop and on a phone."""

import re

import page_support
import pytest
from page_support import chips, ids_in
from playwright.sync_api import expect

import numseek

from .conftest import _running

browser, visit, view = page_support.browser, page_support.visit, page_support.view

RECORDS = [
    {"id": "weekly", "text": "Flat by the river. Rent £720 a week.", "kind": "home", "town": "Orley"},
    {"id": "monthly", "text": "Flat by the park. Rent £1,400 a month.", "kind": "home", "town": "Harl"},
    {"id": "hourly", "text": "Nurse wanted. Pay $80 an hour."},
    {"id": "march", "text": "Recall notice for a ladder, issued on 20 March 2021."},
    {"id": "may", "text": "Recall notice for a ladder, issued on 4 May 2021."},
    *({"id": f"tent{n}", "text": f"Tent, weighs {n} kg. Price ${100 * n}."} for n in range(1, 13)),
    *({"id": f"peg{n}", "text": "Steel peg."} for n in range(210)),
]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with numseek.Index(tmp_path_factory.mktemp("page") / "state.idx") as index:
        index.add(RECORDS)
        with _running(index) as client:
            yield client


def search(page, query):
    page.get_by_role("searchbox").fill(query)
    page.get_by_role("searchbox").press("Enter")
    expect(chips(page).first).to_have_text(re.compile(query.split()[0]))


def retype(page, text):
    chips(page).last.click()
    page.get_by_label("Value", exact=True).fill(text)
    page.get_by_role("button", name="Apply").click()


def test_a_chip_keeps_what_is_not_typed_and_refuses_another_kind_of_amount(view):
    page = view(q="flat under £1,000 a month")
    retype(page, "£1,500")
    expect(chips(page).last).to_have_text("< £1,500/month")
    assert ids_in(page, "section.met") == {"monthly"}

    search(page, "nurse paying over $90 an hour")
    retype(page, "150k a year")
    expect(chips(page).last).to_have_text(re.compile(r"> \$150,000/year"))
    assert ids_in(page, "section.met") == {"hourly"}

    search(page, "recall issued in May 2021")
    chips(page).last.click()
    expect(page.get_by_label("Value", exact=True)).to_have_value("May 2021")
    page.get_by_role("button", name="Cancel").click()
    retype(page, "March 2021")
    expect(chips(page).last).to_have_text("date = 2021-03")
    assert ids_in(page, "section.met") == {"march"}

    search(page, "tent under 3 kg")
    retype(page, "$5")
    expect(page.locator(".refusal")).to_contain_text('"$5" cannot be compared with kg')


@pytest.mark.parametrize("slow", ["edit", "search"])
def test_on_a_slow_connection_two_removed_chips_both_stay_away(view, slow):
    page, held = view(q="tent under 3 kg under $200"), []
    expect(chips(page)).to_have_count(3)
    page.route(f"**/ui/{slow}", lambda route: held.append(route), times=1)
    with page.expect_request(f"**/ui/{slow}"):
        page.get_by_label("Remove < 3 kg").click()
    page.get_by_label("Remove < $200").click()
    expect(chips(page)).to_have_text(["tent"])
    expect(page.get_by_role("searchbox")).to_have_value("tent")


def test_the_rest_is_added_to_a_long_list(view):
    page = view(q="peg")
    for shown in 10, 20, 40, 80, 160:
        expect(page.locator(".foot small")).to_have_text(f"{shown} of 210 shown")
        page.locator(".foot button").dispatch_event("click")
    page.get_by_text("Show documents off the topic").click()
    expect(page.locator("section.off .hit").first).to_be_focused()
    expect(page.locator(".hit")).to_have_count(len(RECORDS))


def test_the_matches_come_into_view_after_a_bar_and_into_focus_after_near_misses(view):
    page = view(q="tent under 20 kg")
    page.locator(".hit").last.scroll_into_view_if_needed()
    page.locator("button.bin").nth(1).click()
    expect(page.locator(".legend")).not_to_have_text("12 of 12 values in range")
    expect(page.locator("section.met .hit").first).to_be_in_viewport()

    page = view(q="tent under 1 g", strict=1)
    page.get_by_role("button", name="Show near misses").press("Enter")
    expect(page.locator("[data-id=tent1]")).to_be_focused()


def test_another_currency_is_named_and_no_loosening_is_advised(view):
    results = view(q="tent under €900").locator("#results")
    expect(results).to_contain_text("Amounts here are in USD")
    expect(results).not_to_contain_text(re.compile("loosen", re.IGNORECASE))


def test_the_reference_asks_for_two_facets(view):
    route = view("/docs").locator("#search")
    route.locator("[name=q]").fill("flat")
    route.locator("[name=facets]").fill("kind")
    route.locator(".row:has([name=facets])").get_by_text("Add another").click()
    route.get_by_label("Another of facets").fill("town")
    route.get_by_role("button", name="Send").click()
    expect(route.get_by_role("status")).to_contain_text(re.compile(r'"kind": \{\s*"home": 2\s*\},\s*"town": \{'))
