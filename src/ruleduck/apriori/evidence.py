"""Traces what lies behind each rule: its revenue, its customers, and the sizes of its baskets.

Covers cannot say which baskets they stand for, so this is a pass of its own. The itemsets form a
tree by their prefixes, and a node's baskets are those of its parent that hold its item.
"""

import math
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.lists import MONEY_UNITS
from ruleduck.apriori.rule_tables import RuleTables
from ruleduck.arrays import Ints, arrow_table, distinct, owners_of, paired, starts_of, to_numpy
from ruleduck.engines import BYTES_PER_LINE, Engine
from ruleduck.errors import LimitError, quoted
from ruleduck.journal import Journal

# A holding is one itemset or item in one basket.
HOLDINGS_PER_SLICE = 50_000_000
MOST_HOLDINGS = 20_000_000_000
# Nobody asked for customers that were guessed, so they may not hold a run up for as long.
MOST_UNASKED_HOLDINGS = 200_000_000


def gather(engine: Engine, baskets: Baskets, tables: RuleTables, journal: Journal) -> pa.Table:
    """Return a row for each itemset that has a rule, in order. What was not asked for is NULL."""
    settings = baskets.settings
    itemsets = distinct(to_numpy(tables.rules["itemset_id"]))
    codes, sizes = _codes(baskets, tables, itemsets)
    starts = starts_of(sizes)
    counts = to_numpy(tables.itemsets["count"]).take(itemsets)
    n_holdings = int(counts.sum() + baskets.items.counts.sum())
    asked = {"revenue": settings.has_revenue, "customer": bool(settings.customer)}
    is_unasked = baskets.has_guessed_customer and not settings.has_revenue
    if is_unasked and n_holdings > MOST_UNASKED_HOLDINGS:
        asked["customer"] = False
        journal.notice(
            "Did not count each rule's customers, which would take long with so many rules; "
            f"to wait for that, give --customer {quoted(settings.customer)}."
        )
    has_parts = any(asked.values()) and len(itemsets) > 0
    if has_parts or settings.adjust_for_size:
        baskets.lists.keep_evidence(distinct(codes))
    if has_parts:
        tree = list(_tree(baskets, itemsets, codes, starts, sizes))
        n_slices = _n_slices(engine, n_holdings)
        for part in range(n_slices):
            _follow(engine, tree, {"part": part, "n_slices": n_slices, **asked})
    found = engine.fetch(
        "apriori/evidence/itemsets",
        itemsets=arrow_table(
            itemset_id=itemsets,
            head=np.where(sizes == 2, codes.take(starts), -1),
            partner=codes.take(starts + 1),
        ),
        has_parts=has_parts,
        by_size=settings.adjust_for_size,
        coded=arrow_table(code=np.arange(len(baskets.items)), segment_id=baskets.items.segments),
        money_units=MONEY_UNITS,
    )
    engine.drop("evidence_parts")
    baskets.lists.drop_evidence()
    return found


def _codes(baskets: Baskets, tables: RuleTables, itemsets: Ints) -> tuple[Ints, Ints]:
    """Return the itemsets' item codes end to end, each rarest first, and the itemsets' sizes."""
    ranks, sizes = tables.items(itemsets)
    segments = to_numpy(tables.itemsets["segment_id"]).take(itemsets).repeat(sizes)
    # A code stands for a name in a segment.
    key_of_code = paired(baskets.items.segments, baskets.items.name_ranks)
    by_key = np.argsort(key_of_code)
    codes = by_key.take(np.searchsorted(key_of_code[by_key], paired(segments, ranks)))
    # One sort orders the codes within every itemset, and the cast then drops the itemset's number.
    return np.sort(paired(owners_of(sizes), codes)).astype(np.int32), sizes


def _tree(
    baskets: Baskets, itemsets: Ints, codes: Ints, starts: Ints, sizes: Ints
) -> Iterator[pa.Table]:
    """Yield the nodes at each depth. `itemset_id` is -1 at a node where no itemset ends."""
    nodes = np.zeros(len(itemsets), np.int64)
    for depth in range(sizes.max()):
        going = np.flatnonzero(sizes > depth)
        keys = nodes[going] * len(baskets.items) + codes.take(starts[going] + depth)
        known, nodes[going] = np.unique(keys, return_inverse=True)
        ending = np.full(len(known), -1, np.int32)
        ending[nodes[sizes == depth + 1]] = itemsets[sizes == depth + 1]
        parents, items = np.divmod(known, len(baskets.items))
        yield arrow_table(
            node=np.arange(len(known), dtype=np.int32),
            parent=parents.astype(np.int32),
            code=items.astype(np.int32),
            itemset_id=ending,
        )


def _n_slices(engine: Engine, n_holdings: int) -> int:
    if n_holdings > MOST_HOLDINGS:
        raise LimitError(
            f"the rules' itemsets are held {n_holdings:,} times in all, and revenue and customers "
            f"are traced for up to {MOST_HOLDINGS:,}; raise --min-support or give --max-size"
        )
    if engine.is_distributed:
        return 1
    return math.ceil(n_holdings / min(HOLDINGS_PER_SLICE, engine.memory // BYTES_PER_LINE))


def _follow(engine: Engine, tree: list[pa.Table], inputs: dict[str, int]) -> None:
    """Add the totals of one slice, which has all the baskets of its customers."""
    for depth, nodes in enumerate(tree):
        engine.keep(f"held_{depth}", "apriori/evidence/held", nodes=nodes, depth=depth, **inputs)
        engine.drop(f"held_{depth - 1}")
        if depth:
            engine.keep(
                "evidence_parts", "apriori/evidence/totals", nodes=nodes, depth=depth, **inputs
            )
    engine.drop(f"held_{len(tree) - 1}")
