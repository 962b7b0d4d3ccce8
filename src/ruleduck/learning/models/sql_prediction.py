"""Applies a model to new rows, by running its SQL on them.

The query is built in *stages*. Each adds columns that the later ones read, so that no part of a
large model is planned or run twice. A prefix keeps those columns apart from the user's.
"""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import pyarrow as pa

from ruleduck.db import quirks
from ruleduck.db.session import Config, Connection, Session, blaming, new_database
from ruleduck.db.templates import literal, render
from ruleduck.db.workspace import open_workspace
from ruleduck.errors import InputError, quoted
from ruleduck.journal import Journal
from ruleduck.learning.examples.conditions import NUMBERS, fresh_prefix
from ruleduck.learning.examples.for_prediction import read_as, read_as_text
from ruleduck.learning.models.model import Model, sql_float, votes_sql
from ruleduck.settings.headings import COLUMNS
from ruleduck.settings.learning import PredictSettings
from ruleduck.settings.options import Names, option, texts
from ruleduck.settings.source import SourceSettings
from ruleduck.sources.columns import distinct_names, find_column, find_columns
from ruleduck.sources.relation import Relation
from ruleduck.sources.source import Source

Stage = dict[str, str]
"""The SQL of each column that a stage adds, by its name without the prefix."""

# Or else DuckDB plans a join for each set of values.
PLANNING = f"{quirks.disabling(quirks.Optimiser.IN_AS_JOIN)}; SET preserve_insertion_order = true"
# A forked child has none of its parent's threads, and at its exit would wait for them in vain.
WITHOUT_THREADS_OR_FILES: Config = {
    "threads": 1,
    "async_threads": 0,
    "temp_directory": "",
}


@dataclass(frozen=True, kw_only=True)
class _SettingsForModel(PredictSettings):
    """A file's header, and a workbook's sheet, are found by the columns that the model reads."""

    needed: Names = option(texts, "", "", COLUMNS, ())

    def named_columns(self) -> tuple[str, ...]:
        return tuple(self.needed)


@contextmanager
def predicting(
    model: Model,
    source: Source,
    settings: PredictSettings,
    learnt_with: Mapping[str, Any],
) -> Iterator[tuple[Session, str, dict[str, Any]]]:
    """Give a query for the source's rows, in their order, with what the model says of each.

    `learnt_with` are the settings of the model's run, which say how its data was written.
    """
    missing = (*settings.missing, *learnt_with.get("missing", ()))
    given = vars(settings) | {"missing": missing, "needed": list(model.columns())}
    settings = _SettingsForModel.from_keywords(given)
    journal = Journal()
    as_learnt = replace(
        settings,
        decimal=settings.decimal or learnt_with.get("decimal"),
        date_order=settings.date_order or learnt_with.get("date_order"),
    )
    with (
        open_workspace(settings) as workspace,
        source.open(settings, workspace, journal) as unread,
    ):
        opened = unread.outline
        names = list(opened.columns())
        found = {name: find_column(name, names, opened.name) for name in model.columns()}
        kept = find_columns(settings.keep_column, names, opened.name) or names
        for name in found.values():
            if name in opened.gaps:
                raise InputError(f"{opened.gaps[name]} has no column {quoted(name)}")
        relation = unread.read(workspace)
        inputs = _inputs(model, relation, found, settings, as_learnt)
        workspace.run(PLANNING)
        with blaming(f"cannot predict for {relation.name}"):
            yield workspace, _query(model, relation, inputs, kept), {}


def predicted(model: Model, table: pa.Table, *, as_shares: bool = False) -> pa.Table:
    """Return only the prediction, or each class's probability, for rows with the model's columns.

    The estimators are called in loops, so this opens no workspace and usually runs one statement.
    """
    with _database(os.getpid()).cursor() as cursor, blaming("cannot predict for the data"):
        cursor.execute("SET enable_progress_bar = false").register("data", table)
        relation = Relation(Session(cursor), "the data", "data")
        # A fold or a single row often lacks a value, and an estimator must still predict for it.
        settings = PredictSettings(keep_text=tuple(model.columns()))
        found = {name: name for name in model.columns()}
        sql = _query(model, relation, _inputs(model, relation, found, settings, settings), [])
        wanted = "COLUMNS('^probability_')" if as_shares else "prediction"
        return relation.session.run(f"SELECT {wanted} FROM ({sql})", step="learning/predict")


@cache
def _database(process_id: int) -> Connection:
    """A forked child makes its own, since the locks of its parent's may be held for ever."""
    return new_database(WITHOUT_THREADS_OR_FILES).execute(PLANNING)


def _inputs(
    model: Model,
    relation: Relation,
    found: Mapping[str, str],
    settings: PredictSettings,
    as_learnt: SourceSettings,
) -> dict[str, str]:
    """Write the SQL for each of the model's columns. `found` has the relation's names for them."""
    inputs = {}
    for name, kind in model.columns().items():
        if kind == "text":
            tests = [test for test in model.conditions() if test.column == name]
            named = {value for test in tests for value in test.values}
            inputs[name] = read_as_text(relation, found[name], sorted(named), settings)
            continue
        try:
            inputs[name] = read_as(kind, relation, found[name], settings)
        except InputError:  # Only text that can be read in two ways needs the model's.
            inputs[name] = read_as(kind, relation, found[name], as_learnt)
    return inputs


def _query(model: Model, relation: Relation, inputs: Mapping[str, str], kept: Sequence[str]) -> str:
    results = ["prediction", "rule_position", "rule"]
    if model.classes:
        results.append("probability")
    of_classes = [f"probability_{each}" for each in model.classes]
    # Of two headings that clash, the later is renamed, so the results keep theirs.
    headings = list(distinct_names([*results, *of_classes, *kept]))[len(results) :]
    class_headings = headings[: len(of_classes)]
    kept_headings = headings[len(of_classes) :]
    prefix = fresh_prefix(inputs)
    stages = _set_stages(model, prefix) if model.form == "set" else _list_stages(model, prefix)
    return render(
        "learning/predict",
        rows=relation.sql,
        inputs=inputs,
        kept=list(zip(kept, kept_headings, strict=True)),
        prefix=prefix,
        stages=stages,
        texts=list(map(literal, model.rule_texts())),
        class_headings=class_headings,
    )


def _as_class(model: Model, sql: str) -> str:
    """SQL reads the class 0.5 as a decimal, which data frames hold as a slow object."""
    has_fractions = model.target_kind in NUMBERS and any("." in each for each in model.classes)
    return f"CAST({sql} AS DOUBLE)" if has_fractions else sql


def _list_stages(model: Model, prefix: str) -> list[Stage]:
    """Find the rule that fires, and then the shares of the classes among its counts."""

    def of_rule(numbers: Iterable[float]) -> str:
        # One string is far quicker to plan than a number for each rule and class.
        return f"CAST('{list(numbers)}' AS BIGINT[])[{prefix}fired]"

    found = {
        "fired": model.first_sql([rule.sql() for rule in model.rules], _positions(model)),
        "prediction": _as_class(model, model.sql()),
    }
    if not model.classes:
        return [found]
    total = {"total": of_rule(rule.count for rule in model.rules)}
    return [found, total, _shares(model, map(of_rule, model.counts_by_class()), prefix)]


def _set_stages(model: Model, prefix: str) -> list[Stage]:
    """Test each rule, add up the votes, find the winning class, and then its rule and the shares.

    The rule of a row is the first that holds and predicts the winner, or else the first that holds.
    """
    default = model.rules[-1]
    holding = {f"holds{place}": rule.sql() for place, rule in enumerate(model.rules)}
    tests = [prefix + name for name in holding]

    voting = {
        f"votes{label}": votes_sql(tests, counts)
        for label, counts in enumerate(model.counts_by_class())
    }
    votes = [prefix + name for name in voting]
    voting["first"] = model.first_sql(tests, _positions(model))
    voting["all_votes"] = votes_sql(tests, [rule.count for rule in model.rules])

    def or_default(sql: str, count: int) -> str:
        """Where only the default holds, its own counts stand in for the votes."""
        return f"if({prefix}first = {len(tests)}, {count}, {sql})"

    deciding = {
        "prediction": _as_class(model, model.winner_sql(votes)),
        "total": or_default(f"{prefix}all_votes", default.count),
    }
    agreeing = [
        f"{test} AND {prefix}prediction = {_as_class(model, model.class_sql(says))}"
        for test, says in zip(tests[:-1], model.predictions(), strict=False)
    ]
    fired = model.first_sql([*agreeing, "true"], [*_positions(model)[:-1], f"{prefix}first"])
    counts = map(or_default, votes, default.class_counts)
    return [holding, voting, deciding, {"fired": fired} | _shares(model, counts, prefix)]


def _positions(model: Model) -> list[str]:
    return [str(position) for position in range(1, len(model.rules) + 1)]


def _shares(model: Model, counts: Iterable[str], prefix: str) -> Stage:
    return {
        f"share{label}": f"({count} + {sql_float(prior)}) / ({prefix}total + 1)"
        for label, (count, prior) in enumerate(zip(counts, model.priors, strict=True))
    }
