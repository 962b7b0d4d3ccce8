"""A table that `ruleduck load` fills, and the record of what is in it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

import pyarrow as pa

from ruleduck.db.session import Session, blaming
from ruleduck.db.templates import identifier, render
from ruleduck.errors import InputError, quoted
from ruleduck.sources.columns import SOURCE_FILE
from ruleduck.sources.relation import Relation
from ruleduck.store import migrate
from ruleduck.store.location import OpenStore

# A column named rowid would hide DuckDB's own, by which rows are deleted, so it is called this.
ROWID_COLUMN = "row_id"


@dataclass(frozen=True, kw_only=True)
class Record:
    """A row of `loads`."""

    source_file: str
    digest: str
    """Of the content that was loaded last, and of the options that it was read with."""
    n_rows: int
    """The rows of the table that have this `source_file`."""
    loaded_at: datetime
    n_latest_rows: int
    """Those of them that the last content brought. They come after those that were kept."""
    n_read_rows: int
    """The rows that the last content had, some of which another file may have restated since."""
    relative_name: str | None = None
    """The name as seen from the store's folder. The first release did not record it."""
    content_digest: str | None = None
    earlier_digests: Sequence[str] = ()
    ends_with_newline: bool = False
    n_found_rows: int
    """It is counted and not stored, and differs from `n_rows` if someone has deleted rows."""

    @property
    def is_intact(self) -> bool:
        return self.n_found_rows == self.n_rows


class LoadedTable:
    def __init__(self, store: OpenStore, name: str) -> None:
        self._store, self._key = store, name.lower()
        self.session, self.name = store.session, f"table {quoted(name)}"
        self.sql = identifier(store.catalog, "main", name)
        columns = self.session.rows(render("loading/columns"), catalog=store.catalog, name=name)
        self.types: dict[str, str] = {row["column_name"]: row["data_type"] for row in columns}
        """As they were before this load, and empty if there was no table."""
        if self.types and not (SOURCE_FILE in self.types and self._has_record()):
            raise InputError(
                f"{self.name} exists, and `ruleduck load` did not make it; "
                "give another name to --into"
            )

    def _has_record(self) -> bool:
        return bool(
            migrate.revision_of(self.session, self._store.catalog, "the store")
            and self.session.value(
                f"SELECT count(*) FROM {self._store.schema}.loads WHERE table_name = $name",
                name=self._key,
            )
        )

    def records(self) -> dict[str, Record]:
        """By `source_file`, oldest first. The store need not have been upgraded."""
        if not self.types:
            return {}
        sql = render("loading/records", schema=self._store.schema, table=self.sql)
        records = {}
        for row in self.session.rows(sql, name=self._key):
            del row["table_name"]
            fields = {"n_latest_rows": row["n_rows"], "n_read_rows": row["n_rows"]}
            fields |= {name: value for name, value in row.items() if value is not None}
            records[row[SOURCE_FILE]] = Record(**fields)
        return records

    def write_records(self, records: Collection[Record]) -> None:
        """These become all of the table's records."""
        loads = f"{self._store.schema}.loads"
        rows = pa.Table.from_pylist([{"table_name": self._key} | asdict(each) for each in records])
        self.session.run(f"DELETE FROM {loads} WHERE table_name = $name", {"name": self._key})
        self.session.run(
            f"INSERT INTO {loads} BY NAME SELECT * EXCLUDE n_found_rows FROM ruleduck_records",
            tables={"ruleduck_records": rows},
        )

    def spellings(self, column: str) -> pa.Table:
        """How earlier files wrote the fractions or dates of a column."""
        return self.session.run(
            f"SELECT spelling FROM {self._store.schema}.load_spellings "
            "WHERE table_name = $name AND column_name = $column",
            {"name": self._key, "column": column},
        )

    def add_spellings(self, column: str, spellings: pa.Table) -> None:
        self.session.run(
            f"INSERT INTO {self._store.schema}.load_spellings "
            "SELECT $name, $column, spelling FROM ruleduck_spellings",
            {"name": self._key, "column": column},
            tables={"ruleduck_spellings": spellings},
        )

    def forget_spellings(self, columns: Collection[str]) -> None:
        self.session.run(
            f"DELETE FROM {self._store.schema}.load_spellings "
            "WHERE table_name = $name AND column_name IN (SELECT unnest($columns::VARCHAR[]))",
            {"name": self._key, "columns": list(columns)},
        )

    def has_spellings_for(self, column: str, spellings: pa.Table) -> bool:
        """Whether every value of a column is a `number` of these."""
        unknown = self.session.run(
            f"SELECT {identifier(column)} FROM {self.sql} WHERE {identifier(column)} IS NOT NULL "
            "EXCEPT SELECT number FROM ruleduck_spellings",
            tables={"ruleduck_spellings": spellings},
        )
        return not len(unknown)

    def respell(self, column: str, spellings: pa.Table) -> None:
        """Give each `number` its `spelling` again, in a column that has just become text."""
        name = identifier(column)
        self.session.run(
            f"UPDATE {self.sql} AS loaded SET {name} = known.spelling "
            f"FROM ruleduck_spellings AS known WHERE known.number = CAST(loaded.{name} AS DOUBLE)",
            tables={"ruleduck_spellings": spellings},
        )
        self.forget_spellings([column])

    def has_value(self, column: str, without: pa.Table | None = None) -> bool:
        """Whether a column holds anything, `without` the rows that have these ids."""
        filled = f"SELECT 1 FROM {self.sql} WHERE {identifier(column)} IS NOT NULL"
        # More values than ids settle it, and are much quicker to count than to match.
        if len(self.session.run(f"{filled} LIMIT 1 OFFSET {len(without or ())}")):
            return True
        if without is None:
            return False
        others = f"{filled} AND rowid NOT IN (SELECT id FROM ruleduck_gone) LIMIT 1"
        return bool(len(self.session.run(others, tables={"ruleduck_gone": without})))

    def first_latest_id(self, source: str, record: Record) -> int:
        """The `rowid` at which the rows of a source's last content begin."""
        if record.n_latest_rows >= record.n_found_rows:
            return 0
        if not record.n_latest_rows:
            return 2**62
        sql = render("loading/first_latest", table=self.sql)
        return int(self.session.value(sql, source=source, n_rows=record.n_latest_rows))

    @contextmanager
    def streaming(self, select: str, tables: Mapping[str, Any]) -> Iterator[pa.RecordBatchReader]:
        """The rows of a query, for another session to read."""
        connection = self.session.connection
        for name, table in tables.items():
            connection.register(name, table)
        with self.session.interruptibly(lambda: connection.sql(select).to_arrow_reader()) as rows:
            yield rows
        for name in tables:
            connection.unregister(name)

    def create(self, types: Mapping[str, str]) -> None:
        columns = ", ".join(f"{identifier(name)} {type_name}" for name, type_name in types.items())
        self.session.run(f"CREATE TABLE {self.sql} ({columns})")
        self.session.run(  # Those of a table that was dropped.
            f"DELETE FROM {self._store.schema}.load_spellings WHERE table_name = $name",
            {"name": self._key},
        )

    def alter(self, change: str) -> None:
        with blaming(f"cannot change {self.name}"):
            self.session.run(f"ALTER TABLE {self.sql} {change}")

    def uncover_rowid(self) -> None:
        """The first release loaded a column named rowid as it was."""
        for name in [name for name in self.types if name.lower() == "rowid"]:
            self.alter(f"RENAME COLUMN {identifier(name)} TO {ROWID_COLUMN}")
            self.types[ROWID_COLUMN] = self.types.pop(name)

    def rename_source(self, old: str, new: str) -> None:
        self.session.run(
            f"UPDATE {self.sql} SET {SOURCE_FILE} = $new WHERE {SOURCE_FILE} = $old",
            {"old": old, "new": new},
        )

    def delete(self, ids: pa.Table) -> None:
        if len(ids):
            self.session.run(
                f"DELETE FROM {self.sql} WHERE rowid IN (SELECT id FROM ruleduck_gone)",
                tables={"ruleduck_gone": ids},
            )

    def insert(self, rows: Relation) -> None:
        """They keep their order, which later tells where a file began and ended."""
        origin: Session = rows.session
        origin.run("SET preserve_insertion_order = true")
        with (
            blaming(f"cannot load {rows.name} into {self.name}"),
            origin.connection.sql(f"FROM {rows.sql}").to_arrow_reader() as stream,
        ):
            insert = f"INSERT INTO {self.sql} BY NAME FROM ruleduck_rows"
            self.session.run(insert, tables={"ruleduck_rows": stream}, also=origin)
