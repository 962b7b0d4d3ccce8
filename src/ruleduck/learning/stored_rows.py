"""Models and subgroups as rows of the store's tables, and back."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from ruleduck.learning.examples.conditions import Condition, Conjunction, sql_of, text_of
from ruleduck.learning.models.accuracy import Score
from ruleduck.learning.models.model import Model, Rule
from ruleduck.learning.models.trend import Term
from ruleduck.learning.subgroups.discovery import Discovery
from ruleduck.store.location import OpenStore

Row = dict[str, Any]
Tables = dict[str, list[Row]]
"""Rows by table, without `run_id`."""


def _condition_rows(conjunctions: Iterable[Conjunction]) -> list[Row]:
    return [
        {
            "position": position,
            "place": place,
            "column_name": each.column,
            "column_kind": each.kind,
            "operator": each.operator,
            "operands": list(each.values),
            "or_missing": each.or_missing,
            "description": str(each),
        }
        for position, conditions in enumerate(conjunctions, 1)
        for place, each in enumerate(conditions, 1)
    ]


def model_tables(
    model: Model, training: Score | None, folds: int | None, unseen: Score | None
) -> Tables:
    """Lay a model out as rows, with its scores on the training rows and on unseen ones."""
    summary = {
        "model": model.form,
        "task": model.task,
        "target": model.target,
        "target_kind": model.target_kind,
        "classes": list(model.classes),
        "class_counts": list(model.class_counts),
        "training_score": training and training.value,
        "training_baseline": training and training.baseline,
        "folds": folds,
        "cv_score": unseen and unseen.value,
        "cv_baseline": unseen and unseen.baseline,
        "text": str(model),
        "sql": model.sql(),
    }
    described = zip(model.rules, model.rule_texts(), model.predictions(), strict=True)
    rules = [
        {
            "position": position,
            "rule": text,
            "description": rule.description,
            "prediction": prediction,
            "count": rule.count,
            "class_counts": list(rule.class_counts),
            "first_counts": list(rule.first_counts),
            "mean": rule.mean,
            "value": rule.value,
            "rmse": rule.rmse,
            "sql": rule.sql(),
        }
        for position, (rule, text, prediction) in enumerate(described, 1)
    ]
    terms = [
        {
            "place": place,
            "column_name": term.column,
            "column_kind": term.kind,
            "slope": term.slope,
            "low": term.low,
            "high": term.high,
            "fill": term.fill,
        }
        for place, term in enumerate(model.trend, 1)
    ]
    return {
        "stored_models": [summary],
        "stored_model_rules": rules,
        "stored_conditions": _condition_rows(rule.conditions for rule in model.rules),
        "stored_terms": terms,
    }


def read_model(store: OpenStore, run_id: int) -> tuple[Model, Row]:
    """Read a run's model back, and return it with its row of `stored_models`."""

    def rows(table: str, order: str) -> list[Row]:
        sql = f"FROM {store.schema}.{table} WHERE run_id = $id ORDER BY {order} ASC"
        return store.session.rows(sql, id=run_id)

    (summary,) = rows("stored_models", "run_id")
    conditions = defaultdict(list)
    for row in rows("stored_conditions", "place"):
        condition = Condition(
            column=row["column_name"],
            kind=row["column_kind"],
            operator=row["operator"],
            values=tuple(row["operands"]),
            or_missing=row["or_missing"],
        )
        conditions[row["position"]].append(condition)
    rules = tuple(
        Rule(
            conditions=tuple(conditions[row["position"]]),
            count=row["count"],
            class_counts=tuple(row["class_counts"]),
            first_counts=tuple(row["first_counts"]),
            mean=row["mean"],
            value=row["value"],
            rmse=row["rmse"],
        )
        for row in rows("stored_model_rules", "position")
    )
    trend = tuple(
        Term(
            column=row["column_name"],
            kind=row["column_kind"],
            slope=row["slope"],
            low=row["low"],
            high=row["high"],
            fill=row["fill"],
        )
        for row in rows("stored_terms", "place")
    )
    model = Model(
        form=summary["model"],
        task=summary["task"],
        target=summary["target"],
        target_kind=summary["target_kind"],
        classes=tuple(summary["classes"]),
        class_counts=tuple(summary["class_counts"]),
        rules=rules,
        trend=trend,
    )
    return model, summary


def subgroup_tables(found: Discovery, target: str) -> Tables:
    """Lay a search and its subgroups out as rows."""
    settings = found.settings
    search = {
        "target": target,
        "positive": settings.positive,
        "quality_function": settings.quality,
        "g": settings.g and float(settings.g),
        "search": settings.search,
        "total_count": found.count,
        "total_positives": found.positives,
        "total_mean": found.mean,
        "n_descriptions": found.n_descriptions,
    }
    subgroups = [
        {name: value for name, value in vars(each).items() if name != "conditions"}
        | {"rank": rank, "description": text_of(each.conditions), "sql": sql_of(each.conditions)}
        for rank, each in enumerate(found.subgroups, 1)
    ]
    return {
        "stored_searches": [search],
        "stored_subgroups": subgroups,
        "stored_conditions": _condition_rows(each.conditions for each in found.subgroups),
    }
