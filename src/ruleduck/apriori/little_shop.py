"""The shop that every worked example in this package uses. Nothing else depends on it.

It has six baskets, and an itemset is frequent if two of them hold it.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

import numpy as np

from ruleduck.apriori.baskets import Baskets, code_baskets
from ruleduck.apriori.level import Level, members
from ruleduck.apriori.level_log import LevelLog
from ruleduck.apriori.plans import GeneratorsOnly
from ruleduck.apriori.rules import RuleMaker, Rules
from ruleduck.apriori.search import Search, frequent_levels
from ruleduck.apriori.steering.constraints import Constraints
from ruleduck.db.workspace import open_workspace
from ruleduck.engines import Engine
from ruleduck.engines.duckdb import DuckDBEngine
from ruleduck.journal import Unheard
from ruleduck.lines.pipeline import open_lines
from ruleduck.settings.mining import Settings
from ruleduck.sources.source import parse_source

SALES = [
    ["bread", "butter", "jam"],
    ["bread", "butter", "jam", "tea"],
    ["jam", "tea"],
    ["bread", "butter"],
    ["bread", "tea"],
    ["bread", "butter", "eggs"],
]
OPTIONS = {"min_count": 2, "min_confidence": "0.6"}


@contextmanager
def opened() -> Iterator[tuple[Engine, Baskets]]:
    """Give an engine that holds the coded baskets, for an example that counts."""
    settings, journal = Settings.from_keywords(OPTIONS), Unheard()
    with open_workspace(settings) as workspace:
        engine = DuckDBEngine(workspace)
        with open_lines(parse_source(SALES), settings, workspace, journal) as lines:
            baskets = code_baskets(engine, lines, lines.settings, journal)
        yield engine, baskets


@cache
def searched() -> tuple[Baskets, list[Level]]:
    """Return the coded baskets and all their levels, for an example that needs no engine."""
    with opened() as (engine, baskets):
        return baskets, frequent_levels(engine, baskets)


def searched_for_generators() -> tuple[Baskets, list[Level], list[Level]]:
    """Return the coded baskets, the levels of generators, and those levels as they were counted."""
    with opened() as (engine, baskets):
        plan = GeneratorsOnly(baskets, Constraints(baskets))
        search = Search(engine, plan, Unheard(), LevelLog(started=0))
        search.run()
    return baskets, search.levels, plan.counted


def rule_maker() -> RuleMaker:
    """Return what makes the rules of every itemset, with any item in the consequent."""
    baskets, levels = searched()
    is_kept = {level.size: np.ones(len(level), bool) for level in levels}
    on_right = np.ones(len(baskets.items), bool)
    return RuleMaker(baskets, levels, baskets.settings, is_kept, on_right)


def named(*codes: int) -> str:
    """Write item codes as a set of names."""
    items = searched()[0].items
    names = items.distinct_names.to_pylist()
    return "{" + ", ".join(names[items.name_ranks[code]] for code in codes) + "}"


def itemsets(levels: Sequence[Level]) -> list[str]:
    """Name the itemsets of the last of these levels."""
    *_, rows = members(levels, np.arange(len(searched()[0].items)))
    return [named(*codes) for codes in rows]


def show(levels: Sequence[Level]) -> None:
    """Print the itemsets of the last of these levels, each with its count."""
    for itemset, count in zip(itemsets(levels), levels[-1].counts, strict=True):
        print(itemset, count)


def written(rules: Rules) -> list[str]:
    """Write out rules, each with the counts whose quotient is its confidence."""
    _, levels = searched()
    antecedents = itemsets(levels[: rules.antecedent_size + 1])
    consequents = itemsets(levels[: rules.consequent_size + 1])
    return [
        f"{antecedents[antecedent]} => {consequents[consequent]} "
        f"{levels[rules.size].counts[itemset]}/{levels[rules.antecedent_size].counts[antecedent]}"
        for itemset, antecedent, consequent in zip(
            rules.itemsets, rules.antecedents, rules.consequents, strict=True
        )
    ]
