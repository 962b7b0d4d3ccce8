"""Applies a model to new rows, by running its SQL on them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from ruleduck.errors import InputError, quoted
from ruleduck.journal import Journal
from ruleduck.learning.columns import is_blank, kind_of, without_blanks
from ruleduck.learning.conditions import NUMBERS, TIMES
from ruleduck.learning.model import Model, sql_float
from ruleduck.learning.settings import PredictSettings
from ruleduck.results.rows import Query
from ruleduck.session import blaming
from ruleduck.sources import values
from ruleduck.sources.columns import distinct_names, find_column, find_columns
from ruleduck.sources.opening import open_relation
from ruleduck.sources.relation import Relation, comparable, literal
from ruleduck.templates import identifier, render
from ruleduck.workspace import open_workspace


@contextmanager
def predicting(
    model: Model,
    source: Any,
    settings: PredictSettings,
    learnt_with: Mapping[str, Any],
    *,
    copies_input: bool = True,
) -> Iterator[Query]:
    """A query for the source's rows, in their order, with what the model says of each.

    `learnt_with` are the settings of the model's run, which say how its data was written.
    """
    settings = replace(settings, missing=(*settings.missing, *learnt_with.get("missing", ())))
    as_learnt = replace(
        settings,
        decimal=settings.decimal or learnt_with.get("decimal"),
        date_order=settings.date_order or learnt_with.get("date_order"),
    )
    with (
        open_workspace(settings) as workspace,
        open_relation(source, settings, workspace, Journal()) as opened,
    ):
        names = list(opened.columns())
        found = {name: find_column(name, names, opened.name) for name in model.columns()}
        kept = find_columns(settings.keep, names, opened.name) or names * copies_input
        relation = opened.stored(workspace)
        inputs = {}
        for name, kind in model.columns().items():
            with suppress(InputError):  # Only text that can be read in two ways needs the model's.
                inputs[name] = _read_as(kind, relation, found[name], settings)
            inputs[name] = inputs.get(name) or _read_as(kind, relation, found[name], as_learnt)
        results = ["prediction", "rule_position", "rule"]
        if model.classes:
            results += ["probability", *(f"probability_{each}" for each in model.classes)]
        headings = list(distinct_names([*results, *kept]))
        sql = render(
            "learning/predict",
            rows=relation.sql,
            inputs=inputs,
            kept=list(zip(kept, headings[len(results) :], strict=True)),
            inner=_fresh_prefix(inputs),
            prediction=model.sql(),
            texts=list(map(literal, model.rule_texts())),
            class_headings=headings[4 : len(results)],
            **_voting(model),
        )
        workspace.run("SET preserve_insertion_order = true")
        with blaming(f"cannot predict for {relation.name}"):
            yield workspace, sql, {}


def _fresh_prefix(names: Mapping[str, str]) -> str:
    """One that none of these names starts with."""
    prefix = "_"
    while any(name.startswith(prefix) for name in names):
        prefix += "_"
    return prefix


def _voting(model: Model) -> dict[str, Any]:
    """The SQL of the rule that fires, and of the class counts that speak for a row."""
    positions = [str(position) for position in range(1, len(model.rules) + 1)]
    priors = [sql_float(count / sum(model.class_counts)) for count in model.class_counts]
    counts = list(zip(*(rule.class_counts for rule in model.rules), strict=True))
    says = model.predictions()
    return {
        "first": model.first_sql(positions),
        "priors": priors,
        "counts": counts,
        "votes": model.votes_sql() if model.form == "set" else [],
        "rules": [
            (rule.sql(), literal(each)) for rule, each in zip(model.rules, says, strict=True)
        ],
    }


def _read_as(kind: str, relation: Relation, name: str, settings: PredictSettings) -> str:
    """The SQL for a column, as the kind that it had in training."""
    column, found = identifier(name), kind_of(relation.columns()[name])
    if kind == "text":
        return comparable(name, "VARCHAR")
    if kind in NUMBERS and found != "boolean":
        if found == "text":
            relation = without_blanks(relation, [name])
            return _of_filled(values.numbers(relation, name, settings), name)
        return values.numbers(relation, name, settings)
    if kind in TIMES and found not in TIMES:
        texts = without_blanks(relation, [name])
        stray = values.stray_date(texts, name, settings)[1]
        if stray is not None:
            raise InputError(
                f"column {quoted(name)} of {relation.name} holds {quoted(stray)}, where the model "
                "needs a date; correct it, or give --missing if it stands for none"
            )
        cast = values.casts(texts, [name], settings).get(name)
        return f"CAST({_of_filled(cast.sql, name) if cast else 'NULL'} AS {TIMES[kind]})"
    if kind == "boolean":
        return f"CAST({_of_filled(column, name)} AS BOOLEAN)"
    return column if kind in TIMES else f"CAST({column} AS INTEGER)"


def _of_filled(sql: str, name: str) -> str:
    return f"CASE WHEN NOT {is_blank(name)} THEN {sql} END"
