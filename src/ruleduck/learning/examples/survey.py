"""Takes stock of a source's columns: their kinds, their commonest values and their gaps."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ruleduck.db.templates import render
from ruleduck.learning.examples.conditions import NUMBERS, TIMES
from ruleduck.sources.columns import is_named_as_serial
from ruleduck.sources.plain_types import batches
from ruleduck.sources.relation import Relation, kind_of

MOST_VALUES = 1000
# A column of more values than this, and nearly as many as rows, names the rows.
FEW_VALUES = 20
NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Survey:
    """What one pass says about a column, over the rows that have a target."""

    name: str
    kind: str
    n_values: int
    n_filled: int
    is_whole: bool
    common: list[str]
    """The commonest values, if it may be a category."""
    gaps: list[list[float]]
    """For each cut, the values on either side."""

    @property
    def names_rows(self) -> bool:
        return self.n_values > max(FEW_VALUES, NEARLY_ALL * self.n_filled)

    @property
    def is_serial_number(self) -> bool:
        """Such a column says when a row was written, which in a sorted table tells the target."""
        is_unique = self.n_values == self.n_filled and self.names_rows
        return self.is_whole and is_unique and is_named_as_serial(self.name)


def has_order(kind: str) -> bool:
    return kind in NUMBERS or kind in TIMES


def survey(
    relation: Relation, names: Sequence[str], categories: Collection[str], n_rows: int, bins: int
) -> dict[str, Survey]:
    """A survey of each column. Those among `categories` list their values, whatever their kind."""
    types = relation.columns()
    # One statement serves the columns that have the same type, and are asked the same.
    alike = defaultdict(list)
    for name in names:
        alike[types[name], name in categories].append(name)

    surveys = {}
    for (type_name, is_category), group in alike.items():
        kind = kind_of(type_name)
        for batch in batches(group, n_rows):
            sql = render(
                "learning/survey",
                rows=relation.sql,
                columns=batch,
                kind=kind,
                is_float=type_name in ("FLOAT", "DOUBLE"),
                is_ordered=has_order(kind),
                most_values=MOST_VALUES if is_category or not has_order(kind) else 0,
                bins=bins,
            )
            rows = relation.session.run(sql, step="learning/survey").to_pylist()
            for name, row in zip(batch, rows, strict=True):
                has_nan = row.pop("has_nan")
                surveys[name] = Survey(name, "float" if has_nan else kind, **row)
    return {name: surveys[name] for name in names}
