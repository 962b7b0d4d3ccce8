"""Copies a source into a DuckDB table, where each row remembers the file that it came from.

`loader` takes these steps, and writes in one transaction:

1. `parts` names the source's files, and `plans` finds by their digests those that have changed.
2. `column_names` and `fitting` give the new rows the names and the types of the table's columns.
3. `restating` finds the rows that they replace, by the receipts that `keys` finds in them.
4. `table` deletes and inserts rows, `records` notes what it holds, and `outcomes` reports that.
"""

from ruleduck.loading.loader import load
from ruleduck.loading.outcomes import Loaded

__all__ = ["Loaded", "load"]
