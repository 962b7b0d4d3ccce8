"""A type checker, an editor and `help()` know the keywords, choices and rows of the API."""

import dataclasses
import inspect
import re
import subprocess
import sys
from pathlib import Path
from typing import get_type_hints

import pytest

import ruleduck
from ruleduck.results.rows import Itemsets, Rules
from ruleduck.settings.recommending import UNUSED_BY_TRIALS, EvaluationSettings

USES = Path(__file__).with_name("typed_uses.py")
ROOT = Path(__file__).parents[2]
BASKETS = [["gin", "tonic"], ["tea", "milk"], ["tea"]] * 30


def public_callables():
    owners = [ruleduck.Results, ruleduck.Run, ruleduck.ModelRun, ruleduck.SubgroupRun]
    for owner in (ruleduck, *owners, Rules, Itemsets):
        for name, member in inspect.getmembers(owner, inspect.isfunction):
            if not name.startswith("_"):
                yield member


def test_mypy_refuses_exactly_the_wrong_uses():
    expected = {
        (number, marked[1])
        for number, line in enumerate(USES.read_text(encoding="utf-8").splitlines(), 1)
        if (marked := re.search(r"  # wrong: ([\w-]+)$", line))
    }
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", str(USES)]
    checked = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    errors = re.findall(r"(?m)typed_uses\.py:(\d+): error: .*\[([\w-]+)\]$", checked.stdout)
    found = {(int(number), code) for number, code in errors}
    assert found == expected, checked.stdout + checked.stderr


@pytest.mark.parametrize("call", public_callables(), ids=lambda call: call.__qualname__)
def test_no_public_call_hides_its_keywords(call):
    kinds = {parameter.kind for parameter in inspect.signature(call).parameters.values()}
    assert inspect.Parameter.VAR_KEYWORD not in kinds


def test_evaluate_offers_the_options_that_it_does_not_refuse():
    options = {field.name for field in dataclasses.fields(EvaluationSettings)}
    offered = set(inspect.signature(ruleduck.evaluate).parameters)
    assert offered == {"source", *options} - set(UNUSED_BY_TRIALS)


def test_the_types_of_rows_have_the_real_columns():
    run = ruleduck.mine(BASKETS, min_count=1, min_confidence=0.1)
    for row_type, rows in [
        (ruleduck.Rule, run.rules),
        (ruleduck.BestRule, run.best_rules),
        (ruleduck.BestRule, run.first_screen()),
        (ruleduck.Itemset, run.itemsets),
        (ruleduck.Offer, run.recommend(carts=[["gin"]])),
    ]:
        row = next(iter(rows))
        assert type(row) is dict
        assert row.keys() == get_type_hints(row_type).keys()


def test_recommend_takes_its_items_by_name():
    run = ruleduck.mine(BASKETS, min_count=1, min_confidence=0.1)
    for offers in (
        run.recommend(items=["gin"], top=1),
        run.recommend(item=["gin"], top=1),
        ruleduck.recommend(run.store, items=["gin"], top=1),
    ):
        assert [offer["item"] for offer in offers] == ["tonic"]
    with pytest.raises(ruleduck.InputError, match="either the items of one cart"):
        run.recommend(["gin"], item="tea")
