"""Real sales as arrays, to be shuffled, halved and tested without any of ruleduck's own code."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

ANONYMOUS = -1
SHUFFLING_ROUNDS = 40

JOURNEY = """
    SELECT basket_id AS basket, {item} AS item, household_id AS customer
    FROM read_parquet($folder || '/journey_lines.parquet') AS lines
    JOIN read_parquet($folder || '/journey_products.parquet') AS products USING (product_id)
"""
QUERIES = {
    "Groceries": """
        SELECT basket_id AS basket, item, NULL AS customer
        FROM read_csv($folder || '/groceries_long.csv')
    """,
    "Online Retail": """
        SELECT InvoiceNo AS basket, StockCode AS item, CustomerID AS customer
        FROM read_parquet($folder || '/online_retail.parquet')
        WHERE Quantity > 0
    """,
    "Journey categories": JOURNEY.format(item="product_category"),
    "Journey types": JOURNEY.format(item="product_type"),
    "Journey products": JOURNEY.format(item="product_id"),
}
NUMBERED = f"""
    SELECT DISTINCT
        dense_rank() OVER (ORDER BY basket) - 1 AS basket,
        dense_rank() OVER (ORDER BY item) - 1 AS item,
        if(customer IS NULL, {ANONYMOUS}, dense_rank() OVER (ORDER BY customer)) AS customer
    FROM ({{query}})
    WHERE item IS NOT NULL
    ORDER BY ALL
"""


@dataclass(frozen=True)
class Sales:
    """Each array has a value for each line. No basket has an item twice."""

    baskets: np.ndarray
    items: np.ndarray
    customers: np.ndarray

    @classmethod
    def read(cls, name: str, data: Path) -> "Sales":
        sql = NUMBERED.format(query=QUERIES[name])
        with duckdb.connect() as connection:
            return cls(
                *connection.execute(sql, {"folder": str(data / "sales")}).fetchnumpy().values()
            )

    def table(self) -> pa.Table:
        """Return the lines, with a column of customers if any is known."""
        columns = {"basket": self.baskets, "item": self.items}
        if (self.customers != ANONYMOUS).any():
            columns["customer"] = pa.array(self.customers, mask=self.customers == ANONYMOUS)
        return pa.table(columns)

    def shuffled(self, seed: int = 0, within_customers: bool = False) -> "Sales":
        """Swap items between baskets, keeping each basket's size and each item's count.

        The customers are left out, as they could only make a false finding harder. Swaps
        `within_customers` also keep what each of them has bought.
        """
        random = np.random.default_rng(seed)
        items, of_baskets = self.items.copy(), self.baskets * (self.items.max() + 1)
        for _ in range(SHUFFLING_ROUNDS):
            swaps = random.permutation(len(items))[: len(items) // 2 * 2]
            if within_customers:
                swaps = swaps[np.argsort(self.customers[swaps], kind="stable")].reshape(-1, 2).T
                swaps = swaps[:, np.equal(*self.customers[swaps])]
            swaps = swaps.reshape(2, -1)
            new_lines = of_baskets[swaps] + items[swaps[::-1]]
            all_lines = np.concatenate([new_lines.ravel(), of_baskets + items])
            _, places, counts = np.unique(all_lines, return_inverse=True, return_counts=True)
            is_unique = counts[places[: new_lines.size]].reshape(2, -1) == 1
            swaps = swaps[:, is_unique.all(axis=0)]
            items[swaps] = items[swaps[::-1]]
        return replace(self, items=items, customers=np.full(len(items), ANONYMOUS))

    def halves(self, seed: int = 0) -> tuple["Sales", "Sales"]:
        """Deal the customers out at random. An anonymous basket is a customer of its own."""
        is_known = self.customers != ANONYMOUS
        owners = np.where(is_known, self.customers, self.customers.max() + 1 + self.baskets)
        is_first = (np.random.default_rng(seed).random(owners.max() + 1) < 0.5)[owners]
        return self._where(is_first), self._where(~is_first)

    def _where(self, is_chosen: np.ndarray) -> "Sales":
        return Sales(self.baskets[is_chosen], self.items[is_chosen], self.customers[is_chosen])

    def count_and_expectation(self, one: int, other: int) -> tuple[int, float]:
        """Count the baskets with two items, and say how many the sizes of the baskets explain.

        In each class of sizes s, that is a * b * sum(s * (s - 1)) / sum(s) ** 2, where a and b of
        its baskets hold each item. It is not quite ruleduck's formula, and so checks that too.
        """
        if one not in self._holders or other not in self._holders:
            return 0, 0
        ours, theirs = self._holders[one], self._holders[other]
        n_classes = len(self._weights)
        a, b = (np.bincount(self._classes[each], minlength=n_classes) for each in (ours, theirs))
        return len(np.intersect1d(ours, theirs, assume_unique=True)), float(a * b @ self._weights)

    @cached_property
    def _holders(self) -> dict[int, np.ndarray]:
        order = np.argsort(self.items, kind="stable")
        items, starts = np.unique(self.items[order], return_index=True)
        return dict(zip(items.tolist(), np.split(self.baskets[order], starts[1:]), strict=True))

    @cached_property
    def _classes(self) -> np.ndarray:
        """Each size up to 15 is a class, and larger ones are 15% wide."""
        sizes = np.bincount(self.baskets)
        wide_classes = 16 + np.log(sizes.clip(16) / 16) // np.log(1.15)
        return np.where(sizes <= 15, sizes, wide_classes).astype(int)

    @cached_property
    def _weights(self) -> np.ndarray:
        sizes = np.bincount(self.baskets)
        n_places = np.bincount(self._classes, sizes)
        return np.bincount(self._classes, sizes * (sizes - 1)) / n_places.clip(1) ** 2
