"""Uses of the API for mypy to read; they are never run. `# wrong:` names the error of a line."""

from datetime import date
from pathlib import Path
from typing import assert_type

import duckdb
import polars

import ruleduck

# Sources
run = ruleduck.mine("sales.csv", min_support="2%", keep="closed", as_of=date(2026, 1, 31))
assert_type(run, ruleduck.Run)
ruleduck.mine(source=Path("sales.csv"), basket=["day", "till"], header=False)
ruleduck.mine([Path("may.csv"), Path("june.csv")], shape="lists", decimal=",")
ruleduck.mine([["milk", "bread"], ["milk"]])
ruleduck.mine(duckdb.connect(), products=polars.DataFrame())
ruleduck.mine(duckdb.connect().table("sales"))
ruleduck.mine(polars.LazyFrame())
ruleduck.mine(42)  # wrong: arg-type
ruleduck.mine(source=None)  # wrong: arg-type
ruleduck.mine()  # wrong: call-arg
ruleduck.mien("sales.csv")  # wrong: attr-defined

# Functions
ruleduck.mine("sales.csv", min_suport=0.1)  # wrong: call-arg
ruleduck.mine("sales.csv", max_size="three")  # wrong: arg-type
ruleduck.mine("sales.csv", keep="close")  # wrong: arg-type
ruleduck.profile(source="sales.csv", date_order="dmy")
ruleduck.profile("sales.csv", min_support=0.1)  # wrong: call-arg
ruleduck.load(source="sales.csv", overlap="replace")
ruleduck.load("sales.csv", overlap="merge")  # wrong: arg-type
ruleduck.evaluate(source="sales.csv", split="time", top=3)
ruleduck.evaluate("sales.csv", split="last")  # wrong: arg-type
ruleduck.evaluate("sales.csv", store="shop.duckdb")  # wrong: call-arg
model = ruleduck.learn(source="people.csv", model="set", conditions=["equal", "cut"])
ruleduck.learn("people.csv", heuristic="guess")  # wrong: arg-type
ruleduck.learn("people.csv", conditions="range")  # wrong: arg-type
ruleduck.learn("people.csv", shape="lines")  # wrong: call-arg
groups = ruleduck.subgroups(source="people.csv", target="churned", quality="qg")
ruleduck.subgroups("people.csv", quality="best")  # wrong: arg-type
ruleduck.predict("shop.duckdb", source="new.csv", run=3, keep_column="id")
ruleduck.predict(model, "new.csv", keep_colum="id")  # wrong: call-arg
ruleduck.recommend("shop.duckdb", items=["gin"], job="nightly", top=3)
ruleduck.recommend("shop.duckdb", ["gin"], tpo=3)  # wrong: call-arg
ruleduck.run_jobs("jobs.toml", job="nightly", check=True)
ruleduck.run_jobs("jobs.toml", check="yes")  # wrong: arg-type

# A store
results = ruleduck.open_store("shop.duckdb", lock_timeout=5)
ruleduck.open_store("shop.duckdb", timeout=5)  # wrong: call-arg
assert_type(results.run(kind="learn"), ruleduck.ModelRun)
results.run(kind="model")  # wrong: call-overload
results.export(target="rules.xlsx", run=date(2026, 1, 31), min_lift=2, view="rules")
results.export("rules", format="xls")  # wrong: arg-type
results.export("rules.csv", min_lfit=2)  # wrong: call-arg

# Runs
run.rules.filter(consequent="gin", sort="phi", at_least={"phi": 0.3}).filter(limit=3)
run.rules.filter(sort="size")  # wrong: arg-type
run.rules.filter(at_least={"lfit": 2})  # wrong: dict-item
run.rules.head().filter(closed=True)  # wrong: call-arg
run.itemsets.filter(closed=True, sort="size")
run.itemsets.filter(min_lift=2)  # wrong: call-arg
run.explain("{gin} => {limes}", source="moved.csv", limit=2)
run.explain(antecedent="gin", consequnt="limes")  # wrong: call-arg
run.baskets(items=["gin"], source=Path("moved.csv"))
run.recommend(carts="carts.csv", item="sku", segment="north")
run.recommend(["gin"], top="3")  # wrong: arg-type
model.predict(source="new.csv", ignore_case=True)
model.predict("new.csv", target="churned")  # wrong: call-arg
model.predicting("new.csv", ignore_case="yes")  # wrong: arg-type
with model.predicting(source="new.csv") as predictions:
    predictions.write("scores", format="parquet")
    predictions.write("scores", format="xlsx")  # wrong: arg-type
groups.plots.coverage("best")  # wrong: arg-type

# Rows
for rule in run.rules.filter(min_lift=2).head():
    assert_type(rule["lift"], float)
    rule["lfit"]  # wrong: typeddict-item
for best in run.best_rules.filter(limit=1):
    assert_type(best["summary"], str)
for itemset in run.itemsets:
    assert_type(itemset["items"], list[str])
    itemset["lift"]  # wrong: typeddict-item
for offer in run.recommend(items=["gin"]).head():
    assert_type(offer["confidence"], float | None)
    offer["itme"]  # wrong: typeddict-item
for row in run.rules.select("lift"):
    row["any column"]
