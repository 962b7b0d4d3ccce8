"""Applies a model to new rows, by running its SQL on them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from ruleduck.errors import InputError, quoted
from ruleduck.journal import Journal
from ruleduck.learning.conditions import NUMBERS, sql_value
from ruleduck.learning.inputs import read_as, read_as_text
from ruleduck.learning.model import Model, sql_float
from ruleduck.learning.settings import PredictSettings
from ruleduck.options import Names, option, texts
from ruleduck.results.rows import Query
from ruleduck.session import blaming
from ruleduck.settings.headings import COLUMNS
from ruleduck.sources.columns import distinct_names, find_column, find_columns
from ruleduck.sources.opening import open_relation
from ruleduck.sources.relation import literal
from ruleduck.templates import render
from ruleduck.workspace import open_workspace


@dataclass(frozen=True, kw_only=True)
class _SettingsForModel(PredictSettings):
    """A file's header, and a workbook's sheet, are found by the columns that the model reads."""

    needed: Names = option(texts, "", "", COLUMNS, ())

    def named_columns(self) -> tuple[str, ...]:
        return tuple(self.needed)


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
        open_relation(source, settings, workspace, journal) as opened,
    ):
        names = list(opened.columns())
        found = {name: find_column(name, names, opened.name) for name in model.columns()}
        kept = find_columns(settings.keep, names, opened.name) or names * copies_input
        for name in found.values():
            if name in opened.gaps:
                raise InputError(f"{opened.gaps[name]} has no column {quoted(name)}")
        relation = opened.stored(workspace)
        inputs = {}
        for name, kind in model.columns().items():
            if kind == "text":
                named = {
                    v for test in model.conditions() if test.column == name for v in test.values
                }
                inputs[name] = read_as_text(relation, found[name], sorted(named), journal)
                continue
            try:
                inputs[name] = read_as(kind, relation, found[name], settings)
            except InputError:  # Only text that can be read in two ways needs the model's.
                inputs[name] = read_as(kind, relation, found[name], as_learnt)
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
            prediction=_as_class(model, model.sql()),
            texts=list(map(literal, model.rule_texts())),
            class_headings=headings[4 : len(results)],
            **_voting(model),
        )
        workspace.run("SET preserve_insertion_order = true")
        with blaming(f"cannot predict for {relation.name}"):
            yield workspace, sql, {}


def _as_class(model: Model, sql: str) -> str:
    """SQL reads the class 0.5 as a decimal, which data frames hold as a slow object."""
    has_fractions = model.target_kind in NUMBERS and any("." in each for each in model.classes)
    return f"CAST({sql} AS DOUBLE)" if has_fractions else sql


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
    kind = model.target_kind or "number"
    says = [_as_class(model, sql_value(kind, each)) for each in model.predictions()]
    return {
        "first": model.first_sql(positions),
        "priors": priors,
        "counts": counts,
        "votes": model.votes_sql() if model.form == "set" else [],
        "rules": [(rule.sql(), each) for rule, each in zip(model.rules, says, strict=True)],
    }
