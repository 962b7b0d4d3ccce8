"""Pages and workbooks are passed around, so they show no folder and no query."""

import re
from pathlib import Path, PureWindowsPath
from typing import Any

from ruleduck.results.stored import StoredRun
from ruleduck.settings.mining import INCIDENTAL
from ruleduck.sources.places import file_before_column
from ruleduck.sources.source import Paths, source_at

# A query may read another database, and so hold its password.
QUERY = re.compile(r"\b(select|from)\b", re.IGNORECASE)
WITHHELD = "(a query, not shown)"
FOLDER = re.compile(
    r"""
    (?P<quote> ["'] )
    (?: [A-Za-z]: | ~ | \w+:/ )?                      # A drive, a home or a scheme, if any
    [/\\] (?: (?!(?P=quote)). )* [/\\]                # The folders
    (?= (?: (?!(?P=quote)). )+ \.\w+ [^"']* (?P=quote) )  # Then a name with a suffix, which stays
    """,
    re.VERBOSE,
)


def source_name(address: str) -> str:
    """Return the last part of a source's address.

    >>> source_name('["/in/may.csv", "/in/june.csv"]'), source_name("[new] week?.csv")
    ('may.csv and 1 more', '[new] week?.csv')
    """
    source = source_at(address) if address.endswith('"]') else None
    if isinstance(source, Paths) and source.is_list:
        first, *others = source.names
        name = Path(first).name
        return f"{name} and {len(others):,} more" if others else name
    if "://" in address:
        address = address.partition("?")[0]  # A URL's parameters may hold a secret.
    return PureWindowsPath(address).name  # This kind of path is cut at either kind of slash.


def disclosed(value: Any, setting: str) -> Any:
    """Return a setting's value as it may be shown."""
    if isinstance(value, list | tuple):
        return [disclosed(each, setting) for each in value]
    if not isinstance(value, str):
        return value
    may_hold_subquery = setting in ("where", "known")
    if setting == "query" or (may_hold_subquery and QUERY.search(value)):
        return WITHHELD
    is_place = setting == "products" or (setting == "context" and file_before_column(value))
    return source_name(value) if is_place else without_folders(value)


def without_folders(text: str) -> str:
    """Cut each quoted path in a text down to its file's name.

    >>> without_folders('Using "and/or" of "/in/Bob\\'s/may.csv" and "/in/june.xlsx [sales]".')
    'Using "and/or" of "may.csv" and "june.xlsx [sales]".'
    """
    return FOLDER.sub(r"\g<quote>", text)


def public_settings(run: StoredRun) -> dict[str, Any]:
    """Return the settings that had a say in what the run found, as they may be shown."""
    unseen = set(INCIDENTAL)
    if run.kind == "mine":  # There they are only safety limits.
        unseen |= {"max_itemsets", "max_rules"}
    return {
        name: disclosed(value, name) for name, value in run.settings.items() if name not in unseen
    }
