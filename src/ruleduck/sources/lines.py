"""Lines: the one shape that every source is brought to, a row for each basket and item."""

import dataclasses
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruleduck.errors import InputError, listed, quoted
from ruleduck.journal import Journal
from ruleduck.session import Connection, Session, blaming
from ruleduck.settings import Settings
from ruleduck.sources import databases, python_data
from ruleduck.sources.columns import find_column, guess_column
from ruleduck.sources.relation import Relation
from ruleduck.templates import identifier
from ruleduck.workspace import SCRATCH

# Types that are grouped as they are. Others become text first, so that two values are the same
# exactly when they read the same, and so that nothing changes on its way through Arrow.
PLAIN_TYPE = re.compile(r"U?(TINYINT|SMALLINT|INTEGER|BIGINT)|DATE|TIMESTAMP|DECIMAL\(.*\)")
NESTED_TYPE = re.compile(r".*\]|(STRUCT|MAP|UNION)\(.*")


@dataclass(frozen=True)
class Lines:
    """A relation in the workspace with the columns of `key`, and `item`."""

    sql: str
    settings: Settings
    """With the columns that were found filled in."""

    @property
    def segmented(self) -> bool:
        return self.settings.by is not None

    @property
    def basket_key(self) -> tuple[str, ...]:
        return tuple(f"basket_{place}" for place, _ in enumerate(self.settings.basket, 1))

    @property
    def key(self) -> tuple[str, ...]:
        return ("segment",) * self.segmented + self.basket_key

    @property
    def has_key(self) -> str:
        return "(" + " AND ".join(f"{column} IS NOT NULL" for column in self.basket_key) + ")"


@contextmanager
def open_lines(
    source: Any, settings: Settings, workspace: Session, journal: Journal
) -> Iterator[Lines]:
    """Hold the source for as long as its lines are needed, and no longer."""
    with ExitStack() as stack:
        relation = _open(source, settings, workspace, stack)
        types = relation.columns()
        settings = _with_columns(settings, relation, types, journal)
        relation = relation.where(settings.where)
        select = f"SELECT {_projection(Lines('', settings), types)} FROM {relation.sql}"
        if relation.is_stored and relation.session is workspace:
            yield Lines(f"({select})", settings)
            return
        with blaming(f"cannot read {relation.name}"):
            _copy(select, relation.session, workspace)
    yield Lines(f"{SCRATCH}.lines", settings)
    workspace.run(f"DROP TABLE {SCRATCH}.lines")


def _open(source: Any, settings: Settings, workspace: Session, stack: ExitStack) -> Relation:
    if isinstance(source, Connection):
        return databases.select(Session(source), settings)
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on an overlong name)
            raise InputError(f"there is no file {quoted(source)}")
        reading = databases.reading(path, workspace, float(settings.lock_timeout))
        return databases.select(stack.enter_context(reading), settings)
    if settings.table is not None:
        raise InputError("--table needs a database; Python data is one table already")
    relation = python_data.register(source, workspace)
    return relation if settings.query is None else Relation.of_query(workspace, settings.query)


def _with_columns(
    settings: Settings, relation: Relation, types: Mapping[str, str], journal: Journal
) -> Settings:
    basket = tuple(find_column(name, types, relation.name) for name in settings.basket)
    item, by = (
        name and find_column(name, types, relation.name) for name in (settings.item, settings.by)
    )
    free = [name for name in types if name not in (*basket, item, by)]
    found = []
    if not basket:
        basket = (guess_column("basket", free, relation.name),)
        found.append(f"--basket {listed(basket)}")
    if not item:
        free = [name for name in free if name not in basket]
        item = free[0] if len(free) == 1 else guess_column("item", free, relation.name)
        found.append(f"--item {quoted(item)}")
    if item in basket or item == by:
        raise InputError(f"column {quoted(item)} is the item, so it cannot also define the basket")
    if NESTED_TYPE.fullmatch(types[item]):
        raise InputError(
            f"column {quoted(item)} holds {types[item]}, and an item must be one value"
        )
    if found:
        journal.notice(f"Using {' '.join(found)} of {relation.name}.")
    return dataclasses.replace(settings, table=relation.table, basket=basket, item=item, by=by)


def _projection(lines: Lines, types: Mapping[str, str]) -> str:
    settings = lines.settings
    named = [*([settings.by] if settings.by else []), *settings.basket, settings.item]
    return ", ".join(
        f"{_comparable(column, types[column])} AS {alias}"
        for column, alias in zip(map(str, named), (*lines.key, "item"), strict=True)
    )


def _comparable(column: str, type_name: str) -> str:
    name = identifier(column)
    if PLAIN_TYPE.fullmatch(type_name):
        return name
    if type_name in ("FLOAT", "DOUBLE"):  # NaN is how data frames spell a missing number.
        name = f"nullif({name}, 'NaN')"
    return f'CAST({name} AS VARCHAR) COLLATE "binary"'


def _copy(select: str, origin: Session, workspace: Session) -> None:
    """Run the user's query just once: it may be slow, or give other rows each time."""
    create = f"CREATE TABLE {SCRATCH}.lines AS "
    if origin is workspace:
        workspace.run(create + select)
        return
    with origin.interruptibly(lambda: origin.connection.sql(select).to_arrow_reader()) as rows:
        workspace.run(create + "FROM incoming", tables={"incoming": rows}, also=origin)
