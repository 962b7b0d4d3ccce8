"""What a page that is mailed must not give away."""

import re
from pathlib import Path

import pytest

import ruleduck

OPTIONS = {"basket": "basket", "item": "item", "min_count": 1, "store": "s.duckdb"}


@pytest.fixture
def folder():
    path = Path("private").absolute()
    path.mkdir()
    for name in ("may", "june"):
        (path / f"{name}.csv").write_text(f"basket,item\n{name},a\n{name},b\n{name},c\n")
    (path / "products.csv").write_text("item,aisle\na,x\nb,y\n")
    return path


def test_files_are_named_without_their_folders(read, folder):
    sources = [folder / "may.csv", folder / "june.csv"]
    ruleduck.mine(sources, **OPTIONS)
    run = ruleduck.mine(sources, products=folder / "products.csv", hierarchy="aisle", **OPTIONS)
    words, _ = read(run.report())
    assert words.startswith("may.csv and 1 more ·")
    assert "--products was not set, and is now products.csv." in words
    assert "private" not in words


@pytest.mark.parametrize(
    "options",
    [
        {"query": "SELECT 1 AS basket, 'a' AS item WHERE 'password=swordfish' <> ''"},
        {"where": "item NOT IN (SELECT 'password=swordfish')"},
    ],
)
def test_no_query_is_shown_now_or_as_an_earlier_setting(read, folder, options):
    for each in (options, {}):
        words, _ = read(ruleduck.mine(folder / "may.csv", **each, **OPTIONS).report())
        assert "(a query, not shown)" in words
        assert "swordfish" not in words


def test_no_page_has_a_customer_or_a_products_other_columns(gifts, gifts_page):
    offers = ruleduck.open_store(gifts.store).run(kind="offers")
    for path in (gifts_page, offers.report()):
        html = path.read_text(encoding="utf-8")
        assert "REGENCY TEAPOT" in html
        assert not re.search(r"customer \d", html)
        assert "a secret cost" not in html
        assert str(gifts.store.parent) not in html


@pytest.mark.parametrize("other", [{"source": "june.csv"}, {"where": "item <> 'c'"}])
def test_offers_from_other_sales_stay_off_a_page(read, folder, other):
    def has_offers(source="may.csv", **options):
        ruleduck.offers(folder / source, **options, **OPTIONS)
        return (
            "offers" in read(ruleduck.mine(folder / "may.csv", **OPTIONS).report())[1]["listings"]
        )

    assert has_offers()
    assert not has_offers(**other)
