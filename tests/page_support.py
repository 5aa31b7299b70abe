"""Opens the search page in a real browser."""

import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, client):
    """Opens a page. Afterwards no script may have failed, and nothing may have been asked of another host."""
    faults, contexts = [], []

    def open_page(path="/", *, on=client, device=None, **parameters):
        origin = str(on.base_url).rstrip("/")
        contexts.append(browser.new_context(**device or {}))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(f"{origin}/") or faults.append(request.url))
        page.goto(f"{origin}{path}?{urlencode(parameters)}".rstrip("?"))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


def chips(page):
    return page.locator(".chip > :first-child")


def ids_in(page, section):
    return set(page.locator(f"{section} .hit").evaluate_all("(hits) => hits.map((hit) => hit.dataset.id)"))
