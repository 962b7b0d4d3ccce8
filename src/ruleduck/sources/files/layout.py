"""Finds the separator and the header from the first rows of a text file or a sheet."""

import csv
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, pairwise

from ruleduck.errors import InputError, quoted
from ruleduck.settings.source import SourceSettings
from ruleduck.sources.columns import bare, usual

Row = Sequence[str]

SAMPLED_ROWS = 1000
MOST_TITLE_ROWS = 30
MOST_LONE_TITLES = 3
FEWEST_COUNTED_ROWS, FEWEST_SORTED_ROWS = 4, 8
# Of equally good ones the first wins, as text is far more likely to hold a comma than a tab.
SEPARATORS = "\t;|,"
NUMBER = re.compile(r"[-+]?[\d.,]*\d")
CODE = re.compile(r"[0-9]{1,40}")
AMOUNT = re.compile(r"\W*\d[\d\W]*")
UNIT = re.compile(
    r"(?i)[-–#%$€£¥]|\(\D{1,12}\)|\[\D{1,12}\]|eur|usd|gbp|chf|pcs\.?|pieces|units?|no\.|[kmc]?[glm]"
    r"|lbs?|oz|y+\W?m+\W?d+|[dm]+\W[dm]+\Wy+"
)
# Sizes, and words for a missing value, look like units but prove nothing.
MAY_BE_VALUE = re.compile(
    r"[A-Z]|(?i:\W(blank|empty|missing|n/?a|no(ne|t? .*)|null|other|unknown)\W)"
)


@dataclass(frozen=True)
class Layout:
    n_above: int
    """The rows above the header, or above the data where there is none."""
    header: Row | None = None
    is_ragged: bool = True
    """Whether a row may end early."""
    is_baskets: bool = False
    """Whether each row is a list of items."""
    has_units: bool = False
    """Whether the row below the header says what each column is measured in."""


def cleaned(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.replace("\ufeff", "").replace("\u200b", "")).strip()


def cleaned_row(row: Row) -> list[str]:
    return list(map(str.strip if "".join(row).isascii() else cleaned, row))


def reach(row: Row) -> int:
    """The number of cells up to the last that holds something."""
    return next((place for place in range(len(row), 0, -1) if row[place - 1].strip()), 0)


def find_separator(lines: Sequence[str], suffix: str, settings: SourceSettings, owner: str) -> str:
    if settings.separator is not None:
        return settings.separator
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0] if lines else ""):
        return declared[1]
    lines = lines[settings.skip :]

    def merit(separator: str) -> tuple[bool, bool, int]:
        rows = []
        with suppress(csv.Error):
            for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
                rows.append(cleaned_row(row))
        rows = [row for row in rows if any(row)]
        place = _named_header(rows, settings)
        is_named = place is not None and len(rows[place]) > 1
        is_grid = separator != "," and _is_grid(rows)  # Decimal commas make a grid of anything.
        return is_named, is_grid, sum(len(row) > 1 for row in rows)

    merits = {mark: merit(mark) for mark in SEPARATORS if any(mark in line for line in lines)}
    if any(map(any, merits.values())):
        return max(merits, key=merits.__getitem__)
    spaced = next((line.strip() for line in lines if " " in line.strip()), None)
    if suffix == ".dat" or all(re.fullmatch(r"[\d\s]*", line) for line in lines):
        return " "
    if spaced and suffix not in (".csv", ".tsv") and not any('"' in line for line in lines):
        raise InputError(
            f"cannot tell whether {quoted(spaced[:60])} in {owner} is one item or several; "
            'give --separator space or --separator ","'
        )
    return ","


def find_layout(sample: Sequence[Row], settings: SourceSettings, owner: str) -> Layout:
    skip = settings.skip or 0
    places = [place for place, row in enumerate(sample) if place >= skip and reach(row)]
    if places and sample[places[0]][0].startswith("sep="):
        skip = places.pop(0) + 1
    rows = [cleaned_row(sample[place]) for place in places]
    if not rows:
        raise InputError(f"{owner} is empty")

    is_baskets = settings.shape == "baskets"
    at = None
    if settings.header != "no" and not is_baskets:
        at = _named_header(rows, settings)
        at = _apparent_header(rows) if at is None else at
    if at is None and (settings.header == "yes" or _is_list_heading(rows[0], settings)):
        at = 0
    if at is not None:
        header = rows[at]
        if is_baskets or (len(header) == 1 and max(map(len, rows)) > 1 and at == 0):
            return Layout(places[at] + 1, is_baskets=True)
        is_ragged = settings.shape == "columns" or _counts_items(header)
        return Layout(places[at], header, is_ragged, has_units=_has_units(rows[at + 1 :]))

    n_titles = _count_titles(rows, places)
    rows, skip = rows[n_titles:], places[n_titles] if n_titles else skip
    is_table = bool(settings.named_columns()) or settings.shape not in (None, "baskets", "lists")
    if not is_table and not is_baskets:
        _refuse_doubtful_baskets(rows, owner)
    return Layout(skip, is_baskets=not is_table)


def _has_units(body: Sequence[Row]) -> bool:
    """Whether the first row has nothing but units, one of them above a column of numbers."""
    if len(body) < 2 or not all(map(UNIT.fullmatch, filter(None, body[0]))):
        return False
    # In a matrix, a dash is how some people write zero.
    columns = [
        (unit, {cell for row in body[1:] for cell in row[at : at + 1]} - {""})
        for at, unit in enumerate(body[0])
        if unit.strip("-–")
    ]
    return not any(unit in cells for unit, cells in columns) and any(
        cells and all(map(AMOUNT.fullmatch, cells)) and not MAY_BE_VALUE.fullmatch(unit)
        for unit, cells in columns
    )


def _named_header(rows: Sequence[Row], settings: SourceSettings) -> int | None:
    """The first row with the names that the user gave, or with names that only a header has."""
    wanted = set(map(bare, settings.named_columns()))
    for place, row in enumerate(rows[:MOST_TITLE_ROWS]):
        if (
            (wanted and wanted <= set(map(bare, row)))
            or (usual("basket", row) and usual("item", row))
            or (_counts_items(row) and _is_new(row, rows, row))
        ):
            return place
    return None


def _counts_items(row: Row) -> bool:
    """As Item 1, Item 2 and Item 3 do, and a basket of item_17 and item_4 does not."""
    numbers = [int(re.sub(r"\D", "", bare(name))) for name in usual("numbered item", row)]
    return len(numbers) > 1 and numbers[0] < 2 and all(b == a + 1 for a, b in pairwise(numbers))


def _apparent_header(rows: Sequence[Row]) -> int | None:
    """The first row that spans the table, if its cells are unlike those below."""
    width = sorted(map(reach, rows))[(len(rows) - 1) * 9 // 10]
    spanning = (
        place
        for place, row in enumerate(rows[:MOST_TITLE_ROWS])
        if max(width, 2) <= reach(row) < 2 * sum(map(bool, row)) + (not row[0])
        and not row[0].endswith(":")
    )
    if (place := next(spanning, None)) is None:
        return None
    header, body = rows[place], rows[place + 1 :]
    names = [name for name in header if name]
    is_numbered = names == [str(number) for number in range(len(names))] and len(names) > 2
    is_matrix = {cell for row in body for cell in row[1:]} <= {"", "0", "1"}
    is_header = (
        (any(row != header for row in body) if body else not place)
        and sum(len(row) < reach(header) for row in body) <= max(len(body) // 10, len(body) > 4)
        and (is_numbered or is_matrix or not any(map(NUMBER.fullmatch, names)))
        and (is_numbered or _is_new(names, body, header))
        and all(_is_new([cell for cell in title if cell], body, header) for title in rows[:place])
    )
    return place if is_header else None


def _count_titles(rows: Sequence[Row], places: Sequence[int]) -> int:
    """With no header to go by, titles are comments, or lone cells above the only blank rows."""
    n_comments = next((at for at, row in enumerate(rows) if not row[0].startswith("# ")), 0)
    gaps = [at for at in range(1, len(places)) if places[at] > places[at - 1] + 1]
    if len(gaps) == 1 and gaps[0] <= MOST_LONE_TITLES:
        titles, body = rows[: gaps[0]], rows[gaps[0] :]
        if all(reach(row) == 1 and " " in row[0] and _is_new(row[:1], body, ()) for row in titles):
            return max(n_comments, gaps[0])
    return n_comments


def _is_list_heading(row: Row, settings: SourceSettings) -> bool:
    return settings.header != "no" and reach(row) == 1 and bool(usual("item", row))


def _is_new(names: Row, rows: Sequence[Row], header: Row) -> bool:
    """Items come again in later rows, and the names of columns do not."""
    cells = set(chain.from_iterable(row for row in rows if row != header))
    return 3 * sum(name in cells for name in names) < len(names)


def _is_grid(rows: Sequence[Row]) -> bool:
    """Whether there is a header, and every row below it has as many cells."""
    place = _apparent_header(rows) if rows else None
    return place is not None and len(set(map(len, rows[place:]))) == 1


def _refuse_doubtful_baskets(rows: Sequence[Row], owner: str) -> None:
    if set(chain.from_iterable(rows)) == {"0", "1"}:
        raise InputError(f"{owner} has only 0 and 1, and no header; give --shape matrix or baskets")
    if _starts_with_keys(rows):
        advice = "--basket column1 if it is"
        if len(set(map(reach, rows))) == 1 and reach(rows[0]) > 2:
            advice += " (with --item, such as column2, if only one column holds items)"
        advice += ", or --shape baskets if every cell is an item"
        if _may_be_header(rows):
            advice += ", or --header yes if the first row names the columns"
        raise InputError(
            f"{owner} has no header, and its first column may be basket keys; give {advice}"
        )


def _may_be_header(rows: Sequence[Row]) -> bool:
    """Whether the first row spans the others, and starts with a word."""
    return len(rows[0]) >= max(map(reach, rows)) and not any(map(str.isdigit, rows[0][0]))


def _starts_with_keys(rows: Sequence[Row]) -> bool:
    firsts, rest = [row[0] for row in rows], {cell for row in rows for cell in row[1:] if cell}
    if not rest or len(rows) < 3:
        return False
    if all(map(CODE.fullmatch, firsts)) and _counts_rows(list(map(int, firsts))):
        return True
    if all(map(CODE.fullmatch, [*firsts, *rest])):
        return _numbers_start_with_keys([[int(cell) for cell in row if cell] for row in rows])
    n_numbered = sum(any(map(str.isdigit, first)) for first in firsts)
    is_regular = len(rows) >= 10 and min(map(reach, rows)) > 1
    return rest.isdisjoint(firsts) and (is_regular or 2 * n_numbered > len(rows))


def _counts_rows(numbers: Sequence[int]) -> bool:
    """Whether they run in order for longer than the first items of baskets would by chance.

    >>> _counts_rows([1, 2, 3, 4]), _counts_rows([1, 2, 5, 7]), _counts_rows(range(90, 0, -7))
    (True, False, True)
    """
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    if steps == {1}:
        return len(numbers) >= FEWEST_COUNTED_ROWS
    return len(numbers) >= FEWEST_SORTED_ROWS and (min(steps) > 0 or max(steps) < 0)


def _numbers_start_with_keys(rows: Sequence[Sequence[int]]) -> bool:
    """Where items are numbers too, a key shows by how it repeats, or by how it does not."""
    firsts, rest = [row[0] for row in rows], [cell for row in rows for cell in row[1:]]
    n_keys, widths = len(set(firsts)), set(map(len, rows))
    if widths == {2} and n_keys < len(rows) * 0.9:
        return True
    if len(rows) < FEWEST_SORTED_ROWS:
        return False
    if n_keys == len(rows):
        return set(rest).isdisjoint(firsts) and 2 * len(set(rest)) < len(rest)
    # Lines of an order, an item and a quantity come in order of their key. So do sorted baskets,
    # but then each of them is sorted too.
    is_in_order = firsts == sorted(firsts) and n_keys >= FEWEST_COUNTED_ROWS
    return len(widths) == 1 and is_in_order and any(row != sorted(row) for row in rows)
