"""What is printed about a run that has just been made: its size, and its best rules or scores."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

import ruleduck
from ruleduck.cli.first_screen import print_first_screen
from ruleduck.cli.terminal import note
from ruleduck.errors import counted

if TYPE_CHECKING:
    from ruleduck.api.handles.any_run import AnyRun
    from ruleduck.learning.models.accuracy import Score


def print_mining_summary(run: "ruleduck.Run", started: float) -> None:
    if run.status == "skipped":  # The notice has said why.
        return
    found = f"{counted(run.n_itemsets, 'itemset')} and {counted(run.n_rules, 'rule')}"
    print_headline(run, f"{found} from {counted(run.n_baskets, 'basket')}", started)
    print_first_screen(run)


def print_learning_summary(
    run: "ruleduck.ModelRun | ruleduck.SubgroupRun", noun: str, started: float
) -> None:
    rows = counted(run.n_rows - run.n_skipped_rows, "row")
    print_headline(run, f"{counted(run.n_rules, noun)} from {rows}", started)


def print_scores(run: "ruleduck.ModelRun") -> None:
    """The score on the training rows is only a note. That on unseen rows was asked for."""
    if run.training:
        note(_score_in_words(run.training, "the training rows"))
    if run.cross_validation:
        click.echo(_score_in_words(run.cross_validation, "unseen rows"))


def _score_in_words(score: "Score", rows: str) -> str:
    if score.measure == "accuracy":
        return f"Accuracy on {rows}: {score.value:.1%}; the majority's is {score.baseline:.1%}."
    return f"RMSE on {rows}: {score.value:.4g}; the mean's is {score.baseline:.4g}."


def print_headline(run: "AnyRun", found: str, started: float) -> None:
    kept = f"kept in {run.store}" if isinstance(run.store, Path) else "not kept"
    note(f"Run {run.run_id}: {found} in {time.perf_counter() - started:.1f} s, {kept}.")
