"""The benchmark's inputs. Each is a table `sales(basket, item)` in a DuckDB file of its own.

The Journey tables are made of a grocer's real sales: The Complete Journey, by dunnhumby (84.51°).
"""

import gzip
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

Lines = tuple[np.ndarray, np.ndarray]
BASKETS_PER_CHUNK = 500_000


@dataclass(frozen=True)
class Workload:
    name: str
    table: str
    support: str
    confidence: str
    max_size: int | None = None
    is_dense: bool = False

    @property
    def is_large(self) -> bool:
        """Whether it has 3 million baskets."""
        return "_3m" in self.table

    @property
    def options(self) -> dict[str, Any]:
        """The keywords for `ruleduck.mine`, which the peers take too."""
        return {
            "min_support": self.support,
            "min_confidence": self.confidence,
            "max_size": self.max_size,
        }


WORKLOADS = [
    Workload("journey-products", "journey_products", "0.0002", "0.5"),
    # This support is 8 baskets, and without a cap on their size there are over 100 million rules.
    Workload("journey-products-low", "journey_products", "0.0001", "0.5", max_size=4),
    Workload("journey-pairs", "journey_products", "0.0001", "0.1", max_size=2),
    Workload("journey-types", "journey_types", "0.002", "0.5"),
    Workload("journey-categories", "journey_categories", "0.001", "0.5"),
    Workload("journey-3M", "journey_3m", "0.0002", "0.5"),
    Workload("retail", "retail", "0.001", "0.5"),
    Workload("retail-low", "retail", "0.0001", "0.5"),
    Workload("online-retail", "online_retail", "0.005", "0.5"),
    Workload("T10I4D100K", "T10I4D100K", "0.001", "0.5"),
    Workload("groceries-200k", "groceries_200k", "0.0003", "0.5"),
    Workload("categories", "categories", "0.002", "0.5"),
    Workload("mushroom", "mushroom", "0.1", "0.9", is_dense=True),
    Workload("chess", "chess", "0.5", "0.9", is_dense=True),
    Workload("retail-3M", "retail_3m", "0.001", "0.5"),
    Workload("retail-3M-low", "retail_3m", "0.0001", "0.5"),
    Workload("shop-3M", "shop_3m", "0.0005", "0.5"),
    Workload("shop-3M-text-keys", "shop_3m_text_keys", "0.0005", "0.5"),
    Workload("shop-3M-shuffled", "shop_3m_shuffled", "0.0005", "0.5"),
    Workload("shop-3M-repeats", "shop_3m_repeats", "0.0005", "0.5"),
]


def fimi(data: Path, name: str) -> Lines:
    with gzip.open(data / "baskets" / f"{name}.dat.gz", "rt") as file:
        baskets = [np.array(line.split(), int) for line in file]
    return np.repeat(np.arange(len(baskets)), list(map(len, baskets))), np.concatenate(baskets)


def groceries(data: Path) -> Lines:
    columns = duckdb.read_csv(str(data / "sales" / "groceries_long.csv")).fetchnumpy()
    return np.unique(columns["basket_id"], return_inverse=True)[1], columns["item"]


def gather(starts: np.ndarray, lengths: np.ndarray) -> Lines:
    """For some ranges laid end to end: the range that each element is from, and the element."""
    owners = np.repeat(np.arange(len(starts)), lengths)
    return owners, (starts - np.cumsum(lengths) + lengths)[owners] + np.arange(len(owners))


def resampled(lines: Lines, n_baskets: int, swapped: float) -> Lines:
    """Baskets drawn with replacement, with a share of their items swapped for random lines'."""
    random = np.random.default_rng(0)
    lengths = np.bincount(lines[0])
    drawn = random.integers(len(lengths), size=n_baskets)
    baskets, places = gather((np.cumsum(lengths) - lengths)[drawn], lengths[drawn])
    swap = random.random(len(places)) < swapped
    places[swap] = random.integers(len(lines[1]), size=swap.sum())
    return baskets, lines[1][places]


def shop(n_baskets: int, seed: int = 0, n_items: int = 50_000) -> Iterator[Lines]:
    """Ten lines a basket on average: Zipf-distributed items, and 2,000 bundles bought in part."""
    random = np.random.default_rng(seed)

    def zipf(size: int, among: int) -> np.ndarray:
        weights = np.cumsum(1 / (np.arange(among) + 5))
        return np.searchsorted(weights, random.random(size) * weights[-1])

    bundle_sizes = random.integers(2, 7, size=2_000)
    bundled = zipf(bundle_sizes.sum(), n_items)
    for first in range(0, n_baskets, BASKETS_PER_CHUNK):
        keys = np.arange(first, min(first + BASKETS_PER_CHUNK, n_baskets))
        loose = np.repeat(keys, random.geometric(1 / 7, len(keys)))
        bundles = zipf(len(keys), len(bundle_sizes))
        starts = np.cumsum(bundle_sizes) - bundle_sizes
        owners, places = gather(starts[bundles], bundle_sizes[bundles])
        bought = random.random(len(owners)) < 0.75
        baskets = np.concatenate([loose, keys[owners[bought]]])
        items = np.concatenate([zipf(len(loose), n_items), bundled[places[bought]]])
        order = np.argsort(baskets, kind="stable")
        yield baskets[order], items[order]


def categories(n_baskets: int = 190_000, n_items: int = 252) -> Lines:
    """Middle density: few items, and some baskets that hold a good part of them."""
    random = np.random.default_rng(0)
    lengths = np.minimum(np.ceil(random.lognormal(1.55, 1.1, n_baskets)), 90).astype(int)
    baskets = np.repeat(np.arange(n_baskets), lengths)
    weights = np.cumsum(1 / (np.arange(n_items) + 6) ** 1.15)
    return baskets, np.searchsorted(weights, random.random(len(baskets)) * weights[-1])


def _chunks(table: str, data: Path) -> Iterator[Lines]:
    made: dict[str, Callable[[], Lines]] = {
        "groceries_200k": lambda: resampled(groceries(data), 200_000, 0),
        "categories": categories,
        "retail_3m": lambda: resampled(fimi(data, "retail"), 3_000_000, 0.2),
    }
    if table.startswith("shop_"):
        return shop(int(table.split("_")[1].removesuffix("m")) * 1_000_000)
    return iter([made.get(table, lambda: fimi(data, table))()])


JOURNEY_BY = """
    SELECT basket_id AS basket, {group} AS item
    FROM journey_lines JOIN journey_products USING (product_id)
    WHERE item IS NOT NULL
    ORDER BY journey_lines.file_row_number
"""
# Each copy has keys of its own, and lacks a different tenth of the lines.
JOURNEY_COPIES = """
    SELECT copy * 100_000_000_000 + basket_id AS basket, product_id AS item, {details}
    FROM journey_lines LEFT JOIN journey_products USING (product_id), range(40) AS copies(copy)
    WHERE hash(copy * 1_000_000 + journey_lines.file_row_number) % 10 > 0
    ORDER BY copy, journey_lines.file_row_number
"""
JOURNEY_DETAILED = """
    SELECT basket_id AS basket, product_id AS item, {details}
    FROM journey_lines LEFT JOIN journey_products USING (product_id)
    ORDER BY journey_lines.file_row_number
"""
DETAILS = """
    transaction_timestamp AS sold_at,
    concat_ws(' ', product_type, package_size, product_id) AS label,
    quantity,
    round(sales_value / greatest(quantity, 1), 2) AS price,
    household_id + {first_household} AS customer
"""
# The tables that come from Parquet files in the data's folder `sales`.
FROM_FILES = {
    "online_retail": (
        "SELECT InvoiceNo AS basket, StockCode AS item FROM online_retail WHERE Quantity > 0"
    ),
    "journey_products": "SELECT basket_id AS basket, product_id AS item FROM journey_lines",
    "journey_types": JOURNEY_BY.format(group="product_type"),
    "journey_categories": JOURNEY_BY.format(group="product_category"),
    "journey_3m": JOURNEY_COPIES.format(details=""),
    "journey_products_detailed": JOURNEY_DETAILED.format(details=DETAILS.format(first_household=0)),
    "journey_3m_detailed": JOURNEY_COPIES.format(
        details=DETAILS.format(first_household="copy * 10_000")
    ),
}
# The tables that change their generated `lines`.
FROM_LINES = {
    "shop_3m_text_keys": "SELECT 'R-' || md5(basket::VARCHAR)[:14] AS basket, item FROM lines",
    "shop_3m_shuffled": "FROM lines ORDER BY hash(basket, item)",
    "shop_3m_repeats": (
        "SELECT basket, unnest(repeat([item], 1 + (basket + item) % 3 // 2)) AS item FROM lines"
    ),
}


def _register_files(connection: duckdb.DuckDBPyConnection, data: Path) -> None:
    for path in (data / "sales").glob("*.parquet"):
        connection.register(path.stem, connection.read_parquet(str(path), file_row_number=True))


def _register_lines(connection: duckdb.DuckDBPyConnection, chunks: Iterator[Lines]) -> None:
    batches = (pa.record_batch(list(chunk), ["basket", "item"]) for chunk in chunks)
    first = next(batches)
    reader = pa.RecordBatchReader.from_batches(first.schema, chain([first], batches))
    connection.register("lines", reader)


def prepare(table: str, data: Path, work: Path) -> Path:
    """The file for a table, which is made on first use."""
    path, draft = work / f"{table}.duckdb", work / f"{table}-draft.duckdb"
    if path.exists():
        return path
    draft.unlink(missing_ok=True)
    with duckdb.connect(draft) as connection:
        connection.execute("SET enable_progress_bar = false")
        if table in FROM_FILES:
            _register_files(connection, data)
            select = FROM_FILES[table]
        else:
            _register_lines(connection, _chunks(table, data))
            select = FROM_LINES.get(table, "FROM lines")
        connection.execute(
            f"CREATE TABLE sales AS SELECT * REPLACE (item::VARCHAR AS item) FROM ({select})"
        )
    return draft.rename(path)
