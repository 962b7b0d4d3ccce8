"""Finds the "customers" that stand for everybody who gave no name, and makes them anonymous.

Left as one customer, such a crowd would make every rule look like a single household's habit.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ruleduck.errors import listed
from ruleduck.journal import Journal
from ruleduck.lines.keys import key_names
from ruleduck.settings.mining import Settings
from ruleduck.sources.relation import Relation

NO_NAME = re.compile(
    r"(guest|anonymous|unknown|walk.?in|cash|none|n/?a|-)(.?(customer|sale|user|checkout))?",
    re.IGNORECASE,
)
N_BUSIEST = 10
# Under any other name, a crowd has this share of all lines, so many times those of the next
# customer, and more baskets than a household could buy.
LEAST_SHARE = 0.1
LEAST_LEAD = 10
FEWEST_BASKETS = 1_000


def without_crowds(lines: Relation, settings: Settings, journal: Journal) -> Relation:
    if not settings.customer or settings.plain:
        return lines
    sql = lines.render("lines/busiest_customers", lines=lines.sql, most=N_BUSIEST)
    busiest = lines.fetch(sql, "lines/busiest_customers").to_pylist()
    crowds = [row["name"] for row in busiest if NO_NAME.fullmatch(row["name"].strip())]
    if crowds:
        who = f"the customer {listed(crowds)}"
    elif _is_too_busy(lines, busiest, settings):
        crowds = [busiest[0]["name"]]
        # It may be a person after all, so the notice does not name it.
        who = f"one customer, who has {busiest[0]['share']:.0%} of the lines,"
    else:
        return lines
    journal.notice(f"Took {who} for anybody who gave no name; --plain does not.")
    return lines.with_columns({"customer": f"CASE WHEN NOT {_is_one_of(crowds)} THEN customer END"})


def _is_too_busy(lines: Relation, busiest: Sequence[Mapping[str, Any]], settings: Settings) -> bool:
    first, second, *_ = [*(row["share"] for row in busiest), 0, 0]
    if first < max(LEAST_SHARE, LEAST_LEAD * second):
        return False
    key = ", ".join(key_names(settings))
    baskets = f"SELECT DISTINCT {key} FROM {lines.sql} WHERE {_is_one_of([busiest[0]['name']])}"
    return len(lines.fetch(f"{baskets} LIMIT {FEWEST_BASKETS}")) == FEWEST_BASKETS


def _is_one_of(names: Sequence[str]) -> str:
    """The SQL condition. In hex, the names need no quoting, which the engines do differently."""
    in_hex = ", ".join(f"'{name.encode().hex().upper()}'" for name in names)
    return f"hex(CAST(customer AS STRING)) IN ({in_hex})"
