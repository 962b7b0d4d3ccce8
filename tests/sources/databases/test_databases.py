import duckdb
import pytest
from shorthand import counts

import ruleduck
from ruleduck.apriori.lists import reading

EXPECTED = {"p": 3, "q": 2, "pq": 2}
LINES = "(VALUES (1, 'p'), (1, 'q'), (2, 'p'), (2, 'q'), (3, 'p')) AS lines(n, x)"
KEYS = [
    "n",
    "n::UBIGINT + 18446744073709551000",
    "n::HUGEINT + 170141183460469231731687303715884105000",
    "n / 4",
    "(n / 4)::DECIMAL(9, 2)",
    "'R' || n",
    "DATE '2026-01-01' + n",
    "make_timestamp(n)",
    "make_timestamp_ns(n)",
    "to_timestamp(n)",
    "md5(n::VARCHAR)::UUID",
    "n::VARCHAR::BLOB",
    "['a', 'A', 'b'][n] COLLATE nocase",
]


@pytest.fixture(params=["path", "connection"])
def database(request, tmp_path):
    """Runs set-up statements in a new file, and gives it as a path or an open connection."""
    with duckdb.connect(tmp_path / "data.duckdb") as connection:

        def make(statements):
            connection.execute(statements)
            if request.param == "connection":
                return connection
            connection.close()
            return tmp_path / "data.duckdb"

        yield make


@pytest.mark.parametrize("key", KEYS)
def test_basket_keys_may_have_any_usual_type(database, key, monkeypatch):
    monkeypatch.setattr(reading, "MOST_LINES_PER_BLOCK", 1)
    source = database(f"CREATE TABLE sales AS SELECT {key} AS basket, x AS item FROM {LINES}")
    assert counts(ruleduck.mine(source, min_count=1)) == EXPECTED


@pytest.mark.parametrize(
    ("item", "names"),
    [
        ("ascii(x) - 103", ["10", "9"]),
        ("x::ENUM('q', 'p')", ["p", "q"]),
        ("x = 'p'", ["false", "true"]),
        ("(ascii(x) - 112) / 2", ["0.0", "0.5"]),
        ("DATE '2026-01-01' + ascii(x) - 112", ["2026-01-01", "2026-01-02"]),
        ("if(x = 'p', 'p', 'P') COLLATE nocase", ["P", "p"]),
        ("if(x = 'p', '', '日本 ''; DROP TABLE sales')", ["", "日本 '; DROP TABLE sales"]),
    ],
)
def test_items_of_any_type_become_sorted_text(database, item, names):
    source = database(f"CREATE TABLE sales AS SELECT n AS basket, {item} AS item FROM {LINES}")
    (pair,) = ruleduck.mine(source, min_count=1).itemsets.filter(min_size=2)
    assert (pair["items"], pair["count"]) == (names, 2)


def test_a_key_may_have_several_columns_and_needs_all_of_them(database, monkeypatch):
    monkeypatch.setattr(reading, "MOST_LINES_PER_BLOCK", 1)
    source = database(
        "CREATE TABLE sales AS FROM (VALUES ('1', '11', 'p'), ('1', '11', 'q'), ('11', '1', 'p'), "
        "('11', '1', 'q'), ('1', '1', 'p'), ('1', NULL, 'q')) AS lines(till, receipt, item)"
    )
    run = ruleduck.mine(source, basket=["till", "receipt"], min_count=1)
    assert (counts(run), run.n_skipped_rows) == (EXPECTED, 1)


@pytest.mark.parametrize("name", ['my "big" sales', "продажи", "a.b", "{{ x }} $1 ?", "baskets"])
def test_names_may_hold_anything(database, name):
    table = name.replace('"', '""')
    source = database(
        f'CREATE TABLE "{table}" AS SELECT n AS "{table} no", x AS "{table}", 7 AS "select" '
        f"FROM {LINES}; CREATE TABLE other (a INTEGER)"
    )
    run = ruleduck.mine(
        source, table=name, basket=f"{name} no", item=name, by="select", min_count=1
    )
    assert counts(run) == EXPECTED
    assert next(iter(run.baskets("q"))) == {"select": 7, f"{name} no": 1, "items": ["p", "q"]}


@pytest.mark.parametrize(
    "rows",
    [
        {"table": "old.Sales"},
        {"table": '"old"."sales"'},
        {"table": "recent"},
        {"query": "SELECT * FROM old.sales WHERE item != 'é;' ; -- all of them"},
        {"table": "items", "where": "item IN (SELECT item FROM recent) -- only these"},
    ],
)
def test_rows_come_from_a_table_a_view_or_a_query(database, rows):
    source = database(
        f"CREATE SCHEMA old; CREATE TABLE old.sales AS SELECT n AS basket, x AS item FROM {LINES};"
        "CREATE VIEW recent AS FROM old.sales;"
        "CREATE TABLE items AS FROM old.sales UNION ALL SELECT 9, 'z'"
    )
    assert counts(ruleduck.mine(source, min_count=1, **rows)) == EXPECTED


def test_a_query_that_samples_is_run_only_once(database):
    source = database("CREATE TABLE sales AS SELECT range AS basket, 'p' AS item FROM range(9999)")
    run = ruleduck.mine(source, where="random() < 0.5", min_count=1)
    assert counts(run) == {"p": run.n_baskets}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"table": "sale"}, 'no table "sale"; did you mean "sales"'),
        ({"item": "itme"}, 'table "sales" has no column "itme"; did you mean "item"'),
        ({"basket": "item", "item": "item"}, "cannot also define the basket"),
        ({"where": "price > 1"}, "--where.*price"),
        ({"where": "item::INTEGER > 1"}, "cannot read.*Could not convert"),
        ({"query": "DELETE FROM sales"}, "one SELECT"),
        ({"query": "FROM sales; DROP TABLE sales"}, "one SELECT"),
        ({"where": "true); DROP TABLE sales; SELECT (1"}, "one SELECT"),
        ({"query": "SELEC 1"}, "--query.*syntax"),
        ({"query": "SELECT 1 AS a, 2 AS b, 3 AS c"}, '--basket and --item, from "a", "b", "c"'),
    ],
)
def test_bad_input_is_named_and_changes_nothing(database, options, message):
    source = database(f"CREATE TABLE sales AS SELECT n AS basket, x AS item FROM {LINES}")
    with pytest.raises(ruleduck.InputError, match=message):
        ruleduck.mine(source, **options)
    run = ruleduck.mine(source, min_count=1)
    assert (run.run_id, counts(run)) == (1, EXPECTED)


def test_one_of_several_tables_must_be_named(database):
    source = database("CREATE TABLE a (x INTEGER); CREATE TABLE b (x INTEGER)")
    with pytest.raises(ruleduck.InputError, match='give --table, one of "a", "b"'):
        ruleduck.mine(source)


def test_the_source_is_not_changed_when_results_go_elsewhere(shop):
    before = shop.read_bytes()
    ruleduck.mine(shop, store="results.duckdb")
    assert shop.read_bytes() == before


@pytest.mark.parametrize("read_only", [False, True])
def test_a_path_works_while_this_program_has_the_file_open(shop, read_only):
    with duckdb.connect(shop, read_only=read_only) as mine:
        assert ruleduck.mine(shop, store="results.duckdb" if read_only else None).n_baskets == 8
        assert mine.execute("SELECT count(*) FROM sales").fetchall() == [(16,)]
