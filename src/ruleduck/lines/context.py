"""Adds a basket's own columns to it, as items such as `weekday=Sunday`.

Such an item may be a rule's cause, and never its consequent. It adds nothing to a basket's size.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from ruleduck.db.templates import literal, render
from ruleduck.errors import InputError, counted, quoted
from ruleduck.journal import Journal
from ruleduck.lines import times
from ruleduck.lines.context_columns import Context
from ruleduck.lines.keys import context_roles, key_names
from ruleduck.settings.dates import UTC_NAME
from ruleduck.settings.mining import Settings
from ruleduck.sources.relation import NESTED_TYPE, Relation, kind_of

# A column in which more of the baskets have several values says something of lines, not baskets.
MOST_SHARE_WITH_SEVERAL = 0.1


@dataclass(frozen=True)
class AddedContext:
    rows: pa.Table | None = None
    """Each `item` that was added, with the `name` of its context."""
    n_lines: int = 0

    @property
    def items(self) -> frozenset[str]:
        return frozenset(self.rows["item"].to_pylist() if self.rows else ())


def with_context(
    lines: Relation, contexts: Sequence[Context], settings: Settings, journal: Journal
) -> tuple[Relation, AddedContext]:
    """Return lines that have text for items, and the column `is_context`.

    They must have been read with each context's column, as `keys.context_roles` names it.
    """
    if not contexts:
        return lines, AddedContext()
    roles = context_roles([each.column for each in contexts])
    own = {f"own_{place}": roles[each.column] for place, each in enumerate(contexts, 1)}
    timed = lines.with_columns(own)
    for column, context in zip(own, contexts, strict=True):
        timed = _readable(timed, column, context, settings, journal)
    key = list(key_names(settings))
    carried = [name for name in ("customer", "day") if name in lines.columns()]
    shape = {"key": key, "carried": carried, "contexts": contexts}
    baskets = lines.kept(render("lines/context_baskets", lines=timed.sql, **shape))
    added = lines.keep(render("lines/context_lines", baskets=baskets.sql, **shape))

    found = lines.fetch(f"SELECT DISTINCT name, item FROM {added} ORDER BY name, item")
    n_lines = 0
    for place, context in enumerate(contexts, 1):
        n_with_value = lines.moved_to(added).count(f"name = {literal(context.name)}")
        n_lines += n_with_value
        _check(context, baskets, baskets.count(f"has_several_{place}"), n_with_value, journal)
    select = render(
        "lines/with_context",
        lines=lines.with_columns({}, without=list(roles.values())).sql,
        added=added,
        has_groups="is_group" in lines.columns(),
    )
    return lines.joined_to(added, select), AddedContext(found, n_lines)


def _readable(
    lines: Relation, column: str, context: Context, settings: Settings, journal: Journal
) -> Relation:
    """Check a context's column, and make it a local time if a part of its time is wanted."""
    type_name = lines.columns()[column]
    if NESTED_TYPE.fullmatch(type_name):
        raise InputError(f"--context {quoted(context.column)} holds {type_name}, and not one value")
    if context.part is None or (context.part, kind_of(type_name)) == ("hour", "time"):
        return lines
    if not settings.time_zone:
        lines = times.as_on_the_clock(lines, column)
    lines = times.as_times(lines, column, context.column, settings, journal)
    kind = kind_of(lines.columns()[column])
    if (context.part, kind) == ("hour", "date"):
        raise InputError(
            f"column {quoted(context.column)} has no time of day; give --context 'hour(COLUMN)'"
        )
    if kind != "zoned":
        return lines
    zone = settings.time_zone or UTC_NAME
    if zone == UTC_NAME:
        journal.notice(
            f"Taking the {context.part} of {quoted(context.column)} in {UTC_NAME}; "
            "for the shop's own, give --time-zone."
        )
    return lines.with_columns({column: f"timezone({literal(zone)}, {column})"})


def _check(
    context: Context, baskets: Relation, n_with_several: int, n_with_value: int, journal: Journal
) -> None:
    name, n_baskets = quoted(context.name), baskets.count()
    if n_with_several > MOST_SHARE_WITH_SEVERAL * n_baskets:
        raise InputError(
            f"{name} differs between the lines of {counted(n_with_several, 'basket')}, so it is no "
            "--context; for something that a product has, give --hierarchy"
        )
    if n_with_several:
        several = counted(n_with_several, "basket")
        journal.notice(f"Found {several} with several values of {name}, and took the first.")
    if n_without := n_baskets - n_with_value:
        journal.notice(f"Found {counted(n_without, 'basket')} with no {name}.")
