"""Packs baskets into covers, as `apriori/covers.py` describes them."""

import numpy as np
import pyarrow as pa

from ruleduck.apriori.covers import N_SCALES, WORD_BITS, words_for
from ruleduck.arrays import Ints, arrow_table, owners_of, paired, ranges, run_starts, starts_of


def from_positions(itemsets: Ints, positions: Ints, width: int) -> pa.Table:
    """Make covers that have a bit at each position of each itemset.

    >>> from_positions(np.array([7, 7, 8]), np.array([0, 2, 65]), width=1).to_pydict()
    {'itemset': [7, 8], 'block': [0, 32], 'w0': [5, 2]}
    """
    # A hit has its itemset in the high 32 bits. The lowest 6 are its place in a word.
    hits = np.sort(paired(itemsets, positions))
    first_hits = run_starts(hits >> 6)
    words = np.bitwise_or.reduceat(1 << (hits & 63), first_hits)
    word_numbers = hits.take(first_hits) >> 6

    first_words = run_starts(word_numbers // width)
    rows = owners_of(np.diff(first_words, append=len(words)))
    matrix = np.zeros((width, len(first_words)), np.int64)
    matrix[word_numbers & (width - 1), rows] = words
    first_of_rows = hits.take(first_hits.take(first_words))
    blocks = (first_of_rows & 0xFFFF_FFFF) // (WORD_BITS * width)
    return _rows(first_of_rows >> 32, blocks * N_SCALES, matrix)


def from_masks(
    masks: list[Ints],
    group_sizes: Ints,
    scales: Ints,
    first_pairs: Ints,
    n_pairs: Ints,
    slots: Ints,
    width: int,
) -> pa.Table:
    """Make the covers of pairs from rows that have a bit for each partner.

    The rows lie in groups, each of one head and one scale. A group's pairs are `n_pairs` from
    `first_pairs`, and `slots` says for each pair which bit of the masks, end to end, is its
    partner's. In the result, an `itemset` is an index into `slots`.
    """
    n_words = words_for(group_sizes)
    first_words = starts_of(n_words)
    empty_word = int(n_words.sum())  # It pads the last block of a group.
    positions = ranges(first_words * WORD_BITS, group_sizes)
    by_slot = np.empty((len(masks), WORD_BITS, empty_word + 1), np.int64)
    for mask, bits in zip(masks, by_slot, strict=True):
        padded = np.zeros((empty_word + 1) * WORD_BITS, np.int64)
        padded[positions] = mask
        bits[:] = padded.reshape(-1, WORD_BITS).T
        transpose_bits(bits)

    n_blocks = (n_words + width - 1) // width
    groups = owners_of(n_blocks)
    blocks = ranges(np.zeros_like(n_blocks), n_blocks)
    within_group = blocks * width + np.arange(width)[:, np.newaxis]
    is_filled = within_group < n_words.take(groups)
    words = np.where(is_filled, first_words.take(groups) + within_group, empty_word)

    # Every block of a group gives a row to each of the group's pairs.
    rows_per_block = n_pairs.take(groups)
    pairs = ranges(first_pairs.take(groups), rows_per_block)
    cells = words.repeat(rows_per_block, axis=1) + slots.take(pairs) * (empty_word + 1)
    matrix = by_slot.take(cells)
    kept = np.flatnonzero(np.bitwise_or.reduce(matrix))
    block_numbers = (blocks * N_SCALES + scales.take(groups)).repeat(rows_per_block)
    return _rows(pairs.take(kept), block_numbers.take(kept), matrix.take(kept, axis=1))


def transpose_bits(words: Ints) -> None:
    """Swap bit j of row i with bit i of row j, in each column of 64 words.

    The two off-diagonal quarters are swapped, then those of each quarter, and so on.

    >>> words = np.zeros((64, 1), np.int64)
    >>> words[3] = 0b101
    >>> transpose_bits(words)
    >>> words[:4, 0].tolist()
    [8, 0, 8, 0]
    """
    for half in (32, 16, 8, 4, 2, 1):
        low_bits = sum(1 << bit for bit in range(WORD_BITS) if not bit & half)
        upper, lower = words.reshape(WORD_BITS // (2 * half), 2, -1).swapaxes(0, 1)
        differences = upper >> half
        differences ^= lower
        differences &= low_bits
        lower ^= differences
        differences <<= half
        upper ^= differences


def _rows(itemsets: Ints, blocks: Ints, words: Ints) -> pa.Table:
    columns = {f"w{number}": word for number, word in enumerate(words)}
    return arrow_table(itemset=itemsets.astype(np.int32), block=blocks.astype(np.int32), **columns)
