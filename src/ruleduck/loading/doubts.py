"""What a load says when it stops because it cannot tell what a file restates.

Where a function takes `other`, that is the source with the old rows, or None for the file itself.
"""

from ruleduck.errors import counted, quoted
from ruleduck.loading.keys import Key
from ruleduck.loading.parts import Part
from ruleduck.loading.records import Record
from ruleduck.loading.sameness import Evidence


def without_key(part: Part, record: Record) -> str:
    return (
        f"{quoted(part.name)} has changed, and has no date or basket to tell what it restates of "
        f"its {counted(record.n_found_rows, 'row')} in the table; give --overlap replace if it "
        "corrects its last content, --overlap keep if all its rows are further sales, or name the "
        "columns with --time or --basket"
    )


def same_sales(part: Part, other: str | None, found: Evidence, key: Key) -> str:
    shared = counted(found.n_shared, "day" if key.is_by_day else "basket")
    return (
        f"{quoted(part.name)} has {shared} in common with {_owner(other)}, and the lines do not "
        "show whether these are the same sales; give --overlap replace if they are, or "
        "--overlap keep if they are further sales"
    )


def missing_rows(part: Part, other: str | None, n_rows: int) -> str:
    return (
        f"{quoted(part.name)} restates sales of {_owner(other)}, but lacks "
        f"{counted(n_rows, 'row')} among them; give --overlap replace if what it lacks was voided, "
        "or --overlap keep if the file is only a part, or was cut short"
    )


def torn_last_line(part: Part) -> str:
    return (
        f"{quoted(part.name)} seems to be cut short in its last line; load it when it is complete, "
        "or give --overlap replace if it is"
    )


def _owner(other: str | None) -> str:
    return quoted(other) if other else "its earlier content"
