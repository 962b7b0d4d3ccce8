"""Reads Orange's files: tables whose header gives types and roles, and lists of baskets."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from ruleduck.errors import InputError, counted
from ruleduck.sources.files import formats, grids
from ruleduck.sources.files.cells import Row, cleaned_row, reach
from ruleduck.sources.files.layout import Layout
from ruleduck.sources.files.text import Text
from ruleduck.sources.relation import Relation

TABLE_SUFFIX, BASKET_SUFFIX = ".tab", ".basket"
TYPE = re.compile(r"[cdst]|continuous|discrete|string|text|time|basket")
ROLE = re.compile(r"[cimw]|class|ignore|meta|weight|\S+=\S*")
# A header of one row has the role and the type before the name, as in "cD#left".
PREFIXED_NAME = re.compile(r"(?P<prefix>[cimw][CDST]?|[CDST][cimw]?)#(?P<name>[^\W\d].*)")
UNKNOWN = ("?", "~")
COUNTED_ITEM = re.compile(r"(?P<item>.*)=\s*(?P<count>\d+\.?\d*|\.\d+)\s*")


@dataclass(frozen=True)
class Header:
    n_rows: int
    names: Sequence[str]
    ignored: set[int]
    """The places of the columns that the file says are not to be used."""
    has_basket_column: bool = False


def find_header(sample: Sequence[Row], suffix: str) -> Header | None:
    """The header, if it is in one of Orange's two styles."""
    if not sample:
        return None
    top = [cleaned_row(row) for row in sample[:3]]
    if len(top) == 3 and _are_types_and_roles(top, sample[3:], suffix):
        names, types, roles = top
        ignored = {at for at, role in enumerate(roles) if {"i", "ignore"} & set(role.split())}
        return Header(3, names, ignored, "basket" in types)
    matches = {at: match for at, cell in enumerate(top[0]) if (match := PREFIXED_NAME.match(cell))}
    is_new = not any(set(row) & {match[0] for match in matches.values()} for row in sample[1:])
    if len(matches) < (1 if suffix == TABLE_SUFFIX else 2) or not is_new:
        return None
    names = [matches[at]["name"] if at in matches else cell for at, cell in enumerate(top[0])]
    return Header(1, names, {at for at, match in matches.items() if "i" in match["prefix"]})


def _are_types_and_roles(top: Sequence[Row], body: Sequence[Row], suffix: str) -> bool:
    """Whether the second and third rows describe the columns. A type may be a list of values."""
    names, types, roles = top
    words = {cell for cell in types if TYPE.fullmatch(cell)}
    if not (
        len(types) == len(names) >= reach(roles)
        and all(cell in words or " " in cell for cell in types if cell)
        and all(ROLE.fullmatch(word) for cell in roles for word in cell.split())
    ):
        return False
    if suffix == TABLE_SUFFIX:
        return bool(words) or any(roles)
    # Anywhere else, letters such as c and d may well be items.
    is_new = words.isdisjoint(cell for row in [names, *body] for cell in row)
    has_roles = len(roles) == len(names) > 1 and not all(len(cell) == 1 for cell in roles)
    return is_new and has_roles and (bool(words) or "class" in roles)


def read_table(
    rows: Iterable[tuple[int, Row]], header: Header, owner: str, reader: grids.Reader
) -> Relation:
    if header.has_basket_column:
        formats.refuse(owner, "an Orange table with a basket column", formats.SAVE)
    width = len(header.names)
    used = [place for place in range(width) if place not in header.ignored]
    if not used:
        raise InputError(f"{owner} marks every column as ignored")

    def data() -> Iterator[Row]:
        for line, row in islice(rows, header.n_rows, None):
            if reach(row) > width:
                raise InputError(
                    f"line {line} of {owner} has {counted(len(row), 'cell')}, "
                    f"and the header has {width}; correct the line"
                )
            if reach(row):
                cells = [*row, *[""] * (width - len(row))]
                yield ["" if cells[place].strip() in UNKNOWN else cells[place] for place in used]
            else:
                reader.skipped["blank"] += 1

    return grids.of_table([header.names[place] for place in used], data(), owner, reader)


def read_baskets(text: Text, reader: grids.Reader) -> Relation:
    """Each line is a basket, in which an item may have a count, as in `tea=2, bun`."""

    def baskets() -> Iterator[tuple[int, Row]]:
        for line, row in text.rows(reader.settings.separator or ","):
            if any("|" in cell for cell in row):
                advice = "remove what follows the | on each line"
                formats.refuse(text.name, "an Orange basket file with classes", advice)
            yield line, list(map(_item, row))

    layout = Layout(reader.settings.skip or 0, is_baskets=True)
    return grids.of_rows(baskets(), layout, text.name, reader)


def _item(cell: str) -> str:
    """
    >>> [_item(cell) for cell in ("tea=2", "tea=0", "size=large")]
    ['tea', '', 'size=large']
    """
    if match := COUNTED_ITEM.fullmatch(cell):
        return match["item"] if float(match["count"]) else ""
    return cell
