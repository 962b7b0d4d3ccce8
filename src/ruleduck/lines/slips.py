"""Reports what looks like a slip among the items. It changes none of them."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

from ruleduck.errors import counted, listed
from ruleduck.journal import Journal, LeftOut
from ruleduck.settings.baskets import BasketSettings
from ruleduck.sources.missing import may_be_blank
from ruleduck.sources.relation import Relation

PLAIN_MARKS = str.maketrans("‘’ʼ´“”„–—‑−", "''''\"\"\"----")


def report_missing_items(lines: Relation, settings: BasketSettings, journal: Journal) -> None:
    n_missing = lines.count("item IS NULL")
    if n_missing and settings.shape in (None, "lines"):
        journal.left_out.append(LeftOut("no_item", n_missing))
        journal.notice(f"Found {counted(n_missing, 'row')} with no item.")


def survey_items(lines: Relation, settings: BasketSettings, journal: Journal) -> None:
    """Report what looks like a slip: a word for nothing, and one item in two spellings."""
    if lines.columns()["item"] != "VARCHAR":
        return
    found = lines.fetch(f"SELECT DISTINCT item FROM {lines.sql} WHERE item IS NOT NULL")
    names = found["item"].to_pylist()
    words = sorted(set(filter(may_be_blank, names)).difference(settings.exclude))
    if words and lines.is_text:
        journal.notice(f"Took {listed(words)} for an item; if it means none, give it to --missing.")
    report_case(names, journal, has_case=not settings.ignore_case)


def report_case(items: Iterable[str], journal: Journal, has_case: bool = True) -> None:
    """Report items that differ only by case, or by marks that look alike."""
    names = set(items)
    if has_case and (clashes := _clashes(names, str.lower)):
        journal.notice(
            f"Found {counted(len(clashes), 'item')} in more than one case, such as "
            f"{listed(min(clashes))}; --ignore-case merges them."
        )
    if clashes := _clashes(names, _plainly):
        journal.notice(
            f"Found {counted(len(clashes), 'item')} in spellings that look alike, such as "
            f"{listed(min(clashes))}; each spelling counts as an item."
        )


def _clashes(names: Collection[str], fold: Callable[[str], str]) -> list[list[str]]:
    """The groups of names that become the same when they are folded."""
    spellings = defaultdict(set)
    for name in names:
        if (folded := fold(name)) != name:
            spellings[folded].add(name)
            if folded in names:
                spellings[folded].add(folded)
    return [sorted(each) for each in spellings.values() if len(each) > 1]


def _plainly(name: str) -> str:
    return name if name.isascii() else unicodedata.normalize("NFKC", name.translate(PLAIN_MARKS))
