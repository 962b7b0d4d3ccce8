"""The commands that learn rules with a target, and that use them."""

import sys
import time
from contextlib import ExitStack, nullcontext
from math import isclose
from typing import TYPE_CHECKING, Any

import click

import ruleduck
from ruleduck.cli.options import Command, grouped, options_of, quiet_option, source_argument
from ruleduck.cli.output import emit, output_options
from ruleduck.cli.progress import showing_progress
from ruleduck.cli.reading import run_options
from ruleduck.cli.screen import print_summary
from ruleduck.cli.tables import print_table, printable
from ruleduck.errors import counted
from ruleduck.learning.settings import LearnSettings, PredictSettings, SubgroupSettings
from ruleduck.store.filters import ItemsetFilter

if TYPE_CHECKING:
    from ruleduck.results.rows import Rows

RESULT_COLUMNS = ("prediction", "probability", "rule_position")
INPUTS_ON_SCREEN = 6


@click.command(cls=Command)
@source_argument
@options_of(LearnSettings)
@quiet_option
def learn(source: Any, quiet: bool, **options: Any) -> None:
    """Learn rules that predict a column, and store them.

    A target of classes gives a list or a set of rules, and a number gives a list. With no target,
    the rules describe clusters. SOURCE is as for `mine`.

    \b
    ruleduck learn customers.csv --target churned --cross-validate 10
    ruleduck learn customers.csv --target churned --model set
    """
    started = time.perf_counter()
    with showing_progress(quiet):
        run = ruleduck.learn(source, **options)
    if quiet:
        return
    _summarise(run, "rule", started)
    _print_lines(run.text())
    for score, where in (run.training, "the training rows"), (run.cross_validation, "unseen rows"):
        if score is None:
            continue
        if score.measure == "accuracy":
            said = (
                f"Accuracy on {where}: {score.value:.1%}; the majority's is {score.baseline:.1%}."
            )
        else:
            said = f"RMSE on {where}: {score.value:.4g}; the mean's is {score.baseline:.4g}."
        click.echo(said, err=score is run.training)


@click.command(cls=Command)
@source_argument
@options_of(SubgroupSettings)
@output_options
@quiet_option
def subgroups(
    source: Any, quiet: bool, format: str | None, output: str | None, **options: Any
) -> None:
    """Find the groups of rows in which a column is most unusual, and store them.

    \b
    ruleduck subgroups customers.csv --target churned --positive yes --quality qg --g 10
    ruleduck subgroups orders.parquet --target delay --diverse
    """
    started = time.perf_counter()
    with showing_progress(quiet):
        run = ruleduck.subgroups(source, **options)
    if not quiet:
        _summarise(run, "subgroup", started)
    if output or format not in (None, "table"):
        emit(lambda _: run.subgroups, lambda _: (), "subgroups", format=format, output=output)
    elif not quiet and (rows := list(run.subgroups)):
        counts = ["count", "mean"] if rows[0]["tp"] is None else ["tp", "fp", "lift"]
        scores = ["score"] * any(
            not isclose(row["score"], row["quality"], rel_tol=1e-6) for row in rows
        )
        columns = ["rank", "description", *counts, "quality", *scores, "p_value"]
        print_table([_rounded(row, "mean", "quality", "score", "p_value") for row in rows], columns)


@click.command(cls=Command)
@run_options
@grouped("Output", "--sql", is_flag=True, help="Print one SQL expression for the prediction.")
@grouped("Output", "--exclusive", is_flag=True, help="Rewrite a list so that its order is free.")
@options_of(PredictSettings, "lock_timeout")
def model(store: str, sql: bool, exclusive: bool, **options: Any) -> None:
    """Print a stored model, as text or as SQL.

    \b
    ruleduck model results.duckdb --sql
    """
    results = ruleduck.open_store(store, lock_timeout=options.pop("lock_timeout"))
    run = results.run(options["run_id"], job=options["job"], kind="learn")
    if sql:
        expression = run.sql(exclusive=exclusive)
        # A program needs the values exactly, even if they hold a terminal's control codes.
        (_print_lines if sys.stdout.isatty() else print)(expression)
    else:
        _print_lines(run.text(exclusive=exclusive))


@click.command(cls=Command)
@run_options
@source_argument
@options_of(PredictSettings)
@options_of(ItemsetFilter, "limit")
@output_options
def predict(store: str, source: Any, run_id: int | None, job: str | None, **options: Any) -> None:
    """Apply a stored model to the rows of SOURCE.

    Each row gets the prediction, the probability of each class, and the rule that fired.

    \b
    ruleduck predict results.duckdb new_customers.csv --keep-column customer_id --output scores.csv
    """
    from ruleduck.results.rows import Rows

    where = {name: options.pop(name) for name in ("limit", "format", "output")}
    where["limit"] = ItemsetFilter(limit=where["limit"]).limit
    results = ruleduck.open_store(store, lock_timeout=options["lock_timeout"])
    run = results.run(run_id, job=job, kind="learn")
    is_on_screen = where["format"] in (None, "table") and not where["output"]

    def columns(rows: Any) -> list[str]:
        names = list(rows[0])
        inputs = names[: names.index("prediction")]
        shown = inputs if options["keep_column"] else inputs[:INPUTS_ON_SCREEN]
        return [*shown, *(name for name in RESULT_COLUMNS if name in names)]

    with ExitStack() as stack:
        with showing_progress():
            session, sql, _ = stack.enter_context(run.predicting(source, **options))
        if is_on_screen and run.model.task != "clustering":
            number = "probability" if run.model.classes else "prediction"
            short = f"CAST(printf('%.6g', {number}) AS DOUBLE)"
            sql = f"SELECT * REPLACE ({short} AS {number}) FROM ({sql})"

        def limited(limit: int | None) -> "Rows":
            query = sql if limit is None else f"FROM ({sql}) LIMIT {limit}"
            return Rows(lambda: nullcontext((session, query, {})))

        emit(limited, columns, "rows", **where)


def _summarise(run: "ruleduck.ModelRun | ruleduck.SubgroupRun", noun: str, started: float) -> None:
    rows = counted(run.n_rows - run.n_skipped_rows, "row")
    print_summary(run, f"{counted(run.n_rules, noun)} from {rows}", time.perf_counter() - started)


def _print_lines(text: str) -> None:
    click.echo("\n".join(map(printable, text.split("\n"))))


def _rounded(row: dict[str, Any], *names: str) -> dict[str, Any]:
    return row | {name: float(f"{row[name]:.{2 if name == 'p_value' else 5}g}") for name in names}
