import json
import os
import random
import re
import shutil
from functools import cache
from pathlib import Path

import pyarrow as pa
import pytest

import ruleduck

# Each browser's variable, which CI sets so that its tests cannot be skipped, and its programs.
BROWSERS = {
    "chromium": ("RULEDUCK_TEST_BROWSER", ("chromium", "chromium-browser", "google-chrome")),
    "firefox": ("RULEDUCK_TEST_FIREFOX", ("firefox-esr", "firefox")),
}
CHROMIUM_OFFLINE = ("gpu", "quic", "background-networking", "component-update", "sync")
# Playwright's own profile already has no updates, health reports or safe browsing.
FIREFOX_OFFLINE = {
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    # Back then loads a page again and restores its form, which is the harder case.
    "browser.sessionhistory.max_total_viewers": 0,
    "dom.push.connection.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "security.fileuri.strict_origin_policy": True,  # As users have it.
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
}


@pytest.fixture(scope="package")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="package")
def launched(downloads):
    """Gives a browser by its name, and starts each only once."""
    from playwright.sync_api import sync_playwright

    @cache
    def launch(name):
        variable, programs = BROWSERS[name]
        path = os.environ.get(variable) or next(filter(None, map(shutil.which, programs)), None)
        if path is None:
            pytest.skip(f"{name} is not installed")
        options = {"executable_path": path, "downloads_path": downloads}
        if name == "firefox":
            options |= {"channel": "moz-firefox", "firefox_user_prefs": FIREFOX_OFFLINE}
        else:
            options |= {"args": [f"--disable-{each}" for each in CHROMIUM_OFFLINE]}
        return getattr(playwright, name).launch(**options)

    with sync_playwright() as playwright:
        yield launch


@pytest.fixture
def browser_name():
    """A test that is to run in Firefox too takes this as a parameter."""
    return "chromium"


@pytest.fixture
def visit(launched, browser_name):
    """Opens a page. The test fails if it logs, throws, asks or requests anything."""
    pages, faults = [], []

    def open_page(path, width=1280, address="", **options):
        url = Path(path).resolve().as_uri()
        options |= {"viewport": {"width": width, "height": 900}, "offline": True}
        page = launched(browser_name).new_page(**options)
        pages.append(page)
        own = (url, "data:", "blob:")
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page.goto(f"{url}#{address}" if address else url, timeout=120_000)
        if options.get("java_script_enabled", True):
            page.wait_for_selector("body[data-view]")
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
        words = re.sub(r"</?(a|bdi|b|code|span)\b[^>]*>", "", shown.partition("<body>")[2])
        words = " ".join(re.sub("<[^>]*>", " ", words).split())
        return words, json.loads(rest.partition("</script>")[0])

    return read_page


@pytest.fixture
def rows_in():
    """The rows of one of a page's listings, with their products' codes."""

    def unpack(data, name="rules"):
        codes = [row[0] for row in data["products"]["rows"]]
        listing = data["listings"][name]
        return [
            {
                "segment": data["segments"][segment]["name"],
                "left": [codes[each] for each in left],
                "right": [codes[each] for each in right],
                **dict(zip(listing["fields"], values, strict=True)),
            }
            for segment, lefts, rows in listing["groups"]
            for left in lefts
            for right, *values in rows
        ]

    return unpack


COLOURS = ("RED RETROSPOT", "PINK POLKADOT", "BLACK SKULL", "APPLE DESIGN", "WOODLAND")
# Each range's department, category and products.
RANGES = {
    "lunch": ("bags", "small bags", [f"LUNCH BAG {colour}" for colour in COLOURS]),
    "jumbo": ("bags", "large bags", [f"JUMBO BAG {colour}" for colour in COLOURS]),
    "tea": ("kitchen", "tea", ["REGENCY CAKESTAND 3 TIER", "REGENCY TEACUP", "REGENCY TEAPOT"]),
    "cake": ("food", "baking", ["flour", "sugar", "Crème fraîche"]),
    "meat": ("food", "meat", ["organic sausage", "sausage", "sausage rolls"]),
    "odd": ("odd", "odd", ["=1+1", '-2, "so" it\'s', "@home"]),
    "filler": ("other", "other", ["WRAP ENGLISH ROSE", *(f"filler {n}" for n in range(19))]),
}


@pytest.fixture(scope="package")
def gift_lines():
    """A shop's lines. Ranges are bought together, and lead to each other in two places."""
    generator = random.Random(5)
    products = {}
    for department, category, names in RANGES.values():
        for name in names:
            code = name if department == "odd" else str(22413 + len(products))
            products[name] = {
                "sku": code,
                "name": name,
                "department": department,
                "category": category,
            }

    def some(key, chance):
        return [name for name in RANGES[key][2] if generator.random() < chance]

    lines = []
    for invoice in range(4000):
        key = generator.choice(list(RANGES)[:-1])
        names = some(key, 0.6) + generator.sample(RANGES["filler"][2], 4)
        if key == "lunch" and generator.random() < 0.7:
            names += ["JUMBO BAG RED RETROSPOT"]
        if key == "tea" and generator.random() < 0.7:
            names += ["sugar"]
        buyer = f"customer {invoice % 1500}"
        for name in names:
            paid = round(generator.uniform(1, 9), 2)
            lines.append({"invoice": invoice, "buyer": buyer, "paid": paid, **products[name]})
    rare = {"sku": "7", "name": "GOLDEN TEAPOT", "department": "kitchen", "category": "tea"}
    return pa.Table.from_pylist([*lines, lines[0] | rare])


@pytest.fixture(scope="package")
def gifts(tmp_path_factory, gift_lines):
    """Its run, which has too many rules for a page to hold them all, and its job's offers."""
    store = tmp_path_factory.mktemp("gifts") / "gift shop.duckdb"
    options = {"basket": "invoice", "item": "sku", "label": "name", "customer": "buyer"}
    options |= {"store": store, "job": "gifts"}
    ruleduck.offers(gift_lines, hierarchy=["department", "category"], **options)
    products = gift_lines.group_by(["sku", "department", "category"]).aggregate([])
    products = products.append_column("cost", [["a secret cost"] * len(products)])
    lines = gift_lines.drop_columns(["department", "category"])
    return ruleduck.mine(
        lines, products=products, revenue="paid", min_count=8, max_size=3, **options
    )


@pytest.fixture(scope="package")
def gifts_page(gifts):
    return gifts.report(gifts.store.with_name("report.html"))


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
