"""Checks that findings hold: none in shuffled sales, and the same among other customers."""

import math
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pyarrow as pa
import workloads
from real_sales import Sales
from timing import Target, fresh_store, print_header, print_row, print_targets, seconds

import ruleduck
from ruleduck.api.demo_shop import ERRANDS, NEW_HABIT

# The least count of a pair in each set, and the fewest significant pairs that it is to have.
COUNTS_AND_PAIRS = {
    "Groceries": (5, 27),
    "Online Retail": (30, 4473),
    "Journey categories": (10, 334),
    "Journey types": (10, 828),
    "Journey products": (10, 1893),
}
FILES = {
    "Groceries": "groceries_long.csv",
    "Online Retail": "online_retail.parquet",
    "Journey products": "journey_lines.parquet",
}
MOST_IN_SHUFFLED = 5
LEAST_CONFIRMED = 0.95
FEWEST_WITH_NO_OPTIONS = 1500
# The customers are split again until so many pairs have been tried, or so many times.
ENOUGH_PAIRS = 1000
MOST_SPLITS = 20
# A pair is confirmed at one-sided 5%.
CONFIRMING_Z = 1.645
N_PLANTED_TRIPLES = 100


def mine(source: object, **options: Any) -> ruleduck.Run:
    return ruleduck.mine(source, store=":memory:", **options)


def significant(run: ruleduck.Run, **filters: Any) -> list[frozenset[str]]:
    """List the items of each significant rule."""
    rules = run.rules.filter(significant=True, **filters).to_arrow()
    sides = zip(rules["antecedent"].to_pylist(), rules["consequent"].to_pylist(), strict=True)
    return [frozenset(left + right) for left, right in sides]


def significant_pairs(sales: Sales, min_count: int, adjusts: bool) -> set[frozenset[str]]:
    options = {"min_count": min_count, "min_confidence": 0, "max_size": 2}
    return set(significant(mine(sales.table(), adjust_for_size=adjusts, **options)))


def is_confirmed(pair: Iterable[str], others: Sales) -> bool:
    count, expected = others.count_and_expectation(*map(int, pair))
    if count <= expected:
        return False
    return 2 * (count * math.log(count / expected) - count + expected) > CONFIRMING_Z**2


def confirmed_share(sales: Sales, min_count: int, adjusts: bool) -> float:
    """Find pairs among half of the customers, and look for them among the others."""
    answers = []
    for seed in range(MOST_SPLITS):
        half, others = sales.halves(seed)
        found = significant_pairs(half, min_count, adjusts)
        answers += [is_confirmed(pair, others) for pair in found]
        if len(answers) >= ENOUGH_PAIRS:
            break
    return float(np.mean(answers))


def print_real_sales(data: Path) -> list[Target]:
    print_header(
        "sales", "rules in shuffled sales: textbook", "ruleduck", "least count",
        "significant pairs: textbook", "ruleduck", "confirmed: textbook", "ruleduck",
    )  # fmt: skip
    targets = []
    for name, (min_count, fewest_pairs) in COUNTS_AND_PAIRS.items():
        sales = Sales.read(name, data)
        shuffled = sales.shuffled().table()
        tests = (False, True)
        n_false = [
            len(mine(shuffled, adjust_for_size=each).rules.filter(significant=True))
            for each in tests
        ]
        n_pairs = [len(significant_pairs(sales, min_count, each)) for each in tests]
        shares = [confirmed_share(sales, min_count, each) for each in tests]
        counts = (f"{each:,}" for each in (*n_false, min_count, *n_pairs))
        print_row([name, *counts, *(f"{each:.1%}" for each in shares)])
        targets += [
            Target(f"{name}, shuffled", n_false[-1], MOST_IN_SHUFFLED, "rules"),
            Target(f"{name}, pairs wanted beside those found", fewest_pairs, n_pairs[-1], "pairs"),
            Target(
                f"{name}, not confirmed", 100 * (1 - shares[-1]), 100 * (1 - LEAST_CONFIRMED), "%"
            ),
        ]
    return targets


def shop_with_triples(n_baskets: int = 100_000) -> tuple[pa.Table, set[frozenset[str]]]:
    """Long-tailed baskets of unrelated items. Each triple is put in some, four items in five."""
    random = np.random.default_rng(0)
    baskets, items = workloads.categories(n_baskets, n_items=1000)
    triples = random.choice(np.arange(100, 1000), (N_PLANTED_TRIPLES, 3), replace=False)
    of_errands = random.integers(n_baskets, size=(N_PLANTED_TRIPLES, 1, 300))
    of_errands, wanted = np.broadcast_arrays(of_errands, triples[:, :, np.newaxis])
    is_bought = random.random(wanted.shape) < 0.8
    lines = {"basket": [baskets, of_errands[is_bought]], "item": [items, wanted[is_bought]]}
    table = pa.table({name: np.concatenate(parts) for name, parts in lines.items()})
    return table, {frozenset(map(str, triple)) for triple in triples}


def print_planted(work: Path) -> list[Target]:
    print_header(
        "with no options", "planted", "found", "other significant itemsets of up to 3 items"
    )
    shops = {
        "the demo": (
            ruleduck.demo(work / "demo.duckdb").store,
            {frozenset(NEW_HABIT), *(frozenset(each[2]) for each in ERRANDS)},
        ),
        "a generated shop's triples": shop_with_triples(),
    }
    targets = []
    for name, (source, planted) in shops.items():
        found = set(significant(mine(source)))
        parts = {
            frozenset(part) for each in planted for n in (2, 3) for part in combinations(each, n)
        }
        n_others = sum(len(each) <= 3 for each in found - parts)
        print_row([name, len(planted), len(planted & found), n_others])
        targets.append(
            Target(f"{name}, planted beside found", len(planted), len(planted & found), "")
        )
    return targets


def print_default_costs(data: Path, work: Path, repeats: int) -> None:
    print_header(
        "file", "significant pairs", "seconds with no options", "the same thresholds, --plain"
    )
    targets = []
    for name, file in FILES.items():
        source = data / "sales" / file
        run = mine(source)
        n_pairs = len(set(significant(run, max_size=2)))
        # The same share would be a higher count, as --plain takes returns for baskets.
        chosen = {each: run.settings.get(each) for each in ("min_confidence", "max_size")}
        chosen["min_count"] = run.min_count

        def time_of(source: Path = source, **options: Any) -> float:
            store = fresh_store(work)
            return seconds(lambda: ruleduck.mine(source, store=store, **options))

        rounds = [(time_of(), time_of(plain=True, **chosen)) for _ in range(repeats)]
        default, plain = map(median, zip(*rounds, strict=True))
        print_row([name, f"{n_pairs:,}", f"{default:.2f}", f"{plain:.2f}"])
        targets.append(Target(f"{name}, no options", default, 2 * plain))
        if name == "Journey products":
            wanted = FEWEST_WITH_NO_OPTIONS
            targets.append(
                Target(f"{name}, pairs wanted with no options", wanted, n_pairs, "pairs")
            )
    print_targets(targets)


def print_findings(data: Path, work: Path) -> None:
    print_targets([*print_real_sales(data), *print_planted(work)])
