"""The columns that say which basket a line belongs to."""

from collections.abc import Iterable
from typing import TypeVar

from ruleduck.db.templates import identifier
from ruleduck.lines import clues
from ruleduck.settings.baskets import BasketSettings, dated_column
from ruleduck.sources.columns import ROW
from ruleduck.sources.relation import Relation, comparable

S = TypeVar("S", bound=BasketSettings)


def key_names(settings: BasketSettings) -> dict[str, str]:
    """Each column of the key in the lines, and what the user calls it."""
    names = {"segment": settings.by} if settings.by else {}
    for place, name in enumerate(settings.basket or ["row"], 1):
        names[f"basket_{place}"] = name
    return names


def context_roles(columns: Iterable[str]) -> dict[str, str]:
    """What the lines call each column that `--context` needs."""
    return {name: f"context_{place}" for place, name in enumerate(dict.fromkeys(columns), 1)}


def key_columns(rows: Relation, settings: BasketSettings) -> dict[str, str]:
    """The SQL for each column of the key. With no `--basket`, each row is a basket.

    The row's time comes along as `moment`, and so do its context and the clues to its basket, so
    that they stay with the key in every shape.
    """
    types = rows.columns()
    columns = {"moment": identifier(settings.time)} if settings.time else {}
    for name, role in context_roles(settings.context_columns).items():
        columns[role] = identifier(name)
    for role, name in clues.of_baskets(types, settings).items():
        columns[clues.column_of(role)] = identifier(name)
    for column, name in key_names(settings).items():
        if column != "segment" and not settings.basket:
            columns[column] = identifier(ROW) if ROW in types else "row_number() OVER ()"
        elif column != "segment" and (time := dated_column(name)):
            columns[column] = identifier(time)
        else:
            columns[column] = comparable(name, types[name])
    return columns
