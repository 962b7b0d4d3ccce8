"""How long `ruleduck report` takes, how large its page is, and how soon the page answers.

The page is opened in the Chromium that `.ci/browser` gives.
"""

import resource
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import NamedTuple

from timing import Target, command_seconds, print_header, print_row, print_targets, seconds
from workloads import prepare

import ruleduck

MOST_MEGABYTES = 10
MOST_SECONDS_TO_WRITE = 3
MOST_SECONDS_TO_FILTER = 0.2
# Each of these is done to the page in turn. They give `go`, in page.js, a whole new state.
FILTERS = (
    "go({ count: 20 })",
    "go({ product: products[0].code })",
    "go({ product: products[1].code, side: 'left', lift: 2 })",
    "go({ across: data.products.levels[0] })",
    "go({ left_in: form.elements.left_in?.options[1].value })",
    "go({})",
    "picker.value = 'e'; picker.oninput()",
)
# The page remembers each order, so this one is forgotten first.
SORT = "rowsByOrder.delete('-count'); go({ sort: '-count' })"
TIMED = """async () => {
    const started = performance.now();
    %s;
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    return (performance.now() - started) / 1000;
}"""
# After a filter, the scatter plot is drawn within this many milliseconds.
PAUSE = 1500


@dataclass(frozen=True)
class Page:
    name: str
    run: ruleduck.Run | ruleduck.OfferRun
    has_targets: bool = True


class BrowserSeconds(NamedTuple):
    to_open: float
    to_filter: float
    """That of the slowest filter."""
    filter_cpu: float
    to_sort: float


def pages(data: Path, work: Path, folder: Path) -> Iterator[Page]:
    sales = data / "sales"
    money = {"label": "Description", "quantity": "Quantity", "price": "UnitPrice"}
    options = {"store": folder / "retail.duckdb", "job": "nightly", "customer": "CustomerID"}
    yield Page("Online Retail", ruleduck.mine(sales / "online_retail.parquet", **money, **options))

    lines = sales / "journey_lines.parquet"
    options = {"store": folder / "journey.duckdb", "job": "nightly", "customer": "household_id"}
    options |= {"products": sales / "journey_products.parquet", "label": "product_type"}
    options |= {"basket": "basket_id", "item": "product_id"}
    mined = ruleduck.mine(lines, revenue="sales_value", **options)
    yield Page("Journey", mined)
    offers = ruleduck.offers(lines, **options)
    ruleduck.substitutes(lines, **options)
    yield Page("Journey, with its offers and substitutes", mined)
    yield Page("Journey's offers", offers)

    source = prepare("retail", data, work)
    options = {"store": folder / "large.duckdb", "basket": "basket", "item": "item"}
    for confidence in (0.8, 0.75):
        run = ruleduck.mine(source, min_count=5, min_confidence=confidence, max_size=6, **options)
    yield Page("retail at a count of 5, with changes", run, has_targets=False)


def with_cpu(job: Callable[[], float]) -> tuple[float, float]:
    """The seconds that a job gives, and the processor's seconds of the processes that it ran."""

    def so_far() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = so_far()
    return job(), so_far() - before


def browser_seconds(path: Path, repeats: int) -> BrowserSeconds:
    from playwright.sync_api import sync_playwright

    script = Path(__file__).parent.parent / ".ci" / "browser"
    program = subprocess.run([script], stdout=subprocess.PIPE, text=True, check=True).stdout.strip()
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program, args=flags).new_page(
            offline=True
        )
        to_open = seconds(lambda: (page.goto(path.as_uri()), page.wait_for_selector("#table a")))
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable")

        def thread_seconds() -> float:
            metrics = session.send("Performance.getMetrics")["metrics"]
            return next(each["value"] for each in metrics if each["name"] == "ThreadTime")

        def timed(code: str) -> tuple[float, float]:
            page.wait_for_timeout(PAUSE)
            before = thread_seconds()
            return page.evaluate(TIMED % code), thread_seconds() - before

        rounds = [[timed(code) for code in FILTERS] for _ in range(repeats)]
        to_sort = median(timed(SORT)[0] for _ in range(repeats))
    by_filter = [tuple(map(median, zip(*each, strict=True))) for each in zip(*rounds, strict=True)]
    clock, processor = map(max, zip(*by_filter, strict=True))
    return BrowserSeconds(to_open, clock, processor, to_sort)


def print_report_speeds(data: Path, work: Path, repeats: int) -> None:
    in_browser = ("to open", "slowest filter", "CPU", "to sort")
    print_header("page", "rules", "MB", "to write", "CPU", *in_browser)
    targets = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.html")
        for page in pages(data, work, Path(folder)):
            command = ("report", page.run.store, "--run", page.run.run_id, "--output", path, "-q")
            timings = [with_cpu(lambda c=command: command_seconds(*c)) for _ in range(repeats)]
            to_write, processor = map(median, zip(*timings, strict=True))
            megabytes = path.stat().st_size / 1e6
            browser = browser_seconds(path, repeats)
            tenths = (f"{each:.1f}" for each in (megabytes, to_write, processor, browser.to_open))
            answers = (browser.to_filter, browser.filter_cpu, browser.to_sort)
            hundredths = (f"{each:.2f}" for each in answers)
            print_row((page.name, f"{page.run.n_rules:,}", *tenths, *hundredths))
            if page.has_targets:
                targets += [
                    Target(f"{page.name}: size", megabytes, MOST_MEGABYTES, "MB"),
                    Target(f"{page.name}: writing", to_write, MOST_SECONDS_TO_WRITE),
                    Target(f"{page.name}: a filter", browser.to_filter, MOST_SECONDS_TO_FILTER),
                ]
    print_targets(targets)
