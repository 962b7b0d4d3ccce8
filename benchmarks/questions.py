"""Asks a category manager's questions of a real star schema, and checks the answers by other SQL.

What can be delisted has a part of its own, `substitutes`.
"""

import math
import shlex
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import duckdb
from timing import Target, command_seconds, print_header, print_row, print_targets

import ruleduck

MOST_SECONDS = 5
N_CHECKED = 20
SIDES = ("antecedent", "consequent")
BY_CATEGORY = "--hierarchy product_category --level product_category"
WINDOW = "--job seasons --time transaction_timestamp --window 90d --as-of"
COMMANDS = {
    "what are these products": "mine --products products --revenue sales_value --job products",
    "what sells from outside": "rules --job products --best --across product_category",
    "what is it worth": "rules --job products --best --sort extra_revenue",
    "the same, by category": f"mine --products products {BY_CATEGORY} --revenue sales_value "
    "--job categories",
    "what sells with one": "rules --job categories --best --antecedent-in 'SOFT DRINKS'",
    "who buys it, and when": "mine --products products --context weekday --context kids_count "
    "--job context",
    "what differs": "mine --products products --by store_id --job stores",
    "an earlier season": f"mine --products products {BY_CATEGORY} {WINDOW} 2017-03-31",
    "a later one": f"mine --products products {BY_CATEGORY} {WINDOW} 2017-08-31",
    "the rule, or the product": "changes --job seasons",
}
# A row for each basket and product that was sold, with everything that an item could be made of.
SOLD = """
    CREATE TABLE sold AS
    SELECT
        basket_id, product_id::VARCHAR AS product, any_value(product_category) AS category,
        any_value(store_id)::VARCHAR AS store, min(transaction_timestamp)::DATE AS day,
        'weekday=' || dayname(day) AS weekday, 'kids_count=' || any_value(kids_count) AS kids,
        sum(sales_value) AS revenue
    FROM shop.sales LEFT JOIN shop.products USING (product_id)
    LEFT JOIN shop.households USING (household_id)
    GROUP BY basket_id, product_id
    HAVING sum(quantity) > 0
"""


def star_schema(data: Path, work: Path) -> Path:
    path = work / "journey_star.duckdb"
    path.unlink(missing_ok=True)
    with duckdb.connect(path) as connection:
        for table, name in (("sales", "lines"), ("products",) * 2, ("households",) * 2):
            connection.read_parquet(str(data / "sales" / f"journey_{name}.parquet")).create(table)
    return path


class Checker:
    def __init__(self, shop: Path) -> None:
        self._sql = duckdb.connect()
        self._sql.execute("ATTACH $path AS shop (READ_ONLY)", {"path": str(shop)})
        self._sql.execute(SOLD)
        self._sql.execute(
            "CREATE TABLE sales AS SELECT basket_id, store_id, sales_value FROM shop.sales"
        )
        self._sql.execute("DETACH shop")
        self._results = ruleduck.open_store(shop)

    def figures(self) -> Iterator[tuple[object, object]]:
        """Yield what ruleduck says, each beside what plain SQL does."""
        products = self._results.run(job="products")
        for item in products.items.to_arrow().sort_by("count")[-N_CHECKED:].to_pylist():
            yield item["count"], self._count([item["item"]])
            yield item["product_category"], self._category(item["item"])
        for rule in products.rules.filter(best=True, across="product_category"):
            left, right = ({*map(self._category, rule[side])} for side in SIDES)
            yield True, left.isdisjoint(right)
        for job in ("products", "categories"):
            for rule in self._results.run(job=job).rules.filter(best=True, sort="extra_revenue"):
                items = rule["antecedent"] + rule["consequent"]
                for side in SIDES:
                    yield rule[f"{side}_revenue"], self._revenue(items, rule[side])
                yield rule["basket_revenue"], self._basket_revenue(items)
        context = self._results.run(job="context").rules
        for name in ("weekday", "kids_count"):
            for rule in context.filter(antecedent=f"{name}=*", sort="count", limit=N_CHECKED):
                yield rule["count"], self._count(rule["antecedent"] + rule["consequent"])
        yield from self._of_differences()
        yield from self._of_changes()

    def _of_differences(self) -> Iterator[tuple[object, object]]:
        found = self._results.run(job="stores").segment_differences.head(10 * N_CHECKED)
        for row in [row for row in found if row["antecedent"] is None][:N_CHECKED]:
            store = int(row["segment"])
            yield row["count"], self._count([row["item"]], f"store = '{store}'")
            others = self._value(
                f"SELECT count(DISTINCT basket_id) FROM sales WHERE store_id != {store}"
            )
            yield row["share_elsewhere"], self._count([row["item"]], f"store != '{store}'") / others

    def _of_changes(self) -> Iterator[tuple[object, object]]:
        changes = self._results.changes(job="seasons")
        for row in [*changes.shifts.head(N_CHECKED), *changes.followers.head(N_CHECKED)]:
            for side, last in (("", "2017-08-31"), ("earlier_", "2017-03-31")):
                days = f"day BETWEEN DATE '{last}' - 89 AND '{last}'"
                if (confidence := row[f"{side}confidence"]) is not None:
                    holders = self._count(row["antecedent"], days)
                    yield confidence, self._count(row["items"], days) / holders

    def _holders(self, where: str = "true") -> str:
        return f"""
            SELECT basket_id
            FROM (SELECT *, unnest([product, trim(category), weekday, kids]) AS item FROM sold)
            WHERE {where} AND item IN (SELECT unnest($items))
            GROUP BY basket_id
            HAVING count(DISTINCT item) = len($items)
        """

    def _count(self, items: list[str], where: str = "true") -> int:
        return self._value(f"SELECT count(*) FROM ({self._holders(where)})", items=items)

    def _revenue(self, items: list[str], of: list[str]) -> float:
        sql = f"""
            SELECT sum(revenue) FROM sold
            WHERE basket_id IN ({self._holders()}) AND list_has_any($of, [product, category])
        """
        return self._value(sql, items=items, of=of)

    def _basket_revenue(self, items: list[str]) -> float:
        sql = f"SELECT sum(sales_value) FROM sales WHERE basket_id IN ({self._holders()})"
        return self._value(sql, items=items)

    def _category(self, product: str) -> str | None:
        return self._value("SELECT max(category) FROM sold WHERE product = $it", it=product)

    def _value(self, sql: str, **values: object) -> Any:
        return self._sql.execute(sql, values).fetchall()[0][0]


def agree(ours: object, plain: object) -> bool:
    if isinstance(ours, float) and isinstance(plain, float):
        return math.isclose(ours, plain, rel_tol=1e-6)
    return ours == plain


def print_questions(data: Path, work: Path, repeats: int) -> None:
    shop = star_schema(data, work)
    print_header("question", "command", "seconds")
    targets = []
    for question, command in COMMANDS.items():
        verb, *options = shlex.split(command)
        if verb == "mine":
            options.append("--force")  # A job's repeats would be skipped.
        seconds = median(command_seconds(verb, shop, *options) for _ in range(repeats))
        print_row([question, f"`{command}`", f"{seconds:.1f}"])
        targets.append(Target(question, seconds, MOST_SECONDS))
    figures = list(Checker(shop).figures())
    wrong = [pair for pair in figures if not agree(*pair)]
    print(f"\nOther SQL contradicts {len(wrong)} of {len(figures)} figures.", *wrong[:5])
    print_targets([*targets, Target("contradicted", len(wrong), 0, "figures")])
