"""A table that `ruleduck load` fills: every statement that reads or changes it."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict

import pyarrow as pa

from ruleduck.db.session import blaming
from ruleduck.db.templates import identifier, render
from ruleduck.errors import InputError, quoted
from ruleduck.loading.column_names import RENAMED_ROWID, is_rowid
from ruleduck.loading.memory import SharedMemory
from ruleduck.loading.records import Record
from ruleduck.loading.row_ids import Batch, RowIds
from ruleduck.loading.spellings import Spellings
from ruleduck.sources.columns import SOURCE_FILE
from ruleduck.sources.relation import Relation
from ruleduck.store import migrate
from ruleduck.store.location import OpenStore
from ruleduck.store.writer import insert_rows

# No row has an id as high as this.
AFTER_ALL_ROWS = 2**62
# Rows pass between the two databases in batches of this many, of which each thread holds one.
ROWS_PER_BATCH = 2**14


class LoadedTable:
    """The table `--into` of an open store. It need not exist yet."""

    def __init__(self, store: OpenStore, name: str, memory: SharedMemory) -> None:
        self._store, self._recorded_name, self._memory = store, name.lower(), memory
        self.session = store.session
        self.name = f"table {quoted(name)}"
        """What messages call it."""
        self.sql = identifier(store.catalog, "main", name)
        self.spellings = Spellings(store, self._recorded_name)
        columns = self.session.rows(render("loading/columns"), catalog=store.catalog, name=name)
        self.types: dict[str, str] = {row["column_name"]: row["data_type"] for row in columns}
        """The type of each column, as it was before this load."""
        self.exists = bool(self.types)
        """Whether the table was there before this load."""
        if self.exists and not self._was_made_by_load():
            raise InputError(
                f"{self.name} exists, and `ruleduck load` did not make it; "
                "give another name to --into"
            )

    def _was_made_by_load(self) -> bool:
        if SOURCE_FILE not in self.types:
            return False
        if not migrate.revision_of(self.session, self._store.catalog, "the store"):
            return False
        sql = f"SELECT count(*) FROM {self._store.schema}.loads WHERE table_name = $name"
        return bool(self.session.value(sql, name=self._recorded_name))

    # Its records.

    def records(self) -> dict[str, Record]:
        """Return the records by `source_file`, oldest first. The store need not be upgraded."""
        if not self.exists:
            return {}
        sql = render("loading/records", schema=self._store.schema, table=self.sql)
        records = {}
        for row in self.session.rows(sql, name=self._recorded_name):
            # Version 0.1.0 replaced all of a source's rows each time, and so had just one count.
            defaults = {"n_latest_rows": row["n_rows"], "n_read_rows": row["n_rows"]}
            stored = {name: value for name, value in row.items() if value is not None}
            records[row[SOURCE_FILE]] = Record(**(defaults | stored))
        self._memory.empty_stores_cache()  # Counting has read all of `source_file`.
        return records

    def write_records(self, records: Collection[Record]) -> None:
        """Make these all of the table's records."""
        rows = [{"table_name": self._recorded_name} | asdict(record) for record in records]
        for row in rows:
            del row["n_found_rows"]
        sql = f"DELETE FROM {self._store.schema}.loads WHERE table_name = $name"
        self.session.run(sql, {"name": self._recorded_name})
        insert_rows(self._store, "loads", rows)

    # Reading it.

    def has_value(self, column: str) -> bool:
        return self._has_more_values(column, than=0)

    def columns_emptied(self, columns: Collection[str], by: RowIds) -> list[str]:
        """Return those of the columns that have no value but in these rows."""
        # A column with more values than there are ids keeps some, which is quick to find out.
        sparse = [name for name in columns if not self._has_more_values(name, than=by.count)]
        if not sparse:
            return []
        n_left = self._count_values(sparse, Batch("true"))
        for batch in by.batches():
            n_left -= self._count_values(sparse, batch)
        return [name for name in sparse if not n_left[name]]

    def _has_more_values(self, column: str, than: int) -> bool:
        filled = f"SELECT 1 FROM {self.sql} WHERE {identifier(column)} IS NOT NULL"
        return len(self.session.run(f"{filled} LIMIT 1 OFFSET {than}")) > 0

    def _count_values(self, columns: Collection[str], rows: Batch) -> Counter[str]:
        counts = ", ".join(f"count({identifier(name)})" for name in columns)
        sql = f"SELECT [{counts}] AS counts FROM {self.sql} WHERE {rows.condition}"
        (row,) = self.session.run(sql, tables=rows.tables).to_pylist()
        return Counter(dict(zip(columns, row["counts"], strict=True)))

    def whole_spellings(self, column: str) -> pa.Table:
        """Return each `spelling` in a column of whole numbers, which can be written in one way."""
        return self.session.run(render("loading/whole_spellings", table=self.sql, column=column))

    def has_only(self, column: str, numbers: pa.Table) -> bool:
        """Whether every value of a column is a `number` of this table."""
        sql = render("loading/unspelled", table=self.sql, column=column)
        return len(self.session.run(sql, tables={"ruleduck_spellings": numbers})) == 0

    def first_latest_id(self, stored_name: str, record: Record) -> int:
        """Return a `rowid` that is after a source's earlier rows, and not after its latest."""
        if record.n_latest_rows >= record.n_found_rows:
            return 0
        if not record.n_latest_rows:
            return AFTER_ALL_ROWS
        sql = render("loading/first_latest", table=self.sql)
        return int(self.session.value(sql, source=stored_name, n_rows=record.n_latest_rows))

    def sources_where(self, condition: str, tables: Mapping[str, pa.Table]) -> set[str]:
        """Return the `source_file` of every row that meets a condition."""
        sql = f"SELECT DISTINCT {SOURCE_FILE} FROM {self.sql} WHERE {condition}"
        return set(self.session.run(sql, tables=tables)[SOURCE_FILE].to_pylist())

    @contextmanager
    def streaming(
        self, select: str, tables: Mapping[str, pa.Table]
    ) -> Iterator[pa.RecordBatchReader]:
        """Give the rows of a query of the store, for another session to read."""
        connection = self.session.connection

        def start() -> pa.RecordBatchReader:
            return connection.sql(select).to_arrow_reader(ROWS_PER_BATCH)

        for name, table in tables.items():
            connection.register(name, table)
        with self._memory.passing_rows(), self.session.interruptibly(start) as rows:
            yield rows
        self._memory.empty_stores_cache()
        for name in tables:
            connection.unregister(name)

    # Changing its columns.

    def create(self, types: Mapping[str, str]) -> None:
        columns = ", ".join(f"{identifier(name)} {type_name}" for name, type_name in types.items())
        self.session.run(f"CREATE TABLE {self.sql} ({columns})")
        self.spellings.forget_all()  # A table of this name may have been dropped.

    def add_column(self, column: str, type_name: str) -> None:
        self._alter(f"ADD COLUMN {identifier(column)} {type_name}")

    def change_type(self, column: str, type_name: str) -> None:
        self._alter(f"ALTER COLUMN {identifier(column)} TYPE {type_name}")

    def empty_column(self, column: str, type_name: str) -> None:
        """Give a column another type, and NULL in every row."""
        self._alter(f"ALTER COLUMN {identifier(column)} TYPE {type_name} USING NULL")

    def uncover_rowid(self) -> None:
        """Rename a column named rowid, which version 0.1.0 loaded as it was."""
        for name in list(filter(is_rowid, self.types)):
            self._alter(f"RENAME COLUMN {identifier(name)} TO {RENAMED_ROWID}")
            self.types[RENAMED_ROWID] = self.types.pop(name)

    def _alter(self, change: str) -> None:
        with blaming(f"cannot change {self.name}"):
            self.session.run(f"ALTER TABLE {self.sql} {change}")

    # Changing its rows.

    def respell(self, column: str, spellings: pa.Table) -> None:
        """Give each `number` its `spelling` again, in a column that has just become text."""
        self._memory.lift_stores_cap()
        sql = render("loading/respell", table=self.sql, column=column)
        self.session.run(sql, tables={"ruleduck_spellings": spellings})
        self.spellings.forget([column])

    def rename_source(self, old: str, new: str) -> None:
        self._memory.lift_stores_cap()
        sql = f"UPDATE {self.sql} SET {SOURCE_FILE} = $new WHERE {SOURCE_FILE} = $old"
        self.session.run(sql, {"old": old, "new": new})

    def delete(self, ids: RowIds) -> None:
        with self._memory.passing_rows():
            for batch in ids.batches():
                sql = f"DELETE FROM {self.sql} WHERE {batch.condition}"
                self.session.run(sql, tables=batch.tables)

    def prepare_to_commit(self) -> None:
        """A commit may bring a checkpoint, and one that runs out of memory is a fatal error."""
        self._memory.lift_stores_cap()

    def insert(self, rows: Relation) -> None:
        """Append the rows in their order, which later tells where a file began and ended."""
        workspace = rows.session
        workspace.run("SET preserve_insertion_order = true")
        with (
            self._memory.passing_rows(),
            blaming(f"cannot load {rows.name} into {self.name}"),
            workspace.connection.sql(f"FROM {rows.sql}").to_arrow_reader(ROWS_PER_BATCH) as stream,
        ):
            insert = f"INSERT INTO {self.sql} BY NAME FROM ruleduck_rows"
            self.session.run(insert, tables={"ruleduck_rows": stream}, also=workspace)
