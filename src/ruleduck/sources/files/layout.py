"""Finds where the data starts, and what form it has, from the first rows of a file or a sheet."""

from collections.abc import Sequence
from dataclasses import dataclass

from ruleduck.errors import InputError
from ruleduck.settings.source import SourceSettings
from ruleduck.sources.columns import usual
from ruleduck.sources.files import headers
from ruleduck.sources.files.cells import Row, cleaned_row, reach
from ruleduck.sources.files.doubtful_baskets import refuse_doubtful_baskets

SAMPLED_ROWS = 1000
MOST_LONE_TITLES = 3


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


def find_layout(sample: Sequence[Row], settings: SourceSettings, owner: str) -> Layout:
    n_above = settings.skip or 0
    # Only the rows that hold something are judged. `places` says where each is in the sample.
    places = [place for place, row in enumerate(sample) if place >= n_above and reach(row)]
    if places and sample[places[0]][0].startswith("sep="):
        n_above = places.pop(0) + 1
    rows = [cleaned_row(sample[place]) for place in places]
    if not rows:
        raise InputError(f"{owner} is empty")

    header_at = _find_header(rows, settings)
    if header_at is not None:
        header = rows[header_at]
        heads_lists = header_at == 0 and len(header) == 1 and any(len(row) > 1 for row in rows)
        if settings.shape == "baskets" or heads_lists:
            return Layout(n_above=places[header_at] + 1, is_baskets=True)
        return Layout(
            n_above=places[header_at],
            header=header,
            is_ragged=settings.shape == "columns" or headers.counts_items(header),
            has_units=headers.starts_with_units(rows[header_at + 1 :]),
        )

    if n_titles := _count_titles(rows, places):
        rows = rows[n_titles:]
        n_above = places[n_titles]
    is_table = bool(settings.named_columns()) or settings.shape not in (None, "baskets", "lists")
    if not is_table and settings.shape != "baskets":
        refuse_doubtful_baskets(rows, owner)
    return Layout(n_above, is_baskets=not is_table)


def _find_header(rows: Sequence[Row], settings: SourceSettings) -> int | None:
    """Which of the rows is the header, if one is."""
    if settings.header == "no":
        return None
    if settings.shape != "baskets":
        place = headers.find_by_names(rows, settings)
        if place is None:
            place = headers.find_by_looks(rows)
        if place is not None:
            return place
    is_lone_heading = reach(rows[0]) == 1 and usual("item", rows[0])  # Such as "Items".
    return 0 if settings.header == "yes" or is_lone_heading else None


def _count_titles(rows: Sequence[Row], places: Sequence[int]) -> int:
    """With no header to go by, titles are comments, or lone cells above the only blank rows."""
    n_comments = next((at for at, row in enumerate(rows) if not row[0].startswith("# ")), 0)
    after_blanks = [at for at in range(1, len(places)) if places[at] > places[at - 1] + 1]
    if len(after_blanks) != 1 or after_blanks[0] > MOST_LONE_TITLES:
        return n_comments
    n_titles = after_blanks[0]
    if all(_is_title(row, body=rows[n_titles:]) for row in rows[:n_titles]):
        return max(n_comments, n_titles)
    return n_comments


def _is_title(row: Row, body: Sequence[Row]) -> bool:
    """Whether a row is one cell of several words, which is no item of the rows below."""
    return reach(row) == 1 and " " in row[0] and headers.are_new(row[:1], body, header=())
