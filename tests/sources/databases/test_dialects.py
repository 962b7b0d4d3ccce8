"""No Oracle, Snowflake or SQL Server can be started here, so their SQL is only compiled."""

import pytest
import sqlalchemy as sa
import sqlglot
from lake import BASKETS_OF_JUNE, JUNE, LINES
from shorthand import read

import ruleduck
from ruleduck.sources.databases import server_sql

# SQLAlchemy's names for them, and those of the parser that checks their SQL.
DIALECTS = {"oracle": "oracle", "snowflake": "snowflake", "mssql": "tsql"}

pytestmark = pytest.mark.filterwarnings("ignore::Warning:snowflake")


def dialect_named(name):
    return sa.make_url(f"{name}://").get_dialect()(paramstyle="named")


def compiled(statement, name):
    options = {"render_postcompile": True} if isinstance(statement, sa.Select | sa.Update) else {}
    return str(statement.compile(dialect=dialect_named(name), compile_kwargs=options))


def test_every_statement_of_a_window_and_an_export_compiles(postgres):
    url = postgres('CREATE TABLE sales ("ORDER_ID" INTEGER, "SKU" TEXT, "DAY" DATE, shop TEXT)')
    sales = sa.table("sales", *map(sa.column, ["ORDER_ID", "SKU", "DAY", "shop"]))
    with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
        connection.execute(sales.insert().values(LINES))
    statements = []

    def note(connection, statement, *_):
        if not isinstance(statement, str) and "pg_" not in str(statement.compile(connection)):
            statements.append(statement)

    sa.event.listen(sa.Engine, "before_execute", note)
    try:
        assert read(url, **JUNE, where="shop <> ''") == BASKETS_OF_JUNE
        ruleduck.mine(url, query="SELECT * FROM sales", item="sku", min_count=1)
        ruleduck.open_store("results.duckdb").export(url)
    finally:
        sa.event.remove(sa.Engine, "before_execute", note)

    for name, parser in DIALECTS.items():
        texts = [compiled(each, name) for each in statements]
        kinds = {sqlglot.parse_one(text, read=parser).key for text in texts}
        assert kinds == {"select", "create", "insert", "update", "delete"}
        assert any("ORDER_ID" in text for text in texts)
        assert not any("order_id" in text for text in texts)
        assert name == "snowflake" or not any("LIMIT" in text for text in texts)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (
            "SELECT a FROM t ORDER BY a; -- done",
            "SELECT * FROM (SELECT a FROM t ORDER BY a OFFSET 0 ROWS ) AS data",
        ),
        (
            "SELECT TOP 9 a FROM t ORDER BY a",
            "SELECT * FROM (SELECT TOP 9 a FROM t ORDER BY a ) AS data",
        ),
        (
            "SELECT rank() OVER (ORDER BY a) AS [order], 'ORDER' AS [a;b] FROM t",
            "SELECT * FROM (SELECT rank() OVER (ORDER BY a) AS [order], 'ORDER' AS [a;b] FROM t ) "
            "AS data",
        ),
        (
            ";with [a b] (x) as (SELECT ')'), c AS (SELECT x FROM [a b]) SELECT x FROM c",
            "WITH [a b] (x) AS (SELECT ')' ), c AS (SELECT x FROM [a b] ) "
            "SELECT * FROM (SELECT x FROM c ) AS data",
        ),
    ],
)
def test_sql_server_gets_no_with_and_no_bare_order_in_a_subquery(query, expected):
    text = compiled(server_sql.rows_of_query(query, dialect_named("mssql")), "mssql")
    assert " ".join(text.split()) == expected


def test_what_is_rewritten_for_sql_server_gives_the_same_rows(postgres):
    query = "WITH a (m) AS (VALUES (1), (2)), b AS (SELECT m * 2 n FROM a) TABLE b ORDER BY n"
    rows = server_sql.rows_of_query(query, dialect_named("mssql"))
    with sa.create_engine(postgres("SELECT 1"), poolclass=sa.NullPool).connect() as connection:
        assert connection.scalars(rows.with_only_columns(server_sql.column("n"))).all() == [2, 4]
