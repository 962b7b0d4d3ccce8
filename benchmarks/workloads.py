"""The benchmark's inputs. Each is a table `sales(basket, item)` in a DuckDB file of its own."""

import gzip
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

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

    @property
    def is_large(self) -> bool:
        return "_3m" in self.table


WORKLOADS = [
    Workload("retail", "retail", "0.001", "0.5"),
    Workload("retail-low", "retail", "0.0001", "0.5"),
    Workload("online-retail", "online_retail", "0.005", "0.5"),
    Workload("T10I4D100K", "T10I4D100K", "0.001", "0.5"),
    Workload("groceries-200k", "groceries_200k", "0.0003", "0.5"),
    Workload("categories", "categories", "0.002", "0.5"),
    Workload("mushroom", "mushroom", "0.1", "0.9"),
    Workload("chess", "chess", "0.5", "0.9"),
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


SELECTS = {
    "online_retail": "SELECT InvoiceNo, StockCode FROM read_parquet($file) WHERE Quantity > 0",
    "shop_3m_text_keys": "SELECT 'R-' || md5(basket::VARCHAR)[:14], item FROM lines",
    "shop_3m_shuffled": "FROM lines ORDER BY hash(basket, item)",
    "shop_3m_repeats": (
        "SELECT basket, unnest(repeat([item], 1 + (basket + item) % 3 // 2)) FROM lines"
    ),
}


def prepare(table: str, data: Path, work: Path) -> Path:
    """The file for a table, which is made on first use."""
    path, draft = work / f"{table}.duckdb", work / "draft.duckdb"
    if path.exists():
        return path
    draft.unlink(missing_ok=True)
    with duckdb.connect(draft) as connection:
        values = {}
        if table == "online_retail":
            values["file"] = str(data / "sales" / "online_retail.parquet")
        else:
            batches = (
                pa.record_batch(list(each), ["basket", "item"]) for each in _chunks(table, data)
            )
            first = next(batches)
            reader = pa.RecordBatchReader.from_batches(first.schema, chain([first], batches))
            connection.register("lines", reader)
        connection.execute(
            "CREATE TABLE sales AS SELECT basket, item::VARCHAR AS item "
            f"FROM ({SELECTS.get(table, 'FROM lines')}) AS made(basket, item)",
            values,
        )
    return draft.rename(path)
