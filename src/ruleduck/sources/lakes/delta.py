"""A Delta table, as of one version. `deltalake` reads it, without the rows that were deleted.

It is read by `scan`, since `to_pyarrow_dataset` refuses deletion vectors and mapped columns.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from importlib.util import find_spec
from typing import TYPE_CHECKING

import pyarrow as pa

from ruleduck.db.session import Session, blaming
from ruleduck.db.templates import identifier, literal
from ruleduck.errors import InputError
from ruleduck.settings.source import SourceSettings
from ruleduck.sources.files.where_and_query import may_read_any_column, named_columns, possible_rows
from ruleduck.sources.lakes import datasets
from ruleduck.sources.recent import Recent
from ruleduck.sources.relation import Relation, keep
from ruleduck.sources.unread import Scan, Unread

if TYPE_CHECKING:
    from deltalake import DeltaTable

FILE = "ruleduck_file"


@dataclass(frozen=True, kw_only=True)
class _DeltaScan(Unread):
    """Its outline reads `data`, which has no rows until it is known which columns are needed."""

    table: "DeltaTable"
    settings: SourceSettings
    conditions: tuple[str, ...]
    """What `deltalake` may leave rows out by. `--where` itself is applied afterwards."""
    missing_words: Sequence[str] = ()

    @property
    def can_be_read_again(self) -> bool:
        return True

    def without(self, missing: Sequence[str]) -> Unread:
        return replace(self, missing_words=missing)

    def since(self, first: date, time: str, basket: str) -> Unread:
        recent = Recent(first, time, basket)
        if not (self._needs_only_what_it_names() and recent.suits(self.outline)):
            return self
        keys = self._meeting(recent.line_conditions).read(self.outline.session, [basket])
        conditions = recent.basket_conditions(keys)
        return self._meeting(conditions) if conditions else self

    def read(
        self, workspace: Session, names: Sequence[str] = (), codes: Collection[str] = ()
    ) -> Relation:
        settings, name = self.settings, self.outline.name
        columns = None
        if names and self._needs_only_what_it_names():
            named = named_columns(settings, self.outline.columns())
            columns = list(dict.fromkeys([*names, *named]))
        with _reading(name):
            batches = self.table.scan(columns, " AND ".join(self.conditions) or None)
            stream = pa.RecordBatchReader.from_stream(batches)
        with stream:
            if self._needs_only_what_it_names():
                rows = datasets.select(stream, name, settings, workspace).outline
            else:  # The SQL may name `data` twice, and a stream is read once.
                with blaming(f"cannot read {name}"):
                    whole = keep(workspace, "FROM incoming", tables={"incoming": stream})
                workspace.run(f"CREATE OR REPLACE TEMP VIEW data AS FROM {whole}")
                rows = self.outline
            return Scan(rows.without(self.missing_words)).read(workspace, names, codes)

    def _needs_only_what_it_names(self) -> bool:
        return not may_read_any_column(self.outline.session, self.settings)

    def _meeting(self, alternatives: Sequence[str]) -> "_DeltaScan":
        either = " OR ".join(f"({each})" for each in alternatives)
        return replace(self, conditions=(*self.conditions, f"({either})"))


def at(address: str, name: str) -> "DeltaTable":
    """The table in a folder, or at a URL. `deltalake` finds any credentials by itself."""
    if find_spec("deltalake") is None:
        raise InputError(f'{name} is a Delta table; to read it, run: pip install "ruleduck[delta]"')
    from deltalake import DeltaTable

    with _reading(name):
        return DeltaTable(address)


def select(table: "DeltaTable", name: str, settings: SourceSettings, workspace: Session) -> Unread:
    """The rows that `--query` and `--where` choose. Their SQL knows the table as `data`."""
    with _reading(name):
        no_rows = pa.schema(table.schema().to_arrow()).empty_table()
        outline = datasets.select(no_rows, name, settings, workspace).outline
        conditions = tuple(_of_partitions(table, settings, workspace))
    return _DeltaScan(outline, table=table, settings=settings, conditions=conditions)


def _of_partitions(
    table: "DeltaTable", settings: SourceSettings, workspace: Session
) -> Iterator[str]:
    """For each partition column that `--where` names, a condition that lists the values left."""
    names = named_columns(settings, table.metadata().partition_columns)
    if settings.query is not None or not names:
        return
    actions = pa.table(table.get_add_actions(flatten=True))
    columns = {name: f"partition.{name}" for name in names} | {FILE: "path"}
    if not set(columns.values()) <= set(actions.column_names):  # It has no files.
        return
    files = actions.select(columns.values()).rename_columns(list(columns))
    kept = keep(workspace, "FROM incoming", tables={"incoming": files})
    rows = Relation(workspace, "the partitions", kept)
    for name in names:
        if rows.columns()[name] not in ("VARCHAR", "DATE", "SMALLINT", "INTEGER", "BIGINT"):
            continue  # The two engines may spell its values differently.
        values = set(possible_rows(rows, names, name, settings))
        choices = [f"{identifier(name)} IS NULL"] if None in values else []
        if filled := sorted(values - {None}):
            choices.append(f"{identifier(name)} IN ({', '.join(map(literal, filled))})")
        yield f"({' OR '.join(choices or ['false'])})"


@contextmanager
def _reading(name: str) -> Iterator[None]:
    from deltalake.exceptions import DeltaError

    try:
        with blaming(f"cannot read {name}"):
            yield
    except DeltaError as error:
        raise InputError(f"cannot read {name}: {' '.join(str(error).split())}") from error
