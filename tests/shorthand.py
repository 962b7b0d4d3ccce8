"""Short ways to write baskets and results, where every item is one letter."""

import random
import re
from pathlib import Path

from ruleduck.db.workspace import open_workspace
from ruleduck.journal import Journal
from ruleduck.lines.pipeline import open_lines
from ruleduck.settings.mining import Settings
from ruleduck.sources.source import parse_source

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


def random_baskets(seed, n_baskets):
    """Items of very different frequencies, some that imply others, and repeated lines."""
    generator = random.Random(seed)
    chances = {item: generator.choice([0.05, 0.2, 0.4, 0.6, 0.9]) for item in "abcdefgh"}
    chances["i"] = generator.choice([0.1, 1])
    made = []
    for _ in range(n_baskets):
        basket = [item for item, chance in chances.items() if generator.random() < chance]
        basket += ["j"] * ("a" in basket) + basket[:1] * generator.randrange(3)
        generator.shuffle(basket)
        made.append(basket)
    return made


def counts(run):
    return {"".join(row["items"]): row["count"] for row in run.itemsets}


def rules(run, column="confidence"):
    return {
        "".join(row["antecedent"]) + ">" + "".join(row["consequent"]): row[column]
        for row in run.rules
    }


def saved(name, content):
    """A file in the test's own folder, with exactly these bytes or this text in UTF-8."""
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(source, **options):
    """The baskets that a source gives, sorted, each as its items joined by `+`."""
    settings = Settings(**options)
    with (
        open_workspace(settings) as workspace,
        open_lines(parse_source(source), settings, workspace, Journal()) as lines,
    ):
        rows = workspace.rows(
            f"SELECT list(item::VARCHAR) AS items FROM {lines.sql} "
            f"WHERE {lines.has_key} GROUP BY {', '.join(lines.key)}"
        )
    return sorted("+".join(sorted(set(row["items"]) - {None})) for row in rows)


def advice(error):
    """Each `give --option VALUE ...` of a message, as the keywords that it asks for."""
    offers = []
    for words in re.findall(r'give ((?:--[\w-]+(?: "[^"]*")? ?)+)', str(error)):
        options = {}
        for name, value in re.findall(r'--([\w-]+)(?: "([^"]*)")?', words):
            if name == "basket":
                options.setdefault(name, []).append(value)
            else:
                options[name.replace("-", "_")] = value or True
        offers.append(options)
    return offers
