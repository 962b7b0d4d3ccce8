"""A test of one column, as text and as SQL, and the logic of several."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from ruleduck.db.templates import identifier
from ruleduck.errors import quoted
from ruleduck.sources.relation import literal

IN, NOT_IN, AT_MOST, ABOVE = "in", "not in", "<=", ">"
OPPOSITES = {IN: NOT_IN, NOT_IN: IN, AT_MOST: ABOVE, ABOVE: AT_MOST}
# The kinds of column. A float is a number that was seen to hold NaN, which counts as missing.
NUMBERS = ("number", "float")
TIMES = {
    "date": "DATE",
    "time": "TIME",
    "timestamp": "TIMESTAMP",
    "zoned": "TIMESTAMP WITH TIME ZONE",
}


def sql_value(kind: str, value: str) -> str:
    """
    >>> sql_value("text", "it's"), sql_value("date", "2026-01-31"), sql_value("number", "2.5")
    ("'it''s'", "DATE '2026-01-31'", '2.5')
    """
    if kind in TIMES:
        return f"{TIMES[kind]} {literal(value)}"
    if kind == "text":
        return literal(value)
    if re.fullmatch(r"-?[\d.]+(e[-+]?\d+)?|true|false", value):
        return value.upper()
    return f"CAST({literal(value)} AS DOUBLE PRECISION)"


def sql_column(name: str, kind: str) -> str:
    column = identifier(name)
    return f"NULLIF({column}, {sql_value(kind, 'NaN')})" if kind == "float" else column


def fresh_prefix(names: Collection[str]) -> str:
    """For names in SQL that must differ from these."""
    prefix = "_"
    while any(name.startswith(prefix) for name in names):
        prefix += "_"
    return prefix


def shown(word: str) -> str:
    """In quotes, if it could be taken for a part of the rule.

    >>> print(*map(shown, ["own", "no checking", "<0"]))
    own "no checking" "<0"
    """
    return quoted(word) if re.search(r'[\s,(){}"=<>\x00-\x1f]|^$', word) else word


@dataclass(frozen=True)
class Condition:
    """`in` no values, or missing, is "is missing"; `not in` no values is "is not missing"."""

    column: str
    kind: str
    operator: str
    values: tuple[str, ...]
    or_missing: bool = False

    def __str__(self) -> str:
        name = shown(self.column)
        if not self.values:
            return f"{name} is {'missing' if self.or_missing else 'not missing'}"
        values = [shown(value) if self.kind == "text" else value for value in self.values]
        test = self._comparison(name, values, self.operator + " {{{}}}", "!=")
        return f"({test} or missing)" if self.or_missing else test

    def sql(self) -> str:
        column = sql_column(self.column, self.kind)
        if not self.values:
            return f"{column} IS {'NULL' if self.or_missing else 'NOT NULL'}"
        values = [sql_value(self.kind, value) for value in self.values]
        test = self._comparison(column, values, self.operator.upper() + " ({})", "<>")
        return f"({test} OR {column} IS NULL)" if self.or_missing else test

    def _comparison(self, column: str, values: list[str], among: str, unequal: str) -> str:
        if len(values) > 1:
            return f"{column} {among.format(', '.join(values))}"
        sign = {IN: "=", NOT_IN: unequal}.get(self.operator, self.operator)
        return f"{column} {sign} {values[0]}"

    def negated(self) -> "Condition":
        return replace(self, operator=OPPOSITES[self.operator], or_missing=not self.or_missing)

    @property
    def is_impossible(self) -> bool:
        return self.operator == IN and not self.values and not self.or_missing

    def merged(self, other: "Condition") -> "Condition | None":
        """One condition that holds exactly where both do, if there is one."""
        if self.column != other.column:
            return None
        first, second = sorted((self, other), key=lambda each: (each.operator, each.values))
        both = replace(first, or_missing=self.or_missing and other.or_missing)
        operators = first.operator, second.operator
        if operators == (NOT_IN, NOT_IN):
            return replace(both, values=tuple(sorted({*first.values, *second.values})))
        if first.operator == IN:
            kept = (v for v in first.values if (v in second.values) == (second.operator == IN))
            return replace(both, values=tuple(kept))
        if not second.values:
            return both if second.operator == NOT_IN else replace(both, operator=IN, values=())
        if operators == (AT_MOST, ABOVE):
            is_empty = first._cut() <= second._cut()
            return replace(both, operator=IN, values=()) if is_empty else None
        tighter = min if first.operator == AT_MOST else max
        return replace(both, values=tighter(first, second, key=Condition._cut).values)

    def _cut(self) -> tuple[float, str]:
        """Times are in ISO form, so their text is in order."""
        return (0, self.values[0]) if self.kind in TIMES else (float(self.values[0]), "")


Conjunction = tuple[Condition, ...]


def simplified(conditions: Iterable[Condition]) -> Conjunction:
    """The same test, with each column's conditions merged as far as they can be."""
    kept: list[Condition] = []
    for condition in conditions:
        for place, earlier in enumerate(kept):
            if both := earlier.merged(condition):
                kept = list(simplified([*kept[:place], both, *kept[place + 1 :]]))
                break
        else:
            kept.append(condition)
    return tuple(kept)


def is_impossible(conditions: Iterable[Condition]) -> bool:
    return any(each.is_impossible for each in simplified(conditions))


def text_of(conditions: Conjunction) -> str:
    return " and ".join(map(str, conditions))


def sql_of(conditions: Conjunction) -> str:
    return " AND ".join(each.sql() for each in conditions) or "1 = 1"
