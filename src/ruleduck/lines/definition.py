"""Applies the basket's definition: which items and baskets count, and what items are called."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import pyarrow as pa

from ruleduck.db.session import Session, blaming
from ruleduck.db.templates import render
from ruleduck.errors import InputError, counted, listed, quoted, suggestion
from ruleduck.journal import Journal, LeftOut
from ruleduck.lines import special_baskets
from ruleduck.lines.keys import key_names
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.mining import Settings
from ruleduck.sources.missing import may_be_blank
from ruleduck.sources.relation import Relation, keep

WORDING = {
    "returns": "{baskets} of nothing but returns ({rows})",
    "too_large": "{baskets} of more than {most} items ({rows})",
    "not_positive": "{rows} in {changed}, of items whose quantity comes to zero or less",
    "excluded": "{rows} in {changed} by --exclude",
    "not_included": "{rows} in {changed} by --include",
}
SUGGESTED_FROM = 20_000
PLAIN_MARKS = str.maketrans("‘’ʼ´“”„–—‑−", "''''\"\"\"----")


# A return, or a line with no quantity. A basket that has neither needs no netting.
IS_UNSOLD = "quantity < 1e-9 OR (quantity IS NULL AND item IS NOT NULL)"


class Defined(NamedTuple):
    lines: Relation
    """Those that count. They are the very lines that were given if nothing is left out."""
    labels: pa.Table | None
    catalog: str | None
    """A scratch table of the items' spellings, if any option needed one."""
    removed: Relation | None = None
    """The lines of the baskets that were left out whole."""


def define(
    lines: Relation,
    settings: BasketSettings,
    journal: Journal,
    spellings: str | None = None,
    product_labels: str | None = None,
) -> Defined:
    """It saves a pass to give the `spellings` of these very lines, if they are known.

    `product_labels` has each item's label, if the lines do not.
    """
    workspace = lines.session
    nets = _has_unsold_lines(lines)
    catalog = labels = None
    if settings.ignore_case or settings.label or settings.include or settings.exclude:
        catalog = _catalog(lines, settings, product_labels, spellings)
    if catalog and product_labels:
        _report_unnamed(workspace, catalog, journal)
    if settings.label:
        sql = render("lines/labels", catalog=catalog, ignore_case=settings.ignore_case)
        labels = workspace.run(sql)
    judges_items = settings.ignore_case or settings.include or settings.exclude
    if not (judges_items or nets or settings.max_basket_size):
        return Defined(lines, labels, catalog)

    chosen: dict[str, list[str]] = {}
    for option in ("include", "exclude"):
        if catalog and getattr(settings, option):
            by_pattern = _matching(workspace, catalog, option, settings, journal)
            chosen[option] = list(chain.from_iterable(by_pattern))
    verdicts = None
    if judges_items:
        sql = render("lines/verdicts", catalog=catalog, chosen=chosen)
        verdicts = lines.send(keep(workspace, sql, chosen))

    key = list(key_names(settings))
    ordinary = None
    doubtful: Relation | None = lines
    with blaming(f"cannot read {lines.name}"):
        if not (judges_items or settings.max_basket_size):
            unsold = f"SELECT DISTINCT {', '.join(key)} FROM {lines.sql} WHERE {IS_UNSOLD}"
            ordinary, doubtful = special_baskets.set_apart(lines, key, unsold)
        assert doubtful is not None
        options = {"verdicts": verdicts, "nets": nets, "most": settings.max_basket_size}
        judged = lines.kept(lines.render("lines/judge", lines=doubtful.sql, key=key, **options))
    _report_left_out(judged, settings, journal)

    counting = replace(judged, sql=f"({lines.render('lines/counting', judged=judged.sql)})")
    removed = replace(judged, sql=f"({lines.render('lines/removed', judged=judged.sql)})")
    if ordinary is not None:
        counting = special_baskets.together(ordinary, counting)
    return Defined(counting, labels, catalog, removed)


def _report_unnamed(workspace: Session, catalog: str, journal: Journal) -> None:
    """A few items are missing from any table of products. If most are, the keys do not match."""
    (found,) = workspace.rows(render("lines/unnamed_items", catalog=catalog))
    if 2 * found["n_unnamed"] > found["n_items"]:
        journal.notice(
            f"--products has no name for {found['n_unnamed']:,} of the "
            f"{counted(found['n_items'], 'item')}, such as {quoted(found['example'])}; "
            "check --product-key, and that both tables write the codes alike."
        )


def _report_left_out(judged: Relation, settings: BasketSettings, journal: Journal) -> None:
    sql = render("lines/left_out", judged=judged.sql, key=list(key_names(settings)))
    for row in judged.fetch(sql).to_pylist():
        left = LeftOut(**row)
        journal.left_out.append(left)
        what = WORDING[left.reason].format(
            rows=counted(left.n_rows, "row"),
            baskets=counted(left.n_baskets, "basket"),
            changed=counted(left.n_changed_baskets, "basket"),
            most=settings.max_basket_size,
        )
        journal.notice(f"Left out {what}.")


def _has_unsold_lines(lines: Relation) -> bool:
    return "quantity" in lines.columns() and lines.has_row(IS_UNSOLD)


def spellings_of(lines: Relation, label: str | None) -> str:
    """A scratch table that counts the lines of each item with each value of a column of labels."""
    counted_lines = lines.bring(render("lines/spellings", lines=lines.sql, label=label))
    return keep(lines.session, f"FROM {counted_lines}")


def _catalog(
    lines: Relation,
    settings: BasketSettings,
    product_labels: str | None,
    spellings: str | None = None,
) -> str:
    """A scratch table with the spellings of the items, and their labels."""
    spellings = spellings or spellings_of(lines, "label" if "label" in lines.columns() else None)
    if product_labels:
        sql = render(
            "lines/named_spellings",
            spellings=spellings,
            labels=product_labels,
            ignore_case=settings.ignore_case,
        )
        spellings = f"({sql})"
    return keep(lines.session, render("lines/catalog", spellings=spellings, settings=settings))


def wanted_items(
    lines: Relation, settings: Settings, journal: Journal, product_labels: str | None
) -> dict[str, list[list[str]]]:
    """For each option that steers the search, the items that each of its patterns names."""
    options = [name for name in ("antecedent", "consequent", "containing") if vars(settings)[name]]
    if not options:
        return {}
    catalog = _catalog(lines, settings, product_labels)
    return {
        option: _matching(lines.session, catalog, option, settings, journal) for option in options
    }


def _matching(
    workspace: Session, catalog: str, option: str, settings: BasketSettings, journal: Journal
) -> list[list[str]]:
    """The items of each pattern. A star is a wildcard, unless an item has that very name."""
    patterns = list(getattr(settings, option))
    sql = render("lines/matching", catalog=catalog, fold="lower" if settings.ignore_case else "")
    found = {row["pattern"]: row["items"] for row in workspace.rows(sql, patterns=patterns)}
    # Such a run could find nothing, and would still take the place of the job's last.
    is_hopeless = option == "containing" or (option != "exclude" and not found)
    for pattern in patterns:
        if pattern not in found:
            names = workspace.run(render("lines/suggestions", catalog=catalog))[0]
            if not len(names):  # The run says that there are no baskets.
                break
            hint = suggestion(pattern, names[:SUGGESTED_FROM].to_pylist())
            problem = f"item matches --{option} {quoted(pattern)}; {hint}"
            if is_hopeless:
                raise InputError(f"no {problem}")
            journal.notice(f"No {problem}")
    return [found.get(pattern, []) for pattern in patterns]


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
