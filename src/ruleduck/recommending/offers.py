"""What to offer for one cart, or for each of a table of them."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ruleduck.db.templates import render
from ruleduck.db.workspace import open_workspace
from ruleduck.errors import InputError, counted, listed, quoted
from ruleduck.journal import Journal
from ruleduck.lines.keys import key_names
from ruleduck.lines.pipeline import open_lines
from ruleduck.results.names import Items, segment_of
from ruleduck.results.rows import Rows, held_rows
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.mining import Settings
from ruleduck.settings.options import flag_name, texts
from ruleduck.settings.recommending import Offering
from ruleduck.sources.source import Source
from ruleduck.store.location import OpenStore, Store

# Carts are matched in batches, so that memory does not grow with their number.
CARTS_PER_BATCH = 50_000
MASK_BITS = 63


def offers(store: OpenStore, run_id: int, carts: pa.Table, top: int) -> pa.Table:
    """`carts` has `cart`, `segment_name` and `items`. An empty cart has one item, a NULL."""
    sql = render("recommending/for_carts", schema=store.schema, top=top, mask_bits=MASK_BITS)
    found = []
    for start in range(0, max(len(carts), 1), CARTS_PER_BATCH):
        batch = carts.slice(start, CARTS_PER_BATCH).combine_chunks()
        owners = pc.list_parent_indices(batch["items"])
        lines = pa.Table.from_arrays(
            [
                batch["cart"].take(owners),
                batch["segment_name"].take(owners),
                pc.list_flatten(batch["items"]),
            ],
            ["cart", "segment", "item"],
        )
        found.append(
            store.session.run(
                sql, {"run_id": run_id}, tables={"ruleduck_carts": lines}, step="recommend"
            )
        )
    return pa.concat_tables(found)


def for_cart(
    store: Store, run_id: int, mined: Mapping[str, Any], names: Any, offering: Offering
) -> Rows:
    is_several = isinstance(names, Iterable) and not isinstance(names, str)
    is_table = hasattr(names, "columns")
    names = list(names) if is_several and not is_table else [names]
    if is_table or any(isinstance(each, Iterable) and not isinstance(each, str) for each in names):
        raise InputError("a cart is a list of items; give a table or a list of carts as carts=")
    with store.reading(all_views=False) as opened:
        known = Items(opened, run_id, mined)
        items = texts(name for name in names if name is not None)
        part = segment_of(opened, run_id, offering.segment)
        segment = part["segment"]
        cart = opened.session.run(
            "SELECT 0 AS cart, $segment::VARCHAR AS segment_name, $items::VARCHAR[] AS items",
            {"segment": segment, "items": [*items, None]},
        )
        found = offers(opened, run_id, cart, offering.top)
        sql = f"SELECT item FROM {opened.schema}.stored_ancestors WHERE run_id = $id"
        grouped = set(opened.session.run(sql, {"id": run_id})["item"].to_pylist())
    journal = Journal()
    if part["is_too_small"]:
        journal.notice(f"Run {run_id} did not mine {quoted(segment)}, as it is too small.")
    elif unknown := [item for item in items if not known.knows(item) and item not in grouped]:
        journal.notice(f"Run {run_id} has no rule for {listed(unknown)}; {known.hint(unknown[0])}")
    return held_rows(found.drop_columns("cart"), store, journal.notices)


def for_carts(
    store: Store,
    run_id: int,
    mined: Mapping[str, Any],
    source: Source,
    offering: Offering,
    options: Mapping[str, Any],
) -> Rows:
    """The offers, after the columns that identify their cart."""
    given = {name: value for name, value in options.items() if value not in (None, (), False)}
    BasketSettings.from_keywords(given)
    if "by" in given and (offering.segment is not None or "by" not in mined):
        why = "--segment is given" if "by" in mined else f"run {run_id} was mined without it"
        raise InputError(f"{flag_name('by')} does not apply, as {why}")
    segment = None
    if "by" in mined and offering.segment is None:
        given.setdefault("by", mined["by"])
    else:
        with store.reading(all_views=False) as opened:
            segment = segment_of(opened, run_id, offering.segment)["segment"]

    carts, keys = _read_like_the_run(source, mined, given, segment)
    with store.reading(all_views=False) as opened:
        found = offers(opened, run_id, carts, offering.top)
        notices = _about_strangers(opened, run_id, carts, found)
    for place, (column, name) in enumerate(keys.items()):
        free_name = f"cart_{name}" if name.lower() in found.column_names[place + 1 :] else name
        found = found.add_column(place, free_name, carts[column].take(found.column(place)))
    return held_rows(found.remove_column(len(keys)), store, notices)


def _read_like_the_run(
    source: Source, mined: Mapping[str, Any], given: Mapping[str, Any], segment: str | None
) -> tuple[pa.Table, dict[str, str]]:
    """Carts that have the run's own columns are read by those, and others like any source."""
    inherited = {name: mined[name] for name in ("basket", "item", "plain") if name in mined}
    if inherited.keys() - given.keys() and source.can_be_read_again:
        with suppress(InputError):
            return _read(source, Settings(**{**inherited, **given}), segment)
    return _read(source, Settings(**given), segment)


def _read(
    source: Source, settings: Settings, segment: str | None
) -> tuple[pa.Table, dict[str, str]]:
    with (
        open_workspace(settings) as workspace,
        open_lines(source, settings, workspace, Journal()) as lines,
    ):
        values = {} if lines.segmented else {"segment": segment}
        carts = workspace.run(render("recommending/carts", lines=lines), values, step="carts")
    return carts, key_names(lines.settings)


def _about_strangers(store: OpenStore, run_id: int, carts: pa.Table, found: pa.Table) -> list[str]:
    journal = Journal()
    segments = store.session.run(
        render("results/segments", schema=store.schema), {"run_id": run_id}
    )
    mined = segments["segment"].filter(pc.invert(segments["is_too_small"]))
    is_known = pc.is_in(carts["segment_name"], mined.combine_chunks())
    if strangers := carts["segment_name"].filter(pc.invert(is_known)).to_pylist():
        journal.notice(
            f"Nothing is offered for {counted(len(strangers), 'cart')} of segments that run "
            f"{run_id} did not mine, such as {quoted(strangers[0])}."
        )
    elif len(found) and found["rule"].null_count == len(found):
        journal.notice(f"No rule of run {run_id} applies to any cart; is --item the right column?")
    return journal.notices
