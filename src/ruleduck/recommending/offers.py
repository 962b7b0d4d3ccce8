"""What to offer for one cart, or for each of a table of them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ruleduck.db.templates import render
from ruleduck.errors import InputError, counted, listed, quoted
from ruleduck.journal import Journal
from ruleduck.recommending.carts import Carts, read_carts
from ruleduck.results.names import Items, segment_of
from ruleduck.results.rows import Rows, held_rows
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.options import flag_name, texts
from ruleduck.settings.recommending import Offering
from ruleduck.sources.source import Source
from ruleduck.store.location import OpenStore, Store

# Carts are matched in batches, so that memory does not grow with their number.
CARTS_PER_BATCH = 50_000
# A mask of items is a BIGINT, whose sign bit is not used.
MASK_BITS = 63


def offers(store: OpenStore, run_id: int, carts: pa.Table, top: int) -> pa.Table:
    """Return up to `top` rows for each of the carts, which have `cart`, `segment_name` and `items`.

    An empty cart must have one item, a NULL, or it would have no line.
    """
    sql = render("recommending/for_carts", schema=store.schema, top=top, mask_bits=MASK_BITS)
    found = []
    # Even with no carts the query runs once, to give the columns.
    for start in range(0, max(len(carts), 1), CARTS_PER_BATCH):
        tables = {"ruleduck_carts": _lines_of(carts.slice(start, CARTS_PER_BATCH))}
        found.append(store.session.run(sql, {"run_id": run_id}, tables=tables, step="recommend"))
    return pa.concat_tables(found)


def _lines_of(carts: pa.Table) -> pa.Table:
    """Return a row for each item of each cart."""
    carts = carts.combine_chunks()
    owners = pc.list_parent_indices(carts["items"])
    return pa.Table.from_arrays(
        [
            carts["cart"].take(owners),
            carts["segment_name"].take(owners),
            pc.list_flatten(carts["items"]),
        ],
        names=["cart", "segment", "item"],
    )


def for_cart(
    store: Store, run_id: int, mined: Mapping[str, Any], names: Any, offering: Offering
) -> Rows:
    """Return the offers for one cart, from a run that was `mined` with these settings."""
    items = _items_of_cart(names)
    with store.reading(all_views=False) as opened:
        known = Items(opened, run_id, mined)
        segment = segment_of(opened, run_id, offering.segment)
        cart = opened.session.run(
            render("recommending/one_cart"),
            {"segment": segment["segment"], "items": [*items, None]},
        )
        found = offers(opened, run_id, cart, offering.top)
        sql = f"SELECT item FROM {opened.schema}.stored_ancestors WHERE run_id = $id"
        in_a_group = set(opened.session.run(sql, {"id": run_id})["item"].to_pylist())

    journal = Journal()
    unknown = [item for item in items if not known.knows(item) and item not in in_a_group]
    if segment["is_too_small"]:
        name = quoted(segment["segment"])
        journal.notice(f"Run {run_id} did not mine {name}, as it is too small.")
    elif unknown:
        journal.notice(f"Run {run_id} has no rule for {listed(unknown)}; {known.hint(unknown[0])}")
    return held_rows(found.drop_columns("cart"), store, journal.notices)


def _items_of_cart(given: Any) -> Sequence[str]:
    """A cart is one item or several. A table, or a list of lists, is many carts."""
    if not hasattr(given, "columns"):
        names = list(given) if _is_several(given) else [given]
        if not any(map(_is_several, names)):
            return texts(name for name in names if name is not None)
    raise InputError("a cart is a list of items; give a table or a list of carts as carts=")


def _is_several(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def for_carts(
    store: Store,
    run_id: int,
    mined: Mapping[str, Any],
    source: Source,
    offering: Offering,
    options: Mapping[str, Any],
) -> Rows:
    """Return the offers for each cart of a source, after the columns that identify the cart."""
    given = {name: value for name, value in options.items() if value not in (None, (), False)}
    BasketSettings.from_keywords(given)  # It refuses what is no option for reading carts.
    if "by" in given and "by" not in mined:
        raise InputError(f"{flag_name('by')} does not apply, as run {run_id} was mined without it")
    if "by" in given and offering.segment is not None:
        raise InputError(f"{flag_name('by')} does not apply, as --segment is given")

    each_has_own_segment = "by" in mined and offering.segment is None
    if each_has_own_segment:
        given.setdefault("by", mined["by"])
        segment = None
    else:
        with store.reading(all_views=False) as opened:
            segment = segment_of(opened, run_id, offering.segment)["segment"]

    carts = read_carts(source, mined, given, segment)
    with store.reading(all_views=False) as opened:
        found = offers(opened, run_id, carts.table, offering.top)
        notices = _why_offers_are_missing(opened, run_id, carts.table, found)
    return held_rows(_with_keys(found, carts), store, notices)


def _with_keys(found: pa.Table, carts: Carts) -> pa.Table:
    """Put each cart's key where its number was. A key named like an offer's column is renamed."""
    numbers = found["cart"]
    found = found.drop_columns("cart")
    taken = set(found.column_names)
    for place, (column, name) in enumerate(carts.key_names.items()):
        free_name = f"cart_{name}" if name.lower() in taken else name
        found = found.add_column(place, free_name, carts.table[column].take(numbers))
    return found


def _why_offers_are_missing(
    store: OpenStore, run_id: int, carts: pa.Table, found: pa.Table
) -> list[str]:
    journal = Journal()
    sql = render("results/segments", schema=store.schema)
    segments = store.session.run(sql, {"run_id": run_id})
    mined = segments["segment"].filter(pc.invert(segments["is_too_small"]))
    is_mined = pc.is_in(carts["segment_name"], mined.combine_chunks())
    unmined = carts["segment_name"].filter(pc.invert(is_mined)).to_pylist()
    if unmined:
        journal.notice(
            f"Nothing is offered for {counted(len(unmined), 'cart')} of segments that run "
            f"{run_id} did not mine, such as {quoted(unmined[0])}."
        )
    elif len(found) and found["rule"].null_count == len(found):
        journal.notice(f"No rule of run {run_id} applies to any cart; is --item the right column?")
    return journal.notices
