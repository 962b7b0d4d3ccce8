"""The rules to read first. The view `best_rules` has the same rows, but weighs every rule."""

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
    """Pick the best rules, and return them as the lists that `results/rules` needs bound."""
    if by_segment:
        scope = "run_id, segment_id"
        sql = render("results/n_segments", schema=store.schema)
        n_lists = store.session.value(sql, run_id=run_id)
    else:
        scope = "run_id"
        n_lists = 1

    def pick_from(pool: int | None) -> list[dict[str, Any]]:
        sql = render("results/best", schema=store.schema, scope=scope, most=most, pool=pool)
        return store.session.rows(sql, run_id=run_id)

    rows = pick_from(POOL)
    n_full_lists = sum(row["rank"] == most for row in rows)
    has_rules_beyond_pool = bool(rows) and rows[0]["n_pooled"] >= POOL
    if n_full_lists != n_lists and has_rules_beyond_pool:
        rows = pick_from(None)
    picked = [row for row in rows if row["rank"] > 0]  # Rank 0 only starts a list.
    return {f"picked_{column}": [row[column] for row in picked] for column in PICKED}


def first_screen(store: Store, run_id: int, most: int) -> list[dict[str, Any]]:
    """Return the best rules of all segments as one list, in which no item is in three rules."""
    with store.reading(all_views=False) as opened:
        picked = picks(opened, run_id, most, by_segment=False)
        if not picked["picked_rank"]:
            return []
        only_best = RuleFilter(best=True)
        sql = render("results/rules", schema=opened.schema, filter=only_best, counting=False)
        rows = opened.session.rows(sql, run_id=run_id, **picked)
    return sorted(rows, key=lambda row: row["rank"])
