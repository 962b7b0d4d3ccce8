"""Short ways to write exports of sales, load them, and read the table back."""

from collections import Counter

import duckdb
from shorthand import saved

import ruleduck

STORE = "shop.duckdb"


def lines(text):
    """`1/7:tb` is receipt 7 of 1 January, with the items t and b. `1@9/7:t` is at 9 o'clock."""
    for word in text.split():
        key, items = word.split(":")
        when, receipt = key.split("/")
        day, _, hour = when.partition("@")
        sold = f"2026-01-{int(day):02}" + (f" {int(hour):02}:00:00" if hour else "")
        for item in items:
            yield {"date": sold, "receipt": receipt, "item": item}


def export(text, name="export.csv", columns=("date", "receipt", "item")):
    rows = [columns, *([line[column] for column in columns] for line in lines(text))]
    return saved(name, "".join(",".join(row) + "\n" for row in rows))


def load(source, store=STORE, **options):
    """The status of each part, and its rows added, replaced and kept."""
    return [
        (each.status, each.n_added_rows, each.n_replaced_rows, each.n_kept_rows)
        for each in ruleduck.load(source, store=store, **options)
    ]


def query(sql, store=STORE):
    with duckdb.connect(store) as connection:
        return connection.execute(sql).fetchall()


def assert_holds(text, columns=("date", "receipt", "item"), store=STORE):
    found = query(f"SELECT {', '.join(f'{name}::VARCHAR' for name in columns)} FROM sales", store)
    assert Counter(found) == Counter(tuple(line[name] for name in columns) for line in lines(text))


def everything(store=STORE):
    """All that a load could change."""
    tables = "(DESCRIBE sales)", "sales", "ruleduck.loads"
    return [query(f"FROM {table}", store) for table in tables]
