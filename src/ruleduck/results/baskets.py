"""The baskets behind some items, read from a run's source as it is now."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from ruleduck.db.session import Session
from ruleduck.db.templates import render
from ruleduck.lines.keys import key_names
from ruleduck.lines.pipeline import Lines
from ruleduck.results.rows import Query, Rows
from ruleduck.settings.filters import ItemsetFilter
from ruleduck.store.location import Store

OpenLines = Callable[[], AbstractContextManager[tuple[Session, Lines]]]
"""Opens a run's source, and gives its lines with the session that can read them."""


def baskets_with(open_lines: OpenLines, wanted: ItemsetFilter, store: Store) -> Rows:
    """Return the baskets that hold all the items that the filter names."""

    @contextmanager
    def open_query() -> Iterator[Query]:
        with open_lines() as (workspace, lines):
            yield workspace, baskets_sql(workspace, lines, wanted), wanted.values()

    return Rows(open_query, store)


def baskets_sql(workspace: Session, lines: Lines, wanted: ItemsetFilter) -> str:
    """Return the query for those baskets, having shown the workspace the labels that it reads."""
    if lines.labels is not None:
        workspace.connection.register("ruleduck_labels", lines.labels)
    columns_by_name = {name: column for column, name in key_names(lines.settings).items()}
    return render("results/baskets", lines=lines, key_names=columns_by_name, filter=wanted)
