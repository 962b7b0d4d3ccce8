"""The command starts a Spark of its own. This file comes before any other Spark is started."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from nights import finish, leftovers, start
from shorthand import counts

import ruleduck


def test_it_mines_parquet_and_leaves_only_the_store():
    pq.write_table(pa.table({"basket": [1, 1, 2], "item": list("aba")}), "sales.parquet")
    code, errors = finish(start("mine", "sales.parquet", "--engine", "spark", "--min-count", 1))
    assert code == 0, errors
    assert counts(ruleduck.open_store("results.duckdb").run()) == {"a": 2, "b": 1, "ab": 1}
    assert sorted(map(str, Path().iterdir())) == ["results.duckdb", "sales.parquet", "tmp"]
    assert not leftovers()
