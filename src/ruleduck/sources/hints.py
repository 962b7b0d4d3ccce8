"""Points to columns that a run does not use, and that would change what it finds or shows."""

from collections.abc import Callable, Collection
from contextlib import suppress

from ruleduck.errors import StepError, quoted
from ruleduck.journal import Journal
from ruleduck.settings.baskets import BasketSettings
from ruleduck.sources.columns import is_code, usual
from ruleduck.sources.relation import Relation
from ruleduck.templates import identifier

SAMPLED_ROWS = 20_000


def point_to_unused(
    columns: Collection[str],
    given: BasketSettings,
    found: BasketSettings,
    journal: Journal,
    has_negatives: Callable[[str], bool],
) -> None:
    free = [name for name in columns if name not in found.named_columns()]
    if not (given.item or found.label) and is_code(str(found.item)):
        for name in usual("label", free)[:1]:
            journal.notice(f"To show items by name, give --label {quoted(name)}.")
    if not found.quantity:
        for name in usual("quantity", free)[:1]:
            if has_negatives(name):
                journal.notice(
                    f"Some lines have a negative {quoted(name)}, and count as sales; "
                    f"to net returns, give --quantity {quoted(name)}."
                )


def starts_with_negatives(relation: Relation, name: str) -> bool:
    if not (relation.is_stored or relation.may_peek):
        return False
    first = f"SELECT {identifier(name)} AS quantity FROM {relation.sql} LIMIT {SAMPLED_ROWS}"
    sql = f"SELECT bool_or(CAST(quantity AS VARCHAR) ~ '-\\d.*') FROM ({first})"
    with suppress(StepError):  # Reading all the rows will say what is wrong with them.
        return bool(relation.session.value(sql))
    return False
