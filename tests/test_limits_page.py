"""The numbers in docs/reference/limits.md are those of the code."""

import re
from pathlib import Path

from ruleduck.apriori.condensed import closures
from ruleduck.apriori.evidence import tracing, weighing
from ruleduck.apriori.steering import limits
from ruleduck.db import quirks
from ruleduck.export import workbooks
from ruleduck.history import recounting
from ruleduck.learning.examples import from_rows, reading, roles, survey
from ruleduck.lines import products
from ruleduck.report import lattices, learning_facts, listings, mining_facts, packing
from ruleduck.results import explanation
from ruleduck.settings import dates, options, resources
from ruleduck.settings import learning as learning
from ruleduck.settings.mining import Settings
from ruleduck.settings.pages import MOST_SLOTS
from ruleduck.settings.recommending import MOST_OFFERS
from ruleduck.sources import relation
from ruleduck.sources.files import archives, swelling, text

PAGE = Path(__file__).parent.parent / "docs" / "reference" / "limits.md"
# By how a row starts.
IN_CODE = {
    "basket length": [limits.LONGEST_BASKET],
    "distinct items": [],
    "itemsets in": [Settings.max_itemsets],
    "rules in a result": [Settings.max_rules],
    "ways to grow": [closures.STEPS_PER_ITEMSET],
    "counts of": [tracing.MOST_HOLDINGS],
    "the same, for": [weighing.MOST_UNASKED_HOLDINGS],
    "columns of": [products.MOST_COLUMNS],
    "dropped itemsets": [recounting.MOST_RECOUNTED],
    "a line": [text.MOST_LINE],
    "nesting": [quirks.MOST_JSON_DEPTH],
    "columns read": [relation.MOST_COLUMNS],
    "growth": [swelling.MOST_SWELLING, swelling.HARMLESS_BYTES / 10**6],
    "layers": [archives.MOST_LAYERS],
    "a workbook": [swelling.MOST_WORKBOOK_BYTES],
    "cells": [swelling.MOST_CELLS],
    "rows of": [workbooks.MOST_ROWS],
    "characters": [workbooks.MOST_CHARACTERS],
    "items of": [explanation.LONGEST_WITH_ALL_SUBSETS],
    "items in": [lattices.MOST_ITEMS, lattices.MOST_RULE_ITEMS],
    "findings and": [mining_facts.MOST_FINDINGS, packing.MOST_PRODUCTS],
    "rules in a run": [mining_facts.MOST_OF_ALL_RULES],
    "offers or": [listings.MOST_PAIRINGS],
    "learnt rules": [learning_facts.MOST_ROWS],
    "columns to": [roles.MOST_COLUMNS],
    "classes": [survey.MOST_VALUES],
    "values of": [survey.MOST_VALUES],
    "size of": [from_rows.LARGEST_TARGET],
    "`--known`": [reading.MOST_KNOWN],
    "`--top`": [MOST_OFFERS, MOST_SLOTS, learning.MOST_SUBGROUPS],
    "`--max-conditions`": [learning.MOST_CONDITIONS, learning.LONGEST_SUBGROUP],
    "`--bins`": [learning.MOST_BINS],
    "`--beam`": [learning.WIDEST_BEAM],
    "`--cross-validate`": [learning.MOST_FOLDS],
    "`--window`": [dates.MOST_DAYS],
    "`--threads`": [resources.MOST_THREADS],
    "`--memory-limit`": [resources.LEAST_MEMORY / 10**6],
    "decimal places": [options.MOST_DECIMAL_PLACES],
}
IN_SQL = ("the revenue of a basket", "one JSON record")


def test_each_limit_has_the_value_of_its_constant():
    rows = re.findall(r"(?m)^\| ([^|]+) \| ([^|]+) \|", PAGE.read_text())[1:]
    on_page = {}
    for name, value in rows:
        if name not in IN_SQL:
            start = next((each for each in IN_CODE if name.startswith(each)), name)
            numbers = re.findall(r"\d+(?:e\+\d+)?", value.replace(",", ""))
            on_page[start] = list(map(float, numbers))
    assert on_page == IN_CODE
