"""Finds the columns that the user named, or the obvious ones if they named none."""

import re
from collections.abc import Collection

from ruleduck.errors import InputError, listed, quoted, suggestion

_ID = "(id|no|nr|num|number|key|code)?"
USUAL_NAMES = {
    "basket": f"(basket|transaction|txn|order|invoice|receipt|ticket|cart|bill|sale){_ID}|tid",
    "item": f"(item|product|sku|article|stock)s?({_ID}|name|description)|upc|ean|gtin",
}


def _bare(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())


def find_column(wanted: str, columns: Collection[str], owner: str) -> str:
    """A column by its name, in any case and spacing that leaves no doubt."""
    if wanted in columns:
        return wanted
    matches = [name for name in columns if _bare(name) == _bare(wanted)]
    if len(matches) != 1:
        raise InputError(f"{owner} has no column {quoted(wanted)}; {suggestion(wanted, columns)}")
    return matches[0]


def guess_column(role: str, columns: Collection[str], owner: str) -> str:
    """The one column that has a usual name for the role."""
    matches = [name for name in columns if re.fullmatch(USUAL_NAMES[role], _bare(name))]
    if len(matches) != 1:
        raise InputError(
            f"cannot tell which column of {owner} is the {role}; "
            f"give --{role}, one of {listed(matches or columns)}"
        )
    return matches[0]
