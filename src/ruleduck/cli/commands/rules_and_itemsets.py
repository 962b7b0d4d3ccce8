"""The commands `ruleduck rules` and `ruleduck itemsets`, which list alike."""

from functools import partial
from typing import Any

import click

import ruleduck
from ruleduck.cli.destinations import RowOutput
from ruleduck.cli.first_screen import advice_to_group
from ruleduck.cli.help_layout import Command
from ruleduck.cli.parameters import options_of
from ruleduck.cli.shown_columns import with_segment
from ruleduck.cli.store_options import (
    opened_store,
    run_options,
)
from ruleduck.cli.terminal import note
from ruleduck.errors import counted, quoted
from ruleduck.settings.filters import ItemsetFilter, RuleFilter
from ruleduck.settings.which_run import WhichRun

RULE_COLUMNS = ("rule", "count", "expected_count", "support", "confidence", "lift")
HEADINGS = {"expected_count": "expected", "is_significant": "holds"}


@click.command(cls=Command)
@run_options
@options_of(RuleFilter)
@options_of(RowOutput)
def rules(**options: Any) -> None:
    """List the rules of a run, or write them to a file.

    A rule holds if its count is significantly above the one that is expected. Start with --best,
    which picks a few that hold, without mirror images or a second rule of a family.

    Examples:
      ruleduck rules shop.duckdb --best
      ruleduck rules shop.duckdb --best --antecedent-in drinks --across category
      ruleduck rules shop.duckdb --containing '*milk*' --sort confidence --limit 50
      ruleduck rules shop.duckdb --min-lift 2 --drop-redundant --output rules.csv
    """
    # The table also shows any measure that the rules are sorted or bounded by.
    asked = RuleFilter(
        sort=options["sort"], at_least=options["at_least"], at_most=options["at_most"]
    )
    columns = list(RULE_COLUMNS)
    output = RowOutput.taken_from(options)
    if not options["best"]:  # The best rules all hold, and have their own order.
        columns.append("is_significant")
        if output.is_table and not asked.sort:
            options["sort"] = "adjusted_p_value"
    _list("rules", [*columns, *asked.measures], output, options)


@click.command(cls=Command)
@run_options
@options_of(ItemsetFilter)
@options_of(RowOutput)
def itemsets(**options: Any) -> None:
    """List the frequent itemsets of a run, or write them to a file.

    Examples:
      ruleduck itemsets shop.duckdb --maximal --min-size 2
    """
    _list("itemsets", ["items", "size", "count", "support"], RowOutput.taken_from(options), options)


def _list(noun: str, columns: list[str], output: RowOutput, options: dict[str, Any]) -> None:
    """Show a run's "rules" or its "itemsets", as `noun` says."""
    choice = WhichRun.taken_from(options)
    limit = options.pop("limit")
    results = opened_store(options)
    run = results.run(choice.run, job=choice.job)
    found = getattr(run, noun).filter(**options)
    note(*found.notices)
    why_none = partial(_why_none, results, run, noun, options)
    output.emit(
        found,
        limit,
        lambda rows: with_segment(rows, *columns),
        noun,
        why_none=why_none,
        headings=HEADINGS,
    )


def _why_none(
    results: "ruleduck.Results", run: "ruleduck.Run", noun: str, filters: dict[str, Any]
) -> str:
    """Blame the filters, or else point to an earlier run, which a mistaken one may be hiding."""
    without_best: dict[str, Any] = filters | {"best": False}
    if filters.get("best") and (n_left := len(run.rules.filter(**without_best))):
        return (
            f"The filters leave {counted(n_left, 'rule')}, but --best shows only those that hold "
            f"and that no simpler rule explains. {advice_to_group(run)}"
        )
    count = f"n_{noun}"
    if n_found := getattr(run, count):
        found = counted(n_found, noun.removesuffix("s"))
        return f"Run {run.run_id} has {found} before the filters."
    said = f"Run {run.run_id}, of {quoted(run.source)}, found none."
    for row in results.runs(run.job):
        if (row["kind"], row["status"]) == ("mine", "succeeded") and row[count]:
            return f"{said} --run {row['run_id']} has {row[count]:,}."
    return said
