"""The files that the cases of features.toml name. Their laws and seeds are not workloads.py's."""

import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import deltalake
import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet
import xlsxwriter
from workloads import gather

import ruleduck

SEED = 7_1828
N_DAYS, FIRST_DAY = 120, np.datetime64("2025-03-03")
STAPLE_SHARES = 0.3 * 0.75 ** np.arange(8)
NIGHTS = "2025-05-01", "2025-06-30"
NIGHTLY = {"job": "nightly", "time": "date", "window": "60d", "min_count": 8, "min_confidence": 0.4}


def sales(n_baskets: int, n_items: int, n_recipes: int) -> pa.Table:
    """Log-normal popularity, negative binomial lengths with a few wholesale ones, and recipes.

    Eight staples are everywhere. Halfway, some recipes loosen and some items stop selling.
    """
    random = np.random.default_rng([SEED, n_baskets, n_items])

    def popular(among: int, spread: float, size: int) -> np.ndarray:
        weights = random.lognormal(0, spread, among).clip(max=np.exp(2.5 * spread))
        return random.choice(among, size, p=weights / weights.sum())

    keys = np.arange(n_baskets)
    days = keys * N_DAYS // n_baskets
    is_late = days >= N_DAYS // 2
    wholesale = np.where(random.random(n_baskets) < 0.01, 8, 1)
    loose = np.repeat(keys, (1 + random.negative_binomial(2, 1 / 3, n_baskets)) * wholesale)

    sizes = random.integers(3, 6, n_recipes)
    ingredients = random.integers(n_items, size=sizes.sum())
    cooks = np.repeat(keys, random.poisson(1.2, n_baskets))
    recipes = popular(len(sizes), 0.9, len(cooks))
    owners, places = gather((np.cumsum(sizes) - sizes)[recipes], sizes[recipes])
    chances = np.where(is_late[cooks] & (recipes % 7 == 0), 0.5, 0.8)
    bought = random.random(len(owners)) < chances[owners]

    shoppers, staples = np.nonzero(random.random((n_baskets, 8)) < STAPLE_SHARES)
    baskets = np.concatenate([loose, cooks[owners[bought]], shoppers])
    items = np.concatenate(
        [popular(n_items, 1.3, len(loose)), ingredients[places[bought]], staples]
    )
    order = np.argsort(baskets, kind="stable")
    order = order[~(is_late[baskets] & (items % 97 == 96))[order]]
    baskets, items = baskets[order], items[order]

    def named(word: str, codes: np.ndarray) -> pa.Array:
        return pa.array([f"{word} {code}" for code in range(codes.max() + 1)]).take(codes)

    return pa.table(
        {
            "basket": baskets + 500_000,
            "item": named("product", items),
            "department": named("department", items % 12),
            "aisle": named("aisle", items % 120),
            "store": named("store", popular(6, 0.5, n_baskets)[baskets]),
            "customer": popular(n_baskets // 8, 1, n_baskets)[baskets],
            "date": FIRST_DAY + days[baskets],
            "quantity": random.geometric(0.6, len(items)),
            "price": random.lognormal(1, 0.8, n_items).round(2)[items],
        }
    )


def regulars(n_baskets: int) -> pa.Table:
    """Sales in which customers swap between two brands, and each store has a speciality.

    A customer's number says which pair of brands they buy, and so what their household is.
    """
    random = np.random.default_rng([SEED, n_baskets])
    lines = sales(n_baskets, 3_000, 300).drop_columns(["department", "aisle"])
    firsts = lines.take(np.unique(lines["basket"], return_index=True)[1])

    def planted(items: np.ndarray, chance: float) -> pa.Table:
        rows = firsts.set_column(1, "item", pa.array([f"product {code}" for code in items]))
        return rows.filter(random.random(len(rows)) < chance)

    pairs = firsts["customer"].to_numpy() % (4 * max(1, n_baskets // 4_000))
    brands = planted(4_000 + 2 * pairs + random.integers(2, size=len(firsts)), 0.8)
    stores = np.unique(firsts["store"], return_inverse=True)[1]
    return pa.concat_tables([lines, brands, planted(3_000 + stores, 0.3)]).sort_by("basket")


def people(n_rows: int) -> pa.Table:
    """Skewed numbers, related categories and gaps, with a noisy class and a noisy number."""
    random = np.random.default_rng([SEED, n_rows])
    kind = random.integers(6, size=n_rows)

    def category(n_values: int) -> np.ndarray:
        codes = np.where(random.random(n_rows) < 0.6, kind, random.geometric(3 / n_values, n_rows))
        return np.array([f"v{code}" for code in range(n_values)])[codes % n_values]

    sizes = {"plan": 4, "channel": 3, "device": 5, "region": 12, "trade": 30, "town": 200}
    made = {name: category(n_values) for name, n_values in sizes.items()}
    age, calls = random.integers(18, 90, n_rows), random.poisson(1 + kind / 2)
    income, tenure = random.lognormal(10 + kind / 5, 0.6).round(), random.weibull(1.3, n_rows) * 30
    risk = (
        2.5 * ((made["plan"] == "v1") & (tenure < 12))
        + 3.0 * ((calls > 4) & (age < 50))
        + 2.0 * (np.isin(made["region"], ["v2", "v5"]) & (income > 60_000))
    )
    return pa.table(
        made
        | {
            "age": age,
            "calls": calls,
            "tenure": tenure.round(1),
            "income": pa.array(income, mask=random.random(n_rows) < 0.07),
            "spend": (20 * risk + age / 2 + random.gamma(4, 5, n_rows)).round(2),
            "churned": np.where(risk + random.logistic(size=n_rows) / 2 > 1.5, "yes", "no"),
        }
    )


class Inputs:
    """The files of one size, each made on first use.

    Data is kept in `kept`. Stores are what ruleduck wrote, so each benchmark makes its own.
    """

    def __init__(self, size: int, kept: Path, temporary: Path) -> None:
        self.size, self._kept, self._temporary = size, kept / str(size), temporary / str(size)

    def __getitem__(self, name: str) -> Path:
        path = (self._kept if name in DATA else self._temporary) / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_stem("draft")
            if draft.is_dir():
                shutil.rmtree(draft)
            draft.unlink(missing_ok=True)
            MAKERS[name](self, draft)
            draft.rename(path)
        return path


Maker = Callable[[Inputs, Path], object]


def _generated(table: Callable[[int], pa.Table]) -> Maker:
    return lambda inputs, path: pyarrow.parquet.write_table(table(inputs.size), path, 122_880)


def _selected(source: str, query: str = "FROM data") -> Maker:
    def make(inputs: Inputs, path: Path) -> None:
        with duckdb.connect(path if path.suffix == ".duckdb" else ":memory:") as connection:
            connection.register("data", pyarrow.parquet.read_table(inputs[source]))
            if path.suffix == ".duckdb":
                connection.execute(f"CREATE TABLE sales AS {query}")
            else:
                connection.execute(f"COPY ({query}) TO ?", [str(path)])

    return make


def _pairs(inputs: Inputs) -> list[tuple[int, str]]:
    return duckdb.read_parquet(str(inputs["sales.parquet"])).select("basket, item").fetchall()


def _workbook(inputs: Inputs, path: Path) -> None:
    with xlsxwriter.Workbook(path) as workbook:
        sheet = workbook.add_worksheet()
        for place, row in enumerate([("basket", "item"), *_pairs(inputs)]):
            sheet.write_row(place, 0, row)


def _sqlite(inputs: Inputs, path: Path) -> None:
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("CREATE TABLE sales (basket INTEGER, item TEXT)")
        connection.executemany("INSERT INTO sales VALUES (?, ?)", _pairs(inputs))


def _partitions(inputs: Inputs, path: Path) -> None:
    lines = duckdb.read_parquet(str(inputs["sales.parquet"]))
    lines.write_parquet(str(path), partition_by=["date"])


def _delta(inputs: Inputs, path: Path) -> None:
    lines = pyarrow.parquet.read_table(inputs["sales.parquet"])
    deltalake.write_deltalake(path, lines, partition_by="date")


def _matrix(size: int) -> pa.Table:
    lines = sales(size, 200, 20)
    items = lines["item"].combine_chunks().dictionary_encode()
    flags = np.zeros((len(items.dictionary), size), bool)
    flags[items.indices, lines["basket"].to_numpy() - 500_000] = True
    return pa.table(list(flags), items.dictionary.to_pylist())


def _job_file(inputs: Inputs, path: Path) -> None:
    files = {"store": "results.duckdb", "load": "sales.csv", "export": "out.parquet"}
    job = NIGHTLY | files | {"as_of": NIGHTS[1], "min_count": max(5, inputs.size // 2000)}
    name = job.pop("job")
    path.write_text(f"[jobs.{name}]\n" + "".join(f"{k} = {v!r}\n" for k, v in job.items()))


def _shop_file(inputs: Inputs, path: Path) -> None:
    path.write_text(SHOP_JOBS)


def _offers(inputs: Inputs, path: Path) -> None:
    options = {"products": inputs["catalogue.parquet"], "customer": "customer"}
    ruleduck.offers(inputs["chain.duckdb"], store=path, **options)


def _of_regulars(command: str, inputs: Inputs, path: Path, **options: str) -> None:
    sold, products = inputs["regulars.parquet"], inputs["products.parquet"]
    getattr(ruleduck, command)(sold, products=products, store=path, **options)


def _with_context(inputs: Inputs, path: Path) -> None:
    household = f"{inputs['households.parquet']}:household"
    _of_regulars("mine", inputs, path, context=household, price="price")


def _nights(inputs: Inputs, path: Path) -> None:
    for night in NIGHTS:
        ruleduck.mine(inputs["chain.duckdb"], store=path, as_of=night, **NIGHTLY)


def _segments(inputs: Inputs, path: Path) -> None:
    options = {"by": "store", "min_count": 8, "min_confidence": 0.4, "max_basket_size": 30}
    ruleduck.mine(inputs["chain.duckdb"], store=path, **options)


def _learnt(command: str, inputs: Inputs, path: Path, **options: str) -> None:
    getattr(ruleduck, command)(inputs["people.parquet"], store=path, **options)


LISTS = "SELECT basket, list(item) AS items FROM data GROUP BY basket ORDER BY basket"
DENSE = """
    SELECT list_transform(
        [plan, channel, device, region, trade, churned, (age // 30)::VARCHAR]
        || [calls > 2, age > 25, tenure < 60, income IS NULL, spend > 30]::VARCHAR[],
        lambda value, place: place || '=' || value
    ) AS items
    FROM data
"""
PRODUCTS = """
    SELECT item, 'department ' || code % 12 AS department, 'category ' || code % 120 AS category
    FROM (SELECT DISTINCT item, split_part(item, ' ', 2)::INTEGER AS code FROM data)
    ORDER BY code
"""
HOUSEHOLDS = "SELECT DISTINCT customer, 'kind ' || customer % 4 AS household FROM data ORDER BY ALL"
SHOP_JOBS = f"""
store = "results.duckdb"
source = "regulars.parquet"
products = "products.parquet"
time = "date"
window = "60d"
as_of = "{NIGHTS[1]}"
jobs.rules = {{ report = "rules.html" }}
jobs.pages = {{ command = "offers", customer = "customer", export = "out.parquet" }}
jobs.swaps = {{ command = "substitutes", export = "swaps.csv" }}
"""
DATA: dict[str, Maker] = {
    "sales.parquet": _generated(lambda size: sales(size, 3_000, 300)),
    "sales.duckdb": _selected("sales.parquet"),
    "sales.csv": _selected("sales.parquet"),
    "sales.jsonl": _selected("sales.parquet", "SELECT basket, item FROM data"),
    "sales.xlsx": _workbook,
    "sales.sqlite": _sqlite,
    "sales.partitions": _partitions,
    "sales.delta": _delta,
    "lists.parquet": _selected("sales.parquet", LISTS),
    "baskets.csv": _selected(
        "lists.parquet", "SELECT basket, array_to_string(items, ';') AS items FROM data"
    ),
    "matrix.parquet": _generated(_matrix),
    "matrix.csv": _selected("matrix.parquet", "SELECT COLUMNS(*)::TINYINT FROM data"),
    # The range of goods grows with the baskets, and so at one count do the rules.
    "chain.parquet": _generated(lambda size: sales(size, size // 2, size // 100)),
    "chain.duckdb": _selected("chain.parquet"),
    "carts.parquet": _selected(
        "chain.parquet", "SELECT basket, item FROM data WHERE basket % 10 = 0"
    ),
    "trolleys.parquet": _selected(
        "chain.parquet", "SELECT basket, item, customer FROM data WHERE basket % 10 = 0"
    ),
    "catalogue.parquet": _selected("chain.parquet", PRODUCTS),
    "regulars.parquet": _generated(regulars),
    "products.parquet": _selected("regulars.parquet", PRODUCTS),
    "households.parquet": _selected("regulars.parquet", HOUSEHOLDS),
    "people.parquet": _generated(people),
    "dense.parquet": _selected("people.parquet", DENSE),
}
MAKERS: dict[str, Maker] = DATA | {
    "jobs.toml": _job_file,
    "inbox.duckdb": lambda inputs, path: ruleduck.load(inputs["carts.parquet"], store=path),
    "nights.duckdb": _nights,
    "segments.duckdb": _segments,
    "shop.toml": _shop_file,
    "offers.duckdb": _offers,
    "substitutes.duckdb": partial(_of_regulars, "substitutes"),
    "context.duckdb": _with_context,
    "stores.duckdb": partial(_of_regulars, "mine", by="store"),
    "model.duckdb": partial(_learnt, "learn", target="churned", ignore_column="spend"),
    "regression.duckdb": partial(_learnt, "learn", target="spend", ignore_column="churned"),
    "subgroups.duckdb": partial(_learnt, "subgroups", target="churned", ignore_column="spend"),
}
