"""The space of deleted runs is used again, and pruning says how much there is."""

import random
import re
from pathlib import Path

import duckdb

import ruleduck


def mine(night, **options):
    chance = random.Random(night)
    baskets = [chance.sample(range(40), 12) for _ in range(300)]
    ruleduck.mine(baskets, store="s.duckdb", min_count=3, min_confidence=0.5, **options)
    return Path("s.duckdb").stat().st_size


def test_pruning_frees_space_that_later_runs_fill(cli):
    with duckdb.connect("s.duckdb") as own:
        own.execute("CREATE TABLE notes AS SELECT 7 AS n; CREATE MACRO twice(n) AS 2 * n")
    largest = max(mine(night) for night in range(8))

    outcome = cli("prune", "s.duckdb", "--keep-runs", 1)
    said = re.search(r"is ([\d.]+) MB. Of that, ([\d.]+) MB is free", outcome.err)
    size, free = map(float, said.groups())
    assert outcome.out == "Deleted 7 runs.\n"
    assert size == round(Path("s.duckdb").stat().st_size / 1e6, 1)
    assert size - free < largest / 1e6 / 2

    assert max(mine(night, keep_runs=2) for night in range(8)) <= largest
    with duckdb.connect("s.duckdb") as own:
        assert own.execute("SELECT twice(n) FROM notes").fetchall() == [(14,)]
