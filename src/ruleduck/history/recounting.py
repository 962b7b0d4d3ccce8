"""Counts the itemsets of earlier rules that a run no longer has, in that run's own baskets.

The coded baskets will not do, as they lack the items that have become rare.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ruleduck.apriori.covers import BASE, row_width, words_for
from ruleduck.apriori.lists import BasketLists
from ruleduck.arrays import Ints, arrow_table, distinct, owners_of, starts_of, to_arrow, to_numpy
from ruleduck.db.templates import render
from ruleduck.engines import Engine
from ruleduck.journal import Journal
from ruleduck.store.location import Store
from ruleduck.store.writer import RunRows

# Raising a threshold can drop millions, which would take longer to recount than they did to mine.
MOST_RECOUNTED = 100_000


def lost_itemsets(
    store: Store, run_ids: Sequence[int], rows: RunRows, journal: Journal
) -> pa.Table:
    present = {
        "ruleduck_items": rows.items,
        "ruleduck_segments": rows.segments,
        "ruleduck_itemsets": rows.itemsets(np.arange(1, len(rows.items) + 1, dtype=np.int32)),
    }
    with store.reading() as opened:
        sql = render("history/lost", schema=opened.schema, run_ids=run_ids, most=MOST_RECOUNTED + 1)
        lost = opened.session.run(sql, tables=present, step="history/lost")
    if len(lost) > MOST_RECOUNTED:
        journal.notice(
            f"More than {MOST_RECOUNTED:,} itemsets of earlier rules have gone. Only that many, "
            "the commonest, were recounted for `ruleduck changes`."
        )
    return lost.slice(0, MOST_RECOUNTED)


def count(lost: pa.Table, engine: Engine, whole: BasketLists, item_counts: Ints) -> pa.Table:
    """Return the `segment` and `items` of the lost itemsets, each with its `count` in this run."""
    names = lost["items"].combine_chunks()
    sizes = np.diff(to_numpy(names.offsets))
    ids = owners_of(sizes)
    of_segment = lost["segment"].take(to_arrow(ids))
    members = arrow_table(id=ids, of_segment=of_segment, member=names.flatten())
    sold = engine.fetch("history/lost_items", members=members)
    numbers = to_numpy(sold["number"])
    n_sold = np.bincount(to_numpy(sold["id"]), minlength=len(lost))
    starts = starts_of(n_sold)

    counts = np.zeros(len(lost), np.int64)
    is_whole = n_sold == sizes  # An itemset with an item that is no longer sold is in no basket.
    singles = np.flatnonzero(is_whole & (sizes == 1))
    counts[singles] = item_counts[numbers[starts[singles]]]
    is_counted = is_whole & (sizes > 1)
    if is_counted.any():
        needed = distinct(numbers[is_counted.repeat(n_sold)])
        width = row_width(words_for(item_counts[needed]))
        whole.keep_item_covers(arrow_table(itemset=needed, item=needed), width)
        for size in distinct(sizes[is_counted]).tolist():
            ids = np.flatnonzero(is_counted & (sizes == size))
            items = {f"item_{place + 1}": numbers[starts[ids] + place] for place in range(size)}
            of_size = arrow_table(id=ids, **items)
            found = engine.fetch("history/recount", size=size, width=width, lost=of_size)
            counts[to_numpy(found["id"])] = to_numpy(found["count"])
        engine.drop(BASE)
    return arrow_table(segment=lost["segment"], items=lost["items"], count=counts)
