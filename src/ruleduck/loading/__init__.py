"""Copies a source into a DuckDB table, where each row remembers the file that it came from.

`parts` names a source's files, `plans` finds those that changed, `columns` fits their rows to the
table, `restating` finds the rows that they replace, and `loader` does it all in one transaction.
"""

from ruleduck.loading.loader import Loaded, load

__all__ = ["Loaded", "load"]
