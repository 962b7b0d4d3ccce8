"""Mining a CSV file, beside DuckDB's own read of it plus mining a stored table."""

from pathlib import Path
from statistics import median

import duckdb
from timing import print_header, print_row, seconds
from workloads import prepare

import ruleduck

CODES = {
    "integer keys and items": "basket, item",
    "integer keys, text items": "basket, 'sku-' || item AS item",
    "text keys and items": "'R' || basket AS basket, 'sku-' || item AS item",
}


def read(csv: Path) -> None:
    with duckdb.connect() as connection:
        connection.execute("CREATE TABLE sales AS FROM read_csv(?)", [str(csv)])


def mine(source: Path) -> None:
    ruleduck.mine(source, min_support=0.001, min_confidence=0.5, store=":memory:")


def print_csv_overhead(data: Path, work: Path, repeats: int) -> None:
    source, stored, csv = prepare("retail_3m", data, work), work / "csv.duckdb", work / "sales.csv"
    print_header("retail-3M with", "DuckDB's read", "mining a table", "mining the CSV", "ratio")
    for name, columns in CODES.items():
        stored.unlink(missing_ok=True)
        with duckdb.connect(stored) as connection:
            connection.execute("ATTACH ? AS source (READ_ONLY)", [str(source)])
            connection.execute(f"CREATE TABLE sales AS SELECT {columns} FROM source.sales")
            connection.execute("COPY sales TO ?", [str(csv)])
        jobs = (read, csv), (mine, stored), (mine, csv)
        rounds = [[seconds(*job) for job in jobs] for _ in range(repeats)]
        own, table, whole = map(median, zip(*rounds, strict=True))
        print_row([name, *(f"{each:.2f}" for each in (own, table, whole, whole / (own + table)))])
