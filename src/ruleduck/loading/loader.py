"""Reads what has changed of a source, and writes it in one transaction."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ruleduck.db.session import Session
from ruleduck.db.workspace import open_workspace
from ruleduck.errors import InputError, listed, quoted
from ruleduck.journal import Journal
from ruleduck.loading.column_names import with_table_names
from ruleduck.loading.fitting import Fitting
from ruleduck.loading.keys import check_named_columns, key_of
from ruleduck.loading.memory import SharedMemory
from ruleduck.loading.outcomes import Loaded, Tally, outcomes, records_after
from ruleduck.loading.parts import Part, data_files, parts_of_files, whole_source
from ruleduck.loading.plans import Plan, plan_for
from ruleduck.loading.records import Record
from ruleduck.loading.restating import Comparison, Restated
from ruleduck.loading.table import LoadedTable
from ruleduck.settings.signatures import SourceLike, arguments, takes
from ruleduck.settings.source import LoadSettings
from ruleduck.sources import values
from ruleduck.sources.columns import SOURCE_FILE, bare
from ruleduck.sources.files import stamps
from ruleduck.sources.relation import Relation, drop_scratch_tables
from ruleduck.sources.source import Paths, Source, parse_source
from ruleduck.sources.unread import Scan
from ruleduck.store.location import OpenStore, Store
from ruleduck.store.writer import ROW_GROUP_SIZE


@arguments
class _LoadArguments(LoadSettings):
    source: SourceLike


@takes(_LoadArguments)
def load(source: SourceLike, **options: Any) -> list[Loaded]:
    """Put a source into the table `into` of the DuckDB file `store`: all of it, or none.

    Loading a file again adds nothing, and a changed file replaces only the rows that it restates.
    Where that cannot be told, `overlap` must say.
    """
    settings = LoadSettings.from_keywords(options)
    parsed = parse_source(source)
    if settings.store == ":memory:":
        raise InputError("--store must be a file, or the rows would be gone as soon as loaded")
    store = Store(Path(settings.store), float(settings.lock_timeout))
    store.check_writable()
    # Each row group takes memory that no limit counts, so a load has few and large ones.
    with open_workspace(settings, row_group_size=ROW_GROUP_SIZE) as workspace:
        return _Load(parsed, store, workspace, settings).run()


class _Load:
    """One call of `load`. The store is not held while the source is read, which is slow."""

    def __init__(
        self, source: Source, store: Store, workspace: Session, settings: LoadSettings
    ) -> None:
        self._source, self._store = source, store
        self._workspace, self._settings = workspace, settings
        self._store_path = Path(settings.store).expanduser().resolve()
        self._journal = Journal()

    def run(self) -> list[Loaded]:
        settings = self._settings
        records, types = {}, {}
        with self._store.peeking() as opened:
            if opened:
                table = self._table_in(opened)
                records, types = table.records(), table.types

        self._journal.starting("Reading rows")
        check_unchanged = stamps.watch(data_files(self._source))
        rows, parts = None, parts_of_files(self._source, settings)
        if not parts:  # A source that is not files has to be read to see whether it has changed.
            rows = self._read(self._source)
            parts = [self._as_one_part(rows, types)]

        while True:
            plan = plan_for(parts, records, self._store_path, settings.overlap)
            if not plan.fresh and not plan.copies and plan.records == records:
                return outcomes(parts, records, plan, Tally())
            if plan.fresh and parts[0].is_data_file:
                rows = self._read(Paths(tuple(part.path for part in plan.fresh), is_list=True))
                check_unchanged()  # Or the digests would not be those of these rows.

            self._journal.starting("Writing rows")
            with self._store.writing() as opened:
                n_columns = max(len(types), len(rows.columns()) if rows else 0)
                table = self._table_in(opened, n_columns)
                planned_for, records = records, table.records()
                if records == planned_for:  # Otherwise another load came between, so plan again.
                    return self._write(table, parts, plan, rows)

    def _table_in(self, store: OpenStore, n_columns: int = 0) -> LoadedTable:
        """Open the table, with enough memory to write so many columns."""
        memory = SharedMemory(store.session, self._workspace, self._settings, n_columns)
        return LoadedTable(store, self._settings.into, memory)

    def _read(self, source: Source) -> Relation:
        with source.open(self._settings, self._workspace, self._journal) as unread:
            rows = unread.read(self._workspace)
            if rows.is_in_place:  # The store may be this very database, so it has to be let go.
                rows = Scan(rows).read(self._workspace)
        if rows.gaps:
            self._journal.notice(
                f"Some files have no {listed(rows.gaps)}, so their rows have NULL there."
            )
        return rows

    def _as_one_part(self, rows: Relation, table_types: Mapping[str, str]) -> Part:
        texts = [name for name, type_name in table_types.items() if type_name == "VARCHAR"]
        settings = replace(self._settings, keep_text=[*self._settings.keep_text, *texts])
        return whole_source(self._source, values.typed(rows, settings), self._settings)

    def _write(
        self, table: LoadedTable, parts: Sequence[Part], plan: Plan, rows: Relation | None
    ) -> list[Loaded]:
        tally = Tally()
        if plan.fresh and rows is not None:
            tally = self._put_rows(table, plan, rows)
        drop_scratch_tables(self._workspace)  # What follows may need their memory.
        for new_name, old_name in plan.renamed.items():
            table.rename_source(old_name, new_name)
        records = records_after(parts, plan, tally, self._store_path, self._settings.overlap)
        table.write_records(records.values())
        table.prepare_to_commit()
        self._notice_idle_parts(parts, plan, tally, records)
        return outcomes(parts, records, plan, tally)

    def _put_rows(self, table: LoadedTable, plan: Plan, rows: Relation) -> Tally:
        """Insert the rows of the fresh parts, in place of those that they restate."""
        table.uncover_rowid()
        named = with_table_names(rows, plan.fresh, table.types)
        tally = Tally(n_read=_count_rows(named, plan.fresh))
        filled = [part for part in plan.fresh if tally.n_read[part.name]]
        if table.exists and not filled:
            return tally
        if table.exists and set(named.columns()) & set(table.types) <= {SOURCE_FILE}:
            raise InputError(
                f"{rows.name} shares no column with {table.name}; give another name to --into"
            )
        check_named_columns(table.types | named.columns(), rows.name, self._settings)

        fitting = Fitting(table, named, self._settings, self._journal)
        restated = Restated()
        if filled and (table.exists or len(filled) > 1):
            restated = self._compare(table, plan, fitting, filled, tally)
        fitting.make_room(restated.stored_ids)
        if restated.stored_ids:
            table.delete(restated.stored_ids)
        table.insert(fitting.rows_without(restated.new_ids))
        return tally

    def _compare(
        self, table: LoadedTable, plan: Plan, fitting: Fitting, parts: Sequence[Part], tally: Tally
    ) -> Restated:
        """Compare the rows by the columns that the table and all the new files have."""
        gaps = set(map(bare, fitting.rows.gaps))
        types = fitting.comparable_types()
        compared = {name: type_name for name, type_name in types.items() if bare(name) not in gaps}
        key = key_of(fitting.rows, compared, self._settings)
        return Comparison(table, plan, fitting.rows, key, self._settings, tally).restated(parts)

    def _notice_idle_parts(
        self, parts: Sequence[Part], plan: Plan, tally: Tally, records: Mapping[str, Record]
    ) -> None:
        """Say why a part that has changed leaves the table as it is."""
        for part in plan.fresh:
            if part.name in plan.records and not tally.n_read[part.name]:
                self._journal.notice(f"{quoted(part.name)} has no rows, so nothing is replaced.")
        for part in parts:
            original = plan.copies.get(part.name)
            if original and records[part.name].n_read_rows:
                self._journal.notice(
                    f"{quoted(part.name)} is a copy of {quoted(original)}, so it adds nothing."
                )


def _count_rows(rows: Relation, parts: Sequence[Part]) -> dict[str, int]:
    """Count the rows of each part, by its name."""
    sql = f"SELECT {SOURCE_FILE}, count(*) AS n_rows FROM {rows.sql} GROUP BY ALL"
    counts = {row[SOURCE_FILE]: row["n_rows"] for row in rows.session.rows(sql)}
    return {part.name: counts.get(part.name, 0) for part in parts}
