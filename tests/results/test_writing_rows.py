import duckdb
import pyarrow.parquet as pq
import pytest

import ruleduck
from ruleduck.results import writing

SETTINGS = "SELECT name, value FROM duckdb_settings() ORDER BY name"


@pytest.fixture
def run():
    baskets = [[item for n, item in enumerate("abcdefghi") if k >> n & 1] for k in range(9, 512)]
    return ruleduck.mine(baskets, min_count=1, min_confidence=0, max_size=9, store="s.duckdb")


@pytest.mark.parametrize("sort", ["lift", "p_value"])
@pytest.mark.parametrize("megabytes", [writing.MOST_MEGABYTES, 2])
def test_rules_are_written_in_order_whether_or_not_they_fit(run, monkeypatch, sort, megabytes):
    monkeypatch.setattr(writing, "MOST_MEGABYTES", megabytes)
    rules = run.rules.filter(sort=sort)
    rules.write("r.parquet")
    named_first = rules.filter(limit=run.n_rules).to_arrow()
    assert pq.read_table("r.parquet").to_pydict() == named_first.to_pydict()


def test_writing_leaves_the_settings_of_an_open_store_alone(run):
    with duckdb.connect("s.duckdb") as own:
        before = own.sql(SETTINGS).fetchall()
        run.rules.write("r.parquet")
        ruleduck.open_store(own).run().rules.write("r.parquet")
        assert own.sql(SETTINGS).fetchall() == before
