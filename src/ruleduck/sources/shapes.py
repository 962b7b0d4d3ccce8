"""Finds how the rows hold their items, and brings every shape to a line for each item."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ruleduck.errors import InputError, counted, listed, quoted
from ruleduck.journal import Journal
from ruleduck.session import Session
from ruleduck.settings.baskets import LINE_ROLES, WIDE_SHAPES, BasketSettings
from ruleduck.sources import hints, lists, values, wide
from ruleduck.sources.columns import SOURCE_FILE, bare, find_column, find_columns, usual
from ruleduck.sources.keys import ROW, S, key_columns
from ruleduck.sources.relation import NESTED_TYPE, Relation, comparable
from ruleduck.templates import identifier

# Being the only column left does not make one of these the item.
NO_ITEM_NAME = re.compile(r"date|day|time(stamp)?|(unit)?price|amount|quantity|qty")
NO_KEY_TYPE = re.compile(r"BOOLEAN|.*\]")


def to_lines(
    relation: Relation, settings: S, workspace: Session, journal: Journal, also: Iterable[str]
) -> tuple[Relation, S]:
    """The key, `item` and the line's own columns by role; and the settings that were found.

    `also` are roles whose columns come along unasked, as they are, if they have a usual name.
    """
    if settings.shape == "baskets":  # Reading has made a list of each line.
        settings = replace(settings, shape="lists")
    relation, types = lists.flattened(relation, settings, workspace)
    if relation.matrix:
        types = dict(relation.matrix.types)
    given, settings = find_roles(settings, relation, types)
    spare = {role: name for role in also for name in usual(role, types)[:1]}

    if settings.item and settings.basket:
        announce(given, settings, relation, journal)
        if settings.shape in (None, "lines") and not NESTED_TYPE.fullmatch(types[settings.item]):
            has_negatives = partial(hints.starts_with_negatives, relation)
            hints.point_to_unused(types, given, settings, journal, has_negatives)
        if settings.time and settings.window_start:
            relation = relation.since(settings.window_start, settings.time, [*settings.basket][-1])
        given = settings
        several = [SOURCE_FILE] * (SOURCE_FILE in types)
        names = list(dict.fromkeys([*settings.named_columns(), *spare.values(), *several]))
        codes = {settings.by or "", *settings.basket, settings.item}
        rows = relation.stored(workspace, names, codes)
        if several:
            _check_keys_across_files(rows, settings, journal)
    else:
        rows = relation.stored(workspace)

    if settings.item is None:
        # In a wide table a usual name is not enough: "ticket" may be one of the products.
        lines, settings = wide.to_lines(rows, replace(settings, basket=given.basket), journal)
    elif (split := lists.find_split(rows, settings)) is not None:
        settings = replace(settings, shape="lists")
        lines = lists.to_lines(rows, settings, split, journal)
    elif not settings.basket and ROW not in types:
        question = which_basket(settings, types, relation.name)
        raise InputError(f"{question}; or --shape lists if each row is one")
    else:
        lines = _plain_lines(rows, settings, spare)
    if relation.is_headless and settings.item == lists.HEADLESS_COLUMN:
        return lines, replace(settings, shape="baskets", item=None)
    announce(given, settings, relation, journal)
    return lines, settings


def find_roles(settings: S, relation: Relation, types: Mapping[str, str]) -> tuple[S, S]:
    """The settings with the columns that were given, and with those that were found too."""
    given = _as_spelled(settings, types, relation.name)
    found = replace(_with_usual_columns(given, relation, types), table=relation.table)
    _check_roles(found, relation)
    return given, found


def which_basket(settings: BasketSettings, types: Mapping[str, str], owner: str) -> str:
    free = [name for name in types if name not in settings.named_columns()] or list(types)
    return (
        f"cannot tell which column of {owner} is the basket; "
        f"give --basket, one of {listed(usual('basket', free) or free)}"
    )


def _as_spelled(settings: S, types: Mapping[str, str], owner: str) -> S:
    """With the columns that were named spelled as the source spells them."""
    found: dict[str, Any] = {
        role: find_column(name, types, owner)
        for role in ("item", "by", "time", *LINE_ROLES)
        if (name := vars(settings).get(role))
    }
    if settings.products is None:
        found["hierarchy"] = [find_column(name, types, owner) for name in settings.hierarchy]
        found["level"] = settings.level and find_column(settings.level, types, owner)
    return replace(
        settings,
        basket=[find_column(name, types, owner) for name in settings.basket],
        ignore_column=find_columns(settings.ignore_column, types, owner),
        **found,
    )


def _with_usual_columns(settings: S, relation: Relation, types: Mapping[str, str]) -> S:
    """Fill in what the names and types of the columns leave no doubt about."""
    taken = {*settings.named_columns(), *settings.ignore_column, SOURCE_FILE, ROW}
    free = [name for name in types if name not in taken and relation.headings.get(name) != ""]
    if settings.shape in WIDE_SHAPES or settings.item_columns or relation.matrix:
        return settings
    keys = [name for name in usual("basket", free) if not NO_KEY_TYPE.fullmatch(types[name])]
    if not settings.basket and len(keys) == 1 and len(free) + bool(settings.item) > 1:
        settings = replace(settings, basket=keys)
        free.remove(keys[0])
    if settings.item or (len(usual("numbered item", free)) > 1 and settings.shape is None):
        return settings
    candidates = (
        [name for name in free if types[name].endswith("]") and not usual("item", free)]
        or [name for name in usual("item", free) if types[name] != "BOOLEAN"]
        or free
    )
    if len(candidates) == 1 and NO_ITEM_NAME.fullmatch(bare(candidates[0])):
        candidates = []
    if len(candidates) == 1:
        return replace(settings, item=candidates[0])
    if (
        usual("item", candidates)
        or settings.shape
        or settings.item_separator
        or settings.line_columns()
    ):
        raise InputError(
            f"cannot tell which column of {relation.name} is the item; "
            f"give --item, one of {listed(candidates)}"
        )
    return settings


def _check_roles(settings: BasketSettings, relation: Relation) -> None:
    if settings.item is not None and settings.item in (*settings.basket, settings.by):
        raise InputError(
            f"column {quoted(settings.item)} is the item, so it cannot also define the basket"
        )
    if settings.item is None and (option := settings.line_option()):
        raise InputError(f"{option} needs a line for each item; give --item")
    for name in settings.named_columns():
        if name in relation.gaps:
            raise InputError(f"{relation.gaps[name]} has no column {quoted(name)}")
        heading = relation.headings.get(name)
        if heading and Counter(relation.headings.values())[heading] > 1:
            raise InputError(f"{relation.name} has several columns named {quoted(heading)}")


def _check_keys_across_files(rows: Relation, settings: BasketSettings, journal: Journal) -> None:
    key = ", ".join(map(identifier, filter(None, [settings.by, *settings.basket])))
    n_shared = rows.session.value(
        f"SELECT count(*) FROM (SELECT {key} FROM {rows.sql} GROUP BY {key} "
        f"HAVING min({SOURCE_FILE}) != max({SOURCE_FILE}))"
    )
    if n_shared:
        journal.notice(
            f"Found {counted(n_shared, 'basket key')} in more than one file, and took each as one "
            f"basket; if each file numbers its own, add --basket {SOURCE_FILE}."
        )


def _plain_lines(rows: Relation, settings: BasketSettings, spare: Mapping[str, str]) -> Relation:
    types, item = rows.columns(), str(settings.item)
    if NESTED_TYPE.fullmatch(types[item]):
        raise InputError(
            f"column {quoted(item)} holds {types[item]}, and an item must be one value"
        )
    columns = {**key_columns(rows, settings), "item": comparable(item, types[item])}
    for role, name in {**spare, **settings.line_columns()}.items():
        columns[role] = identifier(name)
    for role, name in settings.line_columns().items():
        if role in ("quantity", "revenue", "price"):
            columns[role] = values.numbers(rows, name, settings)
        elif role == "customer":
            columns[role] = comparable(name, types[name])
    return rows.select(columns)


def announce(
    given: BasketSettings, found: BasketSettings, relation: Relation, journal: Journal
) -> None:
    choices = []
    if found.basket and not given.basket:
        choices.append(f"--basket {listed(found.basket)}")
    if found.item and not given.item:
        choices.append(f"--item {quoted(found.item)}")
    if choices:
        journal.notice(f"Using {' '.join(choices)} of {relation.name}.")
