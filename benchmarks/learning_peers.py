# /// script
# requires-python = ">=3.11,<3.13"
# dependencies = ["duckdb", "pandas", "pysubgroup==0.9.0", "wittgenstein==0.3.5"]
# ///
"""Times one peer on a table like adult. It has its own environment: pysubgroup needs NumPy 1."""

import json
import sys
import time
import warnings

import duckdb
import pysubgroup
import wittgenstein

warnings.simplefilter("ignore")
peer, path = sys.argv[1:]
frame = duckdb.read_parquet(path).df()
frame = frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), object))

started = time.perf_counter()
if peer == "wittgenstein":
    wittgenstein.RIPPER(random_state=0).fit(frame, class_feat="income", pos_class="large")
    ready = started
else:
    selectors = pysubgroup.create_selectors(frame, ignore=["income"])
    ready = time.perf_counter()
    target, quality = pysubgroup.BinaryTarget("income", "large"), pysubgroup.WRAccQF()
    task = pysubgroup.SubgroupDiscoveryTask(frame, target, selectors, quality, 10, depth=3)
    pysubgroup.Apriori().execute(task)
finished = time.perf_counter()
print("\n" + json.dumps({"seconds": finished - started, "search": finished - ready}))
