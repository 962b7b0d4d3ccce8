"""Describes a source's baskets, so that a definition and a support can be chosen."""

import dataclasses
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from ruleduck.apriori import thresholds
from ruleduck.apriori.baskets import code_baskets
from ruleduck.apriori.search import frequent_levels
from ruleduck.db.session import Session
from ruleduck.db.templates import render
from ruleduck.db.workspace import open_workspace
from ruleduck.engines.duckdb import DuckDBEngine
from ruleduck.journal import Journal, Unheard
from ruleduck.lines.pipeline import Lines, open_lines
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.mining import Settings
from ruleduck.settings.signatures import SourceLike, arguments, takes
from ruleduck.sources.source import parse_source

# The supports to report on, from the highest down.
SUPPORTS = tuple(
    map(Decimal, ("0.5", "0.2", "0.1", "0.05", "0.02", "0.01", "0.005", "0.002", "0.001"))
)
# What one basket holds is no pattern, so lower supports are not counted.
LEAST_COUNT = 2
SIZE_RANGES = (0, 1, 2, 3, 5, 10, 20, 50, 100, 1000)
TOP_ITEMS = 10

Table = list[dict[str, Any]]


@dataclass(frozen=True)
class Profile:
    """A source's baskets as they would be mined. The counts of rows are of the lines as read."""

    n_rows: int
    n_rows_without_key: int
    n_rows_without_item: int
    n_repeats: int
    n_negative_rows: int | None
    """None if there is no column of quantities."""
    n_baskets: int
    n_empty_baskets: int
    n_items: int
    mean_size: float | None
    median_size: int | None
    max_size: int | None
    sizes: Table
    top_items: Table
    supports: Table
    left_out: Table
    notices: list[str]


@arguments
class _ProfileArguments(BasketSettings):
    source: SourceLike


@takes(_ProfileArguments)
def profile(source: SourceLike, **options: Any) -> Profile:
    """Read a source as `mine` would, and describe it. Nothing is stored.

    >>> found = profile([["milk", "bread", "milk"], ["milk"]])
    >>> found.n_baskets, found.n_items, found.n_repeats
    (2, 2, 1)
    """
    # Only the options that define baskets are allowed, but pairs are counted as `mine` would.
    settings = Settings(**vars(BasketSettings.from_keywords(options)))
    journal = Journal()
    with open_workspace(settings) as workspace:
        journal.starting("Reading baskets")
        with open_lines(parse_source(source), settings, workspace, journal) as lines:
            facts = _facts(workspace, lines)
            supports = [each for each in SUPPORTS if each * facts["n_baskets"] > LEAST_COUNT - 1]
            journal.starting("Counting pairs")
            kept = _kept_by(supports, workspace, lines) if supports and facts["n_items"] else []
    left_out = list(map(dataclasses.asdict, journal.left_out))
    return Profile(**facts, supports=kept, left_out=left_out, notices=journal.notices)


def _facts(workspace: Session, lines: Lines) -> dict[str, Any]:
    quantity = "quantity" if "quantity" in lines.as_read.columns() else None
    (rows,) = workspace.rows(render("api/profile_rows", lines=lines, quantity=quantity))
    (baskets,) = workspace.rows(
        render("api/profile_baskets", lines=lines, ranges=SIZE_RANGES, top=TOP_ITEMS)
    )
    labels = {}
    if lines.labels is not None:
        labels = dict(zip(*lines.labels.to_pydict().values(), strict=True))
    top_items = [
        {"item": row["item"], "label": labels.get(row["item"]), **row}
        for row in baskets["top_items"]
    ]
    return rows | baskets | {"top_items": top_items}


def _kept_by(supports: list[Decimal], workspace: Session, lines: Lines) -> Table:
    """Mine pairs once, at the lowest support, and count what each support keeps of them."""
    # A segment that is too small at the lowest support may be large enough at another.
    fewest = thresholds.FEWEST_BASKETS if lines.segmented else 1
    lowest: Any = {"min_count": fewest} if lines.segmented else {"min_support": supports[-1]}
    engine = DuckDBEngine(workspace)
    settings = dataclasses.replace(lines.settings, max_size=2, customer=None, **lowest)
    baskets = code_baskets(engine, lines, settings, Unheard())
    n_baskets = baskets.segments.n_baskets
    baskets = baskets.at(thresholds.min_counts(n_baskets, supports[-1], fewest))
    levels = frequent_levels(engine, baskets)
    table = []
    for support in supports:
        min_counts = thresholds.min_counts(n_baskets, support)
        min_counts[min_counts < fewest] = thresholds.NEVER
        n_kept_by_size = {}
        for size, level in enumerate(levels[1:], 1):
            segments = baskets.items.segments[level.last_items]
            n_kept_by_size[size] = int((level.counts >= min_counts[segments]).sum())
        min_count = None if lines.segmented else int(min_counts[0])
        table.append(
            {
                "support": float(support),
                "min_count": min_count,
                "n_items": n_kept_by_size.get(1, 0),
                "n_pairs": n_kept_by_size.get(2, 0),
            }
        )
    return table
