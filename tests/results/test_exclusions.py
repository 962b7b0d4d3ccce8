"""A rule that came or went with --exclude or --include has crossed no threshold."""

import pytest
from nights import sales

import ruleduck


@pytest.mark.parametrize("job", [None, "nightly"])
@pytest.mark.parametrize(
    "barring",
    [
        {"exclude": "c"},
        {"exclude": ["c*", "_"]},
        {"exclude": "C", "ignore_case": True},
        {"include": ["a", "b", "d"]},
    ],
)
def test_barred_items_are_told_from_rare_ones(job, barring):
    options = {"store": "s.duckdb", "job": job, "min_count": 3}
    ruleduck.mine(sales("ab*5 ac*5 ad*5"), **options)
    ruleduck.mine(sales("ab*5 ac*5 ad"), **options, **barring)
    for run, against, change in (2, 1, "dropped"), (1, 2, "new"):
        rows = ruleduck.open_store("s.duckdb").changes(run, against=against).crossings
        found = {row["items"][1]: (row["change"], row["crossed"]) for row in rows}
        assert found["c"] == (change, "other")
        assert found["d"] == (change, "support")
