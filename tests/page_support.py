"""Opens the search page in a real browser."""

import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

PHONE = {"viewport": {"width": 360, "height": 720}, "is_mobile": True, "has_touch": True}
PICTURES = "https://pictures.example/"  # in the tests' records; the browser can look up no name
_OFFLINE = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
_PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_OFFLINE)


@pytest.fixture
def visit(browser, client):
    """Opens a page. Afterwards no script may have failed, and nothing but pictures asked of another host."""
    faults, contexts = [], []

    def open_page(path="/", *, on=client, device=None, pictures=False, **parameters):
        origin = str(on.base_url).rstrip("/")
        contexts.append(browser.new_context(**device or {}))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on(
            "request", lambda request: request.url.startswith((f"{origin}/", PICTURES)) or faults.append(request.url)
        )
        if pictures:
            page.route(f"{PICTURES}*", lambda route: route.fulfill(body=_PICTURE, content_type="image/svg+xml"))
        page.goto(f"{origin}{path}?{urlencode(parameters)}".rstrip("?"))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture(params=[None, PHONE], ids=["desktop", "phone"])
def view(request, visit):
    """As `visit`, on each size of screen. Afterwards no page may be wider than its screen."""
    pages = []

    def open_page(*path, **parameters):
        pages.append(visit(*path, device=request.param, **parameters))
        return pages[-1]

    yield open_page
    for page in pages:
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def chips(page):
    return page.locator(".chip > :first-child")


def ids_in(page, section):
    return set(page.locator(f"{section} .hit").evaluate_all("(hits) => hits.map((hit) => hit.dataset.id)"))
