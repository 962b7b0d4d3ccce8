"""The commands that a scheduler calls."""

from dataclasses import asdict, dataclass
from typing import Any

import click

import ruleduck
from ruleduck.cli.help import Command
from ruleduck.cli.options import options_of
from ruleduck.cli.output import DocumentOutput
from ruleduck.cli.progress import quiet_option, showing_progress
from ruleduck.cli.stores import opened, run_options, store_options
from ruleduck.cli.tables import filled, note, print_table
from ruleduck.errors import counted
from ruleduck.settings.exporting import ExportSettings
from ruleduck.settings.headings import RESULTS
from ruleduck.settings.mining import Settings
from ruleduck.settings.options import Names, Options, option, switch, texts
from ruleduck.settings.which_run import WhichRun

SUMMARY = ("job", "status", "run_id", "as_of", "n_baskets", "n_rules")


@dataclass(frozen=True, kw_only=True)
class _Jobs(Options):
    job: Names = option(texts, "NAME", "Only this job. Repeatable.", RESULTS, ())
    check: bool = option(switch, "", "Validate the file, and run nothing.", RESULTS, False)


@dataclass(frozen=True, kw_only=True)
class _Pruning(Options):
    dry_run: bool = option(switch, "", "Count what would go, and delete nothing.", RESULTS, False)


@click.command(cls=Command)
@click.argument("file")
@click.argument("names", metavar="[JOB]...", nargs=-1)
@options_of(_Jobs)
@options_of(Settings, "as_of", "force", "keep_runs", "lock_timeout")
@options_of(DocumentOutput, "format")  # An --output could replace one of the jobs' own files.
@quiet_option
def run(file: str, names: tuple[str, ...], quiet: bool, **options: Any) -> int:
    """Run the jobs of a TOML file: load, mine, export and report.

    A job takes `source` or `load`, and any option of `mine`; `export` and `report` are optional.
    With `command = "learn"` or "subgroups", it takes their options. Options given here override the
    file. A job that fails does not stop the rest, and the exit code is that of the first failure.

    A job file:
      store = "shop.duckdb"     # Keys above the jobs apply to them all.

      [jobs.nightly]
      load = "inbox/*.csv"      # Collects new files; or source = "orders.parquet".
      basket = "invoice"
      item = "sku"
      time = "sold_at"
      window = "90d"            # The days up to --as-of.
      export = "rules.xlsx"
      report = "report.html"

    Examples:
      ruleduck run jobs.toml --check
      ruleduck run jobs.toml --job nightly --as-of 2026-03-31 --format json
    """
    output = DocumentOutput.taken_from(options)
    with showing_progress(quiet):
        outcomes = ruleduck.run_jobs(file, job=[*names, *options.pop("job")], **options)
    failures = [each for each in outcomes if each.exit_code]
    note(*(f"ruleduck: job {each.job} failed: {each.error}" for each in failures))
    rows = list(map(asdict, outcomes))
    if not output.is_table:
        output.write_json({"ok": not failures, "jobs": rows})
    elif not quiet:
        print_table(rows, filled(rows, SUMMARY))
    return failures[0].exit_code if failures else 0


@click.command(cls=Command)
@run_options
@click.argument("targets", metavar="TARGET...", nargs=-1, required=True)
@options_of(ExportSettings)
@quiet_option
def export(targets: tuple[str, ...], quiet: bool, **options: Any) -> None:
    """Publish a run to Excel or other files, or to another database.

    TARGET is a .parquet, .csv, .json, .jsonl, .xlsx or .pmml file, or a SQLAlchemy URL. The export
    before is replaced in one step. Anything else that is there is left alone, unless --replace.

    Examples:
      ruleduck export shop.duckdb postgresql://etl@warehouse/sales --schema marts
      ruleduck export shop.duckdb rules.xlsx --drop-redundant --job nightly
    """
    choice, results = WhichRun.taken_from(options), opened(options)
    with showing_progress(quiet):
        for target in targets:
            results.export(target, run=choice.run, job=choice.job, **options)


@click.command(cls=Command)
@store_options
@options_of(Settings, "keep_runs")
@options_of(WhichRun, "job")
@options_of(_Pruning)
def prune(keep_runs: int, job: str | None, dry_run: bool, **options: Any) -> None:
    """Delete old runs.

    Without --job, it keeps --keep-runs of each job. A job's latest good run always stays.

    Examples:
      ruleduck prune shop.duckdb --keep-runs 120 --dry-run
    """
    with showing_progress():
        deleted = opened(options).prune(keep_runs, job=job, dry_run=dry_run)
    click.echo(f"{'Would delete' if dry_run else 'Deleted'} {counted(len(deleted), 'run')}.")
