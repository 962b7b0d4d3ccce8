"""The commands that a scheduler calls."""

import dataclasses
import json
from typing import TYPE_CHECKING, Any

import click

import ruleduck
from ruleduck.cli.options import Command, grouped, options_of, quiet_option
from ruleduck.cli.progress import showing_progress
from ruleduck.cli.reading import run_options
from ruleduck.cli.tables import print_table, printable
from ruleduck.errors import counted
from ruleduck.publishing.targets import ExportSettings
from ruleduck.settings.mining import Settings

if TYPE_CHECKING:
    from ruleduck.jobs.running import Outcome

SUMMARY = ("job", "status", "run_id", "as_of", "n_baskets", "n_rules")


def opened(store: str, lock_timeout: str | None) -> "ruleduck.Results":
    timeout = Settings.from_keywords({"lock_timeout": lock_timeout}).lock_timeout
    return ruleduck.open_store(store, lock_timeout=float(timeout))


@click.command(cls=Command)
@click.argument("file")
@click.argument("names", metavar="[JOB]...", nargs=-1)
@grouped("Jobs", "--job", multiple=True, metavar="NAME", help="Only this job. Repeatable.")
@grouped("Jobs", "--check", is_flag=True, help="Validate the file, and run nothing.")
@options_of(Settings, "as_of", "force", "keep_runs", "lock_timeout")
@grouped("Output", "--format", type=click.Choice(["table", "json"]), help="How to print it.")
@quiet_option
def run(file: str, names: tuple[str, ...], format: str, quiet: bool, **options: Any) -> int:
    """Run the jobs of a TOML file: load new files, mine, and export.

    A job that fails does not stop the rest. The exit code is that of the first failure.

    \b
    ruleduck run jobs.toml
    ruleduck run jobs.toml --job nightly --as-of 2026-03-31 --format json
    """
    with showing_progress(quiet):
        outcomes = ruleduck.run_jobs(file, job=[*names, *options.pop("job")], **options)
    failures = [each for each in outcomes if each.exit_code]
    for each in failures:
        click.echo(printable(f"ruleduck: job {each.job} failed: {each.error}"), err=True)
    _summarise(outcomes, format == "json", quiet)
    return failures[0].exit_code if failures else 0


def _summarise(outcomes: "list[Outcome]", as_json: bool, quiet: bool) -> None:
    rows = list(map(dataclasses.asdict, outcomes))
    if as_json:
        summary = {"ok": not any(row["exit_code"] for row in rows), "jobs": rows}
        click.echo(json.dumps(summary, default=str, ensure_ascii=False))
    elif not quiet:
        print_table(rows, [name for name in SUMMARY if any(row[name] is not None for row in rows)])


@click.command(cls=Command)
@run_options
@click.argument("targets", metavar="TARGET...", nargs=-1, required=True)
@options_of(ExportSettings)
@options_of(Settings, "lock_timeout")
@quiet_option
def export(store: str, targets: tuple[str, ...], quiet: bool, **options: Any) -> None:
    """Publish a run to files, or to tables in another database.

    TARGET is a .parquet, .csv, .json, .jsonl, .xlsx or .pmml file, or a SQLAlchemy URL. The export
    before is replaced in one step. Anything else that is there is left alone, unless --replace.

    \b
    ruleduck export shop.duckdb rules.xlsx --job nightly --drop-redundant
    ruleduck export shop.duckdb postgresql://etl@warehouse/sales --schema marts
    """
    results = opened(store, options.pop("lock_timeout"))
    with showing_progress(quiet):
        for target in targets:
            results.export(target, **options)


@click.command(cls=Command)
@click.argument("store")
@grouped("Runs", "--keep-runs", required=True, type=int, metavar="N", help="How many of each job.")
@grouped("Runs", "--job", metavar="NAME", help="Only the runs of this job.")
@grouped("Runs", "--dry-run", is_flag=True, help="Count what would go, and delete nothing.")
@options_of(Settings, "lock_timeout")
def prune(store: str, keep_runs: int, job: str | None, dry_run: bool, lock_timeout: str) -> None:
    """Delete old runs. A job's latest good run always stays.

    \b
    ruleduck prune shop.duckdb --keep-runs 120
    """
    deleted = opened(store, lock_timeout).prune(keep_runs, job=job, dry_run=dry_run)
    click.echo(f"{'Would delete' if dry_run else 'Deleted'} {counted(len(deleted), 'run')}.")
