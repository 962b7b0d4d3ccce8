"""Sets apart the few baskets that need work, so that the rest stay where they are, uncopied."""

from collections.abc import Sequence
from dataclasses import replace

from ruleduck.sources.relation import Relation


def set_apart(lines: Relation, key: Sequence[str], keys: str) -> tuple[Relation, Relation | None]:
    """Return the lines of the ordinary baskets, and a copy of those whose key a query lists."""
    special = lines.kept(keys)
    table = special.sql
    if not special.has_row():
        return lines, None
    special_lines = lines.render("lines/by_keys", lines=lines.sql, key=key, keys=table, kind="SEMI")
    return without(lines, key, special), lines.kept(special_lines)


def without(rows: Relation, key: Sequence[str], keys: Relation) -> Relation:
    """Return the rows whose key is not among some."""
    sql = rows.render("lines/by_keys", lines=rows.sql, key=key, keys=keys.sql, kind="ANTI")
    return replace(rows, sql=f"({sql})", scratch_tables=rows.scratch_tables | keys.scratch_tables)


def together(ordinary: Relation, special: Relation) -> Relation:
    """Return the rows of both, which have the same columns."""
    columns = ", ".join(ordinary.columns())
    sql = f"(SELECT {columns} FROM {ordinary.sql} UNION ALL SELECT {columns} FROM {special.sql})"
    return replace(
        ordinary, sql=sql, scratch_tables=ordinary.scratch_tables | special.scratch_tables
    )
