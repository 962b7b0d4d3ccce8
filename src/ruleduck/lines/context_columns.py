"""Finds where each `--context` is: in the lines, in their time, or in a table beside them."""

import re
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import PurePath

from ruleduck.db.session import Session
from ruleduck.errors import InputError, listed, quoted, suggestion
from ruleduck.journal import Journal
from ruleduck.lines import clues, side_tables
from ruleduck.lines.links import possible_links
from ruleduck.settings.mining import Settings
from ruleduck.settings.source import SourceSettings
from ruleduck.sources import places
from ruleduck.sources.columns import bare, find_column
from ruleduck.sources.databases import duckdb_tables
from ruleduck.sources.relation import Relation, comparable, keep
from ruleduck.sources.source import OpenDatabase, Paths, Source, parse_source
from ruleduck.sources.unread import Unread

PART_OF_TIME = re.compile(r"(?P<part>weekday|hour|month)(\((?P<column>.+)\))?")


@dataclass(frozen=True)
class Context:
    name: str
    """What its items start with."""
    column: str
    """The column of the lines that holds it, or leads to it."""
    part: str | None = None
    """The part of that column's time that it is."""
    lookup: str | None = None
    """A scratch table with a `value` for each `key` that the column may hold."""
    file: str | None = None
    """The full path of the file that the lookup is from."""

    def as_stored(self, given: str) -> str:
        """Write it so that it is found again from any folder."""
        return f"{self.file}:{self.name}" if self.file else given


@dataclass(frozen=True)
class ContextFinder:
    source: Source
    lines: Unread
    settings: Settings
    workspace: Session
    journal: Journal

    def find_all(self) -> list[Context]:
        found = [self._find(given) for given in self.settings.context]
        names = [each.name for each in found]
        for name in names:
            if names.count(name) > 1:
                raise InputError(f"--context has {quoted(name)} twice")
        return found

    def _find(self, given: str) -> Context:
        outline = self.lines.outline
        types = outline.matrix.types if outline.matrix else outline.columns()
        if bare(given) in map(bare, types):
            column = find_column(given, types, outline.name)
            return Context(column, column)
        if match := PART_OF_TIME.fullmatch(given):
            return Context(match["part"], self._time(match["column"], types), part=match["part"])
        table, _, column = given.rpartition(":")
        if table:
            return self._looked_up(table, column, types)
        return self._looked_up(self._table_with(given, types), given, types)

    def _time(self, named: str | None, types: Mapping[str, str]) -> str:
        owner = self.lines.outline.name
        name = named or self.settings.time or next(iter(clues.possible_dates(types)), None)
        if name is None:
            raise InputError(
                f"cannot tell which column of {owner} is the time; "
                "name it, as in --context 'weekday(COLUMN)'"
            )
        return find_column(name, types, owner)

    @property
    def _is_in_duckdb(self) -> bool:
        source = self.source
        return isinstance(source, OpenDatabase) or (
            isinstance(source, Paths) and source.duckdb_file is not None
        )

    def _table_with(self, column: str, types: Mapping[str, str]) -> str:
        """Name the one other table of the source that has this column."""
        outline = self.lines.outline
        tables = duckdb_tables.columns_by_table(outline.session) if self._is_in_duckdb else {}
        holders = [table for table, names in tables.items() if bare(column) in map(bare, names)]
        holders = [table for table in holders if table != outline.table]
        if len(holders) > 1:
            choices = listed([f"{table}:{column}" for table in holders])
            raise InputError(f"several tables have {quoted(column)}; give --context {choices}")
        if not holders:
            raise InputError(
                f"{outline.name} has no column {quoted(column)}; {suggestion(column, types)}. "
                "For one of another table or file, give --context TABLE:COLUMN"
            )
        return holders[0]

    def _looked_up(self, table: str, wanted: str, types: Mapping[str, str]) -> Context:
        """Join by the likeliest link that leads to just one value of the wanted column."""
        is_table = side_tables.names_a_table(table, self.source)
        side_name = table if is_table else PurePath(table).name.partition(".")[0]
        with self._opened(table) as side:
            owner, names = side.outline.name, list(side.outline.columns())
            name = find_column(wanted, names, owner)
            names.remove(name)
            links = possible_links(self.lines.outline.table or "", types, side_name, names)
            keys = list(dict.fromkeys(link.in_side for link in links))
            rows = side.read(self.workspace, [name, *keys], codes=keys)
            for link in links:
                if lookup := self._lookup(rows, link.in_side, name):
                    break
            else:
                why = f"it has several for one {quoted(keys[0])}" if keys else "they share no key"
                raise InputError(
                    f"no column links the lines to one {quoted(name)} of {owner}, as {why}; "
                    "join them with --query"
                )
        self.journal.notice(f"Using {quoted(name)} of {owner}, by {quoted(link.in_lines)}.")
        file = None if is_table else parse_source(table).address
        return Context(name, link.in_lines, lookup=lookup, file=file)

    def _lookup(self, rows: Relation, key: str, value: str) -> str | None:
        """Return a scratch table of each `key` and its `value`, unless a key has several."""
        pair = {"key": comparable(key, "VARCHAR"), "value": comparable(value, "VARCHAR")}
        pairs = f"SELECT DISTINCT * FROM {rows.select(pair).sql} WHERE key IS NOT NULL"
        lookup = keep(self.workspace, pairs)
        has_one_each = self.workspace.value(f"SELECT count(*) = count(DISTINCT key) FROM {lookup}")
        return lookup if has_one_each else None

    def _opened(self, table: str) -> AbstractContextManager[Unread]:
        if side_tables.names_a_table(table, self.source):
            if self._is_in_duckdb:  # It is open already, and cannot be opened twice.
                session = self.lines.outline.session
                rows = duckdb_tables.select(session, SourceSettings(table=table))
                return nullcontext(rows.without(tuple(self.settings.missing)))
        elif places.kind_of(places.files_of([table])[0]) == "duckdb":
            raise InputError("--context takes a table of the source or a data file, not a database")
        return side_tables.opened(
            table, "--context", self.source, self.settings, self.workspace, self.journal
        )
