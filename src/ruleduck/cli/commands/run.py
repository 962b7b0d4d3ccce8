"""The command `ruleduck run`."""

from dataclasses import asdict, dataclass
from typing import Any

import click

import ruleduck
from ruleduck.cli.destinations import DocumentOutput
from ruleduck.cli.help_layout import Command
from ruleduck.cli.parameters import options_of
from ruleduck.cli.progress import quiet_option, showing_progress
from ruleduck.cli.shown_columns import filled_columns
from ruleduck.cli.tables import print_table
from ruleduck.cli.terminal import note
from ruleduck.settings.headings import RESULTS
from ruleduck.settings.mining import Settings
from ruleduck.settings.options import Names, Options, option, switch, texts

SUMMARY = ("job", "status", "run_id", "as_of", "n_baskets", "n_rules")


@dataclass(frozen=True, kw_only=True)
class _Jobs(Options):
    job: Names = option(texts, "NAME", "Only this job. Repeatable.", RESULTS, ())
    check: bool = option(switch, "", "Validate the file, and run nothing.", RESULTS, False)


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
    With `command = "offers"`, "substitutes", "learn" or "subgroups", it takes their options.
    Options given here override the file. A job that fails does not stop the rest, and the exit code
    is that of the first failure.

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
        print_table(rows, filled_columns(rows, SUMMARY))
    return failures[0].exit_code if failures else 0
