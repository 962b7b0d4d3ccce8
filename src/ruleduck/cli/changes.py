"""The command that says what changed between two runs."""

import json
from collections import Counter
from collections.abc import Sequence
from datetime import date
from itertools import groupby
from typing import TYPE_CHECKING, Any

import click

from ruleduck.cli.nightly import opened
from ruleduck.cli.options import Command, grouped, options_of
from ruleduck.cli.output import emit, output_options
from ruleduck.cli.reading import run_options, with_segment
from ruleduck.cli.tables import cell, print_table
from ruleduck.errors import InputError, counted
from ruleduck.options import flag_name
from ruleduck.settings.mining import Settings

if TYPE_CHECKING:
    from ruleduck.results.changes import Changes

SECTIONS = ("items", "shifts", "crossings")
FIRST_ROWS = 10
Row = dict[str, Any]


@click.command(cls=Command)
@run_options
@grouped("Run", "--against", type=int, metavar="ID", help="The run to compare with.")
@grouped("Output", "--show", type=click.Choice(SECTIONS), help="Only this part, not collapsed.")
@grouped("Output", "--limit", type=click.IntRange(0), metavar="N", help="The most rows of a part.")
@output_options
@options_of(Settings, "lock_timeout")
def changes(store: str, show: str | None, limit: int | None, **options: Any) -> None:
    """Say what changed since a job's run before: data, items, shifts, then threshold crossings.

    \b
    ruleduck changes shop.duckdb --job nightly
    ruleduck changes shop.duckdb --run 31 --against 1 --show shifts --output shifts.csv
    """
    found = opened(store, options["lock_timeout"]).changes(
        options["run_id"], against=options["against"], job=options["job"]
    )
    format, output = options["format"], options["output"]
    if format in (None, "table") and output is None:
        _report(found, show, limit)
    elif show is not None:
        emit(lambda most: found.part(show, most), lambda _: (), show, limit, format, output)
    elif format == "json" and output is None:
        parts = {name: list(found.part(name, limit)) for name in SECTIONS}
        whole = {"health": found.health, "apart_run_id": found.apart_run_id, **parts}
        click.echo(json.dumps(whole, default=str, ensure_ascii=False, indent=2))
    else:
        raise InputError(f"a file holds one part; give --show, one of {', '.join(SECTIONS)}")


def _report(found: "Changes", show: str | None, limit: int | None) -> None:
    most = FIRST_ROWS if limit is None and show is None else limit
    if show is None:
        _health(found.health)
    if show in (None, "items"):
        _items(found, most)
    if show in (None, "shifts"):
        _shifts(found, most)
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
    print_table(rows, [name for name in columns if any(row[name] is not None for row in rows)])
    if was["n_baskets"] and now["n_baskets"] != was["n_baskets"]:
        click.echo(f"Baskets: {now['n_baskets'] / was['n_baskets'] - 1:+.1%}.")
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


def _items(found: "Changes", most: int | None) -> None:
    click.secho("\nItems that stopped or started selling", bold=True)
    if not found.has_item_counts:
        click.echo("Not known: items are counted in runs with --job or --time.")
        return
    rows = list(found.items)
    days = ["first_day", "last_day"] * any(row["last_day"] for row in rows)
    _table(rows, ["change", "label", "earlier_count", "count", *days], most)


def _shifts(found: "Changes", most: int | None) -> None:
    since = "" if found.apart_run_id is None else f" since run {found.apart_run_id}"
    click.secho(f"\nSignificant shifts in confidence{since}", bold=True)
    if found.apart_run_id is None:
        click.echo("Not tested: that needs two runs whose windows do not overlap.")
        return
    rows = [row | _before_and_after(row) for row in found.shifts]
    _table(rows, with_segment("shift", "rule", "confidence", "count")(rows), most)


def _crossings(found: "Changes", most: int | None, is_collapsed: bool) -> None:
    click.secho("\nThreshold crossings", bold=True)
    rows = list(found.collapsed if is_collapsed else found.crossings)
    totals: Counter[tuple[str, str]] = Counter()
    for row in rows:
        totals[row["change"], row["crossed"]] += row.get("n_rules", 1)
    for change in ("new", "dropped"):
        if parts := {why: n for (which, why), n in sorted(totals.items()) if which == change}:
            reasons = ", ".join(f"{n:,} by {why}" for why, n in parts.items())
            click.echo(f"{counted(sum(parts.values()), f'{change} rule')}: {reasons}.")
    rows = [row | _before_and_after(row) for row in rows]
    columns = "change", "crossed", "rule", "count", "confidence", "n_rules" * is_collapsed
    _table(rows, with_segment(*columns)(rows), most)


def _before_and_after(row: Row) -> Row:
    return {
        name: " → ".join(cell(name, row[side + name]) or "?" for side in ("earlier_", ""))
        for name in ("count", "confidence")
    }


def _table(rows: Sequence[Row], columns: Sequence[str], most: int | None) -> None:
    if not rows:
        click.echo("None.")
    if shown := rows[:most]:
        print_table(shown, columns)
    if len(rows) > len(shown):
        click.echo(f"And {len(rows) - len(shown):,} more; --limit or --show lists them.")
