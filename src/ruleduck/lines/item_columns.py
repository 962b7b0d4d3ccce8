"""What a run keeps about its items: the columns of `--products`, or the levels of `--hierarchy`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from ruleduck.db.session import Session
from ruleduck.db.templates import render
from ruleduck.lines.products import Products


@dataclass(frozen=True)
class ItemColumns:
    types: Mapping[str, str]
    categories: Sequence[str]
    """The columns that group items, the broadest first."""
    described: pa.Table
    """`item`, and then each of the columns as text. An item may have several rows."""

    @classmethod
    def of_products(cls, products: Products, workspace: Session) -> "ItemColumns":
        described = workspace.run(f"SELECT item, COLUMNS('^column_') FROM {products.table}")
        return cls(products.types, products.categories, described)

    @classmethod
    def of_levels(cls, names: Sequence[str], described: pa.Table) -> "ItemColumns":
        return cls(dict.fromkeys(names, "VARCHAR"), names, described)

    def digest(self, workspace: Session) -> str:
        """Return text that changes with any name or value."""
        sql = "SELECT sum(hash(*COLUMNS(*)))::VARCHAR FROM described"
        total = workspace.run(sql, tables={"described": self.described})[0][0]
        return f"{list(self.types)} {total}"

    def stored_columns(self) -> list[dict[str, Any]]:
        levels = {name: level for level, name in enumerate(self.categories, 1)}
        return [
            {"position": position, "name": name, "type": type_name, "level": levels.get(name)}
            for position, (name, type_name) in enumerate(self.types.items(), 1)
        ]

    def stored_values(
        self, workspace: Session, items: pa.Table, ancestors: pa.Table | None, has_items: bool
    ) -> pa.Table:
        """Return the values of a run's `items`, which are all groups unless it `has_items`."""
        tables = {"described": self.described, "names": items}
        if ancestors is not None:
            tables["ancestors"] = ancestors
        sql = render(
            "lines/item_values",
            columns=self.described.column_names[1:],
            has_items=has_items,
            has_groups=ancestors is not None,
        )
        return workspace.run(sql, tables=tables, step="lines/item_values")
