"""The command `ruleduck changes`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any, Literal

import click

from ruleduck.cli.cells import Row, cell
from ruleduck.cli.destinations import RowOutput
from ruleduck.cli.help_layout import Command
from ruleduck.cli.parameters import options_of
from ruleduck.cli.shown_columns import filled_columns, with_segment
from ruleduck.cli.store_options import (
    opened_store,
    run_options,
)
from ruleduck.cli.tables import print_table
from ruleduck.cli.terminal import note
from ruleduck.errors import InputError, counted
from ruleduck.settings.filters import ItemsetFilter
from ruleduck.settings.headings import OUTPUT, RESULTS
from ruleduck.settings.options import Options, choices, flag_name, one_of, option, text
from ruleduck.settings.which_run import WhichRun

if TYPE_CHECKING:
    from ruleduck.results.changes import Changes

Part = Literal["affected", "items", "shifts", "followers", "crossings"]
PARTS = choices(Part)
FIRST_ROWS = 10
BEFORE_AND_AFTER = ("count", "confidence", "consequent_support")
BEFORE_AND_AFTER_COLUMNS = [side + name for name in BEFORE_AND_AFTER for side in ("", "earlier_")]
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
      followers  rules that moved only as their right side sells more or less
      crossings  rules that came or went, and the threshold that each crossed

    Examples:
      ruleduck changes shop.duckdb --job nightly
      ruleduck changes shop.duckdb --against 2026-01-31 --show shifts -o shifts.csv
    """
    output = RowOutput.taken_from(options)
    choice = WhichRun.taken_from(options)
    asked = _Comparison.taken_from(options)
    limit = ItemsetFilter.taken_from(options).limit
    found = opened_store(options).changes(choice.run, against=asked.against, job=choice.job)
    if output.is_table:
        _print_changes(found, asked.show, limit)
    elif asked.show is not None:
        output.write(found.part(asked.show, limit))
    elif output.file_format == "json":
        parts = {name: list(found.part(name, limit)) for name in PARTS}
        output.write_json({"health": found.health, "apart_run_id": found.apart_run_id, **parts})
    else:
        raise InputError(f"only JSON holds every part; give --show, one of {', '.join(PARTS)}")


def _print_changes(found: "Changes", show: str | None, limit: int | None) -> None:
    """Print the start of every part, or the whole of the one to `show`."""
    most = FIRST_ROWS if limit is None and show is None else limit
    health = found.health
    if show is None:
        _print_health(health)
    if show == "affected" or (show is None and len(found.affected)):
        _print_affected(found, most)
    if show in (None, "items"):
        _print_items(found, most)
    if show in (None, "shifts"):
        _print_shifts(found, most, health["run"]["window_start"])
    if show in (None, "followers"):
        _print_followers(found, most, is_collapsed=show is None)
    if show in (None, "crossings"):
        _print_crossings(found, most, is_collapsed=show is None)


def _print_health(health: Row) -> None:
    now = health["run"]
    was = health["earlier"]
    click.secho("Data", bold=True)
    rows = [
        run | {"n_missing_days": len(run["missing_days"]) if run["as_of"] else None}
        for run in (was, now)
    ]
    columns = [name for name in rows[0] if name not in ("missing_days", "closed_on")]
    print_table(rows, filled_columns(rows, columns))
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
    """Name the latest stretches of consecutive days.

    >>> _stretches([date(2026, 3, day) for day in (1, 4, 5, 6)])
    '2026-03-01, 2026-03-04 to 2026-03-06'
    """
    stretches: list[tuple[date, date]] = []
    for day in days:
        if stretches and stretches[-1][1] == day - timedelta(1):
            first, _ = stretches.pop()
            stretches.append((first, day))
        else:
            stretches.append((day, day))
    words = [str(first) if first == last else f"{first} to {last}" for first, last in stretches]
    if len(words) > FIRST_ROWS:
        words = [*words[-FIRST_ROWS:], "and earlier"]
    return ", ".join(words)


def _print_affected(found: "Changes", most: int | None) -> None:
    click.secho("\nItems that came or went with a change of settings", bold=True)
    rows = [row | {"setting": flag_name(row["setting"])} for row in found.affected]
    _print_first(rows[:most], ["change", "label", "setting"], len(rows))


def _print_items(found: "Changes", most: int | None) -> None:
    click.secho("\nItems that stopped or started selling", bold=True)
    if not found.has_item_counts:
        click.echo("Not known: to compare items, mine both runs with --job NAME or with --time.")
        return
    rows = [row | {"why": _why(row)} for row in found.items]
    _print_first(rows[:most], ["change", "label", "earlier_count", "count", "why"], len(rows))


def _why(item: Row) -> str:
    """Say how an item stopped or started. A run with no --time has no day to name."""
    is_undated = item["detail"] == "new" and item["first_day"] is None
    return "none in the earlier run" if is_undated else WHY[item["detail"]].format_map(item)


def _print_shifts(found: "Changes", most: int | None, window_start: date | None) -> None:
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
    shown = ("confidence", "consequent_support", "count")
    rows = [row | _before_and_after(row) for row in every[:most].to_pylist()]
    _print_first(rows, with_segment(rows, "shift", "rule", *shown), len(every))


def _print_followers(found: "Changes", most: int | None, is_collapsed: bool) -> None:
    """Where they are collapsed, the commonest rule to each consequent stands for them all."""
    every = found.followers.select("segment", "rule", "consequent", *BEFORE_AND_AFTER_COLUMNS)
    by_consequent = defaultdict(list)
    for number, row in enumerate(every):
        group = (row["segment"], *row["consequent"]) if is_collapsed else number
        by_consequent[group].append(row)
    if is_collapsed and not by_consequent:
        return
    click.secho("\nRules that moved only because their right side sells more or less", bold=True)
    rows = [
        rules[0] | _before_and_after(rules[0]) | {"n_rules": len(rules)}
        for rules in list(by_consequent.values())[:most]
    ]
    columns = ["rule", "confidence", "consequent_support", *(["n_rules"] if is_collapsed else [])]
    _print_first(rows, with_segment(rows, *columns), len(by_consequent))


def _print_crossings(found: "Changes", most: int | None, is_collapsed: bool) -> None:
    """Where they are collapsed, a row stands for all the rules of the same items."""
    click.secho("\nThreshold crossings", bold=True)
    every = (found.collapsed if is_collapsed else found.crossings).to_arrow()
    if_collapsed = ["n_rules"] if is_collapsed else []
    _print_totals(every.select(["change", "crossed", "setting", *if_collapsed]).to_pylist())
    rows = [
        row | _before_and_after(row) | {"crossed": _crossed(row)}
        for row in every[:most].to_pylist()
    ]
    columns = ["change", "crossed", "rule", "count", "confidence", *if_collapsed, "holds"]
    _print_first(rows, filled_columns(rows, with_segment(rows, *columns)), len(every))
    if any(row.get("n_rules", 1) > 1 for row in rows):
        note("A line stands for n_rules rules of the same items.")
    if any("?" in row["count"] + row["confidence"] for row in rows):
        note("? is not known: in that run, these items were too rare to count or left out.")


def _print_totals(crossings: Sequence[Row]) -> None:
    for change in ("new", "dropped"):
        n_by_reason: Counter[str] = Counter()
        for row in crossings:
            if row["change"] == change:
                n_by_reason[_crossed(row)] += row.get("n_rules", 1)
        if n_by_reason:
            reasons = ", ".join(f"{n:,} by {reason}" for reason, n in sorted(n_by_reason.items()))
            click.echo(f"{counted(n_by_reason.total(), f'{change} rule')}: {reasons}.")


def _crossed(rule: Row) -> str:
    return flag_name(rule["setting"]) if rule["setting"] else str(rule["crossed"])


def _before_and_after(row: Row) -> Row:
    cells = {}
    for name in BEFORE_AND_AFTER:
        before = cell(name, row[f"earlier_{name}"]) or "?"
        after = cell(name, row[name]) or "?"
        cells[name] = f"{before} → {after}"
    return cells


def _print_first(shown: Sequence[Row], columns: Sequence[str], n_rows: int) -> None:
    if not n_rows:
        click.echo("None.")
    if shown:
        print_table(shown, columns, {"consequent_support": "base rate"})
    if n_rows > len(shown):
        click.echo(f"And {n_rows - len(shown):,} more; --limit or --show lists them.")
