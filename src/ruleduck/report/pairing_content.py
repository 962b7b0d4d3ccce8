"""Chooses what the page of a run of offers or substitutes holds."""

from ruleduck.report import listings, packing
from ruleduck.report.plotly_json import Json
from ruleduck.report.scope import Scope, segment_name

N_FIRST = 12
N_OTHERS = 5


def content(scope: Scope) -> tuple[Json, Json]:
    """Return the variables of the template `pairings.html`, and the data for its script."""
    listing = listings.of_pairings(scope)
    variables, data = packing.content([listing])
    kind = scope.run.kind
    return variables | {
        "label": scope.label,
        "segment_name": segment_name,
        "chosen": scope.chosen if scope.only_segment else None,
        "counts_are_least": scope.mixes_segments,
        "first_pages": _first_pages(listing),
        "command": scope.command("export", f"{kind}.csv", "--view", kind),
        "plots": {},
    }, data


def _first_pages(listing: listings.Listing) -> list[Json]:
    """Return the rows of the best sellers. One may be in a group with rare products."""
    scope = listing.scope
    places = {item: place for place, item in enumerate(scope.products)}
    pages = [(item, group) for group in listing.groups[:N_FIRST] for (item,) in group.lefts]
    pages.sort(key=lambda page: places[page[0]])
    return [
        {
            "item": item,
            "tag": segment_name(group.segment) if scope.mixes_segments else "",
            "others": [other for (other,), *_ in group.rows[:N_OTHERS]],
        }
        for item, group in pages[:N_FIRST]
    ]
