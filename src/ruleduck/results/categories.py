"""Finds the columns that a run has kept about its items, and the items that have some value."""

from functools import cached_property
from typing import Any

from ruleduck.db.templates import render
from ruleduck.errors import InputError, suggestion
from ruleduck.results.names import matching
from ruleduck.sources.columns import bare, find_column
from ruleduck.store.location import OpenStore


class Categories:
    def __init__(self, store: OpenStore, run_id: int) -> None:
        self._store = store
        self._run_id = run_id
        sql = f"FROM {store.schema}.stored_item_columns WHERE run_id = $id ORDER BY level ASC"
        self._columns = {row["name"]: row for row in store.session.rows(sql, id=run_id)}

    def main_column(self, above: str | None = None) -> str | None:
        """Name the column that a manager means by a category, among those `above` a level."""
        levels = [name for name, column in self._columns.items() if column["level"]]
        if above is not None:
            levels = levels[: list(map(bare, levels)).index(bare(above))]
        so_named = [name for name in levels if "categor" in bare(name)]
        return next(iter(so_named + levels[-1:]), None)

    def position_of(self, name: str) -> int:
        self._check_has_columns()
        found = find_column(name, self._columns, f"run {self._run_id}'s table of products")
        return int(self._columns[found]["position"])

    def ids_in(self, wanted: str) -> list[int]:
        """Return the items that have a value, or `column=value`. Case counts only if it must."""
        for fold in (str, str.casefold):
            ids_by_name: dict[str, list[int]] = {}
            for row in self._values:
                for name in (row["value"], f"{row['name']}={row['value']}"):
                    ids_by_name.setdefault(fold(name), []).extend(row["item_ids"])
            if found := matching(fold(wanted), ids_by_name):
                return sorted({item_id for name in found for item_id in ids_by_name[name]})
        return []

    def knows(self, wanted: str) -> bool:
        return bool(self._columns and self.ids_in(wanted))

    def hint(self, wanted: str) -> str:
        column, is_qualified, _ = wanted.partition("=")
        if is_qualified and column in self._columns:
            rows = [row for row in self._values if row["name"] == column]
            return suggestion(wanted, [f"{column}={row['value']}" for row in rows])
        of_categories = [row for row in self._values if self._columns[row["name"]]["level"]]
        return suggestion(wanted, [row["value"] for row in of_categories or self._values])

    @cached_property
    def _values(self) -> list[dict[str, Any]]:
        self._check_has_columns()
        sql = render("results/item_values", schema=self._store.schema)
        return self._store.session.rows(sql, run_id=self._run_id)

    def _check_has_columns(self) -> None:
        if not self._columns:
            raise InputError(
                f"run {self._run_id} knows no categories; mine with --products or --hierarchy"
            )
