"""The commands that list what a store holds."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import click

import ruleduck
from ruleduck.cli.help import Command
from ruleduck.cli.options import options_of
from ruleduck.cli.output import RowOutput
from ruleduck.cli.stores import (
    MovedSource,
    chosen_run,
    opened,
    run_options,
    store_options,
)
from ruleduck.cli.tables import filled, named, note, with_segment
from ruleduck.errors import counted, quoted
from ruleduck.settings.filters import ItemsetFilter, RuleFilter
from ruleduck.settings.headings import FILTERS
from ruleduck.settings.options import Names, Options, option, texts
from ruleduck.settings.which_run import WhichRun

RULE_COLUMNS = ("rule", "count", "support", "confidence", "lift")
RUN_COLUMNS = (
    *("run_id", "job", "kind", "status", "started_at", "as_of"),
    *("n_baskets", "n_itemsets", "n_rules", "error"),
)


@dataclass(frozen=True, kw_only=True)
class _Wanted(Options):
    item: Names = option(texts, "ITEM", "Must hold this item. Repeatable.", FILTERS, ())


@click.command(cls=Command)
@run_options
@options_of(RuleFilter)
@options_of(RowOutput)
def rules(**options: Any) -> None:
    """List the rules of a run, or write them to a file.

    Start with --best, which leaves out mirror images and what chance or a simpler rule explains.

    Examples:
      ruleduck rules shop.duckdb --best
      ruleduck rules shop.duckdb --containing '*milk*' --sort confidence --limit 50
      ruleduck rules shop.duckdb --min-lift 2 --drop-redundant --output rules.csv
    """
    asked = RuleFilter(**{name: options[name] for name in ("sort", "at_least", "at_most")})
    _list("rules", [*RULE_COLUMNS, *asked.measures], options)


@click.command(cls=Command)
@run_options
@options_of(ItemsetFilter)
@options_of(RowOutput)
def itemsets(**options: Any) -> None:
    """List the frequent itemsets of a run, or write them to a file.

    Examples:
      ruleduck itemsets shop.duckdb --maximal --min-size 2
    """
    _list("itemsets", ["items", "size", "count", "support"], options)


def _list(noun: str, columns: list[str], options: dict[str, Any]) -> None:
    output, choice = RowOutput.taken_from(options), WhichRun.taken_from(options)
    limit, results = options.pop("limit"), opened(options)
    run = results.run(choice.run, job=choice.job)
    found = getattr(run, noun).filter(**options)
    note(*found.notices)
    why_none = partial(_why_none, results, run, noun)
    output.emit(found, limit, lambda rows: with_segment(rows, *columns), noun, why_none=why_none)


def _why_none(results: "ruleduck.Results", run: "ruleduck.Run", noun: str) -> str:
    """A mistaken run may be hiding a good one."""
    count = f"n_{noun}"
    if n_found := getattr(run, count):
        return f"Run {run.run_id} has {counted(n_found, noun[:-1])} before the filters."
    said = f"Run {run.run_id}, of {quoted(run.source)}, found none."
    for row in results.runs(run.job):
        if (row["kind"], row["status"]) == ("mine", "succeeded") and row[count]:
            return f"{said} --run {row['run_id']} has {row[count]:,}."
    return said


@click.command(cls=Command)
@store_options
@options_of(WhichRun, "job")
@options_of(ItemsetFilter, "limit")
@options_of(RowOutput)
def runs(job: str | None, limit: str | None, **options: Any) -> None:
    """List the runs that a store keeps, newest first.

    Examples:
      ruleduck runs shop.duckdb
      ruleduck runs shop.duckdb --job nightly --format json
    """
    output, results = RowOutput.taken_from(options), opened(options)
    output.emit(results.runs(job), limit, lambda rows: filled(rows, RUN_COLUMNS), "runs")


@click.command(cls=Command)
@run_options
@options_of(_Wanted)
@options_of(MovedSource)
@options_of(ItemsetFilter, "segment", "limit")
@options_of(RowOutput)
def baskets(item: tuple[str, ...], limit: str | None, **options: Any) -> None:
    """List the baskets that hold some items.

    They are read from the run's source, as it is now.

    Examples:
      ruleduck baskets shop.duckdb --item hammer --item nails
    """
    output, run = RowOutput.taken_from(options), chosen_run(options)
    output.emit(run.baskets(item, **options), limit, named, "baskets")
