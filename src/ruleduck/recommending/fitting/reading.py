"""Opens a source's lines as offers need them: with a day, and with categories set apart."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import pyarrow as pa

from ruleduck.db.session import Session
from ruleduck.db.templates import render
from ruleduck.errors import listed, quoted
from ruleduck.journal import Journal
from ruleduck.lines.clues import Guesses
from ruleduck.lines.pipeline import Lines, open_lines
from ruleduck.lines.products import product_columns
from ruleduck.recommending.days import day_of_lines
from ruleduck.settings.recommending import OfferSettings
from ruleduck.sources.columns import category_columns
from ruleduck.sources.source import Source


@dataclass(frozen=True)
class Sales:
    lines: Lines
    """No group is among their items, unless `--level` has put groups in the items' place."""
    categories: pa.Table | None
    """`item`, its `categories` with the broadest first, `is_unsold` and `label_if_unsold`."""


@contextmanager
def open_sales(
    source: Source,
    settings: OfferSettings,
    workspace: Session,
    journal: Journal,
    kept: Guesses | None = None,
) -> Iterator[Sales]:
    """Hold the source while its lines are needed. No customer is ever guessed."""
    if settings.products is not None and not settings.hierarchy:
        columns = product_columns(source, settings, workspace)
        settings = replace(settings, hierarchy=_guessed_levels(columns, journal))
    reading = settings.for_reading()
    with open_lines(
        source,
        reading,
        workspace,
        journal,
        kept,
        with_time=True,
        guesses_customer=False,
        mines_groups=False,
    ) as lines:
        if not settings.time and day_of_lines(lines):
            journal.notice(
                "Weighing recent baskets more, by the source's dates; --plain weighs all alike."
            )
        if not settings.hierarchy or settings.level:
            yield Sales(lines, None)
            return
        lines = without_groups(lines)
        yield Sales(lines, _categories(lines, workspace))


def without_groups(lines: Lines) -> Lines:
    """Take a hierarchy's groups out of the lines, unless `--level` has made them the items."""
    if not lines.settings.hierarchy or lines.settings.level:
        return lines
    return replace(lines, sql=f"(FROM {lines.sql} WHERE NOT is_group)", copies=1, ancestors=None)


def _guessed_levels(columns: list[str], journal: Journal) -> list[str]:
    levels = category_columns(columns)
    if not levels:
        choices = f", one of {listed(columns)}" if columns else ""
        journal.notice(
            "No column of --products is named like a category, so rare items get no page; "
            f"give --hierarchy{choices}."
        )
        return []
    flags = " ".join(f"--hierarchy {quoted(level)}" for level in levels)
    journal.notice(f"Using {flags} for the categories of rare items.")
    return levels


def _categories(lines: Lines, workspace: Session) -> pa.Table:
    tables = {} if lines.products is None else {"products": lines.products}
    levels = lines.settings.level_roles()
    step = "recommending/fitting/categories"
    sql = render(step, lines=lines, levels=levels, has_products=bool(tables))
    return workspace.run(sql, tables=tables, step=step)
