"""`--never-offer`. What a pattern names is in `sql/recommending/scoring/blocking.sql`."""

from dataclasses import dataclass

import pyarrow as pa

from ruleduck.db.session import Session
from ruleduck.db.templates import render
from ruleduck.errors import quoted
from ruleduck.journal import Journal
from ruleduck.results.names import item_hint


@dataclass(frozen=True)
class Blocking:
    """Its fields are the values that the SQL binds."""

    never_offer: list[str]
    ignores_case: bool

    def report_idle_patterns(self, session: Session, items: pa.Table, journal: Journal) -> None:
        """Say which patterns block nothing, as a slip would let the item be offered unnoticed."""
        if not self.never_offer:
            return
        sql = render("recommending/idle_patterns")
        idle = session.run(sql, vars(self), tables={"ruleduck_items": items})
        for pattern in idle["pattern"].to_pylist():
            hint = name_hint(pattern.strip("*"), items)
            journal.notice(f"No item matches --never-offer {quoted(pattern)}{hint}")


def name_hint(name: str, items: pa.Table) -> str:
    """End a sentence about an unknown name with what it may have meant, the best sellers first."""
    items = items.sort_by([("count", "descending")])
    labels = dict(zip(items["item"].to_pylist(), items["label"].to_pylist(), strict=True))
    hint = item_hint(name, labels)
    return f"; {hint}" if hint else "."
