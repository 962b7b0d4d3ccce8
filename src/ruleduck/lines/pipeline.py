"""Lines: the one shape that every source is brought to, a row for each basket and item."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from typing import Protocol

import pyarrow as pa

from ruleduck.db.session import Session
from ruleduck.journal import Journal
from ruleduck.lines import hierarchy, shapes, special_baskets, times, windows
from ruleduck.lines.clues import Guesses, column_of
from ruleduck.lines.crowds import without_crowds
from ruleduck.lines.definition import define, report_missing_items, survey_items, wanted_items
from ruleduck.lines.guessing import guess
from ruleduck.lines.keys import key_names
from ruleduck.settings.mining import Settings
from ruleduck.sources.relation import Relation, drop_scratch_tables
from ruleduck.sources.source import Source


class Elsewhere(Protocol):
    """Reads the source in the workspace's stead, and keeps the lines on its cluster."""

    def products(self, settings: Settings) -> pa.Table | None: ...

    def to_lines(
        self, asked: Settings, workspace: Session, journal: Journal, kept: Guesses
    ) -> shapes.Shaped: ...


@dataclass(frozen=True)
class Lines:
    """A relation with the columns of `key`, `item`, and one for each role.

    With `--time`, it has each basket's `day` too. It is in the workspace, or on a cluster.
    """

    sql: str
    settings: Settings
    """With the columns that were found filled in."""
    as_read: Relation
    """The lines before the basket's definition left any out."""
    labels: pa.Table | None = None
    """`item` and `label`."""
    copies: int = 1
    """How many lines each line as read has become, across the levels of a hierarchy."""
    ancestors: pa.Table | None = None
    """`item` and `ancestor`, for each group of a hierarchy that an item is in."""
    wanted: Mapping[str, list[list[str]]] = field(default_factory=dict)
    """The items that each `--antecedent`, `--consequent` and `--containing` names."""
    guesses: Guesses = field(default_factory=dict)
    """What was chosen where the settings left it open."""
    basket_days: Relation | None = None
    """With `--time`, a row for each basket that counts, with its `day`."""
    day_number: str | None = None
    """The SQL for a line's day as an integer, if each coded basket is to have its earliest."""
    products: pa.Table | None = None
    """With `--products`, each `item` there, sold or not, and its levels."""
    item_type: str | None = None
    """The type that the items had in the source, unless they were text."""
    is_surveyed: bool = True
    """Whether all items were checked for slips. In the user's own table that would cost a pass."""

    @property
    def segmented(self) -> bool:
        return self.settings.by is not None

    @property
    def basket_key(self) -> tuple[str, ...]:
        """The columns of the key, without the segment."""
        return tuple(column for column in self.key if column != "segment")

    @property
    def key(self) -> tuple[str, ...]:
        return tuple(key_names(self.settings))

    @property
    def has_key(self) -> str:
        """The SQL condition that a line belongs to a basket."""
        return "(" + " AND ".join(f"{column} IS NOT NULL" for column in self.basket_key) + ")"


@contextmanager
def open_lines(
    source: Source,
    settings: Settings,
    workspace: Session,
    journal: Journal,
    kept: Guesses | None = None,
    with_time: bool = False,
    on_spark: Elsewhere | None = None,
    guesses_customer: bool = True,
) -> Iterator[Lines]:
    """Hold the source for as long as its lines are needed, and no longer.

    `kept` is what an earlier run guessed, and this one is to take as it is. `with_time` brings
    along a column that is named like a time, as `time`.
    """
    brought = on_spark.products(settings) if on_spark else None
    products, settings = hierarchy.read_products(source, settings, workspace, journal, brought)
    with ExitStack() as stack:
        if on_spark:
            shaped = on_spark.to_lines(settings, workspace, journal, kept or {})
        else:
            unread = stack.enter_context(source.open(settings, workspace, journal))
            shaped = shapes.to_lines(unread, settings, workspace, journal, kept or {})
        guessed = guess(_with_times(shaped, journal), settings, journal, guesses_customer)
        settings = guessed.settings
        as_read = _without_clues(guessed.lines, shaped, with_time)
        as_read = without_crowds(as_read, settings, journal)
        basket_days = None
        if settings.time:
            as_read, basket_days = windows.within(as_read, settings, journal)
        # A window has left lines out since the label was guessed.
        defined = define(as_read, settings, journal, None if settings.time else guessed.spellings)
        if basket_days and defined.removed:
            key = list(key_names(settings))
            basket_days = special_baskets.without(basket_days, key, defined.removed)
        grouped = hierarchy.grouped(defined.lines, products, settings, journal)

        is_untouched = grouped.lines is as_read and not settings.time
        keeps_names = grouped.lines is defined.lines and not settings.ignore_case
        lines = Lines(
            sql=grouped.lines.sql,
            settings=settings,
            as_read=as_read,
            labels=None if settings.level else defined.labels,
            copies=grouped.copies,
            ancestors=grouped.ancestors,
            wanted=wanted_items(grouped.lines, settings, journal),
            guesses=guessed.guesses,
            basket_days=basket_days,
            products=workspace.run(f"FROM {products}") if products else None,
            item_type=None if settings.level else shaped.item_type,
            is_surveyed=not (as_read.is_in_place and keeps_names),
        )
        if not (as_read.is_in_place and is_untouched):
            report_missing_items(as_read, settings, journal)
        if lines.is_surveyed:
            survey_items(as_read, settings, journal)
        if not as_read.is_in_place:
            stack.close()
        drop_scratch_tables(workspace, sparing=filter(None, [grouped.lines, as_read, basket_days]))
        yield lines
    drop_scratch_tables(workspace)


def _with_times(shaped: shapes.Shaped, journal: Journal) -> shapes.Shaped:
    settings = shaped.settings
    lines = times.with_days_in_key(shaped.lines, settings, journal)
    if settings.time:
        lines = times.as_times(lines, "moment", settings.time, settings, journal)
    return replace(shaped, lines=lines)


def _without_clues(lines: Relation, shaped: shapes.Shaped, with_time: bool) -> Relation:
    roles = shaped.clues.names
    if not roles:
        return lines
    time = {"time": column_of("time")} if with_time and "time" in roles else {}
    return lines.with_columns(time, without=list(map(column_of, roles)))
