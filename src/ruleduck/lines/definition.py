"""Applies the basket's definition: which items and baskets count, and what items are called."""

from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import pyarrow as pa

from ruleduck.db.session import blaming
from ruleduck.db.templates import render
from ruleduck.errors import counted
from ruleduck.journal import Journal, LeftOut
from ruleduck.lines import special_baskets
from ruleduck.lines.catalog import catalog_of, named_items
from ruleduck.lines.keys import key_names
from ruleduck.settings.baskets import BasketSettings
from ruleduck.sources.relation import Relation, keep

WORDING = {
    "returns": "{baskets} of nothing but returns ({rows})",
    "too_large": "{baskets} of more than {most} items ({rows})",
    "not_positive": "{rows} in {changed}, of items whose quantity comes to zero or less",
    "excluded": "{rows} in {changed} by --exclude",
    "not_included": "{rows} in {changed} by --include",
}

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
    """Label the items, and leave out the lines that do not count.

    It saves a pass to give the `spellings` of these very lines, if they are known.
    `product_labels` has each item's label, if the lines do not.
    """
    judges_items = settings.ignore_case or settings.include or settings.exclude
    catalog = labels = verdicts = None
    if judges_items or settings.label:
        catalog = catalog_of(lines, settings, product_labels, spellings)
        if settings.label:
            sql = render("lines/labels", catalog=catalog, ignore_case=settings.ignore_case)
            labels = lines.session.run(sql)
        if judges_items:
            verdicts = _verdicts(lines, catalog, settings, journal)

    nets = "quantity" in lines.columns() and lines.has_row(IS_UNSOLD)
    if not (verdicts or nets or settings.max_basket_size):
        return Defined(lines, labels, catalog)
    counting, removed = _judged(lines, verdicts, nets, settings, journal)
    return Defined(counting, labels, catalog, removed)


def _verdicts(lines: Relation, catalog: str, settings: BasketSettings, journal: Journal) -> str:
    """Return a table beside the lines, which says what each spelling counts as, if anything."""
    chosen: dict[str, list[str]] = {}
    for option in ("include", "exclude"):
        if getattr(settings, option):
            by_pattern = named_items(lines.session, catalog, option, settings, journal)
            chosen[option] = list(chain.from_iterable(by_pattern))
    sql = render("lines/verdicts", catalog=catalog, chosen=chosen)
    return lines.send(keep(lines.session, sql, chosen))


def _judged(
    lines: Relation, verdicts: str | None, nets: bool, settings: BasketSettings, journal: Journal
) -> tuple[Relation, Relation]:
    """Return the lines of the baskets that count, and those of the baskets that do not.

    If netting is all there is to do, only the baskets that need it are copied.
    """
    key = list(key_names(settings))
    ordinary = None
    doubtful: Relation | None = lines
    with blaming(f"cannot read {lines.name}"):
        if not (verdicts or settings.max_basket_size):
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
    return counting, removed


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
