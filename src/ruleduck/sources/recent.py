"""Narrows a table in a lake to the baskets that a window may need, by the range of their keys.

A basket that began before the window does not count, so older lines cannot simply be left out.
But keys mostly grow with time, and a Parquet file records the least and the greatest that it has.
So a filter on the keys keeps each recent basket whole, and passes over the old files.
"""

from dataclasses import dataclass, replace
from datetime import date, timedelta

from ruleduck.db.session import blaming
from ruleduck.db.templates import identifier, literal
from ruleduck.sources.relation import PLAIN_TYPE, Relation, is_time_type

# Lines count as recent from a day earlier for each time zone: the data's, and the window's.
ROOM_FOR_ZONES = timedelta(days=2)


@dataclass(frozen=True)
class Recent:
    """The conditions on a time and a key. They are in SQL that DataFusion also reads."""

    first: date
    time: str
    key: str

    def suits(self, rows: Relation) -> bool:
        """Text and numbers may not sort as the times that they stand for."""
        types = rows.columns()
        has_plain_key = types[self.key] == "VARCHAR" or PLAIN_TYPE.fullmatch(types[self.key])
        return is_time_type(types[self.time]) and bool(has_plain_key)

    @property
    def line_conditions(self) -> list[str]:
        """Each recent line meets one of these. Joined by OR, they would skip no file."""
        time = identifier(self.time)
        return [f"{time} >= {literal(self.first - ROOM_FOR_ZONES)}", f"{time} IS NULL"]

    def basket_conditions(self, recent_lines: Relation) -> list[str] | None:
        """Each line of a recent basket meets one of these. With no recent line, it is None."""
        key = identifier(self.key)
        ends = f"min({key})::VARCHAR AS low, max({key})::VARCHAR AS high"
        with blaming(f"cannot read {recent_lines.name}"):
            (found,) = recent_lines.session.rows(f"SELECT {ends} FROM {recent_lines.sql}")
        if found["low"] is None:
            return None
        in_range = f"{key} >= {literal(found['low'])} AND {key} <= {literal(found['high'])}"
        return [in_range, *(f"{key} IS NULL AND {each}" for each in self.line_conditions)]

    def narrowed(self, rows: Relation) -> Relation:
        """The rows of the recent baskets, and perhaps some more."""
        if not self.suits(rows):
            return rows
        conditions = self.basket_conditions(_meeting(rows, self.line_conditions))
        # With no recent line, the run needs them all to say what days there are.
        return _meeting(rows, conditions) if conditions else rows


def _meeting(rows: Relation, conditions: list[str]) -> Relation:
    selects = [f"FROM {rows.sql} WHERE {each}" for each in conditions]
    return replace(rows, sql=f"({' UNION ALL '.join(selects)})")
