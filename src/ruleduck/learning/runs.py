"""The work of `learn` and `subgroups`: from a source to the rows that a run stores."""

import dataclasses
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ruleduck.errors import counted
from ruleduck.journal import Journal
from ruleduck.learning import records
from ruleduck.learning.examples.reading import Reading, read_examples
from ruleduck.learning.models import fitting, validation
from ruleduck.learning.subgroups.discovery import discover
from ruleduck.settings.learning import LearnSettings, SubgroupSettings
from ruleduck.sources.source import Source
from ruleduck.store.location import OpenStore
from ruleduck.store.writer import insert_rows


@dataclass(frozen=True)
class Outcome:
    """All that a run has to store."""

    run: records.Row
    """Its own columns of `runs`."""
    tables: records.Tables
    has_constant_target: bool

    def write(self, store: OpenStore, run_id: int) -> None:
        for table, rows in self.tables.items():
            if rows:
                insert_rows(store, table, [{"run_id": run_id, **row} for row in rows])


def fit_source(
    source: Source, settings: LearnSettings, journal: Journal
) -> tuple[Reading, fitting.Fit]:
    is_class = settings.is_of_class() or (False if settings.task else None)
    reading = read_examples(source, settings, journal, is_class=is_class, with_amounts=True)
    examples, target = reading.examples, reading.target
    if not (target or settings.task):
        journal.notice("With no --target to predict, these rules describe clusters of the rows.")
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


def find_model(source: Source, settings: LearnSettings, journal: Journal) -> Outcome:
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


def find_subgroups(source: Source, settings: SubgroupSettings, journal: Journal) -> Outcome:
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
    tables = tables | {"left_out": list(map(dataclasses.asdict, journal.left_out))}
    return Outcome(run, tables, reading.target is not None and reading.target.n_values == 1)
