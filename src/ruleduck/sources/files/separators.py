"""Finds what separates the cells of a text file, from its first lines."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ruleduck.errors import InputError, quoted
from ruleduck.settings.source import SourceSettings
from ruleduck.sources.files import headers
from ruleduck.sources.files.cells import Row, cleaned_row

# Of equally good ones the first wins, as text is far more likely to hold a comma than a tab.
SEPARATORS = "\t;|,"
DECLARATION = re.compile(r'"?sep=(.)"?\s*')


class Merit(NamedTuple):
    """What speaks for a separator. Each field counts for more than all those after it."""

    gives_named_header: bool
    gives_grid: bool
    n_rows_split: int


def find_separator(lines: Sequence[str], suffix: str, settings: SourceSettings, owner: str) -> str:
    if settings.separator is not None:
        return settings.separator
    if lines and (declared := DECLARATION.fullmatch(lines[0])):
        return declared[1]
    lines = lines[settings.skip :]

    present = [mark for mark in SEPARATORS if any(mark in line for line in lines)]
    merits = {mark: _merit(mark, lines, settings) for mark in present}
    if any(any(merit) for merit in merits.values()):
        return max(merits, key=lambda mark: merits[mark])

    if suffix == ".dat" or all(re.fullmatch(r"[\d\s]*", line) for line in lines):
        return " "
    spaced = [line.strip() for line in lines if " " in line.strip()]
    if spaced and suffix not in (".csv", ".tsv") and not any('"' in line for line in lines):
        raise InputError(
            f"cannot tell whether {quoted(spaced[0][:60])} in {owner} is one item or several; "
            'give --separator space or --separator ","'
        )
    return ","


def _merit(separator: str, lines: Sequence[str], settings: SourceSettings) -> Merit:
    rows = []
    with suppress(csv.Error):  # The rows before a malformed one are enough to judge by.
        for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True):
            if any(row := cleaned_row(cells)):
                rows.append(row)
    place = headers.find_by_names(rows, settings)
    return Merit(
        gives_named_header=place is not None and len(rows[place]) > 1,
        # Decimal commas make a grid of anything.
        gives_grid=separator != "," and _is_grid(rows),
        n_rows_split=sum(len(row) > 1 for row in rows),
    )


def _is_grid(rows: Sequence[Row]) -> bool:
    """Whether there is a header, and every row below it has as many cells."""
    place = headers.find_by_looks(rows) if rows else None
    return place is not None and len({len(row) for row in rows[place:]}) == 1
