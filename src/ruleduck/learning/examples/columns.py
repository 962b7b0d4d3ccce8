"""Surveys a source's columns, and chooses the values and cuts of each."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from ruleduck.db.templates import identifier, render
from ruleduck.errors import InputError, counted, listed, quoted
from ruleduck.journal import Journal
from ruleduck.learning.examples.coded import Column
from ruleduck.learning.examples.conditions import NUMBERS, TIMES
from ruleduck.learning.examples.kinds import batches, filled_column, kind_of, refuse_stray_date
from ruleduck.settings.learning import ExampleSettings
from ruleduck.settings.source import SourceSettings
from ruleduck.sources import values
from ruleduck.sources.columns import SOURCE_FILE, bare, find_columns, is_code
from ruleduck.sources.relation import Relation

MOST_VALUES = 1000
# A column of more values than this, and nearly as many as rows, names the rows.
FEW_VALUES, NEARLY_ALL = 20, 0.9
SERIAL_NAME = re.compile(
    r"(?i:(^|[\s_.-])(no|nr|num|number|#)\.?$|^(invoice|order|receipt|ticket|customer|member)$)"
    r"|[a-z](No|Nr|Num|Number|#)$"
)
LOOKS = {
    "dates": r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](\d\d?|[A-Za-z]{3})[-/. ]\d{2,4})([T ].*)?",
    "numbers": r"[-$€£]{0,2}(0|[1-9]\d*)([.,]\d+)*( ?€)?",
    "percentages": r"-?\d+([.,]\d+)? ?%",
}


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


def usable_names(relation: Relation, settings: ExampleSettings, target: str | None) -> list[str]:
    types = relation.columns()
    chosen = find_columns(settings.column, types, relation.name)
    ignored = {target, *find_columns(settings.ignore_column, types, relation.name)}
    return [
        name for name in chosen or types if name not in ignored and (chosen or name != SOURCE_FILE)
    ]


def survey(
    relation: Relation, listing: Mapping[str, bool], n_rows: int, bins: int
) -> dict[str, Survey]:
    """`listing` has the columns, each with whether to list its values even if it has an order."""
    types, alike, found = relation.columns(), defaultdict(list), {}
    for name, is_listed in listing.items():
        alike[types[name], is_listed].append(name)
    for (type_name, is_listed), names in alike.items():
        kind = kind_of(type_name)
        is_ordered = kind in (*NUMBERS, *TIMES)
        for batch in batches(names, n_rows):
            sql = render(
                "learning/survey",
                rows=relation.sql,
                columns=batch,
                kind=kind,
                is_float=type_name in ("FLOAT", "DOUBLE"),
                is_ordered=is_ordered,
                most_values=MOST_VALUES if is_listed or not is_ordered else 0,
                bins=bins,
            )
            rows = relation.session.run(sql, step="learning/survey").to_pylist()
            for name, row in zip(batch, rows, strict=True):
                found[name] = Survey(name, "float" if row.pop("has_nan") else kind, **row)
    return {name: found[name] for name in listing}


def choose_columns(
    surveys: Iterable[Survey], categories: Iterable[str], journal: Journal
) -> list[Column]:
    """`categories` are the columns whose order means nothing."""
    columns, naming, crowded, unordered = [], [], [], set(categories)
    for each in surveys:
        if each.kind in (*NUMBERS, *TIMES) and each.name not in unordered:
            cuts = dict.fromkeys(
                cut_between(low, high, each.kind, each.is_whole) for low, high in each.gaps
            )
            columns.append(Column(each.name, each.kind, True, tuple(cuts)))
        elif each.names_rows:
            naming.append(each.name)
        else:
            columns.append(Column(each.name, each.kind, False, tuple(each.common)))
            crowded += [each.name] * (each.n_values > MOST_VALUES)
    if naming:
        journal.notice(f"Left out {listed(naming)}, as nearly every row has a value of its own.")
    if crowded:
        journal.notice(
            f"Conditions name only the {counted(MOST_VALUES, 'commonest value')} of "
            f"{listed(crowded)}."
        )
    return columns


def look_of(column: Survey, settings: SourceSettings) -> str | None:
    """Which of `LOOKS` a column of many different texts has, unless it is to stay text."""
    is_kept = bare(column.name) in map(bare, settings.keep_text)
    if column.kind != "text" or column.n_values <= FEW_VALUES or is_kept:
        return None
    for look, pattern in LOOKS.items():
        n_alike = sum(bool(re.fullmatch(pattern, each)) for each in column.common)
        if n_alike > NEARLY_ALL * len(column.common):
            return look
    return None


def check_text(
    relation: Relation, column: Survey, is_file: bool, settings: SourceSettings, journal: Journal
) -> None:
    """Amounts or dates must not turn into a thousand categories unnoticed, as by one stray cell."""
    look = look_of(column, settings)
    if look is None:
        return
    try:
        if is_file or not is_code(column.name):
            _refuse_strays(relation, column.name, look, settings)
    except InputError as error:
        raise InputError(f"{error}, or --keep-text if these are names") from None
    journal.notice(
        f"Took the {look} in {quoted(column.name)} for names, as they are text; "
        "to give them an order, cast them with --query."
    )


def is_serial_number(column: Survey) -> bool:
    """Such a column says when a row was written, which in a sorted table gives the target away."""
    is_unique = column.n_values == column.n_filled and column.names_rows
    return column.is_whole and is_unique and bool(SERIAL_NAME.search(column.name))


def _refuse_strays(relation: Relation, name: str, look: str, settings: SourceSettings) -> None:
    filled = filled_column(relation, name)
    if look == "dates" and values.stray_date(filled, name, settings)[0]:
        refuse_stray_date(filled, name, settings)
    if look == "numbers":
        # 007 makes a column one of codes, and so does C536379 if its name says that it may be.
        odd = r"^\D*$" if is_code(name) else r"[^\d.,]"
        found = f"SELECT bool_or(regexp_matches({identifier(name)}, '{odd}')) FROM {filled.sql}"
        if relation.session.value(found):
            values.refuse_stray_text(filled, name, settings)


def cut_between(low: float, high: float, kind: str, is_whole: bool) -> str:
    """A short value near the middle of a gap, which is at least `low` and below `high`.

    >>> [cut_between(*gap, "number", False) for gap in [(1.9, 3.0), (0.12, 0.13), (880, 1210)]]
    ['2.5', '0.125', '1000']
    >>> cut_between(2, 3, "number", True), cut_between(0, 86400, "date", True)
    ('2', '1970-01-01')
    """
    middle = low / 2 + high / 2
    if kind in TIMES:
        moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=max(low, middle // 1))
        if kind in ("date", "time"):
            return (moment.date() if kind == "date" else moment.time()).isoformat()
        return (moment if kind == "zoned" else moment.replace(tzinfo=None)).isoformat(" ")
    cut, reach = low, high / 4 - low / 4
    if reach and not (is_whole and high - low == 1):
        coarsest = -math.ceil(math.log10(reach)) - 1
        rounded = (round(middle, digits) for digits in range(max(coarsest, -307), coarsest + 4))
        cut = next((each for each in rounded if abs(each - middle) <= reach and each < high), low)
    return repr(cut + 0.0).removesuffix(".0")
