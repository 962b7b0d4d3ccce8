"""Finds the columns that the user named, or the obvious ones if they named none."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from ruleduck.errors import InputError, quoted, suggestion

SOURCE_FILE = "source_file"

_ID = "(id|no|nr|num|number|key|code|#)"
_BASKET = "(basket|transaction|txn|order|invoice|receipt|ticket|cart|bill|sale)"
_ITEM = "(item|product|sku|article|stock)"
USUAL_NAMES = {
    "basket": f"{_BASKET}{_ID}?|tid",
    "item": f"{_ITEM}s?({_ID}|name|description|list)?|upc|ean|gtin",
    "numbered item": rf"{_ITEM}{_ID}?\d+",
    "quantity": "(item|order|line)?(quantity|qty|units)",
    "label": f"{_ITEM}?(name|description|title)",
    "time": f"({_BASKET}|sales|purchase)?(date|day|datetime|timestamp)"
    "|(sold|ordered|purchased)(at|on)",
    "row number": r"id|index|row|unnamed:0",
}


def bare(name: str) -> str:
    """A name without its case and spacing."""
    return re.sub(r"[\s_.-]", "", unicodedata.normalize("NFKC", name).casefold())


def usual(role: str, columns: Iterable[str]) -> list[str]:
    """The columns that have a usual name for the role.

    >>> usual("basket", ["Invoice No.", "InvoiceDate"])
    ['Invoice No.']
    """
    return [name for name in columns if re.fullmatch(USUAL_NAMES[role], bare(name))]


def is_code(name: str) -> bool:
    """Whether a column's name says that its values identify things.

    >>> [name for name in ("CustomerID", "zip_code", "paid", "sku") if is_code(name)]
    ['CustomerID', 'zip_code', 'sku']
    """
    last_word = re.split(r"[\s_.-]+|(?<=[a-z])(?=[A-Z])", name.strip(" ."))[-1]
    return bool(
        re.fullmatch(_ID, last_word.casefold())
        or any(usual(role, [name]) for role in ("basket", "item", "numbered item"))
    )


def find_column(wanted: str, columns: Collection[str], owner: str) -> str:
    """A column by its name, in any case and spacing that leaves no doubt."""
    if wanted in columns:
        return wanted
    matches = [name for name in columns if bare(name) == bare(wanted)]
    if len(matches) != 1:
        raise InputError(f"{owner} has no column {quoted(wanted)}; {suggestion(wanted, columns)}")
    return matches[0]


def find_columns(wanted: Iterable[str], columns: Collection[str], owner: str) -> list[str]:
    """Columns by name, where `FIRST..LAST` is a range.

    >>> find_columns(["b..d", "a"], "abcde", "the table")
    ['a', 'b', 'c', 'd']
    """
    names, found = list(columns), set()
    for each in wanted:
        ends = [each] if each in names else each.split("..", 1)
        places = [names.index(find_column(end, names, owner)) for end in ends]
        found.update(names[min(places) : max(places) + 1])
    return [name for name in names if name in found]


def distinct_names(headings: Iterable[str]) -> dict[str, str]:
    """Each heading under a name that SQL can tell from the others.

    >>> distinct_names(["", "tea", "Tea"])
    {'column1': '', 'tea': 'tea', 'Tea_3': 'Tea'}
    """
    names: dict[str, str] = {}
    taken = set()
    for place, heading in enumerate(headings, 1):
        name = heading or f"column{place}"
        while name.lower() in taken:
            name += f"_{place}"
        taken.add(name.lower())
        names[name] = heading
    return names
