"""Finds how the rows hold their items, and brings every shape to a line for each item."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from ruleduck.db.session import Session
from ruleduck.db.templates import identifier
from ruleduck.errors import InputError, quoted
from ruleduck.journal import Journal
from ruleduck.lines import blank_keys, clues, lists, roles, wide
from ruleduck.lines.clues import Clues, Guesses
from ruleduck.lines.keys import key_columns
from ruleduck.settings.mining import Settings
from ruleduck.sources import values
from ruleduck.sources.columns import ROW
from ruleduck.sources.relation import NESTED_TYPE, Relation, comparable
from ruleduck.sources.unread import Ready, Unread


@dataclass(frozen=True)
class Shaped:
    lines: Relation
    """The key, `item`, the line's own columns by role, and the clues."""
    settings: Settings
    """With the shape, the key and the item that were found."""
    clues: Clues
    split: str | None = None
    """How the cells of the item column were split, if they were."""
    item_type: str | None = None
    """The type that the items had in the source, unless they were text."""


def to_lines(
    source: Unread, asked: Settings, workspace: Session, journal: Journal, kept: Guesses
) -> Shaped:
    """Read the source as lines. `kept` is what an earlier run guessed."""
    if asked.shape == "baskets":  # Reading has made a list of each line.
        asked = replace(asked, shape="lists")
    source, types = lists.flattened(source, asked, workspace)
    outline = source.outline
    if outline.matrix:
        types = dict(outline.matrix.types)
    settled, settings = roles.find_roles(asked, outline, types, kept)
    kept_now = roles.still_kept(kept, settings)

    if settings.item and settings.basket:
        rows = _needed_columns(source, types, settings, workspace, journal, kept_now)
    else:
        rows = source.read(workspace)
    if settings.item and (
        parsed := lists.with_records_parsed(source, rows, settings.item, workspace)
    ):
        return to_lines(Ready(parsed, source.is_ordered), asked, workspace, journal, kept)

    if settings.item and settings.basket:
        roles.announce(asked, settings, outline, journal)
        if not settings.plain:
            rows = blank_keys.mended(rows, source, settings, settled, journal)
        return _with_item_type(_of_item_column(rows, settings, journal, kept_now), outline, rows)
    if settings.item is None:
        # In a wide table a usual name is not enough: "ticket" may be one of the products.
        lines, settings = wide.to_lines(rows, replace(settings, basket=settled.basket), journal)
        of_baskets = Clues(clues.of_baskets(rows.columns(), settings))
        item_type = outline.heading_type if settings.shape == "matrix" else None
        shaped = Shaped(lines, settings, of_baskets, item_type=item_type)
    else:
        shaped = _with_item_type(_of_item_column(rows, settings, journal, kept_now), outline, rows)
    if outline.is_headless and settings.item == lists.HEADLESS_COLUMN:
        return replace(shaped, settings=replace(shaped.settings, shape="baskets", item=None))
    roles.announce(asked, shaped.settings, outline, journal)
    return shaped


def _needed_columns(
    source: Unread,
    types: Mapping[str, str],
    settings: Settings,
    workspace: Session,
    journal: Journal,
    kept: Guesses,
) -> Relation:
    """The columns that are in use, and those that may turn out to be, in the workspace."""
    if settings.time and settings.window_start:
        receipts = [name for name in settings.basket if name in types]
        if receipts:
            source = source.since(settings.window_start, settings.time, receipts[-1])
    spare = clues.of_baskets(types, settings) | clues.of_lines(types, settings, kept)
    # The day of a time is taken from its own type.
    codes = {settings.by or "", *settings.basket, str(settings.item)} & set(types)
    named = settings.named_columns()
    unnamed = list(dict.fromkeys(spare.values()))
    try:
        return source.read(workspace, [*named, *unnamed], codes)
    except InputError:
        if not (unnamed and source.can_be_read_again):
            raise
    # A column that nobody named must not fail the run. A fault in a named one is raised here.
    source.read(workspace, named, codes)
    readable = [name for name in unnamed if _is_readable(source, name, workspace, journal)]
    return source.read(workspace, [*named, *readable], codes)


def _is_readable(source: Unread, name: str, workspace: Session, journal: Journal) -> bool:
    try:
        source.read(workspace, [name])
    except InputError as error:
        journal.notice(f"Not using column {quoted(name)}: {error}")
        return False
    return True


def _of_item_column(rows: Relation, settings: Settings, journal: Journal, kept: Guesses) -> Shaped:
    types = rows.columns()
    of_baskets = clues.of_baskets(types, settings)
    if (split := lists.find_split(rows, settings, kept)) is not None:
        settings = replace(settings, shape="lists")
        lines = lists.to_lines(rows, settings, split, journal)
        return Shaped(lines, settings, Clues(of_baskets), split)
    if not settings.basket and ROW not in types:
        question = roles.which_basket(settings, types, rows.name)
        raise InputError(f"{question}; or --shape lists if each row is one")
    of_lines = clues.of_lines(types, settings, kept)
    lines = _plain_lines(rows, settings, of_lines)
    return Shaped(lines, settings, Clues(of_baskets | of_lines, kept))


def _with_item_type(shaped: Shaped, outline: Relation, rows: Relation) -> Shaped:
    """Reading makes text of some types; but a server's types show only once it has been read."""
    if rows.is_text:
        return shaped
    item = str(shaped.settings.item)
    before, after = (type_of_items(each.columns()[item]) for each in (outline, rows))
    return replace(shaped, item_type=outline.item_type or before or after)


def type_of_items(column_type: str) -> str | None:
    """The type of a column's items, unless they are text.

    >>> type_of_items("INTEGER[]"), type_of_items("DATE"), type_of_items("VARCHAR")
    ('INTEGER', 'DATE', None)
    """
    item_type = re.sub(r"\[\d*\]$", "", column_type)
    return None if item_type.startswith(("VARCHAR", "ENUM", "JSON")) else item_type


def _plain_lines(rows: Relation, settings: Settings, spare: Mapping[str, str]) -> Relation:
    """Rows that are lines already, with their columns named by role. `spare` are the clues."""
    types = rows.columns()
    item = str(settings.item)
    if NESTED_TYPE.fullmatch(types[item]):
        raise InputError(
            f"column {quoted(item)} holds {types[item]}, and an item must be one value"
        )
    columns = {**key_columns(rows, settings), "item": comparable(item, types[item])}
    for role, name in settings.line_columns().items():
        if role in ("quantity", "revenue", "price"):
            columns[role] = values.numbers(rows, name, settings)
        elif role == "customer":
            columns[role] = comparable(name, types[name])
        else:
            columns[role] = identifier(name)
    for role, name in spare.items():
        sql = identifier(name) if role == "quantity" else comparable(name, types[name])
        columns[clues.column_of(role)] = sql
    return rows.select(columns)
