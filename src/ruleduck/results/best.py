"""The rules to read first. The view `best_rules` has the same rows, but weighs every rule."""

from collections import Counter
from typing import Any

from ruleduck.db.templates import render
from ruleduck.settings.filters import N_BEST_RULES, RuleFilter
from ruleduck.store.location import OpenStore, Store

# The rules of highest leverage nearly always fill the list, which spares testing the others.
POOL = 20_000
PICKED = (
    "rank",
    "itemset_id",
    "antecedent_id",
    "consequent_id",
    "best_general_confidence",
    "log_p",
)


def picks(
    store: OpenStore, run_id: int, most: int = N_BEST_RULES, by_segment: bool = True
) -> dict[str, list[Any]]:
    """The values that `results/rules` needs for the best rules."""
    n_segments = store.session.value(
        f"SELECT count(*) FROM {store.schema}.segments WHERE run_id = $id AND n_items > 1",
        id=run_id,
    )
    scope, n_lists = ("run_id, segment_id", n_segments) if by_segment else ("run_id", 1)
    for pool in (POOL, None):
        sql = render("results/best", schema=store.schema, scope=scope, most=most, pool=pool)
        rows = store.session.rows(sql, run_id=run_id)
        n_full_lists = Counter(row["rank"] for row in rows)[most]
        if n_full_lists == n_lists or not rows or rows[0]["n_pooled"] < POOL:
            break
    return {f"picked_{name}": [row[name] for row in rows if row["rank"]] for name in PICKED}


def first_screen(store: Store, run_id: int, most: int) -> list[dict[str, Any]]:
    """The best rules of a whole run: one list, in which an item has two rows in all segments."""
    with store.reading(all_views=False) as opened:
        values = picks(opened, run_id, most, by_segment=False)
        if not values["picked_rank"]:
            return []
        chosen = RuleFilter(best=True)
        sql = render("results/rules", schema=opened.schema, filter=chosen, counting=False)
        rows = opened.session.rows(sql, run_id=run_id, **values)
    return sorted(rows, key=lambda row: row["rank"])
