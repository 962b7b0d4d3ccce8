"""A filter on a view must not lead DuckDB to copy the list of all names into every row."""

import duckdb
import pytest

import ruleduck

FILTERS = {
    "rules": "is_significant AND NOT is_redundant",
    "rule_history": "adjusted_p_value <= 0.05 AND NOT is_redundant AND run_id = 1",
    "itemsets": "count > 1 AND support > 0 AND size = 2 AND is_closed",
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """Each of 8,000 items is only ever sold with its partner."""
    path = tmp_path_factory.mktemp("pairs") / "shop.duckdb"
    with duckdb.connect(path) as connection:
        connection.execute("""
            CREATE TABLE sales AS
            SELECT line // 2 AS basket, basket AS customer, 'a long name, ' || line % 8000 AS item
            FROM range(240000) AS lines(line)
        """)
    ruleduck.mine(path, customer="customer", min_count=5, min_confidence=0.5)
    return path


@pytest.mark.parametrize("view", FILTERS)
def test_a_filtered_view_needs_little_memory(store, view):
    limits = {"memory_limit": "200MB", "temp_directory": "", "threads": 1}
    with duckdb.connect(store, read_only=True, config=limits) as connection:
        rows = connection.sql(f"FROM ruleduck.{view} WHERE {FILTERS[view]}").to_arrow_table()
    assert len(rows) == (4000 if view == "itemsets" else 8000)
