"""Reads data files, and several of them as one relation."""

import shutil
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from itertools import groupby
from pathlib import Path, PurePath
from typing import NamedTuple

from ruleduck.db.scratch import scratch_folder
from ruleduck.db.session import Session, blaming
from ruleduck.db.templates import identifier, literal
from ruleduck.errors import InputError, StepError, counted, listed, quoted
from ruleduck.journal import Journal, LeftOut
from ruleduck.settings.source import LoadSettings, SourceSettings
from ruleduck.sources import places
from ruleduck.sources.columns import SOURCE_FILE, bare
from ruleduck.sources.files import parquet, refused_formats
from ruleduck.sources.files.archives import DataFile, unpacked
from ruleduck.sources.files.partitions import Partitions, partitions_of
from ruleduck.sources.files.reader import Reader
from ruleduck.sources.files.stamps import unchanged
from ruleduck.sources.files.where_and_query import named_columns
from ruleduck.sources.missing import missing_words
from ruleduck.sources.relation import Relation
from ruleduck.sources.unread import FileScan

SKIPPED = {
    "above_data": "{} above the data",
    "comment": "{} of comments",
    "units": "{} of units",
    "blank": "{} with nothing in",
    "repeated_header": "{} with the header again",
    "total": "{} of totals",
}


Fetch = Callable[[Sequence[str], Reader], list[Path]]
"""It copies files from elsewhere into the reader's folder."""


class _Part(NamedTuple):
    """One file, or a run of Parquet files that are scanned together."""

    files: Sequence[str]
    rows: Relation

    def of_each_file(self, values: Sequence[str | None], type_name: str) -> str:
        """The SQL for a column that has one of these values throughout each file."""
        cells = ["NULL" if value is None else literal(value) for value in values]
        if len(set(cells)) == 1:
            return f"CAST({cells[0]} AS {type_name})"
        return f"CAST([{', '.join(cells)}] AS {type_name}[])[{parquet.FILE_INDEX}::BIGINT + 1]"


@contextmanager
def reading(
    files: Sequence[str],
    settings: SourceSettings,
    workspace: Session,
    journal: Journal,
    is_list: bool = False,
    fetch: Fetch | None = None,
) -> Iterator[FileScan]:
    """The rows of the files. With several, a column says which one each row is from.

    The files are paths, or with `fetch` URLs. The block fails as it ends if a file on this machine
    has changed meanwhile.
    """
    partitions = partitions_of(files, settings)
    names_files = len(files) > 1 and (is_list or needs_source_file(partitions, settings))
    with scratch_folder() as folder:
        reader = Reader(settings, workspace, folder)
        if len(files) > 1 and partitions.may_choose(settings):
            files = _chosen(files[0], partitions, reader, fetch)
        with unchanged([] if fetch else list(map(Path, files))) as check:
            parts = list(_parts(files, reader, fetch))
            _report(reader, journal)
            whole = _union(parts, partitions, names_files)
            is_parquet = not whole.is_text
            is_table = is_parquet and len(files) > 1
            rows = FileScan(
                replace(whole, sure_decimals=reader.sure_decimals),
                is_ordered=True,
                missing=missing_words(settings),
                is_columnar=is_parquet and len(files) == 1 and whole is parts[0].rows,
                is_table=is_table,
                may_stay_in_place=is_table and len(parts) == 1 and not names_files,
                checks=reader.checks,
                check_unchanged=check,
            )
            try:
                yield rows
            except StepError:  # A file that is scanned in place may be at fault.
                for find_fault in rows.checks:
                    find_fault()
                raise


def needs_source_file(partitions: Partitions, settings: SourceSettings) -> bool:
    """Whether the files' names may say something that their partitions do not, or are asked for."""
    is_named = bare(SOURCE_FILE) in map(bare, settings.named_columns())
    if is_named or named_columns(settings, [SOURCE_FILE]):
        return True
    # A load lists the files that it takes one by one. To any other source, it gives one name.
    return not (isinstance(settings, LoadSettings) or partitions.are_a_table())


def refuse_own_source_file(columns: Collection[str], owner: str) -> None:
    if SOURCE_FILE in map(str.lower, columns):
        raise InputError(f"{owner} has a column {SOURCE_FILE}, which ruleduck adds itself")


def _chosen(first: str, partitions: Partitions, reader: Reader, fetch: Fetch | None) -> list[str]:
    """The files that `--where` needs. The first shows which columns the files have themselves."""
    with scratch_folder() as folder:
        # This look has a reader of its own, so that what it skips is not reported twice.
        settings, workspace = reader.settings, reader.workspace
        ((_, rows),) = _parts([first], Reader(settings, workspace, folder), fetch)
        return partitions.chosen(rows.columns(), settings, workspace, is_text=rows.is_text)


def _parts(files: Sequence[str], reader: Reader, fetch: Fetch | None) -> Iterator[_Part]:
    if fetch:
        for file, copy in zip(files, fetch(files, reader), strict=True):
            yield _Part([file], _read(file, copy, reader))
        return
    for is_parquet, run in groupby(files, lambda file: places.kind_of(Path(file)) == "parquet"):
        if not is_parquet or reader.settings.table is not None:
            yield from (_Part([file], _read(file, Path(file), reader)) for file in run)
            continue
        for alike in parquet.alike(list(run), reader.workspace):
            paths = list(map(Path, alike))
            yield _Part(alike, parquet.read(paths, quoted(alike[0]), reader.workspace))


def _report(reader: Reader, journal: Journal) -> None:
    """Say what was guessed and what was skipped, once for all the files."""
    for notice in dict.fromkeys(reader.notices):
        journal.notice(notice)
    if reader.encodings:
        journal.notice(
            f"Read the text as {listed(sorted(reader.encodings))}; "
            "if letters look wrong, give --encoding."
        )
    for reason, wording in SKIPPED.items():
        if n_rows := reader.skipped[reason]:
            journal.left_out.append(LeftOut(reason, n_rows))
            journal.notice(f"Skipped {wording.format(counted(n_rows, 'row'))}.")


def _read(name: str, path: Path, reader: Reader) -> Relation:
    owner = "standard input" if name == places.STANDARD_INPUT else quoted(name)
    with blaming(f"cannot read {owner}"):
        kept = _copy_of_stream(path, reader) if places.is_stream(path) else path
        file = unpacked(DataFile(kept, PurePath(name).name, owner, places.kind_of(kept)), reader)
        if file.member is None:
            return _read_unpacked(file, reader)
        # The archive has used up --table.
        reader = replace(reader, settings=replace(reader.settings, table=None))
        return replace(_read_unpacked(file, reader), table=file.member)


def _copy_of_stream(path: Path, reader: Reader) -> Path:
    """A stream can be read only once, and a file is read in several passes."""
    is_piped = str(path) == places.STANDARD_INPUT
    copy = reader.new_path()
    if is_piped and sys.stdin.isatty():
        raise InputError('the source "-" is standard input, and nothing is piped to it')
    with (
        nullcontext(sys.stdin.buffer) if is_piped else path.open("rb") as stream,
        copy.open("wb") as file,
    ):
        shutil.copyfileobj(stream, file)
    return copy


def _read_unpacked(file: DataFile, reader: Reader) -> Relation:
    path, owner = file.path, file.owner
    if file.kind in ("duckdb", "sqlite"):
        raise InputError(
            f"{owner} is a database, so it must be the only source, and a plain file; "
            "if it is for the results, give it to --store"
        )
    if file.kind == "delta":
        raise InputError(f"{owner} is a Delta table, so it must be the only source")
    refused_formats.check_file(places.first_bytes(path), file.suffix, owner)
    if file.kind == "workbook":
        from ruleduck.sources.files import workbooks

        return workbooks.read(path, owner, reader)
    if reader.settings.table is not None:
        raise InputError(f"--table needs a database or a workbook; {owner} is one table")
    if file.kind == "parquet" or file.suffix == ".parquet":
        return parquet.read([path], owner, reader.workspace)
    return _read_text(file, reader)


def _read_text(file: DataFile, reader: Reader) -> Relation:
    from ruleduck.sources.files import delimited, records, spmf, weka
    from ruleduck.sources.files.text import open_text

    text = open_text(file.path, file.owner, reader)
    refused_formats.check_text(text.start(), file.owner)
    if records.is_json(text, file.suffix):
        return records.read(text, reader)
    if weka.is_arff(text):
        return weka.read(text, reader)
    if spmf.is_spmf(text, reader.settings):
        return spmf.read(text, reader)
    return delimited.read(text, file.suffix, reader)


def _union(parts: Sequence[_Part], partitions: Partitions, names_files: bool) -> Relation:
    """The rows of all the files. Columns are matched by name, in any order, case and spacing."""
    n_files = sum(len(part.files) for part in parts)
    if n_files == 1 and not (partitions.types or names_files):
        return parts[0].rows
    spellings: dict[str, str] = {}
    columns_by_file = {}
    selects = []
    for part in parts:
        columns = _respelled(_with_partitions(part, partitions), spellings)
        columns_by_file[part.rows.name] = columns
        if names_files:
            refuse_own_source_file(columns, part.rows.name)
            columns = {**columns, SOURCE_FILE: part.of_each_file(part.files, "VARCHAR")}
        selects.append(f"FROM {part.rows.select(columns).sql}")

    relations = [part.rows for part in parts]
    headless = [part.name for part in relations if part.is_headless]
    if 0 < len(headless) < len(relations):
        raise InputError(
            f"{headless[0]} seems to have no header, unlike other files; give --header"
        )
    gaps = {
        name: owner
        for owner, columns in columns_by_file.items()
        for name in spellings.values()
        if name not in columns
    }
    return replace(
        relations[0],
        name=f"the {n_files:,} files" if n_files > 1 else relations[0].name,
        sql="(" + "\nUNION ALL BY NAME\n".join(selects) + ")",
        is_text=any(part.is_text for part in relations),
        table=None if n_files > 1 else relations[0].table,
        gaps=gaps,
    )


def _with_partitions(part: _Part, partitions: Partitions) -> dict[str, str]:
    """The SQL for each of a part's own columns, and for those that its folders add."""
    columns = {name: identifier(name) for name in part.rows.columns()}
    for name in partitions.added_to(columns, part.files):
        values = [partitions.values[file].get(name) for file in part.files]
        type_name = "VARCHAR" if part.rows.is_text else partitions.types[name]
        columns[name] = part.of_each_file(values, type_name)
    return columns


def _respelled(own: dict[str, str], spellings: dict[str, str]) -> dict[str, str]:
    """The SQL for a file's columns, each under the name that it had in the first file to have it.

    `spellings` has those names by their bare form, and gains the new ones.
    """
    n_alike = Counter(map(bare, own))
    columns = {}
    for name, sql in own.items():
        # Of two columns that differ only in spelling, neither can be matched by its bare name.
        is_distinct = n_alike[bare(name)] == 1
        spelling = spellings.setdefault(bare(name), name) if is_distinct else name
        columns[spelling] = sql
    return columns
