"""Shops whose baskets differ widely in size, and whose only patterns are those put there."""

import numpy as np
import pyarrow as pa


def unrelated(seed, n_baskets=4000, n_items=40, typical_size=4):
    """Baskets as sets of texts. Any two items meet in the large ones, and in no other way."""
    random = np.random.default_rng(seed)
    sizes = np.ceil(random.lognormal(np.log(typical_size), 0.9, n_baskets)).astype(int)
    popularity = 1 / (np.arange(n_items) + 4)
    picks = random.choice(n_items, sizes.sum(), p=popularity / popularity.sum())
    return [{f"i{item}" for item in each} for each in np.split(picks, np.cumsum(sizes)[:-1])]


def plant(baskets, items, share, seed=0, chance=1):
    """Put each of some items, with a chance, in a share of the baskets."""
    random = np.random.default_rng(seed)
    for number in np.flatnonzero(random.random(len(baskets)) < share):
        baskets[number] |= {item for item in items if random.random() < chance}
    return baskets


def lines(baskets, **columns):
    """A row for each basket and item. Each other column has a value for each basket."""
    rows = [(number, item) for number, basket in enumerate(baskets) for item in sorted(basket)]
    numbers, items = zip(*rows, strict=True)
    of_baskets = {name: pa.array(values).take(numbers) for name, values in columns.items()}
    return pa.table({"basket": numbers, "item": items, **of_baskets})


def significant(run, **filters):
    """The itemsets of a run's significant rules."""
    rules = run.rules.filter(significant=True, **filters).to_arrow()
    sides = zip(rules["antecedent"].to_pylist(), rules["consequent"].to_pylist(), strict=True)
    return {frozenset(left + right) for left, right in sides}
