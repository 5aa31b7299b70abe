import json
import re

import page_support
import pytest
from page_support import chips, ids_in
from playwright.sync_api import expect

import numseek

browser, visit = page_support.browser, page_support.visit

MARKUP = '<img src=x onerror="window.ran=true"><script>window.ran=true</script>'


def test_typing_shows_chips_hits_and_a_histogram(visit):
    page = visit()
    page.keyboard.type("tent lighter than 2 kg")
    expect(chips(page)).to_have_text(["tent", "weight < 2 kg"])
    expect(page).to_have_url(re.compile(r"\?q=tent\+lighter\+than\+2\+kg$"))
    assert ids_in(page, "section.met") == {"solo", "duo"}
    assert ids_in(page, "section.near") == {"trio", "dome"}
    expect(page.locator("[data-id=duo] mark")).to_have_text("3 lb")
    expect(page.locator("[data-id=duo] .converted")).to_have_text("= 1.36 kg")
    expect(page.locator("[data-id=trio] .verdict")).to_contain_text("0.2 kg over")

    expect(page.locator(".legend")).to_have_text("2 of 4 values in range")
    band = page.locator(".band").bounding_box()
    for bars, inside in (".bin .inside", True), (".bin .outside", False):
        boxes = [bar.bounding_box() for bar in page.locator(bars).all()]
        assert [box["x"] + box["width"] / 2 < band["x"] + band["width"] for box in boxes] == [inside] * 2


def test_chips_are_edited_and_removed_and_back_undoes_it(visit):
    page = visit(q="tent under 2 kg under $300")
    page.get_by_role("button", name="< 2 kg", exact=True).click()
    page.get_by_label("Comparison").select_option("between")
    page.get_by_label("Upper value").fill("7")
    page.get_by_role("button", name="Apply").click()
    expect(chips(page)).to_have_text(["tent", "2 to 7 kg", "< $300"])
    assert ids_in(page, "section.met") == {"trio", "dome"}

    page.get_by_label("Remove < $300").click()
    expect(page.get_by_role("searchbox")).to_have_value("tent between 2 kg and 7 kg")
    page.reload()
    expect(chips(page)).to_have_text(["tent", "2 to 7 kg"])
    page.go_back()
    expect(chips(page)).to_have_text(["tent", "2 to 7 kg", "< $300"])


def test_a_sort_is_reversed_and_a_bar_moves_the_limit(visit):
    page = visit(q="cheapest tent under 2 kg")
    expect(page.locator(".hit").first).to_have_attribute("data-id", "solo")
    page.get_by_title("Reverse the order").click()
    expect(page.locator(".hit").first).to_have_attribute("data-id", "duo")
    page.locator(".bin:has(.outside)").first.click()
    expect(page.locator(".legend")).not_to_have_text("2 of 4 values in range")
    expect(page.locator("section.met [data-id=trio]")).to_be_visible()


def test_a_plan_in_the_url_is_searched_until_the_query_changes(visit):
    plan = {"topic": "tent", "conditions": [{"op": "around", "low": 2, "high": 9, "target": 3, "unit": "kilogram"}]}
    page = visit(q="tent", plan=json.dumps(plan))
    expect(page.locator("section.met .hit")).to_have_count(2)
    page.get_by_role("searchbox").fill("bread")
    expect(chips(page)).to_have_text(["bread"])
    assert "plan" not in page.url


def test_one_switch_compares_with_dense_search(visit, client):
    page = visit(q="tent over 5 kg")
    page.get_by_role("switch", name="Compare with dense search").check()
    dense = client.get("/search", params={"q": "tent over 5 kg", "mode": "dense"}).json()["hits"]
    expect(page.locator("#dense .hit code")).to_have_text([hit["id"] for hit in dense])
    expect(page.locator("#ours .hit").first).to_have_attribute("data-id", "dome")
    left, right = page.locator("#ours").bounding_box(), page.locator("#dense").bounding_box()
    assert left["y"] == right["y"] and left["x"] + left["width"] <= right["x"]
    assert "compare=1" in page.url


def test_everything_works_by_keyboard(visit):
    page = visit()
    expect(page.get_by_role("link", name="tent under 2 kg")).to_be_visible()
    for key in "ArrowDown", "Enter":
        page.keyboard.press(key)
    expect(chips(page)).to_have_text(["tent", "< 2 kg"])
    for key in "Tab", "Tab", "Tab", "Enter", "Escape", "Enter", "1", "Enter":
        page.keyboard.press(key)
    expect(chips(page)).to_have_text(["tent", "< 1 kg"])
    expect(chips(page).last).to_be_focused()
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.press("ArrowDown")
    expect(page.locator("[data-id=solo]")).to_be_focused()


def test_text_stays_text_and_highlights_survive_astral_characters(visit, start, tmp_path):
    text = f"🏕️🏕️𝒯ent {MARKUP} 😀 weighs 900 g &amp; more"
    with numseek.Index(tmp_path / "odd.idx") as index:
        index.add([{"id": MARKUP, "text": text, "title": f"T{MARKUP}", "<b>name</b>": "<i>value</i>"}])
    page = visit(on=start(tmp_path / "odd.idx"), q=f"tent {MARKUP} under 1000 g", others=1)
    expect(page.locator("mark")).to_have_text("900 g")
    expect(page.locator(".hit .text")).to_have_text(text)
    expect(page.locator(".hit .source")).to_contain_text(f"<b>name</b> <i>value</i>{MARKUP}")
    assert page.locator("main img, main script").count() == 0
    assert page.evaluate("window.ran") is None


def test_more_hits_and_whole_documents_are_fetched_on_demand(visit, start, tmp_path):
    with numseek.Index(tmp_path / "long.idx") as index:
        index.add({"id": f"a/{n}", "text": f"Tent, {n} kg. {'It is dry inside. ' * 30}The end."} for n in range(1, 13))
    page = visit(on=start(tmp_path / "long.idx"), q="tent under 50 kg")
    expect(page.locator(".hit")).to_have_count(10)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".hit")).to_have_count(12)
    expect(page.get_by_role("button", name="Show more")).to_have_count(0)
    expect(page.locator(".hit").first).not_to_contain_text("The end.")
    page.get_by_text("Whole document").first.click()
    expect(page.locator(".hit").first).to_contain_text("The end.")


def test_empty_states_say_what_to_do(visit, start, tmp_path):
    page = visit(q="tent under 1 g", strict=1)
    page.get_by_role("button", name="Show near misses").click()
    expect(page.locator(".notice")).to_contain_text("These come closest")
    page.get_by_role("searchbox").fill("tent under €50")
    expect(page.locator(".note")).to_contain_text("currencies convert only")
    expect(visit(on=start(tmp_path / "empty.idx")).locator(".notice")).to_contain_text("This index is empty")


def test_errors_give_their_cause_and_can_be_retried(visit):
    expect(visit(q="a" * 4001).get_by_role("alert")).to_contain_text("4,000")
    page = visit()
    page.route("**/ui/search", lambda route: route.abort(), times=1)
    page.get_by_role("searchbox").fill("tent")
    expect(page.get_by_role("alert")).to_contain_text("The server did not answer")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".hit").first).to_be_visible()
    expect(page.get_by_role("alert")).to_be_empty()


def test_a_slow_answer_never_replaces_a_newer_one(visit):
    page, held = visit(), []
    page.route("**/ui/search", lambda route: held.append(route), times=1)
    with page.expect_request("**/ui/search") as slow:
        page.get_by_role("searchbox").fill("bread")
    with page.expect_event("requestfailed", lambda request: request == slow.value):
        page.get_by_role("searchbox").fill("tent")
    expect(chips(page)).to_have_text(["tent"])
    expect(page.get_by_role("alert")).to_be_empty()


@pytest.mark.parametrize("compare", [0, 1])
def test_nothing_overflows_a_phone(visit, compare):
    phone = {"viewport": {"width": 340, "height": 700}, "is_mobile": True, "has_touch": True, "color_scheme": "dark"}
    page = visit(device=phone, q=f"tent {'x' * 80} under 2 kg under $300", compare=compare)
    chips(page).last.tap()
    expect(page.get_by_role("button", name="Apply")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_the_reference_lists_the_routes_and_its_examples_run(visit):
    page = visit("/docs")
    expect(page.locator("details")).to_have_count(12)
    for name in "search", "search_with_a_plan", "parse", "extract_quantities", "health":
        route = page.locator(f"#{name}")
        route.evaluate("(details) => (details.open = true)")
        route.get_by_role("button", name="Send").click()
        expect(route.get_by_role("status")).to_contain_text(re.compile("^200 "))


def test_back_returns_to_each_typed_search(visit):
    page = visit()
    page.clock.install()
    box = page.get_by_role("searchbox")
    for typed, pause in ("bread", 0), ("tent", 0), ("tent under 2 kg", 5000), ("tent under 2 kg under $300", 0):
        box.fill(typed)
        expect(page).to_have_title(f"{typed} – numseek")
        page.clock.fast_forward(pause)
    for earlier in "tent under 2 kg", "bread", "":
        page.go_back()
        expect(box).to_have_value(earlier)


def test_trying_again_repeats_the_edit_that_failed(visit):
    page = visit(q="tent under 2 kg under $300")
    page.route("**/ui/edit", lambda route: route.abort(), times=1)
    page.get_by_label("Remove < $300").click()
    page.get_by_role("button", name="Try again").click()
    expect(chips(page)).to_have_text(["tent", "< 2 kg"])


def test_a_server_that_hangs_is_reported(visit):
    page, held = visit(), []
    page.clock.install()
    page.route("**/ui/search", lambda route: held.append(route), times=1)
    with page.expect_request("**/ui/search"):
        page.get_by_role("searchbox").fill("tent")
    page.clock.fast_forward(7000)
    expect(page.get_by_role("alert")).to_contain_text("The server has not answered yet")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".hit").first).to_be_visible()
    expect(page.get_by_role("alert")).to_be_empty()


def test_a_chip_reads_amounts_as_a_query_does_and_refuses_the_rest(visit):
    page = visit(q="tent under $300")
    page.get_by_role("button", name="< $300", exact=True).click()
    value = page.get_by_label("Value", exact=True)
    value.fill("2x")
    value.press("Enter")
    expect(page.locator("#editor")).to_contain_text('"2x" is not an amount')
    value.fill("2k")
    value.press("Enter")
    expect(page.get_by_role("searchbox")).to_have_value("tent under $2,000")
