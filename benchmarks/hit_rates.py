"""How good `ruleduck offers` is, beside tuned peers on the same carts."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from offer_peers import PEERS, Weights, best_items
from scipy import sparse
from timing import Target, print_header, print_row, print_targets
from workloads import fimi

import ruleduck
from ruleduck.db.workspace import open_workspace
from ruleduck.journal import Unheard
from ruleduck.lines.pipeline import open_lines
from ruleduck.recommending.trial import split_baskets
from ruleduck.settings.recommending import EvaluationSettings
from ruleduck.sources.source import parse_source

PeerSettings = dict[str, dict[str, float]]

TOP = 5
SEEDS = range(5)
# The targets, in points of the hit rate.
MOST_BEHIND = 0.5
LEAST_ON_ONLINE_RETAIL = 23.5
LEAST_GAIN = 1.5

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

    @classmethod
    def of_all_seeds(cls, lines: pa.Table) -> list["Trial"]:
        """A split by time is the same for every seed, so then one trial has all their carts."""
        trials = [cls.of(lines, seed) for seed in SEEDS]
        if "date" not in lines.column_names:
            return trials
        carts = pa.concat_tables(trial.carts for trial in trials).drop_columns("cart")
        return [cls(trials[0].training, carts.append_column("cart", [np.arange(len(carts))]))]

    def hit_rate(self, run: ruleduck.Run | ruleduck.OfferRun, **options: Any) -> float:
        carts = duckdb.from_arrow(self.carts)
        lines = carts.select("cart AS basket, unnest(items) AS item, customer").to_arrow_table()
        offers = run.recommend(carts=lines, top=TOP, plain=True, **options).to_arrow()
        hits = duckdb.from_arrow(offers).join(carts, "basket = cart AND item = hidden")
        return len(hits) / len(self.carts)

    @cached_property
    def items(self) -> pa.Array:
        return self.training["item"].unique()

    @cached_property
    def basket_matrix(self) -> sparse.csr_array:
        baskets = self.training["basket"].combine_chunks().dictionary_encode()
        return self._matrix(baskets.indices, self.training["item"], len(baskets.dictionary))

    def peer_hit_rate(self, weights: Weights) -> float:
        items = self.carts["items"].combine_chunks()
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


def tuned(trial: Trial, kept: Path) -> PeerSettings:
    """Return each peer's best settings on a validation split of the training baskets.

    That takes minutes, so they are `kept` in a file for the next run.
    """
    if not kept.exists():
        validation = Trial.of(trial.training, seed=0)
        best = {}
        for peer, (fit, grid) in PEERS.items():
            fits = (fit(validation.basket_matrix, **settings) for settings in grid)
            best[peer] = grid[np.argmax([validation.peer_hit_rate(each) for each in fits])]
        kept.write_text(json.dumps(best))
    return json.loads(kept.read_text())


def hit_rates(trial: Trial, settings: PeerSettings) -> Iterator[tuple[str, float]]:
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


def print_hit_rates(data: Path, work: Path) -> None:
    table: dict[str, dict[str, str]] = {}
    targets = []
    for name in DATA_SETS:
        trials = Trial.of_all_seeds(lines_of(name, data))
        settings = tuned(trials[0], work / f"peers of {name}.json")
        by_trial = [dict(hit_rates(trial, settings)) for trial in trials]
        rates = {way: 100 * np.mean([each[way] for each in by_trial]) for way in by_trial[0]}
        cells = {way: f"{rate:.1f}" for way, rate in rates.items()}
        cells["carts of one seed"] = f"{sum(len(each.carts) for each in trials) // len(SEEDS):,}"
        for peer, best in settings.items():
            cells[f"{peer}: {', '.join(best)}"] = ", ".join(map(str, best.values()))
        for row, cell in cells.items():
            table.setdefault(row, {})[name] = cell
        targets += _targets(name, rates)
    print_header("hit rate at 5, in %", *DATA_SETS)
    for row, cells in table.items():
        print_row([row, *(cells.get(name, "") for name in DATA_SETS)])
    print_targets(targets)


def _targets(name: str, rates: dict[str, float]) -> Iterator[Target]:
    ours = rates["`offers`"]
    behind = max(rates[peer] for peer in PEERS) - ours
    yield Target(f"{name}, behind the better peer", behind, MOST_BEHIND, "points")
    if name == "Online Retail":
        yield Target(f"{name}, misses", 100 - ours, 100 - LEAST_ON_ONLINE_RETAIL, "%")
    if with_history := rates.get("`offers --customer`"):
        gain = with_history - ours
        yield Target(f"{name}, gain wanted beside that of `--customer`", LEAST_GAIN, gain, "points")
