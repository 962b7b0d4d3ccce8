"""Lines: the one shape that every source is brought to, a row for each basket and item."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

import pyarrow as pa

from ruleduck.db.session import Session
from ruleduck.journal import Journal
from ruleduck.lines import hierarchy, special_baskets, windows
from ruleduck.lines.catalog import wanted_items
from ruleduck.lines.clues import Guesses
from ruleduck.lines.context import AddedContext, with_context
from ruleduck.lines.crowds import without_crowds
from ruleduck.lines.definition import define
from ruleduck.lines.item_columns import ItemColumns
from ruleduck.lines.keys import key_names
from ruleduck.lines.opening import Elsewhere, Opener
from ruleduck.lines.products import Products, report_mismatch, spelled_as_sold
from ruleduck.lines.slips import report_missing_items, survey_items
from ruleduck.settings.mining import Settings
from ruleduck.sources.relation import Relation, drop_scratch_tables
from ruleduck.sources.source import Source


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
    """With `--products` and `--hierarchy`, each `item`, sold or not, its levels and `label`."""
    item_type: str | None = None
    """The type that the items had in the source, unless they were text."""
    item_columns: ItemColumns | None = None
    context: AddedContext = AddedContext()
    is_surveyed: bool = True
    """Whether all items were checked for slips. In the user's own table that would cost a pass."""

    @property
    def segmented(self) -> bool:
        return self.settings.by is not None

    @property
    def is_added(self) -> str | None:
        """The SQL condition that a line is no product's own, if there are any such."""
        flags = {"is_group": self.copies > 1, "is_context": bool(self.settings.context)}
        present = [name for name, is_there in flags.items() if is_there]
        return f"({' OR '.join(present)})" if present else None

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
    *,
    with_time: bool = False,
    on_spark: Elsewhere | None = None,
    guesses_customer: bool = True,
    mines_groups: bool = True,
) -> Iterator[Lines]:
    """Hold the source for as long as its lines are needed, and no longer.

    `kept` is what an earlier run guessed, and this one is to take as it is. `with_time` brings
    along a column that is named like a time, as `time`. A caller that will take a hierarchy's
    groups out of the lines again turns `mines_groups` off.
    """
    opener = Opener(
        source, workspace, journal, kept or {}, with_time, on_spark, guesses_customer, mines_groups
    )
    with ExitStack() as stack:
        opened = opener.open(settings, stack)
        guessed, products = opened.guessed, opened.products
        product_labels = products.labels if products else None
        settings = guessed.settings
        as_read = without_crowds(guessed.lines, settings, journal)
        basket_days = None
        if settings.time:
            as_read, basket_days = windows.within(as_read, settings, journal)
        # A window has left lines out since the label was guessed.
        spellings = None if settings.time else guessed.spellings
        defined = define(as_read, settings, journal, spellings, product_labels)
        if basket_days and defined.removed:
            key = list(key_names(settings))
            basket_days = special_baskets.without(basket_days, key, defined.removed)
        if products and defined.catalog and settings.ignore_case:
            products = spelled_as_sold(products, defined.catalog, workspace)
        if products:
            report_mismatch(products, defined.lines, journal)
        grouped = hierarchy.grouped(defined.lines, products, settings, journal)
        mined, context = with_context(grouped.lines, opened.contexts, settings, journal)

        is_untouched = mined is as_read and not settings.time
        keeps_names = mined is defined.lines and not settings.ignore_case
        lines = Lines(
            sql=mined.sql,
            settings=settings,
            as_read=as_read,
            labels=None if settings.level else defined.labels,
            copies=grouped.copies,
            ancestors=grouped.ancestors,
            wanted=wanted_items(mined, settings, journal, product_labels),
            guesses=guessed.guesses,
            basket_days=basket_days,
            products=_levels_of(products, settings, workspace),
            item_type=None if settings.level else opened.item_type,
            item_columns=_item_columns(products, grouped, settings, workspace),
            context=context,
            is_surveyed=not (as_read.is_in_place and keeps_names),
        )
        if not (as_read.is_in_place and is_untouched):
            report_missing_items(as_read, settings, journal)
        if lines.is_surveyed:
            survey_items(as_read, settings, journal)
        if not as_read.is_in_place:
            stack.close()
        drop_scratch_tables(workspace, sparing=filter(None, [mined, as_read, basket_days]))
        yield lines
    drop_scratch_tables(workspace)


def _levels_of(
    products: Products | None, settings: Settings, workspace: Session
) -> pa.Table | None:
    if products is None or not settings.hierarchy:
        return None
    levels = ", ".join(settings.level_roles())
    labels = products.labels or "(SELECT NULL::VARCHAR AS item, NULL::VARCHAR AS label)"
    return workspace.run(
        f"SELECT item, {levels}, label FROM {products.table} LEFT JOIN {labels} USING (item)"
    )


def _item_columns(
    products: Products | None, grouped: hierarchy.Grouped, settings: Settings, workspace: Session
) -> ItemColumns | None:
    if products and products.types:
        return ItemColumns.of_products(products, workspace)
    if grouped.levels is not None:
        n_levels = grouped.levels.num_columns - 1
        return ItemColumns.of_levels(list(settings.hierarchy)[:n_levels], grouped.levels)
    return None
