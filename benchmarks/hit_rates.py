"""How good `ruleduck offers` is, beside tuned peers on the same carts."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import mean
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from offer_peers import PEERS, Weights, best_items
from scipy import sparse
from timing import print_header, print_row
from workloads import fimi

import ruleduck
from ruleduck.db.workspace import open_workspace
from ruleduck.journal import Unheard
from ruleduck.lines.pipeline import open_lines
from ruleduck.recommending.trial import split_baskets
from ruleduck.settings.recommending import EvaluationSettings
from ruleduck.sources.source import parse_source

TOP = 5
SEEDS = range(5)
ONLINE_RETAIL = """
    SELECT InvoiceNo AS basket, StockCode AS item, InvoiceDate AS date, CustomerID::INTEGER AS who
    FROM online_retail
    WHERE Quantity > 0 AND UnitPrice > 0 AND regexp_matches(StockCode, '^[0-9]{5}')
    QUALIFY count(DISTINCT StockCode) OVER (PARTITION BY InvoiceNo) <= 100
"""
JOURNEY = """
    SELECT basket_id AS basket, {item} AS item, transaction_timestamp AS date, household_id AS who
    FROM journey_lines LEFT JOIN journey_products USING (product_id)
    WHERE item IS NOT NULL
"""
# Each has `basket` and `item`. The customer is called `who`, so that it is never guessed.
DATA_SETS = {
    "Online Retail": ONLINE_RETAIL,
    "retail": "FROM retail",
    "Groceries": "SELECT basket_id AS basket, item FROM groceries",
    "Journey types": JOURNEY.format(item="product_type"),
    "Journey products": JOURNEY.format(item="product_id"),
}


def lines_of(name: str, data: Path) -> pa.Table:
    with duckdb.connect() as connection:
        for path in (data / "sales").glob("*.parquet"):
            connection.register(path.stem, connection.read_parquet(str(path)))
        groceries = connection.read_csv(str(data / "sales" / "groceries_long.csv"))
        connection.register("groceries", groceries)
        if name == "retail":
            connection.register("retail", pa.table(list(fimi(data, name)), ["basket", "item"]))
        select = f"SELECT * REPLACE (item::VARCHAR AS item) FROM ({DATA_SETS[name]})"
        return connection.sql(select).to_arrow_table()


@dataclass(frozen=True)
class Trial:
    """Training lines, and carts with a `hidden` item, as `ruleduck evaluate` splits them."""

    training: pa.Table
    carts: pa.Table

    @classmethod
    def of(cls, lines: pa.Table, seed: int) -> "Trial":
        customer = "who" if "who" in lines.column_names else None
        settings = EvaluationSettings(basket="basket", item="item", customer=customer, seed=seed)
        with (
            open_workspace(settings) as workspace,
            open_lines(parse_source(lines), settings, workspace, Unheard(), with_time=True) as read,
        ):
            split = split_baskets(workspace, read, settings, Unheard())
            keys = workspace.run(f"SELECT basket_1 FROM {split.baskets} WHERE NOT is_held_out")[0]
        training = lines.filter(pc.is_in(lines["basket"], keys.combine_chunks()))
        return cls(training, split.carts.sort_by("cart").combine_chunks())

    def hit_rate(self, run: ruleduck.Run | ruleduck.OfferRun, **options: Any) -> float:
        carts = self.carts.select(["cart", "items", "customer"])
        lines = duckdb.from_arrow(carts).select("cart AS basket, unnest(items) AS item, customer")
        offers = run.recommend(carts=lines.to_arrow_table(), top=TOP, plain=True, **options)
        hits = (
            offers.to_arrow()
            .select(["basket", "item"])
            .join(
                self.carts.select(["cart", "hidden"]),
                ["basket", "item"],
                ["cart", "hidden"],
                "inner",
            )
        )
        return len(hits) / len(self.carts)

    @cached_property
    def items(self) -> pa.Array:
        return self.training["item"].unique()

    @cached_property
    def basket_matrix(self) -> sparse.csr_array:
        baskets = self.training["basket"].combine_chunks().dictionary_encode()
        return self._matrix(baskets.indices, self.training["item"], len(baskets.dictionary))

    def peer_hit_rate(self, weights: Weights) -> float:
        items = self.carts["items"]
        carts = self._matrix(pc.list_parent_indices(items), pc.list_flatten(items), len(items))
        offered = np.array(list(best_items(weights, carts, self.basket_matrix.sum(axis=0), TOP)))
        return float((offered == self._codes(self.carts["hidden"])[:, None]).any(axis=1).mean())

    def _codes(self, items: pa.ChunkedArray) -> np.ndarray:
        """An item that no training basket has is -1."""
        return pc.index_in(items, self.items).fill_null(-1).to_numpy()

    def _matrix(self, rows: pa.Array, items: pa.ChunkedArray, n_rows: int) -> sparse.csr_array:
        codes = self._codes(items)
        cells = rows.to_numpy()[codes >= 0], codes[codes >= 0]
        counts = sparse.csr_array((np.ones(len(cells[0])), cells), (n_rows, len(self.items)))
        return (counts > 0).astype(np.float32)


def tuned(peer: str, trial: Trial) -> dict[str, float]:
    """Return the peer's best settings on a validation split of the training baskets."""
    fit, grid = PEERS[peer]
    validation = Trial.of(trial.training, seed=0)
    return max(
        grid, key=lambda each: validation.peer_hit_rate(fit(validation.basket_matrix, **each))
    )


def hit_rates(trial: Trial, settings: dict[str, dict[str, float]]) -> Iterator[tuple[str, float]]:
    columns: dict[str, Any] = {"basket": "basket", "item": "item"}
    has_customers = "who" in trial.training.column_names
    run = ruleduck.offers(trial.training, **columns, customer="who" if has_customers else None)
    if has_customers:
        yield "`offers --customer`", trial.hit_rate(run, customer="customer")
    yield "`offers`", trial.hit_rate(run)
    for peer, (fit, _) in PEERS.items():
        yield peer, trial.peer_hit_rate(fit(trial.basket_matrix, **settings[peer]))
    yield "`mine`", trial.hit_rate(ruleduck.mine(trial.training, **columns, plain=True))
    yield "the most popular", trial.peer_hit_rate(sparse.csr_array((len(trial.items),) * 2))


def print_hit_rates(data: Path) -> None:
    table: dict[str, dict[str, str]] = {}
    for name in DATA_SETS:
        lines = lines_of(name, data)
        trials = [Trial.of(lines, seed) for seed in SEEDS]
        settings = {peer: tuned(peer, trials[0]) for peer in PEERS}
        by_seed = [dict(hit_rates(trial, settings)) for trial in trials]
        rates = {method: mean(each[method] for each in by_seed) for method in by_seed[0]}
        lead = rates["`offers`"] - max(rates[peer] for peer in PEERS)
        cells = {method: f"{100 * rate:.1f}" for method, rate in rates.items()}
        cells["`offers`, less the better peer"] = f"{100 * lead:+.1f}"
        cells["carts of one seed"] = f"{len(trials[0].carts):,}"
        for peer, best in settings.items():
            cells[f"{peer}: {', '.join(best)}"] = ", ".join(map(str, best.values()))
        for row, cell in cells.items():
            table.setdefault(row, {})[name] = cell
    print_header("hit rate at 5, in %", *DATA_SETS)
    for row, cells in table.items():
        print_row([row, *(cells.get(name, "") for name in DATA_SETS)])
