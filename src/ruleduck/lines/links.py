"""Finds the columns by which the lines may be joined to another table, by their names alone."""

from collections.abc import Collection
from itertools import product, starmap
from typing import NamedTuple

from ruleduck.sources.columns import bare, is_code, is_named_as_id, usual


class Link(NamedTuple):
    """Two columns by which the lines may be joined to a table beside them."""

    in_lines: str
    in_side: str


def possible_links(
    lines_table: str, of_lines: Collection[str], side_table: str, of_side: Collection[str]
) -> list[Link]:
    """List the ways to join two tables, by their names and their columns', the likeliest first.

    Many schemas call each table's own key `id`, so two columns of that name need not be related.

    >>> possible_links("orders", ["id", "customer_id"], "customers", ["id"])
    [Link(in_lines='customer_id', in_side='id')]
    >>> possible_links("orders", ["id", "buyer_id"], "customers", ["id"])
    []
    """
    foreign_keys = []
    shared = []
    has_other_ids = any(_may_be_foreign_key(name) for name in of_lines)
    for link in starmap(Link, product(of_lines, of_side)):
        in_lines, in_side = map(bare, link)
        leads_to_side = in_side == "id" and _is_key_of(side_table, link.in_lines)
        leads_to_lines = in_lines == "id" and _is_key_of(lines_table, link.in_side)
        if leads_to_side or leads_to_lines:
            foreign_keys.append(link)
        elif in_lines == in_side and not (in_side == "id" and has_other_ids):
            shared.append(link)
    return foreign_keys + sorted(shared, key=lambda link: not is_code(link.in_side))


def _may_be_foreign_key(column: str) -> bool:
    return is_named_as_id(column) and bare(column) != "id" and not usual("item", [column])


def _is_key_of(table: str, column: str) -> bool:
    """Say whether a column is named after a table, as `city_id` is after `dim_cities`."""
    thing = bare(column).removesuffix("id")
    if thing in ("", bare(column)):
        return False
    return bare(table).endswith((thing, f"{thing}s", f"{thing}es", f"{thing[:-1]}ies"))
