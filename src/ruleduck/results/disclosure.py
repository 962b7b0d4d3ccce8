"""Pages and workbooks are passed around, so they show no folder and no query."""

import re
from pathlib import Path, PureWindowsPath
from typing import Any

from ruleduck.results.stored import StoredRun
from ruleduck.settings.mining import INCIDENTAL
from ruleduck.sources.source import Paths, source_at

# A query may read another database, and so hold its password.
QUERY = re.compile(r"\b(select|from)\b", re.IGNORECASE)
WITHHELD = "(a query, not shown)"
# In quotes, before a file's name with a suffix: as in "/in/may.csv" or 'C:\in\may.csv'.
FOLDER = re.compile(
    r"""(["'])(?:[A-Za-z]:|~|\w+:/)?[/\\](?:(?!\1).)*[/\\](?=(?:(?!\1).)+\.\w+[^"']*\1)"""
)


def source_name(address: str) -> str:
    """
    >>> source_name('["/in/may.csv", "/in/june.csv"]'), source_name("[new] week?.csv")
    ('may.csv and 1 more', '[new] week?.csv')
    """
    if (
        address.endswith('"]')
        and isinstance(source := source_at(address), Paths)
        and source.is_list
    ):
        first, *others = source.names
        name = Path(first).name
        return f"{name} and {len(others):,} more" if others else name
    return PureWindowsPath(address.partition("?")[0] if "://" in address else address).name


def disclosed(value: Any, setting: str) -> Any:
    if isinstance(value, list | tuple):
        return [disclosed(each, setting) for each in value]
    if not isinstance(value, str):
        return value
    if setting == "query" or (setting in ("where", "known") and QUERY.search(value)):
        return WITHHELD
    return source_name(value) if setting == "products" else without_folders(value)


def without_folders(text: str) -> str:
    """
    >>> without_folders('Using "and/or" of "/in/Bob\\'s/may.csv" and "/in/june.xlsx [sales]".')
    'Using "and/or" of "may.csv" and "june.xlsx [sales]".'
    """
    return FOLDER.sub(r"\1", text)


def public_settings(run: StoredRun) -> dict[str, Any]:
    """The settings that had a say in what the run found, as they may be shown."""
    unseen = (*INCIDENTAL, *(("max_itemsets", "max_rules") if run.kind == "mine" else ()))
    return {
        name: disclosed(value, name) for name, value in run.settings.items() if name not in unseen
    }
