"""Puts the groups that items belong to in place of the items, or beside them."""

from typing import NamedTuple

import pyarrow as pa

from ruleduck.db.templates import render
from ruleduck.errors import counted, quoted
from ruleduck.journal import Journal
from ruleduck.lines.products import Products
from ruleduck.settings.baskets import BasketSettings
from ruleduck.sources.relation import Relation, keep


class Grouped(NamedTuple):
    """Lines with groups among their items. The other fields are as in `Lines`."""

    lines: Relation
    copies: int = 1
    ancestors: pa.Table | None = None
    levels: pa.Table | None = None
    """Each `item` that was sold, with its levels down to the one that is mined."""


def grouped(
    lines: Relation, products: Products | None, settings: BasketSettings, journal: Journal
) -> Grouped:
    """The lines at the chosen level, or else at every level."""
    levels = settings.level_roles()
    names = list(settings.hierarchy)
    chosen = settings.level
    if not levels:
        return Grouped(lines)
    if chosen:
        levels = levels[: names.index(chosen) + 1]
    table = products.table if products else None
    inputs = {"lines": lines.sql, "products": table, "levels": levels, "across": not chosen}
    workspace = lines.session
    sold = lines.bring(render("lines/sold", **inputs))
    paths = keep(workspace, render("lines/paths", sold=sold, **inputs))
    if homeless := workspace.value(
        f"SELECT list(DISTINCT item ORDER BY item) FROM {paths} WHERE nodes[-1] IS NULL"
    ):
        effect = "they were left out" if chosen else "they are in no group at that level"
        journal.notice(
            f"Found {counted(len(homeless), 'item')} with no {quoted(chosen or names[-1])}, "
            f"such as {quoted(homeless[0])}; {effect}."
        )
    sent = lines.send(paths)
    has_labels = "label" in lines.columns()
    select = lines.render("lines/grouped", paths=sent, labelled=has_labels, **inputs)
    ancestors = workspace.run(render("lines/ancestors", paths=paths, across=not chosen))
    copies = 1 if chosen else len(levels) + 1
    of_items = workspace.run(f"SELECT item, {', '.join(levels)} FROM {paths}")
    return Grouped(lines.joined_to(sent, select), copies, ancestors, of_items)
