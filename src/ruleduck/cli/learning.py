"""The commands that learn rules with a target, and that use them."""

import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from math import isclose
from typing import Any

import click

import ruleduck
from ruleduck.cli.help import Command
from ruleduck.cli.options import options_of, source_argument
from ruleduck.cli.output import FileOutput, RowOutput
from ruleduck.cli.progress import quiet_option, showing_progress
from ruleduck.cli.screen import print_summary
from ruleduck.cli.stores import opened, run_options
from ruleduck.cli.tables import Row, note, print_table, printable
from ruleduck.errors import counted
from ruleduck.settings.filters import ItemsetFilter
from ruleduck.settings.headings import OUTPUT
from ruleduck.settings.learning import LearnSettings, PredictSettings, SubgroupSettings
from ruleduck.settings.options import option, switch
from ruleduck.settings.which_run import WhichRun

RESULT_COLUMNS = ("prediction", "probability", "rule_position")
INPUTS_ON_SCREEN = 6


@dataclass(frozen=True, kw_only=True)
class _ModelOutput(FileOutput):
    sql: bool = option(switch, "", "Give one SQL expression for the prediction.", OUTPUT, False)
    exclusive: bool = option(switch, "", "Rewrite a list so that its order is free.", OUTPUT, False)


@click.command(cls=Command)
@source_argument
@options_of(LearnSettings)
@quiet_option
def learn(source: Any, quiet: bool, **options: Any) -> None:
    """Learn if/else rules that predict a column, and store them.

    A target of classes gives a list or a set of rules, and a number gives a list. With no target,
    the rules describe clusters. SOURCE is as for `mine`.

    Examples:
      ruleduck learn customers.csv --target churned --cross-validate 10
      ruleduck learn customers.csv --target churned --model set
    """
    started = time.perf_counter()
    with showing_progress(quiet):
        run = ruleduck.learn(source, **options)
    if not quiet:
        _summarise(run, "rule", started)
        _print_lines(run.text())
        _print_scores(run)


@click.command(cls=Command)
@run_options
@options_of(_ModelOutput)
def model(**options: Any) -> None:
    """Print a stored model, as text or as SQL.

    Examples:
      ruleduck model results.duckdb
      ruleduck model results.duckdb --sql --output churn.sql
    """
    output, run = _ModelOutput.taken_from(options), _chosen_model(options)
    written = (run.sql if output.sql else run.text)(exclusive=output.exclusive)
    # A program needs the values exactly, even if they hold a terminal's control codes.
    if output.output or (output.sql and not sys.stdout.isatty()):
        output.write_text(written)
    else:
        _print_lines(written)
    if not (output.output or output.sql):
        _print_scores(run)


@click.command(cls=Command)
@click.argument("store")
@source_argument
@options_of(WhichRun)
@options_of(PredictSettings)
@options_of(ItemsetFilter, "limit")
@options_of(RowOutput)
@quiet_option
def predict(source: Any, quiet: bool, **options: Any) -> None:
    """Apply a stored model to new rows.

    Each row of SOURCE gets the prediction, the probability of each class, and the rule that fired.

    Examples:
      ruleduck predict results.duckdb new.csv --keep-column id --output scores.csv
    """

    output, limit = RowOutput.taken_from(options), ItemsetFilter(limit=options.pop("limit")).limit
    timeout, run = options["lock_timeout"], _chosen_model(options)

    def columns(rows: Sequence[Row]) -> list[str]:
        shown = _inputs(rows)[: None if options["keep_column"] else INPUTS_ON_SCREEN]
        return [*shown, *(name for name in RESULT_COLUMNS if name in rows[0])]

    with ExitStack() as stack:
        with showing_progress(quiet):
            predicted = stack.enter_context(run.predicting(source, lock_timeout=timeout, **options))
        rows = output.emit(predicted, limit, columns, "rows", users_own=_inputs)
    if rows and not quiet:
        if hidden := set(_inputs(rows)) - set(columns(rows)):
            note(f"Not shown: {counted(len(hidden), 'more column')}; --keep-column chooses them.")
        fired = sorted({(row["rule_position"], row["rule"]) for row in rows})
        note(*(f"Rule {position}: {rule}" for position, rule in fired))


@click.command(cls=Command)
@source_argument
@options_of(SubgroupSettings)
@options_of(RowOutput)
@quiet_option
def subgroups(source: Any, quiet: bool, **options: Any) -> None:
    """Find the groups of rows in which a column is most unusual.

    They are stored, as a run. SOURCE is as for `mine`.

    Examples:
      ruleduck subgroups customers.csv --target churned --positive yes --quality qg
      ruleduck subgroups orders.parquet --target delay --diverse
    """
    output, started = RowOutput.taken_from(options), time.perf_counter()
    with showing_progress(quiet):
        run = ruleduck.subgroups(source, **options)
    if not quiet:
        _summarise(run, "subgroup", started)
    if not output.is_table:
        output.write(run.subgroups)
    elif not quiet and (rows := list(run.subgroups)):
        counts = ["count", "mean"] if rows[0]["tp"] is None else ["tp", "fp", "lift"]
        scores = ["score"] * any(
            not isclose(row["score"], row["quality"], rel_tol=1e-6) for row in rows
        )
        print_table(rows, ["rank", "description", *counts, "quality", *scores, "p_value"])


def _chosen_model(options: dict[str, Any]) -> "ruleduck.ModelRun":
    choice = WhichRun.taken_from(options)
    return opened(options).run(choice.run, job=choice.job, kind="learn")


def _inputs(rows: Sequence[Row]) -> list[str]:
    names = list(rows[0])
    return names[: names.index("prediction")]


def _summarise(run: "ruleduck.ModelRun | ruleduck.SubgroupRun", noun: str, started: float) -> None:
    rows = counted(run.n_rows - run.n_skipped_rows, "row")
    print_summary(run, f"{counted(run.n_rules, noun)} from {rows}", started)


def _print_scores(run: "ruleduck.ModelRun") -> None:
    for score, where in (run.training, "the training rows"), (run.cross_validation, "unseen rows"):
        if score is None:
            continue
        said = f"RMSE on {where}: {score.value:.4g}; the mean's is {score.baseline:.4g}."
        if score.measure == "accuracy":
            said = (
                f"Accuracy on {where}: {score.value:.1%}; the majority's is {score.baseline:.1%}."
            )
        click.echo(said, err=score is run.training)


def _print_lines(text: str) -> None:
    click.echo("\n".join(map(printable, text.split("\n"))))
