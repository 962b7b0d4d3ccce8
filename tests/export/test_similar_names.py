"""Jobs whose names a server takes for the same keep their own rows."""

import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa

import ruleduck

TABLES = ("ruleduck_rules", "ruleduck_rule_items", "ruleduck_itemsets", "ruleduck_exports")


def export(url, job, **options):
    ruleduck.mine([["tea", "bun"]] * 2, min_count=1, job=job, store="s.duckdb", force=True)
    return ruleduck.open_store("s.duckdb").export(url, job=job, **options)


def jobs_in(url, table):
    with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
        return sorted(connection.scalars(sa.text(f"SELECT job FROM {table}")))


def test_mysql_keeps_jobs_that_differ_in_case_spaces_or_accents(mariadb):
    url, names = mariadb("SELECT 1"), ["North", "north", "north ", "nörth"]
    for name in [*names, "north"]:
        assert export(url, name).status == "written"
    for table, n_rows in zip(TABLES, (2, 4, 3, 3), strict=True):
        assert jobs_in(url, table) == sorted(names * n_rows)
    assert jobs_in(url, "ruleduck_rules WHERE job = 'north'") == ["north"] * 2
    assert ruleduck.open_store("s.duckdb").export(url, job="North").status == "unchanged"


def test_mysql_keeps_tables_whose_prefixes_differ_in_case(mariadb):
    url = mariadb("SELECT 1")
    for prefix in "Shop_", "shop_", "Shop_":
        assert export(url, "north", prefix=prefix).status == "written"
    assert len(jobs_in(url, "ruleduck_exports")) == 6


def test_another_database_that_confuses_two_jobs_is_refused():
    url = "sqlite:///mart.db"
    export(url, "North", view="rules")
    with closing(sqlite3.connect("mart.db")) as mart:
        (table,) = mart.execute("SELECT sql FROM sqlite_master WHERE name = ?", TABLES[:1])
        mart.executescript(
            "ALTER TABLE ruleduck_rules RENAME TO old; "
            + table[0].replace("job VARCHAR(255)", "job VARCHAR(255) COLLATE NOCASE")
            + "; INSERT INTO ruleduck_rules SELECT * FROM old"
        )
    with pytest.raises(ruleduck.InputError, match='"North", which its database takes for "north"'):
        export(url, "north", view="rules")
    export(url, "north 2", view="rules")
    assert jobs_in(url, "ruleduck_rules") == ["North", "North", "north 2", "north 2"]
