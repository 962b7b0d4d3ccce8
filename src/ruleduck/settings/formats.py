"""The formats of the files that ruleduck writes."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Literal

from ruleduck.errors import InputError, listed, quoted
from ruleduck.privacy.passwords import without_password
from ruleduck.settings.options import choices

FlatFormat = Literal["parquet", "csv", "json", "jsonl"]
ExportFormat = Literal[FlatFormat, "xlsx", "pmml"]

FLAT_FORMATS = choices(FlatFormat)
EXPORT_FORMATS = choices(ExportFormat)


def format_named(name: str | os.PathLike[str], allowed: Collection[str]) -> str:
    """Return the format that a file's name ends in, which must be one of those allowed."""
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
