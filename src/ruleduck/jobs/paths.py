"""Finds the files that a job names. A relative name is under the folder of the job file."""

import glob
import os
import re
from dataclasses import fields
from pathlib import Path
from typing import Any

from ruleduck.errors import InputError, quoted
from ruleduck.jobs.toml_file import Table
from ruleduck.settings import options
from ruleduck.sources import places

# In a URL of SQLite, a relative path follows the third slash, and an absolute one has a fourth.
BEFORE_RELATIVE_SQLITE_PATH = re.compile(r"^sqlite[\w+]*:///(?!/|~|file:)")


def located(name: str, folder: Path) -> str:
    """Make a file's name absolute, also inside a URL of SQLite. Any other URL stays as it is."""
    if name == ":memory:":
        raise InputError("a job needs a store that lasts, and not :memory:")
    if "://" in name:
        return BEFORE_RELATIVE_SQLITE_PATH.sub(lambda start: f"{start[0]}{folder}/", name)
    return str(folder / os.path.expanduser(name))  # noqa: PTH111 (Path raises for an unknown user)


def located_source(given: Any, folder: Path) -> str | list[Path]:
    if isinstance(given, list) and given and all(isinstance(each, str) for each in given):
        return [Path(str(located_source(each, folder))) for each in given]
    if not isinstance(given, str) or not given:
        raise InputError(
            f"source is {quoted(given)}; it must be a file, a pattern, a URL or a list of files"
        )
    name = located(given, folder)
    has_wildcards = not places.is_url(given) and glob.escape(given) != given
    if has_wildcards and not Path(name).exists():
        # The folder's own name may hold brackets, which are no part of the pattern.
        return located(given, Path(glob.escape(str(folder))))
    return name


def located_report(given: Any, folder: Path) -> Path | None:
    if given is None:
        return None
    if not isinstance(given, str) or options.SERVER_ADDRESS.search(given):
        raise InputError('report must be the name of a file, such as "report.html"')
    return Path(located(given, folder))


def with_located_files(table: Table, settings: type[options.Options], folder: Path) -> Table:
    """Locate the value of each option that names a file."""
    table = dict(table)
    for field in fields(settings):
        name = table.get(field.name)
        if options.declaration(field).parse is options.path and isinstance(name, str):
            options.file_named(name)  # This refuses a URL, before it can pass for a file.
            table[field.name] = located(name, folder)
    products = table.get("products")
    if isinstance(products, str) and places.is_file_name(products):  # Or else it names a table.
        table["products"] = located(products, folder)
    if "context" in table:
        table["context"] = [
            located(str(each), folder) if places.file_before_column(each) else each
            for each in options.one_or_several(table["context"])
        ]
    return table
