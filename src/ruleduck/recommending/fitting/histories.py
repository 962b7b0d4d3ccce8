"""Says what each customer buys: the share of their baskets, by recency, that held each item."""

import pyarrow as pa

from ruleduck.apriori.lists.block import Block
from ruleduck.apriori.lists.in_arrays import ANONYMOUS
from ruleduck.arrays import arrow_table
from ruleduck.engines import Engine
from ruleduck.recommending.fitting.weighing import WeighedBaskets

# Each customer is taken to have had so many more baskets, which held nothing. Otherwise one visit
# would make a habit of everything in it.
PRIOR_BASKETS = 7


def histories(engine: Engine, baskets: WeighedBaskets) -> pa.Table:
    """Return the rows of `stored_histories`."""
    return engine.fetch(
        "recommending/fitting/histories",
        visits=baskets.lists.stream(_visits),
        purchases=baskets.lists.stream(_purchases),
        customers=baskets.lists.customers,
        anonymous=ANONYMOUS,
        prior_baskets=PRIOR_BASKETS,
    )


def _visits(block: Block) -> pa.Table:
    return arrow_table(key_number=block["customer"], recency=block["recency"])


def _purchases(block: Block) -> pa.Table:
    sizes = block["size"]
    return arrow_table(
        key_number=block["customer"].repeat(sizes),
        item_id=block["code"],
        recency=block["recency"].repeat(sizes),
    )
