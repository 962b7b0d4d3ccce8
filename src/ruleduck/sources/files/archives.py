"""Takes a data file out of whatever it is packed in: gzip and the like, zip or tar."""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa

from ruleduck.errors import InputError, LimitError, listed, quoted, suggestion
from ruleduck.sources import places
from ruleduck.sources.files import refused_formats, swelling
from ruleduck.sources.files.reader import Reader
from ruleduck.sources.folders import COMPRESSED_SUFFIX, DOCUMENT, LITTER

# What opens a compressed file, by its kind in `places.SIGNATURES`.
OPENERS: dict[str, Callable[[Path], Any]] = {
    "gzip": gzip.open,
    "bzip2": bz2.open,
    "xz": lzma.open,
    "zstd": partial(pa.input_stream, compression="zstd"),
    "lz4": partial(pa.input_stream, compression="lz4"),
}
DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError, ValueError)
MOST_LAYERS = 4
ENCRYPTED_FLAG = 0x1


@dataclass(frozen=True)
class DataFile:
    """A file to read, which may be a copy of what was piped or packed."""

    path: Path
    name: str
    """Its own name, which a copy's path does not have."""
    owner: str
    """What messages call it."""
    kind: str
    """A key of `places.SIGNATURES`, or else "text"."""
    member: str | None = None
    """The value of `--table` that chose it from an archive."""

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()


def unpacked(file: DataFile, reader: Reader) -> DataFile:
    """The file itself if it is not packed, or else a copy of the data in it."""
    n_packed_bytes = file.path.stat().st_size
    owner = file.owner

    def copy_out(stream: Any) -> Path:
        return swelling.unpack(stream, reader.new_path(), n_packed_bytes, owner)

    for _ in range(MOST_LAYERS + 1):
        if file.kind not in (*OPENERS, "zip", "tar"):
            return file
        try:
            if file.kind == "zip":
                file = _from_zip(file, copy_out, reader)
            elif file.kind == "tar":
                file = _from_tar(file, copy_out, reader)
            else:
                path = copy_out(OPENERS[file.kind](file.path))
                file = replace(file, path=path, name=COMPRESSED_SUFFIX.sub("", file.name))
        except (*DAMAGE, OSError) as error:
            if isinstance(error, OSError) and error.errno:  # The disk is at fault, not the file.
                raise
            raise InputError(f"{file.owner} is a damaged {file.kind} file: {error}") from error
        if file.kind == "workbook":
            return file
        file = replace(file, kind=places.kind_of(file.path))
    raise LimitError(f"{owner} is packed more than {MOST_LAYERS} times over; unpack it first")


def _from_zip(file: DataFile, copy_out: Callable[[Any], Path], reader: Reader) -> DataFile:
    """A member of the archive, or the file itself if it turns out to be a workbook."""
    with zipfile.ZipFile(file.path) as archive:
        members = {each.filename: each for each in archive.infolist() if not each.is_dir()}
        if _is_workbook(archive):
            return replace(file, kind="workbook")
        refused_formats.check_members(members, file.owner)
        inner = _choose(members, file, reader)
        if members[inner.name].flag_bits & ENCRYPTED_FLAG:
            raise InputError(f"{file.owner} is encrypted; unpack it with its password first")
        try:
            return replace(inner, path=copy_out(archive.open(inner.name)))
        except NotImplementedError:
            refused_formats.refuse(
                file.owner, "a zip file with an unusual compression", "unpack it first"
            )


def _is_workbook(archive: zipfile.ZipFile) -> bool:
    names = archive.namelist()
    if "mimetype" in names and "content.xml" in names:
        with archive.open("mimetype") as stream:
            return b"opendocument.spreadsheet" in stream.read(100)
    return any(re.fullmatch(r"(?i)xl[/\\][^/\\]+\.(xml|bin)", name) for name in names)


def _from_tar(file: DataFile, copy_out: Callable[[Any], Path], reader: Reader) -> DataFile:
    with tarfile.open(file.path, "r:") as archive:
        members = {each.name.removeprefix("./"): each for each in archive if each.isfile()}
        inner = _choose(members, file, reader)
        return replace(inner, path=copy_out(archive.extractfile(members[inner.name])))


def _choose(members: Collection[str], archive: DataFile, reader: Reader) -> DataFile:
    """The member that `--table` names, or else the only one that may be data. It is not yet copied.

    Where there is just one, `--table` may be the name of a sheet in it.
    """
    files = [name for name in members if not LITTER.fullmatch(name)]
    data = [name for name in files if not DOCUMENT.fullmatch(name)] or files
    wanted = reader.settings.table if archive.member is None else None
    named = _members_called(wanted, files)
    if not data:
        raise InputError(f"{archive.owner} has no files in it")
    if len(named) == 1:
        name, member = named[0], wanted
    elif len(data) == 1:
        name, member = data[0], archive.member
    elif wanted is None or named:
        raise InputError(
            f"{archive.owner} holds several files; give --table, one of {listed(data)}; "
            "or to read them as one, unpack it and give a pattern"
        )
    else:
        raise InputError(
            f"{archive.owner} has no file {quoted(wanted)}; {suggestion(wanted, data)}"
        )
    return replace(archive, name=name, owner=f"{quoted(name)} in {archive.owner}", member=member)


def _members_called(wanted: str | None, members: Collection[str]) -> list[str]:
    """The member with this very name, or else those that have it without their folder or suffix."""
    if wanted is not None and wanted in members:
        return [wanted]
    paths = {name: PurePosixPath(name) for name in members}
    return [name for name, path in paths.items() if wanted in (path.name, path.stem)]
