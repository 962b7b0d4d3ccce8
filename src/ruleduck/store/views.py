"""The views and macros of a store. They hold no data, so every upgrade replaces them all."""

import re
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
    "segment_differences",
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
OF_ITEMS = ("item_history", "items")
MACROS = ("recommend", "recommend_carts")

OWN_ITEM_COLUMNS = ("job", "run_id", "segment", "item", "label", "count")
# A product's values are stored as text, and the view gives them these types back.
KEPT_TYPE = re.compile(
    r"U?(TINY|SMALL|BIG)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(\d+,\d+\)|BOOLEAN|DATE|TIMESTAMP"
)


def replace_basic(session: Session, schema: str) -> None:
    _replace_views(session, schema, BASIC)


def replace_others(session: Session, schema: str) -> None:
    """Make the other views and the macros, which takes as long as a small job does."""
    _replace_views(session, schema, OTHERS)
    replace_items(session, schema)
    for macro in MACROS:
        step = f"store/views/{macro}"
        session.run(f"CREATE OR REPLACE MACRO {schema}.{render(step)}", step=step)


def replace_items(session: Session, schema: str) -> None:
    """Give the views of items a column for each that any run has kept."""
    taken = set(OWN_ITEM_COLUMNS)
    columns = []
    for column in session.rows(render("store/item_columns", schema=schema)):
        heading = column["name"]
        while heading.lower() in taken:
            heading = f"product_{heading}"
        taken.add(heading.lower())
        type_name = column["type"] if KEPT_TYPE.fullmatch(column["type"]) else "VARCHAR"
        columns.append({"name": column["name"], "heading": heading, "type": type_name})
    _replace_views(session, schema, OF_ITEMS, columns=columns)


def _replace_views(session: Session, schema: str, views: Iterable[str], **more: object) -> None:
    for view in views:
        step = f"store/views/{view}"
        definition = render(step, n_best_rules=N_BEST_RULES, **more)
        session.run(f"CREATE OR REPLACE VIEW {schema}.{view} AS\n{definition}", step=step)
