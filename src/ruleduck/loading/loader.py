"""Reads what has changed of a source, and writes it in one transaction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ruleduck.db.session import Session
from ruleduck.db.templates import identifier
from ruleduck.db.workspace import open_workspace
from ruleduck.errors import InputError, listed, quoted
from ruleduck.journal import Journal
from ruleduck.loading import parts as naming
from ruleduck.loading.columns import ROW_ID, Fitting, table_names
from ruleduck.loading.keys import check_named_columns, key_of
from ruleduck.loading.parts import Part
from ruleduck.loading.plans import Plan, may_discard, next_record, plan_for
from ruleduck.loading.restating import Comparison, Restated
from ruleduck.loading.table import ROWID_COLUMN, LoadedTable
from ruleduck.settings.signatures import SourceLike, arguments, takes
from ruleduck.settings.source import LoadSettings
from ruleduck.sources import values
from ruleduck.sources.columns import SOURCE_FILE, bare
from ruleduck.sources.files import stamps
from ruleduck.sources.relation import Relation, literal
from ruleduck.sources.source import Paths, Source, parse_source
from ruleduck.sources.unread import Scan
from ruleduck.store.location import Store


@dataclass(frozen=True)
class Loaded:
    """What became of one file, or of a source that is not files."""

    source_file: str
    status: str
    """added, replaced, unchanged or moved."""
    n_rows: int
    """The rows that it has."""
    n_replaced_rows: int = 0
    """The rows of the table that it restated, and that are gone."""
    n_added_rows: int = 0
    """How many more rows it has than it replaced."""
    n_kept_rows: int = 0
    """The rows that it had earlier and does not restate, which are still in the table."""


@arguments
class _LoadArguments(LoadSettings):
    source: SourceLike


@takes(_LoadArguments)
def load(source: SourceLike, **options: Any) -> list[Loaded]:
    """Put a source into the table `into` of the DuckDB file `store`: all of it, or none.

    Loading a file again adds nothing, and a changed file replaces only the rows that it restates.
    Where that cannot be told, `overlap` must say.
    """
    settings, journal = LoadSettings.from_keywords(options), Journal()
    parsed = parse_source(source)
    if settings.store == ":memory:":
        raise InputError("--store must be a file, or the rows would be gone as soon as loaded")
    store = Store(Path(settings.store), float(settings.lock_timeout))
    store.check_writable()
    place = Path(settings.store).expanduser().resolve()
    with store.peeking() as opened:
        table = opened and LoadedTable(opened, settings.into)
        records, types = (table.records(), table.types) if table else ({}, {})

    with open_workspace(settings) as workspace:
        journal.starting("Reading rows")
        check_unchanged = stamps.watch(naming.data_files(parsed))
        rows, parts = None, naming.files_of(parsed, settings)
        if not parts:
            rows = _read(parsed, settings, workspace, journal)
            texts = [name for name, type_name in types.items() if type_name == "VARCHAR"]
            typed = values.typed(rows, replace(settings, keep_text=[*settings.keep_text, *texts]))
            parts = [naming.whole(parsed, typed, settings)]
        while True:
            naming.refuse_second_name(parts, records)
            plan = plan_for(parts, records, place, settings.overlap)
            if not plan.fresh and not plan.copies and plan.records == records:
                return _outcomes(parts, plan, {}, Restated())
            if plan.fresh and parts[0].content_digest is not None:
                paths = Paths(tuple(part.path for part in plan.fresh), is_list=True)
                rows = _read(paths, settings, workspace, journal)
                check_unchanged()  # Or the digests would not be those of these rows.

            journal.starting("Writing rows")
            with store.writing() as opened:
                table = LoadedTable(opened, settings.into)
                planned_for, records = records, table.records()
                if records == planned_for:  # Otherwise another load came between, so plan again.
                    return _write(table, parts, plan, rows, place, settings, journal)


def _read(source: Source, settings: LoadSettings, workspace: Session, journal: Journal) -> Relation:
    with source.open(settings, workspace, journal) as unread:
        rows = unread.read(workspace)
        if rows.is_in_place:  # The store may be this very database, so it has to be let go.
            rows = Scan(rows).read(workspace)
    if rows.gaps:
        journal.notice(f"Some files have no {listed(rows.gaps)}, so their rows have NULL there.")
    return rows


def _write(
    table: LoadedTable,
    parts: Sequence[Part],
    plan: Plan,
    rows: Relation | None,
    store: Path,
    settings: LoadSettings,
    journal: Journal,
) -> list[Loaded]:
    n_read: dict[str, int] = {}
    gone = Restated()
    if plan.fresh and rows is not None:
        n_read, gone = _put_rows(table, plan, rows, settings, journal)
    for new, old in plan.renamed.items():
        table.rename_source(old, new)

    records = plan.records
    for name, n_rows in gone.n_stored_of.items():
        before = records[name]
        records[name] = replace(
            before,
            n_rows=before.n_rows - n_rows,
            n_found_rows=before.n_found_rows - n_rows,
            n_latest_rows=before.n_latest_rows - gone.n_latest_of[name],
        )
    for part in plan.fresh:
        n_rows = n_read[part.name]
        if part.name in records and (not n_rows or part.name in gone.put_back):
            if not n_rows:
                journal.notice(f"{quoted(part.name)} has no rows, so nothing is replaced.")
            continue  # The record goes on describing the last content that brought rows.
        n_latest = n_rows - gone.n_new_of[part.name]
        records[part.name] = next_record(
            records.get(part.name), part, store, n_read_rows=n_rows, n_latest_rows=n_latest
        )
        if may_discard(settings.overlap) and gone.n_stored_of[part.name]:
            records[part.name] = replace(records[part.name], earlier_digests=[])
    for part in parts:
        if original := plan.copies.get(part.name):
            n_rows = records[original].n_read_rows if original in records else 0
            if n_rows:
                journal.notice(
                    f"{quoted(part.name)} is a copy of {quoted(original)}, so it adds nothing."
                )
            records[part.name] = next_record(
                records.get(part.name), part, store, n_read_rows=n_rows, n_latest_rows=0
            )
    table.write_records(records.values())
    return _outcomes(parts, plan, n_read, gone)


def _put_rows(
    table: LoadedTable, plan: Plan, rows: Relation, settings: LoadSettings, journal: Journal
) -> tuple[dict[str, int], Restated]:
    """Returns how many rows each fresh part has, and what they replaced."""
    table.uncover_rowid()
    written = _with_table_names(rows, plan.fresh, table)
    counts = written.fetch(f"SELECT {SOURCE_FILE}, count(*) FROM {written.sql} GROUP BY ALL")
    n_read = {part.name: 0 for part in plan.fresh}
    n_read |= dict(zip(counts[0].to_pylist(), counts[1].to_pylist(), strict=True))
    filled = [part for part in plan.fresh if n_read[part.name]]
    if table.types and not filled:
        return n_read, Restated()
    if table.types and set(written.columns()) & set(table.types) <= {SOURCE_FILE}:
        raise InputError(
            f"{rows.name} shares no column with {table.name}; give another name to --into"
        )
    check_named_columns(table.types | written.columns(), rows.name, settings)

    fitting, gone = Fitting(table, written, settings, journal), Restated()
    if filled and (table.types or len(filled) > 1):
        gaps = set(map(bare, rows.gaps))
        types = {n: each for n, each in fitting.comparable_types().items() if bare(n) not in gaps}
        key = key_of(fitting.rows, types, settings)
        gone = Comparison(table, plan, fitting.rows, key, settings).restated(filled)
    fitting.make_room(gone.stored_ids)
    table.delete(gone.stored_ids)
    table.insert(fitting.without(gone.new_ids))
    return n_read, gone


def _with_table_names(rows: Relation, parts: Sequence[Part], table: LoadedTable) -> Relation:
    """The rows with `source_file`, a row id, and the table's names for their other columns."""
    if any(name.lower() == "rowid" for name in rows.columns()):
        renamed = {
            ROWID_COLUMN if n.lower() == "rowid" else n: identifier(n) for n in rows.columns()
        }
        if len(renamed) < len(rows.columns()):
            raise InputError(f"{rows.name} has both rowid and row_id; rename one with --query")
        rows = Scan(rows.select(renamed)).read(rows.session)
    names = list(rows.columns())
    if len(parts) > 1:  # They have the column already, with the paths in it.
        names.remove(SOURCE_FILE)
        source_file = f"{SOURCE_FILE} || {literal(parts[0].suffix)}"
    elif SOURCE_FILE in map(str.lower, names):
        raise InputError(
            f"{rows.name} has a column {SOURCE_FILE}, which ruleduck adds itself; "
            "rename it with --query"
        )
    else:
        source_file = literal(parts[0].name)
    known = [name for name in table.types if name != SOURCE_FILE]
    columns = {new: identifier(name) for name, new in table_names(names, known).items()}
    return rows.select({**columns, SOURCE_FILE: source_file, ROW_ID: "rowid"})


def _outcomes(
    parts: Sequence[Part], plan: Plan, n_read: Mapping[str, int], gone: Restated
) -> list[Loaded]:
    outcomes = []
    for part in parts:
        name, record = part.name, plan.records[part.name]
        n_rows, n_replaced = n_read.get(name, record.n_read_rows), gone.n_replaced_by[name]
        n_kept, n_added = record.n_rows - record.n_latest_rows, 0
        if name in n_read and record.digest == part.digest:
            status, n_added = "replaced" if n_replaced else "added", max(n_rows - n_replaced, 0)
        elif name in n_read:  # It is empty, or an earlier content.
            status, n_kept = "unchanged", record.n_found_rows - n_rows
        else:
            status = "moved" if name in plan.moved else "unchanged"
        outcomes.append(Loaded(name, status, n_rows, n_replaced, n_added, n_kept))
    return outcomes
