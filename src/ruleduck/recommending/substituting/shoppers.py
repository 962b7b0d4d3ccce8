"""Lays the sales out twice: basket by basket, and with each customer's items as one basket.

Baskets that have no customer are left out of both. With `--by`, a customer is another in each
segment.

A customer's *closeness* is the chance that two of their lines, picked at random, are different
lines of one basket. With baskets of 1 and 3 items, six of the sixteen picks are:

>>> closeness(n_companions=np.array([0, 2, 2, 2]), starts=np.array([0])).tolist()
[0.375]
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.lists import LEFT_OUT
from ruleduck.apriori.lists.block import Block
from ruleduck.apriori.lists.in_arrays import ANONYMOUS, ArrayLists
from ruleduck.apriori.lists.shelf import Columns, shelve
from ruleduck.apriori.lists.sorting import Sorter
from ruleduck.arrays import Flags, Floats, Ints, arrow_table, distinct, run_starts
from ruleduck.engines import Stream
from ruleduck.errors import InputError, quoted


@dataclass(frozen=True)
class Shoppers:
    """Both layouts have the same codes, and list only the frequent items."""

    trips: Baskets
    """The baskets that have a customer."""
    customers: Baskets
    """A basket for each customer, with their `closeness`, and the `n_trips` of each line. So here
    an item's count is that of its customers."""
    purchases: Stream
    """A row for each `customer` and each `code` of theirs."""


def shoppers_of(baskets: Baskets, min_count: int) -> Shoppers:
    """Regroup some baskets, in which even the rarest item has a code."""
    lists = baskets.lists
    assert isinstance(lists, ArrayLists)
    counts = np.zeros(len(baskets.items), np.int64)
    for block in map(_with_customers, lists.blocks):
        np.add.at(counts, block["code"], 1)
    if not counts.any():
        column = quoted(baskets.settings.customer)
        raise InputError(f"no basket has both an item and a customer in {column}; check --customer")
    is_frequent = counts >= min_count

    codes = np.where(is_frequent, np.arange(len(counts), dtype=np.int32), LEFT_OUT)
    of_trips = (_with_customers(block).recoded(codes) for block in lists.blocks)
    trips = _laid_out(baskets, lists, of_trips)
    customers = _laid_out(baskets, lists, _by_customer(lists, baskets.items.segments, is_frequent))
    assert isinstance(customers.lists, ArrayLists)
    return Shoppers(trips, customers, purchases=customers.lists.stream(_purchases))


def closeness(n_companions: Ints, starts: Ints) -> Floats:
    """Each line has so many others in its basket, and each customer's lines have a start."""
    n_lines = np.diff(starts, append=len(n_companions))
    chances: Floats = np.add.reduceat(n_companions, starts, dtype=float) / n_lines**2
    return chances


def _with_customers(block: Block) -> Block:
    is_known = block["customer"] != ANONYMOUS
    of_baskets = {name: block[name][is_known] for name in ("size", "customer", "segment_id")}
    return Block({"code": block["code"][is_known.repeat(block["size"])], **of_baskets})


def _by_customer(lists: ArrayLists, segments: Ints, is_frequent: Flags) -> Iterator[Columns]:
    """Sort the lines by a key that has the customer in its high bits, and the item below."""
    everyone = distinct(np.concatenate([distinct(block["customer"]) for block in lists.blocks]))
    code_bits = lists.n_codes.bit_length()

    def keyed(block: Block) -> Columns:
        sizes = block["size"]
        customers = np.searchsorted(everyone, block["customer"])
        customers += block["segment_id"] * np.int64(len(everyone))
        keys = customers.repeat(sizes) << code_bits | block["code"]
        return {"key": keys, "n_companions": (sizes - 1).repeat(sizes)}

    def as_baskets(lines: Columns) -> Columns:
        # A purchase is all the lines of one customer and one item.
        firsts = run_starts(lines["key"])
        customers, codes = np.divmod(lines["key"][firsts], 1 << code_bits)
        starts = run_starts(customers)
        is_kept = is_frequent[codes]
        return {
            "code": codes[is_kept].astype(np.int32),
            "n_trips": np.diff(firsts, append=len(lines["key"]))[is_kept].astype(np.int32),
            "customer": customers[starts],
            "segment_id": segments[codes[starts]],
            "size": np.add.reduceat(is_kept, starts, dtype=np.int32),
            "whole_size": np.diff(starts, append=len(codes)).astype(np.int32),
            "closeness": closeness(lines["n_companions"], firsts[starts]),
        }

    sorter = Sorter(lists.lines_per_block, code_bits, lists.folder, lists.threads)
    return sorter.slices((keyed(_with_customers(block)) for block in lists.blocks), as_baskets)


def _laid_out(like: Baskets, lists: ArrayLists, parts: Iterable[Columns]) -> Baskets:
    """Return other baskets of the same items, with the counts that those give."""
    blocks: list[Block] = []
    n_baskets = np.zeros(len(like.segments), np.int64)
    counts, n_pairs = np.zeros((2, len(like.items)), np.int64)
    for columns in parts:
        columns["n_after"] = Block(dict(columns)).n_after()
        np.add.at(n_baskets, columns["segment_id"], 1)
        np.add.at(counts, columns["code"], 1)
        np.add.at(n_pairs, columns["code"], columns["n_after"].astype(np.int64))
        blocks.append(Block(shelve(columns, lists.folder)))
    return replace(
        like,
        lists=replace(lists, blocks=blocks),
        segments=replace(like.segments, n_baskets=n_baskets),
        items=replace(like.items, counts=counts, n_pairs=n_pairs),
    )


def _purchases(block: Block) -> pa.Table:
    return arrow_table(customer=block["customer"].repeat(block["size"]), code=block["code"])
