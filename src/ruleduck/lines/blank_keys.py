"""Deals with a column of basket keys that is mostly or wholly blank."""

from ruleduck.db.templates import identifier, render
from ruleduck.errors import InputError, counted, listed
from ruleduck.journal import Journal
from ruleduck.lines import roles
from ruleduck.settings.baskets import BasketSettings
from ruleduck.sources.relation import Relation
from ruleduck.sources.unread import Unread

# Fewer lines with no key than this are slips, and are skipped.
FEWEST_BLANKS = 2
LEAST_SHARE_BLANK = 0.1


def mended(
    rows: Relation,
    source: Unread,
    settings: BasketSettings,
    settled: BasketSettings,
    journal: Journal,
) -> Relation:
    """The rows, with a key on every line if the source has it only on a basket's first.

    Reports and pivot tables are saved like that. `rows` are what was read of `source`.
    """
    key = settings.basket_columns
    inputs = {"rows": rows.sql, "key": key, "item": str(settings.item)}
    if not rows.has_row(" OR ".join(f"{identifier(name)} IS NULL" for name in key)):
        return rows  # Statistics often say so without a scan.
    (found,) = rows.session.rows(render("lines/blank_keys", **inputs))
    n_blank = found["n_blank"]
    n_keyed = found["n_keyed"]
    if n_blank and not n_keyed and not settled.basket:
        others = [name for name in source.outline.columns() if name not in settings.named_columns()]
        raise InputError(
            f"column {listed(key)} of {rows.name} is empty, so it is not the basket; "
            f"give --basket, one of {roles.offered(others)}"
        )
    is_often_blank = n_blank >= max(FEWEST_BLANKS, LEAST_SHARE_BLANK * (n_blank + n_keyed))
    if not is_often_blank or n_keyed <= 1:
        return rows
    if rows.session.value(render("lines/has_repeated_key", **inputs)):
        return rows  # A key is on more than a basket's first line, so the blanks are slips.
    if not source.is_ordered:  # The rows of a table or a query have no order to go by.
        raise InputError(
            f"{listed(key)} is on one line of each basket of {rows.name}, and blank on "
            f"{counted(n_blank, 'other')}; give --basket a column that every line has, or --plain "
            "to skip the lines that have no key"
        )
    journal.notice(
        f"Only a basket's first line has {listed(key)}, so {counted(n_blank, 'line')} with none "
        "went to the basket above."
    )
    in_order = source.read(rows.session)
    names = list(rows.columns())
    carried = [name for name in names if name in (*key, settings.by)]
    sql = render("lines/carry_down", rows=in_order.sql, key=key, names=names, carried=carried)
    return rows.kept(sql)
