"""Random baskets with patterns in them, and runs that store only part of what they found."""

import json
import random

import pyarrow as pa


def random_baskets(seed, n_baskets=60, items="abcdefgh"):
    chance = random.Random(seed)
    errands = [chance.sample(items, chance.randint(2, 4)) for _ in range(len(items) // 2)]
    noise = chance.choice([0.03, 0.1, 0.3])
    return [
        sorted(
            {item for item in chance.choice(errands) if chance.random() < 0.85}
            | {item for item in items if chance.random() < noise}
        )
        for _ in range(n_baskets)
    ]


def as_lines(baskets_by_store):
    return pa.Table.from_pylist(
        [
            {"store": store, "basket": number, "item": item}
            for store, baskets in baskets_by_store.items()
            for number, basket in enumerate(baskets)
            for item in basket or [None]
        ]
    )


def thin_out(run):
    """Drop most rules of a run in memory, and the longer itemsets that no remaining rule needs."""
    run.store.execute(
        """
        DELETE FROM ruleduck.stored_rules WHERE (itemset_id * 7 + consequent_id) % 3 > 0;
        DELETE FROM ruleduck.stored_itemsets WHERE len(item_ids) > 1 AND itemset_id NOT IN (
            SELECT unnest([itemset_id, antecedent_id, consequent_id]) FROM ruleduck.stored_rules
        );
        UPDATE ruleduck.runs SET settings = ?
        """,
        [json.dumps({**run.settings, "keep": "closed"})],
    )


def holding(baskets, items):
    return sum(set(items) <= set(basket) for basket in baskets)


def query(run, sql, *values):
    return run.store.sql(sql, params=values or None).to_arrow_table().to_pylist()
