"""Finds the columns of text whose type is plain to see, for many columns at a time.

The others take a closer look, in `values`, which costs a tenth of a second a column.
"""

from collections.abc import Iterable, Sequence
from typing import Literal

from ruleduck.db.templates import identifier, literal, render
from ruleduck.settings.source import SourceSettings
from ruleduck.sources.columns import bare
from ruleduck.sources.missing import BLANK
from ruleduck.sources.relation import Relation, planning

PlainType = Literal["BIGINT", "DOUBLE", "BOOLEAN", "TIME", "percentage", "VARCHAR"]

# The key is `--decimal`. Before three digits, only that mark is sure not to be one for thousands.
PERCENTAGES = {
    ".": r"[-+]?\d+(\.\d+|,\d\d?)? ?%",
    ",": r"[-+]?\d+(,\d+|\.\d\d?)? ?%",
}
SAMPLED_ROWS = 200
# A table of no more rows than this is as quick to read whole as to sample first.
FEW_ROWS = 2000
# One statement takes as many columns as have this many cells.
BATCH_CELLS = 500_000


def find(
    relation: Relation, names: Iterable[str], settings: SourceSettings, *, has_blanks: bool = False
) -> dict[str, PlainType | None]:
    """The type of each of these columns that is text and need not stay so, or None if it is unsure.

    With `has_blanks`, words such as `NA` are missing values, and do not make a column one of text.
    """
    stored_types = relation.columns()
    kept_text = set(map(bare, settings.keep_text))
    texts = [n for n in names if stored_types[n] == "VARCHAR" and bare(n) not in kept_text]
    if not texts:
        return {}
    blank = BLANK if has_blanks else None
    n_rows = relation.count()

    settled: dict[str, PlainType | None] = {}
    if n_rows > FEW_ROWS:
        # More rows cannot make text plain, nor remove the need for a closer look.
        sampled = _types(relation, texts, settings, blank, SAMPLED_ROWS, is_sample=True)
        settled = {name: found for name, found in sampled.items() if found in ("VARCHAR", None)}
        may_be_whole = [name for name, found in sampled.items() if found == "BIGINT"]
        settled |= dict.fromkeys(_wholes(relation, may_be_whole), "BIGINT")
    unsettled = [name for name in texts if name not in settled]
    settled |= _types(relation, unsettled, settings, blank, n_rows, is_sample=False)
    return {name: settled.get(name, "VARCHAR") for name in texts}


def cast(name: str, plain_type: PlainType, settings: SourceSettings) -> str:
    """The SQL that gives a column its plain type."""
    if plain_type == "percentage":
        return as_fraction(name, settings)
    return f"TRY_CAST({identifier(name)} AS {plain_type})"


def as_fraction(name: str, settings: SourceSettings) -> str:
    """The SQL that reads 5% as 0.05, and gives NULL for what is no percentage."""
    cell = f"CAST({identifier(name)} AS VARCHAR)"
    number = f"TRY_CAST(replace(rtrim({cell}, ' %'), ',', '.') || 'e-2' AS DOUBLE)"
    pattern = literal(PERCENTAGES[settings.decimal or "."])
    return f"CASE WHEN regexp_full_match({cell}, {pattern}) THEN {number} END"


def batches(names: Sequence[str], n_rows: int) -> list[Sequence[str]]:
    """The columns in groups, each small enough for `sources/stacked` to take at once."""
    size = max(BATCH_CELLS // max(n_rows, 1), 1)
    return [names[start : start + size] for start in range(0, len(names), size)]


def _types(
    relation: Relation,
    names: Sequence[str],
    settings: SourceSettings,
    blank: str | None,
    n_rows: int,
    *,
    is_sample: bool,
) -> dict[str, PlainType | None]:
    """What the first rows say of each column. One with no value in them is left out."""
    mark = settings.decimal or "."
    types: dict[str, PlainType | None] = {}
    for batch in batches(names, n_rows):
        sql = render(
            "sources/plain_types",
            rows=relation.sql,
            columns=batch,
            most=n_rows if is_sample else None,
            blank=blank,
            mark=mark,
            percentage=PERCENTAGES[mark],
        )
        with planning(relation.session, len(batch)):
            types |= {batch[row["place"]]: row["type"] for row in relation.session.rows(sql)}
    return types


def _wholes(relation: Relation, names: Sequence[str]) -> list[str]:
    """Those that hold only whole numbers. For keys, this is far quicker than a DISTINCT."""
    if not names:
        return []
    with planning(relation.session, len(names)):
        answers = relation.session.value(render("sources/wholes", rows=relation.sql, columns=names))
    return [name for name, is_whole in zip(names, answers, strict=True) if is_whole]
