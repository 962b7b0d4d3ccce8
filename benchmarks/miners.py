"""One timed job in a process of its own: `miners.py MINER SOURCE STORE OPTIONS`.

Every miner goes from `sales(basket, item)` in one DuckDB file to rules with one-item consequents,
committed in another. Peers are fed integer codes that DuckDB prepares, and store codes beside a
table of names, as ruleduck does. Imports come before the clock starts.

OPTIONS is JSON, with keywords of `ruleduck.mine`.
"""

import gc
import importlib
import json
import math
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

# Peers compare floats, and lose rules that sit on a threshold. They get a hair less.
HAIR = 1e-9
RULES = pa.schema(
    {"antecedent": pa.list_(pa.int32()), "consequent": pa.int32(), "count": pa.int64()}
)
# The columns of RULES.
Columns = tuple[Any, Any, Any]


@dataclass(frozen=True)
class Thresholds:
    min_count: int
    confidence: float
    max_size: int | None


def ruleduck_job(source: str, store: str, **options: Any) -> None:
    import ruleduck

    ruleduck.mine(source, store=store, max_consequent=1, **options)


def ruleduck_offers(source: str, store: str, **options: Any) -> None:
    import ruleduck

    ruleduck.offers(source, store=store, **options)


def ruleduck_substitutes(source: str, store: str, **options: Any) -> None:
    import ruleduck

    ruleduck.substitutes(source, store=store, **options)


def ruleduck_load(source: str, store: str, **options: Any) -> None:
    import ruleduck

    ruleduck.load(source, store=store, **options)


def peer_job(
    mine: Callable[[pa.ListArray, Thresholds], Columns],
    source: str,
    store: str,
    *,
    min_support: str,
    min_confidence: str,
    max_size: int | None = None,
    where: str = "true",
    min_count: int | None = None,
) -> None:
    gc.disable()  # Millions of small lists otherwise set off collections that find nothing.
    with duckdb.connect(store) as connection:
        connection.execute("ATTACH $source AS source (READ_ONLY)", {"source": source})
        connection.execute(
            "CREATE OR REPLACE TABLE items AS "
            "SELECT item, (row_number() OVER () - 1)::INTEGER AS code "
            "FROM (SELECT DISTINCT item FROM source.sales)"
        )
        # The other peers drop repeated items themselves.
        codes = "list_distinct(list(code))" if mine in (rusket, mlxtend) else "list(code)"
        lines = f"source.sales JOIN items USING (item) WHERE {where}"
        query = f"SELECT {codes} FROM {lines} GROUP BY basket"
        baskets = connection.sql(query).to_arrow_table()[0].combine_chunks()
        min_count = min_count or math.ceil(Fraction(min_support) * len(baskets))
        columns = mine(baskets, Thresholds(min_count, float(min_confidence) - HAIR, max_size))
        connection.register("found", pa.table(list(columns), schema=RULES))
        connection.execute("CREATE OR REPLACE TABLE rules AS FROM found")


def as_lists(baskets: pa.ListArray) -> list[list[int]]:
    """Sharing one object per code is the fastest and smallest way to Python lists that we found."""
    offsets, values = np.from_dlpack(baskets.offsets), np.from_dlpack(baskets.values)
    items = np.arange(values.max() + 1).astype(object).take(values).tolist()
    return [items[start:stop] for start, stop in pairwise(offsets.tolist())]


def pyfim(algorithm: str, baskets: pa.ListArray, least: Thresholds) -> Columns:
    import fim

    sizes = {"zmin": 2, "zmax": least.max_size} if least.max_size else {"zmin": 2}
    rules = {"conf": least.confidence * 100, "report": "a", "mode": "o"}
    found = getattr(fim, algorithm)(as_lists(baskets), "r", -least.min_count, **rules, **sizes)
    return [rule[1] for rule in found], [rule[0] for rule in found], [rule[2] for rule in found]


def fastapriori(baskets: pa.ListArray, least: Thresholds) -> Columns:
    """Its Rust entry point for pairs, without the data frames around it."""
    from fastapriori._fastapriori_rs import rust_compute_pairs

    owners = np.repeat(np.arange(len(baskets)), np.diff(np.from_dlpack(baskets.offsets)))
    values = np.from_dlpack(baskets.values)
    support = (least.min_count - 0.5) / len(baskets)
    pairs = rust_compute_pairs(owners, values, int(values.max()) + 1, support)
    kept = (pairs["instances"] >= least.min_count) & (pairs["confidence"] >= least.confidence)
    antecedents = pairs["item_A"][kept].reshape(-1, 1).tolist()
    return antecedents, pairs["item_B"][kept], pairs["instances"][kept]


def rusket(baskets: pa.ListArray, least: Thresholds) -> Columns:
    """Its Rust entry points, without the data frames around them. It has no consequent cap."""
    from rusket import _rusket

    offsets, values = np.from_dlpack(baskets.offsets), np.from_dlpack(baskets.values)
    counts, starts, items = _rusket.fpgrowth_from_csr(
        offsets, values, int(values.max()) + 1, least.min_count, least.max_size
    )
    itemsets = [
        sorted(each) for each in as_lists(pa.ListArray.from_arrays(starts, items.astype("i4")))
    ]
    supports = (counts / len(baskets)).tolist()
    left, right, (support,) = _rusket.association_rules_inner(
        itemsets, supports, len(baskets), "confidence", least.confidence, False, ["support"]
    )
    return one_item_rules(zip(left, right, support, strict=True), len(baskets))


def mlxtend(baskets: pa.ListArray, least: Thresholds) -> Columns:
    import pandas as pd

    values = baskets.values.to_numpy()
    frequent = np.bincount(values) >= least.min_count
    rows = np.repeat(np.arange(len(baskets)), np.diff(baskets.offsets))[frequent[values]]
    matrix = np.zeros((len(baskets), frequent.sum()), bool)
    matrix[rows, (np.cumsum(frequent) - 1)[values[frequent[values]]]] = True
    frame = pd.DataFrame(matrix, columns=np.flatnonzero(frequent).tolist())
    found = mlxtend_rules(frame, least)
    return one_item_rules(found.itertuples(index=False), len(baskets))


def mlxtend_rules(frame: Any, least: Thresholds) -> Any:
    from mlxtend.frequent_patterns import association_rules, fpgrowth

    support = (least.min_count - 0.5) / len(frame)
    itemsets = fpgrowth(frame, support, use_colnames=True, max_len=least.max_size)
    return association_rules(itemsets, min_threshold=least.confidence, return_metrics=["support"])


def efficient_apriori(baskets: pa.ListArray, least: Thresholds) -> Columns:
    from efficient_apriori import apriori

    support = (least.min_count - 0.5) / len(baskets)
    max_length = least.max_size or 99  # Left to itself, it stops at 8 items.
    _, found = apriori(as_lists(baskets), support, least.confidence, max_length=max_length)
    return one_item_rules(((rule.lhs, rule.rhs, rule.support) for rule in found), len(baskets))


def one_item_rules(rules: Any, n_baskets: int) -> Columns:
    kept = [rule for rule in rules if len(rule[1]) == 1]
    return (
        [list(rule[0]) for rule in kept],
        [min(rule[1]) for rule in kept],
        [round(rule[2] * n_baskets) for rule in kept],
    )


# For each miner: what to import, and the job. Arrow loads pandas when it converts Python lists.
MINERS: dict[str, tuple[list[str], Callable[..., None]]] = {
    "ruleduck": (["ruleduck.api.mining"], ruleduck_job),
    "named": (["ruleduck.api.mining"], partial(ruleduck_job, job="nightly")),
    "pyfim-eclat": (["fim", "pandas"], partial(peer_job, partial(pyfim, "eclat"))),
    "pyfim-fpgrowth": (["fim", "pandas"], partial(peer_job, partial(pyfim, "fpgrowth"))),
    "fastapriori": (["fastapriori", "pandas"], partial(peer_job, fastapriori)),
    "rusket": (["rusket", "pandas"], partial(peer_job, rusket)),
    "mlxtend": (["mlxtend.frequent_patterns"], partial(peer_job, mlxtend)),
    "efficient-apriori": (["efficient_apriori", "pandas"], partial(peer_job, efficient_apriori)),
}
JOBS = MINERS | {
    "load": (["ruleduck.loading"], ruleduck_load),
    "offers": (["ruleduck.api.offering"], ruleduck_offers),
    "substitutes": (["ruleduck.api.substituting"], ruleduck_substitutes),
}


def peak_megabytes() -> float:
    """From /proc, since getrusage also counts what the parent held when it started this process."""
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) * 1024 / 1e6


def main(name: str, source: str, store: str, options: str) -> None:
    modules, job = JOBS[name]
    for module in modules:
        importlib.import_module(module)
    started, processor_before = time.perf_counter(), time.process_time()
    job(source, store, **json.loads(options))
    inside, processor = time.perf_counter() - started, time.process_time() - processor_before
    print(json.dumps({"inside": inside, "processor": processor, "megabytes": peak_megabytes()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
