"""Finds the columns that say which sale a row is part of: its store, time and basket."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ruleduck.db.templates import identifier
from ruleduck.lines.times import NUMBERED_TIMES
from ruleduck.loading.fitting import has_value
from ruleduck.settings.baskets import dated_column
from ruleduck.settings.source import LoadSettings
from ruleduck.sources.columns import bare, find_column, usual
from ruleduck.sources.relation import NESTED_TYPE, Relation, is_time_type


@dataclass(frozen=True, kw_only=True)
class Key:
    """SQL expressions that give the same values on a table's rows and on new ones."""

    shop: str
    """A hash of the store and the till."""
    date: str
    moment: str
    basket: str
    """The columns of the basket's key, as one text."""
    has_basket: str
    """Whether any of those columns has a value."""
    line: str
    """A hash of all that a row says."""
    item: str
    """A hash of what makes it the same line of a receipt, though its quantity or price changed."""
    is_dated: bool
    """Whether there is a column of dates or times."""
    is_keyed: bool
    """Whether there is a column of basket keys."""
    has_clock: bool
    """Whether the new rows have times of day."""

    @property
    def finds_receipts(self) -> bool:
        """Whether the rows can be sorted into sales at all, if only into those of a day."""
        return self.is_dated or self.is_keyed

    @property
    def is_by_day(self) -> bool:
        """Whether nothing tells one sale of a day from another."""
        return not self.is_keyed and not self.has_clock


@dataclass(frozen=True)
class _When:
    """SQL expressions for the time of a row. Without a column of times, they are NULL."""

    moment: str = "NULL"
    date: str = "NULL"
    unread_day: str | None = None
    """The column's text where it holds no date, if its type allows for that."""
    has_clock: bool = False


def check_named_columns(types: Mapping[str, str], owner: str, settings: LoadSettings) -> None:
    """Refuse a --basket or --time that is no column, unless it may be inside of one."""
    if any(map(NESTED_TYPE.fullmatch, types.values())):
        return
    for name in filter(None, [*settings.basket, settings.time]):
        column = name if name in types else dated_column(name) or name
        find_column(column, types, owner)


def key_of(rows: Relation, types: Mapping[str, str], settings: LoadSettings) -> Key:
    """Choose the key among the columns of `types`, which old and new rows can both take."""
    values = {name: _compared_value(name, type_name) for name, type_name in types.items()}

    def hashed(names: Sequence[str]) -> str:
        return f"hash({', '.join(values[name] for name in names) or 0})"

    time = _time_column(rows, types, settings)
    when = _When() if time is None else _when(rows, values[time], types[time])
    shops = usual("store", types) + usual("till", types)
    # The named basket may be a customer, who has several receipts, so a usual key counts as well.
    candidates = dict.fromkeys(_named(settings.basket, types) + usual("basket", types))
    baskets = [name for name in candidates if name not in (time, *shops) and has_value(rows, name)]
    basket_texts = [f"CAST({values[name]} AS VARCHAR)" for name in baskets]
    if when.unread_day:
        basket_texts.insert(0, when.unread_day)
    # Where a whole day is one receipt, equal items say little, so all columns must agree.
    items = usual("item", types) if baskets or when.has_clock else []
    return Key(
        shop=hashed(shops),
        date=when.date,
        moment=when.moment,
        basket=f"concat_ws(chr(31), {', '.join(basket_texts) or 'NULL'})",
        has_basket=" OR ".join(f"{identifier(name)} IS NOT NULL" for name in baskets) or "false",
        line=hashed(list(types)),
        item=hashed(items or list(types)),
        is_dated=time is not None,
        is_keyed=bool(baskets),
        has_clock=when.has_clock,
    )


def _compared_value(name: str, type_name: str) -> str:
    value = f"CAST({identifier(name)} AS {type_name})"
    # Version 0.1.0 kept the padding of a server's char(n).
    return f"rtrim({value})" if type_name == "VARCHAR" else value


def _named(wanted: Iterable[str | None], types: Mapping[str, str]) -> list[str]:
    """Return the columns that have one of these names, whatever its case and spacing."""
    bare_names = {bare(name) for name in wanted if name}
    return [name for name in types if bare(name) in bare_names]


def _time_column(rows: Relation, types: Mapping[str, str], settings: LoadSettings) -> str | None:
    """Return the first with a value of --time, a day(…) in --basket, and the usual names."""
    in_basket = [dated_column(name) for name in settings.basket]
    candidates = _named([settings.time], types) + _named(in_basket, types) + usual("time", types)
    return next((name for name in candidates if has_value(rows, name)), None)


def _when(rows: Relation, value: str, type_name: str) -> _When:
    moment = f"CAST({value} AS TIMESTAMP)" if is_time_type(type_name) else _read_moment(value)
    date = f"CAST({moment} AS DATE)"
    has_clock = rows.has_row(f"{moment} != {date}")
    if is_time_type(type_name):
        return _When(moment, date, has_clock=has_clock)
    # Days that are no dates, such as 1, 2 and 3, are still told apart and put in order.
    unread_day = f"if({moment} IS NULL, CAST({value} AS VARCHAR), NULL)"
    return _When(moment, f"coalesce(CAST({date} AS VARCHAR), {unread_day})", unread_day, has_clock)


def _read_moment(value: str) -> str:
    """Return the SQL for a number or a text as a timestamp, which is NULL where it is none."""
    text = f"CAST({value} AS VARCHAR)"
    number = f"TRY_CAST({text} AS DOUBLE)"
    numbered = " ".join(
        f"WHEN {number} BETWEEN {form.least} AND {form.most} "
        f"THEN TRY(({form.reading.format(number)})::TIMESTAMP)"
        for form in NUMBERED_TIMES
    )
    return f"CASE {numbered} ELSE TRY_CAST({text} AS TIMESTAMP) END"
