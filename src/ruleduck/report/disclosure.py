"""A page is passed around, so it names files without their folders, and shows no query."""

import re
from pathlib import PureWindowsPath
from typing import Any

from ruleduck.sources import places

# A query may read another database, and so hold its password.
QUERY = re.compile(r"\b(select|from)\b", re.IGNORECASE)
WITHHELD = "(a query, not shown)"


def source_name(address: str) -> str:
    """
    >>> source_name('["/in/may.csv", "/in/june.csv"]'), source_name("[new] week?.csv")
    ('may.csv and 1 more', '[new] week?.csv')
    """
    source = places.source_at(address) if address.endswith('"]') else address
    if isinstance(source, list):
        return source[0].name + f" and {len(source) - 1:,} more" * (len(source) > 1)
    return PureWindowsPath(source.partition("?")[0] if "://" in source else source).name


def disclosed(value: Any, setting: str) -> Any:
    if isinstance(value, list | tuple):
        return [disclosed(each, setting) for each in value]
    if not isinstance(value, str):
        return value
    if setting == "query" or (setting in ("where", "known") and QUERY.search(value)):
        return WITHHELD
    return source_name(value) if setting == "products" else value
