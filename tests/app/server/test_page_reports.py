"""Checking a claim against a report, in a browser, on a desktop and on a phone."""

import re

import page_support
import pytest
from playwright.sync_api import expect

import numseek
from numseek.corpora import demo

from .conftest import _running

browser, visit, view = page_support.browser, page_support.visit, page_support.view

TARNWICK = "[data-id=tarnwick-mills-2024]"
FILLER = "The millers swept the floors and oiled the rollers, as they do every week. " * 12


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    # Long enough for each page to be a passage, and for the whole to need scrolling.
    reports = [each | {"text": each["text"].replace("\f", f"\n{FILLER}\n\f")} for each in demo.reports()]
    with numseek.Index(tmp_path_factory.mktemp("page") / "reports.idx") as index:
        index.add(reports)
        with _running(index) as client:
            yield client


def said(scope):
    """The names and values of an open panel."""
    expect(scope.locator("dd").first).to_be_visible()
    return dict(zip(scope.locator("dt").all_inner_texts(), scope.locator("dd").all_inner_texts(), strict=True))


def test_a_files_passages_stand_under_its_subject_and_period(view):
    card = view(q="Tarnwick Mills net sales over $3 billion in 2024").locator(TARNWICK)
    expect(card.locator("h3")).to_have_text("Tarnwick Mills, Inc. fiscal 2024")
    cited = card.locator(".citation")
    assert {text.split(" · ")[0] for text in cited.all_inner_texts()} >= {"page 3", "page 5"}
    before = cited.count()
    card.get_by_role("button", name="More passages").click()
    expect(cited.nth(before)).to_be_visible()


def test_a_cell_is_shown_in_its_table_with_its_scale_and_explained_in_words(view):
    card = view(q="Tarnwick Mills cost of sales over $2 billion in 2022").locator(TARNWICK)
    passage = card.locator(".passage").first
    expect(passage.get_by_role("columnheader")).to_have_text(["Year ended December 31", "2024", "2023", "2022"])
    expect(passage.locator("tr:has(mark) > *")).to_have_text(["Cost of sales", "2,270", "2,159", re.compile("^2,016")])
    passage.locator("tr:has(mark) th").evaluate("(cell) => cell.scrollIntoView({block: 'center'})")
    expect(passage.locator("mark")).to_be_in_viewport(ratio=0.95)
    expect(passage.locator(".verdict")).to_contain_text("> $2 billion $2,016 million")
    assert not re.search(r"##|\||---", card.inner_text())

    passage.get_by_text("Why this number").click()
    words = said(passage.locator(".why"))
    assert re.fullmatch(
        r"\$[\d,]+ million \(.+, 202\d\)\. It (lacks the measure .+|is not of the .+)\.", words.pop("Passed over")
    )
    assert words == {
        "Row": "Cost of sales",
        "Column": "2022",
        "Scale": "millions, by “(In millions, except per share amounts)”",
        "Subject": "Tarnwick Mills, Inc.",
        "Period": "fiscal 2022",
    }
    expect(passage.get_by_text("any fact")).to_be_hidden()
    passage.get_by_text("Weights").click()
    expect(passage.get_by_text("any fact")).to_be_visible()


def test_an_excerpt_starts_at_a_sentence_and_the_whole_document_opens_at_its_number(view):
    passage = view(q="Tarnwick Mills with more than 5,000 employees").locator(f"{TARNWICK} .passage").first
    expect(passage.locator("> .text")).to_have_text(re.compile(r"^At the end of the year we had 6,400 employees\."))

    passage = view(q="What were Tarnwick Mills' total assets in 2023?").locator(f"{TARNWICK} .passage").first
    passage.get_by_text("Whole document").click()
    whole = passage.locator(".document")
    expect(whole.locator("mark")).to_have_text("$2,511")
    expect(whole.locator("mark")).to_be_in_viewport(ratio=0.95)
    expect(whole.locator(".page-break")).to_have_text([f"Page {number}" for number in range(1, 6)])
    expect(whole.locator(".page-break").first).not_to_be_in_viewport()


def test_an_answer_has_its_scale_and_a_declined_one_says_why(view):
    page = view(q="What was Quillon Freight's net income in fiscal 2023?")
    expect(page.locator("#answer strong")).to_have_text("$147,591 thousand")
    expect(page.locator("#answer small")).to_contain_text("Quillon Freight Corporation · fiscal 2024 · page 3")
    page.get_by_text("Why this number").first.click()
    assert said(page.locator(".why").first).keys() >= {"Row", "Column", "Passed over"}
    for question, lack in [
        ("What was Quillon Freight's net income in 2019?", "2019"),
        ("What was Orvane's net income in 2024?", "Orvane"),
        ("What was Quillon Freight's goodwill in 2024?", "goodwill"),
    ]:
        page.get_by_role("searchbox").fill(question)
        expect(page.locator("#declined")).to_contain_text(re.compile(f"^No answer.*{lack}"))
        expect(page.locator("#answer, mark.answer")).to_have_count(0)


def test_a_librarys_examples_ask_for_what_its_reports_state(client):
    examples = client.get("/ui/start").json()["examples"]
    assert len(examples) == 2
    for query in examples:
        screen = client.post("/ui/search", json={"q": query}).json()
        assert screen["answered"] if query.endswith("?") else screen["counts"]["met"], query


def test_a_year_that_is_a_figures_period_is_no_chip_of_its_own(client):
    screen = client.post("/ui/search", json={"q": "which company had the highest revenue in 2023"}).json()
    assert screen["chips"] == screen["histograms"] == []
    assert screen["hits"][0]["id"] == "tarnwick-mills-2024"
    assert screen["hits"][0]["passages"][0]["verdicts"][0]["label"].endswith("$2,998 million")
    plan = screen["plan"] | {"sort": screen["plan"]["sort"] | {"descending": False}}
    edited = client.post("/ui/edit", json={"plan": plan}).json()
    reversed_ = client.post("/ui/search", json={"plan": edited["plan"]} if edited["plan"] else {"q": edited["q"]})
    assert reversed_.json()["hits"][0]["id"].startswith("quillon")
