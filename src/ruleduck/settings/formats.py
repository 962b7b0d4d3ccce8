"""The formats of the files that ruleduck writes."""

import os
from collections.abc import Collection
from pathlib import Path

from ruleduck.errors import InputError, listed, quoted
from ruleduck.privacy.passwords import without_password

FLAT_FORMATS = ("parquet", "csv", "json", "jsonl")
EXPORT_FORMATS = (*FLAT_FORMATS, "xlsx", "pmml")


def format_named(name: str | os.PathLike[str], allowed: Collection[str]) -> str:
    """What a file's name ends in."""
    suffix = Path(name).suffix.lower().removeprefix(".")
    if suffix in allowed:
        return suffix
    # It may be a mistyped URL, with a password.
    shown = quoted(without_password(os.fspath(name)))
    if suffix in EXPORT_FORMATS:
        raise InputError(f"cannot write {shown} here; `ruleduck export` writes {suffix} files")
    raise InputError(
        f"cannot tell a format from the name {shown}; give --format, one of {listed(allowed)}"
    )
