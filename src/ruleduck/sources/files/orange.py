"""Reads Orange's files: tables whose header gives types and roles, and lists of baskets."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from ruleduck.errors import InputError
from ruleduck.sources.files import grids, refused_formats
from ruleduck.sources.files.cells import NumberedRow, Row, cleaned_row, reach
from ruleduck.sources.files.data_rows import filled_rows, fitted
from ruleduck.sources.files.layout import Layout
from ruleduck.sources.files.reader import Reader
from ruleduck.sources.files.text import Text
from ruleduck.sources.relation import Relation

TABLE_SUFFIX = ".tab"
BASKET_SUFFIX = ".basket"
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
    return _header_of_three_rows(sample, suffix) or _header_with_prefixes(sample, suffix)


def _header_of_three_rows(sample: Sequence[Row], suffix: str) -> Header | None:
    """The header, if the rows below the names give the columns' types and roles."""
    if len(sample) < 3:
        return None
    names, types, roles = map(cleaned_row, sample[:3])
    if not _may_be_types_and_roles(names, types, roles):
        return None
    type_words = {cell for cell in types if TYPE.fullmatch(cell)}
    if suffix == TABLE_SUFFIX:
        is_header = bool(type_words) or any(roles)
    else:  # Here letters such as c and d may well be items.
        is_new = type_words.isdisjoint(cell for row in [names, *sample[3:]] for cell in row)
        has_roles = len(roles) == len(names) > 1 and not all(len(cell) == 1 for cell in roles)
        is_header = is_new and has_roles and (bool(type_words) or "class" in roles)
    if not is_header:
        return None
    ignored = {place for place, role in enumerate(roles) if {"i", "ignore"} & set(role.split())}
    return Header(3, names, ignored, has_basket_column="basket" in types)


def _may_be_types_and_roles(names: Row, types: Row, roles: Row) -> bool:
    if len(types) != len(names) or reach(roles) > len(names):
        return False
    # A type may also be a list of values, with spaces between them.
    are_types = all(TYPE.fullmatch(cell) or " " in cell for cell in types if cell)
    return are_types and all(ROLE.fullmatch(word) for cell in roles for word in cell.split())


def _header_with_prefixes(sample: Sequence[Row], suffix: str) -> Header | None:
    """The header, if it is one row whose names start with their roles and types."""
    names = cleaned_row(sample[0])
    prefixed = set()
    ignored = set()
    for place, cell in enumerate(names):
        if match := PREFIXED_NAME.match(cell):
            prefixed.add(match[0])
            names[place] = match["name"]
            if "i" in match["prefix"]:
                ignored.add(place)
    fewest_prefixed = 1 if suffix == TABLE_SUFFIX else 2
    may_be_items = any(not prefixed.isdisjoint(row) for row in sample[1:])
    if len(prefixed) < fewest_prefixed or may_be_items:
        return None
    return Header(1, names, ignored)


def read_table(rows: Iterable[NumberedRow], header: Header, owner: str, reader: Reader) -> Relation:
    if header.has_basket_column:
        refused_formats.refuse(owner, "an Orange table with a basket column", refused_formats.SAVE)
    used = [place for place in range(len(header.names)) if place not in header.ignored]
    if not used:
        raise InputError(f"{owner} marks every column as ignored")

    # A row may end early. Unlike in other files, none is a total or a second header.
    body = filled_rows(islice(rows, header.n_rows, None), reader.skipped)
    data = (
        ["" if row[place].strip() in UNKNOWN else row[place] for place in used]
        for row in fitted(body, header.names, owner, is_ragged=True)
    )
    return grids.of_table([header.names[place] for place in used], data, owner, reader)


def read_baskets(text: Text, reader: Reader) -> Relation:
    """Each line is a basket, in which an item may have a count, as in `tea=2, bun`."""

    def baskets() -> Iterator[NumberedRow]:
        for line, row in text.rows(reader.settings.separator or ","):
            if any("|" in cell for cell in row):
                advice = "remove what follows the | on each line"
                refused_formats.refuse(text.name, "an Orange basket file with classes", advice)
            yield line, list(map(_item, row))

    layout = Layout(reader.settings.skip or 0, is_baskets=True)
    return grids.of_rows(baskets(), layout, text.name, reader)


def _item(cell: str) -> str:
    """The item of a cell, without its count. With a count of zero, there is none.

    >>> [_item(cell) for cell in ("tea=2", "tea=0", "size=large")]
    ['tea', '', 'size=large']
    """
    if match := COUNTED_ITEM.fullmatch(cell):
        return match["item"] if float(match["count"]) else ""
    return cell
