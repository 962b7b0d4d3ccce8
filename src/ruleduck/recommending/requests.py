"""Answers `recommend`: finds the carts that were meant, and says why offers may be missing."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ruleduck.db.templates import render
from ruleduck.errors import InputError, counted, listed, quoted
from ruleduck.journal import Journal
from ruleduck.recommending.blocking import Blocking, name_hint
from ruleduck.recommending.carts import Carts, read_carts
from ruleduck.recommending.scoring import ranked_offers
from ruleduck.results.names import segment_of
from ruleduck.results.rows import Rows, held_rows
from ruleduck.results.stored import StoredRun
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.options import flag_name, is_given, texts
from ruleduck.settings.recommending import Offering
from ruleduck.sources.columns import bare
from ruleduck.sources.source import Source
from ruleduck.store.location import OpenStore


def for_cart(run: StoredRun, names: Any, offering: Offering) -> Rows:
    """Return the offers for one cart, which may be empty.

    If the customer is the name of the run's column of customers, each of them has this cart.
    """
    items = _items_of_cart(names)
    _check_histories(run, offering)
    journal = Journal()
    with run.location.reading(all_views=False) as store:
        if _means_every_customer(run, offering):
            carts = _cart_of_each_customer(store, run, items, offering.segment)
        else:
            carts = _one_cart(store, run, items, offering, journal)
        found = ranked_offers(store, run, carts.table, offering)
        _report_unknown_items(store, run, items, journal)
        _report_idle_options(store, run, carts.table, offering, journal)
    return held_rows(_with_keys(found, carts), run.location, journal.notices)


def for_carts(
    run: StoredRun,
    run_settings: Mapping[str, Any],
    source: Source,
    offering: Offering,
    options: Mapping[str, Any],
) -> Rows:
    """Return the offers for each cart of a source, after the columns that identify the cart."""
    given = {name: value for name, value in options.items() if is_given(value)}
    BasketSettings.from_keywords(given)  # It refuses what is no option for reading carts.
    if "by" in given and "by" not in run_settings:
        raise InputError(
            f"{flag_name('by')} does not apply, as run {run.run_id} was mined without it"
        )
    if "by" in given and offering.segment is not None:
        raise InputError(f"{flag_name('by')} does not apply, as --segment is given")
    _check_histories(run, offering)
    if offering.customer is not None:
        given["customer"] = offering.customer

    each_has_own_segment = "by" in run_settings and offering.segment is None
    if each_has_own_segment:
        given.setdefault("by", run_settings["by"])
        segment = None
    else:
        with run.location.reading(all_views=False) as store:
            segment = segment_of(store, run.run_id, offering.segment)["segment"]

    carts = read_carts(source, run_settings, given, segment)
    journal = Journal()
    with run.location.reading(all_views=False) as store:
        found = ranked_offers(store, run, carts.table, offering)
        _report_missing_offers(store, run.run_id, carts.table, found, journal)
        _report_idle_options(store, run, carts.table, offering, journal)
    return held_rows(_with_keys(found, carts), run.location, journal.notices)


def _items_of_cart(given: Any) -> Sequence[str]:
    """A cart is one item or several. A table, or a list of lists, is many carts."""
    if not hasattr(given, "columns"):
        names = list(given) if _is_several(given) else [given]
        if not any(map(_is_several, names)):
            return texts(name for name in names if name is not None)
    raise InputError("a cart is a list of items; give a table or a list of carts as carts=")


def _is_several(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def _check_histories(run: StoredRun, offering: Offering) -> None:
    has_histories = run.kind == "offers" and "customer" in run.settings
    if offering.customer is not None and not has_histories:
        raise InputError(
            f"--customer needs customers' histories, and run {run.run_id} has none; "
            "run `ruleduck offers` with --customer"
        )


def _means_every_customer(run: StoredRun, offering: Offering) -> bool:
    if offering.customer is None:
        return False
    return bare(str(offering.customer)) == bare(run.settings["customer"])


def _one_cart(
    store: OpenStore, run: StoredRun, items: Sequence[str], offering: Offering, journal: Journal
) -> Carts:
    segment = segment_of(store, run.run_id, offering.segment)
    if segment["is_too_small"]:
        name = quoted(segment["segment"])
        journal.notice(f"Run {run.run_id} did not mine {name}, as it is too small.")
    values = {"segment": segment["segment"], "items": [*items, None], "customer": offering.customer}
    return Carts(store.session.run(render("recommending/one_cart"), values), key_names={})


def _cart_of_each_customer(
    store: OpenStore, run: StoredRun, items: Sequence[str], segment: str | None
) -> Carts:
    key_names = {"customer": run.settings["customer"]}
    if segment is not None:
        segment_of(store, run.run_id, segment)  # It refuses one that the run lacks.
    elif "by" in run.settings:
        key_names = {"segment_name": run.settings["by"], **key_names}
    values = {"run_id": run.run_id, "segment": segment, "items": [*items, None]}
    table = store.session.run(render("recommending/customers", schema=store.schema), values)
    return Carts(table, key_names)


def _with_keys(found: pa.Table, carts: Carts) -> pa.Table:
    """Put each cart's key where its number was. A key named like an offer's column is renamed."""
    numbers = found["cart"]
    found = found.drop_columns("cart")
    taken = set(found.column_names)
    for place, (column, name) in enumerate(carts.key_names.items()):
        free_name = f"cart_{name}" if name.lower() in taken else name
        found = found.add_column(place, free_name, carts.table[column].take(numbers))
    return found


def _run_items(store: OpenStore, run: StoredRun) -> pa.Table:
    sql = render("recommending/run_items", schema=store.schema, kind=run.kind)
    return store.session.run(sql, {"run_id": run.run_id})


def _report_unknown_items(
    store: OpenStore, run: StoredRun, names: Sequence[str], journal: Journal
) -> None:
    if not names or journal.notices:  # A segment that was not mined knows no item.
        return
    items = _run_items(store, run)
    frequent = items.filter(items["count"].is_valid())
    sql = f"SELECT item FROM {store.schema}.stored_ancestors WHERE run_id = $id"
    in_a_group = store.session.run(sql, {"id": run.run_id})["item"]
    fold = str.lower if run.settings.get("ignore_case") else str
    columns = (frequent["item"], frequent["label"], in_a_group)
    known = {fold(name) for column in columns for name in column.to_pylist()}
    if unknown := [name for name in names if fold(name) not in known]:
        hint = name_hint(unknown[0], frequent)
        journal.notice(f"Run {run.run_id} has no rule for {listed(unknown)}{hint}")


def _report_idle_options(
    store: OpenStore, run: StoredRun, carts: pa.Table, offering: Offering, journal: Journal
) -> None:
    """Say if `--never-offer` or `--customer` had no effect, which is likely to be a slip."""
    if offering.never_offer:
        blocking = Blocking(list(offering.never_offer), "ignore_case" in run.settings)
        blocking.report_idle_patterns(store.session, _run_items(store, run), journal)
    if offering.customer is None or not len(carts):
        return
    sql = render("recommending/n_known_customers", schema=store.schema)
    tables = {"ruleduck_carts": carts.select(["customer"])}
    n_known = store.session.run(sql, {"run_id": run.run_id}, tables=tables)[0][0].as_py()
    if not n_known:
        journal.notice(
            f"Run {run.run_id} has no history for --customer {quoted(offering.customer)}, "
            "so the offers are as for anyone."
        )


def _report_missing_offers(
    store: OpenStore, run_id: int, carts: pa.Table, found: pa.Table, journal: Journal
) -> None:
    sql = render("results/segments", schema=store.schema)
    segments = store.session.run(sql, {"run_id": run_id})
    mined = segments["segment"].filter(pc.invert(segments["is_too_small"]))
    is_mined = pc.is_in(carts["segment_name"], mined.combine_chunks())
    unmined = carts["segment_name"].filter(pc.invert(is_mined)).to_pylist()
    has_only_filler = set(found["reason"].unique().to_pylist()) <= {"popular"}
    if unmined:
        journal.notice(
            f"Nothing is offered for {counted(len(unmined), 'cart')} of segments that run "
            f"{run_id} did not mine, such as {quoted(unmined[0])}."
        )
    elif len(carts) and has_only_filler:
        journal.notice(f"No rule of run {run_id} applies to any cart; is --item the right column?")
