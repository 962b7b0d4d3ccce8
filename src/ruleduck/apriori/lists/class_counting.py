"""Counts the baskets that hold itemsets, by class of size, in one block at a time.

Each item gets a bitmap in which the baskets are in order of class, and no word has baskets of two
classes. Of these three baskets, the first is in class 1 and the others are in class 0:

>>> block = Block({"code": np.array([0, 2, 0, 1, 2, 0, 2]), "size": np.array([2, 3, 2])})
>>> counter = ItemsetCounter([np.array([[0, 2], [1, 2]])], n_codes=3, n_classes=2)
>>> counts = np.zeros((2, 2), int)
>>> for cells, n_baskets in counter.count(block, classes=np.array([1, 0, 0])):
...     np.add.at(counts.reshape(-1), cells, n_baskets)
>>> counts.tolist()
[[2, 1], [1, 0]]
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ruleduck.apriori.covers import WORD_BITS, words_for
from ruleduck.apriori.lists.block import Block
from ruleduck.arrays import Ints, distinct, flagged, owners_of, starts_of

# So many words stay in the processor's cache.
WORDS_PER_STEP = 1 << 16
UNWANTED = -1


class ItemsetCounter:
    def __init__(self, itemsets: Sequence[Ints], n_codes: int, n_classes: int) -> None:
        """Each of the `itemsets` has rows of two codes or more. They are numbered end to end."""
        wanted = distinct(np.concatenate([codes.ravel() for codes in itemsets]))
        self._n_items = len(wanted)
        self._item_of_code = np.full(n_codes, UNWANTED, np.int32)
        self._item_of_code[wanted] = np.arange(len(wanted))
        self._n_classes = n_classes

        lengths = np.array([len(codes) for codes in itemsets])
        sizes = np.array([codes.shape[1] for codes in itemsets])
        self._by_size: list[tuple[Ints, Ints]] = []
        """For each size, the itemsets' numbers, and a row of items for each position in them."""
        for size in distinct(sizes):
            codes = np.concatenate([each for each in itemsets if each.shape[1] == size])
            numbers = np.flatnonzero(sizes.repeat(lengths) == size)
            self._by_size.append((numbers, self._item_of_code.take(codes.T)))

    def count(self, block: Block, classes: Ints) -> Iterator[tuple[Ints, Ints]]:
        """Yield cells of a table with a row for each itemset, and numbers to add to them."""
        items, baskets = self._lines(block, len(classes))
        is_present = flagged(items, self._n_items)
        bitmap_of_item = np.cumsum(is_present) - 1
        bits, class_of_word = self._bits(baskets, classes)
        n_words = len(class_of_word)
        if not n_words:
            return
        bitmaps = np.zeros((int(is_present.sum()), n_words), np.uint64)
        words = bitmap_of_item.take(items) * n_words + bits // WORD_BITS
        np.add.at(bitmaps.reshape(-1), words, np.uint64(1) << (bits % WORD_BITS).astype(np.uint64))

        step = max(WORDS_PER_STEP // n_words, 1)
        for numbers, members in self._by_size:
            possible = np.flatnonzero(is_present.take(members).all(axis=0))
            for start in range(0, len(possible), step):
                chosen = possible[start : start + step]
                shared = _intersections(bitmaps, bitmap_of_item.take(members[:, chosen]))
                filled = np.flatnonzero(shared != 0)
                rows, places = np.divmod(filled, n_words)
                cells = numbers[chosen].take(rows) * self._n_classes + class_of_word.take(places)
                yield cells, np.bitwise_count(shared.take(filled)).astype(np.int64)

    def _lines(self, block: Block, n_baskets: int) -> tuple[Ints, Ints]:
        """Return the item and the basket of each wanted line that is not alone in its basket."""
        items = self._item_of_code.take(block["code"])
        lines = np.flatnonzero(items != UNWANTED)
        baskets = block.owners().take(lines)
        kept = np.flatnonzero(np.bincount(baskets, minlength=n_baskets).take(baskets) > 1)
        return items.take(lines.take(kept)), baskets.take(kept)

    def _bits(self, baskets: Ints, classes: Ints) -> tuple[Ints, Ints]:
        """Return the bit of each line's basket, and the class of each word."""
        used = np.flatnonzero(flagged(baskets, len(classes)))
        in_order = used.take(np.argsort(classes.take(used).astype(np.int16), kind="stable"))
        n_baskets = np.bincount(classes.take(used), minlength=self._n_classes)
        n_words = words_for(n_baskets)
        shifts = starts_of(n_words) * WORD_BITS - starts_of(n_baskets)
        bit_of_basket = np.zeros(len(classes), np.int64)
        bit_of_basket[in_order] = np.arange(len(used)) + shifts.repeat(n_baskets)
        return bit_of_basket.take(baskets), owners_of(n_words)


def _intersections(bitmaps: NDArray[np.uint64], members: Ints) -> NDArray[np.uint64]:
    first, *others = members
    shared: NDArray[np.uint64] = bitmaps.take(first, axis=0)
    for other in others:
        shared &= bitmaps.take(other, axis=0)
    return shared
