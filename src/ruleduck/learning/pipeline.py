"""The work of `learn` and `subgroups`: from a source to the rows that a run stores."""

import dataclasses
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

from ruleduck.errors import counted
from ruleduck.journal import Journal
from ruleduck.learning import stored_rows
from ruleduck.learning.examples.reading import Reading, read_examples
from ruleduck.learning.models import accuracy, training
from ruleduck.learning.subgroups.discovery import discover
from ruleduck.settings.learning import LearnSettings, SubgroupSettings, Task
from ruleduck.sources.source import Source
from ruleduck.store.location import OpenStore
from ruleduck.store.writer import insert_rows


@dataclass(frozen=True)
class Outcome:
    """All that a run has to store."""

    run: stored_rows.Row
    """Its own columns of `runs`."""
    tables: stored_rows.Tables
    has_constant_target: bool

    def write(self, store: OpenStore, run_id: int) -> None:
        for table, rows in self.tables.items():
            if rows:
                insert_rows(store, table, [{"run_id": run_id, **row} for row in rows])


def fit_source(
    source: Source, settings: LearnSettings, journal: Journal
) -> tuple[Reading, training.Fit]:
    """Read a source and learn a model from it. The estimators call this too."""
    is_class = _is_class(settings)
    reading = read_examples(source, settings, journal, is_class=is_class, with_amounts=True)
    examples, target = reading.examples, reading.target
    if not (target or settings.task):
        journal.notice("With no --target to predict, these rules describe clusters of the rows.")
    if len(examples) > (size := training.sample_size(examples, settings)):
        journal.notice(
            f"Searched a sample of about {counted(size, 'row')}, and counted on all; see --sample."
        )
    journal.starting("Learning rules")
    fit = training.fit(examples, settings, (target.name, target.kind) if target else None)
    found_nothing = not fit.bodies and not fit.model.trend
    was_held_to_chance = not settings.no_prune and settings.max_rules != 0
    if found_nothing and was_held_to_chance and target and target.n_values > 1:
        journal.notice("No rule does clearly better than chance, so there is only a default.")
    return reading, fit


def find_model(source: Source, settings: LearnSettings, journal: Journal) -> Outcome:
    """Do the work of `learn`: find a model, and measure how well it predicts."""
    reading, fit = fit_source(source, settings, journal)
    examples, folds = reading.examples, settings.cross_validate
    on_training_rows = on_unseen_rows = None
    if reading.target:
        on_training_rows = accuracy.on_training_rows(fit, examples)
    if folds:
        learn_fold = partial(training.fit, settings=settings, target=(str(settings.target), "text"))
        on_unseen_rows = accuracy.cross_validate(examples, folds, learn_fold, journal)
    tables = stored_rows.model_tables(fit.model, on_training_rows, folds, on_unseen_rows)
    settings = replace(settings, task=cast(Task, fit.model.task))
    return _outcome(reading, settings, journal, tables, len(fit.model.rules))


def find_subgroups(source: Source, settings: SubgroupSettings, journal: Journal) -> Outcome:
    """Do the work of `subgroups`."""
    is_class = _is_class(settings)
    reading = read_examples(
        source, settings, journal, is_class=is_class, known=tuple(settings.known)
    )
    assert reading.target
    journal.starting("Searching for subgroups")
    found = discover(reading.examples, reading.target.kind, settings, journal)
    tables = stored_rows.subgroup_tables(found, reading.target.name)
    return _outcome(reading, found.settings, journal, tables, len(found.subgroups))


def _is_class(settings: LearnSettings | SubgroupSettings) -> bool | None:
    """Say whether the options make the target a class. None leaves it to the target's values."""
    if settings.needs_classes:
        return True
    return False if settings.needs_number else None


def _outcome(
    reading: Reading,
    settings: LearnSettings | SubgroupSettings,
    journal: Journal,
    tables: stored_rows.Tables,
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
    has_constant_target = reading.target is not None and reading.target.n_values == 1
    return Outcome(run, tables, has_constant_target)
