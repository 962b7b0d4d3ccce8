"""Chooses what the page of a run of offers or substitutes holds."""

from ruleduck.report import listings
from ruleduck.report.plotly_json import Json
from ruleduck.report.scope import Scope, segment_name

N_FIRST = 12
N_OTHERS = 5


def content(scope: Scope) -> tuple[Json, Json]:
    """Return the variables of the template `pairings.html`, and the data for its script."""
    listing = listings.of_pairings(scope)
    variables, data = listings.content([listing])
    first_pages = [
        {
            "item": lefts[0][0],
            "tag": segment_name(segment) if scope.mixes_segments else "",
            "others": [row[0][0] for row in rows[:N_OTHERS]],
        }
        for segment, lefts, rows in listing.groups[:N_FIRST]
    ]
    kind = scope.run.kind
    return variables | {
        "label": scope.label,
        "segment_name": segment_name,
        "chosen": scope.chosen if scope.only_segment else None,
        "counts_are_least": scope.mixes_segments,
        "first_pages": first_pages,
        "command": scope.command("export", f"{kind}.csv", "--view", kind),
        "plots": {},
    }, data
