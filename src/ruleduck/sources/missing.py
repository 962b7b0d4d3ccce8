"""The words that stand for a missing value."""

import re

from ruleduck.db.templates import identifier, literal
from ruleduck.settings.source import SourceSettings
from ruleduck.sources.relation import Relation

# In a file, these are missing in every column, unless `--missing` gives others.
USUAL_WORDS = ("NULL", "\\N", "#N/A", "NaN")
# These may be names: NA is a region, and None is a topping. But among numbers, dates or flags,
# they can only mean that there is none. It is a pattern, since DuckDB plans a long IN as a join,
# and hundreds of joins take minutes.
BLANK = "(?i)|[-?]|#?n/a|na|nan|none|null"


def missing_words(settings: SourceSettings) -> tuple[str, ...]:
    return tuple(settings.missing) or USUAL_WORDS


def may_be_blank(value: object) -> bool:
    """Whether a value would be missing if it stood among numbers.

    >>> [word for word in ("n/a", "NA", "nail", "", "-", "-1") if may_be_blank(word)]
    ['n/a', 'NA', '', '-']
    """
    return isinstance(value, str) and bool(re.fullmatch(BLANK, value))


def is_blank(name: str) -> str:
    """The SQL that tests a column of numbers, dates or flags for such a word."""
    return f"regexp_full_match(CAST({identifier(name)} AS VARCHAR), {literal(BLANK)})"


def unless_blank(sql: str, name: str) -> str:
    """The SQL for a value, or for NULL where a column is blank."""
    return f"CASE WHEN NOT {is_blank(name)} THEN {sql} END"


def filled_column(relation: Relation, name: str) -> Relation:
    """One column of text, with NULL for its blanks."""
    return relation.select({name: unless_blank(identifier(name), name)})
