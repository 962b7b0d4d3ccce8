"""The command that says what changed between two runs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby
from typing import TYPE_CHECKING, Any, Literal

import click

from ruleduck.cli.help import Command
from ruleduck.cli.options import options_of
from ruleduck.cli.output import RowOutput
from ruleduck.cli.stores import opened, run_options
from ruleduck.cli.tables import Row, cell, filled, note, print_table, with_segment
from ruleduck.errors import InputError, counted
from ruleduck.settings.filters import ItemsetFilter
from ruleduck.settings.headings import OUTPUT, RESULTS
from ruleduck.settings.options import Options, choices, flag_name, one_of, option, text
from ruleduck.settings.which_run import WhichRun

if TYPE_CHECKING:
    from ruleduck.results.changes import Changes

Part = Literal["affected", "items", "shifts", "crossings"]
PARTS = choices(Part)
FIRST_ROWS = 10
WHY = {
    "gone": "none in this run",
    "quiet": "none since {last_day}",
    "new": "first sold on {first_day}",
    "resumed": "sold again after a silence",
}


@dataclass(frozen=True, kw_only=True)
class _Comparison(Options):
    against: str | None = option(
        text, "ID|DATE", "The run to compare with.  [default: the previous one]", RESULTS
    )
    show: Part | None = option(
        one_of(Part), "PART", f"Only this part, in full: {', '.join(PARTS)}.", OUTPUT
    )


@click.command(cls=Command)
@run_options
@options_of(_Comparison)
@options_of(ItemsetFilter, "limit")
@options_of(RowOutput)
def changes(**options: Any) -> None:
    """Say what changed between two runs.

    They are a job's latest run and the previous one, unless --run and --against name others.

    Its parts:
      data       each run's days and baskets, and the settings that differ
      affected   items that came or went with a change of settings
      items      items that stopped or started selling
      shifts     rules whose confidence moved by more than chance
      crossings  rules that came or went, and the threshold that each crossed

    Examples:
      ruleduck changes shop.duckdb --job nightly
      ruleduck changes shop.duckdb --against 2026-01-31 --show shifts -o shifts.csv
    """
    output, choice = RowOutput.taken_from(options), WhichRun.taken_from(options)
    asked, limit = _Comparison.taken_from(options), ItemsetFilter.taken_from(options).limit
    found = opened(options).changes(choice.run, against=asked.against, job=choice.job)
    if output.is_table:
        _report(found, asked.show, limit)
    elif asked.show is not None:
        output.write(found.part(asked.show, limit))
    elif output.file_format == "json":
        parts = {name: list(found.part(name, limit)) for name in PARTS}
        output.write_json({"health": found.health, "apart_run_id": found.apart_run_id, **parts})
    else:
        raise InputError(f"only JSON holds every part; give --show, one of {', '.join(PARTS)}")


def _report(found: "Changes", show: str | None, limit: int | None) -> None:
    most = FIRST_ROWS if limit is None and show is None else limit
    health = found.health
    if show is None:
        _health(health)
    if show == "affected" or (show is None and len(found.affected)):
        _affected(found, most)
    if show in (None, "items"):
        _items(found, most)
    if show in (None, "shifts"):
        _shifts(found, most, health["run"]["window_start"])
    if show in (None, "crossings"):
        _crossings(found, most, is_collapsed=show is None)


def _health(health: Row) -> None:
    now, was = health["run"], health["earlier"]
    click.secho("Data", bold=True)
    rows = [
        run | {"n_missing_days": len(run["missing_days"]) if run["as_of"] else None}
        for run in (was, now)
    ]
    columns = [name for name in rows[0] if name not in ("missing_days", "closed_on")]
    print_table(rows, filled(rows, columns))
    if was["n_baskets"] and now["n_baskets"] != was["n_baskets"]:
        click.echo(f"Baskets: {now['n_baskets'] / was['n_baskets'] - 1:+z.1%}.")
    if now["missing_days"]:
        click.echo(f"No baskets on {_stretches(now['missing_days'])}.")
    if now["closed_on"]:
        click.echo(f"There are never baskets on {', '.join(now['closed_on'])}.")
    for name, both in health["settings"].items():
        old, new = (cell(name, each) or "not set" for each in both.values())
        subject = "The source" if name == "source" else flag_name(name)
        click.echo(f"{subject} was {old}, and is now {new}.")


def _stretches(days: Sequence[date]) -> str:
    """
    >>> _stretches([date(2026, 3, day) for day in (1, 4, 5, 6)])
    '2026-03-01, 2026-03-04 to 2026-03-06'
    """
    runs = groupby(enumerate(days), lambda each: each[1].toordinal() - each[0])
    spans = [[day for _, day in run] for _, run in runs]
    words = [f"{span[0]} to {span[-1]}" if span[1:] else str(span[0]) for span in spans]
    return ", ".join(words[-FIRST_ROWS:]) + (", and earlier" if words[FIRST_ROWS:] else "")


def _affected(found: "Changes", most: int | None) -> None:
    click.secho("\nItems that came or went with a change of settings", bold=True)
    rows = [row | {"setting": flag_name(row["setting"])} for row in found.affected]
    _table(rows[:most], ["change", "label", "setting"], len(rows))


def _items(found: "Changes", most: int | None) -> None:
    click.secho("\nItems that stopped or started selling", bold=True)
    if not found.has_item_counts:
        click.echo("Not known: to compare items, mine both runs with --job NAME or with --time.")
        return
    rows = [row | {"why": _why(row)} for row in found.items]
    _table(rows[:most], ["change", "label", "earlier_count", "count", "why"], len(rows))


def _why(item: Row) -> str:
    """A run with no --time has no days."""
    is_undated = item["detail"] == "new" and item["first_day"] is None
    return "none in the earlier run" if is_undated else WHY[item["detail"]].format_map(item)


def _shifts(found: "Changes", most: int | None, window_start: date | None) -> None:
    since = "" if found.apart_run_id is None else f" since run {found.apart_run_id}"
    click.secho(f"\nSignificant shifts in confidence{since}", bold=True)
    if found.apart_run_id is None:
        fix = "Mine with --time and --window."
        if window_start:
            fix = f"Run the job once with --as-of {window_start - timedelta(1)}, or earlier."
        click.echo(f"Not tested: that needs two runs whose windows do not overlap. {fix}")
        return
    if setting := found.shift_obstacle:
        click.echo(f"Not tested: the two runs differ in {flag_name(setting)}.")
        return
    every = found.shifts.to_arrow()
    rows = [row | _before_and_after(row) for row in every[:most].to_pylist()]
    _table(rows, with_segment(rows, "shift", "rule", "confidence", "count"), len(every))


def _crossings(found: "Changes", most: int | None, is_collapsed: bool) -> None:
    click.secho("\nThreshold crossings", bold=True)
    every = (found.collapsed if is_collapsed else found.crossings).to_arrow()
    totals: Counter[tuple[str, str]] = Counter()
    for row in every.select(
        ["change", "crossed", "setting", *["n_rules"] * is_collapsed]
    ).to_pylist():
        totals[row["change"], _crossed(row)] += row.get("n_rules", 1)
    for change in ("new", "dropped"):
        if parts := {why: n for (which, why), n in sorted(totals.items()) if which == change}:
            reasons = ", ".join(f"{n:,} by {why}" for why, n in parts.items())
            click.echo(f"{counted(sum(parts.values()), f'{change} rule')}: {reasons}.")
    rows = [
        row | _before_and_after(row) | {"crossed": _crossed(row)}
        for row in every[:most].to_pylist()
    ]
    columns = ["change", "crossed", "rule", "count", "confidence", *["n_rules"] * is_collapsed]
    _table(rows, with_segment(rows, *columns), len(every))
    if any(row.get("n_rules", 1) > 1 for row in rows):
        note("A line stands for n_rules rules of the same items.")
    if any("?" in row["count"] + row["confidence"] for row in rows):
        note("? is not known: that run does not count these items, as when they are excluded.")


def _crossed(rule: Row) -> str:
    return flag_name(rule["setting"]) if rule["setting"] else str(rule["crossed"])


def _before_and_after(row: Row) -> Row:
    return {
        name: " → ".join(cell(name, row[side + name]) or "?" for side in ("earlier_", ""))
        for name in ("count", "confidence")
    }


def _table(shown: Sequence[Row], columns: Sequence[str], n_rows: int) -> None:
    if not n_rows:
        click.echo("None.")
    if shown:
        print_table(shown, columns)
    if n_rows > len(shown):
        click.echo(f"And {n_rows - len(shown):,} more; --limit or --show lists them.")
