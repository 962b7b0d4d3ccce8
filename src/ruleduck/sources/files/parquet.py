"""Reads Parquet files. Those with the same columns make one scan, however many they are."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from ruleduck.db.session import Session, blaming
from ruleduck.db.templates import render
from ruleduck.errors import quoted
from ruleduck.sources.files.reader import path_literal
from ruleduck.sources.relation import Relation

# DuckDB's column for a file's place in a scan, from 0. A file's own of that name would hide it.
FILE_INDEX = "file_index"


def scan(*paths: Path) -> str:
    """The SQL for files' own columns. Left alone, DuckDB lets a folder's name overwrite them."""
    return f"read_parquet([{', '.join(map(path_literal, paths))}], hive_partitioning = false)"


def read(paths: Sequence[Path], owner: str, workspace: Session) -> Relation:
    return Relation(workspace, owner, scan(*paths))


def alike(files: Sequence[str], workspace: Session) -> Iterator[list[str]]:
    """The files in their order, as runs that have the same columns of the same types."""
    if len(files) == 1:
        yield list(files)
        return
    paths = [Path(file).absolute() for file in files]
    with blaming(f"cannot read {quoted(files[0])} and the files after it"):
        sql = render("sources/parquet_schemas", paths=list(map(path_literal, paths)))
        found = {Path(row["file"]): row for row in workspace.rows(sql, hidden=FILE_INDEX)}
    schemas = {file: found[path] for file, path in zip(files, paths, strict=True)}

    def run_of(file: str) -> object:
        return file if schemas[file]["hides_index"] else schemas[file]["digest"]

    for _, run in groupby(files, run_of):
        yield list(run)
