"""Takes a source's lines through the steps of a run of `substitutes`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ruleduck.apriori.baskets import Baskets, code_baskets
from ruleduck.apriori.steering.limits import LONGEST_BASKET
from ruleduck.apriori.summary import labelled
from ruleduck.apriori.thresholds import FEWEST_BASKETS
from ruleduck.arrays import arrow_table, to_arrow
from ruleduck.db.session import Session
from ruleduck.engines import Engine
from ruleduck.errors import InputError, LimitError, counted
from ruleduck.journal import Journal
from ruleduck.lines.clues import Guesses
from ruleduck.lines.pipeline import Lines, open_lines
from ruleduck.recommending.fitted import Fitted
from ruleduck.recommending.fitting.reading import without_groups
from ruleduck.recommending.pairs.counting import stripes_of
from ruleduck.recommending.substituting.pair_tests import PairTests
from ruleduck.recommending.substituting.shoppers import Shoppers, shoppers_of
from ruleduck.settings.substitutes import SubstituteSettings
from ruleduck.sources.source import Source

# Unless a count is given, an item must be in one basket of so many, but need be in no more than the
# usual count. Rarer items would seldom meet anyway, so the second test could not tell.
BASKETS_PER_NEEDED_ONE = 1_000
USUAL_MIN_COUNT = 50
COPY = "apriori/lists/in_arrays/copy"


@contextmanager
def open_purchases(
    source: Source,
    settings: SubstituteSettings,
    workspace: Session,
    journal: Journal,
    kept: Guesses | None = None,
) -> Iterator[Lines]:
    """Hold the source while its lines are needed. They have a customer, named or guessed."""
    reading = settings.for_reading()
    with open_lines(source, reading, workspace, journal, kept, mines_groups=False) as lines:
        if not lines.settings.customer:
            raise InputError(
                "substitutes are what the same customers buy on different trips, and no column "
                "of customers was found; give --customer"
            )
        yield without_groups(lines)


def whole_baskets(engine: Engine, lines: Lines, journal: Journal) -> Baskets:
    """Code every item, as even a rare one adds to a size. The source is then no longer needed."""
    return code_baskets(engine, lines, replace(lines.settings, min_count=1), journal)


def find_substitutes(
    engine: Engine, lines: Lines, baskets: Baskets, settings: SubstituteSettings, journal: Journal
) -> Fitted:
    share_of_baskets = baskets.census.n_baskets // BASKETS_PER_NEEDED_ONE
    chosen_count = int(np.clip(share_of_baskets, FEWEST_BASKETS, USUAL_MIN_COUNT))
    min_count = settings.min_count or chosen_count
    shoppers = shoppers_of(baskets, min_count)
    _check_lengths(shoppers, min_count)
    _report(baskets, shoppers, min_count, journal)

    journal.starting("Counting the customers that items share")
    tests = PairTests(engine, shoppers)
    engine.keep("passed_pairs", COPY, copied=tests.none())
    for stripe in stripes_of(shoppers.customers, engine.memory):
        engine.keep("passed_pairs", COPY, copied=tests.passed(stripe))

    engine.keep("purchases", COPY, copied=shoppers.purchases)
    items = _items(shoppers.customers, lines.labels)
    rows = engine.fetch("recommending/substituting/lists", items=items, top=settings.top)
    as_counted = replace(
        baskets.at(np.full(len(baskets.segments), min_count)),
        items=shoppers.trips.items,
        settings=replace(baskets.settings, min_count=min_count),
    )
    tables = {"stored_substitutes": rows}
    return Fitted.of(as_counted, lines, settings, journal, tables, n_rules=len(rows))


def _check_lengths(shoppers: Shoppers, min_count: int) -> None:
    """The message names no customer, as a failed run's error is stored."""
    if (most := shoppers.customers.lists.most_items) > LONGEST_BASKET:
        raise LimitError(
            f"a customer has bought {most:,} frequent items, and the limit is {LONGEST_BASKET:,}; "
            f"raise --min-count from {min_count:,}, or if one id stands for all guests, leave it "
            "out with --where"
        )


def _report(baskets: Baskets, shoppers: Shoppers, min_count: int, journal: Journal) -> None:
    if n_anonymous := baskets.census.n_baskets - int(shoppers.trips.segments.n_baskets.sum()):
        journal.notice(f"Left out {counted(n_anonymous, 'basket')} with no customer.")
    items = counted(int(shoppers.customers.n_frequent_items.sum()), "item")
    customers = counted(int(shoppers.customers.segments.n_baskets.sum()), "customer")
    journal.notice(
        f"Comparing {items} that are in at least {min_count} baskets (--min-count), "
        f"among {customers}."
    )


def _items(customers: Baskets, labels: pa.Table | None) -> pa.Table:
    items = customers.items
    codes = np.flatnonzero(customers.is_frequent_item)
    names = items.distinct_names.take(to_arrow(items.name_ranks[codes]))
    return arrow_table(
        code=codes,
        segment_id=items.segments[codes],
        item=names,
        label=labelled(names, labels),
        customers=items.counts[codes],
    )
