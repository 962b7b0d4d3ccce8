"""Takes a source's lines through the steps of a run of `offers`, and writes what they make."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from ruleduck.apriori.baskets import code_baskets
from ruleduck.apriori.summary import facts_of_source
from ruleduck.apriori.thresholds import FEWEST_BASKETS
from ruleduck.arrays import arrow_table, to_arrow, to_numpy
from ruleduck.db.session import Session
from ruleduck.db.templates import render
from ruleduck.db.workspace import SCRATCH
from ruleduck.engines.duckdb import DuckDBEngine
from ruleduck.errors import counted
from ruleduck.journal import Journal, LeftOut
from ruleduck.lines.pipeline import Lines
from ruleduck.recommending.blocking import Blocking
from ruleduck.recommending.days import day_of_lines
from ruleduck.recommending.fitting.histories import histories
from ruleduck.recommending.fitting.pages import PageMaker
from ruleduck.recommending.fitting.reading import Sales
from ruleduck.recommending.fitting.rule_weights import RuleFitter
from ruleduck.recommending.fitting.weighing import NO_DAY, WeighedBaskets, weigh
from ruleduck.recommending.pairs.counting import check_basket_lengths, stripes_of
from ruleduck.settings.dates import days_in
from ruleduck.settings.recommending import OfferSettings
from ruleduck.store.location import OpenStore
from ruleduck.store.writer import insert_rows, insert_table

# In a small source, an item needs only to be in one basket of so many.
BASKETS_PER_NEEDED_ONE = 10


@dataclass(frozen=True)
class Fitted:
    """A run's rows, without `run_id`."""

    run: Mapping[str, Any]
    tables: Mapping[str, pa.Table]
    left_out: list[LeftOut]

    def write(self, store: OpenStore, run_id: int) -> None:
        for name, rows in self.tables.items():
            insert_table(store, name, run_id, rows)
        if self.left_out:
            rows = [{"run_id": run_id, **asdict(each)} for each in self.left_out]
            insert_rows(store, "left_out", rows)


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
        pairs = stripe.count(engine, baskets.coded)
        rule_fitter.add(pairs)
        page_maker.add(pairs)

    journal.starting("Fitting the rules' weights")
    weights = rule_fitter.fit()
    base_rates = np.pad(weights.base_rates, (0, len(items) - baskets.n_items))
    tables = {
        "segments": _segments(baskets),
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
    run = {
        **facts_of_source(baskets.coded.census, sales.lines, journal),
        "settings": settings.as_read_with(sales.lines.settings).to_json(),
        "min_count": baskets.coded.settings.min_count,
        "n_rules": len(tables["stored_offer_rules"]),
    }
    return Fitted(run, tables, journal.left_out)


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


def _segments(baskets: WeighedBaskets) -> pa.Table:
    segments = baskets.coded.segments
    of_frequent_items = baskets.coded.items.segments[baskets.coded.is_frequent_item]
    return arrow_table(
        segment_id=np.arange(len(segments)),
        segment=segments.names,
        n_baskets=segments.n_baskets,
        min_count=segments.min_counts,
        n_items=np.bincount(of_frequent_items, minlength=len(segments)),
        is_too_small=segments.is_too_small,
    )
