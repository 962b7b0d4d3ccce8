"""Where the segments of a run differ from each other."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ruleduck.db.templates import render
from ruleduck.results.rows import Query, Rows
from ruleduck.results.stored import StoredRun

Difference = dict[str, Any]


def differences_of(run: StoredRun) -> Rows:
    @contextmanager
    def open_query() -> Iterator[Query]:
        with run.location.reading(all_views=False) as store:
            sql = render("results/differences", schema=store.schema)
            yield store.session, sql, {"run_id": run.run_id}

    return Rows(open_query, run.location)


def varied(differences: Sequence[Difference], most: int) -> list[Difference]:
    """Take the first few, with each item just once, and with room for every segment that can."""
    n_segments = len({row["segment"] for row in differences})
    most_of_one = max(most // max(n_segments, 1), 2)
    n_by_segment: Counter[str] = Counter()
    seen: set[str] = set()
    chosen = []
    for row in differences:
        items = {row["antecedent"], row["item"]} - {None}
        if seen.isdisjoint(items) and n_by_segment[row["segment"]] < most_of_one:
            chosen.append(row)
            seen |= items
            n_by_segment[row["segment"]] += 1
    return chosen[:most]
