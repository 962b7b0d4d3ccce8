"""Ranks the offers for a table of carts, by a run of `offers` or of `mine`."""

import pyarrow as pa
import pyarrow.compute as pc

from ruleduck.arrays import runs_within, to_numpy
from ruleduck.db.templates import render
from ruleduck.results.stored import StoredRun
from ruleduck.settings.recommending import Ranking
from ruleduck.store.location import OpenStore

# Carts are scored in batches, so that memory does not grow with their number.
LINES_PER_BATCH = 500_000
# A mask of items is a BIGINT, whose sign bit is not used.
MASK_BITS = 63


def ranked_offers(store: OpenStore, run: StoredRun, carts: pa.Table, ranking: Ranking) -> pa.Table:
    """Return up to `top` rows for each cart.

    The carts have `cart`, `segment_name`, `customer` and `items`. An empty one must have one
    item, a NULL, or it would have no line.
    """
    sql = render(
        "recommending/for_carts",
        schema=store.schema,
        kind=run.kind,
        top=ranking.top,
        no_filler=ranking.no_filler,
        mask_bits=MASK_BITS,
    )
    values = {"run_id": run.run_id, "never_offer": list(ranking.never_offer)}
    # A cart's offers take room too, as its items do.
    lengths = to_numpy(pc.list_value_length(carts["items"])) + ranking.top
    # Even with no carts the query runs once, to give the columns.
    batches = runs_within(lengths, LINES_PER_BATCH) or [slice(0)]
    found = []
    for batch in batches:
        tables = {"ruleduck_carts": _lines_of(carts[batch])}
        found.append(store.session.run(sql, values, tables=tables, step="recommend"))
    return pa.concat_tables(found)


def _lines_of(carts: pa.Table) -> pa.Table:
    """Return a row for each item of each cart."""
    carts = carts.combine_chunks()
    owners = pc.list_parent_indices(carts["items"])
    return pa.Table.from_arrays(
        [
            carts["cart"].take(owners),
            carts["segment_name"].take(owners),
            carts["customer"].take(owners),
            pc.list_flatten(carts["items"]),
        ],
        names=["cart", "segment", "customer", "item"],
    )
