"""Takes a source's lines through the steps of a run of `offers`."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from ruleduck.apriori.baskets import code_baskets
from ruleduck.apriori.thresholds import FEWEST_BASKETS
from ruleduck.arrays import arrow_table, to_arrow, to_numpy
from ruleduck.db.session import Session
from ruleduck.db.templates import render
from ruleduck.db.workspace import SCRATCH
from ruleduck.engines.duckdb import DuckDBEngine
from ruleduck.errors import counted
from ruleduck.journal import Journal
from ruleduck.lines.pipeline import Lines
from ruleduck.recommending.blocking import Blocking
from ruleduck.recommending.days import day_of_lines
from ruleduck.recommending.fitted import Fitted
from ruleduck.recommending.fitting.histories import histories
from ruleduck.recommending.fitting.pages import PageMaker
from ruleduck.recommending.fitting.reading import Sales
from ruleduck.recommending.fitting.rule_weights import RuleFitter
from ruleduck.recommending.fitting.weighing import NO_DAY, WeighedBaskets, weigh
from ruleduck.recommending.pairs.counting import Weight, check_basket_lengths, stripes_of
from ruleduck.settings.dates import days_in
from ruleduck.settings.recommending import OfferSettings

# In a small source, an item needs only to be in one basket of so many.
BASKETS_PER_NEEDED_ONE = 10


def weighed_baskets(
    engine: DuckDBEngine, lines: Lines, settings: OfferSettings, n_baskets: int, journal: Journal
) -> WeighedBaskets:
    """Code and weigh the baskets. After this, the source is no longer needed."""
    chosen_count = int(np.clip(n_baskets // BASKETS_PER_NEEDED_ONE, 1, FEWEST_BASKETS))
    reading = settings.as_read_with(lines.settings).for_reading()
    coding = replace(reading, min_count=settings.min_count or chosen_count)
    if day := day_of_lines(lines):
        day_number = f"coalesce(date_diff('day', DATE '1970-01-01', {day}), {NO_DAY})"
        lines = replace(lines, day_number=day_number)
    baskets = code_baskets(engine, lines, coding, journal)
    check_basket_lengths(baskets)
    return weigh(baskets, days_in(settings.half_life))


def fit(
    workspace: Session,
    engine: DuckDBEngine,
    sales: Sales,
    baskets: WeighedBaskets,
    settings: OfferSettings,
    journal: Journal,
) -> Fitted:
    """Make the rules, the pages and any histories, in one pass over the pairs."""
    items = _items(workspace, sales, baskets, settings, journal)
    may_be_offered = to_numpy(items["may_be_offered"].cast(pa.int8()))[: baskets.n_items] > 0

    journal.starting(f"Counting the pairs of {counted(baskets.n_items, 'item')}")
    rule_fitter = RuleFitter(baskets, may_be_offered)
    page_maker = PageMaker(baskets, may_be_offered, settings.top)
    for stripe in stripes_of(baskets.coded, engine.memory):
        pairs = stripe.count(engine, baskets.coded, Weight("weight", of_baskets=["weight"]))
        rule_fitter.add(pairs)
        page_maker.add(pairs)

    journal.starting("Fitting the rules' weights")
    weights = rule_fitter.fit()
    base_rates = np.pad(weights.base_rates, (0, len(items) - baskets.n_items))
    tables = {
        "stored_offer_items": items.append_column("base_rate", to_arrow(base_rates)),
        "stored_offer_rules": weights.rules,
        "stored_offer_pages": engine.fetch(
            "recommending/fitting/pages",
            items=items,
            partners=page_maker.partners(),
            n_slots=settings.top,
            no_filler=settings.no_filler,
        ),
    }
    if sales.lines.ancestors:
        tables["stored_ancestors"] = sales.lines.ancestors
    if settings.customer:
        tables["stored_histories"] = histories(engine, baskets)
    return Fitted.of(baskets.coded, sales.lines, settings, journal, tables, len(weights.rules))


def _items(
    workspace: Session,
    sales: Sales,
    baskets: WeighedBaskets,
    settings: OfferSettings,
    journal: Journal,
) -> pa.Table:
    """Return the rows of `stored_offer_items`."""
    coded = baskets.coded.items
    tables = {
        "coded": arrow_table(
            code=np.arange(len(coded)),
            segment_id=coded.segments,
            item=coded.distinct_names.take(to_arrow(coded.name_ranks)),
            is_frequent=baskets.coded.is_frequent_item,
            count=coded.counts,
            weighted_count=baskets.weighted_counts,
        ),
        "labels": sales.lines.labels,
        "categories": sales.categories,
    }
    given = {name: rows for name, rows in tables.items() if rows is not None}
    step = "recommending/fitting/items"
    sql = render(
        step,
        scratch=SCRATCH,
        has_labels="labels" in given,
        has_categories="categories" in given,
        is_segmented=sales.lines.segmented,
    )
    blocking = Blocking(list(settings.never_offer), settings.ignore_case)
    items = workspace.run(sql, vars(blocking), tables=given, step=step)
    blocking.report_idle_patterns(workspace, items, journal)
    return items
