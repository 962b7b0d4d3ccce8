"""A source that is open, and whose rows are yet to be read.

Reading is the slow part of most runs. So the columns are chosen first, by their names and types,
and `read` then brings only those into the workspace, as a `Relation`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date

from ruleduck.db.session import Session, blaming
from ruleduck.db.templates import identifier, literal
from ruleduck.errors import InputError, StepError
from ruleduck.sources import cleaning
from ruleduck.sources.recent import Recent
from ruleduck.sources.relation import (
    Relation,
    comparable,
    keep,
    planning,
    refuse_too_wide,
    scratch_name,
)

# Parquet is decoded anew in each pass, and each column that plays a part brings passes of its own.
MOST_COLUMNS_IN_PLACE = 3


@dataclass(frozen=True)
class Unread(ABC):
    """The rows of a source that its `--table`, `--query` and `--where` select."""

    outline: Relation
    """It has the source's name, columns and types. Do not scan it: only `read` gives the rows."""
    is_ordered: bool = False
    """Whether the rows have an order of their own, as those of a file or a data frame have."""

    @property
    def can_be_read_again(self) -> bool:
        """Whether `read` may be called twice. A query may be slow, or give other rows each time."""
        return self.is_ordered or self.outline.table is not None

    @abstractmethod
    def read(
        self, workspace: Session, names: Sequence[str] = (), codes: Collection[str] = ()
    ) -> Relation:
        """At least the named columns, in a form that the workspace can scan again and again.

        With no names it has them all, and keeps the order of the rows. Of the names, `codes` are
        those whose values are compared with each other.
        """

    def read_by_column(self, workspace: Session, names: Sequence[str]) -> Relation:
        """As `read`, for a caller that will scan only a few of the columns at a time."""
        return self.read(workspace, names)

    def since(self, first: date, time: str, basket: str) -> "Unread":
        """At least the baskets that have a line on or after a day, or a line with no time."""
        return self

    def without(self, missing: Sequence[str]) -> "Unread":
        """The rows with NULL for these words, for a source with types and NULLs of its own."""
        return replace(self, outline=self.outline.without(missing))

    def nested(self, rows: Relation) -> "Unread":
        """Rows that were taken out of this source's cells, to be read as its own rows are."""
        return Scan(rows)


@dataclass(frozen=True)
class Ready(Unread):
    """Rows that are cheap to scan and sure to stay the same: a table, or what was read before."""

    def read(
        self, workspace: Session, names: Sequence[str] = (), codes: Collection[str] = ()
    ) -> Relation:
        if self.outline.session is workspace:
            return self.outline
        return Scan(self.outline).read(workspace, names, codes)


@dataclass(frozen=True)
class Scan(Unread):
    """Rows that the outline's own SQL gives. It runs once, and the workspace keeps a copy."""

    def read(
        self, workspace: Session, names: Sequence[str] = (), codes: Collection[str] = ()
    ) -> Relation:
        types = self.outline.columns()
        wanted = {name: types[name] for name in names or types}
        refuse_too_wide(len(wanted), self.outline.name)
        workspace.run(f"SET preserve_insertion_order = {not names}")
        with blaming(f"cannot read {self.outline.name}"), planning(workspace, len(wanted)):
            table = self._copy(workspace, wanted, codes)
        workspace.run("SET preserve_insertion_order = false")
        return replace(self.outline, session=workspace).moved_to(table)

    def _copy(self, workspace: Session, types: dict[str, str], codes: Collection[str]) -> str:
        """Put these columns in a scratch table, and return its name."""
        columns = {
            name: comparable(name, type_name) if name in codes else identifier(name)
            for name, type_name in types.items()
        }
        origin = self.outline.session
        select = f"FROM {self.outline.select(columns).sql}"
        if origin is workspace:
            return keep(workspace, select)
        with origin.interruptibly(lambda: origin.connection.sql(select).to_arrow_reader()) as rows:
            return keep(workspace, "FROM incoming", tables={"incoming": rows}, also=origin)


@dataclass(frozen=True, kw_only=True)
class FileScan(Scan):
    """The rows of data files. Text is cleaned as it is read."""

    missing: Sequence[str] = ()
    """The words that stand for a missing value in text."""
    is_columnar: bool = False
    """Whether it is one Parquet file as it is, which is quicker to scan by column than to copy."""
    is_table: bool = False
    """Whether it is the rows of several Parquet files, of which a scan may skip some."""
    may_stay_in_place: bool = False
    """Whether it is a partitioned table as it is, which need not be copied."""
    checks: list[Callable[[], object]] = field(default_factory=list)
    """Slow passes that say where a file is malformed, once DuckDB has failed on it."""
    check_unchanged: Callable[[], None]
    """It fails if a file has changed since it was opened."""

    def read(
        self, workspace: Session, names: Sequence[str] = (), codes: Collection[str] = ()
    ) -> Relation:
        if self.may_stay_in_place and 0 < len(set(names)) <= MOST_COLUMNS_IN_PLACE:
            return self._in_place(names)
        try:
            rows = super().read(workspace, names, codes)
        except InputError:
            for check in self.checks:
                check()
            raise
        self.check_unchanged()
        return rows

    def read_by_column(self, workspace: Session, names: Sequence[str]) -> Relation:
        return self.outline if self.is_columnar else self.read(workspace, names)

    def since(self, first: date, time: str, basket: str) -> Unread:
        if not self.is_table:
            return self
        narrowed = Recent(first, time, basket).narrowed(self.outline)
        return self.with_rows(narrowed, is_table=True)

    def without(self, missing: Sequence[str]) -> Unread:
        return self.with_rows(self.outline.without(missing), self.is_table)

    def nested(self, rows: Relation) -> Unread:
        return self.with_rows(rows, is_table=False)

    def with_rows(self, rows: Relation, is_table: bool) -> "FileScan":
        """Some SQL on the files, which is worth running only once."""
        return replace(
            self, outline=rows, is_table=is_table, is_columnar=False, may_stay_in_place=False
        )

    def _in_place(self, names: Sequence[str]) -> Relation:
        """A view, so that the statements which a run stores do not list the files."""
        rows = self.outline.select({name: identifier(name) for name in names})
        view = scratch_name()
        rows.session.run(f"CREATE TEMP VIEW {view} AS FROM {rows.sql}")

        def check_pages() -> None:
            with blaming(f"cannot read {rows.name}"):
                rows.fetch(f"SELECT max(hash(COLUMNS(*))) FROM {view}")

        self.checks.append(check_pages)
        return replace(rows, sql=view, is_in_place=True)

    def _copy(self, workspace: Session, types: dict[str, str], codes: Collection[str]) -> str:
        if not self.outline.is_text:
            return super()._copy(workspace, types, codes)
        rows = self.outline.select({name: identifier(name) for name in types}).sql
        missing = list(map(literal, self.missing))
        untouched = cleaning.nested_json(workspace, rows, types)

        # Codes that are all plain digits are kept as integers, which are much faster to group.
        texts = [name for name in types if name in codes and types[name] == "VARCHAR"]
        may_miss_digits = any(word.lstrip("-").isdigit() for word in self.missing)
        if not may_miss_digits and (wholes := cleaning.whole_types(workspace, rows, texts)):
            with suppress(StepError):  # The first codes were digits, but a later one is not.
                return keep(workspace, cleaning.cleaned(rows, types, missing, untouched, wholes))
        return keep(workspace, cleaning.cleaned(rows, types, missing, untouched, {}))
