"""Chooses the values or the cuts that conditions on each column may name."""

import math
from collections.abc import Collection, Iterable
from datetime import UTC, datetime, timedelta

from ruleduck.errors import counted, listed
from ruleduck.journal import Journal
from ruleduck.learning.examples.coded import Column
from ruleduck.learning.examples.conditions import TIMES
from ruleduck.learning.examples.survey import MOST_VALUES, Survey, has_order

# A double cannot be rounded to a coarser unit than ten to this power.
LARGEST_POWER = 307


def choose_columns(
    surveys: Iterable[Survey], categories: Collection[str], journal: Journal
) -> list[Column]:
    """The columns that are of use. `categories` are those whose order means nothing."""
    columns = []
    naming_rows = []
    crowded = []
    for each in surveys:
        if has_order(each.kind) and each.name not in categories:
            columns.append(Column(each.name, each.kind, is_ordered=True, values=_cuts(each)))
        elif each.names_rows:
            naming_rows.append(each.name)
        else:
            columns.append(
                Column(each.name, each.kind, is_ordered=False, values=tuple(each.common))
            )
            if each.n_values > MOST_VALUES:
                crowded.append(each.name)
    if naming_rows:
        journal.notice(
            f"Left out {listed(naming_rows)}, as nearly every row has a value of its own."
        )
    if crowded:
        journal.notice(
            f"Conditions name only the {counted(MOST_VALUES, 'commonest value')} of "
            f"{listed(crowded)}."
        )
    return columns


def _cuts(column: Survey) -> tuple[str, ...]:
    if column.kind in TIMES:
        cuts = [_time_between(low, high, column.kind) for low, high in column.gaps]
    else:
        cuts = [_number_between(low, high, column.is_whole) for low, high in column.gaps]
    return tuple(dict.fromkeys(cuts))


def _time_between(low: float, high: float, kind: str) -> str:
    """A whole second near the middle of a gap, whose ends are in seconds since 1970.

    >>> _time_between(0, 86400, "date"), _time_between(0, 86400, "timestamp")
    ('1970-01-01', '1970-01-01 12:00:00')
    """
    seconds = max(low, (low + high) // 2)
    moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)
    if kind == "date":
        return moment.date().isoformat()
    if kind == "time":
        return moment.time().isoformat()
    if kind == "timestamp":
        return moment.replace(tzinfo=None).isoformat(" ")
    return moment.isoformat(" ")


def _number_between(low: float, high: float, is_whole: bool) -> str:
    """A short number near the middle of a gap, which is at least `low` and below `high`.

    >>> [_number_between(*gap, False) for gap in [(1.9, 3.0), (0.12, 0.13), (880, 1210)]]
    ['2.5', '0.125', '1000']
    >>> _number_between(2, 3, is_whole=True)
    '2'
    """
    are_neighbours = is_whole and high - low == 1
    cut = low if are_neighbours else _roundest(low, high)
    return repr(cut + 0.0).removesuffix(".0")  # Adding zero turns -0.0 into 0.0.


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits in the middle half of a gap, or else its lower end."""
    # Dividing first keeps the largest doubles from overflowing.
    middle = low / 2 + high / 2
    leeway = high / 4 - low / 4
    if not leeway:
        return low
    fewest_decimals = -math.ceil(math.log10(leeway)) - 1
    for n_decimals in range(max(fewest_decimals, -LARGEST_POWER), fewest_decimals + 4):
        rounded = round(middle, n_decimals)
        if abs(rounded - middle) <= leeway and rounded < high:
            return rounded
    return low
