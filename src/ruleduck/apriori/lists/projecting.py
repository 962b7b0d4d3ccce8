"""Lays out projected covers, as `apriori/layouts.py` describes them, from blocks of baskets.

Each line of a head becomes a row of masks, with a bit for each partner that its basket holds. A
common partner has the same bit for every head, so one AND finds them all. A rare partner's bit is
its head's own, and is found by looking the pair up. Sorting then brings equal rows together.
"""

import numpy as np
import pyarrow as pa

from ruleduck.apriori.covers import WORD_BITS
from ruleduck.apriori.lists import LEFT_OUT, Projection, packing
from ruleduck.apriori.lists.block import Block
from ruleduck.apriori.lists.shelf import Columns
from ruleduck.arrays import (
    Ints,
    flagged,
    is_run_start,
    owners_of,
    paired,
    ranges,
    run_starts,
    running_totals,
    runs_within,
    starts_of,
    to_arrow,
    to_numpy,
)

# Most rare items that follow a head are not its partners. A table of flags rules those out.
FLAGS_PER_RARE_PAIR = 64
MOST_FLAG_BITS = 22
RARE_PAIRS_AT_A_TIME = 500_000
# Rows are sorted by head, then by their number of partners in so many bits, then by a hash.
SIZE_BITS = 6
# Multiplying by an odd number that has no pattern scatters a value's bits.
SCATTER = 0x1E37_79B9_7F4A_7C15


class Projector:
    def __init__(self, pairs: Projection, n_codes: int, width: int) -> None:
        self._itemsets = pairs.itemsets
        self._width = width
        self._n_common_masks = pairs.n_masks
        self._head_shift = 63 - n_codes.bit_length()
        self._n_pairs = np.bincount(pairs.heads, minlength=n_codes)
        self._first_pair = starts_of(self._n_pairs)

        # All other items are dropped from the baskets first.
        is_used = flagged(pairs.heads, n_codes) | flagged(pairs.partners, n_codes)
        self._thinned = np.where(is_used, np.arange(n_codes, dtype=np.int32), LEFT_OUT)
        self._is_head = self._n_pairs > 0

        is_rare = pairs.is_rare
        masks, places = pairs.masks[~is_rare], pairs.bit_places[~is_rare]
        self._bit_of_code = np.zeros((pairs.n_masks, n_codes), np.int64)
        self._bit_of_code[masks, pairs.partners[~is_rare]] = 1 << places
        self._partners_of_head = np.zeros((pairs.n_masks, n_codes), np.int64)
        np.add.at(self._partners_of_head, (masks, pairs.heads[~is_rare]), 1 << places)

        # A head's rare partners come before its common ones, and take the bits after theirs.
        rare_places = (np.arange(len(is_rare)) - self._first_pair.take(pairs.heads))[is_rare]
        self._slots = np.zeros(len(is_rare), np.int64)
        self._slots[~is_rare] = masks * WORD_BITS + places
        self._slots[is_rare] = pairs.n_masks * WORD_BITS + rare_places
        self._n_rare_masks = int(rare_places.max(initial=-1)) // WORD_BITS + 1
        self._rare = _RarePairs(pairs.heads[is_rare], pairs.partners[is_rare], rare_places, n_codes)

    @property
    def n_masks(self) -> int:
        return self._n_common_masks + self._n_rare_masks

    def rows(self, whole: Block) -> Columns:
        """Return the masks of the lines that have two partners or more, and a key to sort by."""
        block = Block(dict(whole.only("code", "size").recoded(self._thinned)))
        codes = block["code"].astype(np.intp)
        ends = np.cumsum(block["size"])
        lines = np.flatnonzero(self._is_head.take(codes) & (block.n_after() >= 2))
        heads = codes.take(lines)
        baskets = block.owners().take(lines)

        masks = []
        for bit_of_code, of_head in zip(self._bit_of_code, self._partners_of_head, strict=True):
            # An item is in a basket just once, so adding its bits sets them, even if totals wrap.
            totals = running_totals(bit_of_code.take(codes))
            of_baskets = np.diff(totals.take(ends), prepend=0)
            masks.append(of_baskets.take(baskets) & of_head.take(heads))
        if self._n_rare_masks:
            masks.extend(self._rare.masks(codes, lines, ends.take(baskets), self._n_rare_masks))

        n_partners = np.zeros(len(lines), np.int32)
        for mask in masks:
            n_partners += np.bitwise_count(mask.view(np.uint64))
        kept = np.flatnonzero(n_partners >= 2)
        masks = [mask.take(kept) for mask in masks]
        columns = {f"mask_{number}": mask for number, mask in enumerate(masks)}
        return {"key": self._sort_keys(heads.take(kept), n_partners.take(kept), masks), **columns}

    def covers(self, rows: Columns) -> pa.Table:
        """Merge the equal ones among some sorted rows, and pack them."""
        masks = [rows[f"mask_{number}"] for number in range(self.n_masks)]
        is_first = is_run_start(rows["key"])
        for mask in masks:  # Rows that differ may have the same hash.
            is_first |= is_run_start(mask)
        firsts = np.flatnonzero(is_first)
        placed, scales = _at_each_scale(firsts, np.diff(firsts, append=len(is_first)))

        heads = rows["key"].take(placed) >> self._head_shift
        starts = run_starts(paired(scales, heads))
        heads = heads.take(starts)
        covers = packing.from_masks(
            [mask.take(placed) for mask in masks],
            group_sizes=np.diff(starts, append=len(placed)),
            scales=scales.take(starts),
            first_pairs=self._first_pair.take(heads),
            n_pairs=self._n_pairs.take(heads),
            slots=self._slots,
            width=self._width,
        )
        itemsets = self._itemsets.take(to_numpy(covers["itemset"]))
        return covers.set_column(0, "itemset", to_arrow(itemsets))

    def _sort_keys(self, heads: Ints, n_partners: Ints, masks: list[Ints]) -> Ints:
        hashes = np.zeros(len(heads), np.int64)
        for mask in masks:
            hashes ^= mask
            hashes *= SCATTER
            hashes ^= hashes >> 32
        most = (1 << SIZE_BITS) - 1
        hash_bits = self._head_shift - SIZE_BITS
        keys: Ints = (heads << SIZE_BITS) + (most - np.minimum(n_partners, most))
        return (keys << hash_bits) | (hashes & ((1 << hash_bits) - 1))


class _RarePairs:
    """The pairs whose partner is in no common mask, in order."""

    def __init__(self, heads: Ints, partners: Ints, places: Ints, n_codes: int) -> None:
        self._keys = paired(heads, partners)
        self._places = places
        self._is_head = flagged(heads, n_codes)
        self._is_partner = flagged(partners, n_codes)
        n_flags = 1 << min((len(heads) * FLAGS_PER_RARE_PAIR).bit_length(), MOST_FLAG_BITS)
        self._flag_bits = n_flags - 1
        self._may_be_pair = flagged(
            (heads * np.int64(SCATTER) + partners) & self._flag_bits, n_flags
        )

    def masks(self, codes: Ints, lines: Ints, ends: Ints, n_masks: int) -> Ints:
        """Set a bit for each rare partner that lies between a head's line and its basket's end."""
        is_partner = self._is_partner.take(codes)
        all_partners = codes[is_partner]
        n_before = running_totals(is_partner)
        rows = np.flatnonzero(self._is_head.take(codes.take(lines)))
        heads = codes.take(lines.take(rows))
        starts = n_before.take(lines.take(rows) + 1)
        lengths = n_before.take(ends.take(rows)) - starts

        masks = np.zeros((n_masks, len(lines)), np.int64)
        for run in runs_within(lengths, RARE_PAIRS_AT_A_TIME):
            owners = owners_of(lengths[run]) + run.start
            partners = all_partners.take(ranges(starts[run], lengths[run]))
            found, places = self._look_up(heads.take(owners), partners)
            cells = places // WORD_BITS * len(lines) + rows.take(owners.take(found))
            np.add.at(masks.reshape(-1), cells, 1 << (places % WORD_BITS))
        return masks

    def _look_up(self, heads: Ints, partners: Ints) -> tuple[Ints, Ints]:
        """Return which of these are wanted pairs, and each one's place among its head's."""
        flags = (heads * SCATTER + partners) & self._flag_bits
        possible = np.flatnonzero(self._may_be_pair.take(flags))
        keys = paired(heads.take(possible), partners.take(possible))
        pairs = np.searchsorted(self._keys, keys)
        is_found = self._keys.take(pairs, mode="clip") == keys
        return possible[is_found], self._places.take(pairs[is_found])


def _at_each_scale(rows: Ints, n_equal: Ints) -> tuple[Ints, Ints]:
    """List each row at every scale where the number of its equals has a binary 1.

    >>> [part.tolist() for part in _at_each_scale(np.array([10, 11]), np.array([5, 2]))]
    [[10, 11, 10], [0, 1, 2]]
    """
    by_scale = []
    while len(rows):
        by_scale.append(rows[n_equal & 1 == 1])
        rows, n_equal = rows[n_equal > 1], n_equal[n_equal > 1] >> 1
    return np.concatenate(by_scale), owners_of(np.array([len(each) for each in by_scale]))
