"""The baskets behind some items, read from a run's source as it is now."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from ruleduck.results.rows import Query, Rows
from ruleduck.session import Session
from ruleduck.sources.keys import key_names
from ruleduck.sources.lines import Lines
from ruleduck.store.filters import ItemsetFilter
from ruleduck.store.location import Store
from ruleduck.templates import render

OpenLines = Callable[[], AbstractContextManager[tuple[Session, Lines]]]


def baskets_with(open_lines: OpenLines, wanted: ItemsetFilter, store: Store) -> Rows:
    @contextmanager
    def open_query() -> Iterator[Query]:
        with open_lines() as (workspace, lines):
            yield workspace, baskets_sql(workspace, lines, wanted), wanted.values()

    return Rows(open_query, store)


def baskets_sql(workspace: Session, lines: Lines, wanted: ItemsetFilter) -> str:
    if lines.labels is not None:
        workspace.connection.register("ruleduck_labels", lines.labels)
    names = {name: column for column, name in key_names(lines.settings).items()}
    return render("read/baskets", lines=lines, key_names=names, filter=wanted)
