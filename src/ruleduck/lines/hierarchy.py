"""Puts the groups that items belong to in place of the items, or beside them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa

from ruleduck.db.session import Session
from ruleduck.db.templates import render
from ruleduck.errors import InputError, counted, listed, quoted
from ruleduck.journal import Journal, Unheard
from ruleduck.lines.keys import S
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.source import SourceSettings
from ruleduck.sources import places
from ruleduck.sources.columns import find_column, usual
from ruleduck.sources.relation import Relation, comparable, keep
from ruleduck.sources.source import Source, parse_source


class Grouped(NamedTuple):
    """Lines with groups among their items. The other fields are as in `Lines`."""

    lines: Relation
    copies: int = 1
    ancestors: pa.Table | None = None


def read_products(
    source: Source,
    settings: S,
    workspace: Session,
    journal: Journal,
    brought: pa.Table | None = None,
) -> tuple[str | None, S]:
    """A scratch table of `item` and its groups; and the settings, with a file's full path.

    `brought` are the products' rows, if they were on a cluster.
    """
    given = settings.products if brought is None else brought
    if given is None:
        return None, settings
    products, reading = _where_products_are(given, source, settings)
    if isinstance(given, str) and reading.table is None:
        settings = replace(settings, products=products.address)
    with _naming_products(), products.open(reading, workspace, journal) as unread:
        owner = unread.outline.name
        types = unread.outline.columns()
        levels = [find_column(name, types, owner) for name in settings.hierarchy]
        key = _key(settings, [name for name in types if name not in levels], owner)
        names = list(dict.fromkeys([key, *levels]))
        rows = unread.read(workspace, names, codes=names)
        roles = dict(zip(["item", *settings.level_roles()], [key, *levels], strict=True))
        chosen = rows.select({role: comparable(name, "VARCHAR") for role, name in roles.items()})
        kept = keep(workspace, f"SELECT DISTINCT * FROM {chosen.sql} WHERE item IS NOT NULL")
    if repeated := workspace.value(render("lines/repeated_products", products=kept)):
        raise InputError(
            f"{owner} puts {listed(repeated, 3)} in more than one group; keep one row for each item"
        )
    return kept, settings


def product_columns(source: Source, settings: BasketSettings, workspace: Session) -> list[str]:
    """The names of the columns of `--products`: none, if looking would use its rows up."""
    products, reading = _where_products_are(settings.products, source, settings)
    if not products.can_be_read_again:
        return []
    with _naming_products(), products.open(reading, workspace, Unheard()) as unread:
        return list(unread.outline.columns())


def _where_products_are(
    given: object, source: Source, settings: BasketSettings
) -> tuple[Source, SourceSettings]:
    """A name is that of a table of the source, unless it is a file's. A URL counts as a file's."""
    if isinstance(given, str) and source.has_tables and not places.is_file_name(given):
        return source, SourceSettings(table=given, lock_timeout=settings.lock_timeout)
    return parse_source(given), SourceSettings(lock_timeout=settings.lock_timeout)


@contextmanager
def _naming_products() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        advice = str(error).replace("give --table,", "name one in the source itself,")
        raise InputError(f"cannot use --products: {advice}") from error


def _key(settings: BasketSettings, columns: list[str], owner: str) -> str:
    """The column of the products that holds the item."""
    if settings.product_key:
        return find_column(settings.product_key, columns, owner)
    found = [name for name in columns if name == settings.item] or usual("item", columns) or columns
    if len(found) != 1:
        raise InputError(
            f"cannot tell which column of {owner} holds the item; "
            f"give --product-key, one of {listed(found)}"
        )
    return found[0]


def grouped(
    lines: Relation, products: str | None, settings: BasketSettings, journal: Journal
) -> Grouped:
    """The lines at the chosen level, or else at every level."""
    levels = settings.level_roles()
    names = list(settings.hierarchy)
    chosen = settings.level
    if not levels:
        return Grouped(lines)
    if chosen:
        levels = levels[: names.index(chosen) + 1]
    inputs = {"lines": lines.sql, "products": products, "levels": levels, "across": not chosen}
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
    select = lines.render("lines/grouped", paths=sent, labelled=bool(settings.label), **inputs)
    ancestors = workspace.run(render("lines/ancestors", paths=paths, across=not chosen))
    copies = 1 if chosen else len(levels) + 1
    return Grouped(lines.joined_to(sent, select), copies, ancestors)
