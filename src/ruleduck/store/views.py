"""The views and macros of a store. They hold no data, so every upgrade replaces them all."""

from collections.abc import Iterable

from ruleduck.db.session import Session
from ruleduck.db.templates import render
from ruleduck.settings.filters import N_BEST_RULES

# Each is a file in `sql/store/views/`, and comes after those that it reads. A release that changes
# one adds a revision, so that older stores get it.
BASIC = ("latest_runs", "itemset_details")
"""The views that ruleduck's own readers of rules and itemsets need."""
OTHERS = (
    # Of mining.
    "itemset_history",
    "itemsets",
    "rule_history",
    "rules",
    "rule_items",
    "best_rules",
    "rule_segments",
    "latest_pairs",
    "rule_changes",
    "rule_comparisons",
    # Of offers and substitutes.
    "offer_history",
    "offers",
    "substitute_history",
    "substitutes",
    # Of models and subgroups.
    "model_history",
    "models",
    "model_rule_history",
    "model_rules",
    "model_classes",
    "model_terms",
    "subgroup_searches",
    "subgroup_history",
    "subgroups",
    "conditions",
    "coverage_points",
)
MACROS = ("recommend", "recommend_carts")


def replace_basic(session: Session, schema: str) -> None:
    _replace_views(session, schema, BASIC)


def replace_others(session: Session, schema: str) -> None:
    """Make the other views and the macros, which takes as long as a small job does."""
    _replace_views(session, schema, OTHERS)
    for macro in MACROS:
        step = f"store/views/{macro}"
        session.run(f"CREATE OR REPLACE MACRO {schema}.{render(step)}", step=step)


def _replace_views(session: Session, schema: str, views: Iterable[str]) -> None:
    for view in views:
        step = f"store/views/{view}"
        definition = render(step, n_best_rules=N_BEST_RULES)
        session.run(f"CREATE OR REPLACE VIEW {schema}.{view} AS\n{definition}", step=step)
