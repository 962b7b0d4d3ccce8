"""Takes the quantities out of a list such as "1 x tea, 2 x bun", as web shops write one."""

from dataclasses import dataclass

from ruleduck.db.templates import identifier, render
from ruleduck.journal import Journal
from ruleduck.sources.relation import Relation

NUMBER = r"-?\d{1,6}(?:[.,]\d{1,3})?"
# The letter needs a space on the item's side, or "2x4 plank" would be two of something.
SIGN_AFTER = r"\s*(?:×\s*|[xX]\s+)"
SIGN_BEFORE = r"(?:\s*×|\s+\(?[xX])\s*"
STARTS_WITH_COUNT = rf"{NUMBER}{SIGN_AFTER}\S"


@dataclass(frozen=True)
class _Form:
    pattern: str
    count: int
    name: int
    """The numbers of the pattern's two groups."""


FORMS = (
    _Form(rf"^({NUMBER}){SIGN_AFTER}(\S.*)$", count=1, name=2),
    _Form(rf"^(.*\S){SIGN_BEFORE}({NUMBER})\)?$", count=2, name=1),
)


def all_start_with_count(rows: Relation, column: str) -> bool:
    cell = f"CAST({identifier(column)} AS VARCHAR)"
    other = f"SELECT 1 FROM {rows.sql} WHERE NOT regexp_matches({cell}, $start) LIMIT 1"
    return not len(rows.session.run(other, {"start": f"^{STARTS_WITH_COUNT}"}))


def with_quantities(lines: Relation, journal: Journal) -> Relation:
    """The lines as they are, unless every item has a count, or most counts hide the same item.

    Among other names, "6 x cola" is the name of a pack.
    """
    for form in FORMS:
        inputs = {"lines": lines.sql, **vars(form)}
        values = {"pattern": form.pattern}
        (found,) = lines.session.rows(render("lines/counted_items", **inputs), **values)
        n_counted = found["n_counted"]
        are_all_counted = n_counted == found["n_items"]
        are_many_counted = n_counted > found["n_items"] / 4
        do_most_merge = found["n_merged"] > n_counted / 2
        if n_counted and (are_all_counted or (are_many_counted and do_most_merge)):
            journal.notice("Reading the count beside each item as its quantity; --plain keeps it.")
            return lines.kept(render("lines/take_counts", **inputs), values)
    return lines
