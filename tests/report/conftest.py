import json
import os
import re
import shutil
from pathlib import Path

import pyarrow as pa
import pytest

import ruleduck

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
OFFLINE = ("gpu", "quic", "background-networking", "component-update", "sync")


@pytest.fixture(scope="package")
def browser():
    path = os.environ.get("RULEDUCK_TEST_BROWSER") or next(
        filter(None, map(shutil.which, BROWSERS)), None
    )
    if path is None:
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = [f"--disable-{each}" for each in OFFLINE]
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails if it logs, throws, asks or requests anything."""
    pages, faults = [], []

    def open_page(path, width=1280, **options):
        url = Path(path).resolve().as_uri()
        page = browser.new_page(viewport={"width": width, "height": 900}, offline=True, **options)
        pages.append(page)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url == url or faults.append(request.url))
        page.goto(url)
        if options.get("java_script_enabled", True):
            page.wait_for_selector("body[data-ready]", timeout=60_000)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def read():
    """A page's words, and the data of its script."""

    def read_page(path):
        html = Path(path).read_text(encoding="utf-8")
        shown, rest = html.split('<script id="data" type="application/json">')
        words = re.sub(r"</?(bdi|b|code|span)\b[^>]*>", "", shown.partition("<body>")[2])
        words = " ".join(re.sub("<[^>]*>", " ", words).split())
        return words, json.loads(rest.partition("</script>")[0])

    return read_page


@pytest.fixture(scope="package")
def demo(tmp_path_factory):
    """The demo's shop, mined with revenue and customers."""
    store = ruleduck.demo(tmp_path_factory.mktemp("demo") / "demo.duckdb").store
    money = {"price": "price", "quantity": "quantity", "customer": "customer"}
    return ruleduck.mine(store, min_support=0.01, min_confidence=0.2, job="money", **money)


@pytest.fixture(scope="package")
def demo_page(demo):
    return demo.report(demo.store.with_name("report.html"))


@pytest.fixture
def churn():
    """Of 200 customers, 60 left: all 10 on a trial, and 50 of the 70 others who pay monthly."""
    groups = [
        *[("trial", "monthly", "yes")] * 10,
        *[("full", "monthly", "yes")] * 50,
        *[("full", "monthly", "no")] * 20,
        *[("full", "yearly", "no")] * 120,
    ]
    return pa.table(list(zip(*groups, strict=True)), names=["plan", "billing", "left"])
