"""A LIMIT holds on every view, though DuckDB 2.0 drops one above an empty side of a LEFT JOIN."""

import pytest
from nights import sales
from shops import query

import ruleduck

VIEWS = ("rules", "rule_history", "rule_items", "itemsets", "itemset_history", "rule_changes")


@pytest.fixture(params=[("abc*9", "a*9 d*9 e*9"), ("a*9 d*9 e*9", "abc*9")])
def run(request, connection):
    """The later of two runs without evidence, of which one has no rules."""
    for day in request.param:
        connection.register("sales", sales(day))
        run = ruleduck.mine(connection, table="sales", job="j", min_count=1)
    return run


def test_a_limit_holds_on_the_rows_of_one_run(run):
    pairs = (f"rule_comparisons WHERE earlier_run_id = {n} AND" for n in (1, 2))
    for rows in (*(f"{view} WHERE" for view in VIEWS), *pairs):
        for run_id in (1, 2):
            sql = f"SELECT run_id FROM ruleduck.{rows} run_id = {run_id}"
            assert query(run, f"{sql} LIMIT 1") == query(run, sql)[:1], sql
    changes = ruleduck.open_store(run.store).changes()
    for part in ("items", "crossings", "collapsed"):
        assert len(changes.part(part, 1).to_arrow()) == len(changes.part(part).head(1)) == 1


def test_a_large_limit_holds():
    run = ruleduck.mine([list("abcdefghi")], min_count=1)
    assert len(run.rules.filter(limit=10_000).to_arrow()) == 10_000 < run.n_rules
