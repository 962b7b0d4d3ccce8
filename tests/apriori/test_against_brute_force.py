import math
import random
from collections import Counter
from itertools import combinations

import numpy as np
import oracle
import pyarrow as pa
import pytest
from shorthand import random_baskets

import ruleduck
from ruleduck.apriori import (
    candidates,
    covers,
    improvement,
    layouts,
    level,
    pairs,
    rules,
)
from ruleduck.apriori.lists import in_arrays, projecting, reading, shelf
from ruleduck.apriori.lists.shelf import FiledArray

# Either side of a word, of a row of two words, and of the widest row.
BLOCK = covers.WORD_BITS * covers.WIDEST_ROW
BASKET_COUNTS = [1, 7, 63, 64, 65, 128, 129, BLOCK - 1, BLOCK, BLOCK + 1, 2 * BLOCK + 1]


@pytest.fixture
def tiny_batches(monkeypatch):
    for module, name, size in [
        (reading, "MOST_LINES_PER_BLOCK", 100),
        (in_arrays, "MASKS_PER_LINE", 1),
        (projecting, "RARE_PAIRS_AT_A_TIME", 20),
        (pairs, "STRIPE_BITS", [5]),
        (pairs, "HASHED_PAIRS_PER_STRIPE", 300),
        (covers, "WIDEST_ROW", 1),
        (layouts, "MASKS_OF_GROUPS", (1, 2)),
        (candidates, "CHUNK_CELLS", 50),
        (candidates, "CHUNKS_PER_BATCH", 3),
        (candidates, "KEPT_CELLS", 300),
        (covers, "CANDIDATES_PER_STATEMENT", 9),
        (level, "MOST_TABLE_CELLS", 0),
        (rules, "RULES_PER_BATCH", 40),
        (improvement, "RULES_PER_GROUP", 60),
    ]:
        monkeypatch.setattr(module, name, size)


def check(data, min_count, **options):
    run = ruleduck.mine(data, min_count=min_count, **options)
    assert run.n_baskets == len(data)
    expected = oracle.itemsets_of(data, min_count, options.get("max_size"))
    assert oracle.stored_itemsets(run.itemsets) == expected
    assert oracle.stored_rules(run.rules) == oracle.rules_of(data, min_count, **options)
    return run


@pytest.mark.parametrize("n_baskets", BASKET_COUNTS)
def test_every_plan_is_exact_around_word_and_block_edges(plan, n_baskets):
    run = check(random_baskets(n_baskets, n_baskets), 1 + n_baskets // 12, min_confidence=0.7)
    if n_baskets > 60:
        sql = "".join(row["sql"] for row in run.levels)
        assert all(f"/{step}\n" in sql for step in plan)


@pytest.mark.parametrize("n_baskets", [64, 65, BLOCK, BLOCK + 1])
def test_projected_covers_are_exact_when_a_head_fills_its_last_word(plan, n_baskets):
    data = [list("abcd")] * (n_baskets - 3) + [list("abc"), list("abd"), list("acd")]
    check([*data, list("bcd"), list("bc"), list("bd"), list("cd")], 1, min_confidence=0.99)


@pytest.mark.parametrize("seed", range(2))
def test_results_do_not_depend_on_how_work_is_batched(plan, tiny_batches, seed):
    check(random_baskets(seed, 150), 8, min_confidence=0.5)


@pytest.mark.parametrize("plan", ["changing late"], indirect=True)
def test_covers_can_be_projected_after_several_levels_of_plain_ones(plan):
    generator = random.Random(0)
    run = check([generator.sample("abcdefgh", 6) for _ in range(200)], 5, min_confidence=1)
    assert [row["size"] for row in run.levels if "/pair_covers\n" in row["sql"]] == [5]


def test_many_rows_of_attributes_do_not_stay_on_plain_covers():
    values = np.random.default_rng(0).integers(4, size=(60_000, 8)) + 4 * np.arange(8)
    lines = pa.table({"basket": np.arange(60_000).repeat(8), "item": values.ravel()})
    run = ruleduck.mine(lines, min_support=0.002, min_confidence=1)
    assert "/pair_covers" in "".join(row["sql"] for row in run.levels)


@pytest.mark.parametrize("seed", range(20))
def test_any_mix_of_thresholds_is_exact(seed):
    generator = random.Random(seed)
    check(
        random_baskets(seed, generator.randrange(5, 40)),
        generator.randrange(1, 6),
        min_confidence=generator.choice([0, 0.25, 0.5, 0.8, 1, 0.1 + 0.2]),
        min_lift=generator.choice([0, 1, 1.25, 1 / 3]),
        max_size=generator.choice([None, None, 1, 2, 4]),
        max_consequent=generator.choice([None, None, 1, 2]),
    )


def test_long_sparse_baskets_are_exact_beyond_the_common_items(monkeypatch):
    monkeypatch.setattr(layouts, "plain_cost", lambda *_, **__: math.inf)
    generator = random.Random(0)
    items = [f"item {number}" for number in range(300)]
    patterns = [generator.sample(items, 5) for _ in range(90)]
    data = [
        generator.sample(generator.choice(patterns), 4) + generator.sample(items, 2)
        for _ in range(900)
    ]
    check(data, 4, min_confidence=0.6)


def test_each_segment_is_mined_as_if_alone(plan, tiny_batches):
    sizes = {"north": 130, "south": 25, "": 64, None: 21}
    data = {name: random_baskets(size, size) for name, size in sizes.items()}
    lines = [
        {"store": name, "receipt": number, "item": item}
        for name, each in data.items()
        for number, basket in enumerate(each)
        for item in basket or [None]
    ]
    run = ruleduck.mine(
        pa.Table.from_pylist(lines), by="store", min_support=0.2, min_confidence=0.8
    )

    itemsets, found = list(run.itemsets), list(run.rules)
    for name, each in data.items():
        min_count = -(-len(each) // 5)
        here = [row for row in itemsets if row["segment"] == name]
        assert oracle.stored_itemsets(here) == oracle.itemsets_of(each, min_count)
        assert all(row["support"] == row["count"] / len(each) for row in here)
        here = [row for row in found if row["segment"] == name]
        assert oracle.stored_rules(here) == oracle.rules_of(each, min_count, 0.8)


def test_row_order_and_thread_count_change_nothing():
    data = random_baskets(5, 500)
    lines = pa.Table.from_pylist(
        [{"basket": f"b{key}", "item": item} for key, each in enumerate(data) for item in each]
    )
    shuffled = lines.take(np.random.default_rng(0).permutation(len(lines)))
    first = ruleduck.mine(lines, min_support=0.05, min_confidence=0.3, threads=1)
    second = ruleduck.mine(shuffled, min_support=0.05, min_confidence=0.3, threads=4)
    assert first.n_rules > 100
    assert first.rules.to_arrow() == second.rules.to_arrow()
    assert first.itemsets.to_arrow() == second.itemsets.to_arrow()


@pytest.mark.parametrize("order", ["by key", "shuffled"])
def test_a_memory_limit_that_forces_slices_and_disk_changes_nothing(order, monkeypatch):
    generator = np.random.default_rng(0)
    keys = np.arange(2_200_000) // 10
    if order == "shuffled":
        generator.shuffle(keys)
    lines = pa.table({"basket": keys, "item": generator.zipf(1.2, len(keys)) % 3000})
    filed = []
    monkeypatch.setattr(shelf, "FiledArray", lambda *given: filed.append(1) or FiledArray(*given))
    free = ruleduck.mine(lines, min_count=300, threads=2)
    assert not filed
    limited = ruleduck.mine(lines, min_count=300, memory_limit="100MB", threads=2)
    assert filed
    assert limited.itemsets.to_arrow() == free.itemsets.to_arrow()


@pytest.mark.parametrize("plan", ["hashed, projected"], indirect=True)
def test_a_head_may_have_more_rare_partners_than_a_word_has_bits(plan):
    generator = random.Random(0)
    data = [sorted(generator.sample(range(100, 300), 40)) for _ in range(60)]
    counts = Counter(triple for basket in data for triple in combinations(basket, 3))
    run = ruleduck.mine(data, min_count=3, max_size=3, min_confidence=1)
    triples = run.itemsets.filter(min_size=3).select("items", "count")
    assert {tuple(map(int, row["items"])): row["count"] for row in triples} == {
        triple: count for triple, count in counts.items() if count >= 3
    }


@pytest.mark.parametrize(
    "keys",
    [
        pa.array([-(2**63), 0, 2**63 - 1]),
        pa.array([-7, -2, 5], pa.int8()),
        pa.array([2**64 - 3, 2**64 - 2, 2**64 - 1], pa.uint64()),
        pa.array([2**62, 2**62 + 1, 2**62 + 2]),
        pa.array([0, 2**59, 2**60]),
    ],
)
@pytest.mark.parametrize("by", [None, "store"])
def test_keys_at_the_ends_of_their_type_stay_apart(keys, by):
    lines = pa.table(
        {
            "basket": keys.take([0, 0, 1, 1, 2] * 2),
            "item": list("ababa") * 2,
            "store": list("x" * 5 + "y" * 5),
        }
    )
    run = ruleduck.mine(lines, by=by, min_count=1, plain=True)
    assert run.n_baskets == (6 if by else 3)
    assert {("".join(row["items"]), row["count"]) for row in run.itemsets} == {
        ("a", 3),
        ("b", 2),
        ("ab", 2),
    }
