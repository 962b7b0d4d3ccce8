"""Reads data files, and several of them as one relation."""

import shutil
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from ruleduck.db.scratch import scratch_folder
from ruleduck.db.session import Session, blaming
from ruleduck.db.templates import identifier
from ruleduck.errors import InputError, counted, listed, quoted
from ruleduck.journal import Journal, LeftOut
from ruleduck.settings.source import SourceSettings
from ruleduck.sources import places
from ruleduck.sources.columns import SOURCE_FILE, bare
from ruleduck.sources.files import parquet, refused_formats
from ruleduck.sources.files.archives import DataFile, unpacked
from ruleduck.sources.files.reader import Reader
from ruleduck.sources.files.stamps import unchanged
from ruleduck.sources.missing import missing_words
from ruleduck.sources.relation import Relation, literal
from ruleduck.sources.unread import FileScan

SKIPPED = {
    "above_data": "{} above the data",
    "comment": "{} of comments",
    "units": "{} of units",
    "blank": "{} with nothing in",
    "repeated_header": "{} with the header again",
    "total": "{} of totals",
}


@contextmanager
def reading(
    paths: Sequence[Path], settings: SourceSettings, workspace: Session, journal: Journal
) -> Iterator[FileScan]:
    """The rows of the files. With several, a column says which one each row is from.

    The block fails as it ends if a file has changed meanwhile.
    """
    with scratch_folder() as folder, unchanged(paths) as check:
        reader = Reader(settings, workspace, folder)
        partitions = parquet.partitions_of(paths, settings)
        parts = {path: _read(path, partitions[path], reader) for path in paths}
        _report(reader, journal)
        whole = _union(parts) if len(parts) > 1 else parts[paths[0]]
        yield FileScan(
            replace(whole, sure_decimals=reader.sure_decimals),
            is_ordered=True,
            missing=missing_words(settings),
            is_columnar=len(paths) == 1 and not whole.is_text and not partitions[paths[0]],
            checks=reader.checks,
            check_unchanged=check,
        )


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


def _read(path: Path, partitions: Mapping[str, str], reader: Reader) -> Relation:
    owner = "standard input" if str(path) == places.STANDARD_INPUT else quoted(path)
    with blaming(f"cannot read {owner}"):
        kept = _copy_of_stream(path, reader) if places.is_stream(path) else path
        file = unpacked(DataFile(kept, path.name, owner, places.kind_of(kept)), reader)
        if file.member is None:
            return _read_unpacked(file, partitions, reader)
        # The archive has used up --table.
        reader = replace(reader, settings=replace(reader.settings, table=None))
        return replace(_read_unpacked(file, partitions, reader), table=file.member)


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


def _read_unpacked(file: DataFile, partitions: Mapping[str, str], reader: Reader) -> Relation:
    path, owner = file.path, file.owner
    if file.kind in ("duckdb", "sqlite"):
        raise InputError(
            f"{owner} is a database, so it must be the only source, and a plain file; "
            "if it is for the results, give it to --store"
        )
    refused_formats.check_file(places.first_bytes(path), file.suffix, owner)
    if file.kind == "workbook":
        from ruleduck.sources.files import workbooks

        return workbooks.read(path, owner, reader)
    if reader.settings.table is not None:
        raise InputError(f"--table needs a database or a workbook; {owner} is one table")
    if file.kind == "parquet" or file.suffix == ".parquet":
        return parquet.read(path, owner, partitions, reader)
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


def _union(parts: Mapping[Path, Relation]) -> Relation:
    """The rows of several files. Columns are matched by name, in any order, case and spacing."""
    spellings: dict[str, str] = {}
    columns_by_file = {}
    selects = []
    for path, part in parts.items():
        columns = _respelled(list(part.columns()), spellings)
        if SOURCE_FILE in map(str.lower, columns):
            raise InputError(f"{part.name} has a column {SOURCE_FILE}, which ruleduck adds itself")
        columns_by_file[part.name] = columns
        with_file = part.select({**columns, SOURCE_FILE: literal(path)})
        selects.append(f"FROM {with_file.sql}")

    relations = list(parts.values())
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
        name=f"the {len(parts):,} files",
        sql="(" + "\nUNION ALL BY NAME\n".join(selects) + ")",
        is_text=any(part.is_text for part in relations),
        table=None,
        gaps=gaps,
    )


def _respelled(names: Sequence[str], spellings: dict[str, str]) -> dict[str, str]:
    """The SQL for a file's columns, each under the name that it had in the first file to have it.

    `spellings` has those names by their bare form, and gains the new ones.
    """
    n_alike = Counter(map(bare, names))
    columns = {}
    for name in names:
        # Of two columns that differ only in spelling, neither can be matched by its bare name.
        is_distinct = n_alike[bare(name)] == 1
        spelling = spellings.setdefault(bare(name), name) if is_distinct else name
        columns[spelling] = identifier(name)
    return columns
