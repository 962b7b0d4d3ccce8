"""Finds the columns that say which sale a row is part of: its store, time and basket."""

from collections.abc import Mapping
from dataclasses import dataclass

from ruleduck.db.templates import identifier
from ruleduck.lines.times import NUMBERED_TIMES
from ruleduck.loading.columns import has_value
from ruleduck.settings.baskets import dated_column
from ruleduck.settings.source import LoadSettings
from ruleduck.sources.columns import bare, find_column, usual
from ruleduck.sources.relation import NESTED_TYPE, Relation


@dataclass(frozen=True, kw_only=True)
class Key:
    """SQL expressions that give the same values on a table's rows and on new ones."""

    shop: str
    date: str
    moment: str
    basket: str
    has_basket: str
    line: str
    """A hash of all that a row says."""
    item: str
    """A hash of what makes it the same line of a receipt, though its quantity or price changed."""
    is_dated: bool
    is_keyed: bool
    has_clock: bool
    """Whether the new rows have times of day."""

    @property
    def is_by_day(self) -> bool:
        """Whether nothing tells one sale of a day from another."""
        return not self.is_keyed and not self.has_clock


def check_named_columns(types: Mapping[str, str], owner: str, settings: LoadSettings) -> None:
    """Refuse a --basket or --time that is no column, unless it may be inside of one."""
    if not any(map(NESTED_TYPE.fullmatch, types.values())):
        for name in filter(None, [*settings.basket, settings.time]):
            find_column(name if name in types else dated_column(name) or name, types, owner)


def key_of(rows: Relation, types: Mapping[str, str], settings: LoadSettings) -> Key:
    """`types` has the columns that can be compared, each with a type that both sides can take."""
    cast = {name: f"CAST({identifier(name)} AS {type_name})" for name, type_name in types.items()}
    for name, type_name in types.items():
        if type_name == "VARCHAR":  # The first release kept the padding of a server's char(n).
            cast[name] = f"rtrim({cast[name]})"

    def filled(names: list[str]) -> list[str]:
        """Those that the new rows have a value in."""
        return [name for name in names if has_value(rows, name)]

    def named(*wanted: str | None) -> list[str]:
        return [name for name in types if bare(name) in map(bare, filter(None, wanted))]

    def hashed(names: list[str]) -> str:
        return f"hash({', '.join(cast[name] for name in names) or 0})"

    times = named(settings.time) + named(*map(dated_column, settings.basket)) + usual("time", types)
    time = next(iter(filled(times)), None)
    shops = usual("store", types) + usual("till", types)
    # The named basket may be a customer, who has several receipts, so a usual key counts as well.
    baskets = dict.fromkeys(named(*settings.basket) + usual("basket", types))
    keys = filled([name for name in baskets if name != time and name not in shops])
    texts = [f"CAST({cast[name]} AS VARCHAR)" for name in keys]

    moment, date, has_clock = "NULL", "NULL", False
    if time is not None:
        moment = _moment(cast[time], types[time])
        date = f"CAST({moment} AS DATE)"
        has_clock = bool(len(rows.fetch(f"FROM {rows.sql} WHERE {moment} != {date} LIMIT 1")))
        if not types[time].startswith(("DATE", "TIMESTAMP")):
            # Days that are no dates, such as 1, 2 and 3, are still told apart and put in order.
            unread = f"if({moment} IS NULL, CAST({cast[time]} AS VARCHAR), NULL)"
            date = f"coalesce(CAST({date} AS VARCHAR), {unread})"
            texts.insert(0, unread)
    items = usual("item", types) if keys or has_clock else []
    return Key(
        shop=hashed(shops),
        date=date,
        moment=moment,
        basket=f"concat_ws(chr(31), {', '.join(texts) or 'NULL'})",
        has_basket=" OR ".join(f"{identifier(name)} IS NOT NULL" for name in keys) or "false",
        line=hashed(list(types)),
        item=hashed(items or list(types)),
        is_dated=time is not None,
        is_keyed=bool(keys),
        has_clock=has_clock,
    )


def _moment(column: str, type_name: str) -> str:
    """The SQL for a column as a timestamp, which is NULL where it holds none."""
    if type_name.startswith(("DATE", "TIMESTAMP")):
        return f"CAST({column} AS TIMESTAMP)"
    text = f"CAST({column} AS VARCHAR)"
    number = f"TRY_CAST({text} AS DOUBLE)"
    numbered = " ".join(
        f"WHEN {number} BETWEEN {form.least} AND {form.most} "
        f"THEN TRY(({form.reading.format(number)})::TIMESTAMP)"
        for form in NUMBERED_TIMES
    )
    return f"CASE {numbered} ELSE TRY_CAST({text} AS TIMESTAMP) END"
