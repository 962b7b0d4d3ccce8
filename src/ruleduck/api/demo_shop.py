"""Generates the demo's shop, with associations planted in its sales."""

from datetime import date

import numpy as np
import pyarrow as pa

from ruleduck.arrays import Flags, arrow_table, run_starts, to_numpy

N_BASKETS = 20_000
N_CUSTOMERS = 2_500
FIRST_DAY = date(2026, 1, 1)
N_DAYS = 181
STORES = ("Harbour", "High Street", "Station")

# For each category: the product, its price, and the percentage of baskets that hold it anyway.
SHELVES: dict[str, dict[str, tuple[float, float]]] = {
    "dairy": {"milk": (1.15, 30), "butter": (2.4, 8), "eggs": (2.8, 16), "yoghurt": (0.9, 12),
              "cheddar": (3.5, 9), "parmesan": (4.2, 1.5), "mozzarella": (1.6, 2)},
    "bakery": {"bread": (1.9, 26), "bagels": (2.1, 4), "croissants": (2.5, 5),
               "burger buns": (1.5, 1), "tortillas": (1.7, 1.5)},
    "produce": {"bananas": (1.2, 22), "apples": (2.2, 14), "tomatoes": (1.8, 10),
                "onions": (0.95, 11), "avocados": (2.3, 3), "limes": (0.8, 2), "basil": (1.1, 1)},
    "meat": {"chicken": (5.6, 10), "minced beef": (4.8, 5), "bacon": (3.2, 5), "burgers": (4.5, 1)},
    "pantry": {"spaghetti": (1.3, 4), "tomato sauce": (1.95, 3), "rice": (2.0, 7),
               "flour": (1.05, 2), "sugar": (1.25, 4), "cereal": (3.1, 8), "salsa": (2.15, 1),
               "ketchup": (2.45, 2), "crisps": (1.5, 11), "chocolate": (1.75, 13)},
    "drinks": {"coffee": (4.9, 9), "tea": (2.6, 7), "orange juice": (2.35, 9), "beer": (7.5, 8),
               "gin": (17.0, 1), "tonic water": (1.4, 1.5)},
    "household": {"toilet paper": (4.4, 8), "dish soap": (1.85, 5), "charcoal": (6.0, 0.5),
                  "nappies": (8.9, 1.5), "baby wipes": (1.6, 1)},
}  # fmt: skip

# Why people came: the percentage of baskets, the stores where it happens, and what they want.
ERRANDS = (
    (6, STORES, ("spaghetti", "tomato sauce", "parmesan")),
    (4, STORES, ("tortillas", "avocados", "salsa")),
    (4, STORES, ("flour", "sugar", "butter", "eggs")),
    (4, STORES, ("nappies", "baby wipes")),
    (3, STORES, ("gin", "tonic water", "limes")),
    (3, STORES, ("mozzarella", "tomatoes", "basil")),
    (9, ("Harbour",), ("burgers", "burger buns", "charcoal")),
    (12, ("Station",), ("coffee", "croissants")),
)
CHANCE_OF_BUYING_FOR_AN_ERRAND = 0.75

# What a few customers buy in turn, and never at once: the category, and each product's price.
SUBSTITUTES = (
    ("dairy", {"oat milk": 1.9, "soya milk": 1.6, "almond milk": 2.1}),
    ("household", {"washing powder": 6.5, "laundry pods": 7.8}),
)
BUYERS_PER_SUBSTITUTE = 18
CHANCE_OF_BUYING_A_SUBSTITUTE = 0.5

# The products that depend on who is buying, or when: each one's category and price.
OCCASIONAL = {
    "newspaper": ("household", 2.0),
    "fish fingers": ("frozen", 2.75),
    "ice cream": ("frozen", 3.4),
    "ketchup": ("pantry", 2.45),
}
# In June, this becomes a habit.
NEW_HABIT = ("fish fingers", "ketchup")
HOUSEHOLDS = ("single", "couple", "family")


def shop_lines() -> pa.Table:
    """Return a row for each product in a basket. Days, stores and customers are numbers."""
    products = pa.Table.from_pylist(
        [
            {"product": product, "category": category, "price": price, "popularity": popularity}
            for category, shelf in SHELVES.items()
            for product, (price, popularity) in shelf.items()
        ]
    )
    return _with_occasional(_with_substitutes(_lines(products)))


def _lines(products: pa.Table) -> pa.Table:
    """Draw every basket: anything by its popularity, and the wants of an errand more often."""
    random = np.random.RandomState(1)  # Unlike Generator, it is the same in every NumPy version.
    names = products["product"].to_pylist()
    stores = random.randint(len(STORES), size=N_BASKETS)
    chances = np.tile(np.array(products["popularity"].to_pylist()) / 100, (N_BASKETS, 1))
    for percentage, places, wanted in ERRANDS:
        is_here = np.isin(stores, [STORES.index(place) for place in places])
        on_errand = is_here & (random.random(N_BASKETS) < percentage / 100)
        chances[np.ix_(on_errand, np.isin(names, wanted))] = CHANCE_OF_BUYING_FOR_AN_ERRAND
    bought = random.random(chances.shape) < chances
    is_empty = ~bought.any(axis=1)
    bought[is_empty, names.index("milk")] = True

    baskets, picks = np.nonzero(bought)
    return arrow_table(
        basket=baskets,
        day=(baskets * N_DAYS // N_BASKETS).astype(np.int32),
        store=stores[baskets],
        customer=random.randint(N_CUSTOMERS, size=N_BASKETS)[baskets],
        quantity=random.geometric(0.7, len(baskets)),
        **{name: products[name].take(picks) for name in ("product", "category", "price")},
    )


def _with_substitutes(lines: pa.Table) -> pa.Table:
    """Add one product of a family to some of the baskets of that family's buyers."""
    random = np.random.RandomState(3)
    first_lines = run_starts(to_numpy(lines["basket"]))
    customers = to_numpy(lines["customer"])[first_lines]
    added = []
    for category, prices in SUBSTITUTES:
        buyers = random.choice(N_CUSTOMERS, BUYERS_PER_SUBSTITUTE * len(prices), replace=False)
        theirs = first_lines[np.isin(customers, buyers)]
        chosen = theirs[random.random(len(theirs)) < CHANCE_OF_BUYING_A_SUBSTITUTE]
        for line in lines.take(chosen).to_pylist():
            product = str(random.choice(list(prices)))
            sold = {"product": product, "category": category, "price": prices[product]}
            added.append(line | sold | {"quantity": 1})
    return pa.concat_tables([lines, pa.Table.from_pylist(added, lines.schema)])


def _with_occasional(lines: pa.Table) -> pa.Table:
    """Add newspapers mostly on Sundays, fish fingers mostly for families, and what June brings."""
    random = np.random.RandomState(4)
    _, first_lines = np.unique(to_numpy(lines["basket"]), return_index=True)
    baskets = lines.take(first_lines)
    days = np.datetime64(FIRST_DAY) + to_numpy(baskets["day"])
    is_sunday = np.is_busday(days, weekmask="Sun")
    is_june = days >= np.datetime64("2026-06-01")
    households = to_numpy(baskets["customer"]) % len(HOUSEHOLDS)

    def drawn(where: Flags, chance_there: float, chance_elsewhere: float) -> Flags:
        return random.random(N_BASKETS) < np.where(where, chance_there, chance_elsewhere)

    bought = {
        "newspaper": drawn(is_sunday, 0.15, 0.01),
        "fish fingers": drawn(households == HOUSEHOLDS.index("family"), 0.09, 0.01),
        "ice cream": drawn(is_june, 0.14, 0.02),
    }
    bought["ketchup"] = drawn(bought["fish fingers"] & is_june, 0.6, 0)
    had_ketchup = np.array(lines["product"].to_pylist()) == "ketchup"
    bought["ketchup"][to_numpy(lines["basket"])[had_ketchup]] = False

    added = []
    for product, (category, price) in OCCASIONAL.items():
        sold = {"product": product, "category": category, "price": price, "quantity": 1}
        added += [line | sold for line in baskets.filter(bought[product]).to_pylist()]
    return pa.concat_tables([lines, pa.Table.from_pylist(added, lines.schema)])
