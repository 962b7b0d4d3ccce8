"""Short ways to write baskets and results, where every item is one letter."""

HARDWARE = [
    ["nails"],
    ["hammer", "nails"],
    ["hammer", "nails", "paint"],
    ["hammer", "nails", "paint", "screws"],
    ["screws"],
    ["paint", "screws"],
    ["nails", "screws"],
    ["paint"],
]


def baskets(text):
    """`pq*2 r` is two baskets with p and q, and one with r."""
    parts = (word.partition("*") for word in text.split())
    return [list(items) for items, _, repeats in parts for _ in range(int(repeats or 1))]


def counts(run):
    return {"".join(row["items"]): row["count"] for row in run.itemsets}


def rules(run, column="confidence"):
    return {
        "".join(row["antecedent"]) + ">" + "".join(row["consequent"]): row[column]
        for row in run.rules
    }
