"""A test of one column, as text and as SQL, and the logic of several."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from ruleduck.db.templates import identifier, literal
from ruleduck.errors import quoted

IN = "in"
NOT_IN = "not in"
AT_MOST = "<="
ABOVE = ">"
OPPOSITES = {IN: NOT_IN, NOT_IN: IN, AT_MOST: ABOVE, ABOVE: AT_MOST}
# An operator is written so before a single value.
TEXT_SIGNS = {IN: "=", NOT_IN: "!=", AT_MOST: "<=", ABOVE: ">"}
SQL_SIGNS = TEXT_SIGNS | {NOT_IN: "<>"}
# A float is a number that was seen to hold NaN, which counts as missing.
NUMBERS = ("number", "float")
TIMES = {
    "date": "DATE",
    "time": "TIME",
    "timestamp": "TIMESTAMP",
    "zoned": "TIMESTAMP WITH TIME ZONE",
}


def sql_value(kind: str, value: str) -> str:
    """A value of a condition, as standard SQL.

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
    """A prefix that none of these names has, for names in SQL that must differ from them."""
    prefix = "_"
    while any(name.startswith(prefix) for name in names):
        prefix += "_"
    return prefix


def shown(word: str) -> str:
    """A name or a value, in quotes if it could be taken for a part of the rule.

    >>> print(*map(shown, ["own", "no checking", "<0"]))
    own "no checking" "<0"
    """
    return quoted(word) if re.search(r'[\s,(){}"=<>\x00-\x1f]|^$', word) else word


@dataclass(frozen=True)
class Condition:
    """A test of one column. One that names no values tests only whether there is a value.

    >>> print(Condition("age", "number", IN, (), or_missing=True))
    age is missing
    >>> print(Condition("age", "number", NOT_IN, ()))
    age is not missing
    """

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
        if len(values) > 1:
            test = f"{name} {self.operator} " + "{" + ", ".join(values) + "}"
        else:
            test = f"{name} {TEXT_SIGNS[self.operator]} {values[0]}"
        return f"({test} or missing)" if self.or_missing else test

    def sql(self) -> str:
        column = sql_column(self.column, self.kind)
        if not self.values:
            return f"{column} IS {'NULL' if self.or_missing else 'NOT NULL'}"
        values = [sql_value(self.kind, value) for value in self.values]
        if len(values) > 1:
            test = f"{column} {self.operator.upper()} ({', '.join(values)})"
        else:
            test = f"{column} {SQL_SIGNS[self.operator]} {values[0]}"
        return f"({test} OR {column} IS NULL)" if self.or_missing else test

    def negated(self) -> "Condition":
        return replace(self, operator=OPPOSITES[self.operator], or_missing=not self.or_missing)

    @property
    def is_impossible(self) -> bool:
        return self.operator == IN and not self.values and not self.or_missing

    def merged(self, other: "Condition") -> "Condition | None":
        """One condition that holds exactly where both do, if there is one.

        >>> above = Condition("age", "number", ABOVE, ("30",))
        >>> print(above.merged(replace(above, values=("40",))))
        age > 40
        >>> above.merged(replace(above, operator=AT_MOST, values=("40",))) is None
        True
        """
        if self.column != other.column:
            return None
        # This puts them in the order <=, >, in, not in, which halves the cases.
        first, second = sorted((self, other), key=lambda each: (each.operator, each.values))
        both = replace(first, or_missing=self.or_missing and other.or_missing)
        no_value = replace(both, operator=IN, values=())

        if first.operator == NOT_IN:
            return replace(both, values=tuple(sorted({*first.values, *second.values})))
        if first.operator == IN and second.operator == IN:
            return replace(both, values=tuple(v for v in first.values if v in second.values))
        if first.operator == IN:
            return replace(both, values=tuple(v for v in first.values if v not in second.values))
        # From here on the first is a cut, and the second is a cut or a test for a missing value.
        if not second.values:
            return both if second.operator == NOT_IN else no_value
        if first.operator != second.operator:
            return no_value if first._cut() <= second._cut() else None
        tighter = min if first.operator == AT_MOST else max
        return replace(both, values=tighter(first, second, key=Condition._cut).values)

    def _cut(self) -> tuple[float, str]:
        """What cuts are compared by. Times are in ISO form, so their text is in order."""
        (cut,) = self.values
        return (0, cut) if self.kind in TIMES else (float(cut), "")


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
