"""Lines: the one shape that every source is brought to, a row for each basket and item."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import pyarrow as pa

from ruleduck.journal import Journal
from ruleduck.session import Session
from ruleduck.settings.mining import Settings
from ruleduck.sources import hierarchy, shapes, windows
from ruleduck.sources.definition import define, survey_items, wanted_items
from ruleduck.sources.keys import key_names
from ruleduck.sources.opening import open_relation
from ruleduck.sources.relation import SCRATCH_PREFIX, Relation, drop_scratch


class Elsewhere(Protocol):
    """Reads the source in the workspace's stead, and keeps the lines on its cluster."""

    def products(self, settings: Settings) -> pa.Table | None: ...

    def to_lines(
        self, settings: Settings, workspace: Session, journal: Journal
    ) -> tuple[Relation, Settings]: ...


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

    @property
    def is_in_place(self) -> bool:
        """Whether the lines are the user's own table, which nothing has scanned yet."""
        return SCRATCH_PREFIX not in self.sql

    @property
    def segmented(self) -> bool:
        return self.settings.by is not None

    @property
    def basket_key(self) -> tuple[str, ...]:
        return self.key[self.segmented :]

    @property
    def key(self) -> tuple[str, ...]:
        return tuple(key_names(self.settings))

    @property
    def has_key(self) -> str:
        return "(" + " AND ".join(f"{column} IS NOT NULL" for column in self.basket_key) + ")"


@contextmanager
def open_lines(
    source: Any,
    settings: Settings,
    workspace: Session,
    journal: Journal,
    also: Iterable[str] = (),
    on_spark: Elsewhere | None = None,
) -> Iterator[Lines]:
    """Hold the source for as long as its lines are needed, and no longer.

    `also` are roles whose columns come along, as they are, if they have a usual name.
    """
    brought = on_spark.products(settings) if on_spark else None
    products, settings = hierarchy.read_products(source, settings, workspace, journal, brought)
    with ExitStack() as stack:
        if on_spark:
            as_read, settings = on_spark.to_lines(settings, workspace, journal)
        else:
            relation = stack.enter_context(open_relation(source, settings, workspace, journal))
            as_read, settings = shapes.to_lines(relation, settings, workspace, journal, also)
        if settings.time:
            as_read = windows.within(as_read, settings, journal)
        sql, labels = define(as_read, settings, journal)
        defined = replace(as_read, sql=sql)
        sql, copies, ancestors = hierarchy.grouped(defined, products, settings, journal)
        wanted = wanted_items(replace(as_read, sql=sql), settings, journal)
        lines = Lines(
            sql, settings, as_read, None if settings.level else labels, copies, ancestors, wanted
        )
        if lines.is_in_place:
            yield lines
            return
        survey_items(as_read, settings, journal)
        if SCRATCH_PREFIX in as_read.sql:
            stack.close()
        drop_scratch(workspace, unless_in=sql + as_read.sql)
        yield lines
    drop_scratch(workspace)
