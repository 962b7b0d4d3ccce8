"""Items that share one cell: a list, delimited text, or a list of records."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ruleduck.db.session import Session, blaming
from ruleduck.db.templates import identifier, render
from ruleduck.errors import InputError, listed, quoted
from ruleduck.journal import Journal
from ruleduck.lines import counted_items
from ruleduck.lines.clues import Guesses
from ruleduck.lines.keys import key_columns
from ruleduck.settings.baskets import BasketSettings
from ruleduck.sources import record_text
from ruleduck.sources.columns import ROW, SOURCE_FILE, bare, usual
from ruleduck.sources.relation import Relation, comparable
from ruleduck.sources.unread import Ready, Unread

HEADLESS_COLUMN = "items"
SEPARATORS = ",;|\n"
# The ways to split a cell, apart from at a character.
LIST = "list"
JSON = "json"
BRACKETS = "brackets"
NAMED_SPLITS = (LIST, JSON, BRACKETS)
# At the separator, but only where a count follows it.
COUNTS = "counts"
RECORDS_TYPE = re.compile(r"STRUCT\(.*\)\[\]")
SAMPLED_CELLS = 1000
# Fewer cells with a separator than this are names that happen to hold one.
LEAST_SHARE_SPLIT = 0.05
NEARLY_UNIQUE = 0.9
BRACKETED = re.compile(r"(?s)\[.*\]|\{.*\}|(frozenset)?\(\{?['\"].*\)")
# No item is named like this, so one such cell shows that the column holds lists.
PRINTED_LIST = re.compile(r"""(?s)\[\s*(['"].*['"]|\d+(\s+\d+)+)\s*\]""")


def flattened(
    source: Unread, settings: BasketSettings, workspace: Session
) -> tuple[Unread, dict[str, str]]:
    """A row for each record in a list of records, as in {"id": 1, "lines": [{"sku": "a"}]}."""
    types = source.outline.columns()
    nested = [name for name, type_name in types.items() if RECORDS_TYPE.fullmatch(type_name)]
    others = [name for name in types if name not in nested]
    has_item = bare(settings.item) in map(bare, others) if settings.item else usual("item", others)
    if len(nested) != 1 or has_item or settings.shape not in (None, "lines"):
        return source, types
    rows = source.read(workspace)
    sql = render("lines/flatten", rows=rows.sql, column=nested[0], row=ROW)
    records = source.nested(replace(rows, sql=f"({sql})")).read(workspace)
    return Ready(records, source.is_ordered), records.columns()


def with_records_parsed(
    source: Unread, rows: Relation, item: str, workspace: Session
) -> Relation | None:
    """The whole source, if its item column turns out to be text that spells lists of records.

    `rows` are the columns of it that have been read.
    """
    if rows.columns()[item] not in ("VARCHAR", "JSON") or ROW in rows.columns():
        return None
    if not any(map(record_text.is_records, _sampled_cells(rows, item, is_from_all=False))):
        return None
    whole = source.read(workspace) if source.can_be_read_again else rows
    if (records := record_text.as_records(whole, item)) is None:
        raise InputError(
            f"column {quoted(item)} holds lists of records, and not all are valid JSON"
        )
    columns = {name: identifier(name) for name in whole.columns()}
    return whole.select(columns | {item: records})


def find_split(rows: Relation, settings: BasketSettings, kept: Guesses) -> str | None:
    """How to split the cells of the item column, or None if each is one item."""
    item = str(settings.item)
    types = rows.columns()
    if settings.shape == "lines":
        return None
    if types[item] in ("JSON", "JSON[]"):
        split = JSON
    elif _is_list_of_values(types[item]):
        split = LIST
    elif settings.item_separator:
        split = settings.item_separator
    elif types[item] != "VARCHAR" or ROW in types:
        return None
    else:
        is_kept = settings.shape is None and kept.get("split", LIST) not in (LIST, JSON)
        found = kept["split"] if is_kept else _apparent_split(rows, settings, types)
        if found is None:
            return None
        split = found
    refuse_line_options(settings)
    return split


def _is_list_of_values(type_name: str) -> bool:
    has_nested_elements = re.match(r"STRUCT|MAP|.*\]\[", type_name)
    return type_name.endswith("]") and not has_nested_elements


def refuse_line_options(settings: BasketSettings) -> None:
    if option := settings.line_option():
        raise InputError(
            f"{option} needs a line for each item, and {quoted(settings.item)} holds lists"
        )


def _apparent_split(rows: Relation, settings: BasketSettings, types: dict[str, str]) -> str | None:
    """How the text of the item column seems to hold several items, if it does."""
    key = ", ".join(identifier(name) for name in (settings.by, *settings.basket_columns) if name)
    keys_per_row = _keys_per_row(rows, key) if settings.basket else 0
    has_row_per_key = keys_per_row >= NEARLY_UNIQUE
    may_be_baskets = not settings.basket or has_row_per_key
    cells = _sampled_cells(rows, str(settings.item), is_from_all=may_be_baskets)
    is_only_column = set(types) - {SOURCE_FILE} == {settings.item}
    is_certain = settings.shape is not None or is_only_column

    shares = {mark: sum(mark in cell for cell in cells) / (len(cells) or 1) for mark in SEPARATORS}
    is_bracketed = (is_certain or shares[","]) and all(map(BRACKETED.fullmatch, cells))
    if is_bracketed or any(map(PRINTED_LIST.fullmatch, cells)):
        return BRACKETS

    largest_share = max(shares.values())
    marks = [mark for mark, share in shares.items() if share and share >= largest_share / 2]
    if not marks:
        return "," if is_certain else None
    if not is_certain:
        if largest_share < LEAST_SHARE_SPLIT:
            return None
        has_loose_parts = _parts_stand_alone(cells, marks[0])
        # Left whole, cells under keys that never repeat would make baskets of one item.
        is_certain = keys_per_row == 1 if settings.basket else has_loose_parts
        if not (is_certain or has_loose_parts or has_row_per_key):
            return None
    if not is_certain or len(marks) > 1:
        example = next(cell for cell in cells if marks[0] in cell)
        raise InputError(
            f"cannot tell how many items {quoted(example[:60])} in column {quoted(settings.item)} "
            f"is; give --item-separator, one of {listed(marks)}, or --shape lines if it is one"
        )
    return marks[0]


def _sampled_cells(rows: Relation, column: str, is_from_all: bool) -> list[str]:
    """Some cells of a column: the first, or ones from all over it, which takes a whole pass."""
    sql = render("lines/some_cells", rows=rows.sql, column=column, is_from_all=is_from_all)
    cells: list[str] = rows.session.run(sql, {"most": SAMPLED_CELLS})[0].to_pylist()
    return cells


def _keys_per_row(rows: Relation, key: str) -> float:
    """The distinct keys over the rows. The first rows nearly always show that keys repeat."""
    for some in (f"(FROM {rows.sql} LIMIT {100 * SAMPLED_CELLS})", rows.sql):
        sql = f"SELECT count(DISTINCT ({key})) / greatest(count(*), 1) FROM {some}"
        share: float = rows.session.value(sql)
        if share < NEARLY_UNIQUE:
            break
    return share


def _parts_stand_alone(cells: Sequence[str], mark: str) -> bool:
    """Whether most parts are cells by themselves too, which the parts of a name are not."""
    parts = [part.strip() for cell in cells if mark in cell for part in cell.split(mark)]
    whole = set(cells)
    return 2 * sum(part in whole for part in parts) > len(parts)


def to_lines(rows: Relation, settings: BasketSettings, split: str, journal: Journal) -> Relation:
    """A line for each item in the cells, which are split as `find_split` has said."""
    item = str(settings.item)
    key = key_columns(rows, settings)
    if rows.is_headless and item == HEADLESS_COLUMN:
        journal.notice(f"Reading {rows.name} as a basket a line, with no header (--shape baskets).")
    elif not settings.item_separator:
        how = "lists" if split in NAMED_SPLITS else f"lists split at {quoted(split)}"
        each = "" if settings.basket else ", and each row as a basket"
        journal.notice(f"Reading column {quoted(item)} as {how}{each} (--shape lists).")
    element = "VARCHAR"
    if split == LIST:
        element, _, _ = rows.columns()[item].rpartition("[")
    values = {} if split in NAMED_SPLITS else {"separator": split}
    may_have_counts = element == "VARCHAR" and not settings.plain
    if values and may_have_counts and counted_items.all_start_with_count(rows, item):
        # A name may then hold the separator, as only a count can start the next item.
        escaped_separator = rf"\x{{{ord(split):x}}}"
        values = {"next_item": rf"{escaped_separator}\s*({counted_items.STARTS_WITH_COUNT})"}
        split = COUNTS
    sql = render(
        "lines/split",
        rows=rows.select({**key, "cell": identifier(item)}).sql,
        split=split,
        item=comparable("item", element),
        is_text=split != LIST,
    )
    with blaming(f"cannot read column {quoted(item)} as lists"):
        lines = rows.kept(sql, values)
    return counted_items.with_quantities(lines, journal) if may_have_counts else lines
