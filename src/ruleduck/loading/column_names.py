"""Gives new rows the names that the table has for their columns."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

from ruleduck.db.templates import identifier, literal
from ruleduck.errors import InputError
from ruleduck.loading.parts import Part
from ruleduck.sources.columns import SOURCE_FILE, bare
from ruleduck.sources.relation import Relation
from ruleduck.sources.unread import Scan

# The column that has the place of a row among the new ones. It does not go into the table.
PLACE = "ruleduck_id"
# A column named rowid would hide DuckDB's own, by which rows are deleted, so it is called this.
RENAMED_ROWID = "row_id"


def with_table_names(rows: Relation, parts: Sequence[Part], known: Collection[str]) -> Relation:
    """Return the rows with `source_file`, `PLACE`, and the `known` names for their columns."""
    rows = _with_rowid_renamed(rows)
    names = list(rows.columns())
    if len(parts) > 1:  # Several files are read with the column already, and their paths in it.
        names.remove(SOURCE_FILE)
        source_file = f"{SOURCE_FILE} || {literal(parts[0].suffix)}"
    elif SOURCE_FILE in map(str.lower, names):
        raise InputError(
            f"{rows.name} has a column {SOURCE_FILE}, which ruleduck adds itself; "
            "rename it with --query"
        )
    else:
        source_file = literal(parts[0].name)
    new_names = table_names(names, set(known) - {SOURCE_FILE})
    columns = {new_name: identifier(name) for name, new_name in new_names.items()}
    return rows.select({**columns, SOURCE_FILE: source_file, PLACE: "rowid"})


def is_rowid(name: str) -> bool:
    return name.lower() == "rowid"


def _with_rowid_renamed(rows: Relation) -> Relation:
    """Copy the rows if need be, so that `rowid` is DuckDB's own number of each."""
    names = rows.columns()
    if not any(map(is_rowid, names)):
        return rows
    columns = {RENAMED_ROWID if is_rowid(name) else name: identifier(name) for name in names}
    if len(columns) < len(names):
        raise InputError(f"{rows.name} has both rowid and row_id; rename one with --query")
    return Scan(rows.select(columns)).read(rows.session)


def table_names(names: Collection[str], known: Collection[str]) -> dict[str, str]:
    """Return the table's name for each column. No two columns get the same one.

    Names are matched first whatever their case, and then whatever their spacing too.

    >>> table_names(["unit_price", "QTY"], ["Unit Price", "qty"])
    {'unit_price': 'Unit Price', 'QTY': 'qty'}
    >>> table_names(["unit_price", "UnitPrice"], ["Unit Price"])
    {'unit_price': 'unit_price', 'UnitPrice': 'UnitPrice'}
    """
    matches: dict[str, str] = {}
    for simplify in (str.lower, bare):
        new = _grouped(set(names) - set(matches), simplify)
        old = _grouped(set(known) - set(matches.values()), simplify)
        for simple_name, alike in new.items():
            if len(alike) == 1 and len(old[simple_name]) == 1:
                matches[alike[0]] = old[simple_name][0]
    return {name: matches.get(name, name) for name in names}


def _grouped(names: Iterable[str], simplify: Callable[[str], str]) -> defaultdict[str, list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[simplify(name)].append(name)
    return groups
