"""Finds the columns that hold the basket's key and the item, by their names and types."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ruleduck.errors import InputError, listed, quoted
from ruleduck.journal import Journal
from ruleduck.lines.clues import Guesses
from ruleduck.lines.keys import S
from ruleduck.settings.baskets import LINE_ROLES, WIDE_SHAPES, BasketSettings, dated_column, day_of
from ruleduck.sources.columns import (
    ROW,
    SOURCE_FILE,
    bare,
    find_column,
    find_columns,
    is_code,
    is_named_as_item_code,
    is_named_as_words,
    usual,
)
from ruleduck.sources.relation import Relation

# Being the only column left does not make one of these the item.
NO_ITEM_NAME = re.compile(r"date|day|time(stamp)?|(unit)?price|amount|quantity|qty")
NO_KEY_TYPE = re.compile(r"BOOLEAN|.*\]")
# Shopify calls an order's number its name. Its other keys are on an order's first line only, and
# its product codes are optional.
SHOPIFY_COLUMNS = {"basket": "name", "item": "lineitemname"}
MOST_OFFERED = 20
ONE_TABLE = (
    "several files are read as parts of one table, so give a table of products to --products, "
    "and a column of another file to --context FILE:COLUMN"
)


def find_roles(
    settings: S, relation: Relation, types: Mapping[str, str], kept: Guesses
) -> tuple[S, S]:
    """Two copies of the settings.

    The first has the columns that are settled: named by the user, or kept from an earlier run.
    The second also has those that were found by their names.
    """
    settled = _with_kept_columns(_as_spelled(settings, types, relation.name), kept, types)
    found = replace(_with_usual_columns(settled, relation, types), table=relation.table)
    _check_roles(found, relation)
    return settled, found


def still_kept(kept: Guesses, settings: BasketSettings) -> Guesses:
    """An earlier run's guesses, unless they were made for another column of items."""
    return kept if bare(kept.get("item") or "") == bare(settings.item or "") else {}


def announce(
    asked: BasketSettings, found: BasketSettings, relation: Relation, journal: Journal
) -> None:
    """Say which columns were taken for the basket and the item, where the user named none."""
    choices = []
    if found.basket and not asked.basket:
        choices.append(f"--basket {listed(found.basket)}")
    if found.item and not asked.item:
        choices.append(f"--item {quoted(found.item)}")
    if choices:
        journal.notice(f"Using {' '.join(choices)} of {relation.name}.")


def which_basket(settings: BasketSettings, types: Mapping[str, str], owner: str) -> str:
    free = [name for name in types if name not in settings.named_columns()] or list(types)
    return (
        f"cannot tell which column of {owner} is the basket; "
        f"give --basket, one of {offered(usual('basket', free) or free)}"
    )


def offered(names: Sequence[str]) -> str:
    """The columns to choose a key or an item from. The likelier ones come first."""
    names = [name for name in names if name != ROW]

    def is_likely(name: str) -> bool:
        return is_code(name) or is_named_as_words(name)

    ordered = sorted(names, key=lambda name: (not is_likely(name), bool(usual("money", [name]))))
    return listed(ordered, MOST_OFFERED)


def _as_spelled(settings: S, types: Mapping[str, str], owner: str) -> S:
    """The settings, with the columns that were named spelled as the source spells them."""
    found: dict[str, Any] = {
        role: find_column(name, types, owner)
        for role in ("item", "by", "time", *LINE_ROLES)
        if (name := vars(settings).get(role))
    }
    if settings.products is None:
        found["hierarchy"] = [find_column(name, types, owner) for name in settings.hierarchy]
        found["level"] = settings.level and find_column(settings.level, types, owner)
    basket = []
    for part, column in zip(settings.basket, settings.basket_columns, strict=True):
        spelled = find_column(column, types, owner)
        basket.append(day_of(spelled) if dated_column(part) else spelled)
    ignored = find_columns(settings.ignore_column, types, owner)
    return replace(settings, basket=basket, ignore_column=ignored, **found)


def _with_kept_columns(settings: S, kept: Guesses, types: Mapping[str, str]) -> S:
    """The settings, with the key and item of an earlier run if the source still has them."""
    taken = {*settings.named_columns(with_context=False), *settings.ignore_column}
    free = {bare(name): name for name in types if name not in taken}
    basket = [bare(name) for name in kept.get("basket") or ()]
    item = bare(kept.get("item") or "")
    if not settings.basket and basket and set(basket) <= set(free):
        settings = replace(settings, basket=[free[name] for name in basket])
    has_item_column = settings.shape not in WIDE_SHAPES and not settings.item_columns
    if not settings.item and item in free and has_item_column:
        settings = replace(settings, item=free[item])
    return settings


def _with_usual_columns(settings: S, relation: Relation, types: Mapping[str, str]) -> S:
    """Fill in what the names and types of the columns leave no doubt about."""
    taken = {*settings.named_columns(with_context=False), *settings.ignore_column, SOURCE_FILE, ROW}
    free = [name for name in types if name not in taken and relation.headings.get(name) != ""]
    if settings.shape in WIDE_SHAPES or settings.item_columns or relation.matrix:
        return settings
    shopify = _shopify_columns(types, free)
    keys = shopify.get("basket") or [
        name for name in usual("basket", free) if not NO_KEY_TYPE.fullmatch(types[name])
    ]
    has_column_for_item = settings.item or len(free) > 1
    if not settings.basket and len(keys) == 1 and has_column_for_item:
        settings = replace(settings, basket=keys)
        free.remove(keys[0])
    free = [name for name in free if name not in settings.context_columns]
    if settings.item or (len(usual("numbered item", free)) > 1 and settings.shape is None):
        return settings
    candidates = shopify.get("item") or _possible_items(free, types)
    if len(candidates) == 1:
        return replace(settings, item=candidates[0])
    needs_item_column = settings.shape or settings.item_separator or settings.line_columns()
    if needs_item_column or usual("item", candidates):
        raise InputError(
            f"cannot tell which column of {relation.name} is the item; "
            f"give --item, one of {offered(candidates)}"
        )
    return settings


def _shopify_columns(types: Mapping[str, str], free: Sequence[str]) -> dict[str, list[str]]:
    if not set(SHOPIFY_COLUMNS.values()) <= set(map(bare, types)):
        return {}
    return {
        role: [name for name in free if bare(name) == wanted]
        for role, wanted in SHOPIFY_COLUMNS.items()
    }


def _possible_items(free: Sequence[str], types: Mapping[str, str]) -> list[str]:
    named = usual("item", free)
    if not named and (lists := [name for name in free if types[name].endswith("]")]):
        return lists
    if named := [name for name in named if types[name] != "BOOLEAN"]:
        # A code beside its name is one item, and not a choice of two.
        codes = [name for name in named if not is_named_as_words(name)]
        return codes if len(codes) == 1 and is_named_as_item_code(codes[0]) else named
    if len(free) == 1 and NO_ITEM_NAME.fullmatch(bare(free[0])):
        return []
    return list(free)


def _check_roles(settings: BasketSettings, relation: Relation) -> None:
    if settings.item is not None and settings.item in (*settings.basket_columns, settings.by):
        raise InputError(
            f"column {quoted(settings.item)} is the item, so it cannot also define the basket"
        )
    if settings.item is None and (option := settings.line_option()):
        raise InputError(f"{option} needs a line for each item; give --item")
    for name in settings.named_columns():
        if name in relation.gaps:
            raise InputError(f"{relation.gaps[name]} has no column {quoted(name)}; {ONE_TABLE}")
        heading = relation.headings.get(name)
        if heading and Counter(relation.headings.values())[heading] > 1:
            raise InputError(f"{relation.name} has several columns named {quoted(heading)}")
