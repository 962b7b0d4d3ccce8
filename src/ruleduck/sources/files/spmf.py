"""Reads the format of SPMF and FIMI: a basket a line, as numbers with spaces between them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from ruleduck.settings.source import SourceSettings
from ruleduck.sources.files import grids, refused_formats
from ruleduck.sources.files.cells import NumberedRow, Row
from ruleduck.sources.files.layout import SAMPLED_ROWS, find_layout
from ruleduck.sources.files.reader import Reader
from ruleduck.sources.files.text import Text
from ruleduck.sources.relation import Relation

SAMPLED_LINES = 20
COMMENT_MARKS = ("#", "%", "@")
ITEM_NAME = re.compile(r"@ITEM=(?P<item>\d+)=(?P<name>.*)")
BASKET = re.compile(r"[0-9 ]+")
# Such a line has the items, their total utility, each one's utility, and perhaps a period.
WITH_UTILITIES = re.compile(r"(?P<items>[0-9 ]+): ?-?[\d.]+ ?:(?P<utilities>[-\d. ]+)(:\d+)?")
PLAIN = "give a line for each basket, with only its items"
# These relatives of the format are known by what each of their lines looks like.
UNREAD: dict[refused_formats.Format, str] = {
    ("a list of patterns that SPMF found", "give the baskets that it mined"): (
        r".* #(SUP|UTIL|CONF): ?\d.*"
    ),
    ("an SPMF sequence database", PLAIN): (
        r"(?=.* -1 )[-\d <>\[\]]+ -2( +SUtility:.*)?|(?=\d)[-\d ]+ -1"
    ),
    ("an SPMF file with timestamps", PLAIN): r"[0-9 ]+\|\d+",
    ("an SPMF file with probabilities", PLAIN): r"(\d+\([\d.]+\) *)+",
}


def is_spmf(text: Text, settings: SourceSettings) -> bool:
    """Whether the file is baskets in this format. One in a related format is refused."""
    skip = settings.skip or 0
    sample = _data_lines(text, skip)
    has_spaces = any(" " in line for line in sample)
    if has_spaces and not settings.named_columns():
        _refuse_relatives(sample, text.name)
    if settings.separator not in (None, " ") or settings.header == "yes" or not sample:
        return False
    is_declared = text.start().startswith(("@CONVERTED_FROM", "@ITEM="))
    if not ((has_spaces or is_declared) and all(map(_is_data, sample))):
        return False
    return all(map(_is_data, _data_lines(text, skip, SAMPLED_ROWS)))


def read(text: Text, reader: Reader) -> Relation:
    """A list of items for each line, or if the file names its items, a row for each of them."""
    skip = reader.settings.skip or 0
    if any(map(_has_utilities, _data_lines(text, skip))):
        reader.notices.append(f"Read the items of {text.name}, and not SPMF's utilities.")
    if names := _item_names(text, skip):
        lines = _named_lines(text, skip, names, reader.basket_numbers)
        return grids.of_table(("basket", "item", "name"), lines, text.name, reader)

    sample = [row for _, row in islice(_rows(text, skip, Counter()), skip + SAMPLED_ROWS)]
    layout = find_layout(sample, reader.settings, text.name)
    return grids.of_rows(_rows(text, skip, reader.skipped), layout, text.name, reader)


def _named_lines(
    text: Text, skip: int, names: Mapping[str, str], basket_numbers: Iterator[int]
) -> Iterator[Row]:
    """A row for each item of each basket, with the item's name."""
    for line, items in _rows(text, skip, Counter()):
        if line > skip and items:
            basket = str(next(basket_numbers))
            for item in items:
                yield basket, item, names.get(item, "")


def _data_lines(text: Text, skip: int, most: int = SAMPLED_LINES) -> list[str]:
    """The first lines that are not blank or comments. Thousands of names may come before them."""
    lines = map(str.strip, islice(text.lines(), skip, None))
    data = (line for line in lines if line and not line.startswith(COMMENT_MARKS))
    return list(islice(data, most))


def _refuse_relatives(sample: Sequence[str], owner: str) -> None:
    for (name, advice), pattern in UNREAD.items():
        if all(re.fullmatch(pattern, line) for line in sample):
            refused_formats.refuse(owner, name, advice)
    if len(sample) > 3 and all(map(_is_quest_line, sample)):
        refused_formats.refuse(owner, "raw output of IBM's Quest generator", PLAIN)


def _is_quest_line(line: str) -> bool:
    """Whether it is a basket's number twice over, how many items follow, and the items."""
    match line.split():
        case [customer, basket, n_items, *items] if items:
            return customer == basket and n_items == str(len(items))
    return False


def _is_data(line: str) -> bool:
    return bool(BASKET.fullmatch(line)) or _has_utilities(line)


def _has_utilities(line: str) -> bool:
    match = WITH_UTILITIES.fullmatch(line)
    return match is not None and len(match["items"].split()) == len(match["utilities"].split())


def _item_names(text: Text, skip: int) -> dict[str, str]:
    """Names may come anywhere, but only a file that starts with some such line is searched."""
    if not any(line.startswith("@") for line in text.first_lines(skip)[skip:]):
        return {}
    matches = map(ITEM_NAME.match, islice(text.lines(), skip, None))
    return {match["item"]: match["name"].strip() for match in matches if match}


def _rows(text: Text, skip: int, skipped: Counter[str]) -> Iterator[NumberedRow]:
    """Each line's items, with its number. Comments are left out, unless they are to be skipped."""
    for number, line in enumerate(text.lines(), 1):
        if number > skip and line.lstrip().startswith(COMMENT_MARKS):
            skipped["comment"] += 1
        elif ":" in line and WITH_UTILITIES.fullmatch(line.strip()):
            yield number, line.partition(":")[0].split()
        else:
            yield number, line.split()
