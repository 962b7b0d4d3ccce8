"""The commands that read a store."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import ruleduck
from ruleduck.cli.options import Command, F, grouped, options_of
from ruleduck.cli.output import Columns, emit, output_options
from ruleduck.settings.mining import Settings
from ruleduck.store.filters import ItemsetFilter, RuleFilter

if TYPE_CHECKING:
    from ruleduck.results.rows import Patterns

RULE_COLUMNS = ("rule", "count", "support", "confidence", "lift")


def run_options(command: F) -> F:
    command = grouped("Run", "--run", "run_id", type=int, metavar="ID", help="An earlier run.")(
        command
    )
    help = "The job whose latest run to read. Not needed if there is only one."
    return click.argument("store")(grouped("Run", "--job", metavar="NAME", help=help)(command))


def _open(store: str, options: dict[str, Any]) -> "ruleduck.Results":
    timeout = Settings(lock_timeout=options.pop("lock_timeout")).lock_timeout
    return ruleduck.open_store(store, lock_timeout=float(timeout))


def chosen_run(store: str, options: dict[str, Any]) -> "ruleduck.Run":
    return _open(store, options).run(options.pop("run_id"), job=options.pop("job"))


def with_segment(*columns: str | None) -> Columns:
    """The columns to print: these, after the segment if the run has segments."""

    def choose(rows: Sequence[dict[str, Any]]) -> list[str]:
        segment = ["segment"] if any(row["segment"] != "" for row in rows) else []
        return [*segment, *dict.fromkeys(filter(None, columns))]

    return choose


def _emit_patterns(found: "Patterns", columns: Columns, noun: str, options: dict[str, Any]) -> None:
    where = {name: options.pop(name) for name in ("limit", "format", "output")}
    emit(lambda limit: found.filter(**options, limit=limit), columns, noun, **where)


@click.command(cls=Command)
@run_options
@options_of(RuleFilter)
@output_options
@options_of(Settings, "lock_timeout")
def rules(store: str, **options: Any) -> None:
    """Print or export the rules of a run.

    \b
    ruleduck rules shop.duckdb --best
    ruleduck rules shop.duckdb --containing milk --sort confidence
    ruleduck rules shop.duckdb --drop-redundant --output rules.parquet
    """
    asked = RuleFilter(**{name: options[name] for name in ("sort", "at_least", "at_most")})
    columns = with_segment(*RULE_COLUMNS, *asked.measures)
    _emit_patterns(chosen_run(store, options).rules, columns, "rules", options)


@click.command(cls=Command)
@run_options
@options_of(ItemsetFilter)
@output_options
@options_of(Settings, "lock_timeout")
def itemsets(store: str, **options: Any) -> None:
    """Print or export the frequent itemsets of a run.

    \b
    ruleduck itemsets shop.duckdb --maximal --min-size 2
    """
    columns = with_segment("items", "size", "count", "support")
    _emit_patterns(chosen_run(store, options).itemsets, columns, "itemsets", options)


@click.command(cls=Command)
@click.argument("store")
@grouped("Filters", "--job", metavar="NAME", help="Only the runs of this job.")
@options_of(ItemsetFilter, "limit")
@output_options
@options_of(Settings, "lock_timeout")
def runs(store: str, job: str | None, **options: Any) -> None:
    """Print or export the runs in a store, newest first.

    \b
    ruleduck runs shop.duckdb --format json
    """
    results = _open(store, options)
    names = ("run_id", "job", "kind", "status", "started_at", "as_of", "n_baskets", "n_itemsets")

    def columns(rows: Sequence[dict[str, Any]]) -> list[str]:
        shown = (*names, "n_rules", "error")
        return [name for name in shown if any(row[name] is not None for row in rows)]

    emit(lambda limit: results.runs(job, limit), columns, "runs", **options)


@click.command(cls=Command)
@run_options
@grouped(
    "Filters", "--item", multiple=True, metavar="ITEM", help="Must hold this item. Repeatable."
)
@grouped("Run", "--source", metavar="SOURCE", help="Where the run's data is now.")
@options_of(ItemsetFilter, "segment", "limit")
@output_options
@options_of(Settings, "lock_timeout")
def baskets(store: str, item: tuple[str, ...], segment: str | None, **options: Any) -> None:
    """List the baskets that hold some items.

    They are read from the run's source, as it is now.

    \b
    ruleduck baskets shop.duckdb --item hammer --item nails
    """
    run, source = chosen_run(store, options), options.pop("source")
    emit(
        lambda limit: run.baskets(item, segment=segment, limit=limit, source=source),
        lambda rows: list(rows[0]),
        "baskets",
        **options,
    )
