"""Packs a page's listings and their products small, for `listings.js` to unpack."""

from collections.abc import Sequence
from itertools import islice

from ruleduck.report.listings import Listing
from ruleduck.report.plotly_json import Json
from ruleduck.report.scope import UNNAMED
from ruleduck.report.words import clipped

MOST_PRODUCTS = 100_000
REASONS = {"rule": "bought together", "category": "its category", "guess": "a guess"}


def content(listings: Sequence[Listing], families: Sequence[list[str]] = ()) -> tuple[Json, Json]:
    """Return the variables of `products.html`, and the data for its scripts.

    The first listing is the page's own. Products go by number, as their names would otherwise be
    most of the file.
    """
    main = listings[0]
    scope = main.scope
    numbers = {item: number for number, item in enumerate(islice(scope.products, MOST_PRODUCTS))}
    segments: list[Json] = []

    def numbered(items: list[str]) -> list[int]:
        return [numbers.setdefault(item, len(numbers)) for item in items]

    packed = {}
    for listing in listings:
        places = {}
        for each in listing.scope.segments:
            places[each["segment"]] = len(segments)
            tag = (each["segment"] or UNNAMED) if listing.scope.mixes_segments else ""
            segments.append({"name": each["segment"], "tag": tag, "n_baskets": each["n_baskets"]})
        groups = [
            [
                places[segment],
                list(map(numbered, lefts)),
                [[numbered(right), *values] for right, *values in rows],
            ]
            for segment, lefts, rows in listing.groups
        ]
        packed[listing.name] = {"fields": listing.fields, "groups": groups}

    data = {
        "main": main.name,
        "csv": main.csv,
        "words": REASONS,
        "segments": segments,
        "listings": packed,
        "families": list(map(numbered, families)),
        "products": _packed_products(list(numbers), listings),
    }
    with_rows = {(group.segment or UNNAMED, bool(group.segment)) for group in main.groups}
    variables = {
        "listing": main,
        "listings": listings,
        "codes": numbers,
        "categories": _categories(main),
        "segment_tags": sorted(with_rows) if scope.mixes_segments else [],
        "has_more_products": len(scope.products) > MOST_PRODUCTS,
    }
    return variables, data


def _packed_products(items: list[str], listings: Sequence[Listing]) -> Json:
    """A product that only another run knows has no count or categories here."""
    scope = listings[0].scope
    names: dict[str, int] = {}
    paths: dict[tuple[str, ...], int] = {}
    rows = []
    for item in items:
        product = scope.products.get(item)
        if product is None:
            others = (each.scope.products for each in listings if item in each.scope.products)
            product = {"label": next(others)[item]["label"], "count": None, "categories": ()}
        # A shared name has the code after it in the label. The page keeps such a name only once.
        name = product["label"].removesuffix(f" ({item})")
        shares_name = int(name != product["label"])
        path = paths.setdefault(tuple(product["categories"]), len(paths))
        rows.append((item, names.setdefault(name, len(names)), shares_name, product["count"], path))
    return {
        "rows": rows,
        "names": list(map(clipped, names)),
        "paths": list(paths),
        "levels": scope.levels,
        "n_frequent": sum(row["is_frequent"] for row in scope.products.values()),
    }


def _categories(listing: Listing) -> dict[str, list[str]]:
    """List, for each level, the categories that have a product in some row."""
    scope = listing.scope
    if not scope.levels:
        return {}
    items: set[str] = set()
    for _, lefts, rows in listing.groups:
        items.update(*lefts, *(row[0] for row in rows))
    paths = {tuple(scope.products[item]["categories"]) for item in items}
    found: dict[str, set[str]] = {level: set() for level in scope.levels}
    for path in paths:
        for level, value in zip(scope.levels, path, strict=False):
            if value:
                found[level].add(value)
    return {level: sorted(values) for level, values in found.items() if values}
