"""Takes the manual's screenshots of the search page, on the demo's documents. It needs Chromium on PATH."""

import shutil
import tempfile
import threading
from pathlib import Path
from urllib.parse import urlencode

from PIL import Image
from playwright.sync_api import sync_playwright

import numseek
from numseek.corpora import demo
from numseek.server.application import create_app
from numseek.server.listening import listen, server_for, url_of

IMAGES = Path(__file__).parent.parent / "docs" / "images"
SHOTS = {
    "page": {"q": "lighter than 3 lbs under $300"},
    "page-compare": {"q": demo.QUERIES[0], "compare": "1"},
    "page-report": {"q": demo.QUESTIONS[0]},
}


def take(url: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, search in SHOTS.items():
            page = browser.new_page(viewport={"width": 1185, "height": 860}, device_scale_factor=1.5)
            page.emulate_media(color_scheme="dark" if "compare" in search else "light")
            page.goto(f"{url.rstrip('/')}/?{urlencode(search)}")
            page.locator(".hit").first.wait_for()
            if page.locator("#answer").count():
                page.get_by_text("Why this number").first.click()
                page.get_by_text("Passed over").wait_for()
            page.screenshot(path=(path := IMAGES / f"{name}.png"), animations="disabled")
            Image.open(path).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(path, optimize=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, numseek.Index(folder) as index, listen("127.0.0.1", 0) as listener:
        index.add([*demo.documents(), *demo.reports()])
        url, server = url_of(listener), server_for(create_app(index))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            take(url)
        finally:
            server.should_exit = True
            thread.join()


if __name__ == "__main__":
    main()
