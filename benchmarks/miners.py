"""One timed job in a process of its own: `miners.py MINER SOURCE STORE SUPPORT CONFIDENCE`.

Every miner goes from `sales(basket, item)` in one DuckDB file to rules with one-item consequents,
committed in another. Peers are fed integer codes that DuckDB prepares, and store codes beside a
table of names, as ruleduck does. Imports come before the clock starts.
"""

import gc
import importlib
import json
import math
import sys
import time
from collections.abc import Callable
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
Columns = tuple[Any, Any, Any]


def ruleduck_job(
    source: str, store: str, support: str, confidence: str, memory_limit: str | None = None
) -> None:
    import ruleduck

    thresholds = {"min_support": support, "min_confidence": confidence, "max_consequent": 1}
    ruleduck.mine(source, store=store, memory_limit=memory_limit, **thresholds)


def peer_job(
    mine: Callable[..., Columns], source: str, store: str, support: str, confidence: str
) -> None:
    gc.disable()  # Millions of small lists otherwise set off collections that find nothing.
    with duckdb.connect(store) as connection:
        connection.execute("ATTACH $source AS source (READ_ONLY)", {"source": source})
        connection.execute(
            "CREATE OR REPLACE TABLE items AS "
            "SELECT item, (row_number() OVER () - 1)::INTEGER AS code "
            "FROM (SELECT DISTINCT item FROM source.sales)"
        )
        # PyFIM and efficient-apriori drop repeated items themselves.
        codes = "list(code)" if mine not in (rusket, mlxtend) else "list_distinct(list(code))"
        query = f"SELECT {codes} FROM source.sales JOIN items USING (item) GROUP BY basket"
        baskets = connection.sql(query).to_arrow_table()[0].combine_chunks()
        min_count = math.ceil(Fraction(support) * len(baskets))
        columns = mine(baskets, min_count, float(confidence) - HAIR)
        types = {"antecedent": pa.list_(pa.int32()), "consequent": pa.int32(), "count": pa.int64()}
        connection.register("found", pa.table(list(columns), schema=pa.schema(types)))
        connection.execute("CREATE OR REPLACE TABLE rules AS FROM found")


def as_lists(baskets: pa.ListArray) -> list[list[int]]:
    """Sharing one object per code is the fastest and smallest way to Python lists that we found."""
    offsets, values = np.from_dlpack(baskets.offsets), np.from_dlpack(baskets.values)
    items = np.arange(values.max() + 1).astype(object).take(values).tolist()
    return [items[start:stop] for start, stop in pairwise(offsets.tolist())]


def pyfim(algorithm: str, baskets: pa.ListArray, min_count: int, confidence: float) -> Columns:
    import fim

    found = getattr(fim, algorithm)(
        as_lists(baskets), "r", -min_count, conf=confidence * 100, zmin=2, report="a", mode="o"
    )
    return [rule[1] for rule in found], [rule[0] for rule in found], [rule[2] for rule in found]


def rusket(baskets: pa.ListArray, min_count: int, confidence: float) -> Columns:
    """Its Rust entry points, without the data frames around them. It has no consequent cap."""
    from rusket import _rusket

    offsets, values = np.from_dlpack(baskets.offsets), np.from_dlpack(baskets.values)
    counts, starts, items = _rusket.fpgrowth_from_csr(
        offsets, values, int(values.max()) + 1, min_count, None
    )
    itemsets = [
        sorted(each) for each in as_lists(pa.ListArray.from_arrays(starts, items.astype("i4")))
    ]
    supports = (counts / len(baskets)).tolist()
    left, right, (support,) = _rusket.association_rules_inner(
        itemsets, supports, len(baskets), "confidence", confidence, False, ["support"]
    )
    return one_item_rules(zip(left, right, support, strict=True), len(baskets))


def mlxtend(baskets: pa.ListArray, min_count: int, confidence: float) -> Columns:
    import pandas as pd

    values = baskets.values.to_numpy()
    frequent = np.bincount(values) >= min_count
    rows = np.repeat(np.arange(len(baskets)), np.diff(baskets.offsets))[frequent[values]]
    matrix = np.zeros((len(baskets), frequent.sum()), bool)
    matrix[rows, (np.cumsum(frequent) - 1)[values[frequent[values]]]] = True
    frame = pd.DataFrame(matrix, columns=np.flatnonzero(frequent).tolist())
    found = mlxtend_rules(frame, min_count, confidence)
    return one_item_rules(found.itertuples(index=False), len(baskets))


def mlxtend_rules(frame: Any, min_count: int, confidence: float) -> Any:
    from mlxtend.frequent_patterns import association_rules, fpgrowth

    itemsets = fpgrowth(frame, (min_count - 0.5) / len(frame), use_colnames=True)
    return association_rules(itemsets, min_threshold=confidence, return_metrics=["support"])


def efficient_apriori(baskets: pa.ListArray, min_count: int, confidence: float) -> Columns:
    from efficient_apriori import apriori

    support = (min_count - 0.5) / len(baskets)
    _, found = apriori(as_lists(baskets), support, confidence, max_length=99)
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
    "pyfim-eclat": (["fim", "pandas"], partial(peer_job, partial(pyfim, "eclat"))),
    "pyfim-fpgrowth": (["fim", "pandas"], partial(peer_job, partial(pyfim, "fpgrowth"))),
    "rusket": (["rusket", "pandas"], partial(peer_job, rusket)),
    "mlxtend": (["mlxtend.frequent_patterns"], partial(peer_job, mlxtend)),
    "efficient-apriori": (["efficient_apriori", "pandas"], partial(peer_job, efficient_apriori)),
}


def peak_megabytes() -> float:
    """From /proc, since getrusage also counts what the parent held when it started this process."""
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) * 1024 / 1e6


if __name__ == "__main__":
    modules, job = MINERS[sys.argv[1]]
    for module in modules:
        importlib.import_module(module)
    started = time.perf_counter()
    job(*sys.argv[2:])
    print(json.dumps({"inside": time.perf_counter() - started, "megabytes": peak_megabytes()}))
