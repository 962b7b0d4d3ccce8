"""`learn`, `subgroups` and `predict`: read the source, let go of it, search, and then commit."""

import dataclasses
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from ruleduck.errors import counted
from ruleduck.journal import Journal
from ruleduck.learning import fitting, records, validation
from ruleduck.learning.coding import Reading, read_examples
from ruleduck.learning.discovery import discover
from ruleduck.learning.handles import ModelRun, SubgroupRun, open_model
from ruleduck.learning.settings import ExampleSettings, LearnSettings, SubgroupSettings
from ruleduck.lifecycle import Attempt
from ruleduck.options import keywords_of
from ruleduck.results.rows import Rows
from ruleduck.session import Connection
from ruleduck.settings.resources import LOCK_TIMEOUT
from ruleduck.store.location import OpenStore, Store
from ruleduck.store.writer import insert_rows

S = TypeVar("S", bound=ExampleSettings)


@dataclass(frozen=True)
class Outcome:
    """All that a run has to store."""

    run: records.Row
    """Its own columns of `runs`."""
    tables: records.Tables

    def write(self, store: OpenStore, run_id: int) -> None:
        for table, rows in self.tables.items():
            if rows:
                insert_rows(store, table, [{"run_id": run_id, **row} for row in rows])


@keywords_of(LearnSettings)
def learn(source: Any, **options: Any) -> ModelRun:
    """Learn rules that predict a `target`, or that describe clusters if there is none.

    `source` is as for `mine`. The options are those of `ruleduck learn`, with underscores.

    >>> import pyarrow
    >>> data = pyarrow.table({"x": [1, 2, 3, 4] * 10, "big": ["no", "no", "yes", "yes"] * 10})
    >>> print(learn(data, target="big"))
    if x <= 2 then big = no  [20 of 20 rows]
    else big = yes  [20 of 20 rows]
    """
    settings = LearnSettings.from_keywords(options)
    return ModelRun.from_row(*_run("learn", find_model, source, settings))


@keywords_of(SubgroupSettings)
def subgroups(source: Any, **options: Any) -> SubgroupRun:
    """Find the groups of rows in which a `target` is most unusual.

    `source` is as for `mine`. The options are those of `ruleduck subgroups`, with underscores.
    """
    settings = SubgroupSettings.from_keywords(options)
    return SubgroupRun.from_row(*_run("subgroups", find_subgroups, source, settings))


def predict(
    store: str | os.PathLike[str] | Connection | ModelRun,
    source: Any,
    *,
    job: str | None = None,
    run_id: int | None = None,
    **options: Any,
) -> Rows:
    """The source's rows, with what a stored model says of each: by default, a job's latest."""
    if not isinstance(store, ModelRun):
        timeout = options.get("lock_timeout") or LOCK_TIMEOUT
        store = open_model(store, run_id, job=job, lock_timeout=timeout)
    return store.predict(source, **options)


def _run(
    kind: str, work: Callable[[Any, S, Journal], Outcome], source: Any, settings: S
) -> tuple[Store, records.Row]:
    with Attempt(kind, source, settings) as attempt:
        outcome = work(source, settings, attempt.journal)
        return attempt.store, attempt.commit(outcome.run, outcome.write)


def fit_source(
    source: Any, settings: LearnSettings, journal: Journal
) -> tuple[Reading, fitting.Fit]:
    is_class = settings.is_of_class() or (False if settings.task else None)
    reading = read_examples(source, settings, journal, is_class=is_class, with_amounts=True)
    examples, target = reading.examples, reading.target
    if len(examples) > (size := fitting.sample_size(examples, settings)):
        journal.notice(
            f"Searched a sample of about {counted(size, 'row')}, and counted on all; see --sample."
        )
    journal.starting("Learning rules")
    fit = fitting.fit(examples, settings, (target.name, target.kind) if target else None)
    is_bare = not (fit.bodies or fit.model.trend or settings.no_prune or settings.max_rules == 0)
    if is_bare and target and target.n_values > 1:
        journal.notice("No rule does clearly better than chance, so there is only a default.")
    return reading, fit


def find_model(source: Any, settings: LearnSettings, journal: Journal) -> Outcome:
    reading, fit = fit_source(source, settings, journal)
    examples, folds, training, unseen = reading.examples, settings.cross_validate, None, None
    if reading.target:
        training = validation.on_training_rows(fit, examples)
    if folds:
        again = partial(fitting.fit, settings=settings, target=(str(settings.target), "text"))
        unseen = validation.cross_validate(examples, folds, again, journal)
    tables = records.model_tables(fit.model, training, folds, unseen)
    settings = replace(settings, task=fit.model.task)
    return _outcome(reading, settings, journal, tables, len(fit.model.rules))


def find_subgroups(source: Any, settings: SubgroupSettings, journal: Journal) -> Outcome:
    is_number = settings.quality == "mean-shift" or settings.direction
    is_class = settings.is_of_class() or (False if is_number else None)
    reading = read_examples(
        source, settings, journal, is_class=is_class, known=tuple(settings.known)
    )
    assert reading.target
    journal.starting("Searching for subgroups")
    found = discover(reading.examples, reading.target.kind, settings, journal)
    tables = records.subgroup_tables(found, reading.target.name)
    return _outcome(reading, found.settings, journal, tables, len(found.subgroups))


def _outcome(
    reading: Reading,
    settings: LearnSettings | SubgroupSettings,
    journal: Journal,
    tables: records.Tables,
    n_rules: int,
) -> Outcome:
    notation: dict[str, Any] = reading.notation
    run = {
        "settings": replace(settings, **notation).to_json(),
        "n_rows": reading.n_rows,
        "n_skipped_rows": reading.n_skipped_rows,
        "min_count": settings.min_count,
        "n_rules": n_rules,
    }
    return Outcome(run, tables | {"left_out": list(map(dataclasses.asdict, journal.left_out))})
