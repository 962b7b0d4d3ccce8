"""Keeps how loaded files wrote their fractions and dates.

Text is read as it would be together with all earlier files. The table has only their values, so
`load_spellings` has those of their spellings that could matter to a later file.
"""

from collections.abc import Collection

import pyarrow as pa

from ruleduck.store.location import OpenStore


class Spellings:
    """The rows of `load_spellings` for one table."""

    def __init__(self, store: OpenStore, table_name: str) -> None:
        self._session, self._table_name = store.session, table_name
        self._sql = f"{store.schema}.load_spellings"

    def of(self, column: str) -> pa.Table:
        """Return a column's spellings, as a table with the one column `spelling`."""
        return self._session.run(
            f"SELECT spelling FROM {self._sql} WHERE table_name = $table AND column_name = $column",
            {"table": self._table_name, "column": column},
        )

    def add(self, column: str, spellings: pa.Table) -> None:
        self._session.run(
            f"INSERT INTO {self._sql} SELECT $table, $column, spelling FROM ruleduck_spellings",
            {"table": self._table_name, "column": column},
            tables={"ruleduck_spellings": spellings},
        )

    def forget(self, columns: Collection[str]) -> None:
        self._session.run(
            f"DELETE FROM {self._sql} "
            "WHERE table_name = $table AND column_name IN (SELECT unnest($columns::VARCHAR[]))",
            {"table": self._table_name, "columns": list(columns)},
        )

    def forget_all(self) -> None:
        self._session.run(
            f"DELETE FROM {self._sql} WHERE table_name = $table", {"table": self._table_name}
        )
