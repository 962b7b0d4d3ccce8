"""A type checker, an editor and `help()` know the keywords, choices and rows of the API."""

import ast
import dataclasses
import importlib
import inspect
import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import pytest

import ruleduck
from ruleduck.cli.main import cli
from ruleduck.cli.parameters import DeclaredOption
from ruleduck.results.patterns import Itemsets, Rules
from ruleduck.settings.learning import HEURISTICS, LearnSettings
from ruleduck.settings.options import declaration
from ruleduck.settings.recommending import UNUSED_BY_TRIALS, EvaluationSettings
from ruleduck.settings.signatures import arguments, takes
from ruleduck.sklearn import RuleListClassifier, RuleListRegressor, RuleSetClassifier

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
    # An editable install finds the package by an import hook, which mypy does not run.
    environment = os.environ | {"MYPYPATH": str(ROOT / "src")}
    checked = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    errors = re.findall(r"(?m)typed_uses\.py:(\d+): error: .*\[([\w-]+)\]$", checked.stdout)
    found = {(int(number), code) for number, code in errors}
    assert found == expected, checked.stdout + checked.stderr


@pytest.mark.parametrize("call", list(public_callables()), ids=lambda call: call.__qualname__)
def test_no_public_call_hides_its_keywords(call):
    kinds = {parameter.kind for parameter in inspect.signature(call).parameters.values()}
    assert inspect.Parameter.VAR_KEYWORD not in kinds


def test_mypy_and_python_see_the_same_public_names():
    package = ast.parse(Path(ruleduck.__file__).read_text(encoding="utf-8"))
    imported = {
        alias.name: node.module
        for node in ast.walk(package)
        if isinstance(node, ast.ImportFrom) and node.module.startswith("ruleduck")
        for alias in node.names
    }
    assert sorted(imported) == sorted(ruleduck.__all__)
    for name, module in imported.items():
        assert getattr(ruleduck, name) is getattr(importlib.import_module(module), name)


def test_a_call_cannot_differ_from_the_arguments_that_describe_it():
    @arguments
    class Arguments(LearnSettings):
        model_file: str
        source: str

    def swapped(source, model_file, **options): ...

    def with_a_stranger(model_file, source, *, stranger=None, **options): ...

    def with_another_default(model_file, source, *, beam=6, **options): ...

    for function in swapped, with_a_stranger, with_another_default:
        with pytest.raises(TypeError, match=function.__name__):
            takes(Arguments)(function)


def test_run_jobs_takes_the_options_of_its_command():
    only_on_the_command_line = {"names", "format", "quiet"}
    options = {option.name for option in cli.commands["run"].params} - only_on_the_command_line
    assert set(inspect.signature(ruleduck.run_jobs).parameters) == options


@pytest.mark.parametrize("estimator", [RuleListClassifier, RuleSetClassifier, RuleListRegressor])
def test_an_estimator_has_the_defaults_of_learn(estimator):
    parameters = estimator().get_params()
    form = "set" if estimator is RuleSetClassifier else "list"
    assert parameters.pop("heuristic", HEURISTICS[form][0]) == HEURISTICS[form][0]
    assert LearnSettings.from_keywords(parameters) == LearnSettings()


def choices_in(annotation):
    if get_origin(annotation) is Literal:
        return set(get_args(annotation))
    if get_origin(annotation) in (Union, UnionType):
        return {choice for part in get_args(annotation) for choice in choices_in(part)}
    return set()


def test_an_option_is_typed_with_the_very_choices_that_it_accepts():
    declared = {
        option.field
        for command in cli.commands.values()
        for option in command.params
        if isinstance(option, DeclaredOption)
    }
    every_choice = {choice for field in declared for choice in choices_in(field.type)}
    assert {"closed", "parquet", "lift"} <= every_choice
    for field in declared:
        accepted = set()
        for choice in every_choice | {"any other text"}:
            with suppress(ValueError):
                declaration(field).parse(choice)
                accepted.add(choice)
        if "any other text" in accepted:
            assert not choices_in(field.type), field.name
        elif field.name not in ("separator", "item_separator"):  # A comma is a decimal mark too.
            assert accepted == choices_in(field.type), field.name


def test_evaluate_offers_the_options_that_it_does_not_refuse():
    options = {field.name for field in dataclasses.fields(EvaluationSettings)}
    offered = set(inspect.signature(ruleduck.evaluate).parameters)
    assert offered == {"source", *options} - set(UNUSED_BY_TRIALS)


def has_type(value, annotation):
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return value in parts
    if origin in (Union, UnionType):
        return any(has_type(value, part) for part in parts)
    if origin is list:
        return type(value) is list and all(has_type(each, parts[0]) for each in value)
    return annotation in (Any, type(value))


def test_the_types_of_rows_have_the_real_columns():
    run = ruleduck.mine(BASKETS, min_count=1, min_confidence=0.1)
    for row_type, rows in [
        (ruleduck.Rule, run.rules),
        (ruleduck.BestRule, run.best_rules),
        (ruleduck.BestRule, run.first_screen()),
        (ruleduck.Itemset, run.itemsets),
        (ruleduck.Offer, run.recommend(carts=[["gin"]])),
        (ruleduck.Offer, ruleduck.offers(BASKETS).recommend(carts=[["gin"]])),
        (ruleduck.PageOffer, ruleduck.offers(BASKETS).offers),
        (ruleduck.Substitute, ruleduck.substitutes(ruleduck.demo().store).substitutes),
    ]:
        types = get_type_hints(row_type)
        assert len(rows)
        for row in rows:
            assert type(row) is dict
            assert row.keys() == types.keys()
            assert {name: row[name] for name in row if not has_type(row[name], types[name])} == {}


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
