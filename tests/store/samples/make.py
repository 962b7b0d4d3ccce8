"""Adds a small store of today's revision, and what it reads as, for test_samples.py.

Run it once for each released revision, and never change an earlier one's files:

    uv run python tests/store/samples/make.py
"""

import contextlib
import gzip
import json
import tempfile
from pathlib import Path
from random import Random

import duckdb

import ruleduck
from ruleduck.store import migrate, views

STORE = "shop.duckdb"
PUBLIC = (
    *("runs", "latest_runs", "levels", "segments", "left_out", "loads", "exports"),
    *(view for view in views.OTHERS if view != "latest_pairs"),
    *views.OF_ITEMS,
    "recommend(['Gin'], job := 'nightly')",
    "recommend(['g'], job := 'stores', segment := 'north')",
    "recommend(['g'], job := 'groups')",
    "recommend(['tea'], job := 'habits', customer := '0')",
)
PRODUCTS = {
    "g": ("Gin", "drinks", 20),
    "t": ("Tonic", "drinks", 2),
    "l": ("Lime", "fruit", 1),
    "m": ("Melón", "fruit", 3),
}
DAYS = {
    "2026-03-01": {"gt": 30, "gl": 2, "m": 40},
    "2026-03-02": {"gt": 3, "gl": 29, "l": 4, "t": 36},
}


def write_sources():
    sold = [(day, items) for day in DAYS for items, n in DAYS[day].items() for _ in range(n)]
    lines = ["invoice,day,store,customer,sku,name,aisle,price"]
    for invoice, (day, items) in enumerate(sold):
        key = invoice, day, ("north", "south")[invoice % 2], invoice % 5 or ""
        lines += [",".join(map(str, (*key, item, *PRODUCTS[item]))) for item in items]
    lines.append(",2026-03-02,north,,g,Gin,drinks,20")
    Path("sales.csv").write_text("\n".join(lines), encoding="utf-8")
    rows = [
        f"{age},{plan},{'yes' if age < 30 and not extra else 'no'},{2 * age + extra}"
        for age in range(60)
        for plan, extra in (("basic", 0), ("plus", 90))
    ]
    Path("people.csv").write_text("\n".join(["age,plan,left,spend", *rows]))


def write_habits():
    """Each customer takes tea or coffee, tea goes with scones, and only one shop sells kilts."""
    random = Random(0)
    lines = ["invoice,day,store,customer,sku"]
    for invoice in range(3000):
        customer = invoice % 300
        items = {f"other {number}" for number in random.sample(range(12), 2)}
        if customer % 3 == 0:
            items |= random.choice([{"tea", "scone"}, {"tea"}, {"coffee"}])
        if customer % 4 == 1:
            items.add("kilt")
        key = invoice, f"2026-03-{invoice % 28 + 1:02}", ("south", "north")[customer % 2], customer
        lines += [",".join(map(str, (*key, item))) for item in sorted(items)]
    Path("habits.csv").write_text("\n".join(lines))
    Path("products.csv").write_text("sku,category,grams\ntea,drinks,50\ncoffee,drinks,250\n")


def fill_store():
    ruleduck.load("sales.csv", store=STORE)
    sales = {"table": "sales", "basket": "invoice", "item": "sku", "label": "name"}
    sales |= {"min_count": 5, "min_confidence": 0.45}
    for day in (*DAYS, "2026-03-02"):  # The last is skipped.
        ruleduck.mine(STORE, **sales, job="nightly", time="day", window="1d", as_of=day)
    ruleduck.open_store(STORE).export("rules.parquet", job="nightly")
    evidence = {"customer": "customer", "revenue": "price", "adjust_for_size": True}
    ruleduck.mine(STORE, **sales, **evidence, job="stores", by="store")
    ruleduck.mine(STORE, **sales, job="groups", hierarchy="aisle")
    with contextlib.suppress(ruleduck.InputError):
        ruleduck.mine(STORE, table="returns", job="broken")
    people = {"source": "people.csv", "store": STORE}
    ruleduck.learn(**people, target="left", column=["age", "plan"], job="leavers", cross_validate=2)
    ruleduck.learn(**people, target="spend", column=["age", "plan"], job="spend")
    ruleduck.subgroups(**people, target="left", positive="yes", top=2, job="leavers")
    habits = {"source": "habits.csv", "store": STORE, "job": "habits", "products": "products.csv"}
    habits |= {"basket": "invoice", "item": "sku", "customer": "customer"}
    ruleduck.mine(**habits, by="store", context="weekday", min_count=150, min_confidence=0.3)
    ruleduck.offers(**habits)
    ruleduck.substitutes(**habits)


def copy_without(folder, copy):
    """A copy, since a file keeps traces of what has been overwritten."""
    with duckdb.connect(STORE) as store:
        texts = store.sql(
            "SELECT schema_name, table_name, column_name, data_type FROM duckdb_columns() "
            "SEMI JOIN duckdb_tables() USING (table_oid) "
            "WHERE regexp_matches(data_type, 'VARCHAR|JSON')"
        ).fetchall()
        for schema, table, column, kind in texts:
            text = f'"{column}"::VARCHAR'
            store.execute(
                f"UPDATE {schema}.{table} SET \"{column}\" = replace({text}, $1, '')::{kind} "
                f"WHERE contains({text}, $1)",
                [f"{folder}/"],
            )
        store.execute(f"ATTACH '{copy}' AS fresh (STORAGE_VERSION 'v1.2.0')")
        store.execute("COPY FROM DATABASE shop TO fresh")


def dump(path):
    with duckdb.connect(path, read_only=True) as store:
        found = {name: store.sql(f"FROM ruleduck.{name} ORDER BY ALL") for name in PUBLIC}
        tables = {name: rows.to_arrow_table().to_pylist() for name, rows in found.items()}
    return json.dumps(tables, default=str, ensure_ascii=False, indent=1)


if __name__ == "__main__":
    sample = Path(__file__).resolve().with_name(migrate.revisions()[-1])
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_sources()
        write_habits()
        fill_store()
        copy_without(Path.cwd(), "copy.duckdb")
        files = {".duckdb": Path("copy.duckdb").read_bytes(), ".json": dump("copy.duckdb").encode()}
    for suffix, content in files.items():
        assert Path(folder).name.encode() not in content
        sample.with_suffix(f"{suffix}.gz").write_bytes(gzip.compress(content, mtime=0))
