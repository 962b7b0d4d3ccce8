"""Follows rules to their baskets, for their revenue and their customers.

Covers cannot say which baskets they stand for, so this is a pass of its own. The itemsets form a
tree by their prefixes, and a node's baskets are those of its parent that hold its item.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.lists import MONEY_UNITS
from ruleduck.apriori.rule_tables import RuleTables
from ruleduck.arrays import Ints, arrow_table, distinct, starts_of, to_numpy
from ruleduck.engines import BYTES_PER_LINE, Engine
from ruleduck.errors import LimitError
from ruleduck.journal import Journal

# A holding is one itemset or item in one basket.
HOLDINGS_PER_SLICE = 8_000_000
# Small slices reuse their memory, but each reads all the lines. Past so many, they grow instead.
MOST_SMALL_SLICES = 16
MOST_HOLDINGS = 20_000_000_000


def wanted_itemsets(baskets: Baskets, tables: RuleTables) -> Ints:
    """List the ids of the itemsets that have a rule, in order.

    A run with a window may be tested for shifts, which also depend on who buys an antecedent, even
    where its rule has gone. With segments, single items are tested for differences.
    """
    settings = baskets.settings
    wanted = [to_numpy(tables.rules["itemset_id"])]
    if settings.customer and settings.window_start:
        wanted.append(to_numpy(tables.rules["antecedent_id"]))
    if settings.customer and (settings.window_start or settings.by):
        wanted.append(np.flatnonzero(tables.sizes == 1))
    return distinct(np.concatenate(wanted)).astype(np.int32)


def n_holdings(tables: RuleTables, itemsets: Ints) -> int:
    return int(to_numpy(tables.itemsets["count"]).take(itemsets).sum())


def traced(
    engine: Engine,
    baskets: Baskets,
    tables: RuleTables,
    itemsets: Ints,
    journal: Journal,
    with_customers: Ints | None = None,
) -> RuleTables:
    """Add a row of evidence for each of some itemsets. It has what the settings ask for.

    Customers cost the most, so they can be counted for only some of the itemsets.
    """
    if not len(itemsets):
        return tables
    journal.starting("Tracing rules to their baskets")
    settings = baskets.settings
    n_slices = _n_slices(engine, n_holdings(tables, itemsets) + int(baskets.items.counts.sum()))
    codes, sizes = tables.codes(itemsets, baskets.items.coder())
    if with_customers is None:
        with_customers = itemsets if settings.customer else itemsets[:0]
    tree = list(_tree(baskets, itemsets, codes, sizes, with_customers))
    n_amounts = len(tree) if settings.has_revenue else 0

    baskets.lists.keep_evidence(distinct(codes))
    by_lines = [not engine.is_distributed and _is_bushy(nodes, baskets) for nodes in tree]
    for part in range(n_slices):
        one_slice = {"part": part, "n_slices": n_slices, "n_amounts": n_amounts}
        _follow(engine, tree, by_lines, one_slice)
    evidence = engine.fetch(
        "apriori/evidence/itemsets",
        money_units=MONEY_UNITS,
        n_amounts=n_amounts,
        has_customers=len(with_customers) > 0,
    )
    engine.drop("customer_parts")
    engine.drop("earning_parts")
    baskets.lists.drop_evidence()
    return replace(tables, evidence=evidence)


def _tree(
    baskets: Baskets, itemsets: Ints, codes: Ints, sizes: Ints, with_customers: Ints
) -> Iterator[pa.Table]:
    """Yield the nodes at each depth. `itemset_id` is -1 at a node where no itemset ends."""
    starts = starts_of(sizes)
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
            has_customers=np.isin(ending, with_customers),
        )


def _n_slices(engine: Engine, n_holdings: int) -> int:
    if n_holdings > MOST_HOLDINGS:
        raise LimitError(
            f"the rules' itemsets are held {n_holdings:,} times in all, and revenue and customers "
            f"are traced for up to {MOST_HOLDINGS:,}; raise --min-support or give --max-size"
        )
    if engine.is_distributed:
        return 1
    for_memory = math.ceil(n_holdings / (engine.memory // BYTES_PER_LINE))
    return max(min(math.ceil(n_holdings / HOLDINGS_PER_SLICE), MOST_SMALL_SLICES), for_memory)


def _is_bushy(nodes: pa.Table, baskets: Baskets) -> bool:
    """Say whether a parent of these nodes has more children than a basket has lines, on average.

    That is so among categories. It is then quicker to try a basket's lines than the children.
    """
    n_parents = len(distinct(to_numpy(nodes["parent"])))
    return len(nodes) * baskets.census.n_baskets > baskets.census.n_lines * n_parents


def _follow(
    engine: Engine, tree: list[pa.Table], by_lines: list[bool], one_slice: dict[str, int]
) -> None:
    """Add the totals of one slice, which has all the baskets of its customers."""
    for depth, nodes in enumerate(tree):
        is_last = depth == len(tree) - 1
        inputs = {"depth": depth, "slice": one_slice, "by_lines": by_lines[depth]}
        if not is_last:
            step, in_order = "apriori/evidence/held", by_lines[depth + 1]
            engine.keep(f"held_{depth}", step, nodes=nodes, in_order=in_order, **inputs)
            engine.drop(f"held_{depth - 1}")
        inputs["is_last"] = is_last
        if one_slice["n_amounts"] and (to_numpy(nodes["itemset_id"]) >= 0).any():
            engine.keep("earning_parts", "apriori/evidence/earnings", nodes=nodes, **inputs)
        if counted := nodes.filter(nodes["has_customers"]):
            engine.keep("customer_parts", "apriori/evidence/customers", nodes=counted, **inputs)
    engine.drop(f"held_{len(tree) - 2}")
